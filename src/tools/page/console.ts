import type { ConsoleEntry } from '../../core/automation.js';
import { jsonByteSize } from '../../util/text.js';
import type { TabContext } from '../context.js';
import { takeFailedRequests } from '../network/failed-requests.js';

/** How many bytes of console errors an action's answer shows. */
const MAX_ERRORS_SIZE = 2500;
const URGENCY: Record<ConsoleEntry['level'], number> = { notice: 3, error: 2, warning: 1, log: 0 };

/**
 * Console entries as at most `size` bytes of text, in their order and with repeats counted. Where not all fit, errors
 * are kept before the rest, and later entries before earlier ones. So is the first error, which tends to be the cause.
 */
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

/** The failed requests and console errors that this client has not seen, as sections of an answer. Empty where there are none. */
export async function takeNewConsoleErrors(context: TabContext, options?: { skipsSourceMaps: true }): Promise<string> {
  const { automation, memory } = context;
  const since = memory.consolePosition ?? 0;
  const errors = (await automation.console?.(({ level, time }) => level === 'error' && time > since, options)) ?? [];
  memory.consolePosition = errors.at(-1)?.time ?? since;
  const { section, otherErrors } = await takeFailedRequests(context, errors);
  const others = formatConsoleEntries(otherErrors, MAX_ERRORS_SIZE);
  return [section, others && `New errors in the console:\n${others}`].filter(Boolean).join('\n\n');
}
