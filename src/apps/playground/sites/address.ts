import { addSiteScope, siteIdOfUrl, siteScopeOf } from '../../../protocol/playground/paths.js';

const LOOPBACK = ['127.0.0.1', 'localhost'];

/**
 * Resolves a path, a whole URL of the site, or the link of a tab that shows it, to a URL within the site. Throws for
 * any other.
 */
export function resolveSiteUrl(siteId: string, typed: string): URL {
  const text = typed.trim();
  const base = `${location.origin}/`;
  const given = URL.canParse(text, base) ? new URL(text, base) : undefined;
  if (given && LOOPBACK.includes(given.hostname)) given.hostname = location.hostname;
  const isLink = URL.canParse(text) && given?.origin === location.origin && given.pathname === '/';
  const linked = isLink ? given.searchParams.get('site') : null;
  if (linked === siteId) return resolveSiteUrl(siteId, given?.searchParams.get('path') ?? '/');
  const url = given && addSiteScope(siteId, given.href);
  if (linked || url?.origin !== location.origin || siteIdOfUrl(url.href) !== siteId)
    throw new Error(`"${typed}" is not within this site. Give a path, such as /wp-admin/.`);
  if (url.pathname === siteScopeOf(siteId)) url.pathname += '/';
  return url;
}

/** The path that a URL has within the site, or nothing if it lies outside. */
export function pathInSite(siteId: string, absoluteUrl: string): string | undefined {
  if (siteIdOfUrl(absoluteUrl) !== siteId) return undefined;
  const { origin, pathname, search, hash } = new URL(absoluteUrl);
  return origin === location.origin ? (pathname.slice(siteScopeOf(siteId).length) || '/') + search + hash : undefined;
}
