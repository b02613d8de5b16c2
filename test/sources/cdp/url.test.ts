import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readEndpoint, readUrl } from '../../../src/sources/cdp/url.js';

test.each([
  ['example.com', 'https://example.com/'],
  [' Example.COM/a b?q=1#top\r\n', 'https://example.com/a%20b?q=1#top'],
  ['example.com?q=a b', 'https://example.com/?q=a%20b'],
  ['//example.com', 'https://example.com/'],
  ['HTTP://example.com', 'http://example.com/'],
  ['example.com:443/a', 'https://example.com/a'],
  ['example.com:8080', 'http://example.com:8080/'],
  ['localhost:3000', 'http://localhost:3000/'],
  ['localhost', 'http://localhost/'],
  ['shop.localhost/https', 'http://shop.localhost/https'],
  ['127.0.0.1:8080/x', 'http://127.0.0.1:8080/x'],
  ['[::1]:3000', 'http://[::1]:3000/'],
  ['bücher.example', 'https://xn--bcher-kva.example/'],
])('%j is %s', (typed, href) => expect(readUrl(typed).href).toBe(href));

test.each(['', 'two words', '/etc/hosts', './page', '~/page', 'http://', 'localhost:99999'])(
  '%j is no address',
  (typed) => expect(() => readUrl(typed)).toThrow(/not a web address/),
);

test('any text is an address that reads back the same, or a clear refusal', () => {
  const pieces = fc.array(fc.constantFrom('a', '.', ':', '/', '80', ' ', 'http', '@', '[', '?', '%', 'localhost'));
  fc.assert(
    fc.property(pieces, (parts) => {
      let url;
      try {
        url = readUrl(parts.join(''));
      } catch (error) {
        return void expect(error.code).toBe('invalid_input');
      }
      if (url.protocol.startsWith('http') && url.host) expect(readUrl(url.href).href).toBe(url.href);
    }),
    { numRuns: 1000 },
  );
});

test('a debugging endpoint may be a bare port', () => {
  expect(readEndpoint(' 9222').href).toBe('http://127.0.0.1:9222/');
  expect(() => readEndpoint('ftp://host')).toThrow(/--cdp takes/);
});
