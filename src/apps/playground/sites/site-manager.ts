import { PagewireError } from '../../../core/errors.js';
import type { MountedAddon } from '../../../protocol/playground/http-api.js';
import type { SiteArchive } from '../../../protocol/playground/site-archive.js';
import { ignore, logIgnored } from '../../../util/ignore.js';
import { sleep } from '../../../util/waiting.js';
import { fetchSettings } from '../server.js';
import { SiteContents } from './contents.js';
import { exposeService } from './cross-tab-rpc.js';
import { type HostedSite, hostSite } from './host.js';
import { acquireLock, type ReleaseLock, waitForLockRelease } from './locks.js';
import type { SiteSetup } from './prepare.js';
import { listOpenTabs, type SiteLabel, type TabPresence } from './presence.js';
import { findRunningSite, type RunningSite, siteServiceName } from './site.js';
import { listSavedSites, loadSite, SITE_FORMAT } from './store.js';

/** The most characters in a site's name. */
export const MAX_SITE_NAME_LENGTH = 200;
/** The most temporary sites that one tab runs. */
export const MAX_TEMPORARY_SITES = 20;
/** The most sites of one tab whose PHP stays running. Any other's is started again when it is needed. */
export const MAX_RUNNING_SITES = 4;

/** One site in the list of all this browser's sites. */
export interface SiteSummary extends SiteLabel {
  isSaved: boolean;
  /** Whether any tab shows it. */
  isShown: boolean;
}

export interface SiteManagerOptions {
  runtimeUrl: string;
  presence: TabPresence;
  onProgress(siteId: string, caption: string): void;
  /** Reports a site's problem. Without `problem`, it withdraws the last one of that topic. */
  onProblem(siteId: string, topic: string, problem?: string): void;
}

export interface NewSiteOptions extends Pick<SiteSetup, 'blueprint'> {
  name?: string;
  php: string;
  mounts: readonly MountedAddon[];
  /** The site is an import, so it has unsaved work from the start. */
  hasWork: boolean;
}

const RETRY_MS = 50;
const ownerLockName = (siteId: string): string => `owner ${siteId}`;

/** Normalizes the white space of a site's name. Throws if it is empty or too long. */
export function parseSiteName(typed: string): string {
  const name = typed.trim().replace(/\s+/g, ' ');
  if (name && name.length <= MAX_SITE_NAME_LENGTH) return name;
  throw new Error(`A site's name takes 1 to ${MAX_SITE_NAME_LENGTH} characters.`);
}

/**
 * Lists, creates and opens this browser's sites. A lock lets one tab at a time run a site, so two tabs never write the
 * same one.
 */
export class SiteManager {
  readonly #options: SiteManagerOptions;
  /** The sites that this tab runs, from the least to the most recently used. */
  readonly #hosts = new Map<string, HostedSite>();

  constructor(options: SiteManagerOptions) {
    this.#options = options;
  }

  /** Oldest first. */
  async list(): Promise<SiteSummary[]> {
    // Tabs are read first, so that a site that is being saved is seen twice rather than not at all.
    const tabs = await listOpenTabs();
    const saved = await listSavedSites();
    const summary = ({ id, name, createdAt, hasWork }: SiteLabel, isSaved: boolean): [string, SiteSummary] => [
      id,
      { id, name, createdAt, hasWork, isSaved, isShown: tabs.some(({ showing }) => showing === id) },
    ];
    const sites = new Map([
      ...tabs.flatMap(({ temporary }) => temporary.map((label) => summary(label, false))),
      ...saved.map((record) => summary(record, true)),
    ]);
    return [...sites.values()].sort((a, b) => a.createdAt - b.createdAt);
  }

  /** The site, wherever it runs. A saved one that no tab runs is started here. */
  async open(id: string): Promise<RunningSite> {
    for (;;) {
      const running = this.#use(id) ?? (await findRunningSite(id));
      if (running) return running;
      const release = await acquireLock(ownerLockName(id), { ifAvailable: true });
      if (release) return this.#load(id, release);
      await sleep(RETRY_MS);
    }
  }

