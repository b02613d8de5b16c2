// How a tab of the playground and pagewire authenticate each other. Both know a lasting token, which the tab got from
// its address. The tab never sends that token, so a program that listens on the port after pagewire does not hear it.
import { hmacSha256 } from '../../util/hmac.js';

/**
 * The route of the handshake. It takes the tab's `challenge`, and the `code` of its URL if there is one, and answers
 * with a `PlaygroundHandshake`.
 */
export const PLAYGROUND_HANDSHAKE_PATH = '/bridge-playground';

/** pagewire's response to a tab that authenticates. */
export interface PlaygroundHandshake {
  /** pagewire's answer to the tab's challenge. */
  proof: string;
  /** The tab's answer to this is its session key, which is valid until this server stops. */
  challenge: string;
  /** Present in exchange for a valid one-time code. */
  token?: string;
}

/** Proves knowledge of the token with an HMAC of the challenge. The result is safe in a URL and in a header. */
export async function answerChallenge(token: string, role: 'server' | 'tab', challenge: string): Promise<string> {
  return (await hmacSha256(token, `${role} ${challenge}`)).replace(/\W/g, '');
}
