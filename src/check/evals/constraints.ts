import { isObject, type JsonObject } from '../../util/json.js';

/** An object of operators, which stands for every value that they all accept. */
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

/** Each with the schema of its operand. */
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

export function isConstraint(value: unknown): value is EvalConstraint {
  const keys = isObject(value) ? Object.keys(value) : [];
  return keys.length > 0 && keys.every((key) => key.startsWith('$'));
}

/** Flags may come first, as in `(?i)tea`. Throws a `SyntaxError` for a pattern that is not valid. */
export function compileEvalPattern(written: string): RegExp {
  const [prefix = '', flags] = /^\(\?([a-z]+)\)/i.exec(written) ?? [];
  return new RegExp(written.slice(prefix.length), flags);
}

export function jsonTypeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

/** An object may have more keys than expected. An array has just the expected items, in their order. */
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
