// The hub as an agent sees it that has only tools: the built-in ones and the pages' in one list, called by name.

import type { JsonObject } from '../core/tool.js';
import { validateInput } from '../schema/validate.js';
import { callAnswer } from './answers.js';
import { asMeant, BUILT_INS, type PageCall } from './built-ins.js';
import type { CallOptions } from './calls.js';
import type { ToolResult } from './content.js';
import type { PlacedTool } from './directory.js';
import type { Hub } from './hub.js';
import { type ListedTool, listedTool, restoreInput } from './listing.js';
import { assertBuiltInAllowed, deniesBuiltIn } from './policy.js';

export interface AgentRequest<Pending> extends CallOptions {
  signal: AbortSignal;
  /**
   * For a front that has to end the request in order to ask: the person's answer to this call, or what to answer the
   * request with meanwhile. Nothing where it can't ask.
   */
  elicit?(placed: PlacedTool, input: JsonObject): boolean | Pending | undefined;
}

/** Without `directTools`, the pages' tools are reached through the built-in ones alone. */
export function listForAgent(hub: Hub, directTools: boolean): ListedTool[] {
  const builtIns = BUILT_INS.filter(({ name }) => !deniesBuiltIn(hub.policy, name));
  const shown = hub.listed().filter(({ page }) => directTools || page.kind === 'built-in');
  return [...builtIns.map(({ run, ...listed }) => listed), ...shown.map(listedTool)];
}

export async function answerAgent<Pending extends object>(
  hub: Hub,
  name: string,
  given: JsonObject,
  request: AgentRequest<Pending>,
): Promise<ToolResult | Pending> {
  const builtIn = BUILT_INS.find((each) => each.name === name);
  if (!builtIn) return callPageTool(hub, { placed: await hub.find(name), input: given }, request);
  assertBuiltInAllowed(hub.policy, name);
  const input = asMeant(given);
  validateInput(builtIn.inputSchema, input);
  const answer = await builtIn.run(input as never, hub, request.signal);
  return 'placed' in answer ? callPageTool(hub, answer, request) : answer;
}

async function callPageTool<Pending extends object>(
  hub: Hub,
  { placed, input: given }: PageCall,
  request: AgentRequest<Pending>,
): Promise<ToolResult | Pending> {
  const input = restoreInput(placed.tool, given);
  const consent = hub.willAsk(placed, input) ? request.elicit?.(placed, input) : undefined;
  if (typeof consent === 'object') return consent;
  const before = hub.tools(placed.page);
  const outcome = await hub.call(
    placed,
    input,
    consent === undefined ? request : { ...request, approve: () => consent },
  );
  return callAnswer(outcome, before, hub.tools(placed.page));
}
