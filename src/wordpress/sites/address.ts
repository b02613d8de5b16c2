import { scopeOf, siteIdIn, withinSite } from '../paths.js';

/** Takes a path, or a whole URL of the site, as people and agents write them. */
export function urlInSite(siteId: string, typed: string): URL {
  const text = typed.trim();
  const base = `${location.origin}/`;
  const url = URL.canParse(text, base) ? withinSite(siteId, new URL(text, base).href) : undefined;
  if (url?.origin !== location.origin || siteIdIn(url.href) !== siteId)
    throw new Error(`"${typed}" is not within this site. Give a path, such as /wp-admin/.`);
  if (url.pathname === scopeOf(siteId)) url.pathname += '/';
  return url;
}

/** The path that a URL has within the site, or nothing if it lies outside. */
export function pathInSite(siteId: string, absoluteUrl: string): string | undefined {
  if (siteIdIn(absoluteUrl) !== siteId) return undefined;
  const { origin, pathname, search, hash } = new URL(absoluteUrl);
  return origin === location.origin ? (pathname.slice(scopeOf(siteId).length) || '/') + search + hash : undefined;
}
