// Where things are: on the server, and in a site's file system.

export const PLAYGROUND_PATH = '/playground';
export const SERVICE_WORKER_PATH = '/playground-service-worker.js';

/** What the server gives a site's documents. Any other address that they ask for is their site's. */
export const IN_SITE_SCRIPT = `${PLAYGROUND_PATH}/in-site.js`;
export const SITE_SCRIPTS: readonly string[] = [IN_SITE_SCRIPT, `${PLAYGROUND_PATH}/webmcp.js`];

export const REDIRECT_STATUSES: readonly number[] = [301, 302, 303, 307, 308];

export const DOCUMENT_ROOT = '/wordpress';
/** PHP's own files, which are no part of a site: every start makes them anew. */
export const RUNTIME_PATHS = /^\/(internal|request|dev|proc)(\/|$)/;
/** The constants that a Blueprint defined. */
export const CONSTANTS_FILE = '/internal/shared/consts.json';
/** Lists the static files that the shipped WordPress leaves on the server, to keep each site small. */
export const REMOTE_ASSET_LIST = `${DOCUMENT_ROOT}/wordpress-remote-asset-paths`;

/** The path under which the service worker serves a site. */
export function siteScopeOf(siteId: string): string {
  return `/scope:${siteId}`;
}

export function siteIdOfUrl(url: string): string | undefined {
  return URL.canParse(url) ? /^\/scope:([\w-]+)(\/|$)/.exec(new URL(url).pathname)?.[1] : undefined;
}

/** Puts the site's scope before the path of a URL of this origin that has none. */
export function addSiteScope(siteId: string, absoluteUrl: string): URL {
  const url = new URL(absoluteUrl);
  if (url.origin === location.origin && !siteIdOfUrl(url.href)) url.pathname = siteScopeOf(siteId) + url.pathname;
  return url;
}
