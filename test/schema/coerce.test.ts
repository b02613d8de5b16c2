import Ajv from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { vmInterrupter } from '../../src/host/interrupt.js';
import { restoreInput } from '../../src/hub/listing.js';
import { coerceInput } from '../../src/schema/coerce.js';
import { validateInput } from '../../src/schema/validate.js';
import { smallInputs, smallSchemas } from './arbitraries.js';

const ajv = new Ajv({ code: { optimize: false }, strict: false });
const object = (properties, rest) => ({ type: 'object', properties, ...rest });
const [text, whole, nothing] = ['string', 'integer', 'null'].map((type) => ({ type }));
const list = (items) => ({ type: 'array', items });
const seat = object({ row: whole, note: text });
const tagged = (kind, properties) => object({ kind: { const: kind }, ...properties }, { required: ['kind'] });

test.each([
  ['null', text, null, undefined],
  ['"" for a number', whole, '', undefined],
  ['"" against a pattern', { type: 'string', pattern: '^\\d+$' }, '', undefined],
  ['"" against a format', { type: 'string', format: 'date' }, '', undefined],
  ['null that no alternative takes', { anyOf: [text, whole] }, null, undefined],
  ['nulls in items', list(seat), [{ row: null, note: '' }], [{ note: '' }]],
  ['a null behind references', { allOf: [{ $ref: '#/$defs/seat' }] }, { row: 2, note: null }, { row: 2 }],
  ['a null in a nullable object', { anyOf: [seat, nothing] }, { row: null }, {}],
  ['a null of an unknown name', object({}, { additionalProperties: false }), { other: null }, {}],
  ['text for an object', { $ref: '#/$defs/seat' }, ' {"row": 4, "note": null}', { row: 4 }],
  ['text within text', list(seat), JSON.stringify([JSON.stringify({ row: 1 })]), [{ row: 1 }]],
  ['text that only an array alternative takes', { oneOf: [{ enum: ['all'] }, list(whole)] }, '[1]', [1]],
  ['text for a listed value', { enum: [[1, 2]] }, '[1,2]', [1, 2]],
  [
    'only the null that the tagged alternative refuses',
    { oneOf: [tagged('bus', { stop: text }), tagged('train', { stop: { type: ['string', 'null'] }, car: whole })] },
    { kind: 'train', stop: null, car: null },
    { kind: 'train', stop: null },
  ],
  [
    'only the null that a closed composition refuses',
    { allOf: [object({ a: text, b: nothing })], unevaluatedProperties: false },
    { a: null, b: null },
    { b: null },
  ],
  [
    'the null of the unused one of two properties',
    object({ id: whole, mail: text }, { oneOf: [{ required: ['id'] }, { required: ['mail'] }] }),
    { id: null, mail: 'a' },
    { mail: 'a' },
  ],
])('reads %s', (_, field, given, meant) => {
  const schema = object({ field }, { $defs: { seat } });
  const input = coerceInput(schema, { field: given });
  expect(input).toStrictEqual(meant === undefined ? {} : { field: meant });
  validateInput(schema, input);
});

test.each([
  ['a required null', object({ a: text }, { required: ['a'] }), { a: null }],
  ['a null item', list(whole), [1, null]],
  ['text that is too long', { type: 'string', maxLength: 2 }, '[1,2]'],
  ['text of the wrong kind', list(whole), '{"a":1}'],
  ['text that is not JSON', list(whole), '[1,'],
  ['a quoted number', whole, '3'],
  ['text that nests too deeply', list({}), '['.repeat(9000) + ']'.repeat(9000)],
])('leaves %s to be refused', (_, field, given) => {
  const input = { field: given };
  expect(coerceInput(object({ field }), input)).toBe(input);
});

test('reads quoted numbers and booleans on request, where text is not valid', () => {
  const schema = object({ count: whole, on: { type: 'boolean' }, zip: text, either: { type: ['string', 'number'] } });
  const input = { count: '-3', on: 'false', zip: '10115', either: '7' };
  expect(coerceInput(schema, input, { quotedScalars: true })).toEqual({ ...input, count: -3, on: false });
});

test('a property named __proto__ is a property like any other', () => {
  const schema = JSON.parse('{"properties": {"__proto__": {"type": "object"}}}');
  const meant = coerceInput(schema, JSON.parse('{"__proto__": "{\\"admin\\": true}"}'));
  expect(JSON.stringify(meant)).toBe('{"__proto__":{"admin":true}}');
  expect(meant.admin).toBeUndefined();
});

test('renamed properties get their names back inside JSON text too', () => {
  const tool = { inputSchema: object({ guest: object({ 'first name': text, 'last name': text }) }) };
  const input = restoreInput(tool, { guest: '{"first_name": "Ada", "last_name": null}' });
  expect(input).toStrictEqual({ guest: { 'first name': 'Ada' } });
});

test('valid arguments are never changed, nor is a valid property beside an invalid one', () => {
  const seen = { valid: 0, changed: 0 };
  fc.assert(
    fc.property(
      smallSchemas,
      fc.array(smallInputs, { minLength: 8 }),
      fc.boolean(),
      (schema, inputs, quotedScalars) => {
        const fits = ajv.compile(schema);
        const fitsAlone = ajv.compile({ ...schema, required: [] });
        for (const input of inputs) {
          const before = JSON.stringify(input);
          const meant = coerceInput(schema, input, { quotedScalars });
          expect(JSON.stringify(input)).toBe(before);
          if (fits(input)) {
            seen.valid++;
            expect(meant).toBe(input);
          }
          if (meant !== input) seen.changed++;
          for (const [name, value] of Object.entries(input))
            if (fitsAlone({ [name]: value })) expect(meant[name]).toStrictEqual(value);
        }
      },
    ),
    { numRuns: 100 },
  );
  expect(Math.min(seen.valid, seen.changed)).toBeGreaterThan(50);
});

test('the schema is not consulted when no value is in doubt', () => {
  const guard = vi.fn(vmInterrupter);
  coerceInput(object({ code: { pattern: '^a' } }), { code: 'b', more: [1, { c: 'd' }] }, { interrupt: guard });
  expect(guard).not.toHaveBeenCalled();
});

test.each([
  ['a pattern that backtracks on empty text', object({ field: { pattern: `${'(|)'.repeat(60)}(?=x)` } })],
  ['a reference that loops', object({ field: { $ref: '#/properties/field' } })],
])('gives up on %s, which validation then reports', (_, schema) => {
  const input = { field: '' };
  expect(coerceInput(schema, input, { interrupt: vmInterrupter })).toBe(input);
  expect(() => validateInput(schema, input, vmInterrupter)).toThrow(/has to fix the schema/);
});
