import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileNamePattern, compileUrlPattern } from '../../src/hub/patterns.js';

test.each([
  [
    'example.com',
    ['https://example.com/', 'http://example.com:8080/a?b#c'],
    ['https://www.example.com/', 'https://example.community/'],
  ],
  [' HTTPS://Example.com/ ', ['https://example.com/a'], ['http://example.com/']],
  ['*.example.com', ['https://example.com/', 'https://a.b.example.com/'], ['https://badexample.com/']],
  ['example.com:443', ['https://example.com/'], ['http://example.com/', 'https://example.com:8443/']],
  ['localhost:3000', ['http://localhost:3000/a'], ['http://localhost:30001/', 'http://localhost/']],
  ['3000/a', ['http://localhost:3000/a'], ['http://0.0.11.184/a']],
  ['*.my_shop.bücher.example.', ['http://a.my_shop.xn--bcher-kva.example./'], []],
  ['http://127.0.0.1:*/*', ['http://127.0.0.1:5/a'], ['http://127.0.0.10/']],
  ['http://localhost*', ['http://localhost:5/a'], ['https://localhost/']],
  [
    'example.com/shop/*',
    ['https://example.com/shop/', 'https://example.com/shop/a/b'],
    ['https://example.com/shopping'],
  ],
  ['example.com/shop', ['https://example.com/shop/', 'https://example.com/shop?a'], ['https://example.com/shop/a']],
  ['bücher.example/ä', ['https://xn--bcher-kva.example/%C3%A4'], ['https://bucher.example/a']],
  ['[::1]:80', ['http://[::1]/'], ['http://[::2]/']],
  ['file:///home/*', ['file:///home/a.html'], ['file:///etc/a.html']],
  ['*', ['https://a.test/', 'http://[::1]:3/b'], ['about:blank']],
])('the URL pattern %s', (typed, matching, others) => {
  expect([...matching, ...others].filter((url) => compileUrlPattern(typed).test(url))).toEqual(matching);
});

test('no other part of a URL passes for the host', () => {
  const patterns = ['example.com', '*.example.com', '*://*example.com/*', 'https://*.example.com:*'].map(
    compileUrlPattern,
  );
  const noise = fc.array(fc.constantFrom('example.com', '.', '/', '@', ':', '?', '#', '\\', 'https://', '443'));
  fc.assert(
    fc.property(noise, noise, (before, after) => {
      const text = `https://${before.join('')}other.test${after.join('')}`;
      fc.pre(URL.canParse(text));
      const { href, hostname } = new URL(text);
      if (patterns.some((pattern) => pattern.test(href))) expect(hostname).toMatch(/example\.com$/);
    }),
    { numRuns: 1000 },
  );
});

test('a name pattern matches just as the plain regular expression does', () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
  fc.assert(
    fc.property(text('a', 'B', '.', '*'), text('A', 'b', '.'), (typed, name) => {
      const plain = new RegExp(`^${typed.replaceAll('.', '\\.').replaceAll('*', '.*')}$`, 'i');
      expect(compileNamePattern(typed).test(name)).toBe(plain.test(name));
    }),
    { numRuns: 2000 },
  );
});

test.each([
  ['a b', 'write a*b'],
  ['buy;sell', 'it has ";" in it'],
  ['buy|sell', 'Give each pattern by itself'],
  ["'a'", 'quotes'],
  ['["a"', 'quotes'],
  ['“a”', 'quotes'],
  ['buy\u200b', 'invisible'],
  [`${'a'.repeat(257)}*`, 'over 256 characters'],
])('the name pattern %j is refused', (typed, words) => expect(() => compileNamePattern(typed)).toThrow(words));

test('any name that a site can give is matched by itself, or with * for what is refused', () =>
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'aZ0_-./:@#$?()[é検\u200c \'",;|'), minLength: 1 }), (name) => {
      expect(compileNamePattern(name.replace(/^'|'$|[ ",;|]/g, '*')).test(name)).toBe(true);
    }),
    { numRuns: 1000 },
  ));

test.each([
  ['"example.com"', 'quotes'],
  ["'*.example.com/*'", 'quotes'],
  ['a.test;b.test', 'no host has ";"'],
  ['(www.)example.com', 'no host has "("'],
  ['file://~/pages/*', 'no host has "~"'],
  ['.example.com', 'write *.example.com'],
  ['bü*.example', 'outside ASCII'],
  ['localhost:80800', 'up to 65535'],
  ['localhost:03000', 'no 0 before it'],
])('the URL pattern %s is refused', (typed, words) => expect(() => compileUrlPattern(typed)).toThrow(words));
