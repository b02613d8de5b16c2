import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { textOf } from '../../support/pagewire.js';
import { MCP_CLIENTS, startServe } from '../../support/serve.js';
import { startSite } from '../../support/site.js';

/** One `pagewire serve` and one site for the tests of a file. */
export function useServer() {
  const folder = mkdtempSync(join(tmpdir(), 'pw-'));
  const clients = [];
  const world = {
    /** An MCP client. `header` is its Pagewire-Client, and `name` that of its clientInfo. */
    async connect(kind, { header, name = 'test', ...options } = {}) {
      const [McpClient, Transport, defaults] = MCP_CLIENTS[kind];
      const client = new McpClient({ name, version: '1.0.0' }, { ...defaults, ...options });
      const headers = { ...world.server.headers, ...(header && { 'pagewire-client': header }) };
      await client.connect(new Transport(new URL(`${world.server.url}/mcp`), { requestInit: { headers } }));
      clients.push(client);
      const call = (tool, input = {}, rest) => {
        const params = { name: tool, arguments: input };
        return kind === '1.x' ? client.callTool(params, undefined, rest) : client.callTool(params, rest);
      };
      const text = async (...request) => textOf(await call(...request));
      return { client, call, text, open: async (url) => JSON.parse(await text('webmcp_open_page', { url })).page };
    },
    /** Sends requests as a REST client, which has this name if it is given one. */
    restAs(header) {
      const headers = { ...world.server.headers, ...(header && { 'pagewire-client': header }) };
      return (method, path, body, rest) => world.server.request(method, `/webmcp/${path}`, body, { headers, ...rest });
    },
    async closePages() {
      const rest = world.restAs();
      for (const { tab_id } of (await rest('GET', 'pages')).body.pages) await rest('DELETE', `pages/${tab_id}`);
    },
  };
  beforeAll(async () => {
    world.site = await startSite();
    world.server = await startServe(['--site-tools', folder]);
  });
  afterAll(async () => {
    await Promise.all(clients.map((client) => client.close()));
    await world.server.close();
    world.site.close();
    rmSync(folder, { recursive: true });
  });
  return world;
}
