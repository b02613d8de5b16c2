// Turns a schema and a value into the fields of a form. read.ts is the inverse: any value comes back as it went in.

import { toPortableSchema } from '../../../schema/portable.js';
import { isObject, type JsonObject } from '../../../util/json.js';

/** One option of a field in the inspector's form. */
export interface FieldChoice {
  label: string;
  value: unknown;
}

/** One property of a tool's input in the inspector's form, and what the person has entered for it. */
export interface FormField {
  name: string;
  kind: 'text' | 'number' | 'choice' | 'choices' | 'group' | 'json';
  schema: JsonObject;
  isRequired: boolean;
  choices: FieldChoice[];
  /** What can be sent from a field that is left blank, such as `""` or `null`. */
  blanks: FieldChoice[];
  text: string;
  picked: FieldChoice[];
  fields: FormField[];
  /** The one of `blanks` that is to be sent. */
  blank?: FieldChoice;
}

/** Maps a property's name in the portable schema, which agents see, back to its name in the page's own. */
type OwnName = (name: string) => string;

const EMPTY: Partial<Record<FormField['kind'], unknown>> = { text: '', choices: [], group: {} };

/** Returns a function that makes the form fields for this schema, filled in with a value. */
export function createFormFiller(schema: JsonObject): (value: JsonObject) => FormField[] {
  const { withAllRules, restoreNames } = toPortableSchema(schema);
  const ownName: OwnName = (name) => Object.keys(restoreNames({ [name]: null }))[0] ?? name;
  return (value) => fieldsOf(withAllRules, value, ownName);
}

/** Whether the person has entered nothing in a form field, or in any field of a group. */
export function isFieldBlank({ kind, text, picked, fields }: FormField): boolean {
  if (kind === 'group') return fields.every((field) => isFieldBlank(field) && !field.blank);
  return !picked.length && !(kind === 'text' ? text : text.trim());
}

/** A property that the value has and the schema lacks gets a field too, since it will be sent. */
function fieldsOf({ properties = {}, required }: JsonObject, value: JsonObject, ownName: OwnName): FormField[] {
  const given = new Map(Object.entries(value));
  const schemas = new Map(Object.entries(properties as JsonObject).map(([name, inner]) => [ownName(name), inner]));
  const needed = Array.isArray(required) ? required.map(ownName) : [];
  return [...new Set([...schemas.keys(), ...needed, ...given.keys()])].map((name) => {
    const field = blankField(name, (schemas.get(name) ?? {}) as JsonObject, needed.includes(name), ownName);
    return given.has(name) ? filled(field, given.get(name), ownName) : field;
  });
}

function blankField(name: string, declared: JsonObject, isRequired: boolean, ownName: OwnName): FormField {
  const { schema, isNullable } = withoutNull(declared);
  const type = `${schema.type}`;
  const choices = choicesOf(type === 'array' && isObject(schema.items) ? schema.items : schema);
  const fields = type === 'object' && !choices.length ? fieldsOf(schema, {}, ownName) : [];
  const kind = kindOf(type, choices, fields);
  const offersNull = kind === 'json' || (kind === 'choice' && choices.some(({ value }) => value === null));
  const blanks = [EMPTY[kind], isNullable && !offersNull ? null : undefined]
    .filter((value) => value !== undefined)
    .map((value) => choiceOf(value));
  return { name, kind, schema, isRequired, choices, blanks, text: '', picked: [], fields };
}

/** A value that the field's own control can't hold is shown as JSON. */
function filled(field: FormField, value: unknown, ownName: OwnName): FormField {
  const { kind, schema, choices, blanks } = field;
  const among = (all: FieldChoice[], wanted: unknown): FieldChoice | undefined =>
    all.find((each) => JSON.stringify(each.value) === JSON.stringify(wanted));
  const blank = among(blanks, value);
  if (blank) return { ...field, blank };
  // A textarea would turn a carriage return into a line feed.
  if (kind === 'text' && typeof value === 'string' && !value.includes('\r')) return { ...field, text: value };
  if (kind === 'number' && typeof value === 'number') return { ...field, text: `${value}` };
  if (kind === 'group' && isObject(value)) return { ...field, fields: fieldsOf(schema, value, ownName) };
  if (kind === 'choice' || (kind === 'choices' && Array.isArray(value))) {
    const picked = (kind === 'choice' ? [value] : (value as unknown[])).map((each) => among(choices, each));
    if (picked.every((each) => each !== undefined) && new Set(picked).size === picked.length)
      return { ...field, picked };
  }
  return { ...field, kind: 'json', choices: [], blanks: [], fields: [], text: JSON.stringify(value) };
}

/** A schema says "or null" in its type, or in an alternative beside the one that matters. */
function withoutNull(declared: JsonObject): { schema: JsonObject; isNullable: boolean } {
  const { anyOf, oneOf, ...own } = declared;
  const branches = [anyOf ?? oneOf ?? []].flat() as JsonObject[];
  const others = branches.filter(({ type }) => type !== 'null');
  const hasNullBranch = others.length < branches.length;
  if (hasNullBranch)
    return { schema: others.length === 1 ? { ...others[0], ...own } : { ...own, anyOf: others }, isNullable: true };
  const types = [declared.type].flat();
  const [type, ...more] = types.filter((each) => each !== 'null');
  return { schema: type && !more.length ? { ...declared, type } : declared, isNullable: types.includes('null') };
}

function kindOf(type: string, choices: FieldChoice[], fields: FormField[]): FormField['kind'] {
  if (choices.length) return type === 'array' ? 'choices' : 'choice';
  if (fields.length) return 'group';
  if (type === 'number' || type === 'integer') return 'number';
  return type === 'string' ? 'text' : 'json';
}

function choicesOf(schema: JsonObject): FieldChoice[] {
  const branches = [schema.anyOf ?? schema.oneOf ?? schema].flat();
  if (branches.every((branch) => isObject(branch) && 'const' in branch))
    return (branches as JsonObject[]).map((branch) => choiceOf(branch.const, branch.title));
  const values = schema.enum ?? (schema.type === 'boolean' ? [true, false] : []);
  return (values as unknown[]).map((value) => choiceOf(value));
}

function choiceOf(value: unknown, title?: unknown): FieldChoice {
  return { label: `${title || (typeof value === 'string' && value) || JSON.stringify(value)}`, value };
}
