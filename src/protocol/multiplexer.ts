import { createListeners } from '../util/listeners.js';
import type { Channel } from './session.js';

type ChannelEvent = { type: 'message' | 'close'; data?: string };

/** One channel of a `ChannelMultiplexer`, with the number that identifies it to both ends. */
export interface NumberedChannel extends Channel {
  readonly number: number;
}

/**
 * Carries several channels over one connection. A packet is a channel's number, a space and a message. An empty message
 * closes the channel.
 */
export class ChannelMultiplexer {
  readonly #send: (packet: string) => void;
  readonly #onOpen: ((channel: Channel) => void) | undefined;
  readonly #open = new Map<number, (event: ChannelEvent) => void>();
  #last = 0;

  /** With `onOpen`, the peer opens a channel by sending on it. Without it, packets for unknown channels are dropped. */
  constructor(send: (packet: string) => void, onOpen?: (channel: Channel) => void) {
    this.#send = send;
    this.#onOpen = onOpen;
  }

  get size(): number {
    return this.#open.size;
  }

  /** Opens a channel. Only one of the two ends may choose the numbers. */
  open(number: number = ++this.#last): NumberedChannel {
    const events = createListeners<ChannelEvent>();
    const isOpen = (): boolean => this.#open.get(number) === events.emit;
    this.#end(number);
    this.#open.set(number, events.emit);
    return {
      number,
      send: (text) => void (isOpen() && this.#send(`${number} ${text}`)),
      close: () => {
        if (!isOpen()) return;
        this.#send(`${number} `);
        this.#end(number);
      },
      addEventListener: (type, listener) => void events.add((event) => event.type === type && listener(event)),
    };
  }

  receive(packet: string): void {
    const [head, digits] = /^(\d{1,9}) /.exec(packet) ?? [];
    if (!head) return;
    const [number, data] = [Number(digits), packet.slice(head.length)];
    if (!data) this.#end(number);
    else if (!this.#open.has(number)) this.#onOpen?.(this.open(number));
    this.#open.get(number)?.({ type: 'message', data });
  }

  /** Closes every channel locally. Call it when the underlying connection has ended. */
  endAll(): void {
    for (const number of [...this.#open.keys()]) this.#end(number);
  }

  #end(number: number): void {
    const emit = this.#open.get(number);
    this.#open.delete(number);
    emit?.({ type: 'close' });
  }
}
