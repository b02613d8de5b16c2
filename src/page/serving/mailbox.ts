import { createListeners } from '../../core/listeners.js';
import { batchReader, MOST_WAITING, takeBatch } from '../../wire/batches.js';
import type { Channel } from '../../wire/session.js';

/** The page's end of a channel that only the far end can start anything on: see sources/cdp/port.ts. */
export interface Mailbox extends Channel {
  /** Delivers a batch of messages, and resolves to the next batch that goes the other way. */
  exchange(batch: string): Promise<string>;
  isAwaited(): boolean;
  /** Ends the waiting exchanges, which a far end that is still there replaces. */
  release(): void;
}

const LONG_BATCH = 131_072;

export function createMailbox(): Mailbox {
  const outbox: string[] = [];
  const waiting: ((batch: string) => void)[] = [];
  const read = batchReader();
  const arrivals = createListeners<{ type: string; data: string }>();

  function flush(): void {
    while (outbox.length && waiting.length) {
      const batch = takeBatch(outbox);
      // Oldest first: the browser holds back the reply of a command that is still running, which would mix the order.
      for (const piece of waiting.length > 1 ? halvesOf(batch) : [batch]) waiting.shift()?.(piece);
    }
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
        for (const data of read(batch)) arrivals.emit({ type: 'message', data });
        flush();
        release(MOST_WAITING);
      }),
    isAwaited: () => waiting.length > 0,
    release,
  };
}

/** The browser can pass on the first half of a long batch while this process is still encoding the second. */
function halvesOf(batch: string): string[] {
  if (batch.length < LONG_BATCH) return [batch];
  const middle = Math.floor(batch.length / 2);
  // Never between the two halves of a character.
  const cut = (batch.codePointAt(middle - 1) ?? 0) > 0xffff ? middle + 1 : middle;
  return [batch.slice(0, cut), batch.slice(cut)];
}
