import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connectMcp, textOf } from '../../support/pagewire.js';
import { MCP_CLIENTS, startServe } from '../../support/serve.js';
import { COMMON_TOOLS, toolPage } from '../../support/shop-pages.js';
import { startSite } from '../../support/site.js';

let site, server, pageUrl, tokenProxy;
const seen = async () => (await server.invoke('seen')).body.output;

beforeAll(async () => {
  site = await startSite();
  pageUrl = site.page(toolPage(COMMON_TOOLS));
  // The conformance suite can't send a token. This adds one, and passes Host and Origin on as they are.
  tokenProxy = createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, ...server.headers } };
    const forwarded = request(server.url + incoming.url, options, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(outgoing);
    });
    incoming.pipe(forwarded).on('error', () => outgoing.destroy());
    outgoing.on('close', () => forwarded.destroy());
  });
  await once(tokenProxy.listen(0, '127.0.0.1'), 'listening');
  server = await startServe([pageUrl, '--allowed-host', `127.0.0.1:${tokenProxy.address().port}`]);
});
afterAll(async () => {
  tokenProxy.close().closeAllConnections();
  await server.close();
  site.close();
});

test('lists the same tools as stdio', async () => {
  const stdio = await connectMcp([pageUrl]);
  const { tools } = await stdio.client.listTools();
  await stdio.close();
  expect(tools.map(({ name }) => name)).toContain('echo');
  expect((await (await server.connect()).listTools()).tools).toEqual(tools);
});

describe.each(Object.keys(MCP_CLIENTS))('the %s client', (kind) => {
  const id = kind.replace(/\W/g, '_');

  test('calls a tool', async () => {
    const client = await server.connect(kind);
    expect(textOf(await client.callTool({ name: 'echo', arguments: { text: kind } }))).toBe(`{"text":"${kind}"}`);
  });

  test('hears of a change that another client caused', async () => {
    let names = [];
    const onChanged = (_error, tools) => {
      // A refresh that is under way when the client closes fails, and gives no list.
      if (tools) names = tools.map(({ name }) => name);
    };
    await server.connect(kind, { listChanged: { tools: { onChanged, debounceMs: 0 } } });
    // The client opens its stream in the background, so tools are added until it has heard of one.
    let count = 0;
    await expect
      .poll(async () => {
        await server.invoke('add', { name: `new_${id}_${++count}` });
        return names;
      })
      .toContain(`new_${id}_1`);
  });

  test('cancels a call in the page, and goes on', async () => {
    const client = await server.connect(kind);
    const stop = new AbortController();
    const params = { name: 'hang', arguments: { id } };
    const options = { signal: stop.signal };
    const call = kind === '1.x' ? client.callTool(params, undefined, options) : client.callTool(params, options);
    await expect.poll(seen).toContain(`began ${id}`);
    stop.abort();
    await expect(call).rejects.toThrow();
    await expect.poll(seen).toContain(`canceled ${id}`);
    expect((await client.callTool({ name: 'echo', arguments: {} })).isError).toBeFalsy();
  });

  test('has its call canceled when it vanishes', async () => {
    const client = await server.connect(kind);
    client.callTool({ name: 'hang', arguments: { id: `gone ${id}` } }).catch(() => {});
    await expect.poll(seen).toContain(`began gone ${id}`);
    await client.close();
    await expect.poll(seen).toContain(`canceled gone ${id}`);
  });
});

test('keeps apart the answers of clients that use the same request ids', async () => {
  const kinds = Array(4).fill(Object.keys(MCP_CLIENTS)).flat();
  const clients = await Promise.all(kinds.map((kind) => server.connect(kind)));
  const texts = clients.map((_, index) => `client ${index}`);
  const results = await Promise.all(
    clients.map((client, index) => client.callTool({ name: 'echo', arguments: { text: texts[index] } })),
  );
  expect(results.map((result) => JSON.parse(result.content[0].text).text)).toEqual(texts);
});

test('answers a body that is not JSON, and an ended session, as JSON-RPC does', async () => {
  const broken = await server.request('POST', '/mcp', undefined, { body: '{' });
  expect(broken).toMatchObject({ status: 400, body: { error: { code: -32700 } } });

  const { transport } = await server.connect('1.x');
  const headers = { ...server.headers, 'mcp-session-id': transport.sessionId };
  await transport.terminateSession();
  const ended = await server.request('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'ping' }, { headers });
  expect(ended.status).toBe(404);
});

test.each(['server-initialize', 'ping', 'tools-list', 'dns-rebinding-protection', 'server-sse-multiple-streams'])(
  'passes the conformance scenario %s',
  async (scenario) => {
    const url = `http://127.0.0.1:${tokenProxy.address().port}/mcp`;
    const suite = 'node_modules/@modelcontextprotocol/conformance/dist/index.js';
    const { stdout } = await promisify(execFile)(process.execPath, [
      suite,
      'server',
      '--url',
      url,
      '--scenario',
      scenario,
    ]);
    expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  },
);
