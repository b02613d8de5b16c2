import { once } from 'node:events';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { MAX_UNREAD_EVENTS } from '../../../src/http/event-stream.js';
import { followEvents } from '../../support/events.js';
import { heapCap } from '../../support/memory-cap.js';
import { native, tool } from '../../support/pages.js';
import { startServe } from '../../support/serve.js';
import { startSite } from '../../support/site.js';

test('a stream that is not read ends with an error after its last event, and calls and other streams go on', async () => {
  const site = await startSite();
  onTestFinished(site.close);
  const server = await startServe([site.page(native(tool('echo', '(input) => input')))], { env: heapCap(200) });
  onTestFinished(server.close);
  const [unread] = await once(get(`${server.url}/webmcp/events`, { headers: server.headers }), 'response');
  const reader = await followEvents(server, '/webmcp/events');
  const ref = await server.refOf('echo');

  // Each call makes two events, and the sockets take some megabytes of them.
  const calls = MAX_UNREAD_EVENTS / 2 + 1500;
  let next = 0;
  async function caller() {
    while (next < calls) {
      const input = { n: next++, text: '茶'.repeat(1000) };
      expect((await server.request('POST', '/webmcp/invoke', { tool_ref: ref, input })).body.output.n).toBe(input.n);
    }
  }
  await Promise.all(Array.from({ length: 50 }, caller));
  await expect.poll(() => reader.calls().length, { interval: 500 }).toBe(2 * calls);

  const events = (await text(unread)).split('\n\n').filter((event) => event.startsWith('event'));
  expect(events.at(-1)).toMatch(/^event: error\ndata: {"message":"10000 events were unread.*Connect again/);
  const got = events.filter((event) => event.startsWith('event: call')).map((event) => JSON.parse(event.slice(18)));
  expect(got.length).toBeGreaterThan(MAX_UNREAD_EVENTS - 3);
  expect(JSON.stringify(got) === JSON.stringify(reader.calls().slice(0, got.length))).toBe(true);
}, 180_000);
