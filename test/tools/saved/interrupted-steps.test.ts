// What a caller is told of its steps when time runs out or the tab goes, and of a call that was never sent.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratchFolder } from '../../apps/playground/support.js';
import { counted } from '../../automation/calls.js';
import { click, fill, wait } from '../../automation/steps.js';
import { launchChromium } from '../../support/chromium.js';
import { native, tool } from '../../support/pages.js';
import { textOf } from '../../support/pagewire.js';
import { startServe } from '../../support/serve.js';
import { startSite } from '../../support/site.js';
import { fileOf, takes, write } from './support.js';

const folder = scratchFolder();
let site, browser, server, client;
beforeAll(async () => {
  [site, browser] = await Promise.all([startSite(), launchChromium({ webmcp: true })]);
  const browserFlags = ['--cdp', browser.wsEndpoint()];
  server = await startServe(['--site-tools', folder, '--page-access', 'act'], { browserFlags });
  client = await server.connect();
});
afterAll(async () => {
  await server.close();
  await browser.close();
  site.close();
});

const STEPS = [click('Pay'), click('Pay'), wait('Receipt'), click('Pay'), click('Pay')];
const PATIENCE = { timeout: 10_000 };
const act = async (page, steps) => textOf(await client.callTool({ name: 'webmcp_act', arguments: { page, steps } }));

/** Opens a page whose button tells the site of each click. */
async function openShop(more = '') {
  const { url: payUrl, requests: payments } = counted(site);
  const url = site.page(`<input aria-label="Note"><button onclick="fetch('${payUrl}')">Pay</button>${more}`);
  const page = (await server.open(url)).page.tab_id;
  const save = (name, steps) => write(folder, `${name}.json`, fileOf(name, url, steps, { inputSchema: takes('note') }));
  return { page, save, payments, tab: (await browser.pages()).find((tab) => tab.url() === url) };
}

test('a saved tool that runs out of time says which steps ran, and leaves out those that it skipped', async () => {
  const { save, payments } = await openShop();
  save('pay', [click('Pay'), fill('Note', '{{note}}'), ...STEPS.slice(1)]);
  expect((await server.invoke('pay', {}, { timeout_sec: 4 })).body).toMatchObject({
    code: 'outcome_unknown',
    message: 'The time limit of 4 s was reached during step 4 of 6 (wait). Steps 1, 3 ran. Steps 5 to 6 did not run.',
  });
  expect(payments).toHaveLength(2);
});

test('time that runs out while the page answers a step counts that step as run', async () => {
  const { save } = await openShop(`<button onclick="fetch('${site.page(() => {})}').then(Object)">Send</button>`);
  save('send', [click('Send'), click('Pay')]);
  const answer = JSON.stringify((await server.invoke('send', {}, { timeout_sec: 3 })).body);
  expect(answer).toMatch(/after step 1 of 2 \(click \\"Send\\"\).*Step 1 ran\. Step 2 did not run\./);
});

test.each([
  ['closes', (tab) => tab.close()],
  ['crashes', async (tab) => void Promise.allSettled([(await tab.createCDPSession()).send('Page.crash')])],
])('a tab that %s ends the steps with an account of them', async (_, end) => {
  const { page, tab, payments } = await openShop();
  const answer = act(page, STEPS);
  await expect.poll(() => payments, PATIENCE).toHaveLength(2);
  await end(tab);
  const text = await answer;
  // The tab may go just before the wait begins.
  expect(text).toMatch(/^Step [23] of 5 /);
  expect(text).toMatch(/\nSteps? 1( to 2)? ran\. Steps [34] to 5 did not run\./);
  await server.request('DELETE', `/webmcp/pages/${page}`);
});

test('a call that times out behind another did not run', async () => {
  const { page, save, tab, payments } = await openShop();
  save('again', [click('Pay')]);
  const first = act(page, [click('Pay'), wait('Receipt')]);
  await expect.poll(() => payments, PATIENCE).toHaveLength(1);
  const { status, body } = await server.invoke('again', {}, { timeout_sec: 1 });
  expect(body.message).toContain('waited for an earlier call in its tab, so it did not run');
  expect(status).toBe(502);
  await tab.evaluate('document.body.append("Receipt")');
  await first;
  expect(await act(page, [wait('Receipt')])).toContain('Done.');
  expect(payments).toHaveLength(1);
});

test("a page's tool is not sent into a navigation that waits for its server", async () => {
  const { url: runUrl, requests: runs } = counted(site);
  const { tab } = await openShop(native(tool('ship', `async () => void (await fetch('${runUrl}'))`)));
  const call = { tool_ref: await server.refOf('ship'), input: {} };
  let answer;
  await tab.evaluate(`location = '${site.page((_, response) => (answer = () => response.writeHead(204).end()))}'`);
  await expect.poll(() => answer).toBeDefined();
  expect((await server.request('POST', '/webmcp/invoke', { ...call, timeout_sec: 1 })).body.message).toContain(
    'did not run',
  );
  answer();
  expect((await server.request('POST', '/webmcp/invoke', call)).body.status).toBe('completed');
  expect(runs).toHaveLength(1);
});
