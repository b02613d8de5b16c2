// Which tools of page access an agent gets, and what the rules on tools, files and schemes leave it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { createPagewire } from '../../dist/index.js';
import { fakeTab, SHOP } from '../sources/relay/support.js';
import { launchChromium } from '../support/chromium.js';
import { connectMcp, runPagewire, textOf } from '../support/pagewire.js';
import { startServe } from '../support/serve.js';
import { startSite } from '../support/site.js';
import { temporaryFolder } from '../support/temporary-folder.js';
import { click, counted, DEBUG_INPUTS, DEBUG_TOOLS, TOOLS } from './calls.js';

const site = await startSite();
afterAll(site.close);
const READING = ['webmcp_read_page', 'webmcp_screenshot', 'webmcp_read_console'];
const without = (name) => TOOLS.filter((each) => each !== name);

async function connect(...options) {
  const mcp = await connectMcp(...options);
  onTestFinished(mcp.close);
  return mcp;
}

describe('--page-access', () => {
  test.each([
    ['', TOOLS],
    ['--allow-site example.com', TOOLS],
    ['--confirm never', TOOLS],
    ['--allow-tool search', [], '--page-access'],
    ['--deny-tool buy', [], '--page-access'],
    ['--read-only', [], /--page-access|--read-only/],
    ['--confirm consequential', [], '--page-access'],
    ['--confirm always', [], '--page-access'],
    ['--profile FOLDER', [], '--page-access'],
    ['--browser-arg=--user-data-dir=FOLDER', [], '--page-access'],
    ['--cdp CLOSED', [], '--page-access'],
    ['--relay --port 0', [], '--page-access'],
    ['--page-access none', [], '--page-access'],
    ['--page-access READ', READING, '--page-access'],
    ['--page-access act --profile FOLDER --allow-tool search', TOOLS],
    ['--page-access act --read-only', READING, '--read-only'],
    ['--page-access act --deny-tool webmcp_act,*_page', without('webmcp_act'), '--deny-tool'],
  ])('with "%s" the tools are %j', async (line, offered, flag) => {
    const values = { FOLDER: temporaryFolder(), CLOSED: site.origin };
    const flags = line.split(' ').filter(Boolean);
    const { client, text } = await connect(flags.map((each) => each.replace(/FOLDER|CLOSED/, (name) => values[name])));
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name).filter((name) => TOOLS.includes(name))).toEqual(offered);
    expect(client.getInstructions().includes('webmcp_read_page')).toBe(offered.length > 0);
    for (const name of TOOLS.filter((each) => !offered.includes(each))) {
      for (const answer of [await text(name), await text('webmcp_call_tool', { name })]) {
        expect(answer).toMatch(/^denied: /);
        expect(answer).toMatch(flag);
      }
    }
  });

  test('the default list, which every request to a model carries, has fewer than 9,000 characters', async () => {
    const { tools } = await (await connect()).client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining([...TOOLS, ...DEBUG_TOOLS, 'webmcp_emulate']));
    expect(JSON.stringify(tools).length).toBeLessThan(9000);
  });

  test.each([
    [{}, 'unknown_page'],
    [{ policy: { allowSites: ['example.com'], denyTools: [] } }, 'unknown_page'],
    [{ policy: { readOnly: true } }, 'denied'],
    [{ policy: { pageAccess: 'none' } }, 'denied'],
    [{ relay: {}, port: 0 }, 'denied'],
    [{ policy: { readOnly: true, pageAccess: 'read' } }, 'unknown_page'],
  ])('a program with %j and no page is told %s', async (options, code) => {
    const pagewire = createPagewire(options);
    onTestFinished(pagewire.close);
    await expect(pagewire.call('webmcp_read_page')).rejects.toMatchObject({ code });
  });

  test('a level or a folder that does not exist is refused at the start', async () => {
    expect(() => createPagewire({ policy: { pageAccess: true } })).toThrow('Choose from none, read, act');
    const [level, folder] = await Promise.all([
      runPagewire(['mcp', '--page-access', 'all']),
      runPagewire(['mcp', '--allow-upload', join(temporaryFolder(), 'missing')]),
    ]);
    expect(level).toMatchObject({ code: 2, stderr: expect.stringContaining('none, read, act') });
    expect(folder).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no folder') });
  });

  test('a page without tools names the flag, and is left as it is', async () => {
    const order = counted(site);
    const { open, text } = await connect(['--deny-tool', 'buy']);
    const opened = textOf(await open(site.page(`Private <a href="${order.url}">Buy</a>`)));
    const answers = [
      opened,
      await text('webmcp_list_tools'),
      await text('webmcp_list_tools', { page: 1 }),
      await text('webmcp_read_page'),
      await text('webmcp_act', { steps: [click('Buy')] }),
      await text('webmcp_navigate', { to: order.url }),
    ];
    for (const answer of answers) expect(answer).toContain('--page-access');
    expect(answers.join()).not.toMatch(/Private|webmcp_read_page/);
    expect(order.requests).toEqual([]);
  });
});

