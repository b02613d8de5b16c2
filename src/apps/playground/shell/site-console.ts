import type { ConsoleEntry } from '../../../core/automation.js';
import { droppedEntryNotices, MAX_CONSOLE_TEXT } from '../../../core/console-buffer.js';
import { jsonByteSize, truncate } from '../../../util/text.js';
import { siteHooksOf } from '../in-site/shared.js';
import { MAX_REPORTED_HISTORY_SIZE, takeLastWithinSize } from '../take-last.js';
import { formatPhpError } from '../worker/php-errors.js';
import { listSameOriginWindows } from './before-unload.js';
import type { SiteViewer } from './viewer.js';

/** The console of the shown page and its frames, merged with what PHP has logged for the page. */
export async function readSiteConsole(viewer: SiteViewer): Promise<ConsoleEntry[]> {
  await viewer.waitForSite();
  const fromPhp = (await viewer.phpErrorsOfPage()).map(
    (error): ConsoleEntry => ({
      level: error.level === 'Log' ? 'log' : 'error',
      time: error.time,
      text: truncate(formatPhpError(error), MAX_CONSOLE_TEXT),
    }),
  );
  const view = viewer.frame.view();
  const fromPages = view ? listSameOriginWindows(view).flatMap((each) => siteHooksOf(each)?.console() ?? []) : [];
  const byTime = (a: ConsoleEntry, b: ConsoleEntry): number => a.time - b.time;
  const all = [...fromPhp, ...fromPages].sort(byTime);
  const ofLevels = (...levels: string[]): ConsoleEntry[] => all.filter(({ level }) => levels.includes(level));
  // Ordered by importance: entries are dropped from the start of this list.
  const ranked = [...ofLevels('log', 'warning'), ...ofLevels('error'), ...ofLevels('notice')];
  const kept = takeLastWithinSize(ranked, MAX_REPORTED_HISTORY_SIZE, jsonByteSize);
  const dropped = ranked.slice(0, ranked.length - kept.length);
  const errors = dropped.filter(({ level }) => level === 'error').length;
  const keptSet = new Set(kept);
  return [
    ...droppedEntryNotices({ errors, others: dropped.length - errors }),
    ...all.filter((each) => keptSet.has(each)),
  ];
}
