import { sanitizeTools } from '../../core/sanitize-tools.js';
import type { CustomTool } from '../../core/site-tools.js';
import type { Tool } from '../../core/tool.js';
import { errorMessage } from '../../util/error-message.js';
import { isObject, type JsonObject } from '../../util/json.js';
import type { RawDefinition } from './sandbox/protocol.js';
import { compileUrlPatterns } from './url-patterns.js';

/** How many tools one custom tool file, or one posted source, may define. */
export const MAX_TOOLS_PER_SOURCE = 500;
/** How many URL patterns one custom tool may have. */
export const MAX_URL_PATTERNS = 100;

/** One validated entry of the array that a custom tool's source evaluates to. */
export interface CustomToolDefinition extends Pick<CustomTool, 'tool' | 'runsIn' | 'patterns' | 'matches'> {
  /** For a `page` tool, the source text of its `execute` function. */
  pageSource?: string;
}

/**
 * Validates the JSON in which the sandbox, which is not trusted, describes a source's tools. Throws at the first fault.
 */
export function parseCustomToolDefinitions(json: string): CustomToolDefinition[] {
  const described: RawDefinition[] = JSON.parse(json);
  if (described.length > MAX_TOOLS_PER_SOURCE)
    throw new RangeError(`The source has over ${MAX_TOOLS_PER_SOURCE} tools.`);
  return described.map((entry, index) => {
    try {
      return readDefinition(entry);
    } catch (cause) {
      throw new TypeError(`Tool ${index + 1}: ${errorMessage(cause).replace(/\.$/, '')}.`);
    }
  });
}

function readDefinition({ kind, patterns, tool, execute }: RawDefinition): CustomToolDefinition {
  if (kind !== 'page' && kind !== 'cdp') throw new TypeError('kind must be "page" or "cdp"');
  if (!Array.isArray(patterns) || !patterns.length) throw new TypeError('match.url_patterns must be a non-empty array');
  if (patterns.length > MAX_URL_PATTERNS) throw new RangeError(`it has over ${MAX_URL_PATTERNS} URL patterns`);
  const matches = compileUrlPatterns(patterns);
  if (!execute) throw new TypeError('execute must be a function');
  const definition: CustomToolDefinition = {
    runsIn: kind,
    patterns,
    matches,
    tool: readMetadata(isObject(tool) ? tool : {}),
  };
  if (kind === 'cdp') return definition;
  if (typeof execute !== 'string')
    throw new TypeError('execute has no source for the page, as it is bound or built in');
  return { ...definition, pageSource: execute };
}

function readMetadata({ name, title, description, inputSchema, outputSchema, annotations }: JsonObject): Tool {
  if (typeof name !== 'string' || !name) throw new TypeError('tool.name must be a non-empty string');
  if (!isObject(inputSchema) || inputSchema.type !== 'object')
    throw new TypeError('tool.inputSchema must be a JSON Schema with "type": "object"');
  if (outputSchema !== undefined && !isObject(outputSchema)) throw new TypeError('tool.outputSchema must be an object');
  const { tools, faults } = sanitizeTools([{ name, title, description, inputSchema, outputSchema, annotations }]);
  if (!tools[0]) throw new TypeError(faults[0]?.text);
  return tools[0];
}
