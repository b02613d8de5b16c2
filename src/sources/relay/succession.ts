// Each document of a relayed tab connects as a page of its own, so a call that navigates has to find the next one.

import { MAX_SETTLING_MS } from '../../core/activity.js';
import type { PagewireError } from '../../core/errors.js';
import { lacksAnswer } from '../../core/outcome.js';
import type { Page } from '../../core/page.js';
import type { Outcome } from '../../core/tool.js';
import type { ToolSource } from '../../core/tool-source.js';
import { leftUnanswered } from '../../protocol/departure.js';
import { createListeners } from '../../util/listeners.js';
import { unlessAborted, whenFound } from '../../util/waiting.js';
import type { RelayTab } from './tab.js';

interface Departure {
  from: Page;
  toOrigin: string;
  successor?: RelayTab;
}

export class Successions {
  readonly #departures = new Set<Departure>();
  readonly #arrivals = createListeners();

  /** Gives the id of the page that this new tab takes the place of, if any. */
  arrive(tab: RelayTab): number | undefined {
    const open = [...this.#departures].filter(({ toOrigin, successor }) => toOrigin === tab.origin && !successor);
    const former = open[0]?.from;
    for (const departure of open) if (departure.from === former) departure.successor = tab;
    this.#arrivals.emit();
    return former?.id;
  }

  /** The tab's calls, each of which waits for the next document if it has set out for one. */
  follow(tab: RelayTab, page: Page): ToolSource['call'] {
    return async (name, input, signal) => {
      const began = performance.now();
      const isForm = tab.tools().find((tool) => tool.name === name)?.via === 'form';
      const destination = (): URL | undefined => {
        const { leftAt = -1, leavingTo = '' } = tab.signs() ?? {};
        return leftAt >= began && URL.canParse(leavingTo) ? new URL(leavingTo) : undefined;
      };
      const successorAt = ({ origin }: URL): Promise<RelayTab | undefined> =>
        this.#successor({ from: page, toOrigin: origin }, signal);

      const outcome = await tab.call(name, input, signal).catch(async (error: PagewireError) => {
        const url = error.code === 'outcome_unknown' && destination();
        throw url ? leftUnanswered((await successorAt(url))?.page().url ?? url.href) : error;
      });
      const url = destination();
      if (!url) return outcome;
      let hasGone = false;
      void tab.closed.then(() => (hasGone = true));
      const next = await successorAt(url);
      if (!next) return hasGone ? { ...outcome, navigatedTo: url.href } : outcome;
      const answer: Partial<Outcome> =
        isForm && lacksAnswer(outcome) && next.origin === tab.origin ? { output: await next.linkedData() } : {};
      return { ...outcome, ...answer, navigatedTo: next.page().url };
    };
  }

  async #successor(departure: Departure, signal: AbortSignal): Promise<RelayTab | undefined> {
    this.#departures.add(departure);
    const arrival = (): Promise<RelayTab | undefined> =>
      whenFound(this.#arrivals.add, () => departure.successor, MAX_SETTLING_MS);
    return unlessAborted(signal, arrival).finally(() => this.#departures.delete(departure));
  }
}
