import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import { connectMcp, runPagewire } from '../support/pagewire.js';
import { startSite } from '../support/site.js';

const EXAMPLE = 'examples/link-tools.js';
const PAGE = '<title>News</title><a href="/tea">Green Tea</a><a href="/coffee">Coffee</a>';
const folder = mkdtempSync(join(tmpdir(), 'pagewire inject '));

let site;
beforeAll(async () => {
  site = await startSite();
});
afterAll(() => {
  site.close();
  rmSync(folder, { recursive: true });
});

function saved(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test('runs in matching pages and frames alone, whatever their policy, and again after a reload', async () => {
  const reload = `\uFEFFconst name = 'reload';\r\ndocument.modelContext.registerTool({ name, description: 'R', execute: () => location.reload() }) // end`;
  const mcp = await connectMcp([
    ...['--inject', `localhost=${saved('throws.js', 'throw new Error("This costs only itself")')}`],
    ...['--inject', `localhost=${EXAMPLE}`],
    ...['--inject', `localhost/strict?a=b = ${saved('reload.js', reload)}`],
    ...['--inject', `intranet.test=${EXAMPLE}`],
  ]);
  const toolsAt = async (url) => (await mcp.open(url)).structuredContent.tools.map(({ name }) => name).sort();
  try {
    expect(await toolsAt(site.page(PAGE, site.otherSite))).toEqual([]);
    site.routes.set('/strict', { body: PAGE, headers: { 'content-security-policy': "default-src 'none'" } });
    expect(await toolsAt(`${site.origin}/strict?a=b`)).toEqual(['find_links', 'reload']);
    expect(await mcp.text('reload')).toContain('Tools there now: find_links, reload');
    expect(await mcp.text('find_links', { word: 'tea' })).toContain(
      `[{"text":"Green Tea","url":"${site.origin}/tea"}]`,
    );
    const framing = site.page(`<iframe allow="tools" src="${site.page(PAGE)}"></iframe>`, site.otherSite);
    expect(await toolsAt(framing)).toEqual(['find_links']);
    expect(await toolsAt(site.page(PAGE, site.insecure))).toEqual(['find_links_2']);
  } finally {
    await mcp.close();
  }
});

test('reaches a tab that is already open, in a browser without WebMCP', async () => {
  const browser = await launchChromium();
  await (await browser.newPage()).goto(site.page(PAGE));
  const flags = ['--cdp', browser.wsEndpoint(), '--inject', `${site.origin}/*=${EXAMPLE}`];
  const mcp = await connectMcp(flags, { browserFlags: [] });
  try {
    await expect
      .poll(mcp.tools)
      .toMatchObject([{ name: 'find_links', description: expect.stringContaining('"News"') }]);
    expect(await mcp.text('find_links', { word: 'coffee' })).toContain('/coffee');
  } finally {
    await mcp.close();
    await browser.close();
  }
});

test.each([
  ['tools.js', 'Write it like example.com=tools.js'],
  ['a.test=missing.js', 'no such file'],
  [`a.test=${saved('module.js', '\nimport "x";')}`, 'module.js:2: Cannot use import'],
])('--inject %s is refused before any browser starts', async (typed, words) => {
  expect(await runPagewire(['mcp', '--inject', typed])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(words),
  });
});
