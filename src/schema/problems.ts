import { isObject, type JsonObject } from '../util/json.js';
import { PORTABLE_PROPERTY_NAME } from './portable.js';
import { isSchemaKeyword, mapSubschemas, repairSchema } from './repair.js';

/** Something in a tool's schema that a model provider would reject. `message` follows the words "The schema". */
export interface SchemaProblem {
  message: string;
  fix: string;
}

const REFUSED_AT_ROOT = ['oneOf', 'anyOf', 'allOf', 'enum', 'not'];

/** Finds what keeps a schema's root from being the plain object schema that providers require. */
export function findRootSchemaProblems(schema: JsonObject): SchemaProblem[] {
  const fix = 'Make the root a plain object schema, and move alternatives into a property.';
  const faults = REFUSED_AT_ROOT.filter((keyword) => keyword in schema).map((keyword) => `has ${keyword} at its root`);
  if (schema.type !== 'object') faults.unshift('lacks "type": "object" at its root');
  return faults.map((message) => ({ message, fix }));
}

/** Finds everything in a schema that is invalid or that providers reject, for `pagewire check`. */
export function findSchemaProblems(root: JsonObject): SchemaProblem[] {
  return [...findRootSchemaProblems(root), ...compareWithRepaired(root, repairSchema(root), [])];
}

/** Walks a schema beside its repaired copy: what repair had to change was not valid. */
function* compareWithRepaired(written: unknown, repaired: unknown, path: string[]): Generator<SchemaProblem> {
  const fault = (what: string, fix: string): SchemaProblem => ({
    message: `has ${what} at ${path.join('.') || 'its root'}`,
    fix,
  });
  if (!isObject(repaired)) return;
  if (!isObject(written)) return yield fault('a value that is no schema', 'Write an object: {"type": "string"}.');
  if ('$ref' in written) yield fault('a $ref', 'Write the schema out in place.');
  if ([repaired.type].flat().includes('array') && written.items === undefined)
    yield fault('an array without "items"', 'Say what the array holds: "items": {"type": "string"}.');
  for (const name of Object.keys(repaired.properties ?? {}).filter((each) => !PORTABLE_PROPERTY_NAME.test(each)))
    yield fault(`the property name "${name}"`, 'Rename it with 1 to 64 letters, digits, "_", "." and "-".');

  // In the outline, `null` stands where an inner schema is.
  const outline = mapSubschemas(repaired, () => null as never);
  for (const [keyword, value] of Object.entries(written).filter(([each]) => isSchemaKeyword(each))) {
    const kept = repaired[keyword];
    const holdsSchemas = outline[keyword] !== kept && Array.isArray(kept) === Array.isArray(value);
    if (holdsSchemas && outline[keyword] === null) yield* compareWithRepaired(value, kept, [...path, keyword]);
    else if (holdsSchemas) {
      for (const [key, inner] of Object.entries(value as JsonObject))
        yield* compareWithRepaired(inner, (kept as JsonObject)[key], [...path, keyword, key]);
    } else if (!isKept(keyword, value, kept))
      yield fault(`an invalid "${keyword}"`, 'Correct it to JSON Schema draft 2020-12, or remove it.');
  }
}

/** Repair may add to a sound `type` or `required`, from `nullable` and from a property's own `required`. */
function isKept(keyword: string, written: unknown, kept: unknown): boolean {
  if (keyword !== 'type' && keyword !== 'required') return JSON.stringify(written) === JSON.stringify(kept);
  if (keyword === 'required' && !Array.isArray(written)) return false;
  const [names, keptNames] = [[written].flat(), new Set([kept].flat())];
  return kept !== undefined && new Set(names).size === names.length && names.every((name) => keptNames.has(name));
}
