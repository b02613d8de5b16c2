import { parse } from 'set-cookie-parser';

/** A service worker can't set the browser's cookies, so each site keeps its own. Paths and domains play no part. */
export type Cookies = { name: string; value: string; expiresAt?: number }[];

export function withCookies(cookies: Cookies, setCookie: string[], now: number = Date.now()): Cookies {
  const byName = new Map(cookies.map((cookie) => [cookie.name, cookie]));
  for (const { name, value, maxAge, expires } of parse(setCookie, { decodeValues: false })) {
    const expiresAt = maxAge === undefined ? expires?.getTime() : now + maxAge * 1000;
    byName.set(name, { name, value, expiresAt });
  }
  return unexpired([...byName.values()], now);
}

export function cookieHeader(cookies: Cookies, now: number = Date.now()): string {
  return unexpired(cookies, now)
    .map(({ name, value }) => `${name}=${value}`)
    .join('; ');
}

function unexpired(cookies: Cookies, now: number): Cookies {
  return cookies.filter(({ expiresAt = Infinity }) => !(expiresAt <= now));
}
