import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { BIN, BROWSER_FLAGS } from './pagewire.js';

export const TOKEN = 'test-token';

/** The official clients: the old one, and the new one in an old and in the newest revision. */
export const MCP_CLIENTS = {
  '1.x': [OldClient, OldTransport, {}],
  '2.x': [Client, StreamableHTTPClientTransport, {}],
  '2.x negotiating': [Client, StreamableHTTPClientTransport, { versionNegotiation: { mode: 'auto' } }],
};

/** Starts `pagewire serve` on a free port, and resolves once it is ready. */
export async function startServe(args = [], { env, browserFlags = BROWSER_FLAGS, command = 'serve', bin = BIN } = {}) {
  const child = spawn(process.execPath, [bin, command, '--port', '0', ...browserFlags, ...args], {
    env: { ...process.env, PAGEWIRE_TOKEN: TOKEN, ...env },
  });
  const exited = once(child, 'exit');
  const output = { stdout: '', stderr: '' };
  await new Promise((resolve, reject) => {
    for (const name of ['stdout', 'stderr']) {
      child[name].on('data', (chunk) => {
        output[name] += chunk;
        if (output.stdout.includes('\n') && /Token .*\n/.test(output.stderr)) resolve();
      });
    }
    exited.then(() => reject(new Error(`The server ended: ${output.stderr}`)));
  });
  const url = output.stdout.trim();
  const headers = { authorization: `Bearer ${TOKEN}` };
  const clients = [];

  async function request(method, path, body, options) {
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body), ...options });
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text ? JSON.parse(text) : undefined };
  }
  const tools = async () => (await request('GET', '/webmcp/tools')).body.tools;
  const refOf = async (name) => (await tools()).findLast(({ tool }) => tool.name === name)?.tool_ref;

  return {
    url,
    output,
    child,
    headers,
    inspectorLink: /Inspector +(\S+)/.exec(output.stderr)[1],
    request,
    tools,
    refOf,
    open: async (address) => (await request('POST', '/webmcp/pages', { url: address })).body,
    invoke: async (name, input = {}, rest, options) =>
      request('POST', '/webmcp/invoke', { tool_ref: await refOf(name), input, ...rest }, options),
    async connect(kind = '2.x', options = {}) {
      const [McpClient, Transport, defaults] = MCP_CLIENTS[kind];
      const client = new McpClient({ name: 'test', version: '1.0.0' }, { ...defaults, ...options });
      await client.connect(new Transport(new URL(`${url}/mcp`), { requestInit: { headers } }));
      clients.push(client);
      return client;
    },
    async close() {
      await Promise.all(clients.map((client) => client.close()));
      child.kill();
      await exited;
    },
  };
}
