import { ServerResponse } from 'node:http';
import { debug } from '../util/debug.js';

/** An HTTP response whose unread bytes count toward the server's memory limit. */
export interface CountedResponse extends ServerResponse {
  /** Counts bytes that are queued for it but not yet written. A negative size subtracts them again. */
  countQueued(size: number): void;
}

/**
 * Creates the `ServerResponse` class for one server. When its responses together hold more than `maxSize` unread bytes,
 * the connections that have been behind for longest are closed. Refusing new requests instead would let one client that
 * has stopped reading lock out all others.
 */
export function createCountedResponseClass(maxSize: number): typeof ServerResponse {
  /** Those with unread bytes, in the order in which they fell behind. */
  const behind = new Set<Counted>();

  function closeOldest(): void {
    let total = 0;
    for (const response of behind) {
      if (response.unreadSize) total += response.unreadSize;
      else behind.delete(response);
    }
    for (const response of behind) {
      if (total <= maxSize) return;
      total -= response.unreadSize;
      behind.delete(response);
      debug('call', () => `closed a connection that had left ${response.unreadSize} bytes unread`);
      response.req.socket.destroy();
    }
  }

  class Counted extends ServerResponse implements CountedResponse {
    #queuedSize = 0;
    #isWatched = false;

    get unreadSize(): number {
      return this.req.socket.destroyed || this.writableFinished ? 0 : this.writableLength + this.#queuedSize;
    }

    countQueued(size: number): void {
      this.#queuedSize += size;
      if (size > 0) this.#count();
    }

    override write(...given: unknown[]): boolean {
      const hasRoom = Reflect.apply(super.write, this, given);
      this.#count();
      return hasRoom;
    }

    override end(...given: unknown[]): this {
      Reflect.apply(super.end, this, given);
      this.#count();
      return this;
    }

    /** Less than the socket's own buffer is not worth counting, since Node then stops taking requests from it. */
    #count(): void {
      if (this.unreadSize <= this.writableHighWaterMark) return;
      if (!this.#isWatched) this.once('close', () => behind.delete(this));
      this.#isWatched = true;
      behind.add(this);
      closeOldest();
    }
  }
  return Counted as typeof ServerResponse;
}
