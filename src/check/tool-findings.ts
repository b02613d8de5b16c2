import type { Tool } from '../core/tool.js';
import type { RegisteredTool } from '../hub/page-registry.js';
import { findUnportableKeywords } from '../schema/portable.js';
import { choosePortableName, isPortableName, SAFE_NAME_LENGTH } from '../schema/portable-names.js';
import { findRootSchemaProblems, findSchemaProblems } from '../schema/problems.js';
import { isObject } from '../util/json.js';
import { errorFinding, type Finding, noteFinding, warningFinding } from './finding.js';

const MAX_SCHEMA_FAULTS = 10;

/** The findings about one tool's name, description and schemas. */
export function* toolFindings({ name, description, inputSchema, outputSchema }: Tool): Generator<Finding> {
  if (!isPortableName(name)) {
    const message = 'Providers refuse this name: they take 1 to 64 letters, digits, "_" and "-".';
    yield errorFinding('name', message, `Rename it, for example to ${choosePortableName(name, () => true)}.`, [name]);
  } else if (name.length > SAFE_NAME_LENGTH) {
    const message = 'With the prefix that clients add, this name is too long for some of them.';
    yield warningFinding('name', message, `Shorten it to ${SAFE_NAME_LENGTH} characters.`, [name]);
  }
  if (!description.trim())
    yield errorFinding('description', 'It has no description.', 'Say what the tool does, and when to use it.', [name]);
  const undescribed = Object.entries(isObject(inputSchema.properties) ? inputSchema.properties : {})
    .filter(([, schema]) => !isObject(schema) || !schema.description)
    .map(([parameter]) => parameter);
  if (undescribed.length) {
    const fix = 'Give each a "description"; in a form, a <label> or a toolparamdescription.';
    yield noteFinding('description', `Parameters without a description: ${undescribed.join(', ')}.`, fix, [name]);
  }
  for (const { message, fix } of findSchemaProblems(inputSchema).slice(0, MAX_SCHEMA_FAULTS))
    yield errorFinding('schema', `The input schema ${message}, which providers refuse.`, fix, [name]);
  const leftOut = findUnportableKeywords(inputSchema);
  if (leftOut.length) {
    const message = `Some providers refuse a rule of the input schema (${leftOut.join(', ')}), so pagewire lists it in words.`;
    const fix = 'For other bridges, offer only non-empty strings as choices, and keep patterns to basic syntax.';
    yield noteFinding('schema', message, fix, [name]);
  }
  for (const { message, fix } of outputSchema ? findRootSchemaProblems(outputSchema) : [])
    yield errorFinding('schema', `The output schema ${message}, which providers refuse.`, fix, [name]);
}

/** The findings about tools of one page that share a name or a description. */
export function* duplicateFindings(registered: readonly RegisteredTool[]): Generator<Finding> {
  for (const group of groupsOf(registered, ({ tool }) => choosePortableName(tool.name, () => true))) {
    const listed = group.map(({ listedName }) => listedName).join(', ');
    const message = `${group.length} tools have one name, so agents see them as ${listed}.`;
    yield errorFinding(
      'duplicate',
      message,
      'Give each tool of the page and its frames a name of its own.',
      namesOf(group),
    );
  }
  for (const group of groupsOf(registered, ({ tool }) => tool.description.trim())) {
    const names = namesOf(group);
    const message = "These have the same description, so a model can't tell them apart.";
    if (names.length > 1) yield warningFinding('duplicate', message, 'Say what sets each apart.', names);
  }
}

/** The groups of two or more that share a key. */
function groupsOf(registered: readonly RegisteredTool[], keyOf: (each: RegisteredTool) => string): RegisteredTool[][] {
  const groups = new Map<string, RegisteredTool[]>();
  for (const each of registered) {
    const key = keyOf(each);
    if (key && !groups.get(key)?.push(each)) groups.set(key, [each]);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

function namesOf(registered: RegisteredTool[]): string[] {
  return [...new Set(registered.map(({ tool }) => tool.name))];
}
