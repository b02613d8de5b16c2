import type { PageActivity } from '../../core/activity.js';
import { MAX_SETTLING_MS } from '../../core/activity.js';
import type { Page, PageRegistrar } from '../../core/page.js';
import type { PageDriver } from '../../core/page-driver.js';
import type { Progress } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import {
  allowsDebugging,
  allowsSite,
  narrowSites,
  restrictsSites,
  siteNotAllowedError,
} from '../../core/url-policy.js';
import { LeasedTab } from '../../drivers/cdp/leased-tab.js';
import type { ExtensionSettings } from '../../protocol/extension-link.js';
import { ignore } from '../../util/ignore.js';
import { webOriginOf } from '../../util/origin.js';
import type { ExtensionConnection } from './connection.js';

const LOST_TAB: PageDriver['lostTabMessages'] = {
  step: 'The extension has lost the tab.',
  call: 'The extension has lost the tab, or taken it back. If a PDF has just opened, read the page again. Otherwise list the pages.',
};

/** What an extension tab needs of the `PairedBrowser` that has it. */
export interface TabHost {
  directory: PageRegistrar;
  navigationTimeoutMs?: number;
  choices(): ExtensionSettings;
  /** The connection to the extension. If it has broken, this waits a while for the next. */
  link(): Promise<ExtensionConnection>;
  /** Waits a moment for a tab that has gone, as one does for a sign-in elsewhere. Gives its new page, loaded. */
  waitForTabReturn(tabId: number, signal: AbortSignal): Promise<Page | undefined>;
}

/** Automation in one tab, over the extension's `chrome.debugger`. Nothing is attached before the first call. */
export class TabDebugger {
  readonly #host: TabHost;
  readonly #page: Page;
  readonly #tabId: number;
  #lease: { link: ExtensionConnection; channel: number; tab: LeasedTab } | undefined;
  /** A tab that a call has opened, and that the extension has not announced yet. */
  #opened: { origin: string; at: number } | undefined;

  constructor(host: TabHost, page: Page, tabId: number) {
    this.#host = host;
    this.#page = page;
    this.#tabId = tabId;
  }

  get isAttached(): boolean {
    return Boolean(this.#lease?.tab.isAlive);
  }

  get requests(): LeasedTab['requests'] {
    return this.isAttached ? this.#lease?.tab.requests : undefined;
  }

  /** Says whether a new tab is the one that a call here has opened. The browser names the front tab as its opener. */
  claimOpenedTab(url: string): boolean {
    const { origin, at = 0 } = this.#opened ?? {};
    if (origin !== webOriginOf(url) || performance.now() - at > MAX_SETTLING_MS) return false;
    this.#opened = undefined;
    return true;
  }

  /** The network activity, which only the debugger can see. Nothing while a dialog blocks the tab. */
  activity(since: number): Pick<PageActivity, 'traffic'> | undefined {
    const activity = this.isAttached ? this.#lease?.tab.activity(since) : {};
    if (activity?.traffic && this.#opened && this.#opened.at >= since) activity.traffic.isLoading = true;
    return activity;
  }

  /** With a debugger attached, a dialog waits for an answer even in a background tab, so tool calls have to be tracked. */
  readonly trackExternalCall: LeasedTab['trackExternalCall'] = (origin, progress, call) =>
    this.#lease?.tab.isAlive ? this.#lease.tab.trackExternalCall(origin, progress, call) : call();

  async run(progress: Progress, work: (driver: PageDriver) => Promise<Outcome>): Promise<Outcome> {
    const link = await this.#host.link();
    const { mayAct: acts, mayDebug: debugs = false } = progress.permissions;
    const { channel, targetId } = await link.request('borrow', [this.#tabId, { acts, debugs }]);
    const rulesName = `${restrictsSites(progress.permissions.urls) ? '--allow-site or ' : ''}the pagewire extension`;
    const urls = narrowSites(progress.permissions.urls, (url) => this.#isShared(url), rulesName);
    // The extension ends every lease when its switch changes, so this holds for as long as the lease does.
    if (!this.#host.choices().mayDebug) urls.debugSites = undefined;
    if (this.#lease?.link !== link || this.#lease.channel !== channel) {
      const { directory, navigationTimeoutMs } = this.#host;
      const report = directory.report.bind(directory, this.#page);
      const options = { targetId, page: this.#page, report, navigationTimeoutMs };
      const tab = LeasedTab.overChannel(link.channels.open(channel), {
        ...options,
        allowsDebugging: (url) => allowsDebugging(urls, url),
      });
      this.#lease = { link, channel, tab };
    }
    const { tab } = this.#lease;
    const stopListening = tab.windowOpens.add((url) => {
      if (allowsSite(urls, url)) this.#opened = { origin: webOriginOf(url), at: performance.now() };
      else if (webOriginOf(url))
        this.#host.directory.report(
          this.#page,
          `It opened a new tab. ${siteNotAllowedError(webOriginOf(url), urls).message}`,
        );
    });
    let outcome: Outcome | undefined;
    try {
      outcome = await tab.withDriver({ ...progress, permissions: { ...progress.permissions, urls } }, (driver) =>
        work({ ...driver, lostTabMessages: LOST_TAB }),
      );
      return outcome;
    } finally {
      stopListening();
      link.request('giveBack', [this.#tabId, outcome?.status ?? 'error']).catch(ignore());
    }
  }

  #isShared(url: string): boolean {
    return this.#host.choices().sites.includes(webOriginOf(url));
  }
}
