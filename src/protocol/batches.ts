// Over CDP a command costs far more than a message does, so messages that are ready together travel together.
import { MAX_RESULT_SIZE, resultTooLargeError } from '../core/outcome.js';
import { MAX_WIRE_MESSAGE_SIZE } from './session.js';

/**
 * The most commands that wait in one document for its messages. No command gets in once a navigation has begun, so the
 * calls that end meanwhile can answer only through those that are there.
 */
export const PENDING_POLL_LIMIT = 32;

/** Ends each message. JSON text has no line break of its own. */
const END = '\n';

/** Takes the oldest messages out of the queue: one, and as many more as fit in the size of a result. */
export function takeMessageBatch(queue: string[]): string {
  let size = 0;
  const end = queue.findIndex((message, index) => {
    size += message.length + END.length;
    return index > 0 && size > MAX_RESULT_SIZE;
  });
  return queue.splice(0, end < 0 ? queue.length : end).join(END) + END;
}

/** Returns the function that takes batches, which may come in pieces, and gives the messages that are whole. */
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
