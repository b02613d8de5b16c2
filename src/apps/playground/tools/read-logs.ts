import { MAX_SNAPSHOT_PART_SIZE } from '../../../core/snapshot.js';
import { jsonByteSize } from '../../../util/text.js';
import type { PhpLogEntry } from '../sites/log.js';
import { PhpErrorTally } from '../worker/php-errors.js';

/**
 * The result of playground_read_logs. Repeats are counted, and have the request and time of the latest. If not all
 * entries fit, the earliest are given.
 */
export function formatPhpLog(entries: readonly PhpLogEntry[], after: number): object {
  const tally = new PhpErrorTally<PhpLogEntry>(Infinity);
  let [room, next] = [MAX_SNAPSHOT_PART_SIZE, after];
  for (const entry of entries) {
    const { size } = tally;
    if (size && jsonByteSize(entry) > room && !tally.has(entry)) break;
    tally.add(entry);
    if (tally.size > size) room -= jsonByteSize(entry);
    next = entry.number;
  }
  const logs = tally.list().map(({ level, message, file, line, count, request, time }) => ({
    ...{ level, message, file, line, count, request },
    time: new Date(time).toISOString(),
  }));
  const isCut = next < (entries.at(-1)?.number ?? 0);
  return { logs, next, message: isCut ? `There is more. Go on with "after": ${next}.` : undefined };
}
