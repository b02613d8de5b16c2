import { PagewireError } from '../core/errors.js';
import { attempt, logIgnored } from '../util/ignore.js';
import {
  assertExactNumbers,
  InexactNumberError,
  isDeeperThan,
  type JsonObject,
  jsonTypeOf,
  MAX_VALUE_DEPTH,
} from '../util/json.js';
import { allowedChoices } from './describe-rule.js';
import { runWithValidator, type TimeLimitedRunner } from './validate.js';
import { intendedAlternative, type SchemaValidator, type Violation } from './violations.js';

/** The options of `coerceInput`. */
export interface CoercionOptions {
  /** Needed, as for `validateInput`, when the schema is not trusted. */
  interrupt?: TimeLimitedRunner;
  /** Also converts "3" and "true" where the schema wants a number or a boolean. */
  quotedScalars?: boolean;
  /** Applied to each value that was parsed from JSON text. */
  restore?(parsed: JsonObject): JsonObject;
}

/** The value to put at a path. Without a value, the property is removed. */
interface Coercion {
  path: Violation['path'];
  value?: unknown;
}

const JSON_START = /^\s*[[{]/;
const SCALAR_START = /^\s*(-?\d|true|false)/;
/** A parsed value may itself need coercion, which the next round finds. */
const MAX_ROUNDS = 8;

/**
 * Corrects the usual mistakes in a model's arguments: `null` or `""` for an optional property is removed, and JSON text
 * for an array or an object is parsed. Only a value that violates the schema is touched, so valid arguments come back
 * as the same object. The result still has to be validated.
 */
export function coerceInput(schema: JsonObject, input: JsonObject, options: CoercionOptions = {}): JsonObject {
  if (!hasCoercibleValue(input, options, MAX_VALUE_DEPTH)) return input;
  try {
    return runWithValidator(schema, input, options.interrupt, (validator) => applyCoercions(validator, input, options));
  } catch (error) {
    if (error instanceof InexactNumberError)
      throw new PagewireError('invalid_input', `The tool was not called: ${error.message}`);
    // Validation runs next, meets the same limit, and reports it.
    logIgnored(error);
    return input;
  }
}

function hasCoercibleValue(value: unknown, options: CoercionOptions, levels: number): boolean {
  if (isBlank(value) || looksLikeJson(value, options)) return true;
  if (typeof value !== 'object' || !levels) return false;
  return Object.values(value as object).some((inner) => hasCoercibleValue(inner, options, levels - 1));
}

function isBlank(value: unknown): boolean {
  return value === null || value === '';
}

function looksLikeJson(value: unknown, { quotedScalars = false }: CoercionOptions): value is string {
  return typeof value === 'string' && (JSON_START.test(value) || (quotedScalars && SCALAR_START.test(value)));
}

/** Throws an `InexactNumberError` if parsing a text argument would change a number in it. */
function applyCoercions(checker: SchemaValidator, input: JsonObject, options: CoercionOptions): JsonObject {
  let coerced = input;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const coercions = findCoercions(checker.violations(coerced), options).filter((coercion) => coercion !== undefined);
    if (!coercions.length) break;
    if (coerced === input) coerced = structuredClone(input);
    for (const { path, value } of coercions) {
      const parent = path.slice(0, -1).reduce((outer, step) => outer[step] as JsonObject, coerced);
      const key = path.at(-1) as string;
      if (value !== undefined && typeof parent[key] === 'string') assertExactNumbers(parent[key]);
      if (value === undefined) delete parent[key];
      else Object.defineProperty(parent, key, { value });
    }
  }
  return coerced;
}

/** Has `undefined` for each violation that no coercion fixes. */
function findCoercions(violations: Violation[], options: CoercionOptions): (Coercion | undefined)[] {
  return violations.flatMap((violation) => {
    const { alternatives } = violation;
    if (!alternatives.length) return [findCoercion(violation, options)];
    // Only one alternative is followed, since what another refuses may be valid in this one.
    const ways = alternatives.map((alternative) => findCoercions(alternative, options));
    const [shortest] = ways.filter((way) => way.every(Boolean)).sort((a, b) => changesIn(a) - changesIn(b));
    return shortest ?? ways[alternatives.indexOf(intendedAlternative(violation) ?? [])] ?? [undefined];
  });
}

function changesIn(way: (Coercion | undefined)[]): number {
  return new Set(way.map((coercion) => JSON.stringify(coercion?.path))).size;
}

function findCoercion(violation: Violation, options: CoercionOptions): Coercion | undefined {
  const { path, value, via } = violation;
  if (via?.keyword === 'propertyNames') return undefined;
  if (isBlank(value)) {
    const name = path.at(-1);
    const isOptional = typeof name === 'string' && !(via?.schema.required as string[] | undefined)?.includes(name);
    return isOptional ? { path } : undefined;
  }
  const parsed = looksLikeJson(value, options) ? parse(value) : undefined;
  if (parsed === undefined || !expectsTypeOf(violation, parsed) || isDeeperThan(parsed, MAX_VALUE_DEPTH))
    return undefined;
  return { path, value: options.restore?.(parsed as JsonObject) ?? parsed };
}

/** Whether the violated rule wants the parsed value's type. A string that is merely too long stays a string. */
function expectsTypeOf({ keyword, schema }: Violation, parsed: unknown): boolean {
  const types =
    keyword === 'type' ? [schema.type].flat() : allowedChoices(schema, keyword)?.map(({ value }) => jsonTypeOf(value));
  return Boolean(types?.some((type) => (type === 'integer' ? 'number' : type) === jsonTypeOf(parsed)));
}

function parse(text: string): unknown {
  return attempt(() => JSON.parse(text));
}
