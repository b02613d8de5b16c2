import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { script } from '../support/pages.js';
import { reactBundle } from '../support/react-bundle.js';
import { readEach } from './readings.js';
import { click, plain, scroll, sharedAgent, wait } from './steps.js';

const agent = sharedAgent([], { reusesTab: true });

const STYLE = `<style>
  .row, [role=row] { display: flex } .row > *, [role=row] > * { width: 80px } .bold { font-weight: bold }
  .stacked, .stacked * { display: block } .stacked thead { position: absolute; left: -999em }
</style>`;
const HEAD = '<tr><th>Tea<th>Tins';
const HEADER = '| Tea | Tins |\n| --- | --- |';
const divs = (attributes, ...texts) => texts.map((text) => `<div ${attributes}>${text}</div>`).join('');
const row = (attributes, ...texts) => `<div role="row" ${attributes}>${divs('role="cell"', ...texts)}</div>`;
const headerRow = (attributes = '', texts = ['Tea', 'Tins']) =>
  `<div role="row" ${attributes}>${divs('role="columnheader"', ...texts)}</div>`;
const flexRow = (...texts) => `<div class="row">${divs('', ...texts)}</div>`;
const FLEX_HEADER = `<div class="row bold">${divs('', 'Tea', 'Tins')}</div>`;
const TWO_ROWS = `${HEADER}\n| Assam | 14 |\n| Keemun | 3 |`;
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

