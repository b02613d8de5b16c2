import type { PageRegistrar } from '../core/page.js';

const UNKNOWN = -1;

/**
 * Returns a function that maps one browser's window ids to pagewire's, which are unique across browsers. A tab whose
 * window is not known yet counts as being in the first.
 */
export function createWindowIdMapper(directory: PageRegistrar): (windowId?: number) => number {
  const numbers = new Map<number, number>();
  return (windowId = numbers.keys().next().value ?? UNKNOWN) => {
    const number = numbers.get(windowId) ?? numbers.get(UNKNOWN) ?? directory.newWindowId();
    numbers.delete(UNKNOWN);
    numbers.set(windowId, number);
    return number;
  };
}
