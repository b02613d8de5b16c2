import { PagewireError } from '../../core/errors.js';
import { formatApprovalQuestion } from '../../hub/approvals.js';
import { brokenToolFileError } from '../../hub/broken-tool-file.js';
import { ChangeTracker } from '../../hub/clients/change-tracker.js';
import { type Content, NO_RESULT_TEXT, toToolResult } from '../../hub/content.js';
import { toolListHints } from '../../hub/hints.js';
import { errorMessage } from '../../util/error-message.js';
import { InexactNumberError, parseExactJson } from '../../util/json.js';
import { EXIT_CODES } from '../exit.js';
import { readStdin } from '../input.js';
import { openOnePage, waitForTools, withSavedTools } from '../start.js';
import { print, printJson, warn } from '../terminal.js';
import { promptYesNo } from './ask-terminal.js';
import type { ListFlags } from './list.js';

export async function call(url: string, name: string, json: string | undefined, flags: ListFlags): Promise<number> {
  const input = parseInput(json === '-' ? await readStdin() : (json ?? ''));
  const { hub, page } = await openOnePage(
    url,
    withSavedTools(flags),
    process.stdin.isTTY ? { approve: (call) => promptYesNo(formatApprovalQuestion(call)) } : {},
  );
  const isOffered = (): boolean =>
    hub.registry.tools(page).some(({ tool, listedName }) => [tool.name, listedName].includes(name));
  await waitForTools(hub, flags, isOffered);
  if (!isOffered()) {
    const broken = brokenToolFileError(hub.siteTools, name);
    if (broken) throw broken;
    const names = hub.tools(page).map(({ tool }) => tool.name);
    const help = [...(names.length ? [`It has: ${names.join(', ')}.`] : []), ...toolListHints(hub, page)];
    throw new PagewireError('unknown_tool', `${page.url} has no tool "${name}". ${help.join(' ')}`);
  }

  const registered = await hub.findTool(name, page.id);
  const news = new ChangeTracker(hub);
  const outcome = await hub.call(registered, input, { caller: 'command', news: flags.json ? news : undefined });
  const result = toToolResult(outcome);
  if (flags.json) printJson(result);
  else {
    // A script reads stdout, which is left to what the tool and its page said.
    for (const text of result.content.map(describe)) (result.isError || text === NO_RESULT_TEXT ? warn : print)(text);
    for (const note of news.takeNotes({ ...registered, navigatedTo: outcome.navigatedTo })) warn(note);
  }
  return result.isError ? EXIT_CODES.failed : EXIT_CODES.ok;
}

function parseInput(typed: string): unknown {
  // Windows' cmd.exe hands single quotes on to the program.
  const json = typed.trim().replace(/^'(.*)'$/s, '$1') || '{}';
  try {
    return parseExactJson(json);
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
