import { EventSourceParserStream } from 'eventsource-parser/stream';
import { expect, onTestFinished } from 'vitest';

/** Reads one of a server's event streams until the test ends. Resolves at its first event. */
export async function followEvents(server, path) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const { body } = await fetch(server.url + path, { headers: server.headers, signal: stop.signal });
  const events = [];
  body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(new WritableStream({ write: (event) => void events.push(event) }))
    .catch(() => {});
  await expect.poll(() => events).not.toEqual([]);
  return {
    text: () => events.map(({ data }) => data).join('\n'),
    calls: () => events.filter(({ event }) => event === 'call').map(({ data }) => JSON.parse(data)),
  };
}
