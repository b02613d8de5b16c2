import type { JsonObject } from '../../util/json.js';
import type { ToolDefinition } from './register.js';

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Result<Output> = { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** The part of Standard Schema that is used here. It is spelled out so that these types need no other package. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly vendor: string;
    readonly validate: (value: unknown) => Result<Output> | Promise<Result<Output>>;
    readonly types?: { readonly output: Output } | undefined;
    readonly jsonSchema?: { readonly input: (options: { target: string }) => JsonObject };
  };
}

export interface TypedTool<Input> extends Omit<ToolDefinition<Input>, 'inputSchema'> {
  inputSchema: StandardSchema<Input>;
  /** What agents see, for a schema that can't turn itself into JSON Schema. */
  jsonSchema?: JsonObject;
}

/** Makes a tool for any registry whose handler gets input that the schema has checked and parsed. */
export function defineTool<Input>({ inputSchema, jsonSchema, execute, ...fields }: TypedTool<Input>): ToolDefinition {
  const standard = inputSchema?.['~standard'];
  if (!standard) throw new TypeError(`The inputSchema of "${fields.name}" is not a Standard Schema, such as Zod's.`);
  const listed = jsonSchema ?? standard.jsonSchema?.input({ target: 'draft-2020-12' });
  if (!listed) {
    const fix =
      standard.vendor === 'valibot' ? 'Wrap it in toStandardJsonSchema() of @valibot/to-json-schema' : 'Update it';
    throw new TypeError(
      `The ${standard.vendor} schema of "${fields.name}" gives no JSON Schema. ${fix}, or pass jsonSchema.`,
    );
  }
  return {
    ...fields,
    inputSchema: listed,
    async execute(input, options) {
      const result = await standard.validate(input);
      if (!result.issues) return execute(result.value, options);
      // A result, because a browser's registry drops the message of anything thrown.
      const text = `The tool was not called, because its input is invalid. ${result.issues.map(describe).join('; ')}`;
      return { content: [{ type: 'text', text }], isError: true };
    },
  };
}

function describe({ message, path = [] }: Issue): string {
  const keys = path.map((step) => String(typeof step === 'object' ? step.key : step));
  return keys.length ? `${keys.join('.')}: ${message}` : message;
}
