import type { PendingApproval } from '../core/approval.js';
import { unknownToolError } from '../core/errors.js';
import type { Frame } from '../core/frame.js';
import type { Page } from '../core/page.js';
import { MAX_LISTED_ADDRESS_LENGTH } from '../core/page.js';
import type { SiteTool } from '../core/site-tools.js';
import type { Tool } from '../core/tool.js';
import { toolCallResult } from '../hub/answers.js';
import { type CallRecord, ensureCallLog, type ToolStats } from '../hub/call-log.js';
import type { CallOptions } from '../hub/call-runner.js';
import { ClientSession } from '../hub/clients/client-session.js';
import { type ToolResult, toErrorResult } from '../hub/content.js';
import type { Hub } from '../hub/hub.js';
import { findBlockingFlag } from '../hub/policy.js';
import type { PreparedCall } from '../hub/prepared-call.js';
import { resolveOrLog } from '../hub/unresolved-calls.js';
import { truncate } from '../util/text.js';
import { createThrottledTask } from '../util/throttled-task.js';
import { type Finding, warningFinding } from './finding.js';
import { collectPageFindings } from './page-findings.js';

/** A tool as the inspector shows it. */
export interface InspectedTool {
  ref: string;
  listedName: string;
  tool: Tool;
  /** The flag that keeps the tool from agents. */
  hiddenBy?: string;
  /** For a saved or a custom tool: which of the two it is, and its file or namespace. */
  siteTool?: { kind: SiteTool['kind']; home: string };
}

/** The actions of the inspector's Page view, each with the built-in tool that it calls. */
export const PAGE_VIEW_TOOLS = {
  reading: 'webmcp_read_page',
  screenshot: 'webmcp_screenshot',
  console: 'webmcp_read_console',
  reload: 'webmcp_navigate',
} as const;
/** An action of the inspector's Page view, such as taking a screenshot. */
export type PageViewAction = keyof typeof PAGE_VIEW_TOOLS;

/** The built-in tools that the Page view offers with a form for their input, as the Tools view does a page's tools. */
export const PAGE_VIEW_FORM_TOOLS = [
  'webmcp_read_network',
  'webmcp_evaluate',
  'webmcp_emulate',
  'webmcp_mock',
] as const;
/** The name of one of `PAGE_VIEW_FORM_TOOLS`. */
export type FormToolName = (typeof PAGE_VIEW_FORM_TOOLS)[number];

/** One of `PAGE_VIEW_FORM_TOOLS`, without the argument `page`. */
export interface FormTool extends Pick<Tool, 'title' | 'description' | 'inputSchema'> {
  name: FormToolName;
}

/** What the inspector's Page view can do with a tab. */
export interface PageAccessState {
  /** Whether the tab is connected in a way that supports automation. */
  isConnected: boolean;
  /** The flag that keeps each tool from agents. */
  hiddenBy: Partial<Record<PageViewAction, string>>;
  /** Why each of `PAGE_VIEW_FORM_TOOLS` can't be called in this tab, for those that can't. */
  refusals: Partial<Record<FormToolName, string>>;
  /** When the tab was first seen with its present document and address, by the server's clock. */
  arrivedAt: number;
}

/** A built-in tool's result for the inspector's Page view, with the time at which it was asked for. */
export interface PageViewAnswer {
  result: ToolResult;
  /** By the server's clock. What happened to the page later may be missing from the result. */
  askedAt: number;
}

/** A page as the inspector shows it: its frames, their tools, and the findings about them. */
export interface InspectedPage extends Pick<Page, 'id' | 'kind' | 'url' | 'title'> {
  canClose: boolean;
  frames: (Frame & { tools: InspectedTool[] })[];
  findings: Finding[];
  /** Only a server gives it, and only for a tab. */
  access?: PageAccessState;
}

/**
 * Everything that the inspector shows. An update holds only the parts that have changed, and of `calls` only those that
 * have begun or ended.
 */
export interface Inspection {
  pages: InspectedPage[];
  calls: CallRecord[];
  stats: ToolStats[];
  consents: PendingApproval[];
  formTools: FormTool[];
}

/** The options of `watchInspection`. */
export interface InspectionOptions {
  /** Only a person is sent the pending approval requests. */
  isPerson?: boolean;
  /** Passed in, so that the inspector's bundle for pages contains no automation code. */
  accessOf?(page: Page): PageAccessState | undefined;
  formTools?: FormTool[];
}

