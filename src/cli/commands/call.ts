import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import type { Step } from '../../core/step.js';
import type { Outcome } from '../../core/tool.js';
import { type ApprovalRequest, approvalDetails, formatApprovalQuestion } from '../../hub/approvals.js';
import { brokenToolFileError } from '../../hub/broken-tool-file.js';
import { type Content, NO_RESULT_TEXT, type ToolResult, toToolResult } from '../../hub/content.js';
import { toolListHints } from '../../hub/hints.js';
import type { Hub } from '../../hub/hub.js';
import type { PreparedCall } from '../../hub/prepared-call.js';
import { builtInsOf, resolveCall } from '../../hub/resolve-call.js';
import { actTool } from '../../tools/built-in/act.js';
import { BUILT_IN_TOOLS } from '../../tools/built-in/index.js';
import { errorMessage } from '../../util/error-message.js';
import { InexactNumberError, type JsonObject, parseExactJson } from '../../util/json.js';
import { formatCsv } from '../csv.js';
import { EXIT_CODES } from '../exit.js';
import { readStdin } from '../input.js';
import { openOnePage, waitForTools, withPageAccessAllowed } from '../start.js';
import { print, printJson, warn } from '../terminal.js';
import { promptYesNo } from './ask-terminal.js';
import type { ListFlags } from './list.js';

type CallFlags = ListFlags & { csv?: boolean };

/**
 * `pagewire call`: opens a page, calls one of its tools or a built-in one, and prints the result. Returns the exit
 * code.
 */
export async function call(url: string, name: string, json: string | undefined, flags: CallFlags): Promise<number> {
  const input = parseInput(json === '-' ? await readStdin() : (json ?? ''));
  const approve = process.stdin.isTTY ? askInTerminal : undefined;
  const { hub, session, page } = await openOnePage(
    url,
    withPageAccessAllowed(flags, BUILT_IN_TOOLS.find((each) => each.name === name)?.needsDebug),
    {},
    { approve, preferences: { wantsRows: true } },
  );
  const builtIns = builtInsOf(hub, 'command');
  if (!builtIns.some((each) => each.name === name)) await waitForTool(hub, page, name, flags);

  const prepared = await resolveCall(hub, session, { name, input, page: page.id }, { builtIns });
  if (flags.csv) assertCollectsOnce(prepared);
  // What has changed while the command waited for the tool is not the call's doing.
  session.takeNotes();
  const outcome = await session.call(prepared, { omitChangeNotes: !flags.json });
  const result = toToolResult(outcome);
  if (flags.json) printJson(result);
  else if (flags.csv) printCsv(outcome, result);
  else {
    // A script reads stdout, which is left to what the tool and its page said.
    for (const text of result.content.map(describe)) (result.isError || text === NO_RESULT_TEXT ? warn : print)(text);
  }
  if (!flags.json) for (const note of session.takeNotes({ ...prepared, navigatedTo: outcome.navigatedTo })) warn(note);
  return result.isError || (flags.csv && !outcome.collected) ? EXIT_CODES.failed : EXIT_CODES.ok;
}

/** It is checked before the call, which may change things on the site. */
function assertCollectsOnce({ tool, siteTool, builtIn, input }: PreparedCall): void {
  const given = builtIn && tool.name === actTool.name ? (input as { steps: Step[] }).steps : [];
  const steps = siteTool?.kind === 'saved' ? siteTool.recipe.steps : given;
  const { length } = steps.filter((step) => step.do === 'collect');
  if (length === 1) return;
  const need = `--csv needs ${actTool.name} or a saved tool, with one collect step`;
  throw new PagewireError('invalid_input', `The tool was not called: ${need}. This call has ${length || 'none'}.`);
}

/** Stdout gets the rows and nothing else. Of the answer's text, only a failure is of use beside them. */
function printCsv({ collected: [rows] = [], notes = [] }: Outcome, { content, isError }: ToolResult): void {
  if (rows && (rows.header || rows.rows.length)) print(formatCsv(rows));
  // The answer's first paragraph says what became of the steps, and the page follows it.
  const [lead = ''] = content.map(describe).join('\n\n').split('\n\n', 1);
  if (isError || !rows) warn(lead);
  for (const note of [rows?.note ?? 'No rows were collected.', ...notes]) warn(note);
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
