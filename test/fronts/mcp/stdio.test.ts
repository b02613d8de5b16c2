import { readdirSync } from 'node:fs';
import { Client as FirstClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { BUILT_IN_TOOLS } from '../../../src/tools/built-in/index.js';
import { native, script, tool } from '../../support/pages.js';
import { BIN, BROWSER_FLAGS, connectMcp, textOf } from '../../support/pagewire.js';
import { startSite } from '../../support/site.js';
import { temporaryFolder } from '../../support/temporary-folder.js';

const site = await startSite();
afterAll(site.close);
/** test/released.test.ts holds their names. Saving is not offered without a folder. */
const BUILT_INS = BUILT_IN_TOOLS.map(({ name }) => name).filter((name) => name !== 'webmcp_save_tool');
const twenty = Array.from({ length: 20 }, (_, n) => tool(`t${n}`));

async function connect(...options) {
  const mcp = await connectMcp(...options);
  onTestFinished(mcp.close);
  return mcp;
}

async function firstClient(onChange) {
  const client = new FirstClient({ name: 'test', version: '1' });
  client.setNotificationHandler(ToolListChangedNotificationSchema, onChange);
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp', ...BROWSER_FLAGS] }));
  onTestFinished(() => client.close());
  return client;
}

const secondClient = (options) => async (onChanged) => {
  const listChanged = { tools: { onChanged, autoRefresh: false, debounceMs: 0 } };
  return (await connect([], { clientOptions: { ...options, listChanged } })).client;
};

test.each([
  ['1.x', firstClient],
  ['2.x', secondClient({})],
  ['2.x on the newest revision', secondClient({ versionNegotiation: { mode: 'auto' } })],
])('the %s client gets instructions, one list change for a page, and calls', async (_, start) => {
  let changes = 0;
  const client = await start(() => void changes++);
  expect(client.getInstructions()).toContain('webmcp_open_page');
  await client.callTool({ name: 'webmcp_open_page', arguments: { url: site.page(native(...twenty)) } });
  await expect.poll(() => changes).toBe(1);
  const { tools } = await client.listTools();
  expect(tools).toHaveLength(BUILT_INS.length + twenty.length);
  expect(tools.find(({ name }) => name === 't7').description).toContain('About t7.');
  expect(textOf(await client.callTool({ name: 't7' }))).toBe('t7 ran');
  expect(changes).toBe(1);
});

test('no browser starts before one is needed', async () => {
  const folder = temporaryFolder();
  const mcp = await connect([], { env: { TMPDIR: folder } });
  expect((await mcp.client.listTools()).tools.map(({ name }) => name)).toEqual(BUILT_INS);
  expect(await mcp.text('webmcp_list_pages')).toBe('{"pages":[]}');
  expect(readdirSync(folder)).toEqual([]);
});

test('with --no-direct-tools everything is reached through the built-in tools', async () => {
  const mcp = await connect(['--no-direct-tools', site.page(native(tool('echo', '(input) => input'), tool('other')))]);
  expect(await mcp.tools()).toEqual([]);
  const { structuredContent } = await mcp.call('webmcp_list_tools', { query: 'ECHO' });
  expect(structuredContent.tools).toMatchObject([{ name: 'echo', page: 1 }]);
  expect(await mcp.text('webmcp_call_tool', { name: 'echo', arguments: { a: 1 } })).toBe('{"a":1}');
  expect(await mcp.text('webmcp_call_tool', { name: 'echo', arguments: '{"a":1}', page: '1' })).toBe('{"a":1}');
  expect(await mcp.text('webmcp_call_tool', { name: 'echo', page: 9 })).toMatch(/^unknown_page/);
  expect(await mcp.text('webmcp_call_tool', {})).toMatch(/^invalid_input.*"name"/);
});

test('a long list comes in parts that add up', async () => {
  const crowd = script(
    `for (let n = 0; n < 600; n++) document.modelContext.registerTool({ name: 'c' + n, description: 'x'.repeat(99), execute() {} });`,
  );
  const mcp = await connect([site.page(crowd)]);
  const names = [];
  for (let more = true; more; ) {
    const part = (await mcp.call('webmcp_list_tools', { offset: names.length })).structuredContent;
    expect(part.tools.length).toBeLessThan(600);
    names.push(...part.tools.map(({ name }) => name));
    more = part.more;
  }
  expect(names.sort()).toEqual(await mcp.names());
});

test('an agent may open only http(s), unless the user allows more', async () => {
  const strict = await connect();
  for (const url of [
    'file:///page.html',
    'chrome://version',
    'javascript:alert(1)',
    'data:text/html,a',
    ' VIEW-SOURCE:http://localhost',
  ])
    expect(await strict.text('webmcp_open_page', { url })).toMatch(/^denied.*--allow-scheme/);
  const lax = await connect(['--allow-scheme', 'DATA:']);
  expect((await lax.open('data:text/html,<title>Allowed</title>')).structuredContent.title).toBe('Allowed');
});

test('a missing browser is an answer that names the fix, and the server goes on', async () => {
  const mcp = await connect([], { browserFlags: ['--browser', '/no/such/browser'] });
  expect(await mcp.text('webmcp_open_page', { url: site.origin })).toMatch(/^unavailable.*--browser/);
  expect(await mcp.text('webmcp_list_pages')).toBe('{"pages":[]}');
});
