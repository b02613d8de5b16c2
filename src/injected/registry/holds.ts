// `waitForToolsUntil(promise)`: the page's word that its tools are not ready yet. Whoever provides or wraps it notes it here.
import type { Loose } from './dialects.js';

/** Copies of the page code from different bundles meet under this key. */
const KEY = Symbol.for('pagewire.holds');
type Holder = { [KEY]?: number };

export function holdTools(until: unknown): void {
  const holder = document as Holder;
  const count = (change: number): void => {
    holder[KEY] = (holder[KEY] ?? 0) + change;
  };
  const release = (): void => count(-1);
  count(1);
  Promise.resolve(until).then(release, release);
}

export function areToolsHeld(): boolean {
  return Boolean((document as Holder)[KEY]);
}

/** Gives the method to a browser's registry that lacks it. The prototype, because reading a registry can crash Chromium. */
export function offerHolds(): void {
  const prototype = (window as Loose).ModelContext?.prototype;
  if (prototype) prototype.waitForToolsUntil ??= (until: unknown) => holdTools(until);
}
