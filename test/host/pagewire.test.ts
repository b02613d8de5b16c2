import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import * as api from '../../dist/index.js';
import { inspectorIn } from '../apps/inspector/inspector-page.js';
import { fakeTab, SHOP } from '../sources/relay/support.js';
import { launchChromium } from '../support/chromium.js';
import { startPagewire } from '../support/node-api.js';
import { native, tool } from '../support/pages.js';
import { startSite } from '../support/site.js';

test('a program opens a page, lists its tools and calls one', async () => {
  const site = await startSite();
  const pagewire = startPagewire();
  onTestFinished(site.close);
  let changes = 0;
  pagewire.onChange(() => changes++);

  const page = await pagewire.open(
    site.page(`<title>Sums</title>${native(tool('sum', '({ a, b }) => ({ sum: a + b })'))}`),
  );
  expect(changes).toBeGreaterThan(0);
  expect(await pagewire.pages()).toEqual([{ ...page, title: 'Sums' }]);
  expect(await pagewire.tools()).toMatchObject([{ name: 'sum', description: 'About sum.', page: page.id }]);
  expect(await pagewire.call('sum', { a: 1, b: 2 })).toEqual({ status: 'completed', output: { sum: 3 } });

  await pagewire.closePage(page.id);
  await expect(pagewire.call('sum')).rejects.toBeInstanceOf(api.PagewireError);
  await expect(pagewire.tools(page.id)).rejects.toMatchObject({ code: 'unknown_page' });
});

test('a program has the policy, the relay and the server of the command, and can close them', async () => {
  const pagewire = startPagewire({
    policy: { denyTools: ['sell'] },
    relay: { origins: ['shop.example'] },
    serve: {},
    port: 0,
  });
  const { url, token, relayPort } = await pagewire.ready;
  await fakeTab(relayPort, { origin: SHOP, names: ['buy', 'sell'], answer: 'bought' });
  await expect.poll(async () => (await pagewire.tools()).map(({ name }) => name)).toEqual(['buy']);
  expect(await pagewire.call('buy')).toEqual({ status: 'completed', output: 'bought' });
  const listed = await fetch(`${url}/webmcp/tools`, { headers: { authorization: `Bearer ${token}` } });
  expect((await listed.json()).tools).toMatchObject([{ tool: { name: 'buy' } }]);
  await pagewire.close();
  await expect(fetch(`${url}/healthz`)).rejects.toThrow();
});

test("a program's inspector has the refused registrations, and its calls of unknown tools", async () => {
  const site = await startSite();
  onTestFinished(site.close);
  const pagewire = startPagewire({ serve: {}, port: 0 });
  const refused = "document.modelContext.registerTool({ name: 'a b', description: 'A', execute() {} }).catch(() => {})";
  await pagewire.open(site.page(`${native(tool('sum'))}<script>${refused}</script>`));
  await expect(pagewire.call('summ', { secret: 1 })).rejects.toMatchObject({ code: 'unknown_tool' });

  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const tab = await browser.newPage();
  await tab.goto((await pagewire.ready).inspectorUrl);
  const { show, texts } = inspectorIn(tab);
  await show('Findings');
  await expect.poll(async () => (await texts('.padded .findings')).join()).toMatch(/a b.*refuses its name/);
  await show('Calls');
  await expect.poll(() => texts('.timeline li')).toEqual([expect.stringMatching(/summ.*program.*unknown tool/)]);
  expect((await texts('.timeline li')).join()).not.toContain('secret');
});

test('a program has the playground', async () => {
  const pagewire = startPagewire({ playground: {}, port: 0 });
  const { playgroundUrl } = await pagewire.ready;
  const [{ siteId }] = (await pagewire.call('playground_list_sites')).output.sites;
  expect((await pagewire.call('playground_execute_php', { siteId, code: '<?php echo 6 * 7;' })).output.text).toBe('42');
  expect((await fetch(playgroundUrl)).status).toBe(200);
}, 300_000);

test.each([
  [{ policy: { denyTool: ['a'] } }, 'no "denyTool"'],
  [{ policy: { denyTools: 'a' } }, 'an array of texts as denyTools'],
  [{ policy: { confirm: 'yes' } }, 'Choose from'],
  [{ timeoutMs: Number.NaN }, 'above 0'],
])('the options %j are refused', (options, cause) => {
  expect(() => api.createPagewire(options)).toThrow(cause);
});

test('a part that can not start fails every call, and leaves nothing listening', async () => {
  const pagewire = startPagewire({ serve: {}, relay: { origins: ['*'] }, port: 0 });
  await expect(pagewire.tools()).rejects.toThrow('no wildcard');
  await expect(pagewire.ready).rejects.toMatchObject({ code: 'invalid_input' });
});

test('timeoutMs: Infinity waits', async () => {
  const site = await startSite();
  onTestFinished(site.close);
  const pagewire = startPagewire({ timeoutMs: Infinity });
  await pagewire.open(site.page(native(tool('slow', '() => new Promise((done) => setTimeout(done, 100, 1))'))));
  expect(await pagewire.call('slow')).toEqual({ status: 'completed', output: 1 });
});

test.each([
  ['its address is asked for', 'http', 'request'],
  ['the socket is being opened', 'ws', 'upgrade'],
  ['the browser is being set up', 'ws', 'command'],
])('close() while %s leaves no socket open', async (_, scheme, stage) => {
  // Stands for a browser that lets pagewire get this far, and then says nothing.
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  if (stage === 'command')
    new WebSocketServer({ server }).on('connection', (socket, request) =>
      socket.once('message', () => server.emit(stage, request)),
    );
  const pagewire = api.createPagewire({ cdp: [`${scheme}://127.0.0.1:${server.address().port}`] });
  const opening = pagewire.open('http://localhost/').catch(({ code }) => code);
  const [{ socket }] = await once(server, stage);
  socket.on('error', () => {}).resume();
  await pagewire.close();
  expect(await opening).toBe('unavailable');
  await expect.poll(() => socket.readableEnded || socket.destroyed, { timeout: 5000 }).toBe(true);
});

test("a stack trace names pagewire's functions, and with source maps their files", async () => {
  const code = `import { createPagewire } from 'pagewire';
    try { createPagewire({ policy: { confirm: 1 } }); } catch ({ stack }) { console.log(stack); }`;
  const trace = (...flags) => execFileSync(process.execPath, [...flags, '--input-type=module', '-e', code]).toString();
  expect(trace()).toMatch(/at parsePolicy .*\n.*at createHost /);
  expect(trace('--enable-source-maps')).toMatch(/src.hub.policy\.ts:\d+/);
});
