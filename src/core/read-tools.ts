import { deeperThan } from '../util/json.js';
import { wellFormedJson } from '../util/text.js';
import { messageOf } from './errors.js';
import { leftOut, MOST_FAULTS } from './faults.js';
import {
  type Fault,
  HINTS,
  isObject,
  type JsonObject,
  MAX_DESCRIPTION_SIZE,
  MAX_NAME_LENGTH,
  MAX_SCHEMA_DEPTH,
  MAX_SCHEMA_SIZE,
  ROUTES,
  type Tool,
} from './tool.js';

/** In tools. */
export const MAX_TOOLS_PER_DOCUMENT = 5000;
/** In characters in a document's list. */
export const MAX_LIST_SIZE = 4_194_304;

export interface Listing {
  tools: Tool[];
  faults: Fault[];
  /** Each tool, by its JSON. */
  byJson: Map<string, Tool>;
}

/**
 * Makes plain, bounded tools of entries that nobody vetted. A bad entry costs only itself, and the first
 * entry with a name keeps it. A tool that is in `known` stays the same object, and equal schemas become one, so that
 * what is worked out for either is worked out once.
 */
export function readTools(entries: readonly unknown[], known?: Listing['byJson']): Listing {
  const names = new Set<string>();
  const byJson = new Map<string, Tool>();
  const schemas = new Map<string, JsonObject | undefined>();
  const faults: Fault[] = [];
  const report = (text: string): unknown => faults.push({ kind: 'left-out', text });
  let size = 0;
  for (const entry of entries.slice(0, MAX_TOOLS_PER_DOCUMENT)) {
    let name: string | undefined;
    try {
      const claimed = (entry as JsonObject).name;
      if (typeof claimed !== 'string' || !claimed) throw new TypeError('it has no name');
      if (names.has(claimed)) continue;
      name = within(claimed, MAX_NAME_LENGTH, 'its name');
      const tool = readTool(name, entry as JsonObject, schemas);
      const json = JSON.stringify(tool);
      size += json.length;
      if (size > MAX_LIST_SIZE) {
        report(`Tools from "${name}" on are left out: the list is over ${MAX_LIST_SIZE} characters.`);
        break;
      }
      names.add(name);
      byJson.set(json, known?.get(json) ?? tool);
    } catch (thrown) {
      if (faults.length >= MOST_FAULTS) continue;
      const cause = messageOf(thrown).slice(0, 200);
      if (name) faults.push(leftOut(name, cause));
      else report(`A tool is left out: ${cause}.`);
    }
  }
  if (entries.length > MAX_TOOLS_PER_DOCUMENT) report(`Tools past the first ${MAX_TOOLS_PER_DOCUMENT} are left out.`);
  return { tools: [...byJson.values()], faults, byJson };
}

function readTool(name: string, entry: JsonObject, schemas: Map<string, JsonObject | undefined>): Tool {
  const { title, description, annotations, via } = entry;
  const tool: Tool = {
    name,
    description: typeof description === 'string' ? readText(description, 'its description') : '',
    inputSchema: readSchema(entry.inputSchema, schemas) ?? { type: 'object', properties: {} },
  };
  const outputSchema = readSchema(entry.outputSchema, schemas);
  if (outputSchema) tool.outputSchema = outputSchema;
  const hints = isObject(annotations) ? annotations : {};
  const shown = title || hints.title;
  if (shown && typeof shown === 'string') tool.title = readText(shown, 'its title');
  for (const hint of HINTS) {
    const value = hints[hint];
    // Registries spell out `debugging: false`, which Kernel's shape of a tool has no place for.
    if (value === true || (value === false && hint !== 'debugging'))
      tool.annotations = { ...tool.annotations, [hint]: value };
  }
  const route = ROUTES.find((known) => known === via);
  if (route) tool.via = route;
  if (entry.mirrored === true) tool.mirrored = true;
  if (entry.hintsLost === true) tool.hintsLost = true;
  return tool;
}

function readSchema(schema: unknown, read: Map<string, JsonObject | undefined>): JsonObject | undefined {
  if (!schema) return undefined;
  // Chrome before 154 lists a schema as JSON text.
  const text = typeof schema === 'string' ? schema : (JSON.stringify(schema) ?? 'null');
  if (read.has(text)) return read.get(text);
  const copy: unknown = JSON.parse(wellFormedJson(within(text, MAX_SCHEMA_SIZE, 'its schema')).toWellFormed());
  if (deeperThan(copy, MAX_SCHEMA_DEPTH)) throw new RangeError(`its schema is over ${MAX_SCHEMA_DEPTH} levels deep`);
  return read.set(text, isObject(copy) ? copy : undefined).get(text);
}

function readText(text: string, what: string): string {
  return within(text, MAX_DESCRIPTION_SIZE, what).toWellFormed();
}

function within(text: string, limit: number, what: string): string {
  if (text.length > limit) throw new RangeError(`${what} is over ${limit} characters`);
  return text;
}
