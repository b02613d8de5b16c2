import { PagewireError } from '../core/errors.js';
import { logIgnored } from './ignore.js';
import { copyPrefix, truncate } from './text.js';

/** How deeply a call's arguments or its result may nest. */
export const MAX_VALUE_DEPTH = 256;
/** How many characters of a call's input, and of its result, a log keeps. */
export const MAX_LOGGED_TEXT = 2000;

/** A JSON object whose values have not been checked. */
export type JsonObject = Record<string, unknown>;

/** Whether a value is an object, and neither an array nor null. */
export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether a value nests deeper than `levels`. It stops there, so it is safe on any value. */
export function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || !value) return false;
  return levels === 0 || Object.values(value).some((member) => isDeeperThan(member, levels - 1));
}

/**
 * Recovers a handler's return value from WebMCP's `executeTool`, which always gives text. Text that is exactly the JSON
 * of a non-string value is parsed. Any other text was a string, and stays as it is.
 */
export function parseToolResultText(text: unknown): unknown {
  if (typeof text !== 'string') return text ?? undefined;
  if (text === 'undefined') return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return typeof value !== 'string' && JSON.stringify(value) === text ? value : text;
  } catch (error) {
    logIgnored(error);
    return text;
  }
}

/** Escapes, quotes, whole numbers of 16 digits or more, and numbers with an exponent of three or more. */
const QUOTES_AND_LARGE_NUMBERS = /\\.|"|(?<![\d.e+-])-?(?:\d{16,}(?![\d.e])|[\d.]+e\+?\d{3,})/gi;

/**
 * Yields the numbers in valid JSON text that `JSON.parse` would change: integers that it would round, such as long ids,
 * and numbers that it would make infinite.
 */
export function* findInexactNumbers(json: string): Generator<string, undefined> {
  if (!/\d{16}|\de\+?\d{3}/i.test(json)) return;
  let isInString = false;
  for (const [token] of json.matchAll(QUOTES_AND_LARGE_NUMBERS)) {
    if (token === '"') isInString = !isInString;
    if (isInString || token === '"') continue;
    if (/e/i.test(token) ? !Number.isFinite(Number(token)) : `${Number(token)}` !== token) yield token;
  }
}

/** The first number in valid JSON text that `JSON.parse` would change, if there is one. */
export function findInexactNumber(json: string): string | undefined {
  return findInexactNumbers(json).next().value;
}

/** The error message for a number that has too many digits to survive JSON parsing. */
export function describeInexactNumber(number: string): string {
  return `${truncate(number, 100)} has too many digits to arrive unchanged as a number. Send it as a string.`;
}

/** JSON text has a number that `JSON.parse` would round or make infinite. */
export class InexactNumberError extends PagewireError {
  constructor(number: string) {
    super('invalid_input', describeInexactNumber(number));
  }
}

/** Throws an `InexactNumberError` if parsing this valid JSON text would change a number in it. */
export function assertExactNumbers(json: string): void {
  const number = findInexactNumber(json);
  if (number) throw new InexactNumberError(number);
}

/** Like `JSON.parse`, but throws an `InexactNumberError` where that would silently change a number, such as a long id. */
export function parseExactJson(json: string): unknown {
  const value: unknown = JSON.parse(json);
  assertExactNumbers(json);
  return value;
}

/** `JSON.stringify` with sorted keys, so that equal values give equal text. */
export function stableStringify(value: unknown): string {
  return JSON.stringify(value, (_key, part: unknown) =>
    isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
}

/** A value as text for a log, cut off after `MAX_LOGGED_TEXT` characters. */
export function excerptForLog(value: unknown): string {
  if (isDeeperThan(value, MAX_VALUE_DEPTH)) return '(nested too deeply)';
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  if (text.length <= MAX_LOGGED_TEXT) return text;
  return `${copyPrefix(text, MAX_LOGGED_TEXT)}… (${text.length} characters in all)`;
}

/** The type of a JSON value, as JSON Schema names it. Every number is a `number`. */
export function jsonTypeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}
