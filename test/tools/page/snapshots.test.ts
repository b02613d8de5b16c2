import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseReference } from '../../../src/core/automation.js';
import { limitClippedText, markClippedText, parseSnapshot } from '../../../src/core/snapshot.js';
import { formatConsoleEntries } from '../../../src/tools/page/console.js';
import { diffClippedText, diffSnapshotText } from '../../../src/tools/page/snapshot-diff.js';
import { findQueryMatches, sliceTextPart } from '../../../src/tools/page/snapshot-search.js';
import { jsonByteSize } from '../../../src/util/text.js';

const unit = fc.constantFrom('a', 'B', ' ', '\n', '茶', '🍵', '"', '\\', '(', '*', '| ', '# ', '[e1 link]');
const text = fc.string({ unit, maxLength: 400, size: 'max' });

test('the parts of a text are within their size, cut no character, and add up to it', () => {
  fc.assert(
    fc.property(text, fc.integer({ min: 30, max: 200 }), (whole, size) => {
      const parts = [];
      for (let offset = 0; offset !== undefined; ) {
        const { part, next } = sliceTextPart(whole, offset, size);
        expect([jsonByteSize(part) <= size, part.isWellFormed(), next !== offset]).toEqual([true, true, true]);
        parts.push(part);
        offset = next;
      }
      expect(parts.join('')).toBe(whole);
    }),
  );
});

test('the changes after a dialog has opened do not end with the heading of what is behind it', () => {
  const { changed } = diffSnapshotText('# Shop', 'In front of the page:\nAgree?\n\nBehind it:\n# Shop');
  expect(changed).toEqual(['In front of the page:', 'Agree?']);
});

test('any piece of a line is found, in a place whose offset leads to it', () => {
  fc.assert(
    fc.property(text, fc.string({ unit, minLength: 1 }), text, (before, piece, after) => {
      const query = piece.replaceAll('\n', ' ').trim();
      fc.pre(query !== '');
      const whole = before + query + after;
      const { count, places } = findQueryMatches(whole, query);
      expect(count).toBeGreaterThan(0);
      expect(places).toContain(query);
      const [, offset] = /^At offset (\d+):/.exec(places);
      expect(places).toContain(whole.slice(offset).trim().slice(0, 1));
    }),
  );
});

test('a place comes with its heading and its table head, and words match apart where no phrase does', () => {
  const rows = Array.from({ length: 20 }, (_, n) => `| Tea ${n} | ${n * 11} tins |`);
  const page = ['# Stock', '', '| Tea | Tins |', '| --- | --- |', ...rows].join('\n');
  expect(findQueryMatches(page, '165 tea').places.split('\n').slice(1)).toEqual([
    '# Stock',
    '…',
    '| Tea | Tins |',
    '…',
    ...rows.slice(13, 18),
  ]);
  expect(findQueryMatches(`${'far '.repeat(9000)}near ${'far '.repeat(9000)}`, 'near').places.length).toBeLessThan(700);
});

test('every new line is told, and no reference that has gone', () => {
  const lines = fc
    .uniqueArray(fc.nat(30))
    .map((numbers) => numbers.map((n) => (n % 2 ? `Line ${n}` : `[e${n} link "L${n}"]`)));
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const { changed, gone } = diffSnapshotText(before.join('\n'), after.join('\n'));
      expect(changed).toEqual(expect.arrayContaining(after.filter((line) => !before.includes(line))));
      expect(gone.join()).not.toMatch(/\[e\d/);
      for (const line of gone)
        expect(
          after
            .join('\n')
            .replace(/\[e\d+ /g, '[')
            .split('\n'),
        ).not.toContain(line);
      expect(diffSnapshotText(after.join('\n'), after.join('\n'))).toEqual({ changed: [], gone: [] });
    }),
  );
});

/** A part is shown as it is, or is a clip, whose whole form may have clips of its own. */
const { marked } = fc.letrec((tie) => ({
  marked: fc.array(fc.oneof({ maxDepth: 2 }, tie('shown'), tie('clip')), { maxLength: 5 }).map((parts) => ({
    source: parts.map(({ source }) => source).join(''),
    text: parts.map(({ text }) => text).join(''),
    whole: parts.map(({ whole }) => whole).join(''),
  })),
  shown: fc.string({ unit }).map((part) => ({ source: part, text: part, whole: part })),
  clip: fc
    .tuple(fc.constantFrom('', '…'), tie('marked'))
    .map(([short, { source, whole }]) => ({ source: markClippedText(short, source), text: short, whole })),
}));

test('a marked reading gives its short and its whole form, and the place of each clip', () => {
  fc.assert(
    fc.property(marked, ({ source, text, whole }) => {
      const reading = parseSnapshot(source);
      expect(reading).toMatchObject({ text, whole, gaps: [] });
      for (const clip of reading.clips) expect(whole.startsWith(clip.text, clip.wholeAt)).toBe(true);
    }),
  );
});

test('any difference in clipped text is told', () => {
  const readingWith = (rest) => parseSnapshot(`[e1 textbox "Notes" value="a${rest && markClippedText('…', rest)}"]`);
  fc.assert(
    fc.property(text, text, (before, after) => {
      expect(diffClippedText(readingWith(before), readingWith(after), true)).toHaveLength(before === after ? 0 : 1);
    }),
  );
});

test('clipped text over its limit becomes a gap, and what fits is kept', () => {
  const { text, whole, gaps } = parseSnapshot(
    limitClippedText(`a${markClippedText('…', 'too long')} b${markClippedText('…', 'fits')}`, 5),
  );
  expect([text, gaps.length]).toEqual(['a… b…', 1]);
  expect(whole).toBe(`a${gaps[0]} bfits`);
});

test('a console is cut to its size, and loses its errors last', () => {
  const entry = fc.record({
    level: fc.constantFrom('log', 'error'),
    time: fc.nat(),
    text: fc.stringMatching(/^\w{20}$/),
  });
  fc.assert(
    fc.property(fc.uniqueArray(entry, { selector: ({ text }) => text, maxLength: 40, size: 'max' }), (entries) => {
      const shown = formatConsoleEntries(entries, 300);
      expect(shown.length).toBeLessThan(340);
      const errors = entries.filter(({ level }) => level === 'error');
      for (const { text } of [...errors.slice(0, 1), ...errors.slice(-9)]) expect(shown).toContain(text);
    }),
  );
});

test.each([
  ['e12', 12],
  [' @e12 ', 12],
  ['[e12 button "Save"]', 12],
  ['[e12 generic]', 12],
  ['[e12 textbox password]', 12],
  ['e12 errors found', undefined],
  ['"e12"', undefined],
  ['Table12', undefined],
])('the target %s is the reference %s', (target, reference) => {
  expect(parseReference(target)).toBe(reference);
});

test('where lines give way to others, all that have left are told, and none that was only rewritten', () => {
  const goneBetween = (before, after) => diffSnapshotText(before.join('\n'), after.join('\n')).gone;
  expect(goneBetween(['Sencha', 'Total 10'], ['Total 5'])).toEqual(['Sencha']);
  expect(goneBetween(['## Porto', '[e1 button "Go"]'], ['Seats', '[e2 link "Back"]'])).toEqual([
    '## Porto',
    '[button "Go"]',
  ]);
  expect(goneBetween(['Row 1', 'Row 2'], ['Row 3'])).toEqual(['Row 1', 'Row 2']);
  expect(goneBetween(['Saving'], ['Saved'])).toEqual([]);
});
