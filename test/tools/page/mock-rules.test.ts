import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PagewireError } from '../../../src/core/errors.js';
import { createMock, parseMockTarget } from '../../../src/tools/page/mock-rules.js';

const mockFor = (pattern) => createMock(parseMockTarget(pattern), { status: 500 });

test.each([
  ['*/api/save', 'http://localhost:3000/api/save?draft=1', true],
  ['**/api/save', 'http://localhost:3000/api/save/', true],
  ['/api/save', 'http://localhost:3000/api/save', true],
  ['./api/save', 'http://localhost:3000/api/save', true],
  ['save', 'http://localhost:3000/api/save', true],
  ['save', 'http://localhost:3000/api/autosave', false],
  ['*/api/save', 'http://localhost:3000/api/save-all', false],
  ['*/api/save', 'http://localhost:3000/api/save/1', false],
  ['localhost:3000/api/*', 'http://localhost:3000/api/a/b', true],
  ['HTTP://LocalHost:80', 'http://localhost/', true],
  ['http*://shop.test/*', 'https://shop.test/a', true],
  ['*/find?q=green tea', 'http://localhost/find?q=green%20tea', true],
  ['*/find?q=tea', 'http://localhost/findXq=tea', false],
  ['*/thé#top', 'http://localhost/th%C3%A9', true],
  ['POST /save', 'http://localhost/save', true],
])('the pattern %s for %s: %s', (pattern, url, matches) => {
  expect(mockFor(pattern).matchesUrl(url)).toBe(matches);
});

test('a method may lead the pattern, and * stands for every method', () => {
  expect(parseMockTarget('put /save')).toEqual({ url: '*/save', method: 'PUT' });
  expect(parseMockTarget('/save', '*').method).toBeUndefined();
  expect(() => parseMockTarget('PUT /save', 'GET')).toThrow('different methods');
});

test('an address matches itself with any part of it replaced by *', () => {
  const urls = fc.webUrl({ withQueryParameters: true }).map((url) => new URL(url).href);
  fc.assert(
    fc.property(urls, fc.nat(), fc.nat(20), (url, from, length) => {
      fc.pre(!/\/:|\$/.test(url));
      const start = 'https://'.length + (from % (url.length - 'https://'.length));
      const pattern = `${url.slice(0, start)}*${url.slice(start + length)}`;
      expect(mockFor(pattern).matchesUrl(url), pattern).toBe(true);
    }),
    { seed: 1 },
  );
});

test('any text is refused with a cause, or gives a pattern that can be typed again to take the mock off', () => {
  const pieces = fc.constantFrom('*', '/', '?', '#', ' ', ':', '.', 'http://', 'GET', 'é', '\ud800', '%', 'a');
  fc.assert(
    fc.property(fc.string({ unit: pieces }), (typed) => {
      let url: string;
      try {
        url = parseMockTarget(typed).url;
      } catch (error) {
        return void expect(error).toBeInstanceOf(PagewireError);
      }
      expect(parseMockTarget(url).url).toBe(url);
    }),
    { seed: 1, numRuns: 500 },
  );
});
