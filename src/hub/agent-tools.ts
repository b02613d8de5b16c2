// The hub for a client that has nothing but tools, as over MCP: built-in and page tools in one list, called by name.

import { runOrQueueValidation } from '../schema/validate.js';
import { isObject } from '../util/json.js';
import { jsonByteSize } from '../util/text.js';
import { jsonResult, toolCallResult } from './answers.js';
import type { ClientCallOptions, ClientSession } from './clients/client-session.js';
import { listedToolsFor } from './clients/tab-routing.js';
import { type ToolResult, textPart, toErrorResult } from './content.js';
import { fitToolsToSize } from './fit-tools.js';
import type { Hub } from './hub.js';
import { type ListedTool, toListedTool } from './listing.js';
import type { NamedCall } from './prepared-call.js';
import { builtInsOf, findTool, offeredBuiltIns, resolveCall } from './resolve-call.js';

/** The size of all page tools in one answer to `tools/list`, in bytes. */
export const MAX_MCP_LIST_SIZE = 8_388_608;

const HOW_TO_REACH = 'Find them with webmcp_list_tools, and call them with webmcp_call_tool.';

/** The answer to `tools/list`. Without `directTools`, page tools are reached through the built-in tools alone. */
export async function listToolsForAgent(hub: Hub, session: ClientSession, directTools: boolean): Promise<ListedTool[]> {
  const shown = listedToolsFor(hub, session).filter(({ page }) => directTools || page.kind === 'built-in');
  const { entries, leftOut } = await fitToolsToSize(shown, MAX_MCP_LIST_SIZE, toListedTool, jsonByteSize);
  const builtIns = offeredBuiltIns(hub, 'mcp').map(({ name, title, description, inputSchema, annotations, role }) => ({
    name,
    title,
    // Descriptions are the only part of a list that reaches the model, so they say what the list leaves out.
    description: leftOut && role === 'reachesAllTools' ? `${description} ${leftOut} ${HOW_TO_REACH}` : description,
    inputSchema,
    annotations,
  }));
  return [...builtIns, ...entries];
}

/** Whether a name means a tool, or ever did, or would if its file were not broken. */
export async function isKnownToolName(hub: Hub, name: string): Promise<boolean> {
  const isKnown = hub.registry.names.has(name) || hub.builtIns.some((each) => each.name === name);
  const isMeant = (): boolean =>
    hub.registry.tools().some(({ tool }) => tool.name === name) || Boolean(hub.siteTools?.faultsOf(name).length);
  return isKnown || findTool(hub, name).then(Boolean, isMeant);
}

/** The answer to `tools/call`. It never rejects: an error becomes a result, with the change notes that often explain it. */
export async function callToolForAgent(
  hub: Hub,
  session: ClientSession,
  named: NamedCall,
  options: ClientCallOptions,
): Promise<ToolResult> {
  const { signal } = options;
  try {
    const builtIns = builtInsOf(hub, 'mcp');
    const call = await resolveCall(hub, session, named, { builtIns, isFromModel: true, ...options });
    const outcome = await session.call(call, options);
    if (call.isDirect && isObject(outcome.output)) return jsonResult(outcome.output, outcome.notes ?? []);
    const { tool } = call;
    if (!tool.outputSchema) return toolCallResult(outcome, tool);
    return await runOrQueueValidation(tool.outputSchema, { interrupt: hub.interrupt, signal }, (interrupt) =>
      toolCallResult(outcome, tool, interrupt),
    );
  } catch (cause) {
    const result = toErrorResult(cause);
    // Notes are given once, so none go into an answer that nobody waits for.
    if (!signal?.aborted) result.content.push(...session.takeNotes().map(textPart));
    return result;
  }
}
