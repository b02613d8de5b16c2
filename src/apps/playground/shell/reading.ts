// The shown page and its console, as the tab itself can tell them.
import type { ConsoleEntry } from '../../../core/automation.js';
import { droppedEntryNotices, MAX_CONSOLE_TEXT } from '../../../core/console-buffer.js';
import { FRAME_MARK, insertReferences } from '../../../core/injected-script.js';
import { markGap } from '../../../core/snapshot.js';
import { PLAYGROUND_PATH } from '../../../protocol/playground/paths.js';
import { jsonByteSize, truncate } from '../../../util/text.js';
import { fetchOrThrow } from '../fetch-or-throw.js';
import type * as Reader from '../in-site/reader.js';
import { siteHooksOf } from '../in-site/shared.js';
import { MAX_REPORTED_HISTORY_SIZE, takeLastWithinSize } from '../take-last.js';
import { formatPhpError } from '../worker/php-errors.js';
import { listSameOriginWindows } from './before-unload.js';
import type { SiteViewer } from './viewer.js';

type View = Window & typeof globalThis;

const readers = new WeakMap<Document, { reader: typeof Reader; references: Map<number, number> }>();
let source: string | undefined;
let lastReference = 0;

export async function readSite(viewer: SiteViewer): Promise<string> {
  source ??= await (await fetchOrThrow(`${PLAYGROUND_PATH}/reader.js`)).text();
  await viewer.waitForSite();
  return readDocument(viewer.frame.view() as View);
}

function readDocument(view: View): string {
  const known = readers.get(view.document) ?? {
    reader: new view.Function(`${source}\nreturn bundle;`)() as typeof Reader,
    references: new Map<number, number>(),
  };
  readers.set(view.document, known);
  const { reader, references } = known;
  function referenceTo(id: number): number {
    if (!references.has(id)) references.set(id, ++lastReference);
    return references.get(id) as number;
  }
  return insertReferences(reader.read(), referenceTo).replace(new RegExp(`${FRAME_MARK}(\\d+)`, 'g'), (_, id) => {
    const inner = (reader.elementOf(Number(id)) as HTMLIFrameElement | undefined)?.contentDocument?.defaultView;
    return inner ? readDocument(inner) : markGap('A frame from another website, which is left out.');
  });
}

/** With what PHP has logged for the page, which a browser's console knows nothing of. */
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
  // What is last in this list is the last to be dropped.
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
