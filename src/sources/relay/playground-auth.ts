// The server's side of protocol/playground/auth.ts. It is part of the relay, because the pagewire that holds the port
// admits the playground's tabs for all that share it, also when it runs no playground itself.
import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { isSameToken, randomToken } from '../../http/guards.js';
import { isLoopbackRequest } from '../../http/loopback.js';
import { isPeerSameUser } from '../../http/peer-user.js';
import type { HttpServer } from '../../http/server.js';
import {
  answerChallenge,
  PLAYGROUND_HANDSHAKE_PATH,
  type PlaygroundHandshake,
} from '../../protocol/playground/auth.js';
import { signWithUserKey } from './user-key.js';

/** How long the one-time code in a playground's link is valid. */
export const MAX_LINK_CODE_AGE_MS = 600_000;

/** Whether a key is the session key of an authenticated playground tab. */
export type SessionKeyCheck = (given: string) => boolean;

/**
 * The lasting secret that authorizes a browser. It is the same for all of a user's pagewires on that port, so a
 * bookmark outlasts a restart.
 */
export function playgroundToken(port: number): string {
  return signWithUserKey(`playground ${port}`);
}

/**
 * Stands in for the token in an address that others may see: on a command line, or in an agent's transcript. It works
 * once, for a limited time, and only in a browser of the same user.
 */
export function createOneTimeCode(port: number): string {
  return signedCode(port, `${Date.now() + MAX_LINK_CODE_AGE_MS}.${randomToken()}`);
}

function signedCode(port: number, expiryAndNonce: string): string {
  return `${expiryAndNonce}.${signWithUserKey(`playground code ${port} ${expiryAndNonce}`)}`;
}

function hasExpired(code: string): boolean {
  return !(Number.parseInt(code, 10) > Date.now());
}

/**
 * Adds the route at which a playground tab and pagewire authenticate each other. Returns the check for its session key.
 */
export function servePlaygroundHandshake({ app, port }: HttpServer): SessionKeyCheck {
  const challenge = randomToken();
  const usedCodes = new Set<string>();
  let sessionKey: string | undefined;

  async function redeem(code: string, { socket }: IncomingMessage): Promise<boolean> {
    const isGenuine = isSameToken(code, signedCode(port, code.split('.', 2).join('.')));
    if (!isGenuine || !(await isPeerSameUser(socket)) || hasExpired(code) || usedCodes.has(code)) return false;
    for (const used of usedCodes) if (hasExpired(used)) usedCodes.delete(used);
    usedCodes.add(code);
    return true;
  }

  app.get(PLAYGROUND_HANDSHAKE_PATH, async (context) => {
    const { incoming } = context.env as HttpBindings;
    if (!isLoopbackRequest(incoming)) return context.json({ message: 'The playground serves this machine only.' }, 403);
    const { code = '', challenge: tabsChallenge = '' } = context.req.query();
    const token = playgroundToken(port);
    sessionKey = await answerChallenge(token, 'tab', challenge);
    const handshake: PlaygroundHandshake = {
      proof: await answerChallenge(token, 'server', tabsChallenge),
      challenge,
      token: (await redeem(code, incoming)) ? token : undefined,
    };
    return context.json(handshake, 200, { 'cache-control': 'no-store' });
  });
  return (given) => sessionKey !== undefined && isSameToken(given, sessionKey);
}
