import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { applySetCookie, cookieHeader } from '../../../src/apps/playground/sites/cookies.js';
import { normalizeSitePath } from '../../../src/apps/playground/tools/file-tools.js';
import { isFatalPhpError, PhpErrorTally, parsePhpError } from '../../../src/apps/playground/worker/php-errors.js';
import { unzipSite, zipSite } from '../../../src/protocol/playground/site-archive.js';
import { readBlueprint } from '../../../src/sources/playground/blueprint.js';
import { ensureCached } from '../../../src/sources/playground/cache.js';
import { findRelease } from '../../../src/sources/playground/release.js';
import { startSite } from '../../support/site.js';
import { scratchFolder } from './support.js';

const folder = scratchFolder();
const release = (more = {}, root = 'wordpress/') => zipSync({ [`${root}wp-settings.php`]: strToU8('<?php'), ...more });
afterEach(() => vi.unstubAllEnvs());

test('a path is read as POSIX reads it, from the document root', () => {
  const path = fc.array(fc.constantFrom('a', 'b c', '.', '..', '', "'", 'é'), { minLength: 2 });
  fc.assert(
    fc.property(path, (steps) => {
      expect(normalizeSitePath(` ${steps.join('/')}\r\n`)).toBe(posix.resolve('/wordpress', steps.join('/')));
    }),
  );
});

test('cookies keep to their path and their time', () => {
  const at = (path) => new URL(path, 'http://localhost');
  const set = [
    'a=1; path=/s/admin',
    'a=2; path=/s/',
    'b=%20; Max-Age=10',
    'gone=x; expires=Thu, 01 Jan 1970 00:00:01 GMT',
  ];
  const jar = applySetCookie([], set, at('/s/index.php'), 5000);
  expect(cookieHeader(jar, at('/s/admin/x'), 5000)).toBe('a=1; a=2; b=%20');
  expect(cookieHeader(jar, at('/s/administer'), 15_000)).toBe('a=2');
  expect(cookieHeader(jar, at('/other'), 5000)).toBe('');
});

describe("PHP's log", () => {
  test('an entry is read back, whatever its message says', () => {
    const level = fc.constantFrom('Warning', 'Deprecated', 'Fatal error', 'Parse error');
    const message = fc
      .array(fc.constantFrom('a', ' in /x', ' on line 2', '\n', 'PHP Notice:  ', 'é'))
      .map((parts) => `m${parts.join('')}.`);
    const file = fc.constantFrom('/wordpress/a b.php', "/wordpress/a.php(3) : eval()'d code");
    const date = fc.constantFrom('', '[29-Dec-2026 10:00:00 Europe/Paris] ');
    fc.assert(
      fc.property(date, fc.record({ level, message, file, line: fc.nat() }), (lead, error) => {
        const entry = `${lead}PHP ${error.level}:  ${error.message} in ${error.file} on line ${error.line}\n`;
        expect(parsePhpError(entry)).toEqual({ ...error });
      }),
    );
    expect(parsePhpError('Saved in /tmp/a on line 3\n')).toEqual({
      level: 'Log',
      message: 'Saved in /tmp/a on line 3',
    });
  });

  test('a flood of warnings does not push out the fatal error', () => {
    const warnings = Array.from({ length: 50 }, (_, line) => ({ level: 'Warning', message: '', line }));
    const tally = new PhpErrorTally(3, [{ level: 'Fatal error', message: '' }, ...warnings]);
    expect([tally.list().map(isFatalPhpError), tally.isTruncated]).toEqual([[true, false, false], true]);
  });
});

