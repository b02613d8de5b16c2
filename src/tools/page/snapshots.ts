import type { SnapshotOptions } from '../../core/automation.js';
import { type PageSnapshot, parseSnapshot } from '../../core/snapshot.js';
import { truncate } from '../../util/text.js';
import type { TabContext } from '../context.js';
import { foldSnapshot } from './region-folding.js';
import { isRegionKnown, lastSeenText, recordRegions } from './shown-regions.js';
import { diffClippedText, diffSnapshotText } from './snapshot-diff.js';
import { sliceTextPart } from './snapshot-search.js';

/** How many bytes of the page an action's answer shows. The rest of the answer is for a failure and console errors. */
const MAX_CHANGES_SIZE = 12_000;
const MAX_BRIEF_CHANGES_SIZE = 1500;
const MAX_GAPS = 5;
/** A new route with more than this share of new text is shown as a page, and not as changes. */
const MIN_REPLACED_SHARE = 0.7;
/** How long the next part of a long page is cut from the same snapshot as the last. */
const CONTINUATION_MS = 60_000;
/** Stands in an answer for a snapshot that has no text. */
export const EMPTY_PAGE_TEXT = '(The page shows nothing.)';

/** How a page's changes are worded. */
export interface ChangeOptions {
  /** What to say if there are none. */
  noChange?: string;
  /** The answer has collected rows, which the changes would mostly repeat. */
  isBrief?: boolean;
}

/** A page's changes in words. `shown` is the part of `text` that quotes what the page has now. */
export interface ChangeReport {
  text: string;
  shown?: string;
}

/** What a reading is of, and where in that it begins. */
export interface ReadingRequest extends SnapshotOptions {
  query?: string;
  offset?: number;
}

/**
 * Reads the tab. A snapshot of the whole page, without addresses, becomes the one with which the client's next step is
 * compared. One of a part has its clipped text in full.
 */
export async function takeSnapshot(
  context: TabContext,
  { target, links }: SnapshotOptions = {},
): Promise<PageSnapshot> {
  const { automation, hub, memory, page } = context;
  const snapshot = parseSnapshot(await automation.snapshot({ target, links }));
  memory.reading = undefined;
  if (target === undefined && !links)
    memory.snapshot = { ...snapshot, document: hub.registry.documentOf(page), url: page.url };
  if (target === undefined) return snapshot;
  recordRegions(context, snapshot, () => false);
  return { ...snapshot, text: snapshot.whole, clips: [], regions: [] };
}

/** Keeps a snapshot for the reading that asks for its next part, so that parts fit together and a long page is read once. */
export function keepReading({ hub, memory, page }: TabContext, snapshot: PageSnapshot, next: ReadingRequest): void {
  const document = hub.registry.documentOf(page);
  memory.reading = { snapshot, document, nextKey: keyOf(next), expiresAt: performance.now() + CONTINUATION_MS };
}

/** The snapshot that was kept for this request, if any. */
export function findKeptReading({ hub, memory, page }: TabContext, request: ReadingRequest): PageSnapshot | undefined {
  const { snapshot, document, nextKey, expiresAt = 0 } = memory.reading ?? {};
  const fits = request.offset && nextKey === keyOf(request) && document === hub.registry.documentOf(page);
  return fits && performance.now() < expiresAt ? snapshot : undefined;
}

function keyOf({ offset, query = '', target, links = false }: ReadingRequest): string {
  return JSON.stringify([offset, query, target, links]);
}

/** Records that an answer shows this stretch of the page's snapshot. */
export function recordShown(context: TabContext, snapshot: PageSnapshot, from: number, to = Infinity): void {
  const { hub, session, page, progress } = context;
  recordRegions(context, snapshot, ({ start, end }) => start >= from && end <= to);
  if (!progress.signal.aborted) session.shown?.markRead(page, hub.registry.documentOf(page));
}

