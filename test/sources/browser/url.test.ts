import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCdpEndpoint, parseTypedUrl, parseTypedUrlOrFile } from '../../../src/sources/browser/url.js';
import { temporaryFolder } from '../../support/temporary-folder.js';

test.each([
  ['example.com', 'https://example.com/'],
  [' Example.COM/a b?q=1#top\r\n', 'https://example.com/a%20b?q=1#top'],
  ['example.com?q=a b', 'https://example.com/?q=a%20b'],
  ['//example.com', 'https://example.com/'],
  ['HTTP://example.com', 'http://example.com/'],
  ['example.com:443/a', 'https://example.com/a'],
  ['example.com:8080', 'http://example.com:8080/'],
  ['localhost:3000', 'http://localhost:3000/'],
  ['3000', 'http://localhost:3000/'],
  [':3000', 'http://localhost:3000/'],
  ['3000/a?b#c', 'http://localhost:3000/a?b#c'],
  ['https://3000', 'https://localhost:3000/'],
  ['163.com', 'https://163.com/'],
  ['localhost', 'http://localhost/'],
  ['shop.localhost/https', 'http://shop.localhost/https'],
  ['127.0.0.1:8080/x', 'http://127.0.0.1:8080/x'],
  ['[::1]:3000', 'http://[::1]:3000/'],
  ['bücher.example', 'https://xn--bcher-kva.example/'],
])('%j is %s', (typed, href) => expect(parseTypedUrl(typed).href).toBe(href));

test.each(['', 'two words', '/etc/hosts', './page', '~/page', 'http://', 'localhost:99999', '99999'])(
  '%j is no address',
  (typed) => expect(() => parseTypedUrl(typed)).toThrow(/not a web address/),
);

test('any text is an address that reads back the same, or a clear refusal', () => {
  const pieces = fc.array(fc.constantFrom('a', '.', ':', '/', '80', ' ', 'http', '@', '[', '?', '%', 'localhost'));
  fc.assert(
    fc.property(pieces, (parts) => {
      let url;
      try {
        url = parseTypedUrl(parts.join(''));
      } catch (error) {
        return void expect(error.code).toBe('invalid_input');
      }
      if (url.protocol.startsWith('http') && url.host) expect(parseTypedUrl(url.href).href).toBe(url.href);
    }),
    { numRuns: 1000 },
  );
});

test('a debugging endpoint may be a bare port', () => {
  expect(parseCdpEndpoint(' 9222').href).toBe('http://127.0.0.1:9222/');
  expect(parseCdpEndpoint(':9222/json').href).toBe('http://127.0.0.1:9222/json');
  expect(() => parseCdpEndpoint('ftp://host')).toThrow(/--cdp takes/);
});

test('a file is found with any query and fragment, whatever its name holds', () => {
  const folder = temporaryFolder();
  const text = fc.string({ unit: fc.constantFrom(...'a?#=&% é'), maxLength: 4 });
  fc.assert(
    fc.property(text, fc.constantFrom('', '?x=1', '#top', '?to=/a.html#b?c'), (name, rest) => {
      const path = join(folder, `${name}.html`);
      writeFileSync(path, '');
      const url = parseTypedUrlOrFile(path + rest);
      expect([fileURLToPath(url), url.search + url.hash]).toEqual([path, rest]);
    }),
  );
});

test('a page that is missing is no host, and a query that ends like a page is no file', () => {
  expect(() => parseTypedUrlOrFile('page.html?x=1')).toThrow('There is no file "page.html"');
  expect(parseTypedUrlOrFile('example.com?from=page.html').href).toBe('https://example.com/?from=page.html');
  expect(parseTypedUrlOrFile('3000/page.html#top').href).toBe('http://localhost:3000/page.html#top');
});
