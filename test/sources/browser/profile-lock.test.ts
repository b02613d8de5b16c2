import { existsSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parseLockOwner } from '../../../src/sources/browser/profile-lock.js';
import { CHROMIUM, launchChromium } from '../../support/chromium.js';
import { connectMcp, textOf } from '../../support/pagewire.js';
import { processesUsing } from '../../support/processes.js';
import { startSite } from '../../support/site.js';
import { temporaryFolder } from '../../support/temporary-folder.js';
import { COUNTER, count, writeScript } from './launcher-scripts.js';

let site, url;
beforeAll(async () => {
  site = await startSite();
  url = site.page(COUNTER);
});
afterAll(() => site.close());

async function agentOn(profile) {
  const mcp = await connectMcp(['--profile', profile]);
  onTestFinished(mcp.close);
  return mcp;
}
const countIn = (profile, browser = CHROMIUM) => count(url, ['--profile', profile, '--browser', browser]);

test('a second pagewire names the first, starts no browser, and gets the profile once it is free', async () => {
  const [profile, other] = [temporaryFolder(), temporaryFolder()];
  const first = await agentOn(profile);
  await first.open(url);
  symlinkSync(profile, join(other, 'alias'));
  const telltale = writeScript(join(other, 'browser'), `touch ${other}/started`);
  const { code, stderr } = await countIn(join(other, 'alias'), telltale);
  expect([code, stderr]).toEqual([3, expect.stringContaining(`in use by another pagewire (process ${first.pid})`)]);
  expect(stderr).toContain('another --profile');
  expect(existsSync(join(other, 'started'))).toBe(false);
  expect(await first.text('count')).toBe('call 1');
  await first.close();
  expect((await countIn(profile)).stdout).toContain('call 2');
  expect(existsSync(join(profile, 'pagewire-claim-1'))).toBe(false);
});

test('of two that start together, one gets it', async () => {
  const profile = temporaryFolder();
  const agents = await Promise.all([agentOn(profile), agentOn(profile)]);
  const answers = await Promise.all(agents.map((each) => each.open(url)));
  expect(answers.filter(({ isError }) => isError).map(textOf)).toEqual([expect.stringContaining('another pagewire')]);
  const winner = agents[answers.findIndex(({ isError }) => !isError)];
  expect(JSON.parse(await winner.text('webmcp_list_pages')).pages).toHaveLength(1);
});

test("the user's own browser is named, and gets no new window", async () => {
  const profile = temporaryFolder();
  const browser = await launchChromium({ userDataDir: profile });
  onTestFinished(() => browser.close());
  const { stderr } = await countIn(profile);
  expect(stderr).toContain(`in use by a browser (process ${browser.process().pid})`);
  expect(stderr).toContain('--cdp');
  // As with a snap, whose socket is out of sight.
  rmSync(join(profile, 'SingletonSocket'));
  expect((await countIn(profile)).stderr).toContain(`in use by a browser (process ${browser.process().pid})`);
  expect(await browser.pages()).toHaveLength(1);
});

test('what a killed pagewire and its killed browser leave does not block', async () => {
  const profile = temporaryFolder();
  const first = await agentOn(profile);
  await first.open(url);
  const browser = processesUsing(`--user-data-dir=${profile}`).find(({ type }) => !type);
  for (const pid of [first.pid, browser.pid]) process.kill(pid, 'SIGSTOP');
  for (const pid of [first.pid, browser.pid]) process.kill(pid, 'SIGKILL');
  expect(await countIn(profile)).toMatchObject({ code: 0 });
});

test.each([
  ['a process id that another program has now', `${hostname()}-${process.pid}`],
  ['an earlier container', '3f9c2a7be01d-41'],
  ['nothing that can be read', '?'],
])('nor do locks that name %s', async (_, holder) => {
  const profile = temporaryFolder();
  writeFileSync(join(profile, 'pagewire-claim-1'), holder);
  symlinkSync(holder, join(profile, 'SingletonLock'));
  expect(await countIn(profile)).toMatchObject({ code: 0, stdout: expect.stringContaining('call 1') });
});

test('a live browser under another host name keeps its lock', async () => {
  const profile = temporaryFolder();
  const browser = await launchChromium({ userDataDir: profile });
  onTestFinished(() => browser.close());
  rmSync(join(profile, 'SingletonLock'));
  symlinkSync('former-name-77', join(profile, 'SingletonLock'));
  expect((await countIn(profile)).stderr).toContain('in use by a browser (process 77 on former-name)');
  expect(await browser.pages()).toHaveLength(1);
});

test('a file is no profile', async () => {
  const file = join(temporaryFolder(), 'file');
  writeFileSync(file, '');
  expect((await countIn(file)).stderr).toContain('Give --profile a folder that you can write to');
});

test('a holder is read back whatever its host is called, and is never a process group', () => {
  fc.assert(
    fc.property(fc.domain(), fc.integer({ min: 1, max: 2 ** 22 }), (host, pid) => {
      expect(parseLockOwner(`${host}-${pid}`)).toEqual({ host, pid });
      expect(parseLockOwner(`${host}-0`)).toBeUndefined();
    }),
  );
});
