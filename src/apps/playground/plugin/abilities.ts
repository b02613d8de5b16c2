// WordPress's abilities, as WebMCP tools. template.php lists them, and has the route that runs one.

import type { ToolDefinition } from '../../../page/entries/library.js';
import { logIgnored } from '../../../util/ignore.js';
import { isObject, type JsonObject } from '../../../util/json.js';

interface Ability {
  name: string;
  label: string;
  description: string;
  /** The input's schema. PHP encodes an empty one as a list. */
  input: JsonObject | [];
  output: JsonObject | [];
  annotations: Record<'readonly' | 'destructive' | 'idempotent', boolean | null>;
}

/** What the WordPress plugin prints into a page: the site's abilities, and the REST route and nonce that run one. */
export interface AbilityManifest {
  url: string;
  nonce: string;
  abilities: Ability[];
}

const SCHEMA_MAPS = ['properties', 'patternProperties', 'definitions'];
const SCHEMAS = ['items', 'additionalProperties', 'not'];
const SCHEMA_LISTS = ['anyOf', 'oneOf', 'allOf'];

/** Makes a WebMCP tool of each WordPress ability. */
export function abilitiesToTools(manifest: AbilityManifest): ToolDefinition[] {
  return manifest.abilities.map(({ name, label, description, annotations, ...schemas }) => {
    const [input, output] = [schemas.input, schemas.output].map((each) =>
      isObject(each) ? toJsonSchema(each) : undefined,
    );
    // A tool's input is an object, while an ability's may be any value. Other types are wrapped as `{ input }`.
    const isWrapped = input !== undefined && ![input.type].flat().includes('object');
    const wrapper = { properties: { input }, required: input && 'default' in input ? [] : ['input'] };
    const destructiveHint = annotations.destructive ?? undefined;
    return {
      // An ability's name has no underscore, so two abilities never get the same tool name.
      name: name.replaceAll('/', '_'),
      title: label,
      description,
      inputSchema: { ...(isWrapped ? wrapper : input), type: 'object' },
      outputSchema: output?.type === 'object' ? output : undefined,
      annotations: {
        readOnlyHint: annotations.readonly ?? undefined,
        idempotentHint: annotations.idempotent ?? undefined,
        destructiveHint,
        consequentialHint: destructiveHint || undefined,
      },
      execute: (given, options) =>
        runAbility(manifest, name, input && (isWrapped ? given.input : given), options?.signal),
    };
  });
}

/**
 * Converts WordPress's schema dialect to JSON Schema. WordPress puts `required: true` on the property itself, and PHP
 * encodes an empty object as a list.
 */
function toJsonSchema(given: unknown): JsonObject {
  const schema = isObject(given) ? { ...given } : {};
  const marked = Object.entries(Object(schema.properties)).filter(([, each]) => Object(each).required === true);
  if (!Array.isArray(schema.required)) schema.required = marked.length ? marked.map(([name]) => name) : undefined;
  if (schema.type === 'object' && Array.isArray(schema.default)) schema.default = { ...schema.default };
  for (const [keyword, value] of Object.entries(schema)) {
    if (typeof value !== 'object' || !value) continue;
    const isList = SCHEMA_LISTS.includes(keyword) || (keyword === 'items' && Array.isArray(value) && value.length > 0);
    if (isList) schema[keyword] = Object.values(value).map(toJsonSchema);
    else if (SCHEMAS.includes(keyword)) schema[keyword] = toJsonSchema(value);
    else if (SCHEMA_MAPS.includes(keyword))
      schema[keyword] = Object.fromEntries(Object.entries(value).map(([name, each]) => [name, toJsonSchema(each)]));
  }
  return schema;
}

async function runAbility(
  { url, nonce }: AbilityManifest,
  name: string,
  input: unknown,
  signal?: AbortSignal,
): Promise<unknown> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'x-wp-nonce': nonce },
    body: JSON.stringify({ name, input }),
    signal,
  });
  const text = await response.text();
  let answer: unknown;
  try {
    answer = text || !response.ok ? JSON.parse(text) : undefined;
  } catch (error) {
    logIgnored(error);
    const start = text.trim().slice(0, 500);
    throw new Error(`The ability may have run, but WordPress answered ${response.status} with no JSON. ${start}`);
  }
  if (response.ok) return answer;
  const { code, message } = Object(answer);
  const fix = code === 'rest_cookie_invalid_nonce' ? ' The login has changed or run out: reload the page.' : '';
  throw new Error(`${message} (${code})${fix}`);
}
