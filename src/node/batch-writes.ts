import type { Writable } from 'node:stream';

/** Has what is written to a stream from now until the end of this tick leave in one write. */
export function batchWrites(stream: Writable): void {
  if (stream.writableCorked) return;
  stream.cork();
  process.nextTick(() => stream.uncork());
}