describe('zips', () => {
  test('an export comes back as it was', () => {
    const changedAt = fc.nat(2 ** 32 - 1).map((seconds) => seconds * 1000);
    const mode = fc.option(fc.nat(0o777), { nil: undefined });
    const plain = (model) => fc.record(model, { noNullPrototype: true });
    const entry = fc.oneof(
      plain({ content: fc.oneof(fc.uint8Array(), fc.constant('folder')), changedAt, mode }),
      plain({ content: plain({ link: fc.string() }) }),
    );
    const names = fc.oneof(
      fc.stringMatching(/^[\w é'$]+$/),
      fc.constantFrom('__proto__', 'pagewire-site.json', 'a\\b'),
    );
    fc.assert(
      fc.property(fc.array(fc.tuple(names, entry)), fc.string(), (entries, name) => {
        const files = new Map(entries.map(([path, each]) => [`/wordpress/${path}`, each]));
        files.set('/wordpress/wp-settings.php', { content: strToU8('<?php'), changedAt: 0 });
        files.set('/internal/shared/consts.json', { content: strToU8('{"A": "é"}') });
        expect(unzipSite(zipSite({ name }, files, 'http://a'))).toEqual({ files, name, siteUrl: 'http://a' });
      }),
    );
  });

  test.each(['', 'wordpress/', 'My site/www/', 'wordpress\\'])('WordPress is found in "%s"', (root) => {
    const zip = release({ '__MACOSX/._wp-settings.php': strToU8('') }, root);
    expect([...unzipSite(zip).files.keys()]).toEqual(['/wordpress/wp-settings.php']);
  });

  test('what is wrong with one is named', () => {
    const manifest = (text) => release({ 'pagewire-site.json': strToU8(text) });
    expect(() => unzipSite(zipSync({ 'a.txt': strToU8('') }))).toThrow('no WordPress');
    expect(() => unzipSite(release().slice(0, 60))).toThrow('damaged');
    expect(() => unzipSite(release({ 'wordpress/../x': strToU8('') }))).toThrow('leads out');
    expect(() => unzipSite(manifest('\uFEFF{"format": 2}'))).toThrow('has format 2');
    expect(() => unzipSite(manifest('{'))).toThrow('not JSON');
    const huge = Buffer.from(zipSync({ big: new Uint8Array(2 ** 20) }, { level: 0 }));
    huge.writeUInt32LE(2 ** 30, huge.indexOf('PK\x01\x02') + 24);
    expect(() => unzipSite(huge)).toThrow('more than the limit');
  });
});

test('a Blueprint with a BOM and CRLF is read, and one in UTF-16 is told to be UTF-8', async () => {
  const path = join(folder, 'blueprint.json');
  writeFileSync(path, '\uFEFF{\r\n"landingPage": "/é"}\r\n');
  expect(await readBlueprint(` ${path} `)).toEqual({ landingPage: '/é' });
  writeFileSync(path, '\uFEFF{}', 'utf16le');
  await expect(readBlueprint(path)).rejects.toThrow('UTF-8');
});

test('the cache holds nothing of a failed or killed run, and two runs at once agree', async () => {
  const cache = join(folder, 'cache');
  vi.stubEnv('PAGEWIRE_CACHE', cache);
  const make = async (scratch) => {
    mkdirSync(join(scratch, 'made'));
    writeFileSync(join(scratch, 'made/file'), '');
    return join(scratch, 'made');
  };
  await expect(ensureCached('thing', (scratch) => make(scratch).then(() => Promise.reject('Cut off')))).rejects.toBe(
    'Cut off',
  );
  expect(readdirSync(cache)).toEqual([]);
  mkdirSync(join(cache, 'unfinished-99999999-killed'));
  const [path] = await Promise.all([ensureCached('thing', make), ensureCached('thing', make)]);
  expect(readdirSync(cache)).toEqual(['thing']);
  expect(existsSync(join(path, 'file'))).toBe(true);
});

test('a release is downloaded only when it has changed, and serves without a network', async () => {
  vi.stubEnv('PAGEWIRE_CACHE', join(folder, 'releases'));
  const site = await startSite();
  const changedAt = new Date(0).toUTCString();
  const url = site.page((request, response) => {
    if (request.headers['if-modified-since'] === changedAt) response.writeHead(304).end();
    else response.writeHead(200, { 'last-modified': changedAt }).end(release());
  }, site.otherSite);
  const reports = [];
  const find = (address) => findRelease(address, { report: (line) => reports.push(line) });
  const path = await find(url);
  expect(unzipSite(readFileSync(path)).files.size).toBe(1);
  expect(await find(url)).toBe(path);
  await expect(find(`${site.otherSite}/missing.zip`)).rejects.toThrow('answered 404');
  await expect(find(site.page('<p>A page', site.otherSite))).rejects.toThrow('not a zip');
  site.close();
  expect(await find(url)).toBe(path);
  expect(reports).toEqual([`Downloading ${url}`, expect.any(String), expect.stringContaining('from last time')]);
});

test('"latest" is the release that wordpress.org names so', async () => {
  vi.stubEnv('PAGEWIRE_CACHE', join(folder, 'latest'));
  vi.stubEnv('PAGEWIRE_RELEASES', undefined);
  const fetched = vi.spyOn(globalThis, 'fetch').mockResolvedValueOnce(new Response(release()));
  await findRelease(' Latest ', { report() {} });
  expect(fetched.mock.calls[0][0]).toBe('https://wordpress.org/latest.zip');
  fetched.mockRestore();
});
