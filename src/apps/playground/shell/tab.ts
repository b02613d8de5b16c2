import { messageOf } from '../../../core/errors.js';
import type { JsonObject } from '../../../core/tool.js';
import {
  DEFAULT_PHP,
  PHP_VERSIONS,
  type Versions,
  wishesOf,
  withoutWishes,
} from '../../../protocol/playground/versions.js';
import { ignore } from '../../../util/ignore.js';
import { answerOfServer, readSettings, type Settings } from '../server.js';
import { offer, reach, type Service } from '../sites/across-tabs.js';
import { type Archive, unzipSite } from '../sites/archive.js';
import { STORAGE } from '../sites/host.js';
import { freed } from '../sites/locks.js';
import { lockOf, openTabs, Presence } from '../sites/presence.js';
import { readName, Sites } from '../sites/sites.js';
import { download } from '../worker/download.js';
import type { PhpError } from '../worker/php-errors.js';
import { AgentsPlace } from './agents-place.js';
import { showFatalError } from './fatal-errors.js';
import { Stayed } from './leaving.js';
import { Notices } from './notices.js';
import { Store } from './state.js';
import { Viewer } from './viewer.js';

interface ViewMethods {
  visit(place: { siteId: string; path: string }): { url: string; status?: number; errors: PhpError[] };
  pathOf(siteId: string): string;
}

export interface FreshSite {
  name?: string;
  blueprint?: JsonObject;
  /** The page to show first. */
  path?: string;
}

/** One tab of the playground: what its shell and its tools both act on. */
export class Tab {
  readonly store = new Store();
  readonly notices = new Notices(this.store);
  readonly agentsPlace = new AgentsPlace(this.store);
  readonly sites: Sites;
  readonly viewer: Viewer;
  readonly #presence = new Presence(() => void this.#refresh());
  readonly id: string = this.#presence.tabId;
  readonly #view: Service<ViewMethods> = {
    visit: async ({ siteId, path }, signal) => {
      const url = await this.viewer.visit(siteId, path, signal);
      if (this.store.state.showing !== siteId)
        throw new Error('The tab was sent to another site before the page had loaded.');
      this.agentsPlace.settle();
      return { url, status: this.viewer.frame.status(), errors: await this.viewer.errorsOfPage() };
    },
    pathOf: async (siteId) => this.viewer.pathOf(siteId),
  };
  #refreshing = new AbortController();

  constructor({ runtimeUrl }: Settings, allowDialogs: boolean) {
    const { store, notices } = this;
    const presence = this.#presence;
    this.sites = new Sites({
      runtimeUrl,
      presence,
      onProgress: (siteId, caption) => this.viewer.onProgress(siteId, caption),
      onProblem(siteId, about, text) {
        const topic = `${siteId} ${about}`;
        if (text) notices.show({ topic, text, siteId, lasts: true, isForAgent: true, isUrgent: about === STORAGE });
        else notices.withdraw(topic);
      },
    });
    const onLoad = (siteId: string): void => void showFatalError(this, siteId).catch(ignore());
    this.viewer = new Viewer({ store, sites: this.sites, presence, notices, allowDialogs, onLoad });
    const markActive = (): unknown => document.hidden || presence.update({ activeAt: Date.now() });
    for (const type of ['focus', 'visibilitychange', 'pointerdown']) addEventListener(type, markActive, true);
    void offer(`view ${this.id}`, this.#view).then(() => presence.update({}));
  }

  /** The most recently active tab that shows the site; this one, if none does. */
  async viewOf(siteId: string): Promise<Service<ViewMethods>> {
    const tab = (await openTabs()).find(({ showing }) => showing === siteId);
    return (tab && (await reach<ViewMethods>(`view ${tab.id}`))) ?? this.#view;
  }

  /** Makes a temporary site and shows it. Resolves to its id once it has started, while its page may still be loading. */
  async createSite({ name: typed, blueprint: given, path }: FreshSite = {}): Promise<string> {
    const name = typed === undefined ? typed : readName(typed);
    const { mounts, blueprint: usersOwn } = await readSettings();
    const blueprint = given ?? usersOwn;
    const { releaseUrl, php, notices } = await answerOfServer<Versions>('/versions', wishesOf(blueprint));
    const release = unzipSite(new Uint8Array(await (await download(releaseUrl)).arrayBuffer()), { isChecked: true });
    const siteId = await this.sites.create(release, {
      name,
      blueprint: blueprint && withoutWishes(blueprint),
      php,
      mounts,
      hasWork: false,
    });
    const isPath = (each: unknown): each is string => typeof each === 'string' && /^\/(?![/\\])/.test(each);
    await this.#show(siteId, [path, blueprint?.landingPage].find(isPath));
    if (notices.length) this.notices.show({ topic: 'versions', text: notices.join('\n'), siteId, isForAgent: true });
    return siteId;
  }

  /** The same for an exported site, which is saved at once. */
  async importSite(archive: Archive): Promise<string> {
    const { php = DEFAULT_PHP } = archive;
    if (!PHP_VERSIONS.includes(php))
      throw new Error(`The site is for PHP ${php}, and this pagewire has ${PHP_VERSIONS.join(', ')}. Update pagewire.`);
    const { mounts } = await readSettings();
    const siteId = await this.sites.create(archive, { php, mounts, hasWork: true });
    await this.#show(siteId);
    await (await this.sites.open(siteId)).save();
    return siteId;
  }

  /** Does what the person asked for, and tells them if it fails. */
  attempt(work: () => unknown): void {
    this.notices.goOn();
    (async () => work())().catch((cause) => this.#report(cause));
  }

  #report(cause: unknown): void {
    if (!(cause instanceof Stayed)) this.notices.show({ topic: 'failure', text: messageOf(cause) });
  }

  async #show(siteId: string, path = '/'): Promise<void> {
    const site = await this.sites.open(siteId);
    this.viewer.visit(siteId, path).catch((cause) => this.#report(cause));
    await site.started().catch(async (cause) => {
      // A site that does not start is deleted, and must be in no list after this.
      await this.sites.stopped(siteId, new AbortController().signal);
      throw cause;
    });
  }

  async #refresh(): Promise<void> {
    this.#refreshing.abort();
    this.#refreshing = new AbortController();
    const { signal } = this.#refreshing;
    // A tab that closes sends no news.
    for (const tab of await openTabs())
      void freed(lockOf(tab), signal).then(() => (signal.aborted ? undefined : this.#refresh()));
    const sites = await this.sites.list();
    if (signal.aborted) return;
    this.store.set({ sites });
    this.notices.forgetSitesBut(sites.map(({ id }) => id));
  }
}
