import { afterAll, beforeAll, expect, test } from 'vitest';
import { BROWSER_FLAGS, connectMcp, runPagewire } from '../support/pagewire.js';
import { startSite } from '../support/site.js';

const inputSchema = {
  type: 'object',
  properties: {
    minutes: { type: 'integer', enum: [15, 45] },
    pin: { type: 'string', pattern: '^(?!0)\\d+$' },
    room: { type: 'object', properties: { floor: { type: 'integer' } } },
  },
};
let site, url, mcp;

beforeAll(async () => {
  site = await startSite();
  url = site.page(`<script>document.modelContext.registerTool({
    name: 'reserve', description: 'Reserves.', inputSchema: ${JSON.stringify(inputSchema)}, execute: (input) => input,
  })</script>`);
  mcp = await connectMcp([url]);
});
afterAll(async () => {
  await mcp.close();
  site.close();
});

test('an MCP client gets rules in words, and is held to them', async () => {
  const [{ inputSchema: listed }] = await mcp.tools();
  expect(listed.properties.minutes).toEqual({ type: 'integer', description: 'Must be one of 15, 45' });
  expect(await mcp.text('reserve', { pin: '012' })).toContain('pin: must match the pattern ^(?!0)\\d+$, but is "012"');
});

test('over MCP, arguments are read as meant, also through webmcp_call_tool', async () => {
  const input = { minutes: null, pin: '', room: '{"floor": 3}' };
  expect(await mcp.text('reserve', input)).toBe('{"room":{"floor":3}}');
  expect(await mcp.text('webmcp_call_tool', { name: 'reserve', arguments: input })).toBe('{"room":{"floor":3}}');
});

test('the command line shows the choices, and stays strict', async () => {
  expect((await runPagewire(['list', url, ...BROWSER_FLAGS])).stdout).toContain('minutes?: 15 | 45\n');
  const { stderr } = await runPagewire(['call', url, 'reserve', '{"minutes": null}', ...BROWSER_FLAGS]);
  expect(stderr).toContain('minutes: must be an integer, but is null');
});
