import { ucs2length } from '@cfworker/json-schema';
import type { JsonObject } from '../core/tool.js';
import { choicesIn, ruleInWords } from './rule-words.js';
import { intendedAlternative, type Violation } from './violations.js';

const MOST_FAULTS = 8;
const MOST_ALTERNATIVES = 4;
/** In characters: of a path or a value, and of a rule. */
const LONGEST_VALUE = 100;
const LONGEST_RULE = 600;

/** Says for each fault where it is, which rule it breaks, and what the value was. Places begin with `root`. */
export function explain(violations: Violation[], root: Violation['path'] = []): string {
  const faults = worthTelling(violations);
  const sentences = new Set(faults.slice(0, MOST_FAULTS).map((fault) => `${describe(fault, root)}.`));
  if (faults.length > MOST_FAULTS) sentences.add(`And ${faults.length - MOST_FAULTS} more.`);
  return [...sentences].join(' ');
}

function worthTelling(violations: Violation[]): Violation[] {
  return violations.flatMap((violation, index) => {
    const { schema, keyword, value } = violation;
    const next = violations[index + 1];
    // A form's select states its choices twice, and the second statement has the labels.
    const isRestated = next?.keyword === 'anyOf' && next.schema === schema && next.value === value;
    if (keyword === 'enum' && isRestated && choicesIn(schema, 'anyOf')) return [];
    const intended = intendedAlternative(violation);
    return intended ? worthTelling(intended) : [violation];
  });
}

function describe(violation: Violation, root: Violation['path']): string {
  const { value, keyword, via } = violation;
  const path = [...root, ...violation.path];
  const rule = shorten(demandOf(violation), LONGEST_RULE);
  if (via?.keyword === 'propertyNames') return `${placeOf(path)}: its name must ${rule}`;
  if (isForbidden(violation)) return `${placeOf(path)}: must ${rule}`;
  const count = /^(min|max)(Length|Items)$/.test(keyword) ? ` (length ${lengthOf(value)})` : '';
  return `${placeOf(path)}: must ${rule}, but is ${shorten(JSON.stringify(value), LONGEST_VALUE)}${count}`;
}

/** In words that follow "must". */
function demandOf(violation: Violation): string {
  const { path, value, keyword, schema, via, alternatives } = violation;
  const has = (name: string): boolean =>
    Object.hasOwn(value as object, name) && (value as JsonObject)[name] !== undefined;
  const lacking = (names: unknown): string => quoted((names as string[]).filter((name) => !has(name)));
  if (keyword === 'required') return `have ${lacking(schema.required)}`;
  if (keyword === 'dependentRequired') {
    const unmet = Object.entries(schema[keyword] as JsonObject).filter(([name, needs]) => has(name) && lacking(needs));
    return `have ${unmet.map(([name, needs]) => `${lacking(needs)} along with ${quoted([name])}`).join(' and ')}`;
  }
  if (isForbidden(violation))
    return `be left out${via?.keyword === 'additionalProperties' ? allowedBy(via.schema) : ''}`;
  if (!alternatives.length || choicesIn(schema, keyword)) return ruleInWords(schema, keyword);

  const demands = alternatives.slice(0, MOST_ALTERNATIVES).map(([first]) => {
    const inner = first as Violation;
    const part = inner.path.length > path.length ? `have its ${placeOf(inner.path.slice(path.length))} ` : '';
    return part + shorten(demandOf(inner), LONGEST_RULE / 2);
  });
  if (alternatives.length > MOST_ALTERNATIVES) demands.push('fit another of its alternatives');
  return [...new Set(demands)].join(', or ');
}

function lengthOf(value: unknown): number {
  return typeof value === 'string' ? ucs2length(value) : (value as unknown[]).length;
}

function isForbidden({ keyword, schema }: Violation): boolean {
  return keyword === 'not' && schema.not === true;
}

function allowedBy({ properties = {}, patternProperties = {} }: JsonObject): string {
  const patterns = Object.keys(patternProperties as JsonObject).map((pattern) => `those that match ${pattern}`);
  const allowed = [quoted(Object.keys(properties as JsonObject)), ...patterns].filter(Boolean).join(', ');
  return allowed ? `. The allowed names are ${allowed}` : '. No properties are allowed';
}

export function placeOf(path: Violation['path']): string {
  const steps = path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step));
  return path.length ? shorten(steps.join(''), LONGEST_VALUE) : 'arguments';
}

function quoted(names: string[]): string {
  return names.map((name) => JSON.stringify(name)).join(', ');
}

function shorten(text: string, length: number): string {
  // The cut must not leave half of a character.
  return text.length > length ? `${text.slice(0, length).replace(/\p{Cs}$/u, '')}…` : text;
}
