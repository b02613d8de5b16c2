import {
  GREETING_MS,
  type Greeting,
  LINK_VERSION,
  NOT_PAIRED,
  proofOf,
  readGreeting,
} from '../../../protocol/pairing.js';
import type { Obstacle } from '../overview.js';
import { recall, remember } from './stored.js';

/** A pagewire that has proved the pairing. */
export interface Peer {
  socket: WebSocket;
  id: string;
}

/** Tab ids mean something only within one run of the browser. */
const browserId = recall<string>('browser').then(async (known) => {
  const id = known ?? crypto.randomUUID();
  await remember('browser', id);
  return id;
});

/** Whatever holds the port gets a random challenge, and nothing more until it has proved the pairing. */
export async function greet(port: number, path: string, secret: string): Promise<Peer | Obstacle> {
  const challenge = crypto.randomUUID();
  const socket = new WebSocket(`ws://127.0.0.1:${Number(port)}${path}?challenge=${challenge}`);
  const text = await new Promise((resolve) => {
    socket.addEventListener('message', ({ data }) => resolve(data), { once: true });
    socket.addEventListener('close', () => resolve(undefined));
    setTimeout(resolve, GREETING_MS);
  });
  const theirs = await readGreeting(text, secret, { role: 'pagewire', port, challenge });
  if (!theirs) {
    socket.close(NOT_PAIRED);
    return text === undefined ? 'stranger' : 'unpaired';
  }
  const proof = await proofOf(secret, { role: 'extension', port, challenge: theirs.challenge ?? '' });
  const ours: Greeting = { version: LINK_VERSION, proof, id: await browserId };
  if (socket.readyState !== WebSocket.OPEN) return 'absent';
  socket.send(JSON.stringify(ours));
  if (theirs.version === LINK_VERSION) return { socket, id: theirs.id };
  socket.close();
  return theirs.version > LINK_VERSION ? 'old-extension' : 'old-pagewire';
}
