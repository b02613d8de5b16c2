import { isStartedDownload } from '../../core/download.js';
import type { Page } from '../../core/page.js';
import type { Outcome } from '../../core/tool.js';
import { pageFields, toolListFields } from '../../hub/answers.js';
import { openPage } from '../../hub/clients/open-page.js';
import { toolListHints } from '../../hub/hints.js';
import { needsConsent } from '../../hub/policy.js';
import { offeredBuiltIns } from '../../hub/resolve-call.js';
import { errorMessage } from '../../util/error-message.js';
import { truncate } from '../../util/text.js';
import type { ToolContext } from '../context.js';
import { defineTool } from '../define-tool.js';
import { noteFailuresOfLoad } from '../network/tool-call-failures.js';
import { readPageTool } from './read-page.js';

/** How long the answer that opens a page waits for its reading. */
export const MAX_OPENING_READ_MS = 10_000;

/** The reading of a page that was just opened, with the notes of that call, or a note that says why there is none. */
interface OpeningReading {
  reading?: string;
  notes?: string[];
}

/** The built-in tool that opens an address in a new tab. */
export const openPageTool = defineTool({
  name: 'webmcp_open_page',
  title: 'Open a page',
  description: 'Opens a web page in a new tab. Answers with its tools, or else its text if you may read it.',
  inputSchema: {
    type: 'object',
    properties: { url: { type: 'string', description: 'An http or https URL.' } },
    required: ['url'],
  },
  annotations: { destructiveHint: false, openWorldHint: true },
  scope: 'hub',
  role: 'opensPages',
  fronts: ['mcp'],
  handler: ({ url }, context) => openAndDescribe(url, context).catch(answerIfDownload),
});

async function openAndDescribe(url: string, context: ToolContext): Promise<Outcome> {
  const { hub, session, options } = context;
  let read: OpeningReading = {};
  let failures: string | undefined;
  const afterOpen = async (opened: Page): Promise<void> => {
    read = await readIfToolless(context, opened);
    // Where each reading needs the person's consent, so do the page's requests.
    if ((options.confirm ?? hub.policy.confirm) !== 'always') failures = await noteFailuresOfLoad(hub, opened);
  };
  const { page, notes } = await openPage(hub, session, url, { ...options, afterOpen });
  const { reading, notes: readingNotes = [] } = read;
  // Beside a reading, only a particular reason for the lack of tools is worth telling.
  const fields = pageFields(hub, page, reading ? toolListHints(hub, page, []) : undefined);
  const output = { ...fields, ...toolListFields(hub.tools(page)), ...(reading && { reading }) };
  return { status: 'completed', output, notes: [...readingNotes, ...(failures ? [failures] : []), ...notes] };
}

/** An address that is a file gives no page, so the answer has `download` in place of `page`. */
function answerIfDownload(error: unknown): Outcome {
  if (!isStartedDownload(error)) throw error;
  const { path } = error.download;
  return { status: 'completed', output: { download: path ? { path } : {} }, notes: [error.message] };
}

/** Reads by an ordinary call of `webmcp_read_page`, so that its policy, its log record and its warning all apply. */
async function readIfToolless({ hub, session, options }: ToolContext, page: Page): Promise<OpeningReading> {
  const isOffered = offeredBuiltIns(hub, 'mcp').includes(readPageTool);
  if (!isOffered || !page.withDriver || !hub.pages().includes(page) || hub.tools(page).length) return {};
  const unread = (cause: string): OpeningReading => ({
    notes: [`The page is open, but could not be read. ${truncate(cause, 400)}`],
  });
  try {
    const call = readPageTool.prepare({ hub, session, input: {}, page: page.id, options: { isForOpening: true } });
    if (needsConsent(options.confirm ?? hub.policy.confirm, call.tool)) return {};
    if (page.activity?.(0)?.isSilent) return unread('It gives no answer.');
    const { signal, caller = session.caller } = options;
    const { output, errorText = '', notes } = await hub.call(call, { signal, caller, timeoutMs: MAX_OPENING_READ_MS });
    return typeof output === 'string' ? { reading: output, notes } : unread(errorText);
  } catch (cause) {
    return unread(errorMessage(cause));
  }
}
