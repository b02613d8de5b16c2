import type { Merge } from '../../hub/directory.js';

const UNKNOWN = -1;

/** Numbers one browser's windows among those of all. Until a tab's own is known it counts as being in the first. */
export function windowNumbers(merge: Merge): (windowId?: number) => number {
  const numbers = new Map<number, number>();
  return (windowId = numbers.keys().next().value ?? UNKNOWN) => {
    const number = numbers.get(windowId) ?? numbers.get(UNKNOWN) ?? merge.newWindowId();
    numbers.delete(UNKNOWN);
    numbers.set(windowId, number);
    return number;
  };
}
