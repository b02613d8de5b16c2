import { MAX_SETTLING_MS } from '../../core/activity.js';
import type { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import type { ToolSource } from '../../core/tool-source.js';
import { navigatedWithoutAnswerError, outcomeAfterNavigation } from '../../protocol/navigated-call.js';
import { createListeners } from '../../util/listeners.js';
import { runUnlessAborted, waitForValue } from '../../util/waiting.js';
import type { RelayTab } from './tab.js';

interface PendingNavigation {
  from: Page;
  toOrigin: string;
  nextTab?: RelayTab;
}

/** Matches a relay call that navigates with the tab's next document, which connects as a new page. */
export class RelayNavigationTracker {
  readonly #pending = new Set<PendingNavigation>();
  readonly #arrivals = createListeners();

  /** Matches a newly connected tab with a pending navigation. Returns the id of the page that it replaces, if any. */
  claimNavigation(tab: RelayTab): number | undefined {
    const open = [...this.#pending].filter(({ toOrigin, nextTab }) => toOrigin === tab.origin && !nextTab);
    const former = open[0]?.from;
    for (const navigation of open) if (navigation.from === former) navigation.nextTab = tab;
    this.#arrivals.emit();
    return former?.id;
  }

  /** Returns the tab's `call`, extended to wait for the next document if a call starts a navigation. */
  wrapCalls(tab: RelayTab, page: Page): ToolSource['call'] {
    return async (name, input, signal) => {
      const began = performance.now();
      const isForm = tab.tools().find((tool) => tool.name === name)?.via === 'form';
      const destination = (): URL | undefined => {
        const { leftAt = -1, leavingTo = '' } = tab.activitySignals() ?? {};
        return leftAt >= began && URL.canParse(leavingTo) ? new URL(leavingTo) : undefined;
      };
      const nextTabAt = ({ origin }: URL): Promise<RelayTab | undefined> =>
        this.#waitForNextTab({ from: page, toOrigin: origin }, signal);

      const outcome = await tab.call(name, input, signal).catch(async (error: PagewireError) => {
        const url = error.code === 'outcome_unknown' && destination();
        throw url ? navigatedWithoutAnswerError((await nextTabAt(url))?.page().url ?? url.href) : error;
      });
      const url = destination();
      if (!url) return outcome;
      let hasGone = false;
      void tab.closed.then(() => (hasGone = true));
      const next = await nextTabAt(url);
      if (!next) return hasGone ? { ...outcome, navigatedTo: url.href } : outcome;
      return outcomeAfterNavigation(outcome, isForm, {
        url: next.page().url,
        isSameOrigin: next.origin === tab.origin,
        linkedData: () => next.linkedData(),
      });
    };
  }

  async #waitForNextTab(navigation: PendingNavigation, signal: AbortSignal): Promise<RelayTab | undefined> {
    this.#pending.add(navigation);
    const arrival = (): Promise<RelayTab | undefined> =>
      waitForValue(this.#arrivals.add, () => navigation.nextTab, MAX_SETTLING_MS);
    return runUnlessAborted(signal, arrival).finally(() => this.#pending.delete(navigation));
  }
}
