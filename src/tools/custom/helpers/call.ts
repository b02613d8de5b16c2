import { setMaxListeners } from 'node:events';
import type { Progress } from '../../../core/progress.js';
import type { CdpSession } from '../../../drivers/cdp/connection.js';
import type { BrowserTabs, CdpTabHandle, LeasableTab } from '../../../drivers/cdp/tab-handle.js';
import { allIgnoringErrors, ignore, logIgnored } from '../../../util/ignore.js';
import { urlDenial } from './allowed-urls.js';
import { Clock } from './clock.js';
import { CdpEventBuffer } from './events.js';
import { PageHooks } from './page-hooks.js';
import { TabLease } from './tab-lease.js';
import { TargetSession } from './target-session.js';

/** The browser's half of a helper. */
export type Helper = (call: CustomToolCall, ...args: unknown[]) => unknown;

/** One call of a custom tool: the tabs that it works in, and the sessions that it has. Each is made when it is first needed. */
export class CustomToolCall {
  /** Its signal also aborts when the call has ended well. */
  readonly progress: Progress;
  readonly clock: Clock;
  readonly events: CdpEventBuffer;
  readonly homeTab: TabLease;
  readonly hooks: PageHooks;
  /** Where the tool wanted each, and where it is. */
  readonly screenshots: { asked: string; saved: string }[] = [];
  /** The tab that helpers work in. */
  currentTabId: string;
  readonly #life = new AbortController();
  readonly #leasesByTab = new Map<string, Promise<TabLease>>();
  readonly #leases: TabLease[] = [];
  readonly #releases: (() => Promise<unknown>)[] = [];
  readonly #sessions = new Map<string, Promise<TargetSession>>();
  readonly #endLife: () => void;
  #browser: Promise<{ session: CdpSession; sessionId: string }> | undefined;
  #stopping: Promise<void> | undefined;
  #inputQueue: Promise<unknown> = Promise.resolve();

  constructor(tab: CdpTabHandle, progress: Progress) {
    const end = (): void => this.#life.abort(new Error('The call has ended.'));
    // Each helper that is under way listens.
    setMaxListeners(0, this.#life.signal);
    if (progress.signal.aborted) end();
    progress.signal.addEventListener('abort', end);
    this.#endLife = () => {
      progress.signal.removeEventListener('abort', end);
      end();
    };
    this.progress = { ...progress, permissions: { ...progress.permissions, mayAct: true }, signal: this.#life.signal };
    this.clock = new Clock(this.progress, () => this.#leases.some((seat) => seat.tab.isDialogOpen()));
    this.events = new CdpEventBuffer(this.clock);
    this.homeTab = this.#addLease(tab);
    this.hooks = new PageHooks(tab);
    this.#leasesByTab.set(tab.id, Promise.resolve(this.homeTab));
    this.currentTabId = tab.id;
  }

  /** What lies beyond the call's own tab. The extension gives none of it. */
  get browser(): BrowserTabs {
    const { browser } = this.homeTab.tab;
    if (!browser) throw new Error('The extension lends one tab at a time.');
    return browser;
  }

  /** Of the tab that is, or holds, this target. */
  async lease(targetId = this.currentTabId): Promise<TabLease> {
    const { id, frames, browser } = this.homeTab.tab;
    const other = browser?.tabOf(targetId);
    if (browser ? !other : targetId !== id && !frames.has(targetId))
      throw new Error('No target with given id found: it has closed, or is no tab or frame.');
    const seat = other
      ? await getOrCreate(this.#leasesByTab, other.id, () => this.#leaseOtherTab(other))
      : this.homeTab;
    await this.clock.reply('Page.getNavigationHistory', () => seat.ready);
    return seat;
  }

  session(targetId = this.currentTabId): Promise<TargetSession> {
    return getOrCreate(this.#sessions, targetId, () => this.#attach(targetId));
  }

  /** The call's own session of the browser. Its links hang from it, and go with it. */
  async browserSession(): Promise<CdpSession> {
    const { connection } = this.homeTab.tab;
    this.progress.signal.throwIfAborted();
    if (!this.homeTab.tab.browser)
      throw new Error('A cdp tool needs more of the browser than the extension has. Use --profile or --cdp for it.');
    this.#browser ??= connection.root.send('Target.attachToBrowserTarget').then(({ sessionId }) => {
      const session = connection.createSession(sessionId, connection.root);
      session.events.add((event) => {
        const { targetInfo } = event.params as { targetInfo?: { url: string } };
        if (!targetInfo || !urlDenial(this.progress, targetInfo.url)) this.events.add({ ...event, time: Date.now() });
      });
      return { session, sessionId };
    });
    const opening = this.#browser;
    return (await this.clock.reply('Target.attachToBrowserTarget', () => opening)).session;
  }

  /** There is one mouse and one keyboard, also for a tool that does not wait. */
  enqueueInput<Value>(work: () => Promise<Value>): Promise<Value> {
    const turn = this.#inputQueue.then(() => {
      this.progress.signal.throwIfAborted();
      return work();
    });
    this.#inputQueue = turn.catch(ignore());
    return turn;
  }

