import { messageOf } from '../../core/errors.js';
import { isObject, type JsonObject } from '../../core/tool.js';

export interface Choice {
  label: string;
  value: unknown;
}

/** One property of a schema, as a form shows it. */
export interface Field {
  name: string;
  /** The name of its control, unique in the form. */
  key: string;
  kind: 'text' | 'number' | 'choice' | 'choices' | 'group' | 'json';
  schema: JsonObject;
  isRequired: boolean;
  choices: Choice[];
  fields: Field[];
}

export function fieldsOf({ properties, required }: JsonObject, parentKey = 'field'): Field[] {
  return Object.entries((properties ?? {}) as Record<string, JsonObject>).map(([name, schema], index) => {
    const key = `${parentKey}-${index}`;
    const isRequired = Array.isArray(required) && required.includes(name);
    const type = [schema.type]
      .flat()
      .filter((each) => each !== 'null')
      .join();
    const choices = choicesOf(type === 'array' && isObject(schema.items) ? schema.items : schema);
    const fields = type === 'object' ? fieldsOf(schema, key) : [];
    return { name, key, kind: kindOf(type, choices, fields), schema, isRequired, choices, fields };
  });
}

/** What a form holds, with empty fields left out. Whether it fits the schema is for the call to say, as to an agent. */
export function readFields(fields: Field[], data: FormData): JsonObject {
  const entries = fields.map((field) => [field.name, readField(field, data)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function readJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${what} is not JSON: ${messageOf(cause)}`);
  }
}

function readField({ name, key, kind, choices, fields, isRequired }: Field, data: FormData): unknown {
  const texts = data.getAll(key) as string[];
  if (kind === 'group' || kind === 'choices') {
    const value = kind === 'group' ? readFields(fields, data) : texts.map((index) => choices[Number(index)]?.value);
    return isRequired || Object.keys(value).length ? value : undefined;
  }
  const [text] = texts;
  if (!text) return undefined;
  if (kind === 'choice') return choices[Number(text)]?.value;
  if (kind === 'number') return Number(text);
  return kind === 'json' ? readJson(text, name) : text;
}

function kindOf(type: string, choices: Choice[], fields: Field[]): Field['kind'] {
  if (choices.length) return type === 'array' ? 'choices' : 'choice';
  if (fields.length) return 'group';
  if (type === 'number' || type === 'integer') return 'number';
  return type === 'string' ? 'text' : 'json';
}

function choicesOf(schema: JsonObject): Choice[] {
  const choice = (value: unknown, title?: unknown): Choice => ({
    label: `${title || (typeof value === 'string' && value) || JSON.stringify(value)}`,
    value,
  });
  const branches = [schema.anyOf ?? schema.oneOf ?? schema].flat();
  if (branches.every((branch) => isObject(branch) && 'const' in branch))
    return (branches as JsonObject[]).map((branch) => choice(branch.const, branch.title));
  const values = schema.enum ?? (schema.type === 'boolean' ? [true, false] : []);
  return (values as unknown[]).map((value) => choice(value));
}
