import { type WebSocket, WebSocketServer } from 'ws';
import { randomToken } from '../../http/guards.js';
import { isLoopbackRequest } from '../../http/loopback.js';
import { type HttpServer, refuseUpgrade } from '../../http/server.js';
import { MAX_CDP_MESSAGE_SIZE } from '../../protocol/cdp-events.js';
import {
  createPairingProof,
  HANDSHAKE_TIMEOUT_MS,
  LINK_VERSION,
  NOT_PAIRED_CLOSE_CODE,
  type PairingHandshake,
  verifyPairingHandshake,
} from '../../protocol/pairing.js';
import { extensionSecret } from './user-key.js';

/** The callbacks of `acceptExtensionSockets`. */
export interface ExtensionEndpointEvents {
  /** The extension has proved the pairing. `browserId` identifies one run of one browser profile. */
  onPaired(socket: WebSocket, browserId: string): void;
  /** An extension was refused. The message says why, and how to fix it. */
  onRefused(message: string): void;
}

const UNPAIRED =
  'An extension that is not paired with this pagewire was refused. Run "pagewire extension" to pair it again.';

/** Accepts WebSockets on a path from the paired extension only. Returns the function that terminates them all. */
export function acceptExtensionSockets(
  server: HttpServer,
  path: string,
  { onPaired, onRefused }: ExtensionEndpointEvents,
): () => void {
  const { port } = server;
  const id = randomToken();
  const options = { noServer: true, maxPayload: 3 * MAX_CDP_MESSAGE_SIZE, perMessageDeflate: false };
  const sockets = new WebSocketServer(options);

  async function handshake(socket: WebSocket, theirChallenge: string): Promise<void> {
    const [secret, challenge] = [extensionSecret(), randomToken()];
    const timeout = setTimeout(() => socket.terminate(), HANDSHAKE_TIMEOUT_MS).unref();
    socket.on('error', () => socket.terminate());
    socket.on('close', (code) => code === NOT_PAIRED_CLOSE_CODE && onRefused(UNPAIRED));
    // Buffer the messages that arrive while the proof is being verified.
    const early: [unknown, boolean][] = [];
    const keep = (...message: [unknown, boolean]): unknown => early.push(message);
    const answer = new Promise((resolve) => socket.on('message', keep).once('message', resolve).on('close', resolve));
    const proof = await createPairingProof(secret, { role: 'pagewire', port, challenge: theirChallenge });
    socket.send(JSON.stringify({ version: LINK_VERSION, proof, challenge, id } satisfies PairingHandshake));

    const theirs = await verifyPairingHandshake(`${await answer}`, secret, { role: 'extension', port, challenge });
    clearTimeout(timeout);
    socket.off('message', keep);
    if (!theirs) return socket.terminate();
    if (theirs.version !== LINK_VERSION) {
      socket.close();
      return onRefused(describeVersionMismatch(theirs.version));
    }
    if (socket.readyState !== socket.OPEN) return;
    onPaired(socket, theirs.id);
    for (const message of early.slice(1)) socket.emit('message', ...message);
  }

  server.onUpgrade(path, (request, stream, head) => {
    const isExtension = /^chrome-extension:\/\/[a-p]{32}$/.test(request.headers.origin ?? '');
    if (!isLoopbackRequest(request) || !isExtension) return refuseUpgrade(stream, 403);
    const challenge = new URL(request.url ?? '', server.url).searchParams.get('challenge') ?? '';
    sockets.handleUpgrade(request, stream, head, (socket) => void handshake(socket, challenge));
  });
  return () => {
    for (const socket of sockets.clients) socket.terminate();
  };
}

function describeVersionMismatch(theirs: number): string {
  return theirs > LINK_VERSION
    ? 'The extension is newer than this pagewire. Update pagewire, and start it again.'
    : 'The extension is older than this pagewire. Run "pagewire extension", and press Reload in its popup.';
}
