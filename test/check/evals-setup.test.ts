import { afterAll, expect, test } from 'vitest';
import { readEvalsFile } from '../../src/cli/commands/test-file.js';
import { checkCaseSetups } from '../../src/cli/commands/test-setup.js';
import { counted } from '../automation/calls.js';
import { launchChromium } from '../support/chromium.js';
import { native, script, tool } from '../support/pages.js';
import { startSite } from '../support/site.js';
import { call, evalCase, evalsFile, runEvals } from './evals-support.js';

const site = await startSite();
const browser = await launchChromium({ webmcp: true });
const CDP = ['--cdp', browser.wsEndpoint()];
afterAll(async () => {
  await browser.close();
  site.close();
});

const withSetup = (name, setup, result) => ({ ...evalCase(name, call('state', { result })), ...setup });

test("a case's emulation and mocks hold from the page's first request, and end with the case", async () => {
  const api = counted(site);
  const url = site.page(
    script(`atLoad = { isNarrow: innerWidth < 500, isDark: matchMedia('(prefers-color-scheme: dark)').matches };
      loading = fetch('${api.url}').then((response) => response.status);`) +
      native(tool('state', 'async () => ({ ...atLoad, status: await loading, isOnline: navigator.onLine })')),
  );
  const setup = {
    emulate: { width: 375, height: 700, colorScheme: 'dark' },
    mocks: [
      { url: api.url, status: 503, body: { error: 'down' }, comment: 'The stock service is down.' },
      { url: '*/misspelt', fail: true },
    ],
  };
  const cases = [
    withSetup('Set up', setup, { isNarrow: true, isDark: true, status: 503 }),
    withSetup('Offline', { emulate: { network: 'offline' } }, { isOnline: false, status: 200 }),
    withSetup('Plain', { emulate: null, mocks: [] }, { isNarrow: false, isDark: false, status: 200, isOnline: true }),
  ];
  const { code, stdout } = await runEvals(url, cases, [...CDP, '--page-access', 'debug']);
  expect(stdout).toMatch(
    /^passed +Set up\n +The mock for \*\/misspelt matched no request\.\npassed +Offline\npassed +Plain\n/,
  );
  expect(code).toBe(0);
  expect(api.requests).toEqual(['GET', 'GET']);
});

test("mocks in a browser with logins, or beyond this machine's sites, are refused before anything runs", async () => {
  const cases = [withSetup('Down', { mocks: [{ url: '*/api', status: 500 }] })];
  for (const [origin, flags] of [
    [site.origin, CDP],
    [site.insecure, []],
  ]) {
    const page = counted(site, '', origin);
    const { code, stderr } = await runEvals(page.url, cases, flags);
    expect(stderr).toMatch(/evals\.json:\d+:\d+: This case has mocks\..*--page-access debug/);
    expect([code, page.requests]).toEqual([2, []]);
  }
});

test.each([
  [{ mocks: { url: '*' } }, /mocks.*array/],
  [{ mocks: ['*/api'] }, /mocks\[0\].*object/],
  [{ mocks: [{}] }, /has no url/],
  [{ mocks: [{ url: '*/api' }] }, /Give status, body, delay or fail/],
  [{ mocks: [{ url: '*/api', statsu: 500 }] }, /The nearest is "status"/],
  [{ mocks: [{ url: '*/api', off: true }] }, /"off" means nothing in a case/],
  [{ mocks: Array.from({ length: 51 }, (_, index) => ({ url: `*/${index}`, fail: true })) }, /may have 50 mocks/],
  [{ emulate: 'phone' }, /emulate.*object/],
  [{ emulate: { device: 'toaster' } }, /No device is named "toaster"/],
  [{ emulate: { timezone: 'Berlin' } }, /IANA name/],
])('a bad set-up is refused with its place and its cause: %#', async (setup, cause) => {
  const checking = readEvalsFile(evalsFile([withSetup('Bad', setup)])).then(checkCaseSetups);
  await expect(checking).rejects.toThrow(/evals\.json:\d+:\d+: /);
  await expect(checking).rejects.toThrow(cause);
});
