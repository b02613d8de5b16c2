import { isObject, type JsonObject, jsonTypeOf } from '../../util/json.js';

/** A matcher in an evals file, such as `{"$gt": 3}`. It stands for every value that all its operators accept. */
export interface EvalConstraint {
  $pattern?: string;
  $contains?: string;
  $gt?: number;
  $gte?: number;
  $lt?: number;
  $lte?: number;
  $type?: string;
  $any?: true;
  $eq?: unknown;
}

/** Where a value first departs from what was expected. `actual` is absent for a key that is missing. */
export interface Difference {
  path: (string | number)[];
  expected: unknown;
  actual?: unknown;
}

type Operator<Operand> = { operand: JsonObject; accepts(actual: unknown, operand: Operand): boolean };

const comparison = (holds: (actual: number, bound: number) => boolean): Operator<number> => ({
  operand: { type: 'number' },
  accepts: (actual, bound) => typeof actual === 'number' && holds(actual, bound),
});

/** The operators of an evals file's matchers, each with the JSON Schema of its operand and its test. */
export const CONSTRAINT_OPERATORS: { [Name in keyof EvalConstraint]-?: Operator<NonNullable<EvalConstraint[Name]>> } = {
  $pattern: {
    operand: { type: 'string' },
    accepts: (actual, pattern) => typeof actual === 'string' && compileEvalPattern(pattern).test(actual),
  },
  $contains: {
    operand: { type: 'string' },
    accepts: (actual, part) => typeof actual === 'string' && actual.includes(part),
  },
  $gt: comparison((actual, bound) => actual > bound),
  $gte: comparison((actual, bound) => actual >= bound),
  $lt: comparison((actual, bound) => actual < bound),
  $lte: comparison((actual, bound) => actual <= bound),
  $type: {
    operand: { enum: ['string', 'number', 'boolean', 'array', 'object', 'null'] },
    accepts: (actual, type) => jsonTypeOf(actual) === type,
  },
  $any: { operand: { const: true }, accepts: () => true },
  $eq: { operand: {}, accepts: isEqual },
};

/** Whether a value in an evals file is a matcher: a non-empty object whose keys all begin with `$`. */
export function isConstraint(value: unknown): value is EvalConstraint {
  const keys = isObject(value) ? Object.keys(value) : [];
  return keys.length > 0 && keys.every((key) => key.startsWith('$'));
}

/**
 * Compiles the operand of `$pattern`. Flags may come first, as in `(?i)tea`. Throws a `SyntaxError` if it is not valid.
 */
export function compileEvalPattern(written: string): RegExp {
  const [prefix = '', flags] = /^\(\?([a-z]+)\)/i.exec(written) ?? [];
  return new RegExp(written.slice(prefix.length), flags);
}

/**
 * Finds the first place where a value does not match an eval's expectation. An object may have more keys than expected.
 * An array must have exactly the expected items, in order.
 */
export function findDifference(
  expected: unknown,
  actual: unknown,
  path: Difference['path'] = [],
): Difference | undefined {
  const here = { path, expected, actual };
  if (isConstraint(expected)) {
    const accepts = ([name, operand]: [string, unknown]): boolean =>
      CONSTRAINT_OPERATORS[name as keyof EvalConstraint].accepts(actual, operand as never);
    return Object.entries(expected).every(accepts) ? undefined : here;
  }
  if (typeof expected !== 'object' || !expected) return expected === actual ? undefined : here;
  if (jsonTypeOf(actual) !== jsonTypeOf(expected)) return here;
  if (Array.isArray(expected) && expected.length !== (actual as unknown[]).length) return here;
  for (const [key, part] of Object.entries(expected)) {
    const inner = [...path, Array.isArray(expected) ? Number(key) : key];
    if (!Object.hasOwn(actual as object, key)) return { path: inner, expected: part };
    const difference = findDifference(part, (actual as JsonObject)[key], inner);
    if (difference) return difference;
  }
  return undefined;
}

function isEqual(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || !a || jsonTypeOf(a) !== jsonTypeOf(b)) return a === b;
  const [entries, other] = [Object.entries(a), b as JsonObject];
  const isShared = ([key, part]: [string, unknown]): boolean => Object.hasOwn(other, key) && isEqual(part, other[key]);
  return entries.length === Object.keys(other).length && entries.every(isShared);
}
