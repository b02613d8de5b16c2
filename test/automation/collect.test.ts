// The `collect` step: each row once, and the truth about the end.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { withLimits } from '../support/limits.js';
import { script } from '../support/pages.js';
import { reactBundle } from '../support/react-bundle.js';
import { click, referenceOf, scroll, sharedAgent, wait } from './steps.js';

const LIMITS = { MIN_LIST_QUIET_MS: 300, MAX_TARGET_WAIT_MS: 1000, MAX_COLLECTED_PAGES: 5, MAX_COLLECTED_ROWS: 1500 };
const env = withLimits(LIMITS);
const agent = sharedAgent([], { reusesTab: true, env });

const collect = (target, value) => ({ do: 'collect', target, value });
const series = (length, textOf) => Array.from({ length }, (_, at) => textOf(at + 1));

/** The sentences about the end, and the lines of the rows. */
async function collected(...steps) {
  const [, section] = (await agent.act(...steps)).split(/\n\nStep \d+: (?=Collected)/);
  const [note, ...lines] = section.split('\n\n')[0].split('\n');
  return { note, lines };
}

/** A list without ARIA that draws only the rows in view, after `delay`. */
const virtualList = (
  length,
  textOf,
  delay = 0,
) => `<section aria-label="Parcels"><div id="box" style="height:300px;overflow:auto">
  <div id="rows" style="position:relative;height:${length * 30}px"></div></div></section>${script(`let timer;
    const draw = () => { const first = Math.floor(box.scrollTop / 30);
      rows.innerHTML = Array.from({ length: Math.min(11, ${length} - first) }, (_, at) => first + at + 1)
        .map((n) => '<div style="position:absolute;height:30px;top:' + (n - 1) * 30 + 'px">' + (${textOf})(n) + '</div>').join(''); };
    box.onscroll = ${delay ? `() => { clearTimeout(timer); timer = setTimeout(draw, ${delay}); }` : 'draw'}; draw();`)}`;

/** A table whose button fetches its pages. `rowsOf` gives a page's texts, or a status. */
function pagedTable(rowsOf, atEnd) {
  const url = agent.site.page((request, response) => {
    const rows = rowsOf(Number(request.url.split('?')[1]));
    setTimeout(() => response.writeHead(Array.isArray(rows) ? 200 : rows).end(JSON.stringify(rows)), 40);
  });
  return `<table aria-label="Tickets"><thead><tr><th>Id<th>State<tbody id="rows"></table>
    <button id="next" onclick="show(++at)">Next</button>${script(`let at = 1;
    async function show(n) {
      next.disabled = true;
      const response = await fetch('${url}?' + n);
      next.disabled = false;
      if (!response.ok) return;
      rows.innerHTML = (await response.json()).map((id) => '<tr><td>' + id + '<td>open').join('');
      ${atEnd}
    } show(1)`)}`;
}
const tickets = (page) => series(3, (n) => `T${page}-${n}`);
const ticketLines = (ids) => ['| Id | State |', '| --- | --- |', ...ids.map((id) => `| ${id} | open |`)];

