import { once } from 'node:events';
import { get } from 'node:http';
import { createParser } from 'eventsource-parser';
import { expect, onTestFinished, test } from 'vitest';
import { followEvents } from '../../support/events.js';
import { withLimits } from '../../support/limits.js';
import { heapCap } from '../../support/memory-cap.js';
import { native, tool } from '../../support/pages.js';
import { startServe } from '../../support/serve.js';
import { startSite } from '../../support/site.js';

// test/http/unread-responses.test.ts has the limit at which such a stream ends.
test('while a stream is not read, calls and other streams go on, and it loses no event', async () => {
  const site = await startSite();
  onTestFinished(site.close);
  const env = { ...heapCap(200), ...withLimits({ MAX_LOGGED_TEXT: 20_000 }) };
  const server = await startServe([site.page(native(tool('echo', '(input) => input')))], { env });
  onTestFinished(server.close);
  const [unread] = await once(get(`${server.url}/webmcp/events`, { headers: server.headers }), 'response');
  const reader = await followEvents(server, '/webmcp/events');
  const ref = await server.refOf('echo');

  // Each call makes two events, and together they are more megabytes than the sockets take.
  const calls = 150;
  let next = 0;
  async function caller() {
    while (next < calls) {
      const input = { n: next++, text: '茶'.repeat(10_000) };
      expect((await server.request('POST', '/webmcp/invoke', { tool_ref: ref, input })).body.output.n).toBe(input.n);
    }
  }
  await Promise.all(Array.from({ length: 10 }, caller));
  await expect.poll(() => reader.calls().length).toBe(2 * calls);
  expect(Buffer.byteLength(JSON.stringify(reader.calls()))).toBeGreaterThan(12_000_000);

  const got = [];
  const parser = createParser({ onEvent: ({ event, data }) => event === 'call' && got.push(JSON.parse(data)) });
  unread.setEncoding('utf8').on('data', (chunk) => parser.feed(chunk));
  await expect.poll(() => got.length).toBe(2 * calls);
  unread.destroy();
  expect(JSON.stringify(got) === JSON.stringify(reader.calls())).toBe(true);
});
