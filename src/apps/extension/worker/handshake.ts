import {
  createPairingProof,
  HANDSHAKE_TIMEOUT_MS,
  LINK_VERSION,
  NOT_PAIRED_CLOSE_CODE,
  type PairingHandshake,
  verifyPairingHandshake,
} from '../../../protocol/pairing.js';
import type { ConnectionProblem } from '../panel-messages.js';
import { readSessionValue, writeSessionValue } from './storage.js';

/** The socket to a pagewire process that has proved that it knows the extension's pairing secret. */
export interface PairedAgent {
  socket: WebSocket;
  id: string;
}

/** Identifies this run of the browser, because tab ids are valid only within one run. */
const browserId = readSessionValue<string>('browser').then(async (known) => {
  const id = known ?? crypto.randomUUID();
  await writeSessionValue('browser', id);
  return id;
});

/**
 * Connects to a port and performs the pairing handshake. The program there gets only a random challenge until it has
 * proved the pairing.
 */
export async function connectAndPair(
  port: number,
  path: string,
  secret: string,
): Promise<PairedAgent | ConnectionProblem> {
  const challenge = crypto.randomUUID();
  const socket = new WebSocket(`ws://127.0.0.1:${Number(port)}${path}?challenge=${challenge}`);
  const text = await new Promise((resolve) => {
    socket.addEventListener('message', ({ data }) => resolve(data), { once: true });
    socket.addEventListener('close', () => resolve(undefined));
    setTimeout(resolve, HANDSHAKE_TIMEOUT_MS);
  });
  const theirs = await verifyPairingHandshake(text, secret, { role: 'pagewire', port, challenge });
  if (!theirs) {
    socket.close(NOT_PAIRED_CLOSE_CODE);
    return text === undefined ? 'stranger' : 'unpaired';
  }
  const proof = await createPairingProof(secret, { role: 'extension', port, challenge: theirs.challenge ?? '' });
  const ours: PairingHandshake = { version: LINK_VERSION, proof, id: await browserId };
  if (socket.readyState !== WebSocket.OPEN) return 'absent';
  socket.send(JSON.stringify(ours));
  if (theirs.version === LINK_VERSION) return { socket, id: theirs.id };
  socket.close();
  return theirs.version > LINK_VERSION ? 'old-extension' : 'old-pagewire';
}
