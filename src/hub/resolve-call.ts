// From a tool's name to a prepared call: of a built-in tool, or of a tool that the registry lists.
import { unknownToolError } from '../core/errors.js';
import { runOrQueueValidation } from '../schema/validate.js';
import { brokenToolFileError } from './broken-tool-file.js';
import type { ClientCallOptions, ClientSession } from './clients/client-session.js';
import { routeTool } from './clients/tab-routing.js';
import type { Front, Hub, ToolDefinition } from './hub.js';
import { restoreInput } from './listing.js';
import type { RegisteredTool } from './page-registry.js';
import { findFlagBlockingBuiltIn } from './policy.js';
import type { NamedCall, PreparedCall } from './prepared-call.js';
import { resolveOrLog } from './unresolved-calls.js';

/** The built-in tools that a front has, also those that the policy withholds, so that a call of one is told why. */
export function builtInsOf(hub: Hub, front: Front): ToolDefinition[] {
  return hub.builtIns.filter(({ fronts }) => !fronts || fronts.includes(front));
}

/** The built-in tools that a front lists for a model: those that the policy allows and that this host can run. */
export function offeredBuiltIns(hub: Hub, front: Front): ToolDefinition[] {
  return builtInsOf(hub, front).filter(
    (definition) => !findFlagBlockingBuiltIn(hub.policy, definition) && !definition.whyUnavailable?.(hub),
  );
}

/**
 * The built-in tool of this name, for a front that has a button or a command of its own for it. Throws if there is
 * none.
 */
export function builtInNamed(hub: Hub, name: string): ToolDefinition {
  const definition = hub.builtIns.find((each) => each.name === name);
  if (!definition) throw unknownToolError(name);
  return definition;
}

/** The options of `resolveCall`, which also passes them on to a built-in tool's handler. */
export interface ResolveOptions extends ClientCallOptions {
  /** The built-in tools that the name may stand for. */
  builtIns: readonly ToolDefinition[];
  /** A model wrote the arguments for a tool's portable schema, so they are mapped back to the page's schema. */
  isFromModel?: boolean;
}

/** Finds the tool and the tab that a client means by a name, and prepares the call. A failure to do so is logged. */
export async function resolveCall(
  hub: Hub,
  session: ClientSession,
  { name, input, page }: NamedCall,
  options: ResolveOptions,
): Promise<PreparedCall> {
  const { builtIns, isFromModel, signal, caller = session.caller } = options;
  const logFailure = <Found>(find: () => Promise<Found>): Promise<Found> =>
    resolveOrLog(hub, name, input, { caller }, find);
  const definition = builtIns.find((each) => each.name === name);
  if (definition) {
    const prepare = async (): Promise<PreparedCall> => {
      if (definition.scope === 'tab' && !hub.pages().length) await hub.reconnect();
      return definition.prepare({ hub, session, input, page, options });
    };
    // The log has no records of tools that skip the call path.
    const call = await (definition.needs ? logFailure(prepare) : prepare());
    if (!call.forwardTo) return call;
    return resolveCall(hub, session, call.forwardTo, { ...options, builtIns: builtIns.filter(({ needs }) => needs) });
  }

  const registered = await logFailure(async () => {
    const found = await findTool(hub, name, page);
    return page === undefined ? routeTool(hub, session, found) : found;
  });
  const { tool } = registered;
  const restored = isFromModel
    ? await runOrQueueValidation(tool.inputSchema, { interrupt: hub.interrupt, signal }, (interrupt) =>
        restoreInput(tool, input, interrupt),
      )
    : input;
  return { ...hub.prepareCall(registered, restored, session), namesPage: page !== undefined };
}

/**
 * Finds a registered tool by its listed name, or by the page's own name for it where that is unambiguous.
 * It may be one that the policy hides, so that the call path can say why it is refused.
 */
export async function findTool(hub: Hub, name: string, pageId?: number): Promise<RegisteredTool> {
  const { registry } = hub;
  if (!registry.toolByName(name)) await hub.reconnect();
  else if (registry.toolByName(name)?.siteTool) await hub.refreshSiteTools();
  const page = pageId === undefined ? undefined : hub.page(pageId);
  const listed = page ? registry.tools(page).find(({ listedName }) => listedName === name) : registry.toolByName(name);
  if (listed && (page || hub.mayCall(listed))) return listed;
  if (listed) return hub.listedTools().find(({ listedName }) => listedName === name) ?? listed;
  const sameNamed = registry.tools(page).filter((each) => each.tool.name === name && hub.mayCall(each));
  const [first, ...others] = new Set(sameNamed.map(({ listedName }) => listedName));
  if (!first || others.length || (!page && registry.names.has(name)))
    throw brokenToolFileError(hub.siteTools, name) ?? unknownToolError(name);
  return findTool(hub, first, pageId);
}