describe('by scrolling', () => {
  test('like rows of a list without ARIA stay as many as they are, from the top, and the list is put back', async () => {
    const textOf = (n) => (n % 25 ? 'Same' : `Mark ${n}`);
    await agent.visit(virtualList(60, textOf));
    await agent.act(scroll('"Same" 1 of 11', 'bottom'));
    const { note, lines } = await collected(collect('Parcels'));
    expect(lines).toEqual(series(60, (n) => `- ${textOf(n)}`));
    expect(note).toMatch(/^Collected 60 rows\. It reached the end: the list scrolls no further/);
    expect(await agent.read()).toContain('Shown: about rows 51–60');
  });

  test('a list that draws late loses no row, and a row may stand for it', async () => {
    await agent.visit(virtualList(30, (n) => `Parcel ${n}`, 120));
    expect((await collected(collect('Parcel 2'))).lines).toEqual(series(30, (n) => `- Parcel ${n}`));
  });

  test.each([
    [200, 30, /^Collected 30 rows\. It reached the end/],
    [500, 20, /may not have reached the end: a request .* got HTTP 500/],
  ])(
    'a feed in the window is followed through a slow request that ends in %i, while the page polls',
    async (status, count, said) => {
      let asked = 0;
      const url = agent.site.page((_, response) => {
        const isLast = ++asked === 2;
        setTimeout(() => response.writeHead(isLast ? status : 200).end(), isLast ? 600 : 0);
      });
      await agent.visit(`<main><h1>News</h1><div id="feed"></div><div id="end"></div></main><footer style="height:1500px">About</footer>
      ${script(`let page = 0, isBusy = false;
      const add = () => { for (let n = 1; n <= 10; n++) feed.insertAdjacentHTML('beforeend',
        '<article style="height:90px"><h2>Post ' + (page * 10 + n) + '</h2><p>By Ana</p></article>'); page++; };
      add();
      setInterval(() => fetch('${agent.site.page('Polled')}'), 100);
      new IntersectionObserver(async ([{ isIntersecting }]) => {
        if (!isIntersecting || isBusy || page > 2) return;
        isBusy = true;
        if ((await fetch('${url}')).ok) add();
        isBusy = false;
      }).observe(end);`)}`);
      const { note, lines } = await collected(collect('main'));
      expect(lines).toEqual(series(count, (n) => [`- Post ${n}`, '  By Ana']).flat());
      expect(note).toMatch(said);
    },
  );

  test('a spinner below the list is waited for, where no request shows that rows are coming', async () => {
    await agent.visit(`<ul id="list" style="margin-top:1500px"><li>A<li>B</ul><progress id="spinner"></progress>
      ${script(`onscroll = () => { onscroll = null; setTimeout(() => { list.innerHTML += '<li>C'; spinner.remove(); }, 900); }`)}`);
    expect((await collected(collect('list'))).lines).toEqual(['- A', '- B', '- C']);
  });

  test('AG Grid gives every row with every column, though it draws few of either', async () => {
    const body = readFileSync('node_modules/ag-grid-community/dist/ag-grid-community.min.noStyle.js');
    await agent.visit(`<script src="${agent.site.page({ type: 'text/javascript', body })}"></script>
      <div id="grid" style="height:400px;width:700px"></div>${script(`agGrid.createGrid(grid, {
        rowBuffer: 2,
        columnDefs: [
          { headerName: 'Stock', children: [{ field: 'tins' }, { field: 'price' }] },
          ...[1, 2, 3].map((n) => ({ headerName: 'Note ' + n, valueGetter: ({ data }) => data.tins + '/' + n })),
          { field: 'tea', pinned: 'left' },
        ],
        rowData: Array.from({ length: 24 }, (_, n) => ({ tea: 'Tea', tins: n + 1, price: 9 })),
        pinnedBottomRowData: [{ tea: 'All', tins: 300, price: 9 }],
      })`)}`);
    const { note, lines } = await collected(wait('Tins'), collect('grid'));
    const lineOf = (tea, n) => `| ${tea} | ${n} | 9 | ${n}/1 | ${n}/2 | ${n}/3 |`;
    expect(lines[0]).toBe('| Tea | Stock / Tins | Stock / Price | Note 1 | Note 2 | Note 3 |');
    expect(lines.slice(2)).toEqual([...series(24, (n) => lineOf('Tea', n)), lineOf('All', 300)]);
    expect(note).toMatch(/It reached the end[^.]*\.\d* s\. That is as many as it says it has\.$/);
  });

  test("react-window's lists give their rows, with ARIA or without", async () => {
    const app = reactBundle(`import { createRoot } from 'react-dom/client'; import { List } from 'react-window';
          const Row = ({ index, style, ariaAttributes, hasAria }) =>
            <div style={style} {...(hasAria && ariaAttributes)}>Box {Math.floor(index / 7)}</div>;
          createRoot(root).render([true, false].map((hasAria) => <List aria-label={hasAria ? 'With' : 'Without'}
            rowCount={70} rowHeight={(at) => 15 + at % 3 * 9} rowComponent={Row} rowProps={{ hasAria }} style={{ height: 250 }} />));`);
    const bundle = agent.site.page(app);
    await agent.visit(`<div id="root"></div><script src="${bundle}"></script>`);
    for (const name of ['With', 'Without']) {
      const { note, lines } = await collected(collect(`list "${name}"`));
      expect(lines).toEqual(series(70, (n) => `- Box ${Math.floor((n - 1) / 7)}`));
      expect(note).toContain('It reached the end');
    }
  });

  test('cells have what they show, and never a password or a reference', async () => {
    await agent.visit(`<table><tr><th rowspan="2">Tea<th colspan="2">Price<tr><th>Now<th>Note
      <tbody><tr><td rowspan="2"><a href="/a">Assam</a> | CTC<td><s>9</s> 7<td><input value="[e1 x]"><input type="password" value="hunter2">
      <tr><td>10<sup>3</sup><td><label><input type="checkbox" checked> Gift</label><tfoot><tr><td>Total<td>16<td></table>`);
    const { note, lines } = await collected(collect('table'));
    expect(lines).toEqual([
      '| Tea | Price / Now | Price / Note |',
      '| --- | --- | --- |',
      '| Assam \\| CTC | ~~9~~ 7 | \\[e1 x] |',
      '| (merged ↑) | 10^{3} | (checked) Gift |',
    ]);
    expect(note).toContain("The table's footer is left out.");
  });

  test.each([
    ['<ul><li>A<li>B</ul><a href="?2">Next »</a>', /may not have reached the end: the page has a control "Next »"/],
    ['<ul><li aria-setsize="9">A<li aria-setsize="9">B</ul>', /may not have reached the end.* says that it has 9 rows/],
    ['<ul style="height:9000px"><li>A<li>B</ul>', /may not have reached the end: the list has room/],
    ['<ul><li>A<li>B<li>Loading…</ul>', /did not reach the end: the list was still loading/],
  ])('the end is not claimed for %s', async (html, said) => {
    await agent.visit(html);
    const { note, lines } = await collected(collect('list'));
    expect([note, lines]).toEqual([expect.stringMatching(said), ['- A', '- B']]);
  });

  test('a long result comes in parts, each with the header, up to the limit of rows', async () => {
    await agent.visit(
      `<table><tr><th>Id<th>State${series(1501, (n) => `<tr><td>Ticket ${n}<td>open`).join('')}</table>`,
    );
    const first = await agent.act(collect('table'));
    expect(first).toContain('It did not reach the end: a step collects at most 1500 rows. For the rest, filter');
    const parts = [first];
    const [, number] = /with collected (\d+)/.exec(first);
    const nextOffset = () => Number(/(?:and|with) offset (\d+)/.exec(parts.at(-1))?.[1]);
    while (nextOffset()) {
      const input = { collected: Number(number), offset: nextOffset() };
      parts.push((await agent.call('webmcp_read_page', input)).content[0].text);
    }
    expect(parts.map((part) => part.includes('| Id | State |') && part.length < 21_000)).toEqual([true, true, true]);
    expect(parts.join().match(/Ticket \d+/g)).toEqual(series(1500, (n) => `Ticket ${n}`));
    expect((await agent.call('webmcp_read_page', { collected: 999 })).content[0].text).toContain('not kept');
  });
});

