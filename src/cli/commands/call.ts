import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import { type ApprovalRequest, approvalDetails, formatApprovalQuestion } from '../../hub/approvals.js';
import { brokenToolFileError } from '../../hub/broken-tool-file.js';
import { type Content, NO_RESULT_TEXT, toToolResult } from '../../hub/content.js';
import { toolListHints } from '../../hub/hints.js';
import type { Hub } from '../../hub/hub.js';
import { builtInsOf, resolveCall } from '../../hub/resolve-call.js';
import { errorMessage } from '../../util/error-message.js';
import { InexactNumberError, type JsonObject, parseExactJson } from '../../util/json.js';
import { EXIT_CODES } from '../exit.js';
import { readStdin } from '../input.js';
import { openOnePage, waitForTools, withPageAccessAllowed } from '../start.js';
import { print, printJson, warn } from '../terminal.js';
import { promptYesNo } from './ask-terminal.js';
import type { ListFlags } from './list.js';

/**
 * `pagewire call`: opens a page, calls one of its tools or a built-in one, and prints the result. Returns the exit
 * code.
 */
export async function call(url: string, name: string, json: string | undefined, flags: ListFlags): Promise<number> {
  const input = parseInput(json === '-' ? await readStdin() : (json ?? ''));
  const approve = process.stdin.isTTY ? askInTerminal : undefined;
  const { hub, session, page } = await openOnePage(url, withPageAccessAllowed(flags), {}, { approve });
  const builtIns = builtInsOf(hub, 'command');
  if (!builtIns.some((each) => each.name === name)) await waitForTool(hub, page, name, flags);

  const prepared = await resolveCall(hub, session, { name, input, page: page.id }, { builtIns });
  // What has changed while the command waited for the tool is not the call's doing.
  session.takeNotes();
  const outcome = await session.call(prepared, { omitChangeNotes: !flags.json });
  const result = toToolResult(outcome);
  if (flags.json) printJson(result);
  else {
    // A script reads stdout, which is left to what the tool and its page said.
    for (const text of result.content.map(describe)) (result.isError || text === NO_RESULT_TEXT ? warn : print)(text);
    for (const note of session.takeNotes({ ...prepared, navigatedTo: outcome.navigatedTo })) warn(note);
  }
  return result.isError ? EXIT_CODES.failed : EXIT_CODES.ok;
}

function askInTerminal(request: ApprovalRequest): Promise<boolean> {
  return promptYesNo(formatApprovalQuestion(approvalDetails(request)));
}

/** Throws if the page does not offer the tool within the time of --wait. */
async function waitForTool(hub: Hub, page: Page, name: string, flags: ListFlags): Promise<void> {
  const isOffered = (): boolean =>
    hub.registry.tools(page).some(({ tool, listedName }) => [tool.name, listedName].includes(name));
  await waitForTools(hub, flags, isOffered);
  if (isOffered()) return;
  const broken = brokenToolFileError(hub.siteTools, name);
  if (broken) throw broken;
  const names = hub.tools(page).map(({ tool }) => tool.name);
  const help = [...(names.length ? [`It has: ${names.join(', ')}.`] : []), ...toolListHints(hub, page)];
  throw new PagewireError('unknown_tool', `${page.url} has no tool "${name}". ${help.join(' ')}`);
}

/** The call path refuses JSON that is no object. */
function parseInput(typed: string): JsonObject {
  // Windows' cmd.exe hands single quotes on to the program.
  const json = typed.trim().replace(/^'(.*)'$/s, '$1') || '{}';
  try {
    return parseExactJson(json) as JsonObject;
  } catch (error) {
    if (error instanceof InexactNumberError) throw error;
    const fix = `Write them like '{"name": "value"}', or pass - and pipe them in.`;
    throw new PagewireError('invalid_input', `The arguments are not JSON: ${errorMessage(error)}. ${fix}`);
  }
}

function describe(part: Content): string {
  if (part.type === 'text') return part.text;
  if (part.type === 'resource_link') return part.uri;
  if (part.type === 'resource' && 'text' in part.resource) return part.resource.text;
  return `[${'mimeType' in part ? part.mimeType : part.type}: use --json to get the data]`;
}
