// Reads a tool's input from the form or from its JSON. Text that can't be sent as it was typed is refused, never
// dropped or altered.

import { describeViolations } from '../../../schema/describe-violations.js';
import { getSchemaValidator } from '../../../schema/violations.js';
import { errorMessage } from '../../../util/error-message.js';
import { logIgnored } from '../../../util/ignore.js';
import {
  describeInexactNumber,
  findInexactNumber,
  isDeeperThan,
  isObject,
  type JsonObject,
  MAX_VALUE_DEPTH,
} from '../../../util/json.js';
import { truncate } from '../../../util/text.js';
import { type FormField, isFieldBlank } from './fields.js';

/** A mistake in the inspector's form for a tool's input. Without a `field`, it is in the JSON view. */
export class FormInputError extends Error {
  readonly field: FormField | undefined;

  constructor(message: string, field?: FormField) {
    super(message);
    this.field = field;
  }
}

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.e+-]*)/gi;
/**
 * The schema keywords that the form checks. The rest are left to the call, since a page's `pattern` could hang this
 * tab.
 */
const QUICK_RULES = /^(type|(exclusiveM|m)(in|ax)imum|multipleOf|(min|max)(Length|Items))$/;

/**
 * The input that the form's fields hold, without the blank ones. With `checksRules`, as for sending, a value that
 * breaks its schema throws.
 */
export function readFields(fields: FormField[], checksRules = false): JsonObject {
  const entries = fields.map((field) => {
    const value = readField(field, checksRules);
    if (checksRules) assertRules(field, value);
    return [field.name, value];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The input that a call would send, or what the form holds so far if it is not valid yet. */
export function readDraft(fields: FormField[]): JsonObject {
  try {
    return readFields(fields, true);
  } catch (error) {
    logIgnored(error);
    return readFields(fields);
  }
}

/** Parses a tool's input as typed in the form's JSON view. Throws a `FormInputError`. */
export function parseJsonInput(text: string): JsonObject {
  const value = readJson(text.trim() || '{}');
  if (!isObject(value)) throw new FormInputError('The input must be a JSON object, such as {"name": "value"}.');
  return value;
}

function readField(field: FormField, checksRules: boolean): unknown {
  const { kind, text, picked, fields, blank, isRequired } = field;
  if (isFieldBlank(field)) {
    // A list or an object that must be there is sent empty, unless its own fields are missing.
    const isOwed = checksRules && isRequired && blank?.value !== null;
    if (!isOwed || (kind !== 'group' && kind !== 'choices')) return blank?.value;
  }
  if (kind === 'group') return readFields(fields, checksRules);
  if (kind === 'choices') return picked.map(({ value }) => value);
  if (kind === 'choice') return picked[0]?.value;
  if (kind === 'number') return readNumber(text.trim(), field);
  return kind === 'json' ? readJson(text, field) : text;
}

function assertRules(field: FormField, value: unknown): void {
  const { name, schema, isRequired } = field;
  if (value === undefined && isRequired) throw new FormInputError(`${name} is required. Fill it in.`, field);
  if (value === undefined || value === null) return;
  const rules = Object.fromEntries(Object.entries(schema).filter(([keyword]) => QUICK_RULES.test(keyword)));
  const violations = getSchemaValidator({ properties: { value: rules } }).violations({ value });
  const fault = describeViolations(violations.map((violation) => ({ ...violation, path: [name] })));
  if (fault) throw new FormInputError(fault, field);
}

function readNumber(text: string, field?: FormField): number {
  const shown = truncate(text, 40);
  if (!NUMBER.test(text)) throw new FormInputError(`"${shown}" is not a number. Write one like 1500 or 1.5.`, field);
  if (findInexactNumber(text.replace(/^[+-]?0*(?=\d)/, '')))
    throw new FormInputError(describeInexactNumber(text), field);
  // A person is also told of a fraction that loses digits.
  const number = Number(text);
  if (digitsOf(text) === digitsOf(`${number}`)) return number;
  throw new FormInputError(`${shown} can't be sent exactly: as a number it would be ${number}.`, field);
}

/** The significant digits, which are the same however a number is written. */
function digitsOf(number: string): string {
  return /[1-9](\d*[1-9])?|Infinity/.exec(number.replace(/e.*|\./gi, ''))?.[0] ?? '';
}

function readJson(text: string, field?: FormField): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new FormInputError(`This is not JSON: ${errorMessage(cause)}`, field);
  }
  if (isDeeperThan(value, MAX_VALUE_DEPTH))
    throw new FormInputError(`Nest it ${MAX_VALUE_DEPTH} levels deep at most.`, field);
  for (const [, number] of text.matchAll(STRING_OR_NUMBER)) if (number) readNumber(number, field);
  return value;
}

/** Moves what was entered to the fields of a schema that has changed. What can't be read yet stays as it was typed. */
export function migrateFields(fields: FormField[], fill: (value: JsonObject) => FormField[]): FormField[] {
  const unread = new Map<string, FormField>();
  const entries = fields.flatMap((field): [string, unknown][] => {
    try {
      return Object.entries(readFields([field]));
    } catch (error) {
      logIgnored(error);
      unread.set(field.name, field);
      return [[field.name, null]];
    }
  });
  return fill(Object.fromEntries(entries)).map((field) => unread.get(field.name) ?? field);
}
