import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFormFiller } from '../../../src/apps/inspector/form/fields.js';
import {
  FormInputError,
  migrateFields,
  parseJsonInput,
  readDraft,
  readFields,
} from '../../../src/apps/inspector/form/read.js';

const name = fc.constantFrom('a', 'b', 'two words', '__proto__', 'constructor');
const objectOf = (inner) => fc.array(fc.tuple(name, inner), { maxLength: 4 }).map(Object.fromEntries);
const { schema, value } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(
      ...['string', 'number', 'integer', 'boolean', 'array', 'null', ['string', 'null']].map((type) => ({ type })),
      { enum: ['S', '', null, 1] },
      { type: 'array', items: { enum: ['S', 'M', null] } },
      { anyOf: [{ const: 'S', title: 'Small' }, { const: 1 }] },
      true,
    ),
    tie('object'),
    tie('schema').map((inner) => ({ anyOf: [inner, { type: 'null' }] })),
  ),
  object: fc.record({
    type: fc.constant('object'),
    properties: objectOf(tie('schema')),
    required: fc.uniqueArray(name),
  }),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('', ' ', 'S', 'a\nb', 'a\r\nb', null, true, false, 0, 1, [], ['M', 'S'], ['S', 'S'], [null]),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
    fc.string(),
    objectOf(tie('value')),
  ),
}));
const root = objectOf(schema).map((properties) => ({ type: 'object', properties }));
const sameJson = (got, wanted) => void expect(sorted(got)).toBe(sorted(wanted));
const sorted = (json) =>
  JSON.stringify(json, (_, part) =>
    Array.isArray(part) || typeof part !== 'object' || !part
      ? part
      : Object.fromEntries(Object.entries(part).sort(([a], [b]) => a.localeCompare(b))),
  );

test('any input comes back from any form as it went in, also after a change of schema', () => {
  fc.assert(
    fc.property(root, root, objectOf(value), (first, second, input) => {
      const fields = createFormFiller(first)(parseJsonInput(JSON.stringify(input)));
      sameJson(readFields(fields), input);
      sameJson(readFields(migrateFields(fields, createFormFiller(second))), input);
    }),
    { numRuns: 1000 },
  );
});

test('an untouched form sends nothing', () => {
  fc.assert(fc.property(root, (each) => sameJson(readFields(createFormFiller(each)({}), true), {})));
});

test('as JSON, a form has the empty list and object that it would send, and an unfinished one what it holds', () => {
  const properties = {
    tags: { type: 'array', items: { enum: ['a'] } },
    to: { type: 'object', properties: { city: { type: 'string' } } },
    n: { type: 'number', maximum: 5 },
  };
  const fill = createFormFiller({ type: 'object', properties, required: ['tags', 'to'] });
  expect([readDraft(fill({ n: 1 })), readDraft(fill({ n: 9 }))]).toEqual([{ tags: [], to: {}, n: 1 }, { n: 9 }]);
});

const typed = (property, text) =>
  createFormFiller({ properties: { n: property } })({}).map((field) => ({ ...field, text }));

test('text in a number field is sent as the number that it says, or is refused', () => {
  const unit = fc.constantFrom(...'0019.,e-+ x');
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1, maxLength: 5 }), (text) => {
      fc.pre(text.trim() !== '');
      const read = () => readFields(typed({ type: 'number' }, text));
      const isNumber = Number.isFinite(Number(text)) && !text.includes('x');
      if (isNumber) expect(read()).toEqual({ n: Number(text) });
      else expect(read).toThrow(FormInputError);
    }),
    { numRuns: 1000 },
  );
});

test.each([
  [{ type: 'integer' }, '+12345678901234567890', 'Send it as a string'],
  [{ type: 'number' }, '1e-400', "can't be sent exactly"],
  [{}, '{"id": [12345678901234567890]}', 'Send it as a string'],
  [{}, `${'['.repeat(300)}${']'.repeat(300)}`, 'levels deep'],
  [{ type: 'integer' }, '1.5', 'n: must be'],
  [{ type: 'number', exclusiveMaximum: 3 }, '3', 'n: must be'],
  [{ type: 'string', maxLength: 2 }, 'abc', 'length 3'],
])('a field of %j refuses case %#', (property, text, words) => {
  expect(() => readFields(typed(property, text), true)).toThrow(words);
});

test('digits in a string are no number, and unfinished text outlasts a change of schema', () => {
  expect(parseJsonInput('{"id": "\\"12345678901234567890"}')).toEqual({ id: '"12345678901234567890' });
  const fields = migrateFields(typed({ type: 'number' }, '1e'), createFormFiller({ properties: { other: {} } }));
  expect(fields.map(({ name, text }) => [name, text])).toEqual([
    ['other', ''],
    ['n', '1e'],
  ]);
});
