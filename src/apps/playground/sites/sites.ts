import { ignore, logIgnored } from '../../../util/ignore.js';
import { pause } from '../../../util/waiting.js';
import { type MountedAddon, readSettings } from '../server.js';
import { offer } from './across-tabs.js';
import type { Archive } from './archive.js';
import { Contents } from './contents.js';
import { type Host, hostSite } from './host.js';
import { freed, hold, type Release } from './locks.js';
import type { Preparation } from './prepare.js';
import { openTabs, type Presence, type SiteLabel } from './presence.js';
import { reachSite, type Site, serviceOf } from './site.js';
import { loadSite, SITE_FORMAT, savedSites } from './store.js';

/** In characters. */
export const MAX_SITE_NAME_LENGTH = 200;
/** In one tab. */
export const MAX_TEMPORARY_SITES = 20;
/** Sites of one tab whose PHP stays running. Another one's starts again when it is needed. */
export const MAX_AWAKE_SITES = 4;

export interface SiteSummary extends SiteLabel {
  isSaved: boolean;
  /** Whether any tab shows it. */
  isShown: boolean;
}

export interface SitesOptions {
  runtimeUrl: string;
  presence: Presence;
  onProgress(siteId: string, caption: string): void;
  /** With no problem, the last one of that topic is over. */
  onProblem(siteId: string, topic: string, problem?: string): void;
}

export interface NewSite extends Pick<Preparation, 'blueprint'> {
  name?: string;
  php: string;
  mounts: readonly MountedAddon[];
  /** It is somebody's own, and no fresh WordPress. */
  hasWork: boolean;
}

const RETRY_MS = 50;
const ownerOf = (siteId: string): string => `owner ${siteId}`;

export function readName(typed: string): string {
  const name = typed.trim().replace(/\s+/g, ' ');
  if (name && name.length <= MAX_SITE_NAME_LENGTH) return name;
  throw new Error(`A site's name takes 1 to ${MAX_SITE_NAME_LENGTH} characters.`);
}

/** Every site of this browser. A lock lets one tab at a time run a site, so two tabs never write the same one. */
export class Sites {
  readonly #options: SitesOptions;
  /** The sites that this tab runs, from the least to the most recently used. */
  readonly #hosts = new Map<string, Host>();

  constructor(options: SitesOptions) {
    this.#options = options;
  }

  /** Oldest first. */
  async list(): Promise<SiteSummary[]> {
    // In this order, a site that is being saved is seen twice rather than not at all.
    const tabs = await openTabs();
    const saved = await savedSites();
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
  async open(id: string): Promise<Site> {
    for (;;) {
      const running = this.#use(id) ?? (await reachSite(id));
      if (running) return running;
      const release = await hold(ownerOf(id), { ifAvailable: true });
      if (release) return this.#load(id, release);
      await pause(RETRY_MS);
    }
  }

  /** Resolves to the id of a temporary site, which is still starting. */
  async create(archive: Archive, { name, blueprint, php, mounts, hasWork }: NewSite): Promise<string> {
    if (this.#temporary().length >= MAX_TEMPORARY_SITES)
      throw new Error(`This tab has ${MAX_TEMPORARY_SITES} temporary sites, which is the limit. Save or delete one.`);
    const id = crypto.randomUUID().slice(0, 8);
    const chosen = name ?? (archive.name?.trim().slice(0, MAX_SITE_NAME_LENGTH) || (await this.#freeName()));
    const record = {
      ...{ format: SITE_FORMAT, id, name: readName(chosen), createdAt: Date.now(), cookies: [], php },
      mounts: mounts.map((addon) => ({ ...addon, paths: [], isPending: true })),
    };
    const contents = Object.assign(new Contents(record, archive.files, false), { hasWork });
    const site = await this.#host(contents, await hold(ownerOf(id)), { oldUrl: archive.siteUrl, blueprint });
    site.started().catch((error) => {
      logIgnored(error);
      return site.delete();
    });
    return id;
  }

  /** Whether closing this tab would lose something. */
  get isAnyAtRisk(): boolean {
    return [...this.#hosts.values()].some(({ contents }) => contents.isAtRisk);
  }

  async reviewMounts(): Promise<void> {
    const settings = await readSettings().catch(ignore());
    if (settings?.isAuthorized) for (const { mounts } of this.#hosts.values()) mounts.review(settings.mounts);
  }

  runsHere(id: string): boolean {
    return this.#hosts.has(id);
  }

  /** Resolves when the site is deleted, or the tab that runs it closes. */
  stopped(id: string, signal: AbortSignal): Promise<void> {
    return freed(ownerOf(id), signal);
  }

  async #load(id: string, release: Release): Promise<Site> {
    try {
      const saved = await loadSite(id);
      if (!saved) throw new Error(`There is no site "${id}". playground_list_sites gives the ids of those there are.`);
      const site = await this.#host(new Contents(saved.record, saved.files, true), release);
      await this.reviewMounts();
      return site;
    } catch (cause) {
      release();
      throw cause;
    }
  }

  async #host(contents: Contents, release?: Release, preparation?: Preparation): Promise<Site> {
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
    const offered = offer(serviceOf(id), host.site);
    this.#hosts.set(id, host);
    this.#use(id);
    await offered;
    await onChange();
    return host.site;
  }

  #use(id: string): Site | undefined {
    const host = this.#hosts.get(id);
    if (!host) return undefined;
    this.#hosts.delete(id);
    this.#hosts.set(id, host);
    [...this.#hosts.values()].at(-MAX_AWAKE_SITES - 1)?.engine.rest();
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
