import { PagewireError } from '../../core/errors.js';
import type { RequestList } from '../../core/request-log.js';
import { MAX_SNAPSHOT_PART_SIZE } from '../../core/snapshot.js';
import { MAX_TARGET_LENGTH } from '../../core/target.js';
import { truncate } from '../../util/text.js';
import { requireAutomation, type TabContext } from '../context.js';
import { defineTool } from '../define-tool.js';
import { formatRequestDetails } from '../network/request-details.js';
import { formatRequestList } from '../network/request-list.js';
import { sliceTextPart } from '../page/snapshot-search.js';
import { pageHeading } from '../page/snapshots.js';

/** The built-in tool that lists a tab's requests, or gives one of them whole. */
export const readNetworkTool = defineTool({
  name: 'webmcp_read_network',
  title: 'Read requests',
  description: "Lists a tab's requests, with the causes of failures.",
  inputSchema: {
    type: 'object',
    properties: {
      query: { type: 'string', maxLength: MAX_TARGET_LENGTH, description: 'As "POST /api", "4xx" or "failed".' },
      request: { type: 'string', description: 'As r3: gives its headers, bodies and messages.' },
      offset: { type: 'integer', minimum: 0 },
    },
  },
  annotations: { readOnlyHint: true },
  scope: 'tab',
  needs: 'read',
  needsDebug: true,
  route: { id: 'readNetwork', path: 'network' },
  repairInput: (input) => (typeof input.request === 'number' ? { ...input, request: `r${input.request}` } : input),
  check: ({ request }) => parseRequestId(request),
  async handler({ query = '', request, offset = 0 }, context) {
    const list = await requireAutomation(context, 'listRequests')();
    const id = parseRequestId(request);
    if (id !== undefined) return { status: 'completed', output: await readRequest(context, list, id, offset) };
    const readBodies = requireAutomation(context, 'requestBodies');
    const text = await formatRequestList(context.hub, list, {
      pageUrl: context.page.url,
      query: query.trim(),
      offset,
      readBodies,
    });
    return { status: 'completed', output: `The requests of ${pageHeading(context)}\n${text}` };
  },
});

/** Models fill in every argument, so an empty one names no request. */
function parseRequestId(typed = ''): number | undefined {
  if (!typed.trim()) return undefined;
  const [, digits] = /^\s*\[?[r#]?(\d{1,9})\]?\s*$/i.exec(typed) ?? [];
  if (digits) return Number(digits);
  const fix = 'Give one such as r3 from the list, or search for an address with query.';
  throw new PagewireError('invalid_input', `${JSON.stringify(truncate(typed, 100))} is no request's id. ${fix}`);
}

async function readRequest(context: TabContext, list: RequestList, id: number, offset: number): Promise<string> {
  const { hub, page, session } = context;
  const request = list.requests.find((each) => each.id === id);
  if (!request) {
    const isPast = id > 0 && list.requests.some((each) => (each.id ?? 0) > id);
    const cause = isPast ? `Request r${id} is no longer kept` : `Page ${page.id} has no request r${id}`;
    throw new PagewireError('invalid_input', `${cause}. Leave out request to list those that there are.`);
  }
  const [bodies, initiator] = await Promise.all([
    requireAutomation(context, 'requestBodies')(request),
    requireAutomation(context, 'requestInitiator')(request),
  ]);
  const text = formatRequestDetails(hub, request, { bodies, initiator, pageUrl: page.url });
  if (offset >= text.length)
    throw new PagewireError('invalid_input', `The text is ${text.length} characters long. Give an offset below that.`);
  const { part, next } = session.preferences.isWhole
    ? { part: text.slice(offset) }
    : sliceTextPart(text, offset, MAX_SNAPSHOT_PART_SIZE);
  if (!next && !offset) return part;
  const rest = next ? `Go on with offset ${next} and the same request.` : 'This is the last.';
  return `A part of r${id}, from ${offset} of ${text.length} characters. ${rest}\n\n${part}`;
}
