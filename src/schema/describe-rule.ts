import { isObject, type JsonObject } from '../util/json.js';

/** What each keyword requires, in words that follow "must". `%` stands for the keyword's value. */
const RULE_TEXTS: Record<string, string> = {
  const: 'be %',
  minimum: 'be at least %',
  maximum: 'be at most %',
  exclusiveMinimum: 'be more than %',
  exclusiveMaximum: 'be less than %',
  multipleOf: 'be a multiple of %',
  minLength: 'have a length of at least %',
  maxLength: 'have a length of at most %',
  minItems: 'have a length of at least %',
  maxItems: 'have a length of at most %',
  minProperties: 'have at least % properties',
  maxProperties: 'have at most % properties',
  uniqueItems: 'have no item twice',
  contains: 'have an item that fits %',
  not: 'not fit %',
  anyOf: 'fit one of %',
  oneOf: 'fit exactly one of %',
};

const FORMAT_EXAMPLES: Record<string, string> = {
  date: '2030-01-31',
  time: '09:30:00Z',
  'date-time': '2030-01-31T09:30:00Z',
  duration: 'P1DT2H',
};

/** Describes one keyword of a schema in words that follow "must", such as "be at least 3". */
export function describeRule(schema: JsonObject, keyword: string): string {
  const rule = schema[keyword];
  const choices = keyword === 'const' ? undefined : allowedChoices(schema, keyword);
  if (choices) return `be one of ${choices.map(describeChoice).join(', ')}`;
  switch (keyword) {
    case 'type':
      return `be ${[rule as string].flat().map(withArticle).join(' or ')}`;
    case 'pattern':
      return `match the pattern ${rule}`;
    case 'format': {
      const example = FORMAT_EXAMPLES[rule as string];
      return `have the format ${rule}${example ? `, such as ${example}` : ''}`;
    }
    case 'minContains':
    case 'maxContains':
      return `have at ${keyword === 'minContains' ? 'least' : 'most'} ${rule} items that fit ${JSON.stringify(schema.contains)}`;
    default:
      return (RULE_TEXTS[keyword] ?? `meet ${keyword}: %`).replace('%', () => JSON.stringify(rule));
  }
}

/** One of the values that an `enum`, a `const` or a list of those allows, with its title if it has one. */
export interface Choice {
  value: unknown;
  label?: unknown;
}

/** The values that a schema's keyword allows, if all that it does is list them. */
export function allowedChoices(schema: JsonObject, keyword: string): Choice[] | undefined {
  const rule = schema[keyword];
  if (rule === undefined) return undefined;
  if (keyword === 'const') return [{ value: rule, label: schema.title ?? schema.description }];
  if (keyword === 'enum') return (rule as unknown[]).map((value) => ({ value }));
  if (keyword !== 'anyOf' && keyword !== 'oneOf') return undefined;
  const lists = (rule as unknown[]).map((branch) => {
    if (!isObject(branch)) return undefined;
    return branch.type === 'null'
      ? [{ value: null }]
      : (allowedChoices(branch, 'const') ?? allowedChoices(branch, 'enum'));
  });
  return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

function describeChoice({ value, label }: Choice): string {
  const text = JSON.stringify(value);
  return label && label !== text && label !== value ? `${text} (${label})` : text;
}

function withArticle(type: string): string {
  return type === 'null' ? type : `${/^[aio]/.test(type) ? 'an' : 'a'} ${type}`;
}
