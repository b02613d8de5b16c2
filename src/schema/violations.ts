import { type OutputUnit, Validator } from '@cfworker/json-schema';
import { isObject, type JsonObject } from '../util/json.js';
import { mapSubschemas, repairSchema, resolveSchemaRef, type Schema } from './repair.js';

/** One rule of a schema that a value breaks. */
export interface Violation {
  /** The path from the arguments to the value. A number is an array index. */
  path: (string | number)[];
  value: unknown;
  keyword: string;
  /** The schema that has the keyword. */
  schema: JsonObject;
  /** The keyword that led to the value, such as `items`, and the schema that has it. */
  via?: { keyword: string; schema: JsonObject };
  /** For `anyOf` and `oneOf`: the violations of each alternative. Empty when the value fits too many. */
  alternatives: Violation[][];
}

/** A schema that is prepared for validating arguments. */
export interface SchemaValidator {
  /** An estimate of the work per character of input. Infinite where patterns or references may take any time. */
  weight: number;
  violations(input: JsonObject): Violation[];
}

/** Keywords with which a small schema can ask for endless work. */
const COSTLY = /"(pattern|patternProperties|format|uniqueItems|\$ref)":/;
/** Keywords whose schemas are about a part of the value. */
const DESCENDING =
  /^(properties|patternProperties|additionalProperties|propertyNames|items|prefixItems|unevaluated.*)$/;
/** Keywords whose errors only say that something inside failed. */
const WRAPPING = /^(\$ref|allOf|if|dependentSchemas)$/;
/** Keywords that hold several schemas, so that the next step picks one. */
const LISTING = /^(properties|patternProperties|prefixItems|dependentSchemas|allOf|anyOf|oneOf)$/;

const validators = new WeakMap<JsonObject, SchemaValidator>();

/** The validator for a page's schema, which is repaired first. It is cached per schema object. */
export function getSchemaValidator(original: JsonObject): SchemaValidator {
  let checker = validators.get(original);
  if (!checker) {
    const root = withoutFalse(repairSchema(original)) as JsonObject;
    const text = JSON.stringify(root);
    const validator = new Validator(root, '2020-12', false);
    checker = {
      weight: COSTLY.test(text) ? Infinity : text.length,
      violations(input) {
        const { errors } = validator.validate(withoutPrototypes(input));
        return errors.length ? violationsIn(errors, root, input) : [];
      },
    };
    validators.set(original, checker);
  }
  return checker;
}

/** The one alternative that an object or array was meant for, if its type or a tag such as `kind` rules out the others. */
export function intendedAlternative({ alternatives, path, value }: Violation): Violation[] | undefined {
  if (typeof value !== 'object' || !value) return undefined;
  const rulesOut = ({ keyword, schema, path: { length } }: Violation): boolean => {
    if (length === path.length) return keyword === 'type';
    const isTag = keyword === 'const' || (keyword === 'enum' && (schema.enum as unknown[]).length === 1);
    return isTag && length === path.length + 1;
  };
  const open = alternatives.filter((violations) => !violations.some(rulesOut));
  return open.length === 1 ? open[0] : undefined;
}

/** The library reports no location for a `false` schema, but does for the equivalent `{ not: true }`. */
function withoutFalse(schema: Schema): Schema {
  return isObject(schema) ? mapSubschemas(schema, withoutFalse) : schema || { not: true };
}

/** So that a property named "constructor" is not taken to be present in every object. */
function withoutPrototypes(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutPrototypes);
  if (!isObject(value)) return value;
  const bare: JsonObject = Object.create(null);
  for (const key of Object.keys(value)) if (value[key] !== undefined) bare[key] = withoutPrototypes(value[key]);
  return bare;
}

/** The validator's errors are flat: each is followed by those of the schemas inside it. */
function violationsIn(errors: OutputUnit[], root: JsonObject, input: JsonObject): Violation[] {
  let next = 0;
  const readUnder = (location: string): Violation[] => {
    const violations: Violation[] = [];
    for (let error = errors[next]; error?.keywordLocation.startsWith(`${location}/`); error = errors[next]) {
      const { keyword, keywordLocation, instanceLocation } = error;
      // A rule such as `required` has an error for each name.
      while (errors[next]?.keywordLocation === keywordLocation && errors[next]?.instanceLocation === instanceLocation)
        next++;
      if (DESCENDING.test(keyword) || WRAPPING.test(keyword)) continue;
      const rule = ruleAt(root, keywordLocation);
      if (!rule) continue;
      const branches = keyword === 'anyOf' || keyword === 'oneOf' ? (rule.schema[keyword] as Schema[]) : [];
      const alternatives = branches.map((_, index) => readUnder(`${keywordLocation}/${index}`));
      const { path, value } = valueAt(input, instanceLocation);
      violations.push({
        schema: rule.schema,
        via: rule.via,
        keyword,
        path,
        value: rule.via?.keyword === 'propertyNames' ? path.at(-1) : value,
        alternatives: alternatives.every(({ length }) => length) ? alternatives : [],
      });
    }
    // What a failing schema declares counts as unevaluated, so that says nothing until the rest is right.
    const certain = violations.filter(({ via }) => !via?.keyword.startsWith('unevaluated'));
    return certain.length ? certain : violations;
  };
  return readUnder('#');
}

/** The schema at an error's location. Undefined inside `contains`, whose schema any one item may fail. */
function ruleAt(root: JsonObject, location: string): Pick<Violation, 'schema' | 'via'> | undefined {
  const steps = stepsOf(location).slice(0, -1).values();
  let schema = root;
  let via: Violation['via'];
  for (const keyword of steps) {
    if (keyword === 'contains') return undefined;
    if (DESCENDING.test(keyword)) via = { keyword, schema };
    const inner = keyword === '$ref' ? resolveSchemaRef(root, schema.$ref as string) : schema[keyword];
    schema = (LISTING.test(keyword) ? (inner as JsonObject)[steps.next().value as string] : inner) as JsonObject;
  }
  return { schema, via };
}

function valueAt(input: JsonObject, location: string): Pick<Violation, 'path' | 'value'> {
  const path: Violation['path'] = [];
  let value: unknown = input;
  for (const step of stepsOf(location)) {
    path.push(Array.isArray(value) ? Number(step) : step);
    value = (value as JsonObject)[step];
  }
  return { path, value };
}

function stepsOf(pointer: string): string[] {
  const steps = pointer.split('/').slice(1);
  if (!/[%~]/.test(pointer)) return steps;
  return steps.map((step) => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~'));
}
