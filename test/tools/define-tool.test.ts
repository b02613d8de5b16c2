// A new built-in tool is a definition and an entry in the list. Every front gets it from there.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { ask } from '../../src/cli/commands/ask.js';
import { call } from '../../src/cli/commands/call.js';
import { createPagewire } from '../../src/index.js';
import { BUILT_IN_TOOLS } from '../../src/tools/built-in/index.js';
import { defineTool } from '../../src/tools/define-tool.js';
import { CHROMIUM, HEADLESS_TEST_FLAGS } from '../support/chromium.js';
import { scriptModel } from '../support/model.js';
import { textOf } from '../support/pagewire.js';
import { startSite } from '../support/site.js';

// The commands run in this process, where the list has the new tools.
const { printed, cleanups } = vi.hoisted(() => ({ printed: [], cleanups: [] }));
vi.mock('../../src/cli/terminal.js', async (original) => ({
  ...(await original()),
  print: (text) => printed.push(text),
  printJson: (value) => printed.push(value),
}));
vi.mock('../../src/cli/exit.js', async (original) => ({
  ...(await original()),
  beforeExit: (cleanup) => cleanups.push(cleanup),
}));
// The worker goes on to other files.
afterAll(() => {
  vi.doUnmock('../../src/cli/terminal.js');
  vi.doUnmock('../../src/cli/exit.js');
});

BUILT_IN_TOOLS.push(
  defineTool({
    name: 'webmcp_count_text',
    description: 'Counts how often a page shows a text.',
    inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    scope: 'tab',
    needs: 'read',
    async handler({ text }, context) {
      const snapshot = await context.automation.snapshot();
      return { status: 'completed', output: `Found ${snapshot.split(text).length - 1}` };
    },
  }),
  defineTool({
    name: 'webmcp_count_tabs',
    description: 'Counts the open tabs.',
    inputSchema: { type: 'object', properties: {} },
    scope: 'hub',
    handler: async (_, { hub }) => ({ status: 'completed', output: `Found ${hub.pages().length}` }),
  }),
);

const site = await startSite();
const address = site.page('<p>tea, tea and tea</p>');
const browser = { headless: true, browser: CHROMIUM };
const flags = { ...browser, browserArg: HEADLESS_TEST_FLAGS, wait: 0 };
const pagewire = createPagewire({ ...browser, browserArgs: HEADLESS_TEST_FLAGS, serve: {}, port: 0 });
const { url, token } = await pagewire.ready;
const page = await pagewire.open(address);
const headers = { authorization: `Bearer ${token}` };
const client = new Client({ name: 'test', version: '1' });
await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }));
afterAll(async () => {
  await client.close();
  await Promise.all([pagewire.close, ...cleanups].map((cleanup) => cleanup()));
  site.close();
});

const CASES = [
  { name: 'webmcp_count_text', input: { text: 'tea' }, path: '/webmcp/pages/{tab_id}/count-text', output: 'Found 3' },
  { name: 'webmcp_count_tabs', input: {}, path: '/webmcp/count-tabs', output: 'Found 1' },
];

describe.each(CASES)('$name', ({ name, input, path, output }) => {
  test('is listed and called over MCP', async () => {
    expect((await client.listTools()).tools.map((tool) => tool.name)).toContain(name);
    expect(textOf(await client.callTool({ name, arguments: input }))).toContain(output);
  });

  test('has a REST route, which the OpenAPI document describes', async () => {
    const { paths } = await (await fetch(`${url}/openapi.json`)).json();
    const { schema } = paths[path].post.requestBody.content['application/json'];
    expect(Object.keys(schema.properties)).toEqual(Object.keys(input));
    const body = JSON.stringify(input);
    const answer = await fetch(url + path.replace('{tab_id}', page.id), { method: 'POST', headers, body });
    expect(await answer.json()).toMatchObject({ status: 'completed', output });
  });

  test('is called from Node, with its input checked', async () => {
    expect((await pagewire.call(name, input)).output).toBe(output);
    await expect(pagewire.call(name, { ...input, stray: 1 })).rejects.toMatchObject({ code: 'invalid_input' });
  });

  test('is ruled out by --deny-tool', async () => {
    const strict = createPagewire({ policy: { denyTools: [name], pageAccess: 'act' } });
    await expect(strict.call(name, input)).rejects.toThrow('--deny-tool');
    await strict.close();
  });

  test('is run by pagewire call', async () => {
    expect(await call(address, name, JSON.stringify(input), flags)).toBe(0);
    expect(printed.splice(0)).toContain(output);
  });
});

test('the model of pagewire ask is offered both, and calls them', async () => {
  const calls = CASES.map(({ name, input }) => ({ name, args: input }));
  const model = scriptModel(site, 'openai', [{ calls }, 'Done.']);
  expect(await ask(address, ['Count'], { ...flags, modelUrl: model.url, model: 'm', json: true })).toBe(0);
  const [first, second] = model.requests;
  expect(first.names).toEqual(expect.arrayContaining(CASES.map(({ name }) => name)));
  expect(second.results.map(({ text }) => text)).toEqual(CASES.map(({ output }) => expect.stringContaining(output)));
});
