import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allocateFairShares } from '../../src/util/fair-share.js';

const sum = (sizes) => sizes.reduce((total, size) => total + size, 0);

function countsFor(lists, capacity, sizeOf = (size) => size) {
  const allocation = allocateFairShares(lists, capacity, sizeOf);
  for (;;) {
    const { done, value } = allocation.next();
    if (done) return value;
  }
}

test('the lists stay within the capacity, and one that needs no more than an even share stays whole', () => {
  const anyLists = fc.array(fc.array(fc.integer({ min: 1, max: 50 }), { maxLength: 30 }), { maxLength: 8 });
  fc.assert(
    fc.property(anyLists, fc.nat(2000), (lists, capacity) => {
      const counts = countsFor(lists, capacity);
      const free = capacity - sum(lists.flatMap((list, index) => list.slice(0, counts[index])));
      expect(free).toBeGreaterThanOrEqual(0);
      for (const [index, list] of lists.entries()) {
        if (sum(list) * lists.length <= capacity) expect(counts[index]).toBe(list.length);
        expect(list[counts[index]] ?? Infinity).toBeGreaterThan(free);
      }
    }),
  );
});

test('of equal lists the earlier gets the last place, and each is measured only one item past its share', () => {
  let measured = 0;
  const list = Array(1000).fill(10);
  const sizeOf = (size) => {
    measured++;
    return size;
  };
  expect(countsFor([list, list], 50, sizeOf)).toEqual([3, 2]);
  expect(measured).toBe(7);
});
