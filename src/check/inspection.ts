import { batch } from '../core/batch.js';
import { unknownTool } from '../core/errors.js';
import type { Frame, Page } from '../core/page.js';
import type { Tool } from '../core/tool.js';
import { callAnswer } from '../hub/answers.js';
import type { CallRecord, ToolStats } from '../hub/call-log.js';
import type { CallOptions } from '../hub/calls.js';
import type { ConsentRequest } from '../hub/consents.js';
import { errorResult, type ToolResult } from '../hub/content.js';
import type { Hub } from '../hub/hub.js';
import { News } from '../hub/news.js';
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

/**
 * Sends everything, and then what changes. Nothing piles up behind a slow `send`: the next update has the latest.
 * Only a watcher who is a person gets the questions.
 */
export function watchInspection(
  hub: Hub,
  send: (update: Partial<Inspection>) => unknown,
  isPerson = false,
): () => void {
  const { log } = hub;
  const consents = isPerson ? hub.consents : undefined;
  const sentCalls = new WeakSet<CallRecord>();
  const readers = {
    pages: (): PageView[] => pagesOf(hub).map((page) => viewOf(hub, page)),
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
    hub.directory.onChange(() => changed('pages')),
    log.onCall(() => changed('calls', 'stats')),
    consents?.watch(() => changed('consents')),
  ];
  return () => {
    for (const stop of stops) stop?.();
  };
}

/** Calls a tool for an inspector, and answers with just what an agent would get. */
export async function tryTool(
  hub: Hub,
  ref: string,
  input: unknown,
  options: Pick<CallOptions, 'signal' | 'approve'>,
): Promise<ToolResult> {
  try {
    const placed = hub.directory.byRef(ref);
    if (!placed) throw unknownTool(ref);
    return callAnswer(
      await hub.call(placed, input, { ...options, caller: 'inspector', news: new News(hub) }),
      placed.tool,
      hub.interrupt,
    );
  } catch (cause) {
    return errorResult(cause);
  }
}

function pagesOf(hub: Hub): Page[] {
  return [...new Set([...hub.pages(), ...hub.tools().map(({ page }) => page)])];
}

function viewOf({ directory, policy }: Hub, page: Page): PageView {
  const { id, kind, url, title } = page;
  const frames = directory.frames(page).map((frame) => ({
    ...frame,
    tools: directory
      .tools(page)
      .filter((placed) => placed.frame === frame)
      .map((placed) => {
        const { ref, listedName, tool } = placed;
        return { ref, listedName, tool, hiddenBy: ruleAgainst(policy, placed) };
      }),
  }));
  return { id, kind, url, title, canClose: Boolean(page.close), frames, findings: findingsOf(directory, page) };
}
