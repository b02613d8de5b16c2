// pagewire asks for a source map from inside the page, so the browser reports the request and its failure as the page's.
import { evictOldest } from '../../../util/evict-oldest.js';
import type { CdpSession } from '../connection.js';

const MAX_REMEMBERED = 200;

const requested = new WeakMap<CdpSession, Set<string>>();

export function noteSourceMapRequest(session: CdpSession, url: string): void {
  const urls = requested.get(session) ?? new Set();
  requested.set(session, urls);
  evictOldest(urls.add(url), MAX_REMEMBERED);
}

/** Whether pagewire has asked for a source map at this address. */
export function isSourceMapRequest(session: CdpSession, url: string): boolean {
  return requested.get(session)?.has(url) ?? false;
}

/** Whether a message of the browser itself is about such a request, as when the map is missing or a policy blocks it. */
export function isAboutSourceMapRequest(session: CdpSession, message: string): boolean {
  return [...(requested.get(session) ?? [])].some((url) => message.includes(url));
}
