import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test, vi } from 'vitest';
import { MAX_PATTERN_CACHE_SIZE, UrlPatternCache } from '../../../src/tools/custom/pattern-cache.js';
import { newCatalogue, PAGE, toolFile } from './sandbox-support.js';

const release = vi.hoisted(() => ({ VERSION: '1.0.0' }));
vi.mock('../../../src/core/version.js', () => release);
// The worker goes on to other files.
afterAll(() => vi.doUnmock('../../../src/core/version.js'));

const OTHER = 'https://other.test/';
const FILES = {
  shop: toolFile({ kind: 'page', execute: 'execute() { return Date.now(); }' }),
  other: toolFile({ patterns: '["other"].map((name) => "https://" + name + ".test/*")' }),
};
let folder: string;

beforeEach(() => {
  const root = mkdtempSync(join(tmpdir(), 'pagewire-test-'));
  folder = join(root, 'cache');
  return () => rmSync(root, { recursive: true });
});

const cacheFile = () => join(folder, readdirSync(folder)[0]);
const namespaces = (catalogue) => catalogue.tools().map(({ namespace }) => namespace);

function start(files: Record<string, string> = FILES) {
  const catalogue = newCatalogue(undefined, new UrlPatternCache(folder));
  for (const [name, source] of Object.entries(files)) catalogue.setFile(`${name}.js`, name, source);
  return catalogue;
}

/** The files that a new start evaluates for one page. */
async function evaluatedFor(url: string, files?: Record<string, string>) {
  const catalogue = start(files);
  await catalogue.prepare([url]);
  return namespaces(catalogue);
}

test('the first start evaluates every file for a page, and the next only those for its site', async () => {
  expect(start().prepare(['about:blank'])).toBeUndefined();
  expect(await evaluatedFor(PAGE)).toEqual(['other', 'shop']);
  expect(await evaluatedFor(OTHER)).toEqual(['other']);
  const catalogue = start();
  expect(catalogue.prepare(['https://nowhere.test/'])).toBeUndefined();
  await catalogue.prepare([PAGE]);
  expect(namespaces(catalogue)).toEqual(['shop']);
  expect(catalogue.prepare([PAGE])).toBeUndefined();
  // The rest follow in the background.
  await expect.poll(() => namespaces(catalogue)).toEqual(['other', 'shop']);
  expect(catalogue.prepare()).toBeUndefined();
});

test('an edited file, and every file after an upgrade, is evaluated again', async () => {
  await evaluatedFor(PAGE);
  expect(await evaluatedFor(PAGE, { ...FILES, other: toolFile() })).toEqual(['other', 'shop']);
  expect(await evaluatedFor(PAGE)).toEqual(['shop']);
  release.VERSION = '1.0.1';
  expect(await evaluatedFor(PAGE)).toEqual(['other', 'shop']);
});

test('a file that is broken, or reads the clock, randomness or the locale, is not cached', async () => {
  const reads = [
    'new Date().getDay()',
    'performance.now()',
    'Math.random() + Math.random()',
    'crypto.randomUUID()',
    'Intl.NumberFormat().resolvedOptions()',
    '"a".localeCompare("b")',
    '[1000].toLocaleString()',
  ];
  const files = Object.fromEntries(reads.map((read, index) => [`n${index}`, `(${read}, ${toolFile()})`]));
  await evaluatedFor(OTHER, { ...files, ...FILES, broken: '[' });
  const catalogue = start({ ...files, ...FILES, broken: '[' });
  await catalogue.prepare(['https://nowhere.test/']);
  expect(namespaces(catalogue)).toEqual(Object.keys(files));
  expect(catalogue.faults()).toMatchObject([{ file: 'broken.js' }]);
});

test.each([
  ['is empty', () => ''],
  ['is cut short', (text) => text.slice(0, -5)],
  ['has a changed pattern', (text) => text.replace('shop.test', 'ship.test')],
  ['is too large', (text) => text + ' '.repeat(MAX_PATTERN_CACHE_SIZE)],
])('a cache that %s hides no tool, and is replaced', async (_, damage) => {
  await evaluatedFor(PAGE);
  writeFileSync(cacheFile(), damage(readFileSync(cacheFile(), 'utf8')));
  expect(await evaluatedFor(PAGE)).toEqual(['other', 'shop']);
  expect(await evaluatedFor(PAGE)).toEqual(['shop']);
});

test('a cache that cannot be written only costs time', async () => {
  await evaluatedFor(PAGE);
  const file = cacheFile();
  rmSync(file);
  mkdirSync(file);
  expect(await evaluatedFor(PAGE)).toEqual(['other', 'shop']);
  expect(readdirSync(folder)).toHaveLength(1);
  rmSync(folder, { recursive: true });
  writeFileSync(folder, '');
  expect(await evaluatedFor(PAGE)).toEqual(['other', 'shop']);
});

test.skipIf(process.platform === 'win32')('only its owner can read the cache', async () => {
  await evaluatedFor(PAGE);
  expect([folder, cacheFile()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test("processes keep each other's entries, and the oldest go when the cache is full", () => {
  const large = Array(400).fill(`https://shop.test/${'é'.repeat(1000)}`);
  const caches = ['a', 'b', 'c'].map((source) => {
    const cache = new UrlPatternCache(folder);
    cache.set(source, large);
    return cache;
  });
  for (const cache of caches) cache.save();
  const next = new UrlPatternCache(folder);
  expect(['a', 'b', 'c'].filter((source) => next.get(source))).toEqual(['b', 'c']);
  expect(statSync(cacheFile()).size).toBeLessThanOrEqual(MAX_PATTERN_CACHE_SIZE);
});
