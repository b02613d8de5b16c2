import { batch } from '../core/batch.js';
import { unknownTool } from '../core/errors.js';
import type { Tool } from '../core/tool.js';
import type { CallLog, CallRecord, ToolStats } from '../hub/call-log.js';
import type { ConsentRequest, Consents } from '../hub/consents.js';
import { errorResult, type ToolResult, toResult } from '../hub/content.js';
import type { Frame, Page } from '../hub/directory.js';
import type { Guard } from '../hub/hub.js';
import { ruleAgainst } from '../hub/policy.js';
import type { Finding } from './finding.js';
import { findingsOf } from './page-findings.js';

export interface ToolView {
  ref: string;
  listedName: string;
  tool: Tool;
  /** The flag that keeps the tool from agents. */
  hiddenBy?: string;
}

export interface PageView extends Pick<Page, 'id' | 'kind' | 'url' | 'title'> {
  canClose: boolean;
  frames: (Frame & { tools: ToolView[] })[];
  findings: Finding[];
}

/** What an inspector shows. An update holds the parts that have changed, and of `calls` only the new and the ended. */
export interface Inspection {
  pages: PageView[];
  calls: CallRecord[];
  stats: ToolStats[];
  consents: ConsentRequest[];
}

export interface Inspected {
  guard: Guard;
  log: CallLog;
  /** Given only for a watcher who may answer. */
  consents?: Consents;
}

/** Sends everything, and then what changes. Nothing piles up behind a slow `send`: the next update has the latest. */
export function watchInspection(
  { guard, log, consents }: Inspected,
  send: (update: Partial<Inspection>) => unknown,
): () => void {
  const sentCalls = new WeakSet<CallRecord>();
  const readers = {
    pages: (): PageView[] => pagesOf(guard).map((page) => viewOf(guard, page)),
    calls: (): CallRecord[] => log.calls().filter((call) => !sentCalls.has(call) && sentCalls.add(call)),
    stats: (): ToolStats[] => log.stats(),
    consents: (): ConsentRequest[] => consents?.waiting() ?? [],
  };
  const stale = new Set(Object.keys(readers) as (keyof Inspection)[]);
  const updates = batch(() => {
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
    guard.merge.onChange(() => changed('pages')),
    log.onCall(() => changed('calls', 'stats')),
    consents?.watch(() => changed('consents')),
  ];
  return () => {
    for (const stop of stops) stop?.();
  };
}

/** Calls a tool for an inspector, and answers with just what an agent would get. */
export async function tryTool(
  guard: Guard,
  ref: string,
  input: unknown,
  options: { signal: AbortSignal; consent?: boolean },
): Promise<ToolResult> {
  try {
    const placed = guard.merge.byRef(ref);
    if (!placed) throw unknownTool(ref);
    return toResult(await guard.call(placed, input, { ...options, caller: 'inspector' }));
  } catch (cause) {
    return errorResult(cause);
  }
}

function pagesOf(guard: Guard): Page[] {
  return [...new Set([...guard.pages(), ...guard.tools().map(({ page }) => page)])];
}

function viewOf({ merge, policy }: Guard, page: Page): PageView {
  const { id, kind, url, title } = page;
  const frames = merge.frames(page).map((frame) => ({
    ...frame,
    tools: merge
      .tools(page)
      .filter((placed) => placed.frame === frame)
      .map((placed) => {
        const { ref, listedName, tool } = placed;
        return { ref, listedName, tool, hiddenBy: ruleAgainst(policy, placed) };
      }),
  }));
  return { id, kind, url, title, canClose: Boolean(page.close), frames, findings: findingsOf(merge, page) };
}
