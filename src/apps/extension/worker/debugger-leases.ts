import { PagewireError } from '../../../core/errors.js';
import { MAX_PAGE_BUSY_MS } from '../../../core/page.js';
import type { Outcome } from '../../../core/tool.js';
import {
  type DebuggerUse,
  debuggingOffError,
  type ExtensionServices,
  siteNotSharedError,
} from '../../../protocol/extension-link.js';
import type { ChannelMultiplexer } from '../../../protocol/multiplexer.js';
import { ignore } from '../../../util/ignore.js';
import { createListeners } from '../../../util/listeners.js';
import { webOriginOf } from '../../../util/origin.js';
import { waitForValue } from '../../../util/waiting.js';
import type { AllowedSites } from './allowed-sites.js';
import type { AllowedTabs } from './allowed-tabs.js';
import type { FinishCall, RecentCalls } from './recent-calls.js';
import { TabDebugger } from './tab-debugger.js';

interface DebuggerLease {
  /** Identifies the agent that holds the lease. */
  channels: ChannelMultiplexer;
  tabDebugger: TabDebugger;
  /** Set while a call is under way. */
  finish?: FinishCall;
}

/**
 * Leases each tab's debugger to one agent at a time, because an extension gets only one per tab. It stays attached
 * between calls.
 */
export class DebuggerLeases {
  readonly #sites: AllowedSites;
  readonly #tabs: AllowedTabs;
  readonly #calls: RecentCalls;
  readonly #leases = new Map<number, DebuggerLease>();
  readonly #changes = createListeners();

  constructor(sites: AllowedSites, tabs: AllowedTabs, calls: RecentCalls) {
    this.#sites = sites;
    this.#tabs = tabs;
    this.#calls = calls;
    tabs.onChange(() => {
      for (const [tabId, { tabDebugger }] of this.#leases) if (!tabs.all.has(tabId)) tabDebugger.end();
    });
    // Detach, because each debugger's filter decided what to show from the old settings.
    sites.onChange(() => {
      for (const { tabDebugger } of this.#leases.values()) tabDebugger.end();
    });
    // Detach the debuggers that a stopped service worker left attached. Requests that they paused would wait forever.
    void chrome.debugger?.getTargets().then((targets) => {
      for (const { tabId, attached } of targets)
        if (attached && tabId && !this.#leases.has(tabId)) chrome.debugger.detach({ tabId }).catch(ignore());
    });
    chrome.debugger?.onEvent.addListener(({ tabId = -1, sessionId }, method, params) =>
      this.#leases.get(tabId)?.tabDebugger.forwardEvent(sessionId, method, params),
    );
    chrome.debugger?.onDetach.addListener(({ tabId = -1 }, reason) => {
      this.#leases.get(tabId)?.tabDebugger.end();
      // A user who cancels the browser's debugging banner wants the agent to stop, not to attach again.
      if (reason === 'canceled_by_user') void sites.pause(true);
    });
  }

  async acquire(
    tabId: number,
    channels: ChannelMultiplexer,
    use: DebuggerUse,
  ): ReturnType<ExtensionServices['borrow']> {
    const { acts } = use;
    const { pageAccess } = this.#sites.choices;
    if (pageAccess !== 'act' && (acts || pageAccess !== 'read')) {
      const fix = `The user can run "pagewire extension --page-access ${acts ? 'act' : 'read'}", and reload it`;
      throw new PagewireError('denied', `The extension may not ${acts ? 'work' : 'read'} pages. ${fix}.`);
    }
    const lease = await waitForValue(this.#changes.add, () => this.#claim(tabId, channels, use), MAX_PAGE_BUSY_MS);
    if (!lease) throw new PagewireError('unavailable', 'Another agent is at work in that tab. Try again.');
    if (lease instanceof Error) throw lease;
    return { channel: lease.tabDebugger.channel.number, targetId: await lease.tabDebugger.targetId };
  }

  release(tabId: number, channels: ChannelMultiplexer, status: Outcome['status']): void {
    const lease = this.#leases.get(tabId);
    if (lease?.channels !== channels) return;
    lease.finish?.(status);
    lease.finish = undefined;
    queueMicrotask(this.#changes.emit);
  }

  /** Takes the lease for one call. Returns undefined while another call has the tab. */
  #claim(
    tabId: number,
    channels: ChannelMultiplexer,
    { acts, debugs }: DebuggerUse,
  ): DebuggerLease | Error | undefined {
    const url = this.#tabs.all.get(tabId)?.url;
    if (!url || this.#sites.choices.isPaused || !channels.size) return siteNotSharedError("That tab's site");
    if (debugs && !this.#sites.choices.mayDebug) return debuggingOffError();
    const last = this.#leases.get(tabId);
    if (last?.finish) return undefined;
    const lease = last?.channels === channels ? last : this.#attach(tabId, channels, last);
    lease.finish = this.#calls.begin({ action: debugs ? 'debug' : acts ? 'act' : 'read' }, webOriginOf(url));
    return lease;
  }

  #attach(tabId: number, channels: ChannelMultiplexer, last: DebuggerLease | undefined): DebuggerLease {
    last?.tabDebugger.end();
    const lease: DebuggerLease = {
      channels,
      tabDebugger: new TabDebugger(tabId, channels.open(), {
        allows: (url) => this.#sites.allows(url),
        mayDebug: this.#sites.choices.mayDebug,
      }),
    };
    this.#leases.set(tabId, lease);
    lease.tabDebugger.channel.addEventListener('close', () => {
      lease.finish?.('unknown');
      this.#leases.delete(tabId);
      queueMicrotask(this.#changes.emit);
    });
    return lease;
  }
}
