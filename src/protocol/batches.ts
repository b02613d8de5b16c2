// A CDP command costs far more than a message, so the messages that are ready together are sent as one batch.
import { MAX_RESULT_SIZE, resultTooLargeError } from '../core/outcome.js';
import { MAX_WIRE_MESSAGE_SIZE } from './session.js';

/**
 * How many long-poll commands may be pending in one document. No new command reaches a document once it has started to
 * navigate, so calls that end after that can answer only through commands that are already pending.
 */
export const PENDING_POLL_LIMIT = 32;

/** Terminates each message. Serialized JSON contains no line break. */
const END = '\n';

/**
 * Removes the oldest messages from the queue and joins them into a batch: at least one, and as many as fit in a
 * result's size limit.
 */
export function takeMessageBatch(queue: string[]): string {
  let size = 0;
  const end = queue.findIndex((message, index) => {
    size += message.length + END.length;
    return index > 0 && size > MAX_RESULT_SIZE;
  });
  return queue.splice(0, end < 0 ? queue.length : end).join(END) + END;
}

/** Returns a function that takes the chunks of message batches, and returns the messages that are complete so far. */
export function createBatchReader(): (chunk: string) => string[] {
  let partial = '';
  return (chunk) => {
    const messages = chunk.split(END);
    messages[0] = partial + messages[0];
    partial = messages.pop() ?? '';
    if (partial.length > MAX_WIRE_MESSAGE_SIZE) throw resultTooLargeError();
    return messages;
  };
}
