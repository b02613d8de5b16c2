import { DEFAULT_PORT } from '../../../protocol/default-ports.js';
import { AGENT_PORTS_PATH, EXTENSION_LINK_PATH, type Pairing } from '../../../protocol/pairing.js';
import { createListeners } from '../../../util/listeners.js';
import { sleep } from '../../../util/waiting.js';
import type { ConnectionProblem } from '../panel-messages.js';
import { connectAndPair, type PairedAgent } from './handshake.js';
import { readPairing } from './storage.js';

const POLL_MS = 1000;
/** How long to wait after repeated refusals. Each failed socket adds a line to the extension's error list. */
const REFUSAL_BACKOFF_MS = 3000;

/**
 * Keeps the extension connected to every running pagewire process. It polls the paired port, whose owner lists all
 * their ports.
 */
export class ReconnectingSocket {
  pairing: Pairing | undefined;
  connectionProblem: ConnectionProblem = 'absent';
  readonly #onLink: (peer: PairedAgent) => void;
  readonly #changes = createListeners();
  readonly #linked = new Map<number, WebSocket | undefined>();
  #portListSocket: WebSocket | undefined;
  #ports: number[] = [];
  #refusedUntil = 0;

  readonly onChange = this.#changes.add;

  constructor(onLink: (peer: PairedAgent) => void) {
    this.#onLink = onLink;
    void this.#run();
  }

  get port(): number {
    return this.pairing?.port ?? DEFAULT_PORT;
  }

  async #run(): Promise<void> {
    for (;;) {
      await this.#poll().catch(reportError);
      await sleep(POLL_MS);
      // A service worker that calls no extension API is stopped after 30 s.
      await chrome.runtime.getPlatformInfo();
    }
  }

  async #poll(): Promise<void> {
    const before = JSON.stringify([this.pairing, this.connectionProblem]);
    // Read the pairing each time, so that a new port or secret takes effect immediately.
    const last = this.pairing;
    this.pairing = await readPairing();
    if (last?.port !== this.pairing?.port || last?.secret !== this.pairing?.secret)
      for (const socket of [this.#portListSocket, ...this.#linked.values()]) socket?.close();
    if (!this.pairing) this.connectionProblem = 'no-pairing';
    else if (!this.#portListSocket && Date.now() >= this.#refusedUntil) await this.#connectToPrimary(this.pairing);
    this.#connectAll();
    if (JSON.stringify([this.pairing, this.connectionProblem]) !== before) this.#changes.emit();
  }

  async #connectToPrimary({ port, secret }: Pairing): Promise<void> {
    const peer = (await isListening(port)) ? await connectAndPair(port, AGENT_PORTS_PATH, secret) : 'absent';
    // Back off only at the second refusal, because one may come from a pagewire that is just exiting.
    if (peer !== 'absent' && peer === this.connectionProblem) this.#refusedUntil = Date.now() + REFUSAL_BACKOFF_MS;
    this.connectionProblem = typeof peer === 'string' ? peer : 'absent';
    if (typeof peer === 'string') return;
    this.#portListSocket = peer.socket;
    peer.socket.addEventListener('message', ({ data }) => {
      this.#ports = JSON.parse(data);
      this.#connectAll();
    });
    peer.socket.addEventListener('close', () => {
      [this.#portListSocket, this.#ports] = [undefined, []];
    });
  }

  #connectAll(): void {
    for (const port of this.#ports) if (!this.#linked.has(port)) void this.#connect(port);
  }

  async #connect(port: number): Promise<void> {
    this.#linked.set(port, undefined);
    const peer = await connectAndPair(port, EXTENSION_LINK_PATH, this.pairing?.secret ?? crypto.randomUUID());
    if (typeof peer === 'string') {
      this.#linked.delete(port);
      if (peer === this.connectionProblem || peer === 'stranger') return;
      this.connectionProblem = peer;
      return this.#changes.emit();
    }
    peer.socket.addEventListener('close', () => this.#linked.delete(port));
    this.#linked.set(port, peer.socket);
    this.#onLink(peer);
  }
}

/** Probes the port with `fetch`, because the browser delays new WebSockets after failed ones. */
async function isListening(port: number): Promise<boolean> {
  const options = { method: 'HEAD', mode: 'no-cors', credentials: 'omit', cache: 'no-store' } as const;
  return fetch(`http://127.0.0.1:${port}${EXTENSION_LINK_PATH}`, {
    ...options,
    signal: AbortSignal.timeout(POLL_MS),
  }).then(
    () => true,
    ({ name }) => name === 'TimeoutError',
  );
}
