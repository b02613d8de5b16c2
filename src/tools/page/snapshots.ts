// The answers that show a page: whole, in part, or as far as it has changed.
import { PagewireError } from '../../core/errors.js';
import { MAX_SNAPSHOT_PART_SIZE, type PageSnapshot, parseSnapshot } from '../../core/snapshot.js';
import { formatToolNames } from '../../hub/clients/change-tracker.js';
import { truncate } from '../../util/text.js';
import { type Job, partOfAccess } from './job.js';
import { diffClippedText, diffSnapshotText } from './snapshot-diff.js';
import { findQueryMatches, sliceTextPart } from './snapshot-search.js';

/** In bytes. An action's answer has its failure and the page's errors too. */
const MAX_CHANGES_SIZE = 12_000;
const CONTINUATION_MS = 60_000;
const MAX_TOOL_NAMES = 15;
const MAX_GAPS = 5;
const EMPTY = '(The page shows nothing.)';

export async function takeSnapshot(job: Job): Promise<PageSnapshot> {
  const reading = parseSnapshot(await partOfAccess(job, 'read')());
  job.memory.reading = { ...reading, document: job.hub.registry.documentOf(job.page) };
  return reading;
}

/** The parts of the page that could not be read, after `lead`. Empty where there are none. */
function describeGaps({ gaps }: PageSnapshot, lead: string): string {
  const all = [...new Set(gaps)];
  const reported = all.slice(0, MAX_GAPS).map((gap) => truncate(gap, 400));
  if (all.length > MAX_GAPS) reported.push(`And ${all.length - MAX_GAPS} more.`);
  return reported.length ? `${lead} ${reported.join(' ')}` : '';
}

export function pageHeading({ page: { id, title, url }, shown }: Job): string {
  return `Page ${id}${title && ` ${JSON.stringify(truncate(title, 150))}`} at ${truncate(shown(url), 400)}`;
}

export async function readPage(
  job: Job,
  { query = '', offset = 0 }: { query?: string; offset?: number },
): Promise<string> {
  const { reading: last } = job.memory;
  const place = `${offset} ${query}`;
  // The part that was promised is of the same reading, so that parts fit together and a long page is read once.
  const goesOn =
    last?.next?.place === place &&
    performance.now() < last.next.until &&
    last.document === job.hub.registry.documentOf(job.page);
  const reading = goesOn ? last : await takeSnapshot(job);
  const found = query.trim() ? findQueryMatches(reading.whole, query, reading) : undefined;
  const text = found?.places ?? reading.text;
  if (offset && offset >= text.length)
    throw new PagewireError(
      'invalid_input',
      `The text is ${text.length} characters long now. Give an offset below that.`,
    );
  const { part, next } = job.isWhole ? { part: text } : sliceTextPart(text, offset, MAX_SNAPSHOT_PART_SIZE);
  if (job.memory.reading)
    job.memory.reading.next = { place: `${next} ${query}`, until: performance.now() + CONTINUATION_MS };
  const tools = job.hub.tools(job.page);
  const [names, added] = [tools.filter(({ siteTool }) => !siteTool), tools.filter(({ siteTool }) => siteTool)].map(
    (some) => formatToolNames(some, MAX_TOOL_NAMES),
  );
  const rest = next
    ? `Go on with offset ${next}${found ? ' and the same query' : ', or search with query'}.`
    : 'This is the last.';
  const lines = [
    names ? `The site's own tools, which you should prefer: ${names}.` : 'The site has no tools of its own.',
    added && `The user's tools for this site, which you should prefer to steps: ${added}.`,
    pageHeading(job),
    found && `Matches of ${JSON.stringify(truncate(query.trim(), 100))}: ${found.count || 'none'}.`,
    found && describeGaps(reading, 'These parts could not be searched:'),
    (next || offset) && `A part, from ${offset} of ${text.length} characters. ${rest}`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n\n${part || (found ? '' : EMPTY)}`.trimEnd();
}

/** The page as far as this client does not know it. */
export async function describeSnapshotChanges(job: Job): Promise<string> {
  const before = job.memory.reading;
  const reading = await takeSnapshot(job);
  const { text } = reading;
  const isSameDocument = before && before.document === job.memory.reading?.document;
  const changes = isSameDocument && diffSnapshotText(before.text, text);
  if (!changes) {
    const { part, next } = sliceTextPart(text, 0, MAX_CHANGES_SIZE);
    const rest = next ? ` Its start follows: webmcp_read_page has the rest, from offset ${next}.` : '';
    return `Now showing: ${pageHeading(job)}${rest}\n\n${part || EMPTY}`;
  }
  const inClips = diffClippedText(before, reading, !changes.changed.length && !changes.gone.length);
  const { part, next } = sliceTextPart(changes.changed.join('\n'), 0, MAX_CHANGES_SIZE);
  const sections = [
    part && `New or changed${next ? ', of which webmcp_read_page has more' : ''}:\n${part}`,
    inClips.length && `Changed in text that a reading cuts short, and a query finds:\n${inClips.join('\n')}`,
    changes.gone.length && `No longer shown:\n${changes.gone.join('\n')}`,
  ];
  return (
    sections.filter(Boolean).join('\n\n') ||
    describeGaps(reading, 'No change was found, but these parts could not be compared:') ||
    'Nothing has changed in what the page shows.'
  );
}
