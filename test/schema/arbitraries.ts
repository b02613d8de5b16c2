import fc from 'fast-check';

const name = fc.constantFrom('a', 'b', 'c/~ %#');
const types = fc.constantFrom('object', 'array', 'string', 'integer', 'boolean', 'null');
const scalar = fc.constantFrom(null, '', 0, 1, true, 'a', 'É', 'aa', '[]', '[1]', '{}', '{"a":null}', '[', '1');
const pattern = fc.constantFrom('^a', '^\\p{Lu}', '^(?!a)', '(a)\\1');

/** Sound schemas over few names and values, so that `smallInputs` often fit them and often just miss. */
export const smallSchemas = fc
  .letrec((tie) => {
    const leaf = fc.oneof(
      fc.record({ type: types }),
      fc.record({ type: fc.uniqueArray(types, { minLength: 2, maxLength: 3 }) }),
      fc.record({ enum: fc.uniqueArray(scalar, { minLength: 1, maxLength: 4 }) }),
      fc.record({ const: scalar }),
      fc.record({ pattern }),
      fc.record({ minLength: fc.nat(2) }),
      fc.boolean(),
    );
    const inner = fc.oneof({ maxDepth: 3, depthIdentifier: 'small' }, leaf, tie('object'), tie('other'));
    const list = fc.array(inner, { minLength: 1, maxLength: 3 });
    return {
      object: fc.record(
        {
          properties: fc.dictionary(name, inner, { minKeys: 1 }),
          required: fc.uniqueArray(name, { maxLength: 1 }),
          additionalProperties: leaf,
        },
        { requiredKeys: ['properties'] },
      ),
      other: fc.oneof(
        ...['items', 'not', 'propertyNames'].map((keyword) => fc.record({ [keyword]: inner })),
        ...['anyOf', 'oneOf', 'allOf'].map((keyword) => fc.record({ [keyword]: list })),
        fc.record(Object.fromEntries(['if', 'then', 'else'].map((keyword) => [keyword, inner]))),
        fc.record({ contains: inner, maxContains: fc.constant(1) }),
        fc.record({ patternProperties: fc.dictionary(pattern, inner), additionalProperties: leaf }),
      ),
    };
  })
  .object.map((schema) => JSON.parse(JSON.stringify(schema)));

export const smallInputs = fc
  .letrec((tie) => {
    const value = fc.oneof({ maxDepth: 2, depthIdentifier: 'value' }, scalar, scalar, tie('object'), tie('array'));
    return { object: fc.dictionary(name, value), array: fc.array(value, { maxLength: 2 }) };
  })
  .object.map((input) => JSON.parse(JSON.stringify(input)));
