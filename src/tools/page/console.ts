import type { ConsoleEntry } from '../../core/automation.js';
import { MAX_SNAPSHOT_PART_SIZE } from '../../core/snapshot.js';
import { jsonByteSize } from '../../util/text.js';
import { type Job, partOfAccess } from './job.js';
import { pageHeading } from './snapshots.js';

/** In bytes, in an action's answer. */
const MAX_ERRORS_SIZE = 2500;
const URGENCY: Record<ConsoleEntry['level'], number> = { notice: 3, error: 2, warning: 1, log: 0 };

/** In their order, with repeats counted. Where not all fit, errors go before the rest, and later ones before earlier. The first error is kept, since it tends to be the cause. */
export function formatConsoleEntries(entries: readonly ConsoleEntry[], size: number): string {
  const counts = new Map<string, { level: ConsoleEntry['level']; count: number }>();
  for (const { level, text } of entries) {
    // Further lines are indented, so that a message can't pose as another.
    const indented = text.replace(/\r\n?|\n/g, '\n  ');
    const line = level === 'notice' ? `(${indented})` : `[${level}] ${indented}`;
    counts.set(line, { level, count: (counts.get(line)?.count ?? 0) + 1 });
  }
  const all = [...counts].map(([line, { level, count }]) => ({
    level,
    line: count > 1 ? `${line} (${count} times)` : line,
  }));
  let room = size;
  const fits = ({ line }: { line: string }): boolean => {
    const isKept = jsonByteSize(line) <= room;
    if (isKept) room -= jsonByteSize(line);
    return isKept;
  };
  const firstError = all.find(({ level }) => level === 'error');
  const urgencyOf = (each: (typeof all)[number]): number => URGENCY[each.level] + (each === firstError ? 0.5 : 0);
  const kept = new Set(
    all
      .toReversed()
      .sort((a, b) => urgencyOf(b) - urgencyOf(a))
      .filter(fits),
  );
  const rest = all.length - kept.size;
  return [
    ...(rest ? [`(${rest} more are left out.)`] : []),
    ...all.flatMap((each) => (kept.has(each) ? each.line : [])),
  ].join('\n');
}

export async function readConsole(job: Job): Promise<string> {
  const entries = await partOfAccess(job, 'console')(() => true);
  job.memory.errorsUntil = entries.at(-1)?.time ?? job.memory.errorsUntil ?? 0;
  return `The console of ${pageHeading(job)}\n\n${formatConsoleEntries(entries, MAX_SNAPSHOT_PART_SIZE) || '(It is empty.)'}`;
}

/** Those that this client has not been told of. */
export async function takeNewConsoleErrors({ access, memory }: Job): Promise<string> {
  const since = memory.errorsUntil ?? 0;
  const errors = (await access.console?.(({ level, time }) => level === 'error' && time > since)) ?? [];
  memory.errorsUntil = errors.at(-1)?.time ?? since;
  return errors.length ? `New errors in the console:\n${formatConsoleEntries(errors, MAX_ERRORS_SIZE)}` : '';
}
