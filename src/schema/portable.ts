import { MAX_SCHEMA_DEPTH, MAX_SCHEMA_SIZE } from '../core/tool.js';
import { isObject, type JsonObject } from '../util/json.js';
import { choosePortableName, createSuffixCounter } from './portable-names.js';
import { mapSubschemas, repairSchema, resolveSchemaRef, type Schema } from './repair.js';
import { removeUnportableRules } from './unportable-rules.js';

/** By how many times its own size a schema may grow when its `$ref`s are inlined. */
export const MAX_SCHEMA_GROWTH = 16;
/** The size of a schema after its conversion to the portable form, in characters of JSON. */
export const MAX_LISTED_SCHEMA_SIZE = 1_048_576;

/** A tool's input schema, converted to a form that every model provider accepts. */
export interface PortableSchema {
  /** The schema to list. It may allow more than the original, which calls are validated against. */
  schema: JsonObject & { type: 'object' };
  /** For people: the same schema, but still with the rules that `schema` states only in descriptions. */
  withAllRules: JsonObject;
  /** Changes the renamed properties in a call's arguments back to their original names. */
  restoreNames(input: JsonObject): JsonObject;
}

/** The property names that every model provider accepts. */
export const PORTABLE_PROPERTY_NAME = /^[a-zA-Z0-9_.-]{1,64}$/;

/** Listed in place of an oversized schema. Rules written out as sentences can take many times the space of keywords. */
const TOO_LARGE = {
  type: 'object',
  properties: {},
  description: 'The schema is too large to show. A call is checked against it, and an error names what is wrong.',
};

/** Converts a page's schema for model providers, which reject a whole request over one schema. See docs/mcp.md. */
export function toPortableSchema(original: JsonObject): PortableSchema {
  const repaired = repairSchema(original);
  const text = JSON.stringify(repaired);
  const growth = Math.min(text.length * MAX_SCHEMA_GROWTH, MAX_SCHEMA_SIZE);
  const flat = flattenRoot(/"(\$ref|\$defs|definitions)":/.test(text) ? inlineRefs(repaired, growth) : repaired);
  const aliases = aliasProperties(flat);
  const rename = (name: string): string => aliases.get(name) ?? name;
  const finish = (schema: Schema): Schema => {
    if (!isObject(schema)) return schema;
    const done = mapSubschemas(schema, finish);
    if (`${done.type}`.includes('array') && !isObject(done.items)) done.items = {};
    if (done.properties)
      done.properties = Object.fromEntries(
        propertiesOf(done).map(([key, inner]) => [rename(key), inner === true ? {} : inner || { not: {} }]),
      );
    if (done.required) done.required = (done.required as string[]).map(rename);
    return done;
  };
  const originals = new Map([...aliases].map(([name, alias]) => [alias, name]));
  const restore = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(restore);
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [originals.get(key) ?? key, restore(inner)]));
  };
  const withAllRules = finish(flat) as JsonObject;
  const { schema } = removeUnportableRules(withAllRules);
  return {
    schema: (JSON.stringify(schema).length > MAX_LISTED_SCHEMA_SIZE ? TOO_LARGE : schema) as PortableSchema['schema'],
    withAllRules,
    restoreNames: (input) => (originals.size ? (restore(input) as JsonObject) : input),
  };
}

/** The keywords that `toPortableSchema` would move into descriptions. It is cheaper, as it inlines no `$ref`. */
export function findUnportableKeywords(original: JsonObject): string[] {
  return [...new Set(removeUnportableRules(flattenRoot(repairSchema(original))).leftOut)];
}

/**
 * A `$ref` that loops, or would grow the schema by over `growth` characters, is replaced by its target's type alone.
 */
function inlineRefs(root: JsonObject, growth: number): JsonObject {
  let budget = growth;
  const inline = (schema: Schema, ancestors: readonly unknown[]): Schema => {
    if (!isObject(schema)) return schema;
    const { $ref, $defs, definitions, ...own } = schema;
    const here = [...ancestors, schema];
    const inlined = mapSubschemas(own, (inner) => inline(inner, here));
    const target = typeof $ref === 'string' && resolveSchemaRef(root, $ref);
    if (!target) return inlined;
    if (budget > 0) budget -= JSON.stringify(target).length;
    const isOpen = budget <= 0 || here.includes(target) || here.length > MAX_SCHEMA_DEPTH;
    const meaning = isOpen ? target.type && { type: target.type } : inline(target, here);
    return { ...(meaning as JsonObject), ...inlined };
  };
  return inline(root, []) as JsonObject;
}

/** The root must be a plain object schema, so its branches become properties side by side. */
function flattenRoot(root: JsonObject): JsonObject {
  const { allOf, anyOf, oneOf, enum: choices, const: only, not, if: when, then, else: otherwise, ...own } = root;
  if (!allOf && !anyOf && !oneOf) return { ...own, type: 'object', properties: own.properties ?? {} };
  const flatten = (...lists: unknown[]): JsonObject[] => lists.flat().filter(isObject).map(flattenRoot);
  const [always, either] = [[own, ...flatten(allOf)], flatten(anyOf, oneOf)];
  const variants = new Map<string, Map<string, unknown>>();
  for (const [name, inner] of [...always, ...either].flatMap(propertiesOf)) {
    variants.set(name, (variants.get(name) ?? new Map()).set(JSON.stringify(inner), inner));
  }
  const properties = [...variants].map(([name, forms]) => [
    name,
    forms.size > 1 ? { anyOf: [...forms.values()] } : [...forms.values()][0],
  ]);
  const requiredBy = (schema: JsonObject): string[] => (schema.required as string[] | undefined) ?? [];
  const [first = [], ...others] = either.map((each) => new Set(requiredBy(each)));
  const inEvery = [...first].filter((name) => others.every((names) => names.has(name)));
  const required = [...new Set([...always.flatMap(requiredBy), ...inEvery])];
  return { ...own, type: 'object', properties: Object.fromEntries(properties), required };
}

function aliasProperties(root: JsonObject): Map<string, string> {
  const taken = new Set<string>();
  const collect = (schema: Schema): Schema => {
    if (!isObject(schema)) return schema;
    for (const [name] of propertiesOf(schema)) taken.add(name);
    return mapSubschemas(schema, collect);
  };
  collect(root);
  const aliases = new Map<string, string>();
  const numbering = createSuffixCounter();
  for (const name of [...taken]) {
    // JSON libraries on the way to the model drop a key named __proto__.
    if (PORTABLE_PROPERTY_NAME.test(name) && name !== '__proto__') continue;
    const alias = choosePortableName(name, (candidate) => !taken.has(candidate), numbering);
    taken.add(alias);
    aliases.set(name, alias);
  }
  return aliases;
}

function propertiesOf(schema: JsonObject): [string, unknown][] {
  return Object.entries(schema.properties ?? {});
}
