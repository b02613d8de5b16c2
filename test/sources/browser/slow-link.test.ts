import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { attachBrowser } from '../../../src/sources/browser/attach.js';
import { add, namesIn, slow } from '../../hub/answers/support.js';
import { launchChromium } from '../../support/chromium.js';
import { native, script, tool } from '../../support/pages.js';
import { connectMcp } from '../../support/pagewire.js';
import { startSite } from '../../support/site.js';

const [site, browser] = await Promise.all([startSite(), launchChromium({ webmcp: true })]);
afterAll(() => browser.close().then(site.close));

const HEARTBEAT_MS = 15_000;
const SIZE = 4_000_000;

/** A way to the browser that takes all that it is given. What goes the way of `link.slow` waits for `carry`. */
async function startLink() {
  const endpoint = new URL(browser.wsEndpoint());
  const { port } = endpoint;
  const link = { endpoint, slow: '', waiting: Buffer.alloc(0), bytesBack: 0 };
  const server = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    const ends = { back: [far, near], out: [near, far] };
    for (const [way, [from, to]] of Object.entries(ends)) {
      from.on('error', () => {}).on('close', () => to.destroy());
      from.on('data', (bytes) => {
        if (way === link.slow) link.waiting = Buffer.concat([link.waiting, bytes]);
        else to.write(bytes, () => (link.bytesBack += way === 'back' ? bytes.length : 0));
      });
    }
    link.cut = () => near.destroy();
    link.carry = (size) => {
      const bytes = link.waiting.subarray(0, size);
      link.waiting = link.waiting.subarray(size);
      ends[link.slow][1].write(bytes, () => (link.bytesBack += link.slow === 'back' ? bytes.length : 0));
    };
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  endpoint.port = server.address().port;
  return link;
}

/** A session of an empty tab, whose heartbeat goes by the test's clock. */
async function sessionOver(link) {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const connection = await attachBrowser(link.endpoint, undefined, new AbortController().signal);
  onTestFinished(() => {
    connection.close();
    vi.useRealTimers();
  });
  const { root } = connection;
  const { targetId } = (await root.send('Target.getTargets')).targetInfos.find(({ type }) => type === 'page');
  return connection.createSession(
    (await root.send('Target.attachToTarget', { targetId, flatten: true })).sessionId,
    root,
  );
}

test.each([
  { what: 'a result', way: 'back', expression: `'e'.repeat(${SIZE})`, value: 'e'.repeat(SIZE) },
  { what: 'an input', way: 'out', expression: `'${'é'.repeat(SIZE / 2)}' === 'é'.repeat(${SIZE / 2})`, value: true },
])('$what of 4 MB arrives whole, however many heartbeats it takes', async ({ way, expression, value }) => {
  const link = await startLink();
  const session = await sessionOver(link);
  link.slow = way;
  const reply = session.sendMayFail('Runtime.evaluate', { expression });
  while (link.waiting.length < SIZE) await sleep(5);
  for (let beats = 0; beats < 6 && !session.hasEnded; beats++) {
    const { bytesBack } = link;
    link.carry(SIZE / 8);
    for (let turns = 0; link.bytesBack === bytesBack && turns < 2000; turns++) await sleep(5);
    // pagewire's end reads in the next turn of this loop.
    await sleep(20);
    vi.advanceTimersByTime(HEARTBEAT_MS);
  }
  link.carry(Infinity);
  link.slow = '';
  expect((await reply)?.result.value === value).toBe(true);
});

test('a link that carries nothing is given up', async () => {
  const link = await startLink();
  const session = await sessionOver(link);
  link.slow = 'back';
  const reply = session.send('Runtime.evaluate', { expression: '1' });
  vi.advanceTimersByTime(2 * HEARTBEAT_MS);
  await expect(reply).rejects.toThrow('The connection to the browser was lost');
});

test.each([
  ['after a new connection', true],
  ['when the connection is still down', false],
])("pagewire's tab is closed at the end %s, and the user's is not", async (_, reconnects) => {
  const link = await startLink();
  const [ours, theirs] = [site.page(native(tool('hang', '() => new Promise(() => {})'))), site.page('Mine')];
  await (await browser.newPage()).goto(theirs);
  const mcp = await connectMcp(['--cdp', link.endpoint.href], { browserFlags: [] });
  onTestFinished(mcp.close);
  await mcp.open(ours);
  const answer = mcp.text('hang');
  await mcp.names();
  link.cut();
  expect(await answer).toMatch(/^outcome_unknown/);
  if (reconnects) await expect.poll(() => mcp.text('webmcp_list_pages')).toContain(ours);
  await mcp.close();
  const urls = () => browser.targets().map((target) => target.url());
  await expect.poll(urls).not.toContain(ours);
  expect(urls()).toContain(theirs);
});

test("a page's first request is waited for, although its new tab was slow to take commands", async () => {
  const watcher = await browser.target().createCDPSession();
  onTestFinished(() => watcher.detach());
  const mcp = await connectMcp(['--cdp', browser.wsEndpoint()], { browserFlags: [] });
  onTestFinished(mcp.close);
  await mcp.names();
  await watcher.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
  watcher.on('sessionattached', async (tab) => {
    const expression = 'setInterval(() => { for (const end = Date.now() + 150; Date.now() < end; ); })';
    await Promise.allSettled([
      tab.send('Runtime.evaluate', { expression }),
      tab.send('Runtime.runIfWaitingForDebugger'),
    ]);
  });
  const data = site.page(slow(800, 'application/json', '{}'));
  const url = site.page(script(`onload = () => fetch('${data}').then(() => { ${add('late')} })`));
  expect(namesIn((await mcp.open(url)).structuredContent)).toEqual(['late']);
});
