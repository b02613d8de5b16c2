import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import type { CountedResponse } from './unread-responses.js';

/** How many server-sent events may wait for a client that is not reading. Then its stream ends. */
export const MAX_UNREAD_EVENTS = 10_000;

/** Sends one server-sent event, whose data is JSON text, and resolves once the client has taken it. */
export type SendEvent = (event: string, json: string) => Promise<void>;

/** Often enough for proxies, which drop a silent connection after half a minute or more. */
const KEEP_ALIVE_MS = 15_000;
const FELL_BEHIND = `${MAX_UNREAD_EVENTS} events were unread, which is the limit, so later ones are not sent. Connect again, and keep reading.`;

/** Responds with server-sent events for as long as the client reads them. `subscribe` returns its own cleanup. */
export function streamEvents(context: Context, subscribe: (send: SendEvent) => () => void): Response {
  context.header('x-accel-buffering', 'no');
  const response = (context.env as HttpBindings).outgoing as CountedResponse;
  return streamSSE(context, async (stream) => {
    let unread = 0;
    let end!: () => void;
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    stream.onAbort(end);
    const { signal } = context.req.raw;
    signal.addEventListener('abort', () => stream.abort());
    // Hono answers HEAD by dropping a GET's body, which nobody would then cancel.
    if (signal.aborted || context.req.method === 'HEAD') return;
    const keepAlive = setInterval(() => unread || stream.write(':\n\n'), KEEP_ALIVE_MS);
    const stop = subscribe(async (event, json) => {
      if (++unread > MAX_UNREAD_EVENTS) return end();
      const size = Buffer.byteLength(json);
      response.countQueued(size);
      await stream.writeSSE({ event, data: json });
      response.countQueued(-size);
      unread--;
    });
    await ended;
    clearInterval(keepAlive);
    stop();
    if (!stream.aborted) await stream.writeSSE({ event: 'error', data: JSON.stringify({ message: FELL_BEHIND }) });
  });
}
