import { once } from 'node:events';
import { get } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { streamEvents } from '../../src/http/event-stream.js';
import { startHttpServer } from '../../src/http/server.js';

/** Well over what the sockets of a connection take in. */
const SIZE = 24_000_000;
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
