import { setMaxListeners } from 'node:events';
import type { PageDriver } from '../../../core/page-driver.js';
import type { RawBrowser, RawBrowserSession } from '../../../core/raw-cdp-driver.js';
import { allIgnoringErrors, ignore, logIgnored } from '../../../util/ignore.js';
import { urlDenial } from './allowed-urls.js';
import { CdpEventBuffer } from './events.js';
import { PageHooks } from './page-hooks.js';
import { TabLease } from './tab-lease.js';
import { TargetSession } from './target-session.js';
import { deriveHelperProgress, type HelperProgress, waitForReply, waitWithin } from './waiting.js';

/** How long a new session waits for its events to be enabled. A busy page is late, and a tool may want to navigate it away. */
const ENABLE_TIMEOUT_MS = 5000;
const NO_SUCH_TARGET = 'No target with given id found: it has closed, or is no tab or frame.';

/** The state of one call of a custom tool: the tabs that it works in and its CDP sessions, each made on first use. */
export class CustomToolCall {
  readonly progress: HelperProgress;
  readonly events: CdpEventBuffer;
  /** The tab in which the tool was called. */
  readonly homeTab: TabLease;
  readonly hooks: PageHooks;
  /** The screenshots of this call: the path that the tool asked for, and the real one. */
  readonly screenshots: { asked: string; saved: string }[] = [];
  /** The tab that helpers work in. */
  currentTabId: string;
  readonly #leasesByTab = new Map<string, Promise<TabLease>>();
  readonly #leases: TabLease[] = [];
  /** For each tab but the home tab, the function that ends its lease and waits for that. */
  readonly #releases: (() => Promise<unknown>)[] = [];
  readonly #sessions = new Map<string, Promise<TargetSession>>();
  readonly #abortHelpers: () => void;
  #browserSession: Promise<RawBrowserSession> | undefined;
  #stopping: Promise<void> | undefined;
  #inputQueue: Promise<unknown> = Promise.resolve();

