// The file of a saved tool. docs/saved-tools.md describes it.

import { createHash } from 'node:crypto';
import { PagewireError } from '../../core/errors.js';
import { sanitizeTools } from '../../core/sanitize-tools.js';
import { type Recipe, type SavedTool, siteOf } from '../../core/site-tools.js';
import { ANNOTATION_HINTS, type Annotations } from '../../core/tool.js';
import { describeViolations } from '../../schema/describe-violations.js';
import { getSchemaValidator } from '../../schema/violations.js';
import { attempt } from '../../util/ignore.js';
import { isObject, type JsonObject, stableStringify } from '../../util/json.js';
import { type JsonPath, parseJsonFile } from '../../util/node/json-file.js';
import { findRecipeFaults } from './recipe/faults.js';
import { stepsSchema, storedFieldsOf, stringifyStepValues } from './recipe/steps.js';
import { upgradeStep } from './version-1.js';

/** A saved tool that was read from its file. */
export interface SavedToolFile extends SavedTool {
  /** Whether the file still matches its checksum, so that an agent may overwrite it without losing a person's edit. */
  isUnedited(): boolean;
}

const FORMAT = 'pagewire-saved-tool';
/** Version 2 added kinds of steps and of targets. version-1.ts converts the steps whose meaning that would change. */
const VERSION = 2;

const text = { type: 'string' };
const hints = Object.fromEntries(ANNOTATION_HINTS.map((hint) => [hint, { type: 'boolean' }]));
const SCHEMA = {
  type: 'object',
  properties: {
    format: { const: FORMAT },
    version: { enum: [1, VERSION] },
    $comment: {},
    name: text,
    title: text,
    description: text,
    url: text,
    inputSchema: { type: 'object' },
    annotations: { type: 'object', properties: hints, additionalProperties: false },
    steps: stepsSchema({ step: { additionalProperties: false } }),
    checksum: text,
  },
  required: ['format', 'version', 'name', 'description', 'url', 'steps'],
  additionalProperties: false,
};

/** The site of a saved tool's file, read without validating the file. */
export function peekSavedToolSite(bytes: Uint8Array): string | undefined {
  return attempt(() => siteOf(JSON.parse(new TextDecoder().decode(bytes)).url));
}

/**
 * Parses and validates a saved tool's file. Returns undefined for JSON of another kind, which a repository is full of.
 * A fault is thrown with its place in the file.
 */
export function parseSavedToolFile(file: string, bytes: Uint8Array): SavedToolFile | undefined {
  const { value, locationOf, assertExact } = parseJsonFile(file, bytes);
  if (!isObject(value) || (value.format !== FORMAT && !('steps' in value))) return undefined;
  const refuse = (path: JsonPath, fault: string): never => {
    throw new PagewireError('invalid_input', `${locationOf(path)}: ${fault}`);
  };
  if (typeof value.version === 'number' && value.version > VERSION)
    refuse(
      ['version'],
      `This is version ${value.version} of the format, and this pagewire reads up to ${VERSION}. Upgrade it.`,
    );
  // Numbers in these places reach the page, so they have to be exact. A bound such as a 64-bit maximum may be rounded.
  assertExact((path) => path[0] === 'steps' || path.some((key) => /^(default|const|enum)$/.test(`${key}`)));
  const content = stringifyStepValues(value);
  const [violation] = getSchemaValidator(SCHEMA).violations(content);
  if (violation)
    refuse(
      violation.path,
      describeViolations([violation.path.length ? violation : { ...violation, path: ['The file'] }]),
    );

  const recipe = { inputSchema: { type: 'object' }, ...content } as unknown as Recipe;
  if (content.version === 1) recipe.steps = recipe.steps.map(upgradeStep);
  const [fault] = findRecipeFaults(recipe);
  if (fault) refuse(fault.path, fault.text);
  const { tools, faults } = sanitizeTools([{ ...recipe, annotations: hintsOf(content.annotations as Annotations) }]);
  const tool = tools[0] ?? refuse([], `${faults[0]?.text}`);
  return { kind: 'saved', tool, recipe, file, isUnedited: () => value.checksum === checksumOf(value) };
}

/** The text of a saved tool's file. It has one step a line, so that a change reads well in a diff. */
export function serializeRecipe({ name, description, url, inputSchema, steps }: Recipe): string {
  const head = { format: FORMAT, version: VERSION, name, description, url, inputSchema };
  const annotations = { consequentialHint: true };
  const plainSteps = steps.map(storedFieldsOf);
  const lines = plainSteps.map((step) => `\n    ${JSON.stringify(step, null, 1).replace(/\n */g, ' ')}`);
  const checksum = checksumOf({ ...head, annotations, steps: plainSteps });
  const start = JSON.stringify({ ...head, annotations }, null, 2).slice(0, -2);
  return `${start},\n  "steps": [${lines.join(',')}${lines.length ? '\n  ' : ''}],\n  "checksum": "${checksum}"\n}\n`;
}

function hintsOf(given: Annotations = {}): Annotations {
  return { consequentialHint: !given.readOnlyHint, ...given, untrustedContentHint: true };
}

/** A checksum of the parsed content, so that line ends and formatting don't count as an edit. */
function checksumOf({ checksum: _, ...content }: JsonObject): string {
  return createHash('sha256').update(stableStringify(content)).digest('hex').slice(0, 16);
}
