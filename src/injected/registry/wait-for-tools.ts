// `waitForToolsUntil(promise)`: the page's word that its tools are not ready yet. Whoever provides or wraps it notes it here.
import type { Untyped } from './dialects.js';

/** Copies of the page code from different bundles meet under this key. */
const KEY = Symbol.for('pagewire.holds');
type PendingCounter = { [KEY]?: number };

export function markToolsPending(until: unknown): void {
  const counter = document as PendingCounter;
  const count = (change: number): void => {
    counter[KEY] = (counter[KEY] ?? 0) + change;
  };
  const release = (): void => count(-1);
  count(1);
  Promise.resolve(until).then(release, release);
}

export function areToolsPending(): boolean {
  return Boolean((document as PendingCounter)[KEY]);
}

/** Gives the method to a browser's registry that lacks it. The prototype, because reading a registry can crash Chromium. */
export function polyfillWaitForToolsUntil(): void {
  const prototype = (window as Untyped).ModelContext?.prototype;
  if (prototype) prototype.waitForToolsUntil ??= (until: unknown) => markToolsPending(until);
}
