// A page that comes back from the browser's cache must not go on with the conversation as it was when it left.

import { waitForValue } from '../../util/waiting.js';
import { loadChat } from './store.js';

/** How long a page that is back from the browser's cache waits for the one before to store the conversation. */
export const MAX_HANDOVER_MS = 1000;

/** Chromium shows such a page before it tells the last one to go, which stores the conversation only then. */
export async function waitForHandover(key: string): Promise<void> {
  const onChange = (listener: () => void): (() => void) => {
    addEventListener('storage', listener);
    return () => removeEventListener('storage', listener);
  };
  await waitForValue(onChange, () => !loadChat(key)?.inUse, MAX_HANDOVER_MS);
}

/** In Firefox such a page never sees what later ones have stored. A message for it takes it out of the cache. */
const channel = 'mozInnerScreenX' in globalThis ? new BroadcastChannel('pagewire-chat') : undefined;
channel?.addEventListener('message', () => {});

/** Call this whenever the conversation or the unsent text changes. */
export function evictCachedPages(): void {
  channel?.postMessage(0);
}
