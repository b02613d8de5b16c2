import { PagewireError } from '../../../core/errors.js';
import { MAX_PAGE_BUSY_MS } from '../../../core/page.js';
import type { Outcome } from '../../../core/tool.js';
import type { Channels } from '../../../protocol/channels.js';
import { notAllowedInExtension, type Services } from '../../../protocol/link.js';
import { ignore } from '../../../util/ignore.js';
import { createListeners } from '../../../util/listeners.js';
import { webOriginOf } from '../../../util/origin.js';
import { whenFound } from '../../../util/waiting.js';
import type { Calls, Finish } from './calls.js';
import { Debugged } from './debugged.js';
import type { Sites } from './sites.js';
import type { Tabs } from './tabs.js';

interface Loan {
  /** Stands for the agent. */
  channels: Channels;
  debugged: Debugged;
  /** Set while a call is under way. */
  finish?: Finish;
}

/** The browser gives an extension one debugger for a tab, so agents take turns. It stays on between their calls. */
export class Debuggers {
  readonly #sites: Sites;
  readonly #tabs: Tabs;
  readonly #calls: Calls;
  readonly #loans = new Map<number, Loan>();
  readonly #changes = createListeners();

  constructor(sites: Sites, tabs: Tabs, calls: Calls) {
    this.#sites = sites;
    this.#tabs = tabs;
    this.#calls = calls;
    tabs.onChange(() => {
      for (const [tabId, { debugged }] of this.#loans) if (!tabs.all.has(tabId)) debugged.end();
    });
    // Which frames a debugger shows was decided by the earlier choices.
    sites.onChange(() => {
      for (const { debugged } of this.#loans.values()) debugged.end();
    });
    // A worker that was stopped has left its debuggers on, and what they hold up would wait for ever.
    void chrome.debugger?.getTargets().then((targets) => {
      for (const { tabId, attached } of targets)
        if (attached && tabId && !this.#loans.has(tabId)) chrome.debugger.detach({ tabId }).catch(ignore());
    });
    chrome.debugger?.onEvent.addListener(({ tabId = -1, sessionId }, method, params) =>
      this.#loans.get(tabId)?.debugged.hear(sessionId, method, params),
    );
    chrome.debugger?.onDetach.addListener(({ tabId = -1 }, reason) => {
      this.#loans.get(tabId)?.debugged.end();
      // Whoever cancels the browser's notice wants the agent to stop, and not to attach again.
      if (reason === 'canceled_by_user') void sites.pause(true);
    });
  }

  async lend(tabId: number, channels: Channels, acts: boolean): ReturnType<Services['borrow']> {
    const { pageAccess } = this.#sites.choices;
    if (pageAccess !== 'act' && (acts || pageAccess !== 'read')) {
      const fix = `The user can run "pagewire extension --page-access ${acts ? 'act' : 'read'}", and reload it`;
      throw new PagewireError('denied', `The extension may not ${acts ? 'work' : 'read'} pages. ${fix}.`);
    }
    const loan = await whenFound(this.#changes.add, () => this.#claim(tabId, channels, acts), MAX_PAGE_BUSY_MS);
    if (!loan) throw new PagewireError('unavailable', 'Another agent is at work in that tab. Try again.');
    if (loan instanceof Error) throw loan;
    return { channel: loan.debugged.channel.number, targetId: await loan.debugged.targetId };
  }

  takeBack(tabId: number, channels: Channels, status: Outcome['status']): void {
    const loan = this.#loans.get(tabId);
    if (loan?.channels !== channels) return;
    loan.finish?.(status);
    loan.finish = undefined;
    queueMicrotask(this.#changes.emit);
  }

  /** Nothing while another call has the tab. */
  #claim(tabId: number, channels: Channels, acts: boolean): Loan | Error | undefined {
    const url = this.#tabs.all.get(tabId)?.url;
    if (!url || this.#sites.choices.isPaused || !channels.size) return notAllowedInExtension("That tab's site");
    const last = this.#loans.get(tabId);
    if (last?.finish) return undefined;
    const loan = last?.channels === channels ? last : this.#attach(tabId, channels, last);
    loan.finish = this.#calls.begin({ deed: acts ? 'act' : 'read' }, webOriginOf(url));
    return loan;
  }

  #attach(tabId: number, channels: Channels, last: Loan | undefined): Loan {
    last?.debugged.end();
    const loan: Loan = { channels, debugged: new Debugged(tabId, channels.open(), (url) => this.#sites.allows(url)) };
    this.#loans.set(tabId, loan);
    loan.debugged.channel.addEventListener('close', () => {
      loan.finish?.('unknown');
      this.#loans.delete(tabId);
      queueMicrotask(this.#changes.emit);
    });
    return loan;
  }
}
