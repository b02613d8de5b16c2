/** As many of the last items as fit into `room`. */
export function latestWithin<Item>(items: readonly Item[], room: number, sizeOf: (item: Item) => number): Item[] {
  let left = room;
  const tooOld = items.findLastIndex((item) => {
    left -= sizeOf(item);
    return left < 0;
  });
  return items.slice(tooOld + 1);
}
