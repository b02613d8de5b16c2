import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSecretName } from '../../src/schema/secret-names.js';
import { maskSecretArguments } from '../../src/schema/secrets.js';
import { MASK_TEXT, MAX_MASKED_SECRETS, SecretMask } from '../../src/util/secret-mask.js';
import { truncate } from '../../src/util/text.js';

const words = (text) => text.split(/\s+/);

test('names that say secret are told from those that only look so', () => {
  const secret = words(`password newPassword password_confirmation PASSWORD2 user[pwd] user_pass passphrase pin otp
    client_secret apiKey X-API-Key access_token githubToken token Authorization Cookie cardNumber cvc 2fa_code`);
  const harmless = words(`max_tokens page_token nextPageToken continuation_token tokens token_count password_length
    secretName passenger boarding_pass compass shipping pin_code pin_id key keyword author code secretary cookies`);
  expect([secret.filter((name) => !isSecretName(name)), harmless.filter(isSecretName)]).toEqual([[], []]);
});

const MARKED = { type: 'string', writeOnly: true };
test.each([
  ['a format', { properties: { a: { format: 'password' } } }, { a: 'S', b: 'x' }],
  ['a reference', { properties: { a: { $ref: '#/$defs/a~1b' } }, $defs: { 'a/b': MARKED } }, { a: 'S' }],
  ['an alternative', { anyOf: [{ $ref: '#' }, { properties: { a: { oneOf: [MARKED] } } }] }, { a: 'S' }],
  ['items', { properties: { a: { items: { properties: { b: MARKED } } } } }, { a: [{ b: 'S', c: 'x' }] }],
  ['a tuple', { properties: { a: { prefixItems: [{}, MARKED] } } }, { a: ['x', 'S'] }],
  ['further properties', { properties: { a: {} }, additionalProperties: MARKED }, { a: 'x', b: 'S' }],
  ['a misspelling', { properties: { user: {}, word: MARKED } }, { user: 'x', wrod: 'S' }],
  ['the name of its object', undefined, { credentials: { type: 'basic', text: 'S' } }],
  ['a nested name', undefined, { users: [{ name: 'x', password: 'S', showPassword: true }] }],
  [
    'a pair of name and value',
    undefined,
    {
      fields: [
        { name: 'pwd', value: 'S' },
        { name: 'log', value: 'x' },
      ],
    },
  ],
])('a secret is found by %s', (_, schema, input) => {
  const masked = JSON.parse(JSON.stringify(input).replace('"S"', `"${MASK_TEXT}"`));
  expect(maskSecretArguments(input, schema)).toEqual({ masked, secrets: ['S'] });
});

test.each([
  'log=admin&pwd=a+b%21c',
  'https://shop.test/?page_token=7&password=a%20b!c#top',
  'https://ana:a%20b!c@shop.test/',
  '{"user": "ana", "password": "a b\\u0021c"',
])('a secret is found within %s', (body) => {
  const { secrets } = maskSecretArguments({ body });
  expect(secrets).toContain('a b!c');
  expect(new SecretMask().add(secrets).maskText(body)).toMatch(/^[^!]*\(not logged\)[^!]*$/);
});

test('no input and no schema makes the search throw', () => {
  const key = fc.constantFrom('$ref', 'properties', 'items', 'anyOf', 'writeOnly', 'password', '__proto__', 'name');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, 1, '#', '#/properties/%', '\ud800'),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, tie('value'), { maxKeys: 3 }),
    ),
  }));
  fc.assert(
    fc.property(value, value, (input, schema) => {
      const { masked, secrets } = maskSecretArguments(input, schema);
      expect(JSON.stringify(new SecretMask().add(secrets).maskValue(masked))).not.toMatch(/"password":(1|"#)/);
    }),
  );
});

test('a secret is masked in each spelling, and where it is cut off', () => {
  const unit = fc.constantFrom(...'xyZ7 "\\&+%/ä\n😀<\'');
  const spellings = fc.constantFrom(
    (text) => text,
    (text) => JSON.stringify(JSON.stringify(text)).slice(3, -3),
    encodeURIComponent,
    (text) => `${new URLSearchParams({ a: text })}`.slice(2),
  );
  fc.assert(
    fc.property(fc.string({ unit, minLength: 2 }), spellings, (rest, spell) => {
      const secret = `Qwer${rest}`;
      const mask = new SecretMask().add([secret]);
      expect(mask.maskText(`is ${spell(secret)}.`)).toBe(`is ${MASK_TEXT}.`);
      expect(mask.maskText(truncate(`is ${spell(secret)}`, 7))).toBe(`is ${MASK_TEXT}…`);
    }),
  );
});

test('a short secret is not looked for within words, nor in later calls but for their addresses', () => {
  const text = 'PIN 1234 of order 912345 at /?pin=1234';
  expect(new SecretMask().add(['1234']).maskText(text)).toBe(`PIN ${MASK_TEXT} of order 912345 at /?pin=${MASK_TEXT}`);
  expect(new SecretMask().add(['1234'], 'later').maskText(text)).toBe(`PIN 1234 of order 912345 at /?pin=${MASK_TEXT}`);
});

test('past the limit, the oldest secret of earlier calls is forgotten, and a call of its own is masked whole', () => {
  const many = Array.from({ length: MAX_MASKED_SECRETS + 1 }, (_, index) => `word-${index}.`);
  expect(new SecretMask().add(many, 'later').maskText('word-0. word-1.')).toBe(`word-0. ${MASK_TEXT}`);
  expect(new SecretMask().add(many).maskText(`it was ${many.at(-1)}`)).toBe(MASK_TEXT);
});
