import { messageOf } from './errors.js';
import { deeperThan } from './json.js';
import {
  MAX_DESCRIPTION_SIZE,
  MAX_LIST_SIZE,
  MAX_NAME_LENGTH,
  MAX_SCHEMA_DEPTH,
  MAX_SCHEMA_SIZE,
  MAX_TOOLS_PER_DOCUMENT,
} from './limits.js';
import { HINTS, isObject, type JsonObject, ROUTES, type Tool } from './tool.js';

export interface Listing {
  tools: Tool[];
  problems: string[];
}

const MOST_PROBLEMS = 20;

/**
 * Makes plain, bounded tools of entries that nobody vetted. A bad entry costs only itself, and the first
 * entry with a name keeps it. `reported` are the problems that came with the entries.
 */
export function readTools(entries: readonly unknown[], reported?: unknown): Listing {
  const tools = new Map<string, Tool>();
  const problems = (Array.isArray(reported) ? reported.slice(0, MOST_PROBLEMS) : []).map((text) =>
    messageOf(text).slice(0, 600),
  );
  let size = 0;
  for (const entry of entries.slice(0, MAX_TOOLS_PER_DOCUMENT)) {
    let label = 'A tool';
    try {
      const { name } = entry as JsonObject;
      if (typeof name !== 'string' || !name) throw 'it has no name';
      if (tools.has(name)) continue;
      label = `"${within(name, MAX_NAME_LENGTH, 'its name')}"`;
      const tool = readTool(name, entry as JsonObject);
      size += JSON.stringify(tool).length;
      if (size > MAX_LIST_SIZE) {
        problems.push(`Tools from ${label} on are left out: the list is over ${MAX_LIST_SIZE} characters.`);
        break;
      }
      tools.set(name, tool);
    } catch (cause) {
      if (problems.length < MOST_PROBLEMS) problems.push(`${label} is left out: ${messageOf(cause).slice(0, 200)}.`);
    }
  }
  if (entries.length > MAX_TOOLS_PER_DOCUMENT)
    problems.push(`Tools past the first ${MAX_TOOLS_PER_DOCUMENT} are left out.`);
  return { tools: [...tools.values()], problems };
}

function readTool(name: string, entry: JsonObject): Tool {
  const { title, description, annotations, via } = entry;
  const tool: Tool = {
    name,
    description: typeof description === 'string' ? within(description, MAX_DESCRIPTION_SIZE, 'its description') : '',
    inputSchema: readSchema(entry.inputSchema) ?? { type: 'object', properties: {} },
  };
  const outputSchema = readSchema(entry.outputSchema);
  if (outputSchema) tool.outputSchema = outputSchema;
  const hints = isObject(annotations) ? annotations : {};
  const shown = title || hints.title;
  if (shown && typeof shown === 'string') tool.title = within(shown, MAX_DESCRIPTION_SIZE, 'its title');
  for (const hint of HINTS) {
    const value = hints[hint];
    if (typeof value === 'boolean') tool.annotations = { ...tool.annotations, [hint]: value };
  }
  const route = ROUTES.find((known) => known === via);
  if (route) tool.via = route;
  if (entry.mirrored === true) tool.mirrored = true;
  return tool;
}

function readSchema(schema: unknown): JsonObject | undefined {
  if (!schema) return undefined;
  // Chrome before 154 lists a schema as JSON text.
  const text = typeof schema === 'string' ? schema : JSON.stringify(schema);
  const copy: unknown = JSON.parse(within(text ?? 'null', MAX_SCHEMA_SIZE, 'its schema'));
  if (deeperThan(copy, MAX_SCHEMA_DEPTH)) throw `its schema is over ${MAX_SCHEMA_DEPTH} levels deep`;
  return isObject(copy) ? copy : undefined;
}

function within(text: string, limit: number, what: string): string {
  if (text.length > limit) throw `${what} is over ${limit} characters`;
  return text;
}
