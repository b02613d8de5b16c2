import { parse } from 'set-cookie-parser';

/** A site's cookies. A service worker can't set the browser's, so each site keeps its own. */
export type CookieJar = { name: string; value: string; path: string; expiresAt?: number }[];

/** Returns the jar after a response's `Set-Cookie` headers, without expired cookies. */
export function applySetCookie(cookies: CookieJar, setCookie: string[], url: URL, now: number = Date.now()): CookieJar {
  const folder = url.pathname.slice(0, url.pathname.lastIndexOf('/')) || '/';
  const jar = new Map(cookies.map((cookie) => [`${cookie.name}=${cookie.path}`, cookie]));
  for (const { name, value, path: given, maxAge, expires } of parse(setCookie, { decodeValues: false })) {
    const path = given?.startsWith('/') ? given : folder;
    const expiresAt = maxAge === undefined ? expires?.getTime() : now + maxAge * 1000;
    jar.set(`${name}=${path}`, { name, value, path, expiresAt });
  }
  return unexpired([...jar.values()], now);
}

/** The value of the `Cookie` header for a request to `url`. */
export function cookieHeader(cookies: CookieJar, url: URL, now: number = Date.now()): string {
  return unexpired(cookies, now)
    .filter(({ path }) => `${url.pathname}/`.startsWith(path.endsWith('/') ? path : `${path}/`))
    .sort((a, b) => b.path.length - a.path.length)
    .map(({ name, value }) => `${name}=${value}`)
    .join('; ');
}

function unexpired(cookies: CookieJar, now: number): CookieJar {
  return cookies.filter(({ expiresAt = Infinity }) => !(expiresAt <= now));
}
