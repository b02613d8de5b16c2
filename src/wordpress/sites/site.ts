import type { HttpRequest, HttpResponse, Jobs } from '../worker/protocol.js';
import { reach, type Service } from './across-tabs.js';

interface SiteMethods extends Omit<Jobs, 'boot' | 'blueprint' | 'request'> {
  /** Resolves once the site has started, to what went wrong with its Blueprint, if anything. */
  started(): string | undefined;
  /** Adds the site's cookies, unless the request has its own. It follows no redirect. */
  request(request: HttpRequest): HttpResponse;
  restNonce(): string | undefined;
  emails(): ArrayBuffer[];
  rename(name: string): void;
  save(): { name: string; alreadySaved: boolean };
  export(): Uint8Array<ArrayBuffer>;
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