  constructor(driver: PageDriver) {
    const { signal } = driver.progress;
    const helpers = new AbortController();
    // Each helper that is under way has a listener.
    setMaxListeners(0, helpers.signal);
    this.#abortHelpers = () => {
      signal.removeEventListener('abort', this.#abortHelpers);
      helpers.abort(new Error('The call has ended.'));
    };
    signal.addEventListener('abort', this.#abortHelpers);
    if (signal.aborted) this.#abortHelpers();
    const isDialogOpen = (): boolean => this.#leases.some((lease) => lease.isDialogOpen());
    this.progress = deriveHelperProgress(driver.progress, helpers.signal, isDialogOpen);
    this.events = new CdpEventBuffer(this.progress);
    this.homeTab = this.#addLease(driver);
    this.hooks = new PageHooks(this.homeTab);
    this.#leasesByTab.set(this.homeTab.id, Promise.resolve(this.homeTab));
    this.currentTabId = this.homeTab.id;
  }

  /** The browser around the tab. Throws where the tab is reached through the extension. */
  get browser(): RawBrowser<PageDriver> {
    const { browser } = this.homeTab.raw;
    if (browser) return browser;
    throw new Error('A cdp tool needs more of the browser than the extension has. Use --profile or --cdp for it.');
  }

  /** The lease of the tab that is, or contains, this target. */
  async lease(targetId = this.currentTabId): Promise<TabLease> {
    const tabId = this.browser.tabIdOf(targetId);
    if (!tabId) throw new Error(NO_SUCH_TARGET);
    const lease = await getOrCreate(this.#leasesByTab, tabId, () => this.#leaseOtherTab(tabId));
    await waitForReply(this.progress, 'Page.getNavigationHistory', () => lease.ready);
    return lease;
  }

  session(targetId = this.currentTabId): Promise<TargetSession> {
    return getOrCreate(this.#sessions, targetId, () => this.#attach(targetId));
  }

  /** The call's own session of the browser. The sessions of its targets are children of it, and end with it. */
  async browserSession(): Promise<RawBrowserSession> {
    this.progress.signal.throwIfAborted();
    this.#browserSession ??= this.browser.connect((event) => {
      const { targetInfo } = event.params as { targetInfo?: { url: string } };
      if (!targetInfo || !urlDenial(this.progress, targetInfo.url)) this.events.add({ ...event, time: Date.now() });
    });
    const connecting = this.#browserSession;
    return waitForReply(this.progress, 'Target.attachToBrowserTarget', () => connecting);
  }

  /** Runs input and screenshots one at a time, also for a tool that does not await them: there is one mouse and one keyboard. */
  enqueueInput<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.#inputQueue.then(() => {
      this.progress.signal.throwIfAborted();
      return work();
    });
    this.#inputQueue = done.catch(ignore());
    return done;
  }

  /** Ends helpers, sessions and other tabs' leases. The home tab stays guarded until `end`, for a navigation from a timer. */
  stop(): Promise<void> {
    this.#stopping ??= this.#stop();
    return this.#stopping;
  }

  async end(): Promise<void> {
    await this.stop();
    // Not awaited, since a page that is busy or navigating would not answer.
    void this.hooks.remove();
    await this.homeTab.end();
  }

  async #stop(): Promise<void> {
    this.#abortHelpers();
    const terminations = this.#leases.map(({ raw }) => raw.terminateHungScripts());
    void this.#browserSession?.then((session) => session.detach()).catch(ignore());
    await Promise.all(terminations);
    await Promise.all(this.#releases.map((release) => release()));
  }

  #addLease(driver: PageDriver): TabLease {
    const lease = new TabLease(driver, this.progress);
    this.#leases.push(lease);
    return lease;
  }

  async #leaseOtherTab(tabId: string): Promise<TabLease> {
    const { browser, progress } = this;
    const targets = await waitForReply(progress, 'Target.getTargetInfo', () => browser.targets());
    const target = targets.find(({ targetId }) => targetId === tabId);
    if (!target) throw new Error(NO_SUCH_TARGET);
    const denial = urlDenial(progress, target.url);
    if (denial) throw denial;
    const leasing = new Promise<TabLease>((resolve, reject) => {
      // The driver lasts as long as this function runs, so it waits for `stop`.
      const ended = browser.withTab(tabId, progress, async (driver) => {
        progress.signal.throwIfAborted();
        const lease = this.#addLease(driver);
        resolve(lease);
        await new Promise<void>((release) => this.#releases.push(() => allIgnoringErrors([release(), ended])));
        await lease.end();
      });
      ended.catch(reject);
    });
    return waitForReply(progress, 'Target.attachToTarget', () => leasing);
  }

  async #attach(targetId: string): Promise<TargetSession> {
    const [lease, parent] = await Promise.all([this.lease(targetId), this.browserSession()]);
    lease.assertAllowed(targetId);
    lease.assertNoForbiddenHistory();
    const raw = await waitForReply(this.progress, 'Target.attachToTarget', () => lease.raw.attach(parent, targetId));
    // Detaching drops the commands that wait for the next document, and the scripts that were to run in it.
    const stopListening = lease.onLeavesAllowedSites.add(raw.detach);
    raw.onEnd(() => {
      stopListening();
      this.#sessions.delete(targetId);
    });
    const session = new TargetSession(targetId, raw, lease, this);
    await waitWithin(this.progress, ENABLE_TIMEOUT_MS, raw.enableEvents());
    return session;
  }
}

/** Caches a promise by its key. One that rejects is forgotten, so that the next helper tries again. */
function getOrCreate<Value>(
  known: Map<string, Promise<Value>>,
  key: string,
  make: () => Promise<Value>,
): Promise<Value> {
  const value = known.get(key) ?? make();
  known.set(key, value);
  value.catch((error) => {
    logIgnored(error);
    if (known.get(key) === value) known.delete(key);
  });
  return value;
}
