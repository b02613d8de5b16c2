import { PagewireError } from '../core/errors.js';
import type { JsonObject } from '../core/tool.js';
import { attempt, logIgnored } from '../util/ignore.js';
import { deeperThan, inexactNumberIn, MAX_VALUE_DEPTH, tooManyDigits } from '../util/json.js';
import { choicesIn, typeOf } from './rule-words.js';
import { type Interrupter, withinLimits } from './validate.js';
import { type Checker, intendedAlternative, type Violation } from './violations.js';

export interface MeaningOptions {
  /** Needed, as for `validateInput`, when the schema is not trusted. */
  interrupt?: Interrupter;
  /** Also reads "3" and "true" where a number or a boolean has to be. */
  quotedScalars?: boolean;
  /** Applied to what was parsed from JSON text. */
  restore?(parsed: JsonObject): JsonObject;
}

/** What was meant at a place. No value means that the property is absent. */
interface Reading {
  path: Violation['path'];
  value?: unknown;
}

const JSON_START = /^\s*[[{]/;
const SCALAR_START = /^\s*(-?\d|true|false)/;
/** Parsed text can hold more to read, which the next round finds. */
const MOST_ROUNDS = 8;

/**
 * Arguments as a model meant them: `null` or `""` for an optional property is left out, and JSON text for an array or
 * an object is parsed. Only a value that breaks a rule is touched, so valid arguments come back as the same object.
 * The result still has to be validated.
 */
export function asMeant(schema: JsonObject, input: JsonObject, options: MeaningOptions = {}): JsonObject {
  if (!hasDoubtfulValue(input, options, MAX_VALUE_DEPTH)) return input;
  let meant: JsonObject | string;
  try {
    meant = withinLimits(schema, input, options.interrupt, (checker) => reread(checker, input, options));
  } catch (error) {
    // Validation meets the same limit, and reports it in its turn.
    logIgnored(error);
    return input;
  }
  if (typeof meant !== 'string') return meant;
  throw new PagewireError('invalid_input', `The tool was not called: ${tooManyDigits(meant)}`);
}

function hasDoubtfulValue(value: unknown, options: MeaningOptions, levels: number): boolean {
  if (isBlank(value) || looksLikeJson(value, options)) return true;
  if (typeof value !== 'object' || !levels) return false;
  return Object.values(value as object).some((inner) => hasDoubtfulValue(inner, options, levels - 1));
}

function isBlank(value: unknown): boolean {
  return value === null || value === '';
}

function looksLikeJson(value: unknown, { quotedScalars = false }: MeaningOptions): value is string {
  return typeof value === 'string' && (JSON_START.test(value) || (quotedScalars && SCALAR_START.test(value)));
}

/** Gives the arguments, or a number in them that parsing would change. */
function reread(checker: Checker, input: JsonObject, options: MeaningOptions): JsonObject | string {
  let meant = input;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const readings = readingsOf(checker.violations(meant), options).filter((reading) => reading !== undefined);
    if (!readings.length) break;
    if (meant === input) meant = structuredClone(input);
    for (const { path, value } of readings) {
      const parent = path.slice(0, -1).reduce((outer, step) => outer[step] as JsonObject, meant);
      const key = path.at(-1) as string;
      const inexact = value !== undefined && typeof parent[key] === 'string' && inexactNumberIn(parent[key]);
      if (inexact) return inexact;
      if (value === undefined) delete parent[key];
      else Object.defineProperty(parent, key, { value });
    }
  }
  return meant;
}

/** Has a gap for each violation that no other reading ends. */
function readingsOf(violations: Violation[], options: MeaningOptions): (Reading | undefined)[] {
  return violations.flatMap((violation) => {
    const { alternatives } = violation;
    if (!alternatives.length) return [readingOf(violation, options)];
    // Only one alternative is followed, since what another refuses may be valid in this one.
    const ways = alternatives.map((alternative) => readingsOf(alternative, options));
    const [shortest] = ways.filter((way) => way.every(Boolean)).sort((a, b) => changesIn(a) - changesIn(b));
    return shortest ?? ways[alternatives.indexOf(intendedAlternative(violation) ?? [])] ?? [undefined];
  });
}

function changesIn(way: (Reading | undefined)[]): number {
  return new Set(way.map((reading) => JSON.stringify(reading?.path))).size;
}

function readingOf(violation: Violation, options: MeaningOptions): Reading | undefined {
  const { path, value, via } = violation;
  if (via?.keyword === 'propertyNames') return undefined;
  if (isBlank(value)) {
    const name = path.at(-1);
    const isOptional = typeof name === 'string' && !(via?.schema.required as string[] | undefined)?.includes(name);
    return isOptional ? { path } : undefined;
  }
  const parsed = looksLikeJson(value, options) ? parse(value) : undefined;
  if (parsed === undefined || !asksFor(violation, parsed) || deeperThan(parsed, MAX_VALUE_DEPTH)) return undefined;
  return { path, value: options.restore?.(parsed as JsonObject) ?? parsed };
}

/** Text that breaks a rule for text, such as a length, is still text. */
function asksFor({ keyword, schema }: Violation, parsed: unknown): boolean {
  const types =
    keyword === 'type' ? [schema.type].flat() : choicesIn(schema, keyword)?.map(({ value }) => typeOf(value));
  return Boolean(types?.some((type) => (type === 'integer' ? 'number' : type) === typeOf(parsed)));
}

function parse(text: string): unknown {
  return attempt(() => JSON.parse(text));
}
