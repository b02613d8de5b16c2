// A call of a tool whose file is broken names the file and its fault.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratchFolder } from '../../apps/playground/support.js';
import { BROWSER_FLAGS, runPagewire, textOf } from '../../support/pagewire.js';
import { startServe } from '../../support/serve.js';
import { startSite } from '../../support/site.js';
import { toolFile } from '../custom/sandbox-support.js';
import { fileOf, write } from '../saved/support.js';

const folder = scratchFolder();
let site, url, server, client;

beforeAll(async () => {
  site = await startSite();
  url = site.page('Home');
  // More broken files than a page's hints name.
  for (const letter of 'abcdef') write(folder, `${letter}.json`, '{');
  write(folder, 'moved.json', JSON.stringify(fileOf('cut_short', url, []), null, 2).slice(0, -2));
  write(folder, 'no_target.json', fileOf('no_target', url, [{ do: 'click' }]));
  write(folder, 'shop/script.js', toolFile({ name: 'unclosed', patterns: '["*://*/*"]', execute: 'execute: () => {' }));
  write(folder, 'was_whole.json', fileOf('was_whole', url, []));
  server = await startServe(['--site-tools', folder, url]);
  client = await server.connect();
});
afterAll(async () => {
  await server.close();
  site.close();
});

test.each([
  ['cut_short', /moved\.json:\d+:\d+: /],
  ['no_target', /no_target\.json:\d+:\d+: Step 1 \(click\) needs a target/],
  ['unclosed', /script\.js: Line 3: Syntax error/],
])('over MCP: %s', async (name, fault) => {
  for (const request of [{ name }, { name: 'webmcp_call_tool', arguments: { name } }]) {
    const result = await client.callTool(request);
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringMatching(fault)]);
    expect(textOf(result)).not.toContain('a.json');
  }
});

test('a name that no file has is still unknown', async () => {
  await expect(client.callTool({ name: 'never_there' })).rejects.toThrow('never was');
});

test('over REST, by the reference that the tool had', async () => {
  const tool_ref = await server.refOf('was_whole');
  write(folder, 'was_whole.json', { ...fileOf('was_whole', url, []), stepz: [] });
  expect(await server.refOf('was_whole')).toBeUndefined();
  const { status, body } = await server.request('POST', '/webmcp/invoke', { tool_ref, input: {} });
  expect([status, body.message]).toEqual([404, expect.stringMatching(/was_whole\.json:.*stepz/)]);
});

test('in a terminal', async () => {
  const { code, stderr } = await runPagewire([
    'call',
    url,
    'no_target',
    '--site-tools',
    folder,
    '--wait',
    '0',
    ...BROWSER_FLAGS,
  ]);
  expect(code).not.toBe(0);
  expect(stderr).toMatch(/"no_target" was not called: its file is broken.*no_target\.json:.*needs a target/);
});
