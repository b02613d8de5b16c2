import type { Addon } from '../../../protocol/playground/addons.js';
import type { HttpRequest, HttpResponse, Jobs } from '../worker/protocol.js';
import { reach, type Service } from './across-tabs.js';
import type { AddonArchive } from './addon-archive.js';
import type { LogEntry } from './log.js';
import type { Deactivation } from './plugins.js';

interface SiteMethods extends Omit<Jobs, 'boot' | 'blueprint' | 'request' | 'apply'> {
  started(): void;
  /** Adds the site's cookies, unless the request has its own. It follows no redirect. */
  request(request: HttpRequest): HttpResponse;
  emails(): ArrayBuffer[];
  /** The entries after that number, and from that time on. */
  log(filter: { after?: number; since?: number }): LogEntry[];
  /** Without a name, all of them. */
  deactivatePlugins(plugin: string | undefined): Deactivation;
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
export type Site = Service<SiteMethods>;

export function serviceOf(siteId: string): string {
  return `site ${siteId}`;
}

export function reachSite(siteId: string): Promise<Site | undefined> {
  return reach<SiteMethods>(serviceOf(siteId));
}
