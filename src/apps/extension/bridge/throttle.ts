import { MAX_RELAY_NOTICES_PER_SECOND, MAX_WIRE_MESSAGE_SIZE } from '../../../protocol/session.js';

/**
 * A packet costs one more unit for each of this many characters, so that one second's budget fits two of the largest.
 */
const CHARACTERS_PER_UNIT = (2 * MAX_WIRE_MESSAGE_SIZE) / MAX_RELAY_NOTICES_PER_SECOND;
const CHANNEL_NUMBER_SIZE = 10;

/**
 * Limits the rate of a page's packets to the service worker. All tabs share that worker, so the excess waits in the
 * page's process.
 */
export class PacketThrottle {
  readonly #deliver: (packet: string) => void;
  readonly #waiting: string[] = [];
  #replies = 0;
  #spent = 0;
  #since = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(deliver: (packet: string) => void) {
    this.#deliver = deliver;
  }

  /** Exempts the next packet, a reply, from the per-packet cost. Its size still counts. */
  expectReply(): void {
    this.#replies++;
  }

  send(packet: string): void {
    if (packet.length > MAX_WIRE_MESSAGE_SIZE + CHANNEL_NUMBER_SIZE) return;
    this.#waiting.push(packet);
    if (!this.#timer) this.#flush();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #flush(): void {
    const now = performance.now();
    if (this.#timer || now - this.#since > 1000) [this.#since, this.#spent] = [now, 0];
    while (this.#waiting.length && this.#spent < MAX_RELAY_NOTICES_PER_SECOND) {
      const packet = this.#waiting.shift() as string;
      this.#spent += packet.length / CHARACTERS_PER_UNIT + (this.#replies ? 0 : 1);
      this.#replies = Math.max(0, this.#replies - 1);
      this.#deliver(packet);
    }
    this.#timer = this.#waiting.length ? setTimeout(() => this.#flush(), 1000) : undefined;
  }
}
