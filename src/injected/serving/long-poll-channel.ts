import { createBatchReader, PENDING_POLL_LIMIT, takeMessageBatch } from '../../protocol/batches.js';
import type { Channel } from '../../protocol/session.js';
import { createListeners } from '../../util/listeners.js';

/** The page's end of a channel that only the far end can start anything on: see drivers/cdp/main-world.ts. */
export interface LongPollChannel extends Channel {
  /** Delivers a batch of messages, and resolves to the next batch that goes the other way. */
  exchange(batch: string): Promise<string>;
  hasPendingPoll(): boolean;
  /** Ends the waiting exchanges, which a far end that is still there replaces. */
  release(): void;
}

const CHUNK_SIZE = 131_072;

export function createLongPollChannel(): LongPollChannel {
  const outbox: string[] = [];
  const waiting: ((batch: string) => void)[] = [];
  const read = createBatchReader();
  const arrivals = createListeners<{ type: string; data: string }>();

  function flush(): void {
    while (outbox.length && waiting.length) {
      const batch = takeMessageBatch(outbox);
      // Oldest first: the browser holds back the reply of a command that is still running, which would mix the order.
      for (const chunk of splitIntoChunks(batch, Math.ceil(waiting.length / 2))) waiting.shift()?.(chunk);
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
        release(PENDING_POLL_LIMIT);
      }),
    hasPendingPoll: () => waiting.length > 0,
    release,
  };
}

/** The browser can pass on one piece of a long batch while this process is still encoding the next. */
function splitIntoChunks(batch: string, maxChunks: number): string[] {
  const size = Math.max(CHUNK_SIZE, Math.ceil(batch.length / maxChunks));
  // Never between the two halves of a character.
  const cut = (batch.codePointAt(size - 1) ?? 0) > 0xffff ? size + 1 : size;
  return cut >= batch.length ? [batch] : [batch.slice(0, cut), ...splitIntoChunks(batch.slice(cut), maxChunks - 1)];
}
