import { useEffect, useRef, useState } from 'preact/hooks';
import type { AccessAnswer, AccessView, Use } from '../../../check/inspection.js';
import { errorResult, type ToolResult } from '../../../hub/content.js';
import type { PageViewProps } from '../app.js';

/** A tab's calls take turns, so the slowest is last. */
export const SIGHTS = ['reading', 'console', 'screenshot'] as const satisfies Use[];
export type Sight = (typeof SIGHTS)[number];

/** The latest answer of one tool. It stays while the next is on its way. */
export interface Look extends Partial<AccessAnswer> {
  isBusy?: boolean;
  /** Where each part of a reading begins, from the second up to the one that is shown. */
  offsets?: number[];
}

export interface Looks extends Partial<Record<Use, Look>> {
  refresh(): void;
  reloadPage(): Promise<void>;
  readFrom(offsets: number[]): void;
}

/** The calls for one tab: one round at first, and more only when asked. Another tab needs another component. */
export function useLooks(server: PageViewProps['server'], page: number, { isConnected, hiddenBy }: AccessView): Looks {
  const [looks, setLooks] = useState<Partial<Record<Use, Look>>>({});
  const running = useRef(new Map<Use, AbortController>()).current;
  const life = useRef(new AbortController()).current;
  const show = (use: Use, look: (last?: Look) => Look): void => setLooks((all) => ({ ...all, [use]: look(all[use]) }));

  /** Takes the place of a call of the same tool that is still running. */
  async function call(use: Use, offsets: number[] = []): Promise<ToolResult | undefined> {
    if (life.signal.aborted || !isConnected || hiddenBy[use]) return undefined;
    const stop = new AbortController();
    running.get(use)?.abort();
    running.set(use, stop);
    show(use, (last) => ({ ...last, isBusy: true }));
    // A reload goes on when the person looks elsewhere.
    const signal = use === 'reload' ? stop.signal : AbortSignal.any([stop.signal, life.signal]);
    const answer = await server
      .access({ use, page, offset: offsets.at(-1) }, signal)
      .catch((cause) => ({ result: errorResult(cause) }));
    if (signal.aborted) return undefined;
    running.delete(use);
    show(use, () => ({ ...answer, offsets }));
    return answer.result;
  }

  function lookAnew(): void {
    for (const sight of SIGHTS) void call(sight);
  }

  useEffect(() => {
    lookAnew();
    return () => life.abort();
  }, []);

  return {
    ...looks,
    refresh() {
      if (running.size) return;
      show('reload', () => ({}));
      lookAnew();
    },
    async reloadPage() {
      if (running.has('reload')) return;
      const result = await call('reload');
      if (result && !result.isError) lookAnew();
    },
    readFrom(offsets) {
      if (!running.has('reading')) void call('reading', offsets);
    },
  };
}
