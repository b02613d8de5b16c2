import type { JsonObject } from '../../util/json.js';
import type { ToolDefinition } from './register.js';

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Result<Output> = { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/**
 * The part of the Standard Schema interface (Zod, Valibot and others) that is used here. It is copied so that the types
 * need no other package.
 */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly vendor: string;
    readonly validate: (value: unknown) => Result<Output> | Promise<Result<Output>>;
    readonly types?: { readonly output: Output } | undefined;
    readonly jsonSchema?: { readonly input: (options: { target: string }) => JsonObject };
  };
}

/** A tool definition whose `inputSchema` is a Standard Schema, which also types its handler's input. */
export interface TypedTool<Input> extends Omit<ToolDefinition<Input>, 'inputSchema'> {
  inputSchema: StandardSchema<Input>;
  /** The JSON Schema that agents see. Needed only if `inputSchema` can't convert itself. */
  jsonSchema?: JsonObject;
}

/**
 * Converts a tool with a Standard Schema into a plain WebMCP tool. Its handler gets input that the schema has validated
 * and parsed.
 */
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
      // Return an error result, because the native registry discards the message of anything thrown.
      const text = `The tool was not called, because its input is invalid. ${result.issues.map(describe).join('; ')}`;
      return { content: [{ type: 'text', text }], isError: true };
    },
  };
}

function describe({ message, path = [] }: Issue): string {
  const keys = path.map((step) => String(typeof step === 'object' ? step.key : step));
  return keys.length ? `${keys.join('.')}: ${message}` : message;
}
