import { DEFAULT_PORT } from '../../../protocol/default-ports.js';
import { LINK_PATH, type Pairing, ROSTER_PATH } from '../../../protocol/pairing.js';
import { createListeners } from '../../../util/listeners.js';
import { pause } from '../../../util/waiting.js';
import type { Obstacle } from '../overview.js';
import { greet, type Peer } from './greet.js';
import { readPairing } from './stored.js';

const LOOK_MS = 1000;
/** Each socket that fails leaves a line among the extension's errors. */
const REFUSED_MS = 3000;

/** Keeps a link to each pagewire that the holder of the paired port names. */
export class Dialer {
  pairing: Pairing | undefined;
  obstacle: Obstacle = 'absent';
  readonly #onLink: (peer: Peer) => void;
  readonly #changes = createListeners();
  readonly #linked = new Map<number, WebSocket | undefined>();
  #roster: WebSocket | undefined;
  #ports: number[] = [];
  #refusedUntil = 0;

  readonly onChange = this.#changes.add;

  constructor(onLink: (peer: Peer) => void) {
    this.#onLink = onLink;
    void this.#run();
  }

  get port(): number {
    return this.pairing?.port ?? DEFAULT_PORT;
  }

  async #run(): Promise<void> {
    for (;;) {
      await this.#look().catch(reportError);
      await pause(LOOK_MS);
      // A worker that calls none of the browser's functions is stopped after 30 s.
      await chrome.runtime.getPlatformInfo();
    }
  }

  async #look(): Promise<void> {
    const before = JSON.stringify([this.pairing, this.obstacle]);
    // Read each time, so that a new port or secret counts at once.
    const last = this.pairing;
    this.pairing = await readPairing();
    if (last?.port !== this.pairing?.port || last?.secret !== this.pairing?.secret)
      for (const socket of [this.#roster, ...this.#linked.values()]) socket?.close();
    if (!this.pairing) this.obstacle = 'no-pairing';
    else if (!this.#roster && Date.now() >= this.#refusedUntil) await this.#askForRoster(this.pairing);
    this.#dialAll();
    if (JSON.stringify([this.pairing, this.obstacle]) !== before) this.#changes.emit();
  }

  async #askForRoster({ port, secret }: Pairing): Promise<void> {
    const peer = (await isListening(port)) ? await greet(port, ROSTER_PATH, secret) : 'absent';
    // A single refusal may be that of a pagewire which is just leaving.
    if (peer !== 'absent' && peer === this.obstacle) this.#refusedUntil = Date.now() + REFUSED_MS;
    this.obstacle = typeof peer === 'string' ? peer : 'absent';
    if (typeof peer === 'string') return;
    this.#roster = peer.socket;
    peer.socket.addEventListener('message', ({ data }) => {
      this.#ports = JSON.parse(data);
      this.#dialAll();
    });
    peer.socket.addEventListener('close', () => {
      [this.#roster, this.#ports] = [undefined, []];
    });
  }

  #dialAll(): void {
    for (const port of this.#ports) if (!this.#linked.has(port)) void this.#dial(port);
  }

  async #dial(port: number): Promise<void> {
    this.#linked.set(port, undefined);
    const peer = await greet(port, LINK_PATH, this.pairing?.secret ?? crypto.randomUUID());
    if (typeof peer === 'string') {
      this.#linked.delete(port);
      if (peer === this.obstacle || peer === 'stranger') return;
      this.obstacle = peer;
      return this.#changes.emit();
    }
    peer.socket.addEventListener('close', () => this.#linked.delete(port));
    this.#linked.set(port, peer.socket);
    this.#onLink(peer);
  }
}

/** The browser delays a socket after others have failed, but no request. */
async function isListening(port: number): Promise<boolean> {
  const manner = { method: 'HEAD', mode: 'no-cors', credentials: 'omit', cache: 'no-store' } as const;
  return fetch(`http://127.0.0.1:${port}${LINK_PATH}`, { ...manner, signal: AbortSignal.timeout(LOOK_MS) }).then(
    () => true,
    ({ name }) => name === 'TimeoutError',
  );
}
