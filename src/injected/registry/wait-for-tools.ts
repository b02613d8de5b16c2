// With `waitForToolsUntil(promise)` a page says that its tools are not ready yet. The polyfill and the interceptor both
// record such calls here.
import type { Untyped } from './dialects.js';

/** Copies of this code in different bundles share the count under this key. */
const KEY = Symbol.for('pagewire.holds');
type PendingCounter = { [KEY]?: number };

/** Records that the page's tools are not ready until the promise settles. */
export function markToolsPending(until: unknown): void {
  const counter = document as PendingCounter;
  const count = (change: number): void => {
    counter[KEY] = (counter[KEY] ?? 0) + change;
  };
  const release = (): void => count(-1);
  count(1);
  Promise.resolve(until).then(release, release);
}

/** Whether a promise that the page gave to `waitForToolsUntil` is still pending. */
export function areToolsPending(): boolean {
  return Boolean((document as PendingCounter)[KEY]);
}

/**
 * Adds `waitForToolsUntil` to a native registry that lacks it. It patches the prototype, because reading the registry
 * can crash Chromium.
 */
export function polyfillWaitForToolsUntil(): void {
  const prototype = (window as Untyped).ModelContext?.prototype;
  if (prototype) prototype.waitForToolsUntil ??= (until: unknown) => markToolsPending(until);
}
