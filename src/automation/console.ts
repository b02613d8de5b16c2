// Decides which console entries an agent may see, and says what is missing.
import type { ConsoleEntry } from '../core/automation.js';
import { consoleNotice, droppedEntryNotices } from '../core/console-buffer.js';
import { MAX_FRAME_BUSY_MS } from '../core/page.js';
import type { ConsoleFilter, ConsoleSource } from '../core/page-driver.js';
import { allowsSite, restrictsSites } from '../core/url-policy.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import type { AutomationContext } from './context.js';

const WATCHED_LATE = consoleNotice(
  'Earlier errors may be missing: the browser had dropped messages before pagewire watched this page. Reload it to see all.',
);
const BUSY_FRAME = consoleNotice('The messages of a frame that is busy or still loading are missing.');

/** The wanted entries of the allowed frames, oldest first. Only the main frame's console has to answer. */
export async function readConsole(
  context: AutomationContext,
  listConsoles: () => readonly ConsoleSource[],
  isWanted: ConsoleFilter['isWanted'],
): Promise<ConsoleEntry[]> {
  await context.driver.waitUntilReady?.();
  const mainFrame = context.mainFrame();
  const entries = listConsoles()
    .filter(({ frames }) => frames.some((frame) => context.canReach(frame)))
    .map((source) =>
      source.frames.includes(mainFrame)
        ? context.waitForAnswer(() => readSource(context, source, isWanted))
        : withTimeout(MAX_FRAME_BUSY_MS, readSource(context, source, isWanted)).catch(ignore()),
    );
  return (await Promise.all(entries))
    .flatMap((some) => some ?? [BUSY_FRAME].filter(isWanted))
    .sort((a, b) => a.time - b.time);
}

async function readSource(
  context: AutomationContext,
  source: ConsoleSource,
  isWanted: ConsoleFilter['isWanted'],
): Promise<ConsoleEntry[]> {
  const { urls } = context.progress.permissions;
  // An entry that names no frame goes by its address, if any frame that may have logged it is not allowed.
  const isAllowed: ConsoleFilter['isAllowed'] = ({ frameId, url = '' }) =>
    frameId
      ? context.canReach(context.driver.frame(frameId))
      : source.frames.every((frame) => context.canReach(frame)) || (restrictsSites(urls) && allowsSite(urls, url));
  const { entries, dropped, mayLackErrors } = await source.read({ isWanted, isAllowed });
  const notices = [...(dropped ? droppedEntryNotices(dropped) : []), ...(mayLackErrors ? [WATCHED_LATE] : [])];
  return [...notices.filter(isWanted), ...entries];
}
