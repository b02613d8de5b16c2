interface Share {
  /** Which list it is. */
  index: number;
  /** The size of the items that it has taken, plus `nextSize`. */
  wanted: number;
  /** The size of its next item. Absent until its first one has been measured. */
  nextSize?: number;
}

/**
 * Divides `capacity` among lists by max-min fairness, and returns how many leading items of each list fit. The list that
 * would hold the least always takes the next item, so one that needs less than an even share stays whole.
 *
 * Items are measured only as they are reached. It yields after each measurement, so that a caller with a slow `sizeOf`
 * can let other work run.
 */
export function* allocateFairShares<Item>(
  lists: readonly (readonly Item[])[],
  capacity: number,
  sizeOf: (item: Item) => number,
): Generator<void, number[]> {
  const counts = lists.map(() => 0);
  const queue = lists.map((_, index): Share => ({ index, wanted: 0 })).reverse();
  let free = capacity;
  for (let share = queue.pop(); share; share = queue.pop()) {
    const { index, wanted, nextSize } = share;
    if (nextSize !== undefined) {
      if (nextSize > free) continue;
      free -= nextSize;
      counts[index] = (counts[index] as number) + 1;
    }
    const next = lists[index]?.[counts[index] as number];
    if (next === undefined) continue;
    const size = sizeOf(next);
    enqueue(queue, { index, wanted: wanted + size, nextSize: size });
    yield;
  }
  return counts;
}

/** Keeps the queue sorted with the share that wants least at its end. Of equal ones, the earlier list goes first. */
function enqueue(queue: Share[], share: Share): void {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const other = queue[middle] as Share;
    if ((other.wanted - share.wanted || other.index - share.index) > 0) low = middle + 1;
    else high = middle;
  }
  queue.splice(low, 0, share);
}
