import { messageOf } from '../../core/errors.js';
import type { JsonObject } from '../../core/tool.js';
import type { Settings } from '../paths.js';
import { offer, reach, type Service } from '../sites/across-tabs.js';
import { unzipSite } from '../sites/archive.js';
import { freed } from '../sites/locks.js';
import { lockOf, openTabs, Presence } from '../sites/presence.js';
import { readName, Sites } from '../sites/sites.js';
import { download } from '../worker/download.js';
import { Store } from './state.js';
import { Viewer } from './viewer.js';

interface ViewMethods {
  visit(place: { siteId: string; path: string }): string;
  pathOf(siteId: string): string;
}

export interface NewSite {
  name?: string;
  /** An exported site, in place of a fresh WordPress. */
  zip?: Blob;
  blueprint?: JsonObject;
}

/** One tab of the playground: what its shell and its tools both act on. */
export class Tab {
  readonly store = new Store();
  readonly sites: Sites;
  readonly viewer: Viewer;
  readonly #settings: Settings;
  readonly #presence = new Presence(() => void this.#refresh());
  readonly #view: Service<ViewMethods> = {
    visit: ({ siteId, path }, signal) => this.viewer.visit(siteId, path, signal),
    pathOf: async (siteId) => this.viewer.pathOf(siteId),
  };
  #refreshing = new AbortController();

  constructor(settings: Settings, allowDialogs: boolean) {
    this.#settings = settings;
    this.sites = new Sites({
      runtimeUrl: settings.runtimeUrl,
      presence: this.#presence,
      onProgress: (siteId, caption) => this.viewer.onProgress(siteId, caption),
      onProblem: (text) => this.report(text),
    });
    this.viewer = new Viewer(this.store, this.sites, this.#presence, allowDialogs);
    const markActive = (): unknown => document.hidden || this.#presence.update({ activeAt: Date.now() });
    for (const type of ['focus', 'visibilitychange', 'pointerdown']) addEventListener(type, markActive, true);
    void offer(`view ${this.#presence.tabId}`, this.#view).then(() => this.#presence.update({}));
  }

  /** The most recently active tab that shows the site; this one, if none does. */
  async viewOf(siteId: string): Promise<Service<ViewMethods>> {
    const tab = (await openTabs()).find(({ showing }) => showing === siteId);
    return (tab && (await reach<ViewMethods>(`view ${tab.id}`))) ?? this.#view;
  }

  /** Makes a temporary site and shows it. Resolves once it has started, while its first page may still be loading. */
  async createSite({ name, zip, blueprint }: NewSite = {}): Promise<{ siteId: string; problem?: string }> {
    const { releaseUrl, blueprint: usersOwn } = this.#settings;
    const options = {
      name: name === undefined ? name : readName(name),
      blueprint: zip ? undefined : (blueprint ?? usersOwn),
    };
    const bytes = await (zip ?? (await download(releaseUrl))).arrayBuffer();
    const siteId = await this.sites.create(unzipSite(new Uint8Array(bytes)), options);
    const site = await this.sites.open(siteId);
    const landingPage = options.blueprint?.landingPage;
    const isPath = typeof landingPage === 'string' && /^\/(?![/\\])/.test(landingPage);
    this.attempt(() => this.viewer.visit(siteId, isPath ? landingPage : '/'));
    const problem = await site.started();
    if (problem) this.report(problem);
    return { siteId, problem };
  }

  report(text: string): void {
    this.store.set({ notice: { text } });
  }

  /** Does what the person asked for, and tells them if it fails. */
  attempt(work: () => Promise<unknown>): void {
    work().catch((cause) => this.report(messageOf(cause)));
  }

  async #refresh(): Promise<void> {
    this.#refreshing.abort();
    this.#refreshing = new AbortController();
    const { signal } = this.#refreshing;
    // A tab that closes sends no news.
    for (const tab of await openTabs())
      void freed(lockOf(tab), signal).then(() => (signal.aborted ? undefined : this.#refresh()));
    const sites = await this.sites.list();
    if (!signal.aborted) this.store.set({ sites });
  }
}
