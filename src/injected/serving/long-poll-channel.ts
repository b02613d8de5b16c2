import { createBatchReader, PENDING_POLL_LIMIT, takeMessageBatch } from '../../protocol/batches.js';
import type { Channel } from '../../protocol/session.js';
import { createListeners } from '../../util/listeners.js';

/**
 * The page's end of a channel over CDP. The page can't send by itself, so pagewire keeps `exchange` calls pending, as
 * in long polling. The other end is sources/browser/document-channel.ts.
 */
export interface LongPollChannel extends Channel {
  /** Delivers a batch of messages to the page, and resolves to the page's next outgoing batch. */
  exchange(batch: string): Promise<string>;
  hasPendingPoll(): boolean;
  /** Resolves the pending exchanges with nothing. If pagewire is still connected, it sends new ones. */
  release(): void;
}

const CHUNK_SIZE = 131_072;

/** Creates the page's end of the channel that carries the tool protocol over CDP. */
export function createLongPollChannel(): LongPollChannel {
  const outbox: string[] = [];
  const waiting: ((batch: string) => void)[] = [];
  const read = createBatchReader();
  const arrivals = createListeners<{ type: string; data: string }>();

  function flush(): void {
    while (outbox.length && waiting.length) {
      const batch = takeMessageBatch(outbox);
      // Use the oldest exchange first. The browser delays the reply of a command that is still running, which would
      // reorder chunks.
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

/** Splits a long batch, so that the browser can forward one chunk while this process still encodes the next. */
function splitIntoChunks(batch: string, maxChunks: number): string[] {
  const size = Math.max(CHUNK_SIZE, Math.ceil(batch.length / maxChunks));
  // Never split a surrogate pair.
  const cut = (batch.codePointAt(size - 1) ?? 0) > 0xffff ? size + 1 : size;
  return cut >= batch.length ? [batch] : [batch.slice(0, cut), ...splitIntoChunks(batch.slice(cut), maxChunks - 1)];
}
