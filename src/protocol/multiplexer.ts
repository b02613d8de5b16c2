import { createListeners } from '../util/listeners.js';
import type { Channel } from './session.js';

type ChannelEvent = { type: 'message' | 'close'; data?: string };

export interface NumberedChannel extends Channel {
  readonly number: number;
}

/** Several channels on one carrier. A packet is a channel's number, a space and a message; without a message, it closes. */
export class ChannelMultiplexer {
  readonly #send: (packet: string) => void;
  readonly #onOpen: ((channel: Channel) => void) | undefined;
  readonly #open = new Map<number, (event: ChannelEvent) => void>();
  #last = 0;

  /** With `onOpen`, the far end opens a channel by using it. Otherwise a packet for an unknown one is dropped. */
  constructor(send: (packet: string) => void, onOpen?: (channel: Channel) => void) {
    this.#send = send;
    this.#onOpen = onOpen;
  }

  get size(): number {
    return this.#open.size;
  }

  /** Only one end may choose numbers. */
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

  /** The carrier has gone. */
  endAll(): void {
    for (const number of [...this.#open.keys()]) this.#end(number);
  }

  #end(number: number): void {
    const emit = this.#open.get(number);
    this.#open.delete(number);
    emit?.({ type: 'close' });
  }
}
