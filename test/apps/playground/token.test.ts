// Who gets at the playground: only a browser that has been given pagewire's link.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { isListedByLsof } from '../../../src/http/peer-user.js';
import { cacheFolder } from '../../../src/sources/playground/cache.js';
import { createOneTimeCode, MAX_LINK_CODE_AGE_MS } from '../../../src/sources/relay/playground-auth.js';
import { agentForTest, askToken, SHOP } from '../../sources/relay/support.js';
import { connectMcp } from '../../support/pagewire.js';
import { freePort } from '../../support/site.js';
import {
  atStaticPage,
  eventually,
  launchUserBrowser,
  STATIC_PAGE_TEXT,
  scratchFolder,
  shellIn,
  startPlayground,
} from './support.js';

const home = scratchFolder();
const env = { HOME: home, USERPROFILE: home, PAGEWIRE_CACHE: cacheFolder() };
const [plugin, blueprint] = [join(home, 'tea'), join(home, 'blueprint.json')];
const MOUNTED = '/wordpress/wp-content/plugins/tea';
const NOBODY = 65_534;
let port;
let playground;
let browser;

async function restart() {
  await playground?.close();
  const flags = ['--no-open', '--port', port, '--mount', plugin, '--blueprint', blueprint];
  playground = await startPlayground(flags, { env });
}

const tokenIn = (link) => new URL(link).searchParams.get('token');
const newCode = async () => new URL((await playground.agent.call('get_website_url')).url).searchParams.get('code');
const handshakeUrl = (code) => `${playground.url}/bridge-playground?code=${code}`;
const redeem = async (code) => (await (await fetch(handshakeUrl(code))).json()).token;

beforeAll(async () => {
  mkdirSync(plugin);
  writeFileSync(join(plugin, 'tea.php'), '<?php /* Plugin Name: Tea */');
  writeFileSync(join(plugin, '.env.local'), 'STRIPE=sk_live');
  writeFileSync(blueprint, JSON.stringify({ constants: { LICENCE: 'licence-1234' } }));
  port = await freePort();
  await restart();
});
afterAll(async () => {
  await browser?.close();
  await playground?.close();
});

describe('a local program', () => {
  test("that sends a browser's headers learns no token, no mount and no Blueprint", async () => {
    const headers = { 'sec-fetch-site': 'same-origin', origin: playground.url };
    const settings = await (await fetch(`${playground.url}/playground/settings.json`, { headers })).json();
    expect(settings).toEqual({ runtimeUrl: expect.any(String), mounts: [], isAuthorized: false });
    const handshake = await (await fetch(handshakeUrl(''), { headers })).json();
    for (const key of ['undefined', ...Object.values(handshake)]) {
      const request = { method: 'POST', headers: { ...headers, authorization: `Bearer ${key}` } };
      const answer = await fetch(`${playground.url}/playground/mounts`, {
        ...request,
        body: JSON.stringify({ folder: plugin }),
      });
      expect(answer.status).toBe(401);
    }
  });

  test.each(['127.0.0.1', 'localhost'])("can't pose as a tab of %s at the relay", async (host) => {
    const origin = `http://${host}:${port}`;
    expect((await askToken(port, origin)).status).toBe(403);
    // The token that any other site's tab gets is of no use either.
    await agentForTest([SHOP], { port, env });
    const { token } = await (await askToken(port, SHOP)).json();
    const [refusal] = await once(new WebSocket(`ws://127.0.0.1:${port}/?token=${token}`, { origin }), 'error');
    expect(refusal.message).toContain('401');
  });
});

test('a playground on another port has another token', async () => {
  const other = await startPlayground(['--no-open'], { env });
  onTestFinished(other.close);
  expect(tokenIn(other.link)).not.toBe(tokenIn(playground.link));
});

