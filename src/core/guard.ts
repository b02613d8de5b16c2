import { outcomeUnknown, PagewireError, unknownTool } from './errors.js';
import { MAX_PENDING_CALLS_PER_PAGE } from './limits.js';
import type { Merge, Page, PlacedTool } from './merge.js';
import type { Outcome } from './tool.js';
import { type Interrupter, validateInput } from './validate.js';

export const DEFAULT_TIMEOUT_MS = 120_000;

export interface GuardOptions {
  timeoutMs?: number;
  interrupt?: Interrupter;
}

export interface CallOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** What stands between every front end and the pages: validation, limits and time. */
export class Guard {
  readonly merge: Merge;
  readonly #options: GuardOptions;
  readonly #pending = new WeakMap<Page, number>();

  constructor(merge: Merge, options: GuardOptions = {}) {
    this.merge = merge;
    this.#options = options;
  }

  /** Every tool that agents may see, or those of one page. */
  tools(page?: Page): readonly PlacedTool[] {
    return this.merge.tools(page);
  }

  /** One tool for each listed name. */
  listed(): readonly PlacedTool[] {
    return this.merge.listed();
  }

  /** Finds a tool by its listed name, or by the page's own name for it where that is unambiguous. */
  find(name: string, page?: Page): PlacedTool {
    const listed = page ? this.tools(page).find(({ listedName }) => listedName === name) : this.merge.byName(name);
    if (listed) return listed;
    const [first, ...others] = (page ? this.tools(page) : this.listed()).filter(({ tool }) => tool.name === name);
    if (!first || others.length || (!page && this.merge.wasListed(name))) throw unknownTool(name);
    return first;
  }

  async call(placed: PlacedTool, input: unknown, { signal, timeoutMs }: CallOptions = {}): Promise<Outcome> {
    const { tool, page, source } = placed;
    validateInput(tool.inputSchema, input, this.#options.interrupt);
    if (signal?.aborted) return { status: 'canceled' };
    if (this.#countPending(page, 0) >= MAX_PENDING_CALLS_PER_PAGE) {
      const cause = `${MAX_PENDING_CALLS_PER_PAGE} calls are waiting for this page, which is the limit`;
      throw new PagewireError('over_limit', `The tool was not called: ${cause}. Let some finish first.`);
    }

    const limit = timeoutMs ?? this.#options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const stop = new AbortController();
    const cancel = (): void => stop.abort();
    const timer = setTimeout(cancel, limit);
    signal?.addEventListener('abort', cancel);
    this.#countPending(page, 1);
    try {
      const outcome = await source.call(tool.name, input, stop.signal);
      const timedOut = outcome.status === 'canceled' && stop.signal.aborted && !signal?.aborted;
      if (timedOut) throw outcomeUnknown(`The tool gave no answer within the time limit of ${limit / 1000} s`);
      return outcome;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
      this.#countPending(page, -1);
    }
  }

  #countPending(page: Page, change: number): number {
    const count = (this.#pending.get(page) ?? 0) + change;
    this.#pending.set(page, count);
    return count;
  }
}
