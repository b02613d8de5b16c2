// Decides which console entries an agent may see, and says what is missing.
import type { ConsoleEntry } from '../core/automation.js';
import { consoleNotice, droppedEntryNotices } from '../core/console-buffer.js';
import { MAX_FRAME_BUSY_MS } from '../core/page.js';
import type { ConsoleFilter, ConsoleMessages, ConsoleSource } from '../core/page-driver.js';
import { allowsSite, restrictsSites } from '../core/url-policy.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import type { AutomationContext } from './context.js';

type SourcedEntry = ConsoleMessages['entries'][number];

const WATCHED_LATE = consoleNotice(
  'Earlier errors may be missing: the browser had dropped messages before pagewire watched this page. Reload it to see all.',
);
const BUSY_FRAME = consoleNotice('The messages of a frame that is busy or still loading are missing.');

/** The wanted entries of the allowed frames, oldest first. Only the main frame's console has to answer. */
export async function readConsole(
  context: AutomationContext,
  listConsoles: () => readonly ConsoleSource[],
  isWanted: ConsoleFilter['isWanted'],
  { skipsSourceMaps = false } = {},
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
  const all = (await Promise.all(entries))
    .flatMap((some) => some ?? [BUSY_FRAME].filter(isWanted))
    .sort((a, b) => a.time - b.time);
  return skipsSourceMaps ? all : withSourceMaps(context, all);
}

/** Gives the places in errors as places in the original source. An error that names no frame is taken for the main one's. */
async function withSourceMaps({ driver }: AutomationContext, entries: SourcedEntry[]): Promise<ConsoleEntry[]> {
  const frameOf = ({ frameId }: SourcedEntry): unknown => (frameId ? driver.frame(frameId) : driver.mainFrame());
  const errors = entries.filter(({ level }) => level === 'error');
  const texts = new Map<SourcedEntry, string | undefined>();
  const mapping = driver.frames().map(async (frame) => {
    const own = errors.filter((entry) => frameOf(entry) === frame);
    const mapped = await driver.withOriginalPositions?.(
      frame,
      own.map(({ text }) => text),
    );
    for (const [index, entry] of own.entries()) texts.set(entry, mapped?.[index]);
  });
  await Promise.all(mapping);
  return entries.map((entry) => ({ level: entry.level, time: entry.time, text: texts.get(entry) ?? entry.text }));
}

async function readSource(
  context: AutomationContext,
  source: ConsoleSource,
  isWanted: ConsoleFilter['isWanted'],
): Promise<SourcedEntry[]> {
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