/**
 * The start of a page that the client has come to, with the regions folded that it knows from the site's other pages.
 * `rest` says how to go on, and is empty where all is shown.
 */
export function showPageStart(
  context: TabContext,
  snapshot: PageSnapshot,
  size: number,
): { text: string; rest: string } {
  const { part, next } = foldSnapshot(snapshot, (region) => lastSeenText(context, region), size);
  recordShown(context, snapshot, 0, next);
  keepReading(context, snapshot, { offset: next });
  const rest = next === undefined ? '' : `webmcp_read_page has the rest, from offset ${next}.`;
  return { text: part || EMPTY_PAGE_TEXT, rest };
}

/** The parts of the page that could not be read, after `lead`. Empty where there are none. */
export function describeGaps({ gaps }: PageSnapshot, lead: string): string {
  const all = [...new Set(gaps)];
  const reported = all.slice(0, MAX_GAPS).map((gap) => truncate(gap, 400));
  if (all.length > MAX_GAPS) reported.push(`And ${all.length - MAX_GAPS} more.`);
  return reported.length ? `${lead} ${reported.join(' ')}` : '';
}

/** The line that names a tab in an answer, such as `Page 1 "Shop" at https://shop.test/`. */
export function pageHeading({ page: { id, title, url }, session }: TabContext): string {
  return `Page ${id}${title && ` ${JSON.stringify(truncate(title, 150))}`} at ${truncate(session.displayUrl(url), 400)}`;
}

/**
 * Takes a snapshot, and words how it differs from the client's last. A new document, a route that has replaced most of
 * the page, and a page that changed too much are shown from their start. `noChange` is said where nothing differs.
 */
export async function describeSnapshotChanges(
  context: TabContext,
  { noChange = 'Nothing has changed in what the page shows.', isBrief }: ChangeOptions = {},
): Promise<ChangeReport> {
  const size = isBrief ? MAX_BRIEF_CHANGES_SIZE : MAX_CHANGES_SIZE;
  const { memory, page, session, progress } = context;
  const before = memory.snapshot;
  const snapshot = await takeSnapshot(context);
  const isSameDocument = before && before.document === memory.snapshot?.document;
  const changes = isSameDocument && diffSnapshotText(before.text, snapshot.text);
  if (!changes || (before.url !== page.url && changes.gone.length && isMostOf(snapshot, changes.changed))) {
    const { text, rest } = showPageStart(context, snapshot, size);
    if (!progress.signal.aborted) session.changes?.markAddressKnown(page);
    const heading = `Now showing: ${pageHeading(context)}${rest && ` Its start follows: ${rest}`}`;
    return { text: `${heading}\n\n${text}`, shown: text };
  }
  const inClips = diffClippedText(before, snapshot, !changes.changed.length && !changes.gone.length);
  const { part, next } = sliceTextPart(changes.changed.join('\n'), 0, size);
  const known = next || changes.isCut ? [] : before.regions.filter((region) => isRegionKnown(context, before, region));
  recordRegions(context, snapshot, ({ name, ordinal }) =>
    known.some((region) => region.name === name && region.ordinal === ordinal),
  );
  const sections = [
    part && `New or changed${next ? ', of which webmcp_read_page has more' : ''}:\n${part}`,
    inClips.length && `Changed in text that a reading cuts short, and a query finds:\n${inClips.join('\n')}`,
    changes.gone.length && `No longer shown:\n${changes.gone.join('\n')}`,
  ];
  const text =
    sections.filter(Boolean).join('\n\n') ||
    describeGaps(snapshot, 'No change was found, but these parts could not be compared:') ||
    noChange;
  return { text, shown: part };
}

/** Whether these lines are nearly all that a snapshot has outside its regions. */
function isMostOf({ text, regions }: PageSnapshot, lines: readonly string[]): boolean {
  const size = regions.reduce((rest, { start, end }) => rest - (end - start), text.length);
  return lines.join('\n').length > MIN_REPLACED_SHARE * size;
}
