import type { PlaygroundSettings } from '../../../protocol/playground/http-api.js';
import { type SiteArchive, unzipSite } from '../../../protocol/playground/site-archive.js';
import {
  DEFAULT_PHP,
  PHP_VERSIONS,
  type SiteVersions,
  versionRequestsOf,
  withoutVersionRequests,
} from '../../../protocol/playground/versions.js';
import { errorMessage } from '../../../util/error-message.js';
import { ignore } from '../../../util/ignore.js';
import type { JsonObject } from '../../../util/json.js';
import { fetchOrThrow } from '../fetch-or-throw.js';
import { fetchSettings, postForJson } from '../server.js';
import { type AsyncService, exposeService, findService } from '../sites/cross-tab-rpc.js';
import { STORAGE_TOPIC } from '../sites/host.js';
import { waitForLockRelease } from '../sites/locks.js';
import { listOpenTabs, TabPresence, tabLockName } from '../sites/presence.js';
import { parseSiteName, SiteManager } from '../sites/site-manager.js';
import type { PhpError } from '../worker/php-errors.js';
import { UnloadCanceledError } from './before-unload.js';
import { showFatalError } from './fatal-errors.js';
import { Notices } from './notices.js';
import { SiteSwitchGuard } from './site-switch-guard.js';
import { ShellStore } from './state.js';
import { SiteViewer } from './viewer.js';

interface ViewMethods {
  visit(place: { siteId: string; path: string }): { url: string; status?: number; errors: PhpError[] };
  pathOf(siteId: string): string;
}

export interface CreateSiteOptions {
  name?: string;
  blueprint?: JsonObject;
  /** The page to show first. */
  path?: string;
}

/** The state and the operations of one browser tab of the playground, which its UI and its tools share. */
export class PlaygroundTab {
  readonly store = new ShellStore();
  readonly notices = new Notices(this.store);
  readonly switchGuard = new SiteSwitchGuard(this.store);
  readonly sites: SiteManager;
  readonly viewer: SiteViewer;
  readonly #presence = new TabPresence(() => void this.#refresh());
  readonly id: string = this.#presence.tabId;
  readonly #view: AsyncService<ViewMethods> = {
    visit: async ({ siteId, path }, signal) => {
      const url = await this.viewer.visit(siteId, path, signal);
      if (this.store.state.showing !== siteId)
        throw new Error('The tab was sent to another site before the page had loaded.');
      this.switchGuard.acknowledge();
      return { url, status: this.viewer.frame.status(), errors: await this.viewer.phpErrorsOfPage() };
    },
    pathOf: async (siteId) => this.viewer.pathOf(siteId),
  };
  #refreshing = new AbortController();

  constructor({ runtimeUrl }: PlaygroundSettings, allowDialogs: boolean) {
    const { store, notices } = this;
    const presence = this.#presence;
    this.sites = new SiteManager({
      runtimeUrl,
      presence,
      onProgress: (siteId, caption) => this.viewer.onProgress(siteId, caption),
      onProblem(siteId, about, text) {
        const topic = `${siteId} ${about}`;
        if (text)
          notices.show({
            topic,
            text,
            siteId,
            isPersistent: true,
            isForAgent: true,
            isUrgent: about === STORAGE_TOPIC,
          });
        else notices.withdraw(topic);
      },
    });
    const onLoad = (siteId: string): void => void showFatalError(this, siteId).catch(ignore());
    this.viewer = new SiteViewer({ store, sites: this.sites, presence, notices, allowDialogs, onLoad });
    const markActive = (): unknown => document.hidden || presence.update({ activeAt: Date.now() });
    for (const type of ['focus', 'visibilitychange', 'pointerdown']) addEventListener(type, markActive, true);
    void exposeService(`view ${this.id}`, this.#view).then(() => presence.update({}));
  }

  /** The view of the most recently active tab that shows the site, or of this tab if none does. */
  async viewOf(siteId: string): Promise<AsyncService<ViewMethods>> {
    const tab = (await listOpenTabs()).find(({ showing }) => showing === siteId);
    return (tab && (await findService<ViewMethods>(`view ${tab.id}`))) ?? this.#view;
  }

  /** Makes a temporary site and shows it. Resolves to its id once it has started, while its page may still be loading. */
  async createSite({ name: typed, blueprint: given, path }: CreateSiteOptions = {}): Promise<string> {
    const name = typed === undefined ? typed : parseSiteName(typed);
    const { mounts, blueprint: configured } = await fetchSettings();
    const blueprint = given ?? configured;
    const { releaseUrl, php, notices } = await postForJson<SiteVersions>('/versions', versionRequestsOf(blueprint));
    const release = unzipSite(new Uint8Array(await (await fetchOrThrow(releaseUrl)).arrayBuffer()), {
      skipChecksums: true,
    });
    const siteId = await this.sites.create(release, {
      name,
      blueprint: blueprint && withoutVersionRequests(blueprint),
      php,
      mounts,
      hasWork: false,
    });
    const isPath = (each: unknown): each is string => typeof each === 'string' && /^\/(?![/\\])/.test(each);
    await this.#show(siteId, [path, blueprint?.landingPage].find(isPath));
    if (notices.length) this.notices.show({ topic: 'versions', text: notices.join('\n'), siteId, isForAgent: true });
    return siteId;
  }

  /** Makes a site from an export, shows it and saves it. Resolves to its id. */
  async importSite(archive: SiteArchive): Promise<string> {
    const { php = DEFAULT_PHP } = archive;
    if (!PHP_VERSIONS.includes(php))
      throw new Error(`The site is for PHP ${php}, and this pagewire has ${PHP_VERSIONS.join(', ')}. Update pagewire.`);
    const { mounts } = await fetchSettings();
    const siteId = await this.sites.create(archive, { php, mounts, hasWork: true });
    await this.#show(siteId);
    await (await this.sites.open(siteId)).save();
    return siteId;
  }

  /** Runs an action that the person asked for, and shows a notice if it fails. */
  runUserAction(work: () => unknown): void {
    this.notices.clearTransient();
    (async () => work())().catch((cause) => this.#report(cause));
  }

  #report(cause: unknown): void {
    if (!(cause instanceof UnloadCanceledError)) this.notices.show({ topic: 'failure', text: errorMessage(cause) });
  }

  async #show(siteId: string, path = '/'): Promise<void> {
    const site = await this.sites.open(siteId);
    this.viewer.visit(siteId, path).catch((cause) => this.#report(cause));
    await site.started().catch(async (cause) => {
      // A site that does not start is deleted. Waiting for that keeps it out of the next list.
      await this.sites.waitUntilStopped(siteId, new AbortController().signal);
      throw cause;
    });
  }

  async #refresh(): Promise<void> {
    this.#refreshing.abort();
    this.#refreshing = new AbortController();
    const { signal } = this.#refreshing;
    // A closing tab broadcasts nothing, so its lock is watched.
    for (const tab of await listOpenTabs())
      void waitForLockRelease(tabLockName(tab), signal).then(() => (signal.aborted ? undefined : this.#refresh()));
    const sites = await this.sites.list();
    if (signal.aborted) return;
    this.store.set({ sites });
    this.notices.keepOnlySites(sites.map(({ id }) => id));
  }
}
