// Views of a list, taken at any scroll positions that overlap, join into exactly its rows.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RowSequence, textOfRow } from '../../src/automation/collect/row-sequence.js';

const row = (text, top, height = 20, index = undefined) => ({
  cells: text ? [{ column: 0, text }] : [],
  top,
  bottom: top + height,
  left: 0,
  index,
});
const viewOf = (texts, top = 0) => [...texts].map((text, at) => row(text.trim(), top + 20 * at));
const textsOf = (sequence) => sequence.rows.map(textOfRow);

/** Windows that each begin inside the one before, and cover the list. */
function windowsOver(length, moves) {
  const windows = [];
  for (let [from, to, turn] = [0, 0, 0]; to < length; turn++) {
    const [back, ahead] = moves[turn % moves.length];
    [from, to] = [Math.max(to - back, 0), Math.min(to + ahead, length)];
    windows.push([from, to]);
  }
  return windows;
}
const MOVES = fc.array(fc.tuple(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 9 })), { minLength: 1 });

test.each(['no', 'true', 'window'])('like rows stay as many as they are, with %s indexes', (indexes) => {
  const rows = fc.array(fc.tuple(fc.constantFrom('a', 'a', 'b'), fc.integer({ min: 10, max: 90 })), { size: 'medium' });
  fc.assert(
    fc.property(rows, MOVES, (list, moves) => {
      const tops = list.map((_, at) => list.slice(0, at).reduce((sum, [, height]) => sum + height, 0));
      const sequence = new RowSequence();
      for (const [from, to] of windowsOver(list.length, moves)) {
        const indexOf = (at) => ({ true: from + at + 1, window: at + 1 })[indexes];
        const view = list.slice(from, to).map(([text, height], at) => row(text, tops[from + at], height, indexOf(at)));
        expect(sequence.add(view)).toBe(true);
      }
      expect([textsOf(sequence), sequence.doubt]).toEqual([list.map(([text]) => text), undefined]);
    }),
  );
});

test('distinct rows are matched by their texts where the list moves them', () => {
  fc.assert(
    fc.property(
      fc.nat(80),
      MOVES,
      fc.array(fc.integer({ min: -300, max: 300 }), { minLength: 1 }),
      (length, moves, shifts) => {
        const list = Array.from({ length }, (_, at) => `Row ${at}`);
        const sequence = new RowSequence();
        for (const [turn, [from, to]] of windowsOver(length, moves).entries())
          sequence.add(viewOf(list.slice(from, to), 20 * from + shifts[turn % shifts.length]));
        expect(textsOf(sequence)).toEqual(list);
      },
    ),
  );
});

test('a gap is not joined, and is a doubt once it is skipped', () => {
  const sequence = new RowSequence();
  sequence.add(viewOf('aaa'));
  expect(sequence.add(viewOf('aaa', 100))).toBe(false);
  expect(sequence.skipGap(viewOf('aaa', 100))).toBe(true);
  expect([textsOf(sequence).length, sequence.doubt]).toEqual([6, 'gap']);
});

test.each([
  ['a message in the last place is replaced', ['abcM', 'abcdef'], 'abcdef', undefined],
  ['a message in the last place goes', ['abcM', 'abc'], 'abc', undefined],
  ['a placeholder is filled, and never empties a row', ['ab ', ' bcd'], 'abcd', undefined],
  ['rows are put in front', ['cde', 'abcde'], 'abcde', undefined],
  ['other rows take the same places', ['abc', 'xyz'], 'xyz', 'changed'],
])('%s', (_, views, rows, doubt) => {
  const sequence = new RowSequence();
  for (const view of views) sequence.add(viewOf(view));
  expect([textsOf(sequence).join(''), sequence.doubt]).toEqual([rows, doubt]);
});
