import { logIgnored } from '../util/ignore.js';
import { isObject, type JsonObject } from '../util/json.js';
import { splitWords } from '../util/text.js';

/** A JSON Schema, which may also be `true` or `false`. */
export type Schema = JsonObject | boolean;

const TYPES: readonly unknown[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const SCHEMA_KEYWORDS = splitWords(
  'items contains additionalProperties propertyNames unevaluatedItems unevaluatedProperties not if then else',
);
const SCHEMA_LIST_KEYWORDS = splitWords('allOf anyOf oneOf prefixItems');
const SCHEMA_MAP_KEYWORDS = splitWords('properties patternProperties dependentSchemas $defs definitions');
const COUNTS = splitWords('minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties');
const BOUNDS = splitWords('minimum maximum exclusiveMinimum exclusiveMaximum');
const TEXTS = splitWords('title description format contentMediaType contentEncoding');
const FLAGS = splitWords('uniqueItems readOnly writeOnly deprecated');

/** Whether JSON Schema defines what this keyword must hold. Any other key may hold anything. */
export function isSchemaKeyword(keyword: string): boolean {
  const others = splitWords('type required enum pattern multipleOf examples dependentRequired');
  return [SCHEMA_KEYWORDS, SCHEMA_LIST_KEYWORDS, SCHEMA_MAP_KEYWORDS, COUNTS, BOUNDS, TEXTS, FLAGS, others].some(
    (keywords) => keywords.includes(keyword),
  );
}

/** A copy of a schema with `change` applied to each schema directly inside it. */
export function mapSubschemas(schema: JsonObject, change: (inner: Schema, keyword: string) => Schema): JsonObject {
  return mapValues(schema, (value, keyword) => {
    if (SCHEMA_KEYWORDS.includes(keyword)) return change(value as Schema, keyword);
    if (SCHEMA_LIST_KEYWORDS.includes(keyword)) return (value as Schema[]).map((inner) => change(inner, keyword));
    return SCHEMA_MAP_KEYWORDS.includes(keyword)
      ? mapValues(value as JsonObject, (inner) => change(inner as Schema, keyword))
      : value;
  });
}

/** The subschema that a local `$ref` points at, if it exists. */
export function resolveSchemaRef(root: JsonObject, ref: string): JsonObject | undefined {
  if (!/^#(\/|$)/.test(ref)) return undefined;
  let target: unknown = root;
  for (const step of ref.split('/').slice(1)) {
    const key = (new URLSearchParams(`k=${step.replace(/[+&]/g, encodeURIComponent)}`).get('k') ?? '')
      .replaceAll('~1', '/')
      .replaceAll('~0', '~');
    target = Object.hasOwn(Object(target), key) ? (target as JsonObject)[key] : undefined;
  }
  return isObject(target) ? target : undefined;
}

/**
 * Converts a page's schema, which may be of any draft and have mistakes, into a valid draft 2020-12 schema with the
 * same meaning. Older spellings are translated, and a keyword that can't be understood is dropped by itself.
 */
export function repairSchema(root: JsonObject): JsonObject {
  const referrers: JsonObject[] = [];
  const repair = (schema: unknown): Schema => {
    if (typeof schema === 'boolean') return schema;
    if (!isObject(schema)) return TYPES.includes(schema) ? { type: schema } : {};
    const valid = Object.entries(upgradeToDraft2020(schema)).filter(([keyword, value]) =>
      isValidKeywordValue(keyword, value),
    );
    const repaired = mapSubschemas(Object.fromEntries(valid), repair);
    if (repaired.$ref) referrers.push(repaired);
    return repaired;
  };
  const repaired = repair(root) as JsonObject;
  for (const referrer of referrers) if (!resolveSchemaRef(repaired, referrer.$ref as string)) delete referrer.$ref;
  return repaired;
}

function upgradeToDraft2020(original: JsonObject): JsonObject {
  const schema = { ...original };
  const { type, items, properties, dependencies } = schema;
  if (schema.nullable === true || !TYPES.includes(type)) {
    const types = [type, schema.nullable === true && type && 'null'].flat().map((each) => `${each}`.toLowerCase());
    const known = [...new Set(types)].filter((each) => TYPES.includes(each) && type);
    schema.type = known.length > 1 ? known : known[0];
  }
  if (Array.isArray(items)) Object.assign(schema, { prefixItems: items, items: schema.additionalItems });
  if (schema.exclusiveMinimum === true) schema.exclusiveMinimum = schema.minimum;
  if (schema.exclusiveMaximum === true) schema.exclusiveMaximum = schema.maximum;
  const required = Array.isArray(schema.required) ? schema.required.filter((name) => typeof name === 'string') : [];
  if (isObject(properties)) {
    for (const [name, inner] of Object.entries(properties)) if (Object(inner).required === true) required.push(name);
  }
  if (required.length || Array.isArray(schema.required)) schema.required = [...new Set(required)];
  else delete schema.required;
  if (isObject(dependencies)) {
    schema.dependentSchemas = mapValues(dependencies, (needs) => (Array.isArray(needs) ? { required: needs } : needs));
  }
  return schema;
}

function isValidKeywordValue(keyword: string, value: unknown): boolean {
  if (SCHEMA_KEYWORDS.includes(keyword)) return isObject(value) || typeof value === 'boolean';
  if (SCHEMA_LIST_KEYWORDS.includes(keyword) || keyword === 'enum') return Array.isArray(value) && value.length > 0;
  if (keyword === 'patternProperties') return isObject(value) && Object.keys(value).every(isPattern);
  if (SCHEMA_MAP_KEYWORDS.includes(keyword)) return isObject(value);
  if (COUNTS.includes(keyword)) return Number.isInteger(value) && (value as number) >= 0;
  if (BOUNDS.includes(keyword)) return typeof value === 'number';
  if (TEXTS.includes(keyword) || keyword === '$ref') return typeof value === 'string';
  if (FLAGS.includes(keyword)) return typeof value === 'boolean';
  if (keyword === 'multipleOf') return typeof value === 'number' && value > 0;
  if (keyword === 'pattern') return isPattern(value);
  if (keyword === 'examples') return Array.isArray(value);
  if (keyword === 'dependentRequired') return isObject(value) && Object.values(value).every(isNameList);
  return ['type', 'required', 'const', 'default'].includes(keyword) && value !== undefined;
}

function isNameList(value: unknown): boolean {
  return Array.isArray(value) && new Set(value.filter((name) => typeof name === 'string')).size === value.length;
}

function isPattern(value: unknown): boolean {
  try {
    return typeof value === 'string' && Boolean(new RegExp(value, 'u'));
  } catch (error) {
    logIgnored(error);
    return false;
  }
}

function mapValues(object: JsonObject, change: (value: unknown, key: string) => unknown): JsonObject {
  // A spread makes even a key named __proto__ the copy's own, so that it can be assigned.
  const copy = { ...object };
  for (const key of Object.keys(copy)) copy[key] = change(copy[key], key);
  return copy;
}
