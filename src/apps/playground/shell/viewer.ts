import { siteIdOfUrl } from '../../../protocol/playground/paths.js';
import { errorMessage } from '../../../util/error-message.js';
import { ignore } from '../../../util/ignore.js';
import { pathInSite, resolveSiteUrl } from '../sites/address.js';
import type { PhpLogEntry } from '../sites/log.js';
import type { TabPresence } from '../sites/presence.js';
import { findRunningSite } from '../sites/site.js';
import type { SiteManager } from '../sites/site-manager.js';
import { SiteFrame } from './frame.js';
import type { Notices } from './notices.js';
import type { ShellStore } from './state.js';
import { tabUrlWithPath } from './url-options.js';

export interface SiteViewerOptions {
  store: ShellStore;
  sites: SiteManager;
  presence: TabPresence;
  notices: Notices;
  allowDialogs: boolean;
  /** A page of the shown site has loaded. */
  onLoad(siteId: string): void;
}

/** Each step of a site's start fills this share of what is left of the progress bar. */
const PROGRESS_STEP = 0.2;

/**
 * Tracks and changes which site and page this tab shows. The frame is the source of truth, since Back and Forward move
 * it without asking: the site's name and the address bar follow it, and change only while it is empty.
 */
export class SiteViewer {
  readonly frame: SiteFrame;
  readonly #options: SiteViewerOptions;
  /** The last path that was shown of each site. */
  readonly #paths = new Map<string, string>();
  #watching = new AbortController();
  /** Aborts when a later visit, or the browser's history, takes over. */
  #latest = new AbortController();
  #visiting: Promise<unknown> | undefined;
  #lastPage: Document | null = null;

  constructor(options: SiteViewerOptions) {
    this.#options = options;
    this.frame = new SiteFrame({
      allowDialogs: options.allowDialogs,
      onNavigated: () => this.#syncWithFrame(),
      onLoad: () => this.#siteInFrame() && options.onLoad(this.#siteInFrame() as string),
      onActivity: () => this.#markActive(),
    });
    addEventListener('popstate', () => this.#writeUrl());
  }

  pathOf(siteId: string): string {
    this.#recordPath();
    return this.#paths.get(siteId) ?? '/';
  }

  /**
   * Shows a page, and resolves to the path at which the frame ends up. Of two visits that overlap, the later one wins.
   */
  async visit(siteId: string, path = this.pathOf(siteId), signal?: AbortSignal): Promise<string> {
    const visiting = this.#visit(siteId, resolveSiteUrl(siteId, path), signal);
    this.#visiting = visiting.catch(ignore());
    await visiting;
    await this.#waitForVisits();
    return this.pathOf(siteId);
  }

  /** Waits for the latest visit, and resolves to the id of the site in the frame. Rejects if the frame shows none. */
  async waitForSite(): Promise<string> {
    await this.#waitForVisits();
    const siteId = this.#siteInFrame();
    if (siteId) return siteId;
    const cause = this.frame.url() ? 'This tab shows no site' : "The site's frame has gone to another website";
    throw new Error(`${cause}. Show a page with playground_navigate.`);
  }

  /** What PHP has logged for the page in the frame, and for the requests that it has sent. */
  async phpErrorsOfPage(): Promise<PhpLogEntry[]> {
    const [siteId, view] = [this.#siteInFrame(), this.frame.view()];
    const site = siteId && (await findRunningSite(siteId));
    if (!site || !view) return [];
    return (await site.log({ since: view.performance.timeOrigin })).filter(({ isPages }) => isPages);
  }

  onProgress(siteId: string, caption: string): void {
    const { store } = this.#options;
    const { showing, progress } = store.state;
    if (showing !== siteId || !progress) return;
    store.set({ progress: { caption, share: progress.share + (1 - progress.share) * PROGRESS_STEP } });
  }

  async #visit(siteId: string, url: URL, signal?: AbortSignal): Promise<void> {
    const { store, sites } = this.#options;
    this.#latest.abort();
    this.#latest = new AbortController();
    const superseded = this.#latest.signal;
    const isLatest = (): boolean => !superseded.aborted;
    this.#markActive();
    store.set({ isLoading: true });
    try {
      const site = await sites.open(siteId);
      if (isLatest() && store.state.showing !== siteId) await this.frame.clear();
      if (isLatest() && store.state.showing !== siteId) {
        this.#paths.set(siteId, pathInSite(siteId, url.href) ?? '/');
        store.set({ progress: { caption: 'Opening the site', share: PROGRESS_STEP } });
        await this.#setShownSite(siteId);
      }
      await sites.waitUntilStarted(siteId, site);
      if (isLatest()) await this.frame.load(url, signal ? AbortSignal.any([signal, superseded]) : superseded);
    } catch (cause) {
      if (isLatest()) throw cause;
    } finally {
      if (isLatest()) {
        this.#endVisit();
        this.#syncWithFrame();
      }
    }
  }

  async #waitForVisits(): Promise<void> {
    for (let awaited: unknown; awaited !== this.#visiting; await awaited) awaited = this.#visiting;
  }

  #endVisit(): void {
    this.#latest.abort();
    this.#options.store.set({ isLoading: false, progress: undefined });
  }

