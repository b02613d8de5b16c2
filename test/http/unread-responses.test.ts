import { once } from 'node:events';
import { get } from 'node:http';
import { buffer, text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { MAX_UNREAD_EVENTS, streamEvents } from '../../src/http/event-stream.js';
import { startHttpServer } from '../../src/http/server.js';

/** Well over what the sockets of a connection take in. */
const SIZE = 12_000_000;
const PIECE = 'x'.repeat(SIZE / 100);
const server = await startHttpServer({ port: 0, maxUnreadSize: 2.5 * SIZE });
afterAll(server.close);

server.app.get('/json', (context) => context.json(PIECE.repeat(100)));
// As MCP answers a call in a session.
server.app.get('/stream', () => new Response(new Blob([PIECE.repeat(100)]).stream().pipeThrough(whole())));
server.app.get('/events', (context) =>
  streamEvents(context, (send) => {
    for (let count = 0; count < 100; count++) void send('call', PIECE);
    return () => {};
  }),
);

function whole() {
  const parts = [];
  return new TransformStream({
    transform: (part) => void parts.push(part),
    flush: (out) => out.enqueue(Buffer.concat(parts)),
  });
}

const ask = async (path) => (await once(get(server.url + path, { agent: false }), 'response'))[0];

/** Whether all that was sent arrives, once the client reads. */
async function isWhole(response) {
  let size = 0;
  try {
    for await (const part of response) {
      size += part.length;
      if (size >= SIZE) return true;
    }
  } catch (error) {
    expect(error.code).toBe('ECONNRESET');
  }
  return false;
}

test.each(['/json', '/stream', '/events'])(
  'of unread responses of %s, the oldest lose their connection',
  async (path) => {
    const unread = [];
    for (let count = 0; count < 5; count++) unread.push(await ask(path));
    expect((await buffer(await ask('/json'))).length).toBe(SIZE + 2);
    const arrived = await Promise.all(unread.map(isWhole));
    expect([arrived[0], arrived[1], arrived.at(-1)]).toEqual([false, false, true]);
  },
);

test('responses that are read do not add up', async () => {
  const waiting = await ask('/json');
  for (let count = 0; count < 4; count++) expect(await isWhole(await ask('/json'))).toBe(true);
  expect(await isWhole(waiting)).toBe(true);
});

test('a stream with too many unread events ends with an error after its last event', async () => {
  const own = await startHttpServer({ port: 0 });
  onTestFinished(own.close);
  let send;
  let isSubscribed = true;
  own.app.get('/events', (context) =>
    streamEvents(context, (given) => {
      send = given;
      return () => (isSubscribed = false);
    }),
  );
  const [unread] = await once(get(`${own.url}/events`), 'response');
  // The sockets take the first few megabytes. Pauses let them, so that only what they refuse counts as unread.
  for (let n = 0; isSubscribed && n < 3 * MAX_UNREAD_EVENTS; n++) {
    void send('call', JSON.stringify([n, 'x'.repeat(2000)]));
    if (n % 100 === 0) await setImmediate();
  }
  expect(isSubscribed).toBe(false);

  const events = (await text(unread)).split('\n\n').filter((event) => event.startsWith('event'));
  expect(events.pop()).toMatch(/^event: error\ndata: {"message":"10000 events were unread.*Connect again/);
  expect(events.length).toBeGreaterThanOrEqual(MAX_UNREAD_EVENTS);
  expect(events.findIndex((event, n) => !event.startsWith(`event: call\ndata: [${n},`))).toBe(-1);
});
