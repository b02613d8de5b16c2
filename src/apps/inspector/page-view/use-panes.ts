import { useEffect, useRef, useState } from 'preact/hooks';
import type { PageAccessState, PageViewAction, PageViewAnswer } from '../../../check/inspection.js';
import { type ToolResult, toErrorResult } from '../../../hub/content.js';
import type { PageViewProps } from '../app.js';

/**
 * The panes of the inspector's Page view, in the order in which they load. A tab runs one call at a time, so the
 * slowest is last.
 */
export const PANES = ['reading', 'console', 'screenshot'] as const satisfies PageViewAction[];
/** Which pane of the inspector's Page view. */
export type PaneKind = (typeof PANES)[number];

/** What one pane of the Page view shows: its tool's latest answer, which stays while the next is on its way. */
export interface PaneState extends Partial<PageViewAnswer> {
  isBusy?: boolean;
  /** The offset of each part of a snapshot, from the second up to the one that is shown. */
  offsets?: number[];
}

/** The state of all the Page view's panes for one tab, and the actions that update them. */
export interface PanesState extends Partial<Record<PageViewAction, PaneState>> {
  refresh(): void;
  reloadPage(): Promise<void>;
  readFrom(offsets: number[]): void;
}

/**
 * Loads the Page view's panes for one tab: once at first, and again only on request. Another tab needs another
 * component instance.
 */
export function usePanes(
  server: PageViewProps['server'],
  page: number,
  { isConnected, hiddenBy }: PageAccessState,
): PanesState {
  const [panes, setPanes] = useState<Partial<Record<PageViewAction, PaneState>>>({});
  const running = useRef(new Map<PageViewAction, AbortController>()).current;
  const life = useRef(new AbortController()).current;
  const show = (use: PageViewAction, state: (last?: PaneState) => PaneState): void =>
    setPanes((all) => ({ ...all, [use]: state(all[use]) }));

  /** Takes the place of a call of the same tool that is still running. */
  async function call(use: PageViewAction, offsets: number[] = []): Promise<ToolResult | undefined> {
    if (life.signal.aborted || !isConnected || hiddenBy[use]) return undefined;
    const stop = new AbortController();
    running.get(use)?.abort();
    running.set(use, stop);
    show(use, (last) => ({ ...last, isBusy: true }));
    // A reload continues when the person leaves this view.
    const signal = use === 'reload' ? stop.signal : AbortSignal.any([stop.signal, life.signal]);
    const answer = await server
      .access({ use, page, offset: offsets.at(-1) }, signal)
      .catch((cause) => ({ result: toErrorResult(cause) }));
    if (signal.aborted) return undefined;
    running.delete(use);
    show(use, () => ({ ...answer, offsets }));
    return answer.result;
  }

  function loadPanes(): void {
    for (const pane of PANES) void call(pane);
  }

  useEffect(() => {
    loadPanes();
    return () => life.abort();
  }, []);

  return {
    ...panes,
    refresh() {
      if (running.size) return;
      show('reload', () => ({}));
      loadPanes();
    },
    async reloadPage() {
      if (running.has('reload')) return;
      const result = await call('reload');
      if (result && !result.isError) loadPanes();
    },
    readFrom(offsets) {
      if (!running.has('reading')) void call('reading', offsets);
    },
  };
}