describe('by a control', () => {
  const lastIs = (page) => `next.disabled = n === ${page}`;
  test.each([
    [
      'is disabled on the last page',
      tickets,
      lastIs(3),
      [1, 2, 3],
      /from 3 pages\. It reached the end: the control is disabled/,
    ],
    [
      'gives two pages that are alike',
      (n) => tickets(Math.max(n, 2)),
      lastIs(3),
      [2, 2, 3],
      /reached the end.* 1 page had the same/,
    ],
    ['gives the last page for ever', () => tickets(1), '', [1], /may not have .* no new rows/],
    ['wraps around', (n) => tickets(2 - (n % 2)), '', [1, 2], /may not have .* led back/],
    ['meets an error', (n) => (n > 2 ? 503 : tickets(n)), '', [1, 2], /may not have .* got HTTP 503/],
    ['never ends', tickets, '', [1, 2, 3, 4, 5], /did not reach .* 5 pages\. To go on, click the control and collect/],
  ])('that %s', async (_, rowsOf, atEnd, pages, said) => {
    await agent.visit(pagedTable(rowsOf, atEnd));
    const { note, lines } = await collected(collect('table "Tickets"', 'Next'));
    expect(lines).toEqual(ticketLines(pages.flatMap(tickets)));
    expect(note).toMatch(said);
  });

  test('pages that are documents are followed from references, until the link is plain text', async () => {
    const url = agent.site.page((request, response) => {
      const page = Number(request.url.split('?')[1] ?? 1);
      const rows = tickets(page).map((id) => `<tr><td>${id}<td>open`);
      const next = page < 3 ? `<a href="?${page + 1}">Next</a>` : '<span>Next</span>';
      response.writeHead(200, { 'content-type': 'text/html' });
      response.end(
        `<table><tr><td>Filter<td>None</table><table><tr><th>Id<th>State${rows.join('')}</table><p>Page ${page} ${next}`,
      );
    });
    await agent.call('webmcp_navigate', { to: url });
    const [, table] = (await agent.failure(collect('table', 'Next'))).match(/e\d+(?= table)/g);
    const { note, lines } = await collected(collect(table, referenceOf(await agent.read(), 'link "Next"')));
    expect(lines).toEqual(ticketLines([1, 2, 3].flatMap(tickets)));
    expect(note).toContain('It reached the end');
  });

  test('"Load more" adds like rows after a timer, and goes at the end', async () => {
    await agent.visit(
      `<ul id="list"><li>Same<li>Same</ul><button id="more">Load more</button>${script(`more.onclick = () => {
      more.textContent = 'Wait';
      setTimeout(() => {
        list.insertAdjacentHTML('beforeend', '<li>Same<li>Same');
        more.textContent = 'Load more';
        if (list.children.length === 6) more.remove();
      }, 150);
    }`)}`,
    );
    const { note, lines } = await collected(collect('list', 'Load more'));
    expect([note, lines]).toEqual([expect.stringContaining('the control has gone'), series(6, () => '- Same')]);
  });

  test('a form that awaits the person is not sent', async () => {
    await agent.visit('<ul><li>A</ul><form toolname="pay" tooldescription="Pays"><button>Next</button></form>');
    expect(await agent.failure(collect('list', 'Next'))).toContain('awaits the person');
  });

  test('a wrong name is no end, and a name that two controls have presses neither', async () => {
    await agent.visit(`<ul><li>A</ul>${'<button onclick="this.after(`Pressed`)">On</button>'.repeat(2)}`);
    expect((await collected(collect('list', 'Onward'))).note).toContain('may not have reached the end: nothing has');
    expect(await agent.failure(collect('list', 'On'))).toContain('2 elements have that name');
    expect(await agent.read()).not.toContain('Pressed');
  });

  test('the rows so far are given where the control gets covered, and where a later step fails', async () => {
    const cover = `if (n === 2) document.body.insertAdjacentHTML('beforeend', '<div role="dialog" style="position:fixed;inset:0">Pay up</div>')`;
    await agent.visit(pagedTable(tickets, cover));
    const answer = await agent.failure(collect('table', 'Next'), click('Nothing'));
    expect(answer).toMatch(/Collected 6 rows from 2 pages\. It did not reach the end: .* is covered by/);
    expect(answer).toContain(ticketLines([1, 2].flatMap(tickets)).join('\n'));
  });
});

describe('an optional step', () => {
  const optional = (step) => ({ ...step, optional: true });

  test('is passed over where its target is absent or has been closed, and runs where it is there', async () => {
    await agent.visit(
      `<button onclick="this.hidden = true">Accept</button><button onclick="this.after('Went on')">Go</button>`,
    );
    const accept = optional(click(referenceOf(await agent.read(), 'button "Accept"')));
    const answer = await agent.act(accept, accept, optional(click('Refuse')), click('Go'));
    expect(answer).toMatch(/^Steps 1, 4 ran\. Steps 2 to 3 were passed over/);
    expect(answer).toContain('Went on');
  });

  test('fails where its target is ambiguous, disabled or covered', async () => {
    await agent.visit(`<button>Twin</button><button>Twin</button><button disabled>Off</button><button>Under</button>
      <div style="position:fixed;inset:0">Wall</div>`);
    for (const [name, cause] of Object.entries({ Twin: '2 elements', Off: 'is disabled', Under: 'is covered' }))
      expect(await agent.failure(optional(click(name)))).toContain(cause);
  });
});
