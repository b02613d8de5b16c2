import { messageOf } from '../../core/errors.js';
import { pathInSite, urlInSite } from '../sites/address.js';
import type { Presence } from '../sites/presence.js';
import type { Sites } from '../sites/sites.js';
import { Frame } from './frame.js';
import type { Store } from './state.js';

/** Each step of a start fills this much of what is left of the bar. */
const PROGRESS_STEP = 0.2;

/** Which site this tab shows, and where in it. */
export class Viewer {
  readonly frame: Frame;
  readonly #store: Store;
  readonly #sites: Sites;
  readonly #presence: Presence;
  /** Where each site was last, to come back to. */
  readonly #paths = new Map<string, string>();
  #watching = new AbortController();
  #lastVisit = 0;

  constructor(store: Store, sites: Sites, presence: Presence, allowDialogs: boolean) {
    this.#store = store;
    this.#sites = sites;
    this.#presence = presence;
    this.frame = new Frame({ allowDialogs, onUrl: () => this.#notePath(), onActivity: () => this.#markActive() });
  }

  pathOf(siteId: string): string {
    this.#notePath();
    return this.#paths.get(siteId) ?? '/';
  }

  /** Resolves to the path at which the frame ends up. Of two visits that overlap, the later one counts. */
  async visit(siteId: string, path = this.pathOf(siteId), signal?: AbortSignal): Promise<string> {
    const url = urlInSite(siteId, path);
    const site = await this.#sites.open(siteId);
    const visit = ++this.#lastVisit;
    const isLatest = (): boolean => visit === this.#lastVisit;
    this.#markActive();
    this.#store.set({ isLoading: true });
    try {
      if (this.#store.state.showing !== siteId) {
        this.#paths.set(siteId, pathInSite(siteId, url.href) ?? '/');
        await this.#switchTo(siteId);
      }
      await site.started();
      if (isLatest()) await this.frame.load(url, signal);
    } finally {
      if (isLatest()) this.#store.set({ isLoading: false, progress: undefined });
    }
    return this.pathOf(siteId);
  }

  onProgress(siteId: string, caption: string): void {
    const { showing, progress } = this.#store.state;
    if (showing !== siteId || !progress) return;
    this.#store.set({ progress: { caption, share: progress.share + (1 - progress.share) * PROGRESS_STEP } });
  }

  async #switchTo(siteId: string | undefined): Promise<void> {
    const progress = siteId ? { caption: 'Opening the site', share: PROGRESS_STEP } : undefined;
    this.#store.set({ showing: siteId, progress, path: siteId ? this.pathOf(siteId) : '/' });
    this.frame.clear();
    const address = new URL(location.href);
    if (siteId) address.searchParams.set('site', siteId);
    else address.searchParams.delete('site');
    history.replaceState(null, '', address);
    this.#watching.abort();
    this.#watching = new AbortController();
    if (siteId) void this.#watch(siteId, this.#watching.signal);
    await this.#presence.update({ showing: siteId });
  }

  /** When the tab that runs the shown site closes, this one goes on with it, if it was saved. */
  async #watch(siteId: string, signal: AbortSignal): Promise<void> {
    try {
      for (;;) {
        await this.#sites.stopped(siteId, signal);
        await this.#sites.open(siteId);
      }
    } catch (cause) {
      const isGone = !(await this.#sites.list()).some(({ id }) => id === siteId);
      if (signal.aborted) return;
      if (!isGone) this.#store.set({ notice: { text: messageOf(cause) } });
      await this.#switchTo(undefined);
    }
  }

  #notePath(): void {
    const { showing, path: before } = this.#store.state;
    const path = showing && pathInSite(showing, this.frame.url());
    if (!path) return;
    this.#paths.set(showing, path);
    if (path !== before) this.#store.set({ path });
  }

  /** The shell and the relay both listen for this, and send calls to the most recently active tab. */
  #markActive(): void {
    dispatchEvent(new Event('focus'));
  }
}
