import { type PageSnapshot, parseSnapshot } from '../../core/snapshot.js';
import { truncate } from '../../util/text.js';
import type { TabContext } from '../context.js';
import { diffClippedText, diffSnapshotText } from './snapshot-diff.js';
import { sliceTextPart } from './snapshot-search.js';

/** How many bytes of the page an action's answer shows. The rest of the answer is for a failure and console errors. */
const MAX_CHANGES_SIZE = 12_000;
const MAX_GAPS = 5;
/** Stands in an answer for a snapshot that has no text. */
export const EMPTY_PAGE_TEXT = '(The page shows nothing.)';

/** Reads the tab, and remembers the snapshot as the client's latest. */
export async function takeSnapshot(context: TabContext): Promise<PageSnapshot> {
  const snapshot = parseSnapshot(await context.automation.snapshot());
  context.memory.snapshot = { ...snapshot, document: context.hub.registry.documentOf(context.page) };
  return snapshot;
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
 * Takes a snapshot, and words how it differs from the client's last. A new document, or one that changed too much, is
 * shown from its start.
 */
export async function describeSnapshotChanges(context: TabContext): Promise<string> {
  const before = context.memory.snapshot;
  const snapshot = await takeSnapshot(context);
  const { text } = snapshot;
  const isSameDocument = before && before.document === context.memory.snapshot?.document;
  const changes = isSameDocument && diffSnapshotText(before.text, text);
  if (!changes) {
    const { part, next } = sliceTextPart(text, 0, MAX_CHANGES_SIZE);
    const rest = next ? ` Its start follows: webmcp_read_page has the rest, from offset ${next}.` : '';
    return `Now showing: ${pageHeading(context)}${rest}\n\n${part || EMPTY_PAGE_TEXT}`;
  }
  const inClips = diffClippedText(before, snapshot, !changes.changed.length && !changes.gone.length);
  const { part, next } = sliceTextPart(changes.changed.join('\n'), 0, MAX_CHANGES_SIZE);
  const sections = [
    part && `New or changed${next ? ', of which webmcp_read_page has more' : ''}:\n${part}`,
    inClips.length && `Changed in text that a reading cuts short, and a query finds:\n${inClips.join('\n')}`,
    changes.gone.length && `No longer shown:\n${changes.gone.join('\n')}`,
  ];
  return (
    sections.filter(Boolean).join('\n\n') ||
    describeGaps(snapshot, 'No change was found, but these parts could not be compared:') ||
    'Nothing has changed in what the page shows.'
  );
}
