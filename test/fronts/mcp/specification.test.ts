import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { native, tool } from '../../support/pages.js';
import { textOf } from '../../support/pagewire.js';
import { MCP_CLIENTS, startServe } from '../../support/serve.js';
import { startSite } from '../../support/site.js';

const INVALID_PARAMS = { code: -32602 };
let site, server;
beforeAll(async () => {
  site = await startSite();
  server = await startServe([site.page(native(tool('rows', '() => ({ content: [], structuredContent: [1, 2] })')))]);
});
afterAll(async () => {
  await server.close();
  site.close();
});

describe.each(Object.keys(MCP_CLIENTS))('the %s client', (kind) => {
  test('gets a protocol error for a name that never was, and a result for one that has gone', async () => {
    const client = await server.connect(kind);
    await expect(client.callTool({ name: 'never' })).rejects.toMatchObject(INVALID_PARAMS);
    const { page } = await server.open(site.page(native(tool('brief'))));
    await server.request('DELETE', `/webmcp/pages/${page.tab_id}`);
    for (const request of [{ name: 'brief' }, { name: 'webmcp_call_tool', arguments: { name: 'never' } }])
      expect(textOf(await client.callTool(request))).toMatch(/^unknown_tool/);
  });

  test('is refused a cursor that it was never given', async () => {
    await expect((await server.connect(kind)).listTools({ cursor: 'page-2' })).rejects.toMatchObject(INVALID_PARAMS);
  });

  test('gets structuredContent in the shape of its revision', async () => {
    const result = await (await server.connect(kind)).callTool({ name: 'rows' });
    expect(result.structuredContent).toEqual(kind.includes('negotiating') ? [1, 2] : { result: [1, 2] });
    expect(textOf(result)).toBe('[1,2]');
  });
});

test('every connection gets the same list, whichever opened the pages', async () => {
  const [opener, other] = [
    await server.connect('2.x negotiating'),
    await server.connect('2.x negotiating', { capabilities: { elicitation: {} } }),
  ];
  await opener.callTool({ name: 'webmcp_open_page', arguments: { url: site.page(native(tool('shared'))) } });
  const { tools } = await other.listTools();
  expect(tools.map(({ name }) => name)).toContain('shared');
  expect((await opener.listTools()).tools).toEqual(tools);
});
