// The tab's HTTP client for the pagewire that serves it. sources/playground/routes.ts answers.

import type { PlaygroundSettings } from '../../protocol/playground/http-api.js';
import { PLAYGROUND_PATH } from '../../protocol/playground/paths.js';
import { ignore } from '../../util/ignore.js';
import { authenticate, NoTokenError } from './auth.js';
import { fetchOrThrow } from './fetch-or-throw.js';

let sessionKey: string | undefined;
const authorization = (): Record<string, string> => (sessionKey ? { authorization: `Bearer ${sessionKey}` } : {});

/**
 * Authenticates and fetches the settings. Called for each new site, since pagewire may have restarted with other flags.
 */
export async function fetchSettings(): Promise<PlaygroundSettings> {
  sessionKey = await authenticate();
  return (await fetchOrThrow(`${PLAYGROUND_PATH}/settings.json`, { headers: authorization() })).json();
}

/**
 * POSTs JSON with the session key. Resolves to undefined if pagewire is not running or answers 404, and throws any
 * other error.
 */
export async function postToServer(path: string, body: object = {}): Promise<Response | undefined> {
  const ask = (): Promise<Response | undefined> =>
    fetch(PLAYGROUND_PATH + path, {
      method: 'POST',
      headers: { ...authorization(), 'content-type': 'application/json' },
      body: JSON.stringify(body),
    }).catch(ignore());
  let response = await ask();
  // A restarted pagewire has another session key.
  if (response?.status === 401) {
    sessionKey = await authenticate();
    if (!sessionKey) throw new NoTokenError();
    response = await ask();
  }
  if (!response || response.status === 404) return undefined;
  if (response.ok) return response;
  throw new Error((await response.json()).message);
}

/** Like `postToServer`, but parses the response, and throws where there is none. */
export async function postForJson<Answer>(path: string, body?: object): Promise<Answer> {
  const response = await postToServer(path, body);
  if (response) return response.json();
  throw new Error('pagewire gave no answer. Is it still running?');
}
