import { beforeAll, expect, test } from 'vitest';
import { script } from '../support/pages.js';
import { readEach } from './readings.js';
import { click, sharedAgent } from './steps.js';

const agent = sharedAgent([], { reusesTab: true });

/** A container whose children are the letters from A, each with its own style. */
const box = (style, ...children) =>
  `<div style="${style}">${children.map((own, index) => `<div style="${own}">${'ABCDEF'[index]}</div>`).join('')}</div>`;
const HALF = 'width:50%';
const at = (top) => `position:absolute;top:${top}px`;

const CASES = [
  ['order', box('display:flex', 'order:2', '', 'order:-1'), 'C B A'],
  ['order outside a flex container', box('', 'order:2', '', 'order:-1'), 'A B C'],
  ['row-reverse', box('display:flex;flex-direction:row-reverse', '', '', ''), 'C B A'],
  ['column-reverse with order', box('display:flex;flex-direction:column-reverse', '', 'order:1', ''), 'B C A'],
  ['row-reverse that wraps', box('display:flex;flex-flow:row-reverse wrap', HALF, HALF, HALF, HALF), 'B A D C'],
  ['wrap-reverse', box('display:flex;flex-wrap:wrap-reverse', HALF, HALF, HALF, HALF), 'C D A B'],
  ['text as a flex item', '<div style="display:flex;flex-direction:row-reverse">A<!---->a<b>B</b></div>', 'B Aa'],
  ['a right-to-left row', box('display:flex;direction:rtl', '', '', ''), 'A B C'],
  ['a reversed right-to-left row', box('display:flex;direction:rtl;flex-direction:row-reverse', '', ''), 'B A'],
  ['a right-to-left grid', box('display:grid;direction:rtl;grid:auto/1fr 1fr', '', '', '', ''), 'A B C D'],
  [
    'grid areas',
    box(
      `display:grid;grid-template-areas:'h h' 's m' 's f'`,
      'grid-area:m',
      'grid-area:f',
      'grid-area:s',
      'grid-area:h',
    ),
    'D C A B',
  ],
  ['order in a grid', box('display:grid;grid:auto/1fr 1fr', 'order:1', '', ''), 'B C A'],
  ['a grid that fills its columns', box('display:grid;grid:auto auto/auto-flow 1fr', '', '', '', ''), 'A B C D'],
  ['a grid of uneven items', box('display:grid;grid:auto/1fr 1fr;align-items:end', '', 'height:90px', ''), 'A B C'],
  ['items stacked in one area', box('display:grid', 'grid-area:1/1;margin:5px', 'grid-area:1/1'), 'A B'],
  ['positioned rows', box('position:relative;height:60px', at(40), at(0), at(20)), 'B C A'],
  [
    'transformed rows',
    box('line-height:20px', 'transform:translateY(20px)', 'transform:translateY(-20px)', ''),
    'B A C',
  ],
  ['one positioned badge', box('position:relative;padding:20px', '', at(0)), 'A B'],
  ['right floats', box('', 'float:right', 'float:right', 'float:right'), 'C B A'],
  ['right floats on their own lines', box('', 'float:right', 'float:right;clear:right'), 'A B'],
  ['a right float before a left one', box('', 'float:right', 'float:left'), 'B A'],
  ['right floats in right-to-left text', box('direction:rtl', 'float:right', 'float:right'), 'A B'],
  ['a right float beside one line', '<b style="float:right">A</b><i>B</i> <i>C</i>', 'B C A'],
  ['a right float beside many lines', '<b style="float:right">A</b>B<br>C<br>D', 'A B C D'],
];
let readings;
beforeAll(async () => {
  readings = await readEach(
    agent,
    CASES.map(([, html]) => html),
  );
});

test.each(CASES.map(([name, , order], index) => [name, order, index]))('%s reads as %s', (_, order, index) => {
  expect(readings[index].replace(/\s+/g, ' ')).toBe(order);
});

test('a position in a target counts in the order shown', async () => {
  await agent.visit(`<div style="display:flex;flex-direction:column-reverse">
    ${['bottom', 'middle', 'top'].map((id) => `<button id="${id}">Pick</button>`).join('')}</div><p id="out"></p>
    ${script(`onclick = ({ target }) => { out.textContent = 'Picked the ' + target.id; }`)}`);
  expect(await agent.act(click('button "Pick" 1 of 3'))).toContain('Picked the top');
});
