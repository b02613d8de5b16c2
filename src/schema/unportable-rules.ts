import { isObject, type JsonObject, jsonTypeOf } from '../util/json.js';
import { allowedChoices, type Choice, describeRule } from './describe-rule.js';
import { mapSubschemas, type Schema } from './repair.js';

/** Escapes that only some engines have: Unicode properties, back-references, controls, code points and surrogates. */
const RARE_ESCAPE = /\\([pPkc\d]|u\{|u[dD][89a-fA-F])/;
const CLASS = /\[[^\]]*\]/g;
/** Other engines read `[]` and `[^]` as unfinished, and a `[` inside a class as the start of another. */
const RARE_CLASS = /^\[\^?\]|.\[/s;
/** Look-arounds, named groups and modifiers. */
const RARE_GROUP = /\(\?[^:]/;

/** The rules of these subschemas go into the parent property's description, after these words. */
const SUBJECTS: Record<string, string> = {
  items: 'each item ',
  additionalProperties: 'each further property ',
  propertyNames: 'each name ',
  allOf: '',
};

/** Providers compile patterns with the engines of Python, Rust and Go, so only what all share with JavaScript is safe. */
function isUnportablePattern(pattern: string): boolean {
  const paired = pattern.replaceAll('\\\\', '_');
  const plain = paired.replace(/\\./gs, '_');
  const hasRareClass = plain.match(CLASS)?.some((members) => RARE_CLASS.test(members));
  return hasRareClass || RARE_ESCAPE.test(paired) || RARE_GROUP.test(plain.replace(CLASS, '_'));
}

function isUnportableChoice({ value }: Choice): boolean {
  return typeof value !== 'string' || !value;
}

/**
 * Moves the rules that some model provider rejects out of a schema and into its descriptions. The result allows all
 * that the original does. `leftOut` has the keyword of each such rule.
 */
export function removeUnportableRules(root: JsonObject): { schema: JsonObject; leftOut: string[] } {
  const leftOut: string[] = [];

  /** Adds a sentence to `ruleTexts` for each rule that it removes. */
  const loosen = (original: JsonObject, ruleTexts: string[]): JsonObject => {
    const before = leftOut.length;
    const own = removeUnportablePatterns(removeUnportableChoices(original, ruleTexts, leftOut), ruleTexts, leftOut);
    const loosened = new Set<string>();
    const schema = mapSubschemas(own, (inner, keyword) => {
      if (!isObject(inner)) return inner;
      const count = leftOut.length;
      const innerRuleTexts: string[] = [];
      const result = loosen(inner, innerRuleTexts);
      if (leftOut.length > count) loosened.add(keyword);
      const subject = isOnlyAlternative(own, keyword) ? '' : SUBJECTS[keyword];
      if (subject === undefined) return appendToDescription(result, innerRuleTexts);
      for (const rule of innerRuleTexts) ruleTexts.push(subject + rule);
      return result;
    });
    return leftOut.length > before ? removeInvertingKeywords(schema, original, loosened, ruleTexts) : schema;
  };

  const ruleTexts: string[] = [];
  return { schema: appendToDescription(loosen(root, ruleTexts), ruleTexts), leftOut };
}

function removeUnportableChoices(original: JsonObject, ruleTexts: string[], leftOut: string[]): JsonObject {
  const schema = { ...original };
  let allowed: Choice[] | undefined;
  for (const keyword of ['anyOf', 'oneOf', 'enum', 'const']) {
    const choices = allowedChoices(original, keyword);
    if (!choices) continue;
    const isUnportable = keyword.endsWith('Of')
      ? (original[keyword] as JsonObject[]).some(hasUnportableChoice)
      : choices.some(isUnportableChoice);
    if (!isUnportable) continue;
    // A form's select states its choices twice.
    if (valuesOf(choices) !== valuesOf(allowed)) ruleTexts.push(`must ${describeRule(original, keyword)}`);
    allowed = choices;
    leftOut.push(keyword.endsWith('Of') ? 'const' : keyword);
    delete schema[keyword];
  }
  // Gemini takes an enum only beside this type.
  if (schema.enum) schema.type ??= 'string';
  return allowed && !schema.type ? { ...typesOf(allowed), ...schema } : schema;
}

/** Without a type, models tend to quote a number. */
function typesOf(choices: Choice[]): JsonObject {
  const types = [...new Set(choices.map(({ value }) => jsonTypeOf(value)))];
  const schemas = types.map((type) => (type === 'array' ? { type, items: {} } : { type }));
  return schemas.length > 1 ? { anyOf: schemas } : { ...schemas[0] };
}

function removeUnportablePatterns(original: JsonObject, ruleTexts: string[], leftOut: string[]): JsonObject {
  const schema = { ...original };
  if (typeof schema.pattern === 'string' && isUnportablePattern(schema.pattern)) {
    ruleTexts.push(`must ${describeRule(schema, 'pattern')}`);
    leftOut.push('pattern');
    delete schema.pattern;
  }
  const patterned = Object.entries(schema.patternProperties ?? {});
  if (patterned.some(([pattern]) => isUnportablePattern(pattern))) {
    for (const [pattern, inner] of patterned)
      ruleTexts.push(`each property whose name matches ${pattern} must fit ${JSON.stringify(inner)}`);
    const further = schema.additionalProperties;
    if (further === false) ruleTexts.push('no further properties are allowed');
    else if (isObject(further)) ruleTexts.push(`each further property must fit ${JSON.stringify(further)}`);
    leftOut.push('patternProperties');
    delete schema.patternProperties;
    delete schema.additionalProperties;
  }
  return schema;
}

function hasUnportableChoice(branch: JsonObject): boolean {
  return ['const', 'enum'].some((keyword) => allowedChoices(branch, keyword)?.some(isUnportableChoice));
}

function valuesOf(choices: Choice[] = []): string {
  return JSON.stringify(choices.map(({ value }) => value));
}

/** Whether these alternatives only make one schema nullable. */
function isOnlyAlternative(schema: JsonObject, keyword: string): boolean {
  if (keyword !== 'anyOf' && keyword !== 'oneOf') return false;
  const branches = schema[keyword] as JsonObject[];
  return branches.length === 2 && branches.some(({ type }) => type === 'null');
}

/** Under keywords such as `not`, a subschema that allows more would make the outer schema allow less. */
function removeInvertingKeywords(
  schema: JsonObject,
  original: JsonObject,
  loosened: Set<string>,
  ruleTexts: string[],
): JsonObject {
  const { unevaluatedProperties, unevaluatedItems, maxContains, ...kept } = schema;
  if (loosened.has('not')) {
    ruleTexts.push(`must ${describeRule(original, 'not')}`);
    delete kept.not;
  }
  if (loosened.has('if')) {
    ruleTexts.push(`must fit ${conditionOf(original)}`);
    for (const keyword of ['if', 'then', 'else']) delete kept[keyword];
  }
  if (loosened.has('oneOf')) {
    if (kept.anyOf) kept.allOf = [...((kept.allOf as Schema[] | undefined) ?? []), { anyOf: kept.oneOf }];
    else kept.anyOf = kept.oneOf;
    delete kept.oneOf;
  }
  return kept;
}

function conditionOf(schema: JsonObject): string {
  return JSON.stringify(Object.fromEntries(['if', 'then', 'else'].map((keyword) => [keyword, schema[keyword]])));
}

function appendToDescription(schema: JsonObject, ruleTexts: string[]): JsonObject {
  if (!ruleTexts.length) return schema;
  const own = (schema.description as string | undefined)?.trim().replace(/[\p{L}\d)]$/u, '$&.');
  const sentences = ruleTexts.map((rule) => `${rule.charAt(0).toUpperCase()}${rule.slice(1)}`);
  // No full stop comes after the last rule, where it could be taken for part of a pattern.
  return { ...schema, description: [own, sentences.join('\n')].filter(Boolean).join(' ') };
}
