// Web Locks helpers. A browser frees a tab's locks however the tab ends, so tabs use them to see which others are
// alive.

import { ignore } from '../../../util/ignore.js';

/** Releases a Web Lock. */
export type ReleaseLock = () => void;

/**
 * Takes a Web Lock and holds it until the result is called. Resolves to undefined if `ifAvailable` is set and the lock
 * is held.
 */
export function acquireLock(name: string, options: LockOptions = {}): Promise<ReleaseLock | undefined> {
  return new Promise((resolve, reject) => {
    navigator.locks
      .request(name, options, (lock) => (lock ? new Promise<void>((release) => resolve(release)) : resolve(undefined)))
      .catch(reject);
  });
}

/** The names of the locks that are held now, and begin with `prefix`. */
export async function listHeldLocks(prefix: string): Promise<string[]> {
  const { held = [] } = await navigator.locks.query();
  return held.flatMap(({ name, mode }) => (mode === 'exclusive' && name?.startsWith(prefix) ? name : []));
}

/** Resolves once nobody holds the lock, and never if the signal aborts first. */
export function waitForLockRelease(name: string, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    navigator.locks.request(name, { mode: 'shared', signal }, () => resolve()).catch(ignore());
  });
}
