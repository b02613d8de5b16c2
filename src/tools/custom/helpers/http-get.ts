// `httpGet` sends its request from pagewire's own process, so it has none of the browser's cookies.

import { MAX_REDIRECTS } from '../../../core/page.js';
import type { Progress } from '../../../core/progress.js';
import { errorMessage } from '../../../util/error-message.js';
import { REDIRECT_STATUSES } from '../../../util/redirects.js';
import { requireAllowedUrl } from './allowed-urls.js';
import { defineHelper, objectArgument, secondsArgument, stringArgument } from './arguments.js';
import { capToDeadline, waitWithin } from './waiting.js';

/** The size of the body that a custom tool's `httpGet` reads, in bytes after decompression. */
export const MAX_FETCHED_SIZE = 8_388_608;

const CREDENTIALS = ['authorization', 'cookie', 'proxy-authorization'];

/** The helper with which a custom tool fetches a URL's text. Each redirect is checked against the URL policy. */
export const httpGet = defineHelper(
  [stringArgument('url'), objectArgument('headers'), secondsArgument('timeoutSec', 20)],
  async ({ progress }, [typed, extraHeaders, timeoutMs]) => {
    const url = requireWebUrl(progress, typed);
    const headers = new Headers({ 'user-agent': 'Mozilla/5.0' });
    for (const [name, value] of Object.entries(extraHeaders)) headers.set(name, `${value}`);
    const ms = capToDeadline(progress, timeoutMs);
    const stop = new AbortController();
    try {
      const answer = ms ? await waitWithin(progress, ms, get(progress, url, headers, stop.signal)) : undefined;
      if (!answer) throw new Error(`GET ${url} timed out after ${Math.round(ms)}ms`);
      return answer.value;
    } finally {
      stop.abort();
    }
  },
);

/** --allow-scheme does not apply: it is for what the browser opens. */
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
