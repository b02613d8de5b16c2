import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../../support/chromium.js';
import { native, ownRegistry, script, tool } from '../../support/pages.js';
import { connectMcp, runPagewire } from '../../support/pagewire.js';
import { startSite } from '../../support/site.js';
import { temporaryFolder } from '../../support/temporary-folder.js';

const site = await startSite();
const browser = await launchChromium({ webmcp: true });
const { port } = new URL(browser.wsEndpoint());
afterAll(async () => {
  await browser.close();
  site.close();
});

async function usersTab(html) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(site.page(html));
  return page;
}

async function attach(...flags) {
  const mcp = await connectMcp(flags, { browserFlags: [] });
  onTestFinished(mcp.close);
  return mcp;
}

/** Stands for a fleet's gateway: it wants a key, and counts the sockets that it lets through. */
async function startGateway(key) {
  const sockets = [];
  const upstreams = [];
  const server = createServer(async (client) => {
    const [head] = await once(
      client.on('error', () => {}),
      'data',
    );
    if (!String(head).includes(key)) return void client.end('HTTP/1.1 401 Unauthorized\r\ncontent-length: 0\r\n\r\n');
    if (/upgrade: websocket/i.test(head)) sockets.push(client);
    const upstream = connect(port, '127.0.0.1').on('error', () => {});
    upstreams.push(upstream);
    upstream.write(head);
    client
      .on('close', () => upstream.destroy())
      .pipe(upstream)
      .pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  /** Keeps the browser's messages back until pagewire next sends one, as on a slow link. */
  function lag() {
    for (const upstream of upstreams) upstream.pause();
    sockets.at(-1).once('data', () => upstreams.map((upstream) => upstream.resume()));
  }
  return { host: `127.0.0.1:${server.address().port}`, sockets, lag };
}

test('tabs and frames that were there before are listed, and are left as they were', async () => {
  const frames = [site.page(native(tool('near'))), site.page(native(tool('far')), site.otherSite)];
  const page = await usersTab(
    native(tool('top')) +
      ownRegistry(tool('own')) +
      frames.map((src) => `<iframe allow="tools" src="${src}"></iframe>`).join(''),
  );
  await page.evaluate('window.unsaved = 1');
  const before = (await browser.pages()).length;
  const mcp = await attach('--cdp', port);
  // The first list waits a second at most, which a busy machine can outlast.
  await expect.poll(mcp.names).toEqual(['far', 'near', 'own', 'top']);
  for (const name of await mcp.names()) expect(await mcp.text(name)).toBe(`${name} ran`);

  await mcp.open(site.page(native(tool('opened'))));
  expect(await mcp.text('opened')).toBe('opened ran');
  await mcp.close();
  await expect.poll(async () => (await browser.pages()).length).toBe(before);
  expect(await page.evaluate('unsaved')).toBe(1);
});

test('a tab that the user opens later is listed, and calls go to the one in front', async () => {
  const mcp = await attach('--cdp', browser.wsEndpoint());
  await mcp.names();
  const first = await usersTab(native(tool('who', `() => 'first'`)));
  await usersTab(native(tool('who', `() => 'second'`)));
  await expect.poll(() => mcp.text('who')).toBe('second');
  await first.bringToFront();
  await expect.poll(() => mcp.text('who')).toBe('first');
});

test('a tab that never answers does not hold up the others', async () => {
  await usersTab(native(tool('awake')));
  const stuck = await browser.newPage();
  onTestFinished(() => stuck.close());
  await stuck.goto(site.page(native(tool('asleep')), site.otherSite));
  const session = await stuck.createCDPSession();
  await session.send('Page.setWebLifecycleState', { state: 'frozen' });
  void session.send('Runtime.evaluate', { expression: 'for (;;);' }).catch(() => {});
  const mcp = await attach('--cdp', port);
  await expect.poll(() => mcp.text('awake')).toBe('awake ran');
});

test("a dialog that the user's own tab shows is left for them, also when word of it comes after the call", async () => {
  const gateway = await startGateway('');
  const page = await usersTab(native(tool('work')));
  const mcp = await attach('--cdp', gateway.host, '--accept-dialogs');
  await expect.poll(mcp.names).toEqual(['work']);
  gateway.lag();
  const shown = new Promise((resolve) => page.once('dialog', resolve));
  const answer = page.evaluate(`confirm('Sure?')`);
  const dialog = await shown;
  expect(await mcp.text('work')).toMatch(/^unavailable.*dialog is open/);
  expect(await mcp.text('work')).toMatch(/^unavailable.*dialog is open/);
  await dialog.dismiss();
  expect(await answer).toBe(false);
});

test('a header gets past a gateway, one connection is shared, and a dropped one is made again', async () => {
  const gateway = await startGateway('Bearer sesame');
  await usersTab(
    script('var runs = 0;') + native(tool('hang', '() => new Promise(() => runs++)'), tool('runs', '() => runs')),
  );
  const mcp = await attach(
    '--cdp',
    `http://${gateway.host}/`,
    '--cdp',
    gateway.host,
    '--cdp-header',
    'Authorization: Bearer sesame',
  );
  const answer = mcp.text('hang');
  await Promise.all([mcp.call('webmcp_list_pages'), mcp.call('webmcp_list_tools')]);
  await expect.poll(() => mcp.text('runs')).toBe('1');
  expect(gateway.sockets).toHaveLength(1);

  gateway.sockets[0].destroy();
  expect(await answer).toMatch(/^outcome_unknown/);
  await expect.poll(() => mcp.text('runs')).toBe('1');
});

test('credentials in the URL are sent, and never shown', async () => {
  const gateway = await startGateway(`Basic ${btoa('user:p@ss')}`);
  const url = site.page(native(tool('reached')));
  const run = (password) => runPagewire(['call', url, 'reached', '--cdp', `http://user:${password}@${gateway.host}`]);
  expect(await run('p%40ss')).toMatchObject({ code: 0, stdout: 'reached ran\n' });
  const { code, stderr } = await run('mistaken');
  expect(code).toBe(3);
  expect(stderr).toMatch(/HTTP 401.*--cdp-header/);
  expect(stderr).not.toContain('mistaken');
});

test('--profile keeps a login', async () => {
  const profile = temporaryFolder();
  const url = site.page(
    native(
      tool('visit', `() => { const seen = document.cookie; document.cookie = 'in=1; max-age=600'; return [seen]; }`),
    ),
  );
  for (const seen of ['', 'in=1']) {
    const mcp = await connectMcp([url, '--profile', profile]);
    expect(await mcp.text('visit')).toBe(`["${seen}"]`);
    await mcp.close();
  }
});

test('a tool whose hint may have been lost needs a yes, and one that was seen being registered does not', async () => {
  const page = await usersTab(
    script('const ran = [];') +
      native(
        tool('wipe', `() => ran.push('wipe')`, 'annotations: { destructiveHint: true }'),
        tool('look', undefined, 'annotations: { readOnlyHint: true }'),
      ),
  );
  const mcp = await attach('--cdp', port, '--confirm', 'consequential');
  expect(await mcp.text('wipe')).toMatch(/^denied: .*nobody to ask/);
  expect(await mcp.text('look')).toBe('look ran');

  const later = [tool('plain'), tool('erase', `() => ran.push('erase')`, 'annotations: { destructiveHint: true }')];
  for (const each of later) await page.evaluate(`document.modelContext.registerTool(${each})`);
  await expect.poll(mcp.names).toEqual(['erase', 'look', 'plain', 'wipe']);
  expect(await mcp.said('plain')).toBe('plain ran');
  expect(await mcp.text('erase')).toMatch(/^denied/);
  expect(await page.evaluate('ran')).toEqual([]);
});

test("without a flag that needs it, registerTool in the user's browser is left alone", async () => {
  const mcp = await attach('--cdp', port);
  await mcp.open(
    site.page(native(tool('print', '() => Function.prototype.toString.call(ModelContext.prototype.registerTool)'))),
  );
  expect(await mcp.text('print')).toBe('function registerTool() { [native code] }');
});
