import { type Annotations, isConsequential, type Tool } from '../core/tool.js';
import { coerceInput } from '../schema/coerce.js';
import { type PortableSchema, toPortableSchema } from '../schema/portable.js';
import { assertBoundedInput, type TimeLimitedRunner } from '../schema/validate.js';
import type { JsonObject } from '../util/json.js';
import type { RegisteredTool } from './page-registry.js';

/** A tool as an entry of MCP's `tools/list`. */
export interface ListedTool {
  name: string;
  title?: string;
  description: string;
  inputSchema: { type: 'object' };
  annotations?: Annotations;
}

/** Held weakly, since it can be many times the size of the page's schema. It comes out the same each time. */
const schemas = new WeakMap<JsonObject, WeakRef<PortableSchema>>();
/** These hold only a schema's renamed properties, so a call need not rebuild a portable schema that was collected. */
const nameRestorers = new WeakMap<JsonObject, PortableSchema['restoreNames']>();

/** A tool's input schema in the form that every model provider accepts. The result is cached. */
export function portableSchemaOf({ inputSchema }: Tool): PortableSchema {
  const known = schemas.get(inputSchema)?.deref();
  if (known) return known;
  const schema = toPortableSchema(inputSchema);
  schemas.set(inputSchema, new WeakRef(schema));
  nameRestorers.set(inputSchema, schema.restoreNames);
  return schema;
}

/**
 * Maps a model's arguments back to the page's schema: properties that the portable schema renamed get their own names,
 * and values of the wrong type are coerced. It validates as it goes, so it needs the hub's `interrupt`.
 */
export function restoreInput(tool: Tool, input: unknown, interrupt?: TimeLimitedRunner): JsonObject {
  // Restoring relies on a bounded depth.
  assertBoundedInput(input);
  const restoreNames = nameRestorers.get(tool.inputSchema) ?? portableSchemaOf(tool).restoreNames;
  return coerceInput(tool.inputSchema, restoreNames(input), { interrupt, restore: restoreNames });
}

/**
 * A page's tool as an entry of `tools/list`. Its output schema is left out, because clients would refuse every answer
 * that does not fit it.
 */
export function toListedTool({ listedName, tool, frame, page, siteTool }: RegisteredTool): ListedTool {
  const { title, description, annotations } = tool;
  const from = page.kind === 'built-in' ? '' : `(${siteTool ? `a ${siteTool.kind} tool for` : 'from'} ${frame.origin})`;
  return {
    name: listedName,
    title,
    description: [description, from].filter(Boolean).join(' '),
    inputSchema: portableSchemaOf(tool).schema,
    // MCP has no "consequential". Clients ask first about a tool that is destructive and not read-only.
    annotations: isConsequential(tool) ? { ...annotations, readOnlyHint: false, destructiveHint: true } : annotations,
  };
}
