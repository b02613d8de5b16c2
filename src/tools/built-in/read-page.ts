import { PagewireError } from '../../core/errors.js';
import { MAX_SNAPSHOT_PART_SIZE } from '../../core/snapshot.js';
import { MAX_TARGET_LENGTH } from '../../core/target.js';
import { formatToolNames } from '../../hub/clients/change-tracker.js';
import { truncate } from '../../util/text.js';
import type { TabContext } from '../context.js';
import { defineTool } from '../define-tool.js';
import { findQueryMatches, sliceTextPart } from '../page/snapshot-search.js';
import { describeGaps, EMPTY_PAGE_TEXT, pageHeading, takeSnapshot } from '../page/snapshots.js';

/** How long the next part of a long page is cut from the same snapshot as the last. */
const CONTINUATION_MS = 60_000;
const MAX_TOOL_NAMES = 15;

/** The built-in tool that gives a tab's snapshot as Markdown. */
export const readPageTool = defineTool({
  name: 'webmcp_read_page',
  title: 'Read a page',
  description:
    'Reads a page as Markdown, frames included. Each control is shown as [e12 role "name" state], where e12 is its reference for webmcp_act.',
  inputSchema: {
    type: 'object',
    properties: {
      query: { type: 'string', maxLength: MAX_TARGET_LENGTH, description: 'Only the places with this text.' },
      offset: { type: 'integer', minimum: 0, description: 'Where to go on, in a page that came in parts.' },
    },
  },
  annotations: { readOnlyHint: true },
  scope: 'tab',
  needs: 'read',
  role: 'readsPages',
  route: { id: 'readPage', path: 'read' },
  handler: async ({ query = '', offset = 0 }, context) => ({
    status: 'completed',
    output: await readPage(context, query, offset),
  }),
});

async function readPage(context: TabContext, query: string, offset: number): Promise<string> {
  const { hub, session, page, memory } = context;
  const { snapshot: last } = memory;
  // The part that was promised comes from the same snapshot, so that parts fit together and a long page is read once.
  const isNextPart =
    last?.nextPart?.key === `${offset} ${query}` &&
    performance.now() < last.nextPart.expiresAt &&
    last.document === hub.registry.documentOf(page);
  const snapshot = isNextPart ? last : await takeSnapshot(context);
  const found = query.trim() ? findQueryMatches(snapshot.whole, query, snapshot) : undefined;
  const text = found?.places ?? snapshot.text;
  if (offset && offset >= text.length)
    throw new PagewireError(
      'invalid_input',
      `The text is ${text.length} characters long now. Give an offset below that.`,
    );
  const { isWhole } = session.preferences;
  const { part, next } = isWhole ? { part: text } : sliceTextPart(text, offset, MAX_SNAPSHOT_PART_SIZE);
  if (memory.snapshot)
    memory.snapshot.nextPart = { key: `${next} ${query}`, expiresAt: performance.now() + CONTINUATION_MS };
  const tools = hub.tools(page);
  const [sites, users] = [tools.filter(({ siteTool }) => !siteTool), tools.filter(({ siteTool }) => siteTool)].map(
    (some) => formatToolNames(some, MAX_TOOL_NAMES),
  );
  const rest = next
    ? `Go on with offset ${next}${found ? ' and the same query' : ', or search with query'}.`
    : 'This is the last.';
  const lines = [
    sites ? `The site's own tools, which you should prefer: ${sites}.` : 'The site has no tools of its own.',
    users && `The user's tools for this site, which you should prefer to steps: ${users}.`,
    pageHeading(context),
    found && `Matches of ${JSON.stringify(truncate(query.trim(), 100))}: ${found.count || 'none'}.`,
    found && describeGaps(snapshot, 'These parts could not be searched:'),
    (next || offset) && `A part, from ${offset} of ${text.length} characters. ${rest}`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n\n${part || (found ? '' : EMPTY_PAGE_TEXT)}`.trimEnd();
}
