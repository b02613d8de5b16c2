import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findPositions, formatPosition, replacePositions } from '../../src/core/source-maps.js';
import { shortenStack } from '../../src/core/stack-trace.js';

test('the positions of a stack trace are found and replaced, and nothing around them', () => {
  const number = fc.integer({ min: 1, max: 999_999 });
  const url = fc.oneof(fc.webUrl({ withQueryParameters: true }), fc.constant('webpack-internal:///(app)/./a.js'));
  const call = fc.record({
    position: fc.record({ url: url.filter((each) => !/:\d+:\d+\)/.test(each)), line: number, column: number }),
    form: fc.constantFrom('    at #', '    at async Tea.brew (#)'),
  });
  fc.assert(
    fc.property(fc.array(call), (calls) => {
      const stack = (textOf) => calls.map(({ position, form }) => form.replace('#', () => textOf(position))).join('\n');
      expect(findPositions(stack(formatPosition))).toEqual(calls.map(({ position }) => position));
      const originals = new Map(calls.map(({ position }) => [formatPosition(position), '$& a.ts']));
      expect(replacePositions(stack(formatPosition), originals)).toBe(stack(() => '$& a.ts'));
    }),
    { numRuns: 30 },
  );
});

test("the application's calls win over a library's, but for the one that threw", () => {
  const call = (file) => `    at run (http://localhost/${file}:1:2)`;
  const [library, own] = [call('node_modules/.vite/deps/react.js'), call('src/a.js')];
  const shortened = (...calls) =>
    shortenStack(['Error: no', ...calls].join('\n'))
      .split('\n')
      .slice(1);
  expect(shortened(...Array(8).fill(library), own, library)).toEqual([library, own]);
  expect(shortened(...Array(8).fill(library))).toHaveLength(5);
});
