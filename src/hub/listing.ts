import { type Annotations, isConsequential, type Tool } from '../core/tool.js';
import { coerceInput } from '../schema/coerce.js';
import { type PortableSchema, toPortableSchema } from '../schema/portable.js';
import { assertBoundedInput, type TimeLimitedRunner } from '../schema/validate.js';
import type { JsonObject } from '../util/json.js';
import type { RegisteredTool } from './page-registry.js';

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

export function portableSchemaOf({ inputSchema }: Tool): PortableSchema {
  const known = schemas.get(inputSchema)?.deref();
  if (known) return known;
  const schema = toPortableSchema(inputSchema);
  schemas.set(inputSchema, new WeakRef(schema));
  nameRestorers.set(inputSchema, schema.restoreNames);
  return schema;
}

/**
 * A model's arguments as it meant them, and with the names that the page gave them where its schema had to show
 * others. This checks them against the page's schema, so it needs the hub's `interrupt`.
 */
export function restoreInput(tool: Tool, input: unknown, interrupt?: TimeLimitedRunner): JsonObject {
  // Restoring relies on a bounded depth.
  assertBoundedInput(input);
  const restoreNames = nameRestorers.get(tool.inputSchema) ?? portableSchemaOf(tool).restoreNames;
  return coerceInput(tool.inputSchema, restoreNames(input), { interrupt, restore: restoreNames });
}

/** An output schema is left out, because clients then refuse every answer that the page did not shape for it. */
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
