import type { Addon } from '../../../protocol/playground/addons.js';
import type { HttpRequest, HttpResponse, WorkerJobs } from '../worker/protocol.js';
import type { AddonArchive } from './addon-archive.js';
import { type AsyncService, findService } from './cross-tab-rpc.js';
import type { PhpLogEntry } from './log.js';
import type { DeactivationResult } from './plugins.js';

interface SiteMethods extends Omit<WorkerJobs, 'boot' | 'blueprint' | 'request' | 'apply'> {
  started(): void;
  /** Adds the site's cookies, unless the request has its own. It follows no redirect. */
  request(request: HttpRequest): HttpResponse;
  emails(): ArrayBuffer[];
  /** The entries of PHP's log with a number above `after`, and a time from `since` on. */
  log(filter: { after?: number; since?: number }): PhpLogEntry[];
  /** Turns off one plugin, or all without a name. */
  deactivatePlugins(plugin: string | undefined): DeactivationResult;
  /** Installs a plugin or a theme in place of any with its slug, and activates it. Gives the reason if that fails. */
  install(archive: AddonArchive): string | undefined;
  /** The folders on the disk that are mounted now, and their paths in the site. */
  mounts(): { folder: string; path: string; leftOut?: string[] }[];
  rename(name: string): void;
  save(): { name: string; alreadySaved: boolean };
  export(part: Addon | undefined): Uint8Array<ArrayBuffer>;
  delete(): void;
}

/** A running site. Exactly one tab runs it, and every other tab goes through that one. */
export type RunningSite = AsyncService<SiteMethods>;

/** The name under which the tab that runs a site exposes it to other tabs. */
export function siteServiceName(siteId: string): string {
  return `site ${siteId}`;
}

/** The site, if some tab runs it now. It never starts one. */
export function findRunningSite(siteId: string): Promise<RunningSite | undefined> {
  return findService<SiteMethods>(siteServiceName(siteId));
}
