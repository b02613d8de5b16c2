import Ajv from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toPortableSchema } from '../../src/schema/portable.js';
import { validateInput } from '../../src/schema/validate.js';

const ajv = new Ajv({ strict: false, validateFormats: false });
const key = fc.constantFrom('a', 'b', 'a b', 'a_b', 'é', 'x[0]', 'type', 'properties');
const types = fc.constantFrom('object', 'array', 'string', 'integer', 'boolean');
const refs = fc.constantFrom('#', '#/$defs/a', '#/$defs/b', '#/properties/a', 'https://example.com/s');

/** With `junk`, any keyword may hold anything, as in a schema that a page got wrong. */
function schemas(junk) {
  const or = (sound) => (junk ? fc.oneof({ arbitrary: sound, weight: 4 }, fc.jsonValue({ maxDepth: 1 })) : sound);
  return fc.letrec((tie) => {
    const inner = fc.oneof({ maxDepth: 3, depthIdentifier: 'schema' }, fc.record({ type: types }), tie('schema'));
    const named = or(fc.dictionary(key, inner, { maxKeys: 3 }));
    const list = or(fc.array(inner, { minLength: 1, maxLength: 2 }));
    const keywords = {
      type: or(types),
      properties: named,
      required: or(fc.uniqueArray(key, { maxLength: 1 })),
      items: or(inner),
      minimum: or(fc.nat(5)),
    };
    const wild = {
      anyOf: list,
      allOf: list,
      oneOf: list,
      not: or(inner),
      $defs: named,
      $ref: or(refs),
      enum: or(fc.constant([1])),
      pattern: or(fc.constantFrom('^a', '(', '\\_')),
    };
    return {
      schema: fc
        .record({ ...keywords, ...(junk && wild) }, { requiredKeys: [] })
        .map((made) => JSON.parse(JSON.stringify(made))),
    };
  }).schema;
}

function* subschemas(schema) {
  if (typeof schema !== 'object') return;
  yield schema;
  const { properties = {}, items, prefixItems, anyOf, allOf, oneOf, not } = schema;
  for (const inner of [Object.values(properties), items, prefixItems, anyOf, allOf, oneOf, not].flat())
    yield* subschemas(inner);
}

function verdict(schema, input) {
  try {
    validateInput(schema, input);
    return 'valid';
  } catch (error) {
    return error.code ?? error;
  }
}

test('whatever a page writes is listed in a form that every provider accepts', () => {
  fc.assert(
    fc.property(schemas(true), (original) => {
      const before = JSON.stringify(original);
      const schema = JSON.parse(JSON.stringify(toPortableSchema(original).schema));
      expect(ajv.validateSchema(schema), ajv.errorsText()).toBe(true);
      expect(schema.type).toBe('object');
      for (const keyword of ['anyOf', 'oneOf', 'allOf', 'enum', 'not']) expect(schema).not.toHaveProperty(keyword);
      for (const inner of subschemas(schema)) {
        expect(inner).not.toHaveProperty('$ref');
        if ([inner.type].flat().includes('array')) expect(inner.items).toBeTypeOf('object');
        for (const name of Object.keys(inner.properties ?? {})) expect(name).toMatch(/^[\w.-]{1,64}$/);
      }
      expect(JSON.stringify(original)).toBe(before);
    }),
    { numRuns: 150 },
  );
});

const inputs = fc.dictionary(
  key,
  fc.oneof(fc.nat(9), fc.string(), fc.array(fc.nat(9)), fc.dictionary(key, fc.boolean())),
);

test('a check of any input against any schema ends in a verdict', () => {
  fc.assert(
    fc.property(schemas(true), inputs, (schema, input) => {
      expect(['valid', 'invalid_input', 'over_limit']).toContain(verdict(schema, input));
    }),
    { numRuns: 100 },
  );
});

test('on sound schemas the validator agrees with Ajv', () => {
  fc.assert(
    fc.property(schemas(false), inputs, (made, input) => {
      const schema = { ...made, type: 'object' };
      expect(verdict(schema, input)).toBe(ajv.validate(schema, input) ? 'valid' : 'invalid_input');
    }),
    { numRuns: 200 },
  );
});

test('renamed properties get their names back, at any depth', () => {
  const inner = { type: 'array', items: { properties: { 'a b': {}, a_b: {} } } };
  const { schema, restoreNames } = toPortableSchema({ properties: { 'x[0]': inner }, required: ['x[0]'] });
  const [outer] = schema.required;
  const [renamed] = Object.keys(schema.properties[outer].items.properties);
  expect(restoreNames({ [outer]: [{ [renamed]: 1, a_b: 2 }] })).toEqual({ 'x[0]': [{ 'a b': 1, a_b: 2 }] });
});

test('a root of alternatives is listed flat, and still enforced', () => {
  const original = {
    oneOf: ['id', 'email'].map((name) => ({ properties: { [name]: { type: 'string' } }, required: [name] })),
  };
  expect(Object.keys(toPortableSchema(original).schema.properties)).toEqual(['id', 'email']);
  expect(verdict(original, { id: 'a' })).toBe('valid');
  expect(verdict(original, {})).toBe('invalid_input');
});

test('older drafts mean what they meant', () => {
  const schema = {
    properties: { n: { type: 'Number', minimum: 1, exclusiveMinimum: true, required: true, nullable: true } },
  };
  expect([{ n: 2 }, { n: null }, { n: 1 }, {}].map((input) => verdict(schema, input))).toEqual([
    'valid',
    'valid',
    'invalid_input',
    'invalid_input',
  ]);
});

test('arguments past a limit are refused', () => {
  expect(verdict({}, { text: 'x'.repeat(5e6) })).toBe('over_limit');
  expect(verdict({}, { deep: JSON.parse(`${'['.repeat(5000)}${']'.repeat(5000)}`) })).toBe('over_limit');
});
