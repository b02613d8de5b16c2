import fc from 'fast-check';
import { expect, test } from 'vitest';
import { namePattern, urlPattern } from '../../src/hub/patterns.js';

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
  expect([...matching, ...others].filter((url) => urlPattern(typed).test(url))).toEqual(matching);
});

test('no other part of a URL passes for the host', () => {
  const patterns = ['example.com', '*.example.com', '*://*example.com/*', 'https://*.example.com:*'].map(urlPattern);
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
      expect(namePattern(typed).test(name)).toBe(plain.test(name));
    }),
    { numRuns: 2000 },
  );
});
