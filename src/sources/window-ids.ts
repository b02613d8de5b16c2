import type { PageRegistrar } from '../core/page.js';

const UNKNOWN = -1;

/** Numbers one browser's windows among those of all. Until a tab's own is known it counts as being in the first. */
export function createWindowIdMapper(directory: PageRegistrar): (windowId?: number) => number {
  const numbers = new Map<number, number>();
  return (windowId = numbers.keys().next().value ?? UNKNOWN) => {
    const number = numbers.get(windowId) ?? numbers.get(UNKNOWN) ?? directory.newWindowId();
    numbers.delete(UNKNOWN);
    numbers.set(windowId, number);
    return number;
  };
}