  /** Its own tab stays fenced in until `end`, since a tool may have planned a navigation. */
  stop(): Promise<void> {
    this.#stopping ??= this.#stop();
    return this.#stopping;
  }

  async end(): Promise<void> {
    await this.stop();
    // A page that is busy or leaving would not answer.
    void this.hooks.remove();
    await this.homeTab.end();
  }

  async #stop(): Promise<void> {
    const { root } = this.homeTab.tab.connection;
    this.#endLife();
    const silencings = this.#leases.map((seat) => seat.terminateHungScripts());
    void this.#browser
      ?.then(({ sessionId }) => root.sendMayFail('Target.detachFromTarget', { sessionId }))
      .catch(ignore());
    await Promise.all(silencings);
    await Promise.all(this.#releases.map((giveBack) => giveBack()));
  }

  #addLease(tab: CdpTabHandle): TabLease {
    const seat = new TabLease(tab, this.progress);
    seat.ready.catch(ignore());
    this.#leases.push(seat);
    return seat;
  }

  async #leaseOtherTab(lender: LeasableTab): Promise<TabLease> {
    const { root } = this.homeTab.tab.connection;
    const { targetInfo } = await this.clock.reply('Target.getTargetInfo', () =>
      root.send('Target.getTargetInfo', { targetId: lender.id }),
    );
    const refusal = urlDenial(this.progress, targetInfo.url);
    if (refusal) throw refusal;
    const lent = new Promise<TabLease>((resolve, reject) => {
      const loan = lender.lease(this.progress, async (tab) => {
        this.progress.signal.throwIfAborted();
        const seat = this.#addLease(tab);
        resolve(seat);
        await new Promise<void>((giveBack) => this.#releases.push(() => allIgnoringErrors([giveBack(), loan])));
        await seat.end();
        return { status: 'completed' };
      });
      loan.catch(reject);
    });
    return this.clock.reply('Target.attachToTarget', () => lent);
  }

  async #attach(targetId: string): Promise<TargetSession> {
    const [seat, browser] = await Promise.all([this.lease(targetId), this.browserSession()]);
    seat.assertAllowed(targetId);
    seat.assertNoForbiddenHistory();
    const { sessionId } = await this.clock.reply('Target.attachToTarget', () =>
      browser.send('Target.attachToTarget', { targetId, flatten: true }),
    );
    const session = seat.tab.connection.createSession(sessionId, browser);
    // Commands that wait for the next document, and scripts that were to run in it, go with their session.
    const stopListening = seat.onLeavesAllowedSites.add(
      () => void browser.sendMayFail('Target.detachFromTarget', { sessionId }),
    );
    session.onEnd(() => {
      stopListening();
      this.#sessions.delete(targetId);
    });
    const link = new TargetSession(targetId, session, seat, this.clock, this.events);
    await link.enable();
    return link;
  }
}

/** A failure is not remembered. */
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
