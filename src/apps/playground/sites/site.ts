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
  /** The entries after that number, and from that time on. */
  log(filter: { after?: number; since?: number }): PhpLogEntry[];
  /** Without a name, all of them. */
  deactivatePlugins(plugin: string | undefined): DeactivationResult;
  /** Puts it in place of one with its slug, and activates it. Gives the reason where that fails. */
  install(archive: AddonArchive): string | undefined;
  /** The folders on the disk that it follows now, and where it has them. */
  mounts(): { folder: string; path: string; leftOut?: string[] }[];
  rename(name: string): void;
  save(): { name: string; alreadySaved: boolean };
  export(part: Addon | undefined): Uint8Array<ArrayBuffer>;
  delete(): void;
}

/** A running site. Exactly one tab runs it, and every other tab goes through that one. */
export type RunningSite = AsyncService<SiteMethods>;

export function siteServiceName(siteId: string): string {
  return `site ${siteId}`;
}

export function findRunningSite(siteId: string): Promise<RunningSite | undefined> {
  return findService<SiteMethods>(siteServiceName(siteId));
}
