// Over CDP a command costs far more than a message does, so messages that are ready together travel together.
import { MAX_WIRE_MESSAGE_SIZE } from '../core/limits.js';

/** JSON text has no line break of its own. */
const SEPARATOR = '\n';

/** Takes the oldest messages out of the queue: one, and as many more as fit in the size of one. */
export function takeBatch(queue: string[]): string {
  let size = 0;
  const end = queue.findIndex((message, index) => {
    size += message.length + SEPARATOR.length;
    return index > 0 && size > MAX_WIRE_MESSAGE_SIZE;
  });
  return queue.splice(0, end < 0 ? queue.length : end).join(SEPARATOR);
}

export function messagesIn(batch: string): string[] {
  return batch ? batch.split(SEPARATOR) : [];
}
