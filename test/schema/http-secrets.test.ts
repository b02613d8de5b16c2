import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createHttpMask, maskHeader } from '../../src/schema/http-secrets.js';

const NONE = { url: 'http://localhost/', headers: [], texts: [] };
const maskBody = (text) => createHttpMask({ ...NONE, texts: [text] }).maskText(text);

test.each([
  ['cookie', 'a=1; sid=abc==; bare', 'a=(not logged); sid=(not logged); (not logged)'],
  ['Set-Cookie', 'a=1; Path=/\nb=2; Secure', 'a=(not logged); Path=/\nb=(not logged); Secure'],
  ['authorization', 'Basic YTpi', 'Basic (not logged)'],
  ['authorization', 'rawkey', '(not logged)'],
  ['authorization', 'Bearer undefined', 'Bearer undefined'],
  ['X-CSRF-Token', 'abc', '(not logged)'],
  ['x-api-key', 'abc', '(not logged)'],
  ['access-control-allow-credentials', 'yes', 'yes'],
  ['content-type', 'text/html', 'text/html'],
])('the header %s: %j', (name, value, masked) => expect(maskHeader(name, value)).toBe(masked));

test('an address loses its credentials, and keeps short values of the same names', () => {
  const url = 'http://ana:pa55word@localhost/?code=US&key=0123456789abcdef01&page_token=next#access_token=t0ken';
  expect(createHttpMask({ ...NONE, url }).maskText(url)).toBe(
    'http://ana:(not logged)@localhost/?code=US&key=(not logged)&page_token=next#access_token=(not logged)',
  );
});

test("a failed response keeps its sentences about a password, and loses a token's value", () => {
  const reason = '{"password":"required","pin":["must have 4 digits"],"token":"a1b2c3d4"}';
  expect(createHttpMask({ ...NONE, reason }).maskText(reason)).toBe(reason.replace('a1b2c3d4', '(not logged)'));
});

test('a password is masked in every format, wherever in a long body it is', () => {
  const formats = [
    (password) => JSON.stringify({ filler: 'x '.repeat(5000), user: { password } }),
    (password) => JSON.stringify({ credentials: [{ value: password }] }),
    (password) => JSON.stringify({ password, more: 'cut off' }).slice(0, -4),
    (password) => `${new URLSearchParams({ 'user[name]': 'ana', 'user[password]': password })}`,
    (password) => `--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n${password}\r\n--b--`,
    (password) => `<input value="${encodeURIComponent(password)}" type="hidden" name="csrf_token">`,
    (password) => `<login><Password>${encodeURIComponent(password)}</Password></login>`,
    (password) => JSON.stringify({ query: `mutation { login(password: "${encodeURIComponent(password)}") }` }),
  ];
  const noise = fc.string({ unit: fc.constantFrom(...'a1 &=+%"\\/<é😀'), maxLength: 8 });
  fc.assert(
    fc.property(noise, noise, fc.constantFrom(...formats), (before, after, format) => {
      expect(maskBody(format(`${before}Zq9${after}`))).not.toContain('Zq9');
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: 200 },
  );
});

test('a body that would take too long to search is masked whole', () => {
  const run = 'a'.repeat(100_000);
  expect(maskBody(JSON.stringify({ token: `${run}b`, other: run }))).toBe('(not logged)');
});