const CASES = [
  [
    'a value that spans is written once',
    `<table><tr><th>Tea<th>Ordered<th>Sent<tr><td>Assam<td rowspan=2>40<td>25<tr><td>Keemun<td>15
      <tr><td>Sencha<td colspan=2>7<tr><td colspan=3>More soon</table>`,
    `| Tea | Ordered | Sent |\n| --- | --- | --- |\n| Assam | 40 | 25 |\n| Keemun | (merged ↑) | 15 |
| Sencha | 7 | (merged ←) |\n| More soon (spans all columns) |`,
  ],
  [
    'a row span ends with its row group',
    `<table>${HEAD}<tbody><tr><td rowspan=0>A<td>1<tr><td>2<tbody><tr><td rowspan=9>B<td>3<tbody><tr><td>C<td>4</table>`,
    `${HEADER}\n| A | 1 |\n| (merged ↑) | 2 |\n| B | 3 |\n| C | 4 |`,
  ],
  [
    'header rows are joined',
    `<table><tr><th colspan=3>Report<tr><th rowspan=2>Tea<th colspan=2>Q1<tr><th>Sales<th aria-sort="descending">Cost
      <tr><th colspan=3>Black<tr aria-selected="true"><th>Assam<td>1<td>2</table>`,
    `Report\n| Tea | Q1 / Sales | Q1 / Cost (sorted descending) |\n| --- | --- | --- |
| Black (spans all columns) |\n| (selected) Assam | 1 | 2 |`,
  ],
  [
    'a data row is no header',
    '<table><tr><th>Tea<td>Assam<tr><th>Tins<td>14</table>',
    '| Tea | Assam |\n| Tins | 14 |',
  ],
  [
    'a bold first row is a header',
    '<table><tr><td><b>Tea</b><td><b>Tins</b><tr><td>Assam<td>14<tr><td>Keemun<td>3</table>',
    TWO_ROWS,
  ],
  [
    'the footer and the caption are where they are drawn',
    `<table><caption style="caption-side:bottom">Stock</caption><tfoot><tr><td>Keemun<td>3<tbody><tr><td>Assam<td>14<thead>${HEAD}</table>`,
    `${TWO_ROWS}\n\nStock`,
  ],
  [
    'an empty first row and corner',
    '<table><tr><td><td><tr><td><th>Tins<tr><th>Assam<td>14</table>',
    '|  | Tins |\n| --- | --- |\n| Assam | 14 |',
  ],
  [
    'hidden and collapsed parts',
    `<table><col><col style="visibility:collapse"><col><tr><th>Tea<th hidden>Id<th>Cost<th>Tins
      <tr><td style="visibility:hidden">Assam<td hidden>7<td>9<td>14<tr style="visibility:collapse"><td>Keemun<td>8<td>3</table>`,
    `${HEADER}\n|  | 14 |`,
  ],
  [
    'a row whose role is a control',
    `<table>${HEAD}<tr role="checkbox" aria-label="Pick" aria-checked="true"><td>Assam<td>14</table>`,
    `${HEADER}\n| [checkbox "Pick" checked] Assam | 14 |`,
  ],
  [
    'a table that CSS turns into blocks',
    `<table class="stacked"><thead>${HEAD}<tbody><tr><td>Assam<td>14<tr><td>Keemun<td>3</table>`,
    '| Assam | 14 |\n| Keemun | 3 |',
  ],
  [
    'a nested table and a frame',
    `<table>${HEAD}<tr><td>Assam<td><table><tr><td>Big<td>4<tr><td>Small<td>10</table>
      <tr><td><iframe srcdoc="Keemun"></iframe><td><table><tr><td>3<td>left</table></table>`,
    /^\| Tea \| Tins \|\n.*\n\| Assam \| \(Table 1, below\) \|\n\| \(Frame 2, below\) \| 3 left \|\s+\(Table 1, .*\s+\| Big \| 4 \|\n\| Small \| 10 \|\s+\(Frame 2, .*Keemun/s,
  ],
  [
    'a header table above its body table',
    `<div><table width=200><thead>${HEAD}</table></div><div style="overflow:auto"><table width=200>
      <thead><tr><th><div style="height:0;overflow:hidden">Tea<button>Sort</button></div><th><tbody><tr><td>Assam<td>14<tr><td>Keemun<td>3</table></div>`,
    TWO_ROWS,
  ],
  [
    'an empty table above another',
    `<table width=200>${HEAD}</table><table width=200><tr><th>Pot<th>Size<tr><td>Kyusu<td>2</table>`,
    `${HEADER}\n\n| Pot | Size |\n| --- | --- |\n| Kyusu | 2 |`,
  ],
  [
    'ARIA spans and indexes',
    `<div role="table">${headerRow('aria-colindex="1"', ['Tea', 'Tins', 'Cost'])}
      <div role="row"><i role="cell" aria-colindex="1" aria-rowspan="2">A</i><i role="cell" aria-colindex="3">9</i></div>
      <div role="row"><i role="cell" aria-colindex="2" aria-colspan="2">5</i></div></div>`,
    '| Tea | Tins | Cost |\n| --- | --- | --- |\n| A |  | 9 |\n| (merged ↑) | 5 | (merged ←) |',
  ],
  [
    'an ARIA row that skips a column by CSS alone',
    `<div role="table">${headerRow()}${row('', 'Assam', 14)}${row('style="margin-left:80px"', 17)}</div>`,
    `${HEADER}\n| Assam | 14 |\n|  | 17 |`,
  ],
  [
    'aria-owns',
    `<div role="table" aria-owns="last">${headerRow()}${row('aria-owns="tins"', 'Assam')}</div>
      <div role="cell" id="tins">14</div>${row('id="last"', 'Keemun', 3)}`,
    TWO_ROWS,
  ],
  [
    'pinned columns in row groups of their own',
    `<div role="grid" style="display:flex">
      <div role="rowgroup">${headerRow('', ['Tea'])}${row('', 'Assam')}${row('', 'Keemun')}</div>
      <div role="rowgroup">${headerRow('', ['Tins'])}${row('', 14)}${row('', 3)}</div></div>`,
    TWO_ROWS,
  ],
  [
    'a pinned total whose parts have wrong indexes',
    `<div role="grid" aria-rowcount="9">${headerRow('aria-rowindex="1"')}
      <div class="row">${divs('role="rowgroup"', row('aria-rowindex="4"', 'Assam'), row('aria-rowindex="4"', 14))}</div>
      <div class="row">${divs('role="rowgroup"', row('aria-rowindex="2"', 'Total'), row('aria-rowindex="1"', 99))}</div></div>`,
    `(This table has 8 rows. Shown: row 3. The others may load later or be on other pages.)
\n${HEADER}\n| Assam | 14 |\n| Total | 99 |`,
  ],
  [
    'a tree grid',
    `<div role="treegrid">${headerRow()}${row('aria-level="1" aria-expanded="true"', 'Black', 14)}${row('aria-level="2"', 'Assam', 14)}</div>`,
    `${HEADER}\n| (expanded) Black | 14 |\n| (level 2) Assam | 14 |`,
  ],
  [
    'display: table',
    `<div style="display:table">${divs('style="display:table-row"', divs('style="display:table-cell"', 'Assam', 14), divs('style="display:table-cell"', 'Keemun', 3))}</div>`,
    '| Assam | 14 |\n| Keemun | 3 |',
  ],
  [
    'flex rows under a header',
    `<p>Stock</p>${FLEX_HEADER}${flexRow('Assam', 14)}${flexRow('Keemun', 3)}<div>End</div>`,
    `Stock\n\n${TWO_ROWS}\n\nEnd`,
  ],
  ['flex rows in a wrapper', `${FLEX_HEADER}<div>${flexRow('Assam', 14)}${flexRow('Keemun', 3)}</div>`, TWO_ROWS],
  [
    'a CSS grid of cells',
    `<div style="display:grid;grid:auto/1fr 1fr"><b>Tea</b><b>Tins</b>${divs('', 'Assam', 14, 'Keemun', 3)}</div>`,
    TWO_ROWS,
  ],
  [
    'a grid of cards is no table',
    `<div style="display:grid;grid:auto/1fr 1fr">${divs('', ...range(1, 6).map((n) => `<b>Tea ${n}</b>`))}</div>`,
    /^[^|]+$/,
  ],
  [
    'rows that do not line up are no table',
    `${FLEX_HEADER}${flexRow('Assam', 14)}<div style="display:flex;gap:200px">${divs('', 'Keemun', 3)}</div>`,
    /^[^|]+$/,
  ],
  [
    'a paged table is not said to scroll',
    `<table aria-rowcount="91"><tr aria-rowindex="1"><th>Tea<th>Tins<tr aria-rowindex="12"><td>Assam<td>14<tr aria-rowindex="13"><td>Keemun<td>3</table>`,
    `(This table has 90 rows. Shown: rows 11–12. The others may load later or be on other pages.)\n\n${TWO_ROWS}`,
  ],
  [
    'a table with all its rows has no note',
    `<table aria-rowcount="3">${HEAD}<tr><td>Assam<td>14<tr><td>Keemun<td>3</table>`,
    TWO_ROWS,
  ],
  [
    'a table with spacer rows',
    `<div style="height:100px;overflow:auto"><table style="border-spacing:0"><tr style="height:300px"></tr>
      ${range(11, 15)
        .map((n) => `<tr style="height:30px"><td>Tea<td>${n}`)
        .join('')}<tr style="height:2550px"></table></div>`,
    /^\(This list has about 100 rows\. Shown: about rows 11–15\. Scroll it to see more\.\)/,
  ],
  [
    'a scroller with all its rows, or with a picture, has no note',
    `<div style="height:60px;overflow:auto">${divs('', ...range(1, 20))}</div>
      <div style="height:60px;overflow:auto">${divs('', 1, 2, 3, 4)}<div><svg height="900"></svg></div></div>`,
    /^[\d\s]+$/,
  ],
  [
    'spans that would fill millions of slots are read as lines',
    `<table><tr>${'<td rowspan=0>a'.repeat(300)}${'<tr><td>b'.repeat(300)}</table>`,
    /^(a\s){300}(b\s?){300}$/,
  ],
];

describe('among others on a page', () => {
  let readings;
  beforeAll(async () => {
    readings = await readEach(
      agent,
      CASES.map(([, html]) => html),
      STYLE,
    );
  });

  test.each(CASES.map(([name, , expected], index) => [name, expected, index]))('%s', (_, expected, index) => {
    if (expected instanceof RegExp) expect(readings[index]).toMatch(expected);
    else expect(readings[index]).toBe(expected);
  });
});

test('in generated tables, each cell is under the header that the browser draws it under', async () => {
  const cell = fc.record({
    colspan: fc.constantFrom(1, 1, 1, 2, 3),
    rowspan: fc.constantFrom(1, 1, 1, 2, 3, 0),
    style: fc.constantFrom('', '', '', '', '', 'display:none', 'visibility:hidden'),
  });
  const tableRow = fc.record({
    cells: fc.array(cell, { maxLength: 3 }),
    style: fc.constantFrom('', '', '', '', 'display:none'),
  });
  const group = fc.record({
    tag: fc.constantFrom('tbody', 'tbody', 'tfoot'),
    rows: fc.array(tableRow, { minLength: 1, maxLength: 3 }),
  });
  const head = `<thead><tr>${range(0, 26)
    .map((n) => `<th>${n}`)
    .join('')}`;
  let count = 0;
  const cellHtml = ({ colspan, rowspan, style }) =>
    `<td colspan=${colspan} rowspan=${rowspan} style="${style}">c${count++}`;
  const rowHtml = ({ cells, style }) => `<tr style="height:24px;${style}">${cells.map(cellHtml).join('')}`;
  const tables = fc
    .sample(fc.array(group, { minLength: 1, maxLength: 3 }), 25)
    .map((groups) => groups.map(({ tag, rows }) => `<${tag}>${rows.map(rowHtml).join('')}`).join(''))
    .map((groups) => `<table>${head}${groups}</table>`);
  const measure = script(`const box = (element) => element.getBoundingClientRect();
    document.write([...document.querySelectorAll('td')].filter((td) => td.checkVisibility({ visibilityProperty: true }))
      .sort((a, b) => box(a).top - box(b).top || box(a).left - box(b).left)
      .map((td) => td.textContent + '@' + [...td.closest('table').rows[0].cells].findIndex((th) => box(th).left === box(td).left))
      .join(' '))`);
  const readings = await readEach(agent, [...tables, measure]);

  const drawn = readings.pop().split(' ');
  const read = readings.flatMap((reading) => {
    const [header, , ...rows] = reading.split('\n').map((line) => line.split('|').map((text) => text.trim()));
    return rows.flatMap((texts) => texts.flatMap((text, at) => (/^c\d+$/.test(text) ? `${text}@${header[at]}` : [])));
  });
  expect(drawn.length).toBeGreaterThan(20);
  expect(read).toEqual(drawn);
});

test('AG Grid reads as a table in the order shown, and says what it has not drawn', async () => {
  const library = agent.site.page({
    type: 'text/javascript',
    body: readFileSync('node_modules/ag-grid-community/dist/ag-grid-community.min.noStyle.js'),
  });
  await agent.visit(`<script src="${library}"></script><div id="grid" style="height:300px;width:600px"></div>
    <button onclick="api.setGridOption('quickFilterText', 'Tea49'); this.after('Filtered')">Filter</button>
    <style>.ag-row { transition: opacity 60s !important }</style>
    ${script(`const api = agGrid.createGrid(grid, {
      rowBuffer: 0,
      defaultColDef: { resizable: false },
      columnDefs: [
        { headerName: 'Stock', children: [{ field: 'tins' }, { field: 'price' }] },
        ...Array.from({ length: 9 }, (_, n) => ({ field: 'note' + n })),
        { field: 'tea', pinned: 'left' },
      ],
      rowData: Array.from({ length: 50 }, (_, n) => ({ tea: 'Tea' + n, tins: 100 + n, price: 90 - n })),
      onSortChanged: () => grid.after('Sorted'),
    })`)}`);
  const teasIn = (reading) => reading.match(/Tea\d+/g);
  await agent.act(wait('Tea0'));
  const first = plain(await agent.read());
  expect(first).toMatch(/This table has 50 rows\. Shown: rows 1–\d\. Scroll it to see more/);
  expect(first).toMatch(/This table has 12 columns\. Shown: \d\. Scroll it sideways/);
  expect(first).toMatch(/^\| [^|]*Tea[^|]* \| [^|]*Stock[^|]* \/ [^|]*Tins[^|]* \| [^|]*Stock[^|]* \/ [^|]*Price/m);
  expect(first).toMatch(/^\| [^|]*Tea1[^|]* \| [^|]*101[^|]* \| [^|]*89/m);

  await agent.act(click('Price'), wait('Sorted'), wait('Tea49'));
  const sorted = plain(await agent.read());
  expect(sorted).toMatch(/Price[^|]*\(sorted ascending\) \|/);
  expect(teasIn(sorted).slice(0, 3)).toEqual(['Tea49', 'Tea48', 'Tea47']);

  await agent.act(click('Filter'), wait('Filtered'));
  expect(teasIn(await agent.read())).toEqual(['Tea49']);
});

test("react-window's lists and grid say how long they are, with ARIA or without", async () => {
  const bundle = agent.site.page(reactBundle('test/automation/fixtures/windowed-list.tsx'));
  await agent.visit(`<div id="root"></div><script src="${bundle}"></script>`);
  await agent.act(wait('Letter 5'), wait('2:2'));
  const reading = await agent.read();
  expect(reading).toContain('(This list has 500 rows. Shown: rows 1–5. Scroll it to see more.)');
  expect(reading).toContain('(This list has about 300 rows. Shown: about rows 1–5. Scroll it to see more.)');
  expect(reading).toContain('(This table has 80 rows. Shown: rows 1–5. Scroll it to see more.)');
  expect(reading).toContain('| 2:1 | 2:2 | 2:3 |');
  expect(await agent.read({ query: 'Parcel 400' })).toContain('This list has 500 rows');

  await agent.act(scroll('Letter 2', 'bottom'), wait('Letter 300'));
  expect(await agent.read()).toContain('Shown: about rows 296–300.');
});
