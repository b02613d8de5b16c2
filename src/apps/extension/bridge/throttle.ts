import { MAX_RELAY_NOTICES_PER_SECOND, MAX_WIRE_MESSAGE_SIZE } from '../../../protocol/session.js';

/** A packet counts once more for each of these characters, so that a second has room for two of the largest. */
const CHARACTERS_PER_UNIT = (2 * MAX_WIRE_MESSAGE_SIZE) / MAX_RELAY_NOTICES_PER_SECOND;
const CHANNEL_NUMBER_SIZE = 10;

/** All tabs share one worker, so what a page sends too quickly waits in its own process. */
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

  /** A packet that was asked for counts only by its size. */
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