test('files, scripts and the pages of the browser stay out of reach', async () => {
  const folder = temporaryFolder();
  const [start, uploads] = [join(folder, 'start.html'), join(folder, 'uploads')];
  mkdirSync(uploads);
  writeFileSync(join(uploads, 'cv.txt'), 'Mine');
  writeFileSync(join(folder, 'private.txt'), 'Private');
  writeFileSync(
    start,
    `<a href="./">Folder</a> <input type=file aria-label=File onchange="document.body.append('Got ' + files[0].name)">`,
  );
  const { text } = await connect([start, '--allow-upload', uploads]);
  const upload = (value) => text('webmcp_act', { steps: [{ do: 'upload', target: 'File', value }] });
  for (const outside of ['../private.txt', join(folder, 'private.txt')])
    expect(await upload(outside)).toMatch(/failed.*--allow-upload/);
  expect(await upload('cv.txt')).toContain('Got cv.txt');

  const file = pathToFileURL(join(folder, 'private.txt')).href;
  for (const to of [file, `view-source:${file}`, 'javascript:alert(1)', 'chrome://version', 'data:text/html,a'])
    expect(await text('webmcp_navigate', { to })).toMatch(/^denied: .*--allow-scheme/);

  const listing = await text('webmcp_act', { steps: [click('Folder'), click('private.txt')] });
  expect(listing).toMatch(/Step 2 .* failed.*--allow-scheme file/);
  for (const name of READING) expect(await text(name)).toMatch(/^denied: .*--allow-scheme file/);
  expect(await text('webmcp_navigate', { to: 'back' })).toContain('link "Folder"');
  for (const name of DEBUG_TOOLS) expect(await text(name, DEBUG_INPUTS[name])).toMatch(/^denied: .*whatever the flags/);
});

test("the history of the user's tab is no way into the browser's own pages", async () => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const [tab] = await browser.pages();
  await tab.goto('chrome://version');
  await tab.goto(site.page('Shop'));
  const { text } = await connect(['--cdp', browser.wsEndpoint(), '--page-access', 'debug']);
  const answer = await text('webmcp_navigate', { to: 'back' });
  expect(answer).toContain('--allow-scheme chrome');
  expect(answer).not.toContain('Command Line');
  for (const name of ['webmcp_screenshot', ...DEBUG_TOOLS])
    expect(await text(name, DEBUG_INPUTS[name])).toMatch(/^denied: /);
  expect(await text('webmcp_navigate', { to: site.page('Away') })).toContain('Away');
});

describe('a tab that pagewire does not drive says which way of connecting has page access', () => {
  const WAY = /^unavailable: .*a browser that pagewire launched or attached to with --cdp/;

  test('a relayed one, before anybody is asked', async () => {
    const flags = ['--relay', '--allow-origin', SHOP, '--page-access', 'debug', '--confirm', 'always'];
    const server = await startServe(flags);
    onTestFinished(server.close);
    await fakeTab(new URL(server.url).port);
    await expect.poll(server.tools).toHaveLength(1);
    const client = await server.connect();
    for (const name of [...TOOLS, ...DEBUG_TOOLS, 'webmcp_emulate']) {
      const input = { ...DEBUG_INPUTS, webmcp_act: { steps: [click('Buy')] }, webmcp_navigate: { to: 'reload' } }[name];
      const answer = await client.callTool({ name, arguments: input });
      expect(textOf(answer)).toMatch(WAY);
    }
    expect((await server.request('POST', '/webmcp/pages/1/read')).status).toBe(502);
  });
});
