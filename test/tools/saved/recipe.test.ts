// Whatever an argument holds, it stays a value.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseReference } from '../../../src/core/automation.js';
import { formatTarget, parseTarget } from '../../../src/core/target.js';
import {
  escapePlaceholders,
  fillPlaceholders,
  findPlaceholders,
} from '../../../src/tools/saved/recipe/placeholders.js';
import { planReplay } from '../../../src/tools/saved/recipe/plan.js';
import { parseSavedToolFile, serializeRecipe } from '../../../src/tools/saved/saved-file.js';
import { takes } from './support.js';

const RUNS = { seed: 13, numRuns: 500 };
const PIECES = [
  '"',
  '\\',
  '{',
  '}',
  '{{x}}',
  '{{"{{"}}',
  ' in ',
  ' near ',
  '1 of 2',
  'e12',
  'button ',
  '\n',
  '\u0085',
  '/',
  '..',
  '@',
  '?',
  '#',
  '%2e',
  '$&',
  ' ',
  'é',
];
const text = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ maxLength: 2 })))
  .map((pieces) => pieces.join(''));
const recipeOf = (url, steps) => ({ name: 'go', description: 'Goes.', url, inputSchema: takes('x'), steps });

test('a target is read back as it was written, and is never a reference', () => {
  const surroundings = fc.oneof(
    fc.constant({}),
    fc.record({ in: fc.array(text, { minLength: 1, maxLength: 3 }) }),
    fc.record({ near: text }),
  );
  const named = fc.record(
    { role: fc.constantFrom('button', 'doc-noteref'), name: text, place: fc.tuple(fc.nat(), fc.nat()) },
    { requiredKeys: ['name'] },
  );
  fc.assert(
    fc.property(named, surroundings, (...parts) => {
      const target = Object.assign({}, ...parts);
      expect(parseTarget(formatTarget(target))).toEqual(target);
      expect(parseReference(formatTarget(target))).toBeUndefined();
    }),
    RUNS,
  );
});

test("a page's words hold no argument", () => {
  fc.assert(
    fc.property(text, (words) => {
      expect(findPlaceholders(escapePlaceholders(words))).toEqual([]);
      expect(fillPlaceholders(escapePlaceholders(words), () => 'wrong')).toBe(words);
    }),
    RUNS,
  );
});

test('an argument changes no step, no shape of a target, and no origin, folder or other parameter', () => {
  const steps = [
    { do: 'fill', target: '{{x}}', value: '{{x}}' },
    { do: 'drag', target: 'button "A" in "{{x}}" and "B"', value: 'To {{x}}' },
  ];
  const recipe = recipeOf('https://tea.test/a/{{x}}/b?q={{x}}&r=1#{{x}}', steps);
  fc.assert(
    fc.property(text, (x) => {
      if (!x.trim() || /^\.\.?$/.test(x)) return void expect(() => planReplay(recipe, { x })).toThrow('was not called');
      const {
        url,
        steps: [fill, drag],
      } = planReplay(recipe, { x });
      expect([url.origin, ...url.pathname.split('/').map(decodeURIComponent)]).toEqual([
        'https://tea.test',
        '',
        'a',
        x,
        'b',
      ]);
      expect([...url.searchParams]).toEqual([
        ['q', x],
        ['r', '1'],
      ]);
      expect([fill.do, parseTarget(fill.target), fill.value]).toEqual(['fill', { name: x }, x]);
      expect([parseTarget(drag.target), parseTarget(drag.value)]).toEqual([
        { role: 'button', name: 'A', in: [x, 'B'] },
        { name: `To ${x}` },
      ]);
    }),
    RUNS,
  );
});

test('a file gives back what was saved in it', () => {
  fc.assert(
    fc.property(fc.array(text.map(escapePlaceholders), { maxLength: 3 }), (values) => {
      const recipe = recipeOf(
        'https://tea.test/',
        values.map((value) => ({ do: 'fill', value })),
      );
      const saved = parseSavedToolFile('go.json', Buffer.from(serializeRecipe(recipe)));
      expect(saved.recipe).toMatchObject(recipe);
      expect(saved.isUnedited()).toBe(true);
    }),
    RUNS,
  );
});
