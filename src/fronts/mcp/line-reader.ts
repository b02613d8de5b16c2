import { MESSAGE_EDGE_SIZE } from './parse-message.js';

/** The two ends of a line that was over the size limit, which are all that is kept of it. */
export interface OversizedLine {
  head: Buffer;
  tail: Buffer;
  length: number;
}

const NEW_LINE = 0x0a;

/** Returns a function that takes a stream's chunks and returns the lines that each completes, in bounded memory. */
export function createLineReader(limit: number): (chunk: Buffer) => (Buffer | OversizedLine)[] {
  let pieces: Buffer[] = [];
  let head: Buffer | undefined;
  let size = 0;

  function add(piece: Buffer): void {
    pieces.push(piece);
    size += piece.length;
    if (size <= limit) return;
    const kept = Buffer.concat(pieces);
    head ??= Buffer.from(kept.subarray(0, MESSAGE_EDGE_SIZE));
    pieces = [kept.subarray(-MESSAGE_EDGE_SIZE)];
  }

  function take(): Buffer | OversizedLine {
    const bytes = Buffer.concat(pieces);
    const line = head ? { head, tail: bytes, length: size } : bytes;
    [pieces, head, size] = [[], undefined, 0];
    return line;
  }

  return (chunk) => {
    const lines: (Buffer | OversizedLine)[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEW_LINE); end >= 0; end = chunk.indexOf(NEW_LINE, start)) {
      add(chunk.subarray(start, end));
      lines.push(take());
      start = end + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
    return lines;
  };
}
