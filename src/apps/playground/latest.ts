/** In bytes, of the emails or the console messages in one answer. The latest are given. */
export const MAX_TOLD_HISTORY_SIZE = 2_097_152;

/** As many of the last items as fit into `room`. */
export function latestWithin<Item>(items: readonly Item[], room: number, sizeOf: (item: Item) => number): Item[] {
  let left = room;
  const tooOld = items.findLastIndex((item) => {
    left -= sizeOf(item);
    return left < 0;
  });
  return items.slice(tooOld + 1);
}
