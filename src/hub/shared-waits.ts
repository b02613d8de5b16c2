import type { Page } from '../core/page.js';
import { runUnlessAborted } from '../util/waiting.js';
import type { PageRegistry } from './page-registry.js';
import { type SettleBaseline, waitUntilSettled } from './settling.js';

/** One wait for a page, and the calls that it serves. */
interface SharedWait {
  /** That of the earliest call, which covers all that the later ones have started. */
  before: SettleBaseline;
  done: Promise<unknown>;
}

/**
 * Runs the waits after calls. Calls whose results arrive together, and which found their page in the same state, share
 * one wait, so that the page is looked at and polled once for all of them.
 */
export class SharedWaits {
  /** The waits that have not ended. */
  readonly running = new Set<Promise<unknown>>();
  readonly #registry: PageRegistry;
  /** Each page's wait that has not begun. None is joined later, since its bound would then be shorter than promised. */
  readonly #gathering = new Map<Page, SharedWait>();

  constructor(registry: PageRegistry) {
    this.#registry = registry;
  }

  /** As the function of this name. `isOnlyCall` says that no other call is pending in the page. */
  waitUntilSettled(page: Page, before: SettleBaseline, signal: AbortSignal, isOnlyCall: boolean): Promise<unknown> {
    if (isOnlyCall) return this.#track(waitUntilSettled(this.#registry, page, before, signal));
    const gathering = this.#gathering.get(page);
    const wait = gathering && isSameState(gathering.before, before) ? gathering : this.#gather(page, before);
    if (before.at < wait.before.at) wait.before = before;
    return runUnlessAborted(signal, () => wait.done);
  }

  #gather(page: Page, before: SettleBaseline): SharedWait {
    const begin = (): Promise<unknown> => {
      if (this.#gathering.get(page) === wait) this.#gathering.delete(page);
      // The wait has a bound of its own, and each call stops waiting at its own signal.
      return waitUntilSettled(this.#registry, page, wait.before, new AbortController().signal);
    };
    const wait: SharedWait = { before, done: this.#track(Promise.resolve().then(begin)) };
    this.#gathering.set(page, wait);
    return wait;
  }

  #track(wait: Promise<unknown>): Promise<unknown> {
    this.running.add(wait);
    return wait.finally(() => this.running.delete(wait));
  }
}

function isSameState(a: SettleBaseline, b: SettleBaseline): boolean {
  return a.frame === b.frame && a.tools === b.tools && a.addresses === b.addresses && a.lastPageId === b.lastPageId;
}
