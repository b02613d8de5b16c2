import { ucs2length } from '@cfworker/json-schema';
import type { JsonObject } from '../util/json.js';
import { allowedChoices, describeRule } from './describe-rule.js';
import { intendedAlternative, type Violation } from './violations.js';

const MAX_VIOLATIONS = 8;
const MAX_ALTERNATIVES = 4;
/** In characters of a quoted path or value. `MAX_RULE_LENGTH` is the same for a rule. */
const MAX_VALUE_LENGTH = 100;
const MAX_RULE_LENGTH = 600;

/**
 * An error message that gives each violation's path, the rule that it breaks, and the value. Paths begin with `root`.
 */
export function describeViolations(violations: Violation[], root: Violation['path'] = []): string {
  const relevant = selectRelevant(violations);
  const sentences = new Set(relevant.slice(0, MAX_VIOLATIONS).map((fault) => `${describe(fault, root)}.`));
  if (relevant.length > MAX_VIOLATIONS) sentences.add(`And ${relevant.length - MAX_VIOLATIONS} more.`);
  return [...sentences].join(' ');
}

function selectRelevant(violations: Violation[]): Violation[] {
  return violations.flatMap((violation, index) => {
    const { schema, keyword, value } = violation;
    const next = violations[index + 1];
    // A form's select states its choices twice, and the second statement has the labels.
    const isRestated = next?.keyword === 'anyOf' && next.schema === schema && next.value === value;
    if (keyword === 'enum' && isRestated && allowedChoices(schema, 'anyOf')) return [];
    const intended = intendedAlternative(violation);
    return intended ? selectRelevant(intended) : [violation];
  });
}

function describe(violation: Violation, root: Violation['path']): string {
  const { value, keyword, via } = violation;
  const path = [...root, ...violation.path];
  const rule = shorten(describeRequirement(violation), MAX_RULE_LENGTH);
  if (via?.keyword === 'propertyNames') return `${formatInputPath(path)}: its name must ${rule}`;
  if (isForbidden(violation)) return `${formatInputPath(path)}: must ${rule}`;
  const count = /^(min|max)(Length|Items)$/.test(keyword) ? ` (length ${lengthOf(value)})` : '';
  return `${formatInputPath(path)}: must ${rule}, but is ${shorten(JSON.stringify(value), MAX_VALUE_LENGTH)}${count}`;
}

/** What the violated rule requires, in words that follow "must". */
function describeRequirement(violation: Violation): string {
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
  if (!alternatives.length || allowedChoices(schema, keyword)) return describeRule(schema, keyword);

  const demands = alternatives.slice(0, MAX_ALTERNATIVES).map(([first]) => {
    const inner = first as Violation;
    const part = inner.path.length > path.length ? `have its ${formatInputPath(inner.path.slice(path.length))} ` : '';
    return part + shorten(describeRequirement(inner), MAX_RULE_LENGTH / 2);
  });
  if (alternatives.length > MAX_ALTERNATIVES) demands.push('fit another of its alternatives');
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

/** Formats a path within a call's arguments, as in `steps[2].target`. */
export function formatInputPath(path: Violation['path']): string {
  const steps = path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step));
  return path.length ? shorten(steps.join(''), MAX_VALUE_LENGTH) : 'arguments';
}

function quoted(names: string[]): string {
  return names.map((name) => JSON.stringify(name)).join(', ');
}

function shorten(text: string, length: number): string {
  // The cut must not leave half of a character.
  return text.length > length ? `${text.slice(0, length).replace(/\p{Cs}$/u, '')}…` : text;
}
