/** In bytes, of the emails or the console messages in one answer. The latest are given. */
export const MAX_REPORTED_HISTORY_SIZE = 2_097_152;

/** As many of the last items as fit into `room`. */
export function takeLastWithinSize<Item>(
  items: readonly Item[],
  maxSize: number,
  sizeOf: (item: Item) => number,
): Item[] {
  let left = maxSize;
  const tooOld = items.findLastIndex((item) => {
    left -= sizeOf(item);
    return left < 0;
  });
  return items.slice(tooOld + 1);
}
