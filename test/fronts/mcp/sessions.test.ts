import { EventEmitter } from 'node:events';
import { Server } from '@modelcontextprotocol/server';
import { afterEach, expect, test, vi } from 'vitest';
import { LegacyHttpSessions, MAX_MCP_SESSIONS, MAX_SESSION_IDLE_MS } from '../../../src/fronts/mcp/legacy-sessions.js';

const INITIALIZE = {
  id: 0,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
};

afterEach(() => vi.useRealTimers());

function setUp() {
  const servers = [];
  const sessions = new LegacyHttpSessions(() => {
    const server = new Server({ name: 'test', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/call', () => new Promise(() => {}));
    servers.push(server);
    return server;
  });
  async function send(message, sessionId) {
    const headers = {
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...(sessionId && { 'mcp-session-id': sessionId }),
    };
    const connection = new EventEmitter();
    const request = new Request('http://localhost/mcp', { method: message ? 'POST' : 'GET', headers });
    const response = await sessions.fetch(request, message && { jsonrpc: '2.0', ...message }, connection);
    return { response, id: response.headers.get('mcp-session-id'), hangUp: () => connection.emit('close') };
  }
  async function join() {
    const { response, id, hangUp } = await send(INITIALIZE);
    await response.text();
    hangUp();
    return id;
  }
  return { send, join, connected: () => servers.filter(({ transport }) => transport).length };
}

test('a session lasts while its client listens, and expires once it has gone', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const { send, join, connected } = setUp();
  const id = await join();
  const stream = await send(undefined, id);
  await vi.advanceTimersByTimeAsync(2 * MAX_SESSION_IDLE_MS);
  expect(connected()).toBe(1);
  stream.hangUp();
  await vi.advanceTimersByTimeAsync(MAX_SESSION_IDLE_MS);
  expect(connected()).toBe(0);
  expect((await send({ id: 1, method: 'ping' }, id)).response.status).toBe(404);
});

test('a request that starts no session leaves nothing', async () => {
  const { send, connected } = setUp();
  const { response, hangUp } = await send({ id: 1, method: 'ping' });
  hangUp();
  expect(response.status).toBe(400);
  await expect.poll(connected).toBe(0);
});

test("a canceled request's stream ends", async () => {
  const { send, join } = setUp();
  const id = await join();
  const call = await send({ id: 7, method: 'tools/call', params: { name: 'hang' } }, id);
  await send({ method: 'notifications/cancelled', params: { requestId: 7 } }, id);
  expect(await call.response.text()).toBe('');
});

test('past the limit the longest idle session gives way, and never one in use', async () => {
  const { send, join, connected } = setUp();
  const [busy, idle] = [await join(), await join()];
  await send(undefined, busy);
  for (let count = 2; count <= MAX_MCP_SESSIONS; count++) await join();
  expect(connected()).toBe(MAX_MCP_SESSIONS);
  expect((await send({ id: 1, method: 'ping' }, idle)).response.status).toBe(404);
  expect((await send({ id: 1, method: 'ping' }, busy)).response.status).toBe(200);
});
