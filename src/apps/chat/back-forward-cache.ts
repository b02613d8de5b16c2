// A page that is restored from the back/forward cache must not continue with its own outdated copy of the conversation.

import { waitForValue } from '../../util/waiting.js';
import { loadChat } from './store.js';

/**
 * How long a page that is restored from the back/forward cache waits for the previous page to store the conversation.
 */
export const MAX_HANDOVER_MS = 1000;

/**
 * Waits until the previous page has stored the conversation. Chromium shows a restored page before it fires that page's
 * `pagehide`.
 */
export async function waitForHandover(key: string): Promise<void> {
  const onChange = (listener: () => void): (() => void) => {
    addEventListener('storage', listener);
    return () => removeEventListener('storage', listener);
  };
  await waitForValue(onChange, () => !loadChat(key)?.inUse, MAX_HANDOVER_MS);
}

/**
 * In Firefox a cached page never sees what later pages have stored. A BroadcastChannel message evicts it from the
 * cache.
 */
const channel = 'mozInnerScreenX' in globalThis ? new BroadcastChannel('pagewire-chat') : undefined;
channel?.addEventListener('message', () => {});

/**
 * Evicts this site's pages from Firefox's back/forward cache. Call it whenever the conversation or the unsent text
 * changes.
 */
export function evictCachedPages(): void {
  channel?.postMessage(0);
}