describe('a one-time code', () => {
  test('works once, unchanged, and until it expires', async () => {
    const code = await newCode();
    const tries = [await redeem(`9${code}`), await redeem(code), await redeem(code), await redeem(`${code}.`)];
    expect(tries).toEqual([undefined, tokenIn(playground.link), undefined, undefined]);

    vi.stubEnv('HOME', home).stubEnv('USERPROFILE', home);
    const [fresh, ofAnotherPort] = [createOneTimeCode(Number(port)), createOneTimeCode(Number(port) + 1)];
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() - MAX_LINK_CODE_AGE_MS);
    const expired = createOneTimeCode(Number(port));
    clock.mockRestore();
    vi.unstubAllEnvs();
    expect(await Promise.all([expired, ofAnotherPort, fresh].map(redeem))).toEqual([undefined, undefined, tries[1]]);
  });

  test.skipIf(process.getuid?.() !== 0)('is of no use to another user, who does not use it up', async () => {
    const code = await newCode();
    const script = `fetch(process.argv[1]).then((answer) => answer.text()).then(console.log)`;
    const asNobody = { uid: NOBODY, gid: NOBODY, cwd: '/', env: {} };
    const { stdout } = await promisify(execFile)(process.execPath, ['-e', script, handshakeUrl(code)], asNobody);
    expect(Object.keys(JSON.parse(stdout))).toEqual(['proof', 'challenge']);
    expect(await redeem(code)).toBe(tokenIn(playground.link));
  });

  test.skipIf(!statSync('/usr/bin/lsof', { throwIfNoEntry: false }) && process.platform !== 'darwin')(
    'without /proc, lsof tells whose a connection is',
    async () => {
      const server = createServer().listen(0, '127.0.0.1');
      await once(server, 'listening');
      const client = connect(server.address().port, '127.0.0.1');
      onTestFinished(() => void server.close());
      onTestFinished(() => void client.destroy());
      const [socket] = await once(server, 'connection');
      const verdicts = await Promise.all([process.getuid(), NOBODY].map((uid) => isListedByLsof(socket, uid)));
      expect(verdicts).toEqual([true, false]);
    },
  );
});

describe('a browser', () => {
  let page;
  let shell;
  let bookmark;

  beforeAll(async () => {
    browser = await launchUserBrowser({ defaultViewport: { width: 1280, height: 800 } });
    page = await browser.newPage();
    page.on('dialog', (dialog) => dialog.accept());
    shell = shellIn(page);
  });

  test('without the link is told what to do, and does not connect', async () => {
    await page.goto(playground.bookmark);
    await eventually(() => shell.textIn('.cover')).toContain('No site is open');
    expect(await shell.notices()).toMatch(/^This browser is not yet authorized.*Open the link that pagewire printed/);
    expect(await shell.textIn('[role=status]')).toBe('Not connected');
  });

  test('with the link connects, keeps the token out of its address, and is told what a mount leaves out', async () => {
    const { agent } = playground;
    await page.goto(atStaticPage(playground.link));
    await agent.useFirstSite();
    await agent.call('save_in_browser');
    bookmark = page.url();
    expect(bookmark).toBe(atStaticPage(`${playground.bookmark}&site=${agent.siteId}`));
    expect((await agent.call('list_files', { path: MOUNTED })).files).toEqual(['tea.php']);
    expect((await agent.call('get_site_info')).mounts).toEqual([
      { folder: plugin, path: MOUNTED, leftOut: ['.env.local'] },
    ]);
    expect(playground.output.stderr).toContain(`--mount ${plugin} leaves out .env.local`);
    expect(await browser.cookies()).toEqual([]);
    if (process.platform !== 'win32') expect(statSync(join(home, '.pagewire/relay-key-1')).mode & 0o777).toBe(0o600);
  });

  test("lists an agent's calls without their passwords", async () => {
    await playground.agent.call('request', { url: '/robots.txt', method: 'POST', body: 'log=ana&pwd=Zq-1234' });
    await eventually(() => shell.textIn('.agent pre')).toContain('log=ana&pwd=(not logged)');
  });

  test('keeps its bookmark over a restart, and over a link with a wrong token', async () => {
    await page.goto('about:blank');
    await restart();
    await page.goto(`${bookmark}&token=wrong`);
    await playground.agent.useFirstSite();
    expect([page.url(), await shell.notices()]).toEqual([bookmark, '']);
  });

  test("that has lost the token opens its saved site, and connects once a second pagewire's link is opened", async () => {
    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await eventually(shell.siteText).toContain(STATIC_PAGE_TEXT);
    expect(await shell.notices()).toMatch(/^This browser is not yet authorized[^\n]*\n[^\n]*$/);

    const second = await connectMcp(['--playground', '--no-open', '--port', port], { env });
    onTestFinished(second.close);
    const { url } = JSON.parse(await second.said('playground_get_website_url'));
    await (await browser.newPage()).goto(atStaticPage(`${url}&site=${playground.agent.siteId}`));
    await eventually(() => shell.textIn('[role=status]')).toBe('Connected');
    expect(await shell.notices()).toBe('');

    await playground.close();
    await eventually(async () => JSON.parse(await second.said('playground_list_sites')).connectedTabs).toBe(2);
  });
});
