// The hub as an agent sees it that has only tools: the built-in ones and the pages' in one list, called by name.

import { PagewireError } from '../core/errors.js';
import { validateBuiltInInput } from '../schema/built-in-input.js';
import { coerceInput } from '../schema/coerce.js';
import { runOrQueueValidation } from '../schema/validate.js';
import { BUILT_INS, type NamedCall, type PageCall } from '../tools/built-ins.js';
import { offeredAccess, placeAccess } from '../tools/page/place.js';
import { accessTool } from '../tools/page/tools.js';
import { offersSaving, placeSaving, SAVE_TOOL } from '../tools/saved/save.js';
import type { JsonObject } from '../util/json.js';
import { jsonByteSize } from '../util/text.js';
import { jsonResult, toolCallResult } from './answers.js';
import type { Caller } from './call-log.js';
import type { CallOptions } from './call-runner.js';
import type { CallRequest } from './clients/call-history.js';
import { callForClient } from './clients/client-calls.js';
import type { ClientSession } from './clients/client-session.js';
import { type ToolResult, textPart, toErrorResult } from './content.js';
import { fitToolsToSize } from './fit-tools.js';
import type { Hub } from './hub.js';
import { type ListedTool, restoreInput, toListedTool } from './listing.js';
import { assertBuiltInAllowed, deniesBuiltIn } from './policy.js';
import { resolveOrLog } from './unresolved-calls.js';

/** In bytes of pages' tools in `tools/list`. */
export const MAX_MCP_LIST_SIZE = 8_388_608;

export interface AgentRequest extends CallOptions, CallRequest {
  signal: AbortSignal;
  news: ClientSession;
}

const WAYS_TO_ALL = ['webmcp_list_tools', 'webmcp_call_tool'];
const HOW_TO_REACH = 'Find them with webmcp_list_tools, and call them with webmcp_call_tool.';

/** Without `directTools`, the pages' tools are reached through the built-in ones alone. */
export async function listToolsForAgent(hub: Hub, session: ClientSession, directTools: boolean): Promise<ListedTool[]> {
  const builtIns = BUILT_INS.filter(({ name }) => !deniesBuiltIn(hub.policy, name));
  const shown = session.listedTools().filter(({ page }) => directTools || page.kind === 'built-in');
  const access = offeredAccess(hub).map(({ run, check, needs, ...listed }) => listed);
  const { entries, leftOut } = await fitToolsToSize(shown, MAX_MCP_LIST_SIZE, toListedTool, jsonByteSize);
  // A list has no other place for words that reach the model.
  const told = ({ name, description }: ListedTool): string =>
    leftOut && WAYS_TO_ALL.includes(name) ? `${description} ${leftOut} ${HOW_TO_REACH}` : description;
  return [
    ...builtIns.map(({ run, ...listed }) => ({ ...listed, description: told(listed) })),
    ...access,
    ...(offersSaving(hub) ? [SAVE_TOOL] : []),
    ...entries,
  ];
}

/** Whether a name means a tool, or ever did, or would if its file were not broken. */
export async function isKnownToolName(hub: Hub, name: string): Promise<boolean> {
  const isKnown =
    hub.registry.names.has(name) || [...BUILT_INS, SAVE_TOOL].some((each) => each.name === name) || accessTool(name);
  const isMeant = (): boolean =>
    hub.registry.tools().some(({ tool }) => tool.name === name) || Boolean(hub.siteTools?.faultsOf(name).length);
  return Boolean(isKnown) || hub.findTool(name).then(Boolean, isMeant);
}

/** Never rejects. A refusal has the news too, which often explains it. */
export async function callToolForAgent(
  hub: Hub,
  name: string,
  given: JsonObject,
  request: AgentRequest,
): Promise<ToolResult> {
  try {
    const builtIn = BUILT_INS.find((each) => each.name === name);
    if (!builtIn) return await callPageTool(hub, { name, input: given }, request);
    assertBuiltInAllowed(hub.policy, name);
    const input = coerceInput(builtIn.inputSchema, given, { quotedScalars: true });
    validateBuiltInInput(builtIn.inputSchema, input);
    const answer = await builtIn.run(input as never, hub, request);
    return 'call' in answer
      ? await callPageTool(hub, answer.call, request)
      : jsonResult(answer.value, takeNews(request));
  } catch (cause) {
    const result = toErrorResult(cause);
    result.content.push(...takeNews(request).map(textPart));
    return result;
  }
}

/** A page's tool, or one of pagewire's that goes through the call path. */
export function findCall(hub: Hub, call: NamedCall, request: Caller & { news: ClientSession }): Promise<PageCall> {
  return resolveOrLog(hub, call.name, call.input, request, () => placeCall(hub, call, request.news));
}

async function placeCall(hub: Hub, { name, input, page }: NamedCall, session: ClientSession): Promise<PageCall> {
  if (name === SAVE_TOOL.name) return placeSaving(hub, input);
  if (!accessTool(name)) {
    const found = await hub.findTool(name, page);
    return { placed: page === undefined ? session.routeTool(found) : found, input };
  }
  if (page !== undefined && input.page && `${input.page}` !== `${page}`)
    throw new PagewireError('invalid_input', 'The tool was not called: it names two different pages. Give page once.');
  if (!hub.pages().length) await hub.reconnect();
  return placeAccess(hub, name, page === undefined ? input : { ...input, page }, session);
}

/** An answer that nobody waits for would use the news up. */
function takeNews({ news, signal }: AgentRequest): string[] {
  return signal.aborted ? [] : news.takeNotes();
}

async function callPageTool(hub: Hub, call: NamedCall, request: AgentRequest): Promise<ToolResult> {
  const { placed: registered, input: given } = await findCall(hub, call, request);
  const { tool } = registered;
  const checking = { interrupt: hub.interrupt, signal: request.signal };
  const input = await runOrQueueValidation(tool.inputSchema, checking, (interrupt) =>
    restoreInput(tool, given, interrupt),
  );
  const namesPage = (registered.ownCall ? input.page : call.page) !== undefined;
  const outcome = await callForClient(hub, request.news.history, { placed: registered, input, namesPage }, request);
  if (!tool.outputSchema) return toolCallResult(outcome, tool);
  return runOrQueueValidation(tool.outputSchema, checking, (interrupt) => toolCallResult(outcome, tool, interrupt));
}