  /**
   * Resolves once a site from `open` has started. If the tab that runs it closes meanwhile, this one takes it over. That
   * other tab may be the page that was here a moment ago, whose locks the browser has not released yet.
   */
  async waitUntilStarted(id: string, site: RunningSite): Promise<void> {
    const isRemote = !this.runsHere(id);
    try {
      await site.started();
    } catch (cause) {
      if (!(isRemote && cause instanceof PagewireError && cause.code === 'outcome_unknown')) throw cause;
      await this.waitUntilStarted(id, await this.open(id));
    }
  }

  /** Creates a temporary site, and resolves to its id while it is still starting. */
  async create(archive: SiteArchive, { name, blueprint, php, mounts, hasWork }: NewSiteOptions): Promise<string> {
    if (this.#temporary().length >= MAX_TEMPORARY_SITES)
      throw new Error(`This tab has ${MAX_TEMPORARY_SITES} temporary sites, which is the limit. Save or delete one.`);
    const id = crypto.randomUUID().slice(0, 8);
    const chosen = name ?? (archive.name?.trim().slice(0, MAX_SITE_NAME_LENGTH) || (await this.#freeName()));
    const record = {
      ...{ format: SITE_FORMAT, id, name: parseSiteName(chosen), createdAt: Date.now(), cookies: [], php },
      mounts: mounts.map((addon) => ({ ...addon, paths: [], isPending: true })),
    };
    const contents = Object.assign(new SiteContents(record, archive.files, false), { hasWork });
    const site = await this.#host(contents, await acquireLock(ownerLockName(id)), {
      oldUrl: archive.siteUrl,
      blueprint,
    });
    site.started().catch((error) => {
      logIgnored(error);
      return site.delete();
    });
    return id;
  }

  /** Whether closing this tab would lose something. */
  get hasUnsavedChanges(): boolean {
    return [...this.#hosts.values()].some(({ contents }) => contents.hasUnsavedChanges);
  }

  async reviewMounts(): Promise<void> {
    const settings = await fetchSettings().catch(ignore());
    if (settings?.isAuthorized) for (const { mounts } of this.#hosts.values()) mounts.reportMismatches(settings.mounts);
  }

  runsHere(id: string): boolean {
    return this.#hosts.has(id);
  }

  /** Resolves when the site is deleted, or the tab that runs it closes. */
  waitUntilStopped(id: string, signal: AbortSignal): Promise<void> {
    return waitForLockRelease(ownerLockName(id), signal);
  }

  async #load(id: string, release: ReleaseLock): Promise<RunningSite> {
    try {
      const saved = await loadSite(id);
      if (!saved) throw new Error(`There is no site "${id}". playground_list_sites gives the ids of those there are.`);
      const site = await this.#host(new SiteContents(saved.record, saved.files, true), release);
      await this.reviewMounts();
      return site;
    } catch (cause) {
      release();
      throw cause;
    }
  }

  async #host(contents: SiteContents, release?: ReleaseLock, preparation?: SiteSetup): Promise<RunningSite> {
    const { id } = contents.record;
    const { runtimeUrl, presence, onProgress, onProblem } = this.#options;
    const onChange = (): Promise<void> => presence.update({ temporary: this.#temporary() });
    const host = hostSite(contents, {
      runtimeUrl,
      preparation,
      onProgress: (caption) => onProgress(id, caption),
      onProblem: (topic, problem) => onProblem(id, topic, problem),
      onChange,
      onDelete: async () => {
        this.#hosts.delete(id);
        (await offered)();
        await onChange();
        release?.();
      },
    });
    const offered = exposeService(siteServiceName(id), host.site);
    this.#hosts.set(id, host);
    this.#use(id);
    await offered;
    await onChange();
    return host.site;
  }

  #use(id: string): RunningSite | undefined {
    const host = this.#hosts.get(id);
    if (!host) return undefined;
    this.#hosts.delete(id);
    this.#hosts.set(id, host);
    [...this.#hosts.values()].at(-MAX_RUNNING_SITES - 1)?.worker.suspend();
    return host.site;
  }

  #temporary(): SiteLabel[] {
    return [...this.#hosts.values()]
      .filter(({ contents }) => !contents.isSaved)
      .map(
        ({
          contents: {
            record: { id, name, createdAt },
            hasWork,
          },
        }) => ({ id, name, createdAt, hasWork }),
      );
  }

  async #freeName(): Promise<string> {
    const taken = new Set((await this.list()).map(({ name }) => name));
    let number = 1;
    while (taken.has(`Site ${number}`)) number++;
    return `Site ${number}`;
  }
}