  #siteInFrame(): string | undefined {
    const { showing } = this.#options.store.state;
    return showing && pathInSite(showing, this.frame.url()) ? showing : undefined;
  }

  #syncWithFrame(): void {
    const { store, notices } = this.#options;
    const page = this.frame.isBlank ? null : this.frame.element.contentDocument;
    if (this.#lastPage && this.#lastPage !== page) notices.clearTransient();
    this.#lastPage = page;
    const siteId = siteIdOfUrl(this.frame.url());
    // The page of a superseded visit may still arrive, behind the progress screen, just before the later visit's.
    const isLate = store.state.progress && !this.frame.cameFromHistory;
    if (siteId && siteId === store.state.showing) this.#recordPath();
    else if (siteId && isLate) return;
    else if (siteId) void this.#adopt(siteId);
    else if (!this.frame.isBlank) store.set({ path: '' });
    else if (!store.state.isLoading && store.state.showing) void this.#setShownSite(undefined);
  }

  /** Switches to the site whose page Back or Forward has brought into the frame. */
  async #adopt(siteId: string): Promise<void> {
    const { sites, notices } = this.#options;
    const path = pathInSite(siteId, this.frame.url());
    // The service worker's plain-text error, which says that the site was not running.
    const isErrorPage = this.frame.element.contentDocument?.contentType === 'text/plain' && this.frame.status() !== 200;
    this.#endVisit();
    await this.#setShownSite(siteId);
    if (!isErrorPage) return;
    if ((await sites.list()).some(({ id }) => id === siteId)) await this.visit(siteId, path).catch(ignore());
    else notices.show({ topic: 'gone', text: 'That page was of a site that has since been deleted, or has ended.' });
  }

  async #setShownSite(siteId: string | undefined): Promise<void> {
    const { store, presence } = this.#options;
    store.set({ showing: siteId, path: '/' });
    if (siteId) store.set({ path: this.pathOf(siteId) });
    this.#writeUrl();
    this.#watching.abort();
    this.#watching = new AbortController();
    if (siteId) void this.#watch(siteId, this.#watching.signal);
    await presence.update({ showing: siteId });
  }

  /** Takes over the shown site when the tab that runs it closes, if it was saved. Otherwise it empties the frame. */
  async #watch(siteId: string, signal: AbortSignal): Promise<void> {
    const { sites, notices } = this.#options;
    try {
      for (;;) {
        await sites.waitUntilStopped(siteId, signal);
        await sites.open(siteId);
      }
    } catch (cause) {
      const isGone = !(await sites.list()).some(({ id }) => id === siteId);
      if (signal.aborted) return;
      if (!isGone) notices.show({ topic: 'gone', text: errorMessage(cause) });
      this.#lastPage = null;
      this.frame.discard();
      await this.#setShownSite(undefined);
    }
  }

  #recordPath(): void {
    const { store } = this.#options;
    const { showing, path: before } = store.state;
    const path = showing && pathInSite(showing, this.frame.url());
    if (!path) return;
    this.#paths.set(showing, path);
    if (path === before) return;
    store.set({ path });
    this.#writeUrl();
  }

  /** Puts the shown site and path in the tab's URL, so that a reload comes back to the same page. */
  #writeUrl(): void {
    const { showing, path } = this.#options.store.state;
    const url = tabUrlWithPath(showing, path);
    if (url !== location.href) history.replaceState(null, '', url);
  }

  /** Fires `focus`. The shell and the relay both listen for it, and send calls to the most recently active tab. */
  #markActive(): void {
    dispatchEvent(new Event('focus'));
  }
}
