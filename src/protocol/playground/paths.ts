// The playground's paths: URLs on pagewire's server, and files in a site's file system.

/** The URL path under which pagewire serves the playground's files and routes. */
export const PLAYGROUND_PATH = '/playground';
/** The service worker's URL. It is at the root, so that its scope covers every site. */
export const SERVICE_WORKER_PATH = '/playground-service-worker.js';

/** The URL of the script that the service worker injects into each of a site's documents. */
export const IN_SITE_SCRIPT = `${PLAYGROUND_PATH}/in-site.js`;
/** The only URLs that a site's documents get from pagewire's server. The site itself answers all others. */
export const SITE_SCRIPTS: readonly string[] = [IN_SITE_SCRIPT, `${PLAYGROUND_PATH}/webmcp.js`];

/** Where WordPress is in PHP's file system. */
export const DOCUMENT_ROOT = '/wordpress';
/** PHP's own files, which are no part of a site: every start makes them anew. */
export const RUNTIME_PATHS = /^\/(internal|request|dev|proc)(\/|$)/;
/** The file with the PHP constants that a Blueprint has defined. */
export const CONSTANTS_FILE = '/internal/shared/consts.json';
/** The file that lists the static files which the packaged WordPress leaves on the server, to keep each site small. */
export const REMOTE_ASSET_LIST = `${DOCUMENT_ROOT}/wordpress-remote-asset-paths`;

/** The path under which the service worker serves a site. */
export function siteScopeOf(siteId: string): string {
  return `/scope:${siteId}`;
}

/** The id of the site that an absolute URL lies in, from its `/scope:<id>` path. */
export function siteIdOfUrl(url: string): string | undefined {
  return URL.canParse(url) ? /^\/scope:([\w-]+)(\/|$)/.exec(new URL(url).pathname)?.[1] : undefined;
}

/** Puts the site's scope before the path of a URL of this origin that has none. */
export function addSiteScope(siteId: string, absoluteUrl: string): URL {
  const url = new URL(absoluteUrl);
  if (url.origin === location.origin && !siteIdOfUrl(url.href)) url.pathname = siteScopeOf(siteId) + url.pathname;
  return url;
}
