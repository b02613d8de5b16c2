import { StepFailure } from '../../core/automation.js';
import { PagewireError } from '../../core/errors.js';
import { MAX_SNAPSHOT_PART_SIZE } from '../../core/snapshot.js';
import { MAX_TARGET_LENGTH } from '../../core/target.js';
import { formatToolNames } from '../../hub/clients/change-tracker.js';
import { truncate } from '../../util/text.js';
import type { TabContext } from '../context.js';
import { defineTool } from '../define-tool.js';
import { readCollectedRows } from '../page/collected-rows.js';
import { recordRegions } from '../page/shown-regions.js';
import { findQueryMatches, sliceTextPart } from '../page/snapshot-search.js';
import {
  describeGaps,
  EMPTY_PAGE_TEXT,
  findKeptReading,
  keepReading,
  pageHeading,
  type ReadingRequest,
  recordShown,
  showPageStart,
  takeSnapshot,
} from '../page/snapshots.js';

const MAX_TOOL_NAMES = 15;
const EMPTY_PART_TEXT = '(This part is hidden or empty.)';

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
      target: {
        type: 'string',
        maxLength: MAX_TARGET_LENGTH,
        description: 'Only this part, with long values whole: e12, a heading, main, table "Stock".',
      },
      links: { type: 'boolean', description: "Adds links' addresses." },
      offset: { type: 'integer', minimum: 0, description: 'Where to go on, in a page that came in parts.' },
      collected: { type: 'integer', description: "Reads on in a collect step's rows." },
    },
  },
  annotations: { readOnlyHint: true },
  scope: 'tab',
  needs: 'read',
  role: 'readsPages',
  route: { id: 'readPage', path: 'read' },
  async handler({ target, collected, ...request }, context) {
    // Models fill in every argument, with 0 for a number that they have no use for.
    if (collected) {
      if (target?.trim() || request.query?.trim() || request.links)
        throw new PagewireError('invalid_input', 'With collected, give only an offset.');
      return { status: 'completed', output: readCollectedRows(context, collected, request.offset ?? 0) };
    }
    if (context.options.isForOpening) return { status: 'completed', output: await readOpenedPage(context) };
    try {
      return {
        status: 'completed',
        output: await readPage(context, { ...request, target: target?.trim() || undefined }),
      };
    } catch (cause) {
      // The candidates are the page's text, so they go into a result, which is marked as untrusted.
      if (cause instanceof StepFailure) return { status: 'error', errorText: cause.message };
      throw cause;
    }
  },
});

/** The answer that opens a page names it already. */
async function readOpenedPage(context: TabContext): Promise<string> {
  const { text, rest } = showPageStart(context, await takeSnapshot(context), MAX_SNAPSHOT_PART_SIZE);
  return rest ? `${text.trimEnd()}\n\n(${rest})` : text;
}

async function readPage(context: TabContext, request: ReadingRequest): Promise<string> {
  const { hub, session, page } = context;
  const { query = '', offset = 0, target, links } = request;
  const snapshot = findKeptReading(context, request) ?? (await takeSnapshot(context, request));
  const found = query.trim() ? findQueryMatches(snapshot.whole, query, snapshot) : undefined;
  const text = found?.places ?? snapshot.text;
  if (offset && offset >= text.length)
    throw new PagewireError(
      'invalid_input',
      `The text is ${text.length} characters long now. Give an offset below that.`,
    );
  const { isWhole } = session.preferences;
  const { part, next } = isWhole ? { part: text } : sliceTextPart(text, offset, MAX_SNAPSHOT_PART_SIZE);
  keepReading(context, snapshot, { ...request, offset: next });
  if (found || target) recordRegions(context, snapshot, () => false);
  // With their addresses, regions would differ from those of any later answer.
  else recordShown(context, snapshot, links ? Infinity : offset, next);
  const tools = hub.tools(page);
  const [sites, users] = [tools.filter(({ siteTool }) => !siteTool), tools.filter(({ siteTool }) => siteTool)].map(
    (some) => formatToolNames(some, MAX_TOOL_NAMES),
  );
  const same = [found && 'query', target && 'target', links && 'links'].filter(Boolean).join(' and ');
  const rest = next
    ? `Go on with offset ${next}${same && ` and the same ${same}`}${found ? '' : ', or search with query'}.`
    : 'This is the last.';
  const lines = [
    sites && `The site's own tools, which you should prefer: ${sites}.`,
    users && `The user's tools for this site, which you should prefer to steps: ${users}.`,
    pageHeading(context),
    target && `Only this part: ${truncate(target, 100)}`,
    found && `Matches of ${JSON.stringify(truncate(query.trim(), 100))}: ${found.count || 'none'}.`,
    found && describeGaps(snapshot, 'These parts could not be searched:'),
    (next || offset) && `A part, from ${offset} of ${text.length} characters. ${rest}`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n\n${part || (found ? '' : target ? EMPTY_PART_TEXT : EMPTY_PAGE_TEXT)}`.trimEnd();
}
