import { MAX_READING_PART_SIZE } from '../../../core/reading.js';
import { byteSize } from '../../../util/text.js';
import type { LogEntry } from '../sites/log.js';
import { Tally } from '../worker/php-errors.js';

/** Repeats are counted, and have the request and the time of the latest. Where not all fit, the earliest are given. */
export function logAnswer(entries: readonly LogEntry[], after: number): object {
  const tally = new Tally<LogEntry>(Infinity);
  let [room, next] = [MAX_READING_PART_SIZE, after];
  for (const entry of entries) {
    const { size } = tally;
    if (size && byteSize(entry) > room && !tally.has(entry)) break;
    tally.add(entry);
    if (tally.size > size) room -= byteSize(entry);
    next = entry.number;
  }
  const logs = tally.list().map(({ level, message, file, line, count, request, time }) => ({
    ...{ level, message, file, line, count, request },
    time: new Date(time).toISOString(),
  }));
  const isCut = next < (entries.at(-1)?.number ?? 0);
  return { logs, next, message: isCut ? `There is more. Go on with "after": ${next}.` : undefined };
}
