import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileUrlPatterns } from '../../../src/tools/custom/url-patterns.js';

test.each([
  ['https://shop.test/*', 'https://shop.test/', true],
  ['https://shop.test/*', 'http://shop.test/', false],
  ['https://shop.test/*', 'https://www.shop.test/', false],
  ['https://shop.test/*', 'https://shop.test:8443/', false],
  ['https://shop.test/*', 'https://shop.test:443/', true],
  ['https://shop.test:8443/*', 'https://shop.test:8443/a', true],
  ['https://SHOP.test/*', 'https://Shop.Test/', true],
  ['https://shop.test/Teas', 'https://shop.test/teas', false],
  ['https://*.shop.test/*', 'https://shop.test/', true],
  ['https://*.shop.test/*', 'https://a.b.shop.test/', true],
  ['https://*.shop.test/*', 'https://myshop.test/', false],
  ['https://*.shop.test/*', 'https://other.test/.shop.test/', false],
  ['https://shop.test/*', 'https://shop.test@other.test/', false],
  ['*://*/*', 'http://127.0.0.1:3000/', true],
  ['*://*/*', 'file:///tmp/a.html', false],
  ['*://*/*', 'about:blank', false],
  ['*://*/*', 'blob:https://shop.test/1', false],
  ['*://*/*', 'http://', false],
  ['https://shop.test/teas', 'https://shop.test/teas#green', true],
  ['https://shop.test/teas', 'https://shop.test/teas?page=2', false],
  ['https://shop.test/teas', 'https://shop.test/teas/', false],
  ['https://shop.test/teas?page=*', 'https://shop.test/teas?page=2', true],
  ['https://shop.test/*green', 'https://shop.test/teas#green', false],
  ['https://shop.test/a.c', 'https://shop.test/abc', false],
  ['http://[::1]:80*/', 'http://[::1]:8080/', undefined],
  ['shop.test/*', '', undefined],
  ['https://shop.test', '', undefined],
  ['ftp://shop.test/*', '', undefined],
  ['HTTPS://shop.test/*', '', undefined],
  ['https:///*', '', undefined],
  ['https://sh*p.test/*', '', undefined],
  ['https://*.*.test/*', '', undefined],
  ['https://shop.test:*/*', '', undefined],
  [7, '', undefined],
])('%s against %s is %s', (pattern, url, expected) => {
  if (expected === undefined) expect(() => compileUrlPatterns([pattern])).toThrow('is not a URL pattern');
  else expect(compileUrlPatterns([pattern])(url)).toBe(expected);
});

test('a path matches as the regular expression that it stands for', () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 9 });
  fc.assert(
    fc.property(text('a', 'b', '/', '*'), text('a', 'b', '/'), (pattern, path) => {
      const expected = new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(path);
      expect(compileUrlPatterns([`https://shop.test/${pattern}`])(`https://shop.test/${path}`)).toBe(expected);
    }),
    { numRuns: 3000 },
  );
});

test('many stars against a very long URL come to an end', () => {
  const matches = compileUrlPatterns([`https://shop.test/${'*a'.repeat(500)}*b*`]);
  expect(matches(`https://shop.test/${'a'.repeat(2_000_000)}`)).toBe(false);
});