/** The abort signal and approval callback of a call that the inspector makes. */
export type InspectorCallOptions = Pick<CallOptions, 'signal' | 'approve'>;

/**
 * Sends the inspector the hub's whole state and then its changes, until the returned function is called. Nothing piles
 * up behind a slow `send`: the next update has the latest state.
 */
export function watchInspection(
  hub: Hub,
  send: (update: Partial<Inspection>) => unknown,
  { isPerson, accessOf, formTools = [] }: InspectionOptions = {},
): () => void {
  const log = ensureCallLog(hub);
  const consents = isPerson ? hub.consents : undefined;
  const sentCalls = new WeakSet<CallRecord>();
  const readers = {
    pages: (): InspectedPage[] => pagesOf(hub).map((page) => ({ ...inspectPage(hub, page), access: accessOf?.(page) })),
    calls: (): CallRecord[] => log.calls().filter((call) => !sentCalls.has(call) && sentCalls.add(call)),
    stats: (): ToolStats[] => log.stats(),
    consents: (): PendingApproval[] => consents?.pending() ?? [],
    formTools: (): FormTool[] => formTools,
  };
  const stale = new Set(Object.keys(readers) as (keyof Inspection)[]);
  const updates = createThrottledTask(() => {
    const update = Object.fromEntries([...stale].map((part) => [part, readers[part]()]));
    stale.clear();
    return send(update);
  });
  const changed = (...parts: (keyof Inspection)[]): void => {
    for (const part of parts) stale.add(part);
    updates.request();
  };
  updates.request();
  const stops = [
    updates.stop,
    hub.registry.onChange(() => changed('pages')),
    log.onCall(() => changed('calls', 'stats')),
    consents?.watch(() => changed('consents')),
  ];
  return () => {
    for (const stop of stops) stop?.();
  };
}

/** Calls the tool with this reference for the inspector, and returns the result that an agent would get. */
export function callToolByRef(
  hub: Hub,
  ref: string,
  input: unknown,
  options: InspectorCallOptions,
): Promise<ToolResult> {
  return callFromInspector(hub, ref, input, options, (session) => {
    const registered = hub.registry.toolByRef(ref);
    if (!registered) throw unknownToolError(hub.registry.formerTool(ref)?.name ?? ref);
    return hub.prepareCall(registered, input, session);
  });
}

/** Makes a call for the inspector, and returns exactly the result that an agent would get, also for an error. */
export async function callFromInspector(
  hub: Hub,
  wanted: string,
  given: unknown,
  { signal, approve }: InspectorCallOptions,
  prepare: (session: ClientSession) => PreparedCall,
): Promise<ToolResult> {
  try {
    const session = new ClientSession(hub, { kind: 'transient', caller: 'inspector', approve });
    const call = await resolveOrLog(hub, wanted, given, session, () => prepare(session));
    return toolCallResult(await session.call(call, { signal }), call.tool, hub.interrupt);
  } catch (cause) {
    return toErrorResult(cause);
  }
}

function pagesOf(hub: Hub): Page[] {
  return [...new Set([...hub.pages(), ...hub.tools().map(({ page }) => page)])];
}

function inspectPage({ registry, policy }: Hub, page: Page): InspectedPage {
  const { id, kind, title } = page;
  const url = truncate(page.url, MAX_LISTED_ADDRESS_LENGTH);
  const frames = registry.frames(page).map((frame) => ({
    ...frame,
    url: truncate(frame.url, MAX_LISTED_ADDRESS_LENGTH),
    tools: registry
      .tools(page)
      .filter((registered) => registered.frame === frame)
      .map((registered) => {
        const { ref, listedName, tool, siteTool: added } = registered;
        const siteTool = added && { kind: added.kind, home: added.kind === 'saved' ? added.file : added.namespace };
        return { ref, listedName, tool, hiddenBy: findBlockingFlag(policy, registered), siteTool };
      }),
  }));
  const broken = (page.withDriver && registry.siteTools?.faults()) || [];
  const findings = [
    ...collectPageFindings(registry, page),
    ...broken.map((fault) =>
      warningFinding('site-tools', `A tool is left out. ${fault}`, 'Mend the file. It is read again by itself.'),
    ),
  ];
  return { id, kind, url, title, canClose: Boolean(page.close), frames, findings };
}
