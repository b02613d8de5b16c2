import Ajv from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toolFindings } from '../../src/check/tool-findings.js';
import { toPortableSchema } from '../../src/schema/portable.js';
import { removeUnportableRules } from '../../src/schema/unportable-rules.js';
import { smallInputs, smallSchemas } from './arbitraries.js';

const listed = (field) => toPortableSchema({ properties: { field } }).schema.properties.field;

test.each([
  '\\P{Script=Greek}',
  '[\\p{N}-]',
  '^(?=.*\\d)',
  '(?<!-)a',
  '(.)\\1',
  '(?<year>\\d+)',
  '\\u{1F6B2}',
  '\\uD83D\\uDEB2',
  '\\cJ',
  '[^\\0]',
  '[a[\\]]',
  '[^]',
  '\\\\\\p{L}',
])('the pattern %s is stated in words', (pattern) => {
  expect(listed({ type: 'string', description: 'A code', pattern })).toEqual({
    type: 'string',
    description: `A code. Must match the pattern ${pattern}`,
  });
});

test.each(['^(?:\\d{3}-)?\\w+$', '\\\\p', '\\(?=', '[(?=]', '[\\[\\]]', '[a][^b]', '\\u00e9\\b'])(
  'the pattern %s is kept',
  (pattern) => expect(listed({ pattern })).toEqual({ pattern }),
);

const titled = (...pairs) => pairs.map(([value, title]) => ({ const: value, title }));

test.each([
  [{ enum: [30, 60] }, { type: 'number', description: 'Must be one of 30, 60' }],
  [{ enum: ['on', null] }, { anyOf: [{ type: 'string' }, { type: 'null' }], description: 'Must be one of "on", null' }],
  [{ const: true }, { type: 'boolean', description: 'Must be true' }],
  [{ enum: ['on', 'off'] }, { type: 'string', enum: ['on', 'off'] }],
  [{ oneOf: titled([1, 'Low'], [2, 'High']) }, { type: 'number', description: 'Must be one of 1 (Low), 2 (High)' }],
  [
    { type: 'string', enum: ['', 'a'], anyOf: titled(['', 'Any'], ['a', 'Aisle']) },
    { type: 'string', description: 'Must be one of "" (Any), "a" (Aisle)' },
  ],
  [
    { type: 'array', items: { type: 'integer', enum: [1, 2] } },
    { type: 'array', items: { type: 'integer' }, description: 'Each item must be one of 1, 2' },
  ],
  [
    { anyOf: [{ type: 'string', pattern: '(?!a)' }, { type: 'null' }] },
    { anyOf: [{ type: 'string' }, { type: 'null' }], description: 'Must match the pattern (?!a)' },
  ],
  [
    { propertyNames: { pattern: '\\p{Ll}' } },
    { propertyNames: {}, description: 'Each name must match the pattern \\p{Ll}' },
  ],
  [
    { patternProperties: { '\\p{Ll}': { type: 'number' } }, additionalProperties: false },
    {
      description:
        'Each property whose name matches \\p{Ll} must fit {"type":"number"}\nNo further properties are allowed',
    },
  ],
  [{ not: { const: 0 } }, { description: 'Must not fit {"const":0}' }],
  // A 2026-07-28 client would copy the argument into a header, or drop the tool.
  [{ type: 'number', 'x-mcp-header': 'a b' }, { type: 'number' }],
])('%j is listed as %j', (field, expected) => {
  expect(listed(field)).toEqual(expected);
});

test('no refused rule is left at any depth, and all that was valid stays valid', () => {
  const ajv = new Ajv({ code: { optimize: false }, strict: false });
  fc.assert(
    fc.property(smallSchemas, fc.array(smallInputs, { minLength: 12 }), (original, inputs) => {
      const { schema } = removeUnportableRules(original);
      const rules = JSON.stringify(schema, (key, value) => {
        if (key === 'enum' || key === 'const') for (const choice of [value].flat()) expect(choice).toMatch(/./);
        return key === 'description' ? undefined : value;
      });
      expect(rules).not.toMatch(/\\p|\(\?|\\1/);
      const [fitted, fits] = [original, schema].map((each) => ajv.compile(each));
      for (const input of inputs) if (fitted(input)) expect(fits(input)).toBe(true);
    }),
    { numRuns: 100 },
  );
});

test("a site's developer is told, in a note", () => {
  const inputSchema = { type: 'object', properties: { stars: { enum: [1, 2], description: 'Stars' } } };
  expect([...toolFindings({ name: 'rate', description: 'Rates.', inputSchema })]).toMatchObject([
    { message: expect.stringContaining('(enum)') },
  ]);
});
