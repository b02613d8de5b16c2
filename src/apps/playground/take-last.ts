/** The most bytes of emails or console messages in one answer. The latest are kept. */
export const MAX_REPORTED_HISTORY_SIZE = 2_097_152;

/** The longest tail of `items` whose sizes add up to at most `maxSize`. */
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
