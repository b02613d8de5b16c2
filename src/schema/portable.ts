import { MAX_SCHEMA_DEPTH, MAX_SCHEMA_SIZE } from '../core/limits.js';
import { isObject, type JsonObject } from '../core/tool.js';
import { chooseName } from './accepted-names.js';
import { withoutRefusedRules } from './refused-rules.js';
import { mapSubschemas, repairSchema, resolveRef, type Schema } from './repair.js';

export interface PortableSchema {
  /** A schema that every provider accepts. It may allow more than the original, which calls are checked against. */
  schema: JsonObject & { type: 'object' };
  /** For people: the same, but with the rules that `schema` only states in words. */
  whole: JsonObject;
  /** The keyword of each such rule. */
  leftOut: string[];
  /** Gives renamed properties their own names back. */
  restore(input: JsonObject): JsonObject;
}

export const ACCEPTED_PROPERTY = /^[a-zA-Z0-9_.-]{1,64}$/;

/** Providers refuse a whole request over one tool's schema, each for reasons of its own: see docs/mcp.md. */
export function portableSchema(original: JsonObject): PortableSchema {
  const repaired = repairSchema(original);
  const flat = flattenRoot(
    /"(\$ref|\$defs|definitions)":/.test(JSON.stringify(repaired)) ? inlineRefs(repaired) : repaired,
  );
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
  const whole = finish(flat) as JsonObject;
  const { schema, leftOut } = withoutRefusedRules(whole);
  return {
    schema: schema as PortableSchema['schema'],
    whole,
    leftOut,
    restore: (input) => (originals.size ? (restore(input) as JsonObject) : input),
  };
}

/** A reference that loops, or that would blow the schema up, is left open. */
function inlineRefs(root: JsonObject): JsonObject {
  let budget = MAX_SCHEMA_SIZE;
  const inline = (schema: Schema, trail: readonly unknown[]): Schema => {
    if (!isObject(schema)) return schema;
    const { $ref, $defs, definitions, ...own } = schema;
    const here = [...trail, schema];
    const inlined = mapSubschemas(own, (inner) => inline(inner, here));
    const target = typeof $ref === 'string' && resolveRef(root, $ref);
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
  const inEvery = either.flatMap(requiredBy).filter((name) => either.every((each) => requiredBy(each).includes(name)));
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
  for (const name of [...taken]) {
    // JSON libraries on the way to the model drop a key named __proto__.
    if (ACCEPTED_PROPERTY.test(name) && name !== '__proto__') continue;
    const alias = chooseName(name, (candidate) => !taken.has(candidate));
    taken.add(alias);
    aliases.set(name, alias);
  }
  return aliases;
}

function propertiesOf(schema: JsonObject): [string, unknown][] {
  return Object.entries(schema.properties ?? {});
}
