// The tab's side of protocol/playground/auth.ts.

import {
  answerChallenge,
  PLAYGROUND_HANDSHAKE_PATH,
  type PlaygroundHandshake,
} from '../../protocol/playground/auth.js';
import { attempt } from '../../util/ignore.js';
import { fetchOrThrow } from './fetch-or-throw.js';

/**
 * The localStorage key of the token. Unlike a cookie, localStorage belongs to one port. The key ends in its version.
 */
const STORAGE_KEY = 'pagewire-playground-token-1';

/** The browser has no token, or one that this pagewire does not know. */
export class NoTokenError extends Error {
  constructor() {
    const host = location.hostname === '127.0.0.1' ? '' : ` Put ${location.hostname} in it in place of 127.0.0.1.`;
    super(
      `This browser is not yet authorized for the playground. Open the link that pagewire printed when it started, or ask your agent for a new one (playground_get_website_url).${host} After that, bookmarks work too.\nUntil then, saved sites open, but no agent connects, no new site starts, and mounted folders are not followed.`,
    );
  }
}

let tokenOfLink: string | undefined;
let codeOfLink = '';

/** Removes the token or one-time code from the tab's URL, where bookmarks and the agent's page list would show it. */
export function takeCredentialsFromAddress(): void {
  const url = new URL(location.href);
  if (!url.searchParams.has('token') && !url.searchParams.has('code')) return;
  tokenOfLink = url.searchParams.get('token') ?? undefined;
  codeOfLink = url.searchParams.get('code') ?? '';
  for (const name of ['token', 'code']) url.searchParams.delete(name);
  history.replaceState(null, '', url);
}

/**
 * Runs the handshake with pagewire. Resolves to the session key, or to undefined if this browser has no token that the
 * server proves it knows.
 */
export async function authenticate(): Promise<string | undefined> {
  const challenge = crypto.randomUUID();
  const query = new URLSearchParams({ challenge, code: codeOfLink });
  const handshake: PlaygroundHandshake = await (await fetchOrThrow(`${PLAYGROUND_HANDSHAKE_PATH}?${query}`)).json();
  codeOfLink = '';
  tokenOfLink = handshake.token ?? tokenOfLink;
  const stored = attempt(() => localStorage.getItem(STORAGE_KEY));
  // Any site can link here with a wrong token, which must not replace the right one.
  for (const token of [stored, tokenOfLink]) {
    if (!token || handshake.proof !== (await answerChallenge(token, 'server', challenge))) continue;
    if (token !== stored) attempt(() => localStorage.setItem(STORAGE_KEY, token));
    return answerChallenge(token, 'tab', handshake.challenge);
  }
  return undefined;
}
