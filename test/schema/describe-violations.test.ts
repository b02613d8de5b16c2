import Ajv from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { validateInput } from '../../src/schema/validate.js';
import { smallInputs, smallSchemas } from './arbitraries.js';

function refusal(schema, input) {
  try {
    validateInput(schema, input);
    return undefined;
  } catch ({ code, message }) {
    expect(code).toBe('invalid_input');
    return message.replace('The tool was not called. ', '');
  }
}

const tagged = (kind, properties) => ({ properties: { kind: { const: kind }, ...properties } });
const shapes = { oneOf: [tagged('dot'), tagged('ring', { radius: { minimum: 1 } })] };
const select = { enum: ['de', 'fr'], anyOf: [{ const: 'de', title: 'Germany' }, { const: 'fr' }] };

test.each([
  [{ type: ['integer', 'null'] }, '4', 'x: must be an integer or null, but is "4".'],
  [{ pattern: '^[A-Z]\\d$' }, 'b2', 'x: must match the pattern ^[A-Z]\\d$, but is "b2".'],
  [{ enum: [10, 'max'] }, 11, 'x: must be one of 10, "max", but is 11.'],
  [{ const: '$&' }, false, 'x: must be "$&", but is false.'],
  [select, 'uk', 'x: must be one of "de" (Germany), "fr", but is "uk".'],
  [{ minimum: 2 }, 1, 'x: must be at least 2, but is 1.'],
  [{ maximum: 2 }, 3, 'x: must be at most 2, but is 3.'],
  [{ exclusiveMinimum: 2 }, 2, 'x: must be more than 2, but is 2.'],
  [{ exclusiveMaximum: 2 }, 2, 'x: must be less than 2, but is 2.'],
  [{ multipleOf: 5 }, 7, 'x: must be a multiple of 5, but is 7.'],
  [{ minLength: 2 }, '🚲', 'x: must have a length of at least 2, but is "🚲" (length 1).'],
  [{ maxItems: 1 }, [1, 2], 'x: must have a length of at most 1, but is [1,2] (length 2).'],
  [{ maxProperties: 0 }, { a: 1 }, 'x: must have at most 0 properties, but is {"a":1}.'],
  [{ uniqueItems: true }, [1, 1], 'x: must have no item twice, but is [1,1].'],
  [{ contains: { const: 1 } }, [2], 'x: must have an item that fits {"const":1}, but is [2].'],
  [
    { contains: { const: 1 }, minContains: 2 },
    [1, 3],
    'x: must have at least 2 items that fit {"const":1}, but is [1,3].',
  ],
  [{ format: 'date' }, '1 May', 'x: must have the format date, such as 2030-01-31, but is "1 May".'],
  [{ required: ['a', 'b', 'constructor'] }, { b: 1 }, 'x: must have "a", "constructor", but is {"b":1}.'],
  [{ dependentRequired: { to: ['from'] } }, { to: 1 }, 'x: must have "from" along with "to", but is {"to":1}.'],
  [{ dependencies: { to: ['from'] } }, { to: 1 }, 'x: must have "from", but is {"to":1}.'],
  [
    { properties: { city: { type: 'string' } }, patternProperties: { '^x-': {} }, additionalProperties: false },
    { city: 1, town: 'Ulm' },
    'x.city: must be a string, but is 1. x.town: must be left out. The allowed names are "city", those that match ^x-.',
  ],
  [{ propertyNames: { maxLength: 2 } }, { long: 1 }, 'x.long: its name must have a length of at most 2.'],
  [{ not: { const: 0 } }, 0, 'x: must not fit {"const":0}, but is 0.'],
  [{ if: { minimum: 5 }, else: { const: 0 } }, 3, 'x: must be 0, but is 3.'],
  [{ prefixItems: [{}], items: false }, [1, 2], 'x[1]: must be left out.'],
  [
    { items: { properties: { 'a/#%': { $ref: '#/$defs/n' } } } },
    [{}, { 'a/#%': 0 }],
    'x[1].a/#%: must be at least 1, but is 0.',
  ],
  [
    { anyOf: [{ type: 'integer' }, { pattern: '^a' }] },
    'b',
    'x: must be an integer, or match the pattern ^a, but is "b".',
  ],
  [shapes, { kind: 'ring', radius: 0 }, 'x.radius: must be at least 1, but is 0.'],
  [shapes, { kind: 'box' }, 'x: must have its kind be "dot", or have its kind be "ring", but is {"kind":"box"}.'],
  [
    { oneOf: [{ minimum: 1 }, { maximum: 9 }] },
    5,
    'x: must fit exactly one of [{"minimum":1},{"maximum":9}], but is 5.',
  ],
])('%j refuses %j with its rule and the value', (x, value, words) => {
  expect(refusal({ properties: { x }, $defs: { n: { minimum: 1 } } }, { x: value })).toBe(words);
});

test('the message is bounded and well formed, whatever the sizes of schema and input', () => {
  const long = '🚲'.repeat(2000);
  const schema = { additionalProperties: { items: { enum: [long] } } };
  const message = refusal(schema, { [`a${long}`]: Array(50).fill(`${long}!`) });
  expect(message.length).toBeLessThan(7000);
  expect(message.isWellFormed()).toBe(true);
  expect(message).toMatch(/And 42 more\.$/);
});

test('half a character in a name is not blamed on the schema', () => {
  expect(refusal({ additionalProperties: false }, { '\ud83d': 1 })).toContain('lone surrogate');
});

test('exactly what Ajv refuses is refused, each time with a rule in words', () => {
  const ajv = new Ajv({ code: { optimize: false }, strict: false });
  fc.assert(
    fc.property(smallSchemas, fc.array(smallInputs, { minLength: 8 }), (schema, inputs) => {
      const fits = ajv.compile(schema);
      for (const input of inputs) {
        const message = refusal(schema, input);
        expect(message === undefined).toBe(fits(input));
        if (message) expect(message).toMatch(/^(?!.*undefined).* must [a-z]+ /);
      }
    }),
    { numRuns: 100 },
  );
});
