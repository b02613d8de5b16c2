import { errorMessage } from '../util/error-message.js';
import { isDeeperThan, isObject, type JsonObject } from '../util/json.js';
import { toWellFormedJson } from '../util/text.js';
import { leftOutFault, MAX_FAULTS_PER_LIST } from './faults.js';
import {
  ANNOTATION_HINTS,
  MAX_DESCRIPTION_SIZE,
  MAX_NAME_LENGTH,
  MAX_SCHEMA_DEPTH,
  MAX_SCHEMA_SIZE,
  REGISTRATION_METHODS,
  type Tool,
  type ToolListFault,
} from './tool.js';

/** How many tools one document may list. */
export const MAX_TOOLS_PER_DOCUMENT = 5000;
/** The size of one document's tool list, in characters of JSON. */
export const MAX_LIST_SIZE = 4_194_304;

/** A validated tool list, with the reasons why any entries were left out. */
export interface SanitizedTools {
  tools: Tool[];
  faults: ToolListFault[];
  /** Each tool, by its JSON. */
  byJson: Map<string, Tool>;
}

/**
 * Turns a page's untrusted tool descriptions into plain `Tool`s within the limits. A bad entry is left out by itself,
 * and of entries with the same name the first wins. A tool that is in `known` keeps its identity, and equal schemas
 * share one object, so that caches keyed by either keep working.
 */
export function sanitizeTools(entries: readonly unknown[], known?: SanitizedTools['byJson']): SanitizedTools {
  const names = new Set<string>();
  const byJson = new Map<string, Tool>();
  const schemas = new Map<string, JsonObject | undefined>();
  const faults: ToolListFault[] = [];
  const report = (text: string): unknown => faults.push({ kind: 'left-out', text });
  let size = 0;
  for (const entry of entries.slice(0, MAX_TOOLS_PER_DOCUMENT)) {
    let name: string | undefined;
    try {
      const claimed = (entry as JsonObject).name;
      if (typeof claimed !== 'string' || !claimed) throw new TypeError('it has no name');
      if (names.has(claimed)) continue;
      name = checkLength(claimed, MAX_NAME_LENGTH, 'its name');
      const tool = sanitizeTool(name, entry as JsonObject, schemas);
      const json = JSON.stringify(tool);
      size += json.length;
      if (size > MAX_LIST_SIZE) {
        report(`Tools from "${name}" on are left out: the list is over ${MAX_LIST_SIZE} characters.`);
        break;
      }
      names.add(name);
      byJson.set(json, known?.get(json) ?? tool);
    } catch (thrown) {
      if (faults.length >= MAX_FAULTS_PER_LIST) continue;
      const cause = errorMessage(thrown).slice(0, 200);
      if (name) faults.push(leftOutFault(name, cause));
      else report(`A tool is left out: ${cause}.`);
    }
  }
  if (entries.length > MAX_TOOLS_PER_DOCUMENT) report(`Tools past the first ${MAX_TOOLS_PER_DOCUMENT} are left out.`);
  return { tools: [...byJson.values()], faults, byJson };
}

function sanitizeTool(name: string, entry: JsonObject, schemas: Map<string, JsonObject | undefined>): Tool {
  const { title, description, annotations, via } = entry;
  const tool: Tool = {
    name,
    description: typeof description === 'string' ? sanitizeText(description, 'its description') : '',
    inputSchema: sanitizeSchema(entry.inputSchema, schemas) ?? { type: 'object', properties: {} },
  };
  const outputSchema = sanitizeSchema(entry.outputSchema, schemas);
  if (outputSchema) tool.outputSchema = outputSchema;
  const hints = isObject(annotations) ? annotations : {};
  const shown = title || hints.title;
  if (shown && typeof shown === 'string') tool.title = sanitizeText(shown, 'its title');
  for (const hint of ANNOTATION_HINTS) {
    const value = hints[hint];
    // Registries spell out `debugging: false`, which Kernel's shape of a tool has no place for.
    if (value === true || (value === false && hint !== 'debugging'))
      tool.annotations = { ...tool.annotations, [hint]: value };
  }
  const route = REGISTRATION_METHODS.find((known) => known === via);
  if (route) tool.via = route;
  if (entry.mirrored === true) tool.mirrored = true;
  if (entry.hintsLost === true) tool.hintsLost = true;
  return tool;
}

function sanitizeSchema(schema: unknown, read: Map<string, JsonObject | undefined>): JsonObject | undefined {
  if (!schema) return undefined;
  // Chrome before 154 lists a schema as JSON text.
  const text = typeof schema === 'string' ? schema : (JSON.stringify(schema) ?? 'null');
  if (read.has(text)) return read.get(text);
  const copy: unknown = JSON.parse(toWellFormedJson(checkLength(text, MAX_SCHEMA_SIZE, 'its schema')).toWellFormed());
  if (isDeeperThan(copy, MAX_SCHEMA_DEPTH)) throw new RangeError(`its schema is over ${MAX_SCHEMA_DEPTH} levels deep`);
  return read.set(text, isObject(copy) ? copy : undefined).get(text);
}

function sanitizeText(text: string, what: string): string {
  return checkLength(text, MAX_DESCRIPTION_SIZE, what).toWellFormed();
}

function checkLength(text: string, limit: number, what: string): string {
  if (text.length > limit) throw new RangeError(`${what} is over ${limit} characters`);
  return text;
}
