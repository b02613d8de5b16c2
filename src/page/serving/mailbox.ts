import { createListeners } from '../../core/listeners.js';
import { messagesIn, takeBatch } from '../../wire/batches.js';
import type { Channel } from '../../wire/session.js';

/** The page's end of a channel that only the far end can start anything on: see sources/cdp/port.ts. */
export interface Mailbox extends Channel {
  /** Delivers a batch of messages, and resolves to the next batch that goes the other way. */
  exchange(batch: string): Promise<string>;
  isAwaited(): boolean;
  /** Ends the waiting exchanges, which a far end that is still there replaces. */
  release(): void;
}

/** One for a call's answer, and one for what comes before it. */
const MOST_WAITING = 2;

export function createMailbox(): Mailbox {
  const outbox: string[] = [];
  const waiting: ((batch: string) => void)[] = [];
  const arrivals = createListeners<{ type: string; data: string }>();

  function flush(): void {
    // The newest exchange goes first, so that a call is answered by the command that brought it.
    while (outbox.length && waiting.length) waiting.pop()?.(takeBatch(outbox));
  }

  function release(keep = 0): void {
    while (waiting.length > keep) waiting.shift()?.('');
  }

  return {
    send(text) {
      if (outbox.push(text) === 1) void Promise.resolve().then(flush);
    },
    close() {},
    addEventListener(type, listener) {
      if (type === 'message') arrivals.add(listener);
    },
    exchange: (batch) =>
      new Promise((resolve) => {
        waiting.push(resolve);
        release(MOST_WAITING);
        for (const data of messagesIn(batch)) arrivals.emit({ type: 'message', data });
        flush();
      }),
    isAwaited: () => waiting.length > 0,
    release,
  };
}
