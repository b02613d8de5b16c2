import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { collectOrigins } from '../../src/cli/flags/relay.js';
import { resolveModelSettings } from '../../src/cli/model-settings.js';
import { normalizeOptions } from '../../src/host/normalize-options.js';
import { createPagewire } from '../../src/host/pagewire.js';
import { findBrowser } from '../../src/sources/browser/find-browser.js';
import { cacheFolder } from '../../src/sources/playground/cache.js';
import { parseOriginArgument } from '../../src/sources/relay/origins.js';
import { expandHome } from '../../src/util/node/home.js';
import { temporaryFolder } from '../support/temporary-folder.js';

afterEach(() => vi.unstubAllEnvs());

test('only a ~ that is the whole first part of a path is home', () => {
  vi.stubEnv('HOME', '/home/a');
  expect(['~', ' ~/x'].map(expandHome)).toEqual(['/home/a', '/home/a/x']);
  const others = ['./~', 'a/~/b', '~x', '~$draft.html', '', undefined];
  expect(others.map(expandHome)).toEqual(others);
});

test('~ is home in the options of a program', () => {
  vi.stubEnv('HOME', '/home/a');
  const withPaths = (at: string) => ({
    profile: `${at}/p`,
    downloads: `${at}/d`,
    siteTools: `${at}/s`,
    browserArgs: [`--load-extension=${at}/e`, '--user-agent=a=~/b', '--mute-audio'],
    playground: { wordpress: `${at}/w.zip`, blueprint: `${at}/b.json`, mounts: [`${at}/m`], exports: at },
  });
  expect(normalizeOptions(withPaths('~'))).toEqual(withPaths('/home/a'));
});

test('~ is home in CHROME_PATH and PAGEWIRE_CACHE', () => {
  const home = temporaryFolder();
  mkdirSync(join(home, 'bin'));
  writeFileSync(join(home, 'bin/chrome'), '', { mode: 0o755 });
  vi.stubEnv('HOME', home).stubEnv('CHROME_PATH', '~/bin/chrome').stubEnv('PAGEWIRE_CACHE', '~/cache');
  expect([findBrowser(), cacheFolder()]).toEqual([join(home, 'bin/chrome'), join(home, 'cache')]);
});

test("a bare port is this machine's in an origin, a host and a model's URL", () => {
  expect(collectOrigins('3000, :8080')).toEqual(['http://localhost:3000', 'http://localhost:8080']);
  expect(parseOriginArgument('3000')).toBe('http://localhost:3000');
  expect(normalizeOptions({ serve: { allowedHosts: ['8080'] } }).serve).toEqual({ allowedHosts: ['localhost:8080'] });
  expect(resolveModelSettings('11434/v1', {}).endpoint).toBe('http://localhost:11434/v1');
});

test.each([
  [{ denyTools: ['buy'] }, 'Write { policy: { denyTools: … } }'],
  [{ policy: { denyTools: ['buy,sell'] } }, 'Give each pattern by itself'],
  [{ policy: { allowSites: ['a.test,b.test'] } }, 'Give each site by itself'],
  [{ policy: { allowSchemes: ['file,data'] } }, 'which is no scheme'],
  [{ downloads: '' }, '--downloads is empty'],
  [{ playground: { exports: ' ' } }, '--exports is empty'],
])('%j is refused', (options, words) => expect(() => createPagewire(options)).toThrow(words));

test('a pattern that only an odd name could match gets a warning', async () => {
  const warnings: string[] = [];
  const denyTools = ['^buy$', 'webmcp_navigation', 'WEBMCP_ACT', 'webmcp_save_*', 'webmcp_open_page', 'cart.*'];
  await createPagewire({ policy: { denyTools }, warn: (text) => warnings.push(text) }).close();
  expect(warnings).toEqual([
    expect.stringContaining('"^buy$" is no regular expression'),
    expect.stringMatching(/webmcp_navigation denies no built-in tool.* webmcp_navigate/),
  ]);
});
