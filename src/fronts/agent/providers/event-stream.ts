import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { errorMessage } from '../../../util/error-message.js';
import { ModelError } from '../provider.js';
import { modelHttpError } from './errors.js';
import { tryParseJson, type UncheckedJson } from './unchecked-json.js';

/** The size of the event stream that carries one reply of a model, in characters. */
export const MAX_MODEL_STREAM_SIZE = 67_108_864;
/** How long a model may send nothing. A local one can take minutes to load. */
export const MAX_MODEL_SILENCE_MS = 300_000;

/**
 * Posts JSON to a model's endpoint, and yields the server-sent events of the response. It throws only a `ModelError`.
 */
export async function* postForEvents(
  url: string,
  headers: Record<string, string>[],
  body: unknown,
  signal: AbortSignal,
): AsyncGenerator<EventSourceMessage> {
  const connection = new AbortController();
  const hangUp = (): void => connection.abort();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const expectMore = (): void => {
    clearTimeout(timer);
    const silence = new Error(`Nothing came for ${MAX_MODEL_SILENCE_MS / 1000} s`);
    timer = setTimeout(() => connection.abort(silence), MAX_MODEL_SILENCE_MS);
  };
  let response: Response | undefined;
  try {
    signal.throwIfAborted();
    signal.addEventListener('abort', hangUp);
    expectMore();
    const all = new Headers({ 'content-type': 'application/json', accept: 'text/event-stream' });
    for (const [name, value] of headers.flatMap(Object.entries)) all.set(name, value);
    response = await fetch(url, {
      method: 'POST',
      headers: all,
      body: JSON.stringify(body),
      signal: connection.signal,
      // On a redirect to another origin, fetch drops the Authorization header, but would pass this one on.
      redirect: all.has('x-api-key') ? 'manual' : 'follow',
    });
    const location = !response.ok && response.status < 400 && response.headers.get('location');
    if (location)
      throw new ModelError('unreachable', `It redirects to ${location}. To send the key there, use that URL`);
    if (!response.ok) throw await readHttpError(response);

    const events: EventSourceMessage[] = [];
    const parser = createParser({
      onEvent: (event) => events.push(event),
      // Older builds of llama.cpp report a failure in a field of their own.
      onError: ({ field, value }) => field === 'error' && events.push({ event: field, data: `{"error":${value}}` }),
    });
    let [size, count, recent] = [0, 0, '\n'];
    for await (const text of textOf(response)) {
      expectMore();
      size += text.length;
      if (size > MAX_MODEL_STREAM_SIZE) throw new Error(`The stream is over ${MAX_MODEL_STREAM_SIZE} characters`);
      parser.feed(text);
      // LangServe's last event has no data, and by the standard such an event is dropped.
      recent = recent.slice(-16) + text;
      if (/[\r\n]event: ?end[\r\n]/.test(recent)) events.push({ event: 'end', data: '' });
      count += events.length;
      yield* events.splice(0);
    }
    const type = response.headers.get('content-type') ?? '';
    if (!count && !type.includes('event-stream')) throw new ModelError('unreadable', `${type} is not an event stream`);
    // Some servers end without the last blank line. Half an event is left out, so that the stream counts as cut.
    parser.feed('\n\n');
    yield* events.filter(({ data }) => !data || data === '[DONE]' || tryParseJson(data) !== undefined);
  } catch (cause) {
    if (cause instanceof ModelError) throw cause;
    throw new ModelError(response ? 'cut' : 'unreachable', errorMessage((cause as Error | undefined)?.cause ?? cause));
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', hangUp);
    hangUp();
  }
}

/** Safari can't iterate over a stream. */
async function* textOf({ body }: Response): AsyncGenerator<string> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) yield part.value;
}

async function readHttpError(response: Response): Promise<ModelError> {
  let text = '';
  for await (const part of textOf(response)) {
    text += part;
    if (text.length > 65_536) break;
  }
  const isPage = response.headers.get('content-type')?.includes('html');
  return modelHttpError(response.status, isPage ? '' : text);
}

/** Parses a server-sent event's data as JSON, or throws a `ModelError`. Empty data gives `{}`. */
export function parseEventData({ data }: EventSourceMessage): UncheckedJson {
  const value = data.trim() ? tryParseJson(data) : null;
  if (value === undefined) throw new ModelError('unreadable', `An event is not JSON: ${data.slice(0, 80)}`);
  return value ?? {};
}
