// Without a model, each matcher among the expected arguments has to become a value. A file always gives the same
// values.
import RandExp from 'randexp';
import { PagewireError } from '../../core/errors.js';
import { formatInputPath } from '../../schema/describe-violations.js';
import { repairSchema, resolveSchemaRef } from '../../schema/repair.js';
import { getSchemaValidator } from '../../schema/violations.js';
import { isObject, type JsonObject } from '../../util/json.js';
import { compileEvalPattern, type EvalConstraint, findDifference, isConstraint } from './constraints.js';

type Path = (string | number)[];

const PATTERN_TRIES = 100;
const DAY_MS = 86_400_000;

/**
 * Makes real arguments of an eval's expected ones: each matcher becomes a value that it and the input schema accept.
 */
export function sampleArguments(expected: JsonObject, inputSchema: JsonObject): unknown {
  const root = repairSchema(inputSchema);

  function sample(value: unknown, given: unknown, path: Path): unknown {
    const own: JsonObject = Object(given);
    const schema = { ...(typeof own.$ref === 'string' && resolveSchemaRef(root, own.$ref)), ...own };
    if (isConstraint(value)) return choose(value, { ...schema, $defs: root.$defs }, path);
    if (Array.isArray(value))
      return value.map((item, index) =>
        sample(item, Object(schema.prefixItems)[index] ?? schema.items, [...path, index]),
      );
    if (!isObject(value)) return value;
    const entries = Object.entries(value);
    return Object.fromEntries(
      entries.map(([key, part]) => [key, sample(part, Object(schema.properties)[key], [...path, key])]),
    );
  }
  return sample(expected, root, []);
}

/**
 * The first candidate that the schema accepts too. Failing that, one that it refuses, so that the call's error says
 * why.
 */
function choose(constraint: EvalConstraint, schema: JsonObject, path: Path): unknown {
  const refused: unknown[] = [];
  for (const candidate of candidates(constraint, schema, `${path.at(-1)}`)) {
    if (candidate === undefined || findDifference(constraint, candidate)) continue;
    if (!getSchemaValidator(schema).violations(candidate as JsonObject).length) return candidate;
    refused.push(candidate);
  }
  if (refused.length) return refused[0];
  const cause = `No value was found for ${formatInputPath(path)} that fits ${JSON.stringify(constraint)}`;
  throw new PagewireError('invalid_input', `${cause}. Write a value there, or a simpler constraint.`);
}

function* candidates(constraint: EvalConstraint, schema: JsonObject, key: string): Generator<unknown> {
  const { $eq, $contains, $pattern, $gt, $gte, $lt, $lte } = constraint;
  yield* [$eq, $contains, $gte, $lte];
  yield* [$gt === undefined ? undefined : Math.floor($gt) + 1, $lt === undefined ? undefined : Math.ceil($lt) - 1];
  yield* offeredBy(schema);

  const tomorrow = new Date(Date.now() + DAY_MS).toISOString().slice(0, 10);
  if (/date/i.test(key)) yield tomorrow;
  const text = `${$contains ?? 'sample'}`.padEnd(Math.min(Number(schema.minLength ?? 0), 1000), 'x');
  yield text;
  if ($pattern !== undefined) yield* matchesOf(compileEvalPattern($pattern).source, $contains);
  yield* [text.slice(0, Number(schema.maxLength ?? Infinity)), 1, true, [], {}];
  yield* [tomorrow, `${tomorrow}T12:00:00Z`, '12:00:00Z', 'sample@example.com', 'https://example.com/', null];
  if (typeof schema.pattern === 'string') yield* matchesOf(schema.pattern, $contains);

  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  const bounds = [$gt, $gte, $lt, $lte, minimum, maximum, exclusiveMinimum, exclusiveMaximum].filter(
    (bound) => typeof bound === 'number',
  );
  const step = Number(multipleOf ?? 1);
  for (const bound of bounds)
    yield* [bound, (Math.floor(bound / step) + 1) * step, (Math.ceil(bound / step) - 1) * step];
  for (const bound of bounds) yield* bounds.map((other) => (bound + other) / 2);
}

function offeredBy(schema: JsonObject): unknown[] {
  const listed = (keyword: string): unknown[] => (schema[keyword] ?? []) as unknown[];
  const alternatives = [...listed('oneOf'), ...listed('anyOf')].filter(isObject);
  return [schema.const, schema.default, ...listed('examples'), ...listed('enum'), ...alternatives.flatMap(offeredBy)];
}

function* matchesOf(source: string, part = ''): Generator<string> {
  // RandExp refuses a lookbehind but skips a lookahead. Whatever it generates is tested against the real pattern
  // anyway.
  const plain = source.replaceAll(/(?<!\\)\(\?<([=!])/g, '(?$1');
  // Files rely on "Ann.*Lee" giving "Ann Lee", as it does in Google's tool.
  const spaced = plain.replace(/\\.|\[(?:\\.|[^\]\\])*\]|(\.[*+]\??)/g, (token, wildcard) => (wildcard ? ' ' : token));
  let seed = 1;
  for (let attempt = 0; attempt < PATTERN_TRIES; attempt++) {
    const maker = new RandExp(attempt ? plain : spaced);
    // It keeps to ASCII, even for a class such as [ä-ü], until it is told otherwise.
    if (attempt >= PATTERN_TRIES / 2) maker.defaultRange.add(0xa1, 0xd7ff);
    maker.max = attempt % 20;
    maker.randInt = (from, to) => {
      seed = (seed * 48_271) % 2_147_483_647;
      // The first try takes the first choice of each, but 1 for a digit: "0" is seldom a good quantity or date.
      return attempt ? from + (seed % (to - from + 1)) : from + Number(to - from === 9);
    };
    const text = maker.gen();
    yield* [text.trim(), text, `${text} ${part}`, `${part} ${text}`];
  }
}
