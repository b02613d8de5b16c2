// A request of pagewire's own process, which has none of the browser's cookies.

import { MAX_REDIRECTS } from '../../../core/page.js';
import type { Progress } from '../../../core/progress.js';
import { errorMessage } from '../../../util/error-message.js';
import { REDIRECT_STATUSES } from '../../../util/redirects.js';
import { requireAllowedUrl } from './allowed-urls.js';
import { msOf, objectOf, textOf } from './arguments.js';
import type { CustomToolCall } from './call.js';

/** What `httpGet` reads, in bytes, once it is unpacked. */
export const MAX_FETCHED_SIZE = 8_388_608;

const CREDENTIALS = ['authorization', 'cookie', 'proxy-authorization'];

export async function httpGet(
  call: CustomToolCall,
  given: unknown,
  extra: unknown,
  timeoutSec: unknown,
): Promise<string> {
  const url = requireWebUrl(call.progress, textOf(given, 'url'));
  const headers = new Headers({ 'user-agent': 'Mozilla/5.0' });
  for (const [name, value] of Object.entries(objectOf(extra, 'headers'))) headers.set(name, `${value}`);
  const ms = call.clock.allow(msOf(timeoutSec ?? 20));
  const stop = new AbortController();
  try {
    const answer = ms ? await call.clock.within(ms, get(call.progress, url, headers, stop.signal)) : undefined;
    if (!answer) throw new Error(`GET ${url} timed out after ${Math.round(ms)}ms`);
    return answer.value;
  } finally {
    stop.abort();
  }
}

/** Whatever other schemes the browser may open. */
function requireWebUrl(progress: Progress, url: string): string {
  if (/^\s*https?:/i.test(url)) return requireAllowedUrl(progress, url);
  throw new Error('It takes only http and https addresses.');
}

async function get(progress: Progress, first: string, headers: Headers, signal: AbortSignal): Promise<string> {
  for (let url = first, count = 0; count <= MAX_REDIRECTS; count++) {
    const response = await fetch(url, { headers, signal, redirect: 'manual' }).catch((error: Error) => {
      throw new Error(`GET ${first} failed: ${errorMessage(error.cause ?? error)}`);
    });
    if (response.ok) return readBody(response);
    const location = REDIRECT_STATUSES.includes(response.status) && response.headers.get('location');
    if (!location) throw new Error(`GET ${first} failed with status ${response.status}`);
    await response.body?.cancel();
    const next = new URL(location, url);
    if (next.origin !== new URL(url).origin) for (const name of CREDENTIALS) headers.delete(name);
    url = requireWebUrl(progress, next.href);
  }
  throw new Error(`GET ${first} failed: it was redirected more than ${MAX_REDIRECTS} times`);
}

async function readBody({ body, url }: Response): Promise<string> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += part.length;
    if (size > MAX_FETCHED_SIZE) throw new Error(`GET ${url} failed: its body is over ${MAX_FETCHED_SIZE} bytes`);
    parts.push(part);
  }
  return new TextDecoder().decode(Buffer.concat(parts));
}
