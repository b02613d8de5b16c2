// What a reading makes of meaning that lies in how a page looks.
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { script } from '../support/pages.js';
import { click, plain, referenceOf, STILL_PAGES, scroll, sharedAgent, wait } from './steps.js';

const agent = sharedAgent([], STILL_PAGES);
const PIXEL = 'data:image/gif;base64,R0lGODlhAQABAIAAAMzMzAAAACwAAAAAAQABAAACAkQBADs=';

async function readingOf(html) {
  await agent.visit(html);
  return plain(await agent.read());
}

async function readingsOf(fragments, head = '') {
  const reading = await readingOf(`${head}${fragments.map((html) => `<h1>Next</h1><div>${html}</div>`).join('')}`);
  const [, ...parts] = reading.split('# Next');
  return parts.map((part) => part.trim());
}

/** Puts the cases on one page, and makes a test of each. */
function describeCases(title, head, cases) {
  describe(title, () => {
    let readings;
    beforeAll(async () => {
      readings = await readingsOf(
        cases.map(([html]) => html),
        head,
      );
    });
    test.each(cases.map((row, index) => [...row, index]))('%s', (_, expected, index) => {
      expect(readings[index]).toBe(expected);
    });
  });
}

describeCases('raised, lowered and neighboring text', '', [
  ['10<sup>3</sup> of H<sub>2</sub>O', '10^{3} of H_{2}O'],
  ['1<sup>st</sup> Tea<sup>®</sup><sup> </sup>', '1st Tea®'],
  ['$24<span style="vertical-align:super">99</span>', '$24^{99}'],
  ['<b style="font-size:28px">24</b><i style="position:relative;top:-.75em;font-size:13px">99</i>', '24^{99}'],
  ['<b style="font-size:28px">24</b><i style="vertical-align:top;font-size:13px">99</i>', '24^{99}'],
  ['CO<span style="position:relative;top:4px;font-size:11px">2</span>', 'CO_{2}'],
  ['<div style="display:flex"><i>$</i><b style="font-size:40px">24</b> <i>99</i></div>', '$24^{99}'],
  ['<pre><table><tr><td>12<td>34</table><ol start="7"><li>a</ol></pre>', '```\n12 34 \n7. a\n```'],
  ['24<small>99</small>', '24 99'],
  ['<span style="margin-right:6px">12</span><span>34</span>', '12 34'],
  ['<span style="padding:0 4px">green</span><span>loose</span>', 'green loose'],
  ['1<b>23</b>4 S<mark style="padding:3px">en</mark>cha', '1234 Sencha'],
  ['<span style="display:inline-block">1</span><span style="display:inline-block">2</span>', '12'],
  ['<div style="display:flex"><span>$</span> <span>24</span><span>.99</span></div>', '$24.99'],
  ['<div style="display:flex;gap:4px"><span>24</span><span>99</span></div>', '24\n99'],
  ['250<sup><a href="#n">1</a></sup> boils', '250^{[link "1"]} boils'],
  ['<a href="#">4 m<sup>2</sup></a>', '[link "4 m^{2}"]'],
  ['<a href="#">Issues<span style="margin-left:4px">12</span></a>', '[link "Issues 12"]'],
  ['<input type="checkbox" aria-label="On" style="vertical-align:sub">', '[checkbox "On"]'],
  ['<ruby>茶<rp>(</rp><rt>ちゃ</rt><rp>)</rp></ruby>', '茶(ちゃ)'],
  ['<bdo dir="rtl">moc.aet@ana</bdo>', 'ana@tea.com'],
  ['<span style="-webkit-text-security:disc">key 1</span>', '••• •'],
  ['# 1 seller<br>| a | b |', '\\# 1 seller\n\\| a | b |'],
]);

describeCases('struck and inserted text', '<style>.was { text-decoration: line-through }</style>', [
  ['<span class="was">£48 <b>each</b> </span>£36', '~~£48 each~~ £36'],
  ['<del style="text-decoration:none">4</del><ins>5</ins>', '~~4~~++5++'],
  ['<span role="deletion">old</span> <span role="insertion">new</span>', '~~old~~ ++new++'],
  ['<s style="text-decoration:none">plain</s>', 'plain'],
  ['<div class="was">£48 <span style="display:inline-block">sale</span></div>', '~~£48~~ sale'],
  ['<ul class="was"><li>Boil<li>Pour</ul>', '- ~~Boil~~\n- ~~Pour~~'],
  ['<a class="was" href="#">Bug 12</a>', '[link "~~Bug 12~~"]'],
  ['<button>Buy for <s>48</s> 36</button>', '[button "Buy for ~~48~~ 36"]'],
  ['<button aria-label="Buy"><s>48</s> 36</button>', '[button "Buy" text="~~48~~ 36"]'],
  ['<label><input type="radio"> Tin <s>48</s> 36</label>', '[radio "Tin ~~48~~ 36"]'],
  ['<input id="a" type="checkbox"><label for="a" class="was">Milk</label>', '[checkbox "~~Milk~~"]'],
  ['<input aria-labelledby="b"><p id="b">m<sup>2</sup></p>', '[textbox "m^{2}"]\n\nm^{2}'],
  ['<div contenteditable aria-label="Body">a <s>b</s></div>', '[textbox "Body" value="a ~~b~~"]'],
  ['<pre>a\n<del>b\nc</del></pre>', '```\na\n~~b~~\n~~c~~\n```'],
]);

describeCases('formulas', '', [
  [
    `<math><mi>x</mi><mo>=</mo><mfrac><mrow><mo>−</mo><mi>b</mi><mo>±</mo><msqrt><msup><mi>b</mi><mn>2</mn></msup></msqrt></mrow><mrow><mn>2</mn><mi>a</mi></mrow></mfrac></math>`,
    'x = (− b ± √(b^{2}))/(2a)',
  ],
  ['<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>', '1 1/2'],
  [
    '<math><mroot><mn>8</mn><mn>3</mn></mroot><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover></math>',
    '(8)^{1/3}∑_{i}^{n}',
  ],
  [
    '<math><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr><mtr><mtd><mn>3</mn></mtd><mtd><mn>4</mn></mtd></mtr></mtable></math>',
    '[1, 2; 3, 4]',
  ],
  ['<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>', '_{6}^{14}C'],
  [
    `<span class="katex"><span style="position:absolute;clip:rect(0,0,0,0)"><math><semantics><mfrac><mn>3</mn><mn>4</mn></mfrac><annotation>no</annotation></semantics></math></span><span aria-hidden="true">43</span></span>`,
    '3/4',
  ],
]);

const DRAWN = `<style>
  .owed::before { content: '-' } .out::after { content: ' SOLD "OUT"' } .tag::before { content: attr(data-tag); margin-right: 4px }
  .glyph::before { content: '\\f067' } .letter::before { content: 'a'; font-family: 'My Icons' } .alt::before { content: '\\f005' / 'Favorite ' }
  .tip::after { content: 'no'; position: absolute; opacity: 0 } .clear::after { content: '.'; display: block; height: 0; visibility: hidden }
  .steps { counter-reset: step; list-style: none } .steps > li::before { counter-increment: step; content: counters(step, '.') ') ' }
  .chapter { counter-increment: chapter; counter-reset: figure } .chapter::before { content: counter(chapter, upper-roman) ': ' }
  .figure::before { counter-increment: figure; content: counter(chapter) counter(figure, lower-alpha) ' ' }
  .no::marker { content: '✗ ' } .own::marker { content: 'Step ' counter(list-item) ': ' } .blank::before { content: 'Write here' }
</style>`;
describeCases('text that CSS draws', DRAWN, [
  ['<span class="owed">50</span> <span class="out">Sencha</span>', '-50 Sencha SOLD "OUT"'],
  ['<span class="tag" data-tag="Tins">12</span>', 'Tins 12'],
  ['<i class="glyph"></i><i class="letter"></i><i class="alt"></i>Tea', 'Favorite Tea'],
  ['<span class="tip">Tea</span><div class="clear"></div>', 'Tea'],
  ['24<small class="tag" data-tag="99"></small><pre>12<div>34</div></pre>', '24 99\n\n```\n12\n34\n```'],
  ['green<span style="margin:0 6px"><span class="owed"></span></span>tea', 'green - tea'],
  ['<q>Hot</q>', '“Hot”'],
  ['<button class="out">Sencha</button>', '[button "Sencha SOLD \\"OUT\\""]'],
  ['<div contenteditable class="blank" aria-label="Body"></div>', '[textbox "Body" placeholder="Write here"]'],
  [
    '<ol class="steps"><li>a<ol class="steps"><li>b<li hidden>no<li>c</ol><li>d</ol><ol class="steps"><li>e</ol>',
    '- 1) a\n  - 1.1) b\n  - 1.2) c\n- 2) d\n- 1) e',
  ],
  [
    '<div class="chapter">A</div><div class="figure"></div><div class="figure"></div><div class="chapter">B</div><div class="figure"></div>',
    'I: A\n1a\n1b\nII: B\n2a',
  ],
  ['<ol type="a"><li>x<li value="27">y</ol><ol reversed type="I"><li>x<li>y</ol>', 'a. x\naa. y\nII. x\nI. y'],
  ['<ul style="list-style:decimal"><li>x</ul><ol style="list-style:none"><li>y</ol>', '1. x\n- y'],
  [`<ul style="list-style:'✓ '"><li>Tea<li class="no">Milk</ul>`, '- ✓ Tea\n- ✗ Milk'],
  ['<ol start="4"><li class="own">Pour</ol>', '- Step 4: Pour'],
]);

test('text that CSS draws is found on a large page, and in its shadow roots', async () => {
  const shadow = `<div><template shadowrootmode="open"><style>b::after, :host::before { content: '!' }</style><b>in</b></template></div>`;
  const page = (style) => `${style}${'<i></i>'.repeat(2000)}<p><b class="out">Sencha</b> <q>Hot</q></p>${shadow}`;
  for (const style of [DRAWN, `<style>@media screen { p { .out::after { content: ' SOLD "OUT"' } } }</style>`])
    expect(await readingOf(page(style))).toBe('Sencha SOLD "OUT" “Hot”\n\n!in!');
});

test("counters have the browser's values, in generated documents", async () => {
  const properties = fc.subarray(['counter-reset:n 2', 'counter-increment:n 3', 'counter-set:n 7'], { maxLength: 2 });
  const { tree } = fc.letrec((tie) => ({
    tree: fc
      .tuple(properties, fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie('tree'), { maxLength: 3 })))
      .map(([style, children]) => `<div class="n" style="${style.join(';')}">${children.join('')}</div>`),
  }));
  // A value is drawn as that many letters of one width, so that the page can measure what the browser has counted.
  const head = `<style>@counter-style bars { system: symbolic; symbols: 'x' } .n::before { content: counter(n) }
    .measured .n::before { content: counter(n, bars); display: inline-block; font: 10px monospace } .n { white-space: nowrap }</style>`;
  const measure = `document.body.className = 'measured';
    const widthOf = (each) => parseFloat(getComputedStyle(each, '::before').width);
    const counts = [...document.querySelectorAll('.n')].map((each) => Math.round(widthOf(each) / widthOf(unit)));
    document.body.className = ''; document.body.append(counts.join(' '));`;
  const documents = fc.sample(fc.array(tree, { minLength: 1, maxLength: 4 }), { seed: 25, numRuns: 60 });
  const sections = documents.map((trees) => `<section style="counter-reset:n 1">${trees.join('')}</section>`);
  const reading = await readingOf(
    `${head}<div class="n" id="unit" style="counter-reset:n 1"></div>${sections.join('')}${script(measure)}`,
  );
  const lines = reading.split('\n');
  expect(lines.length).toBeGreaterThan(150);
  expect(lines.slice(0, -1).join(' ')).toBe(lines.at(-1));
});

describeCases('text that is hidden by its color or its place, and text that only seems so', '', [
  ['a <span style="color:#fff">no</span><span style="color:#fdfdfd">no</span>', 'a'],
  ['<p style="background:#123;color:#123">no <b style="color:#fff">b</b></p>', 'b'],
  ['<p style="background:oklch(0.5 0.1 200)"><span style="color:oklch(0.5 0.1 200)">no</span>c</p>', 'c'],
  ['<div style="color:#fff">no <button>Buy</button></div>', '[button "Buy"]'],
  ['<span style="text-indent:-9999px">Tea</span><p style="text-indent:-9999px"><b>no</b><br>Milk</p>', 'Tea\n\nMilk'],
  ['<span style="content-visibility:hidden">a</span> <span style="display:contents;opacity:0">b</span>', 'a b'],
  ['<svg height="20" style="color:transparent"><text y="15">May</text><text y="15" fill="none">no</text></svg>', 'May'],
  ['<div style="color:#fff"><q>no</q><math><mn>1</mn></math><ol><li><input></ol></div>', '- [textbox]'],
  ['<span style="position:absolute;left:-9999px;right:0">no</span>', ''],
  ['<div style="height:0;overflow:hidden"><input type="checkbox" aria-label="On"></div>', '[checkbox "On" unseen]'],
  ['<span style="background:#123;color:#123"><div>Sencha</div></span>', 'Sencha'],
  [
    '<div style="display:contents;background:#123;color:#fff">no</div><span style="text-indent:-9999px;color:#fff">no</span>',
    '',
  ],
  ['<p style="color:#0001">faint</p><p style="color:#00000003">no</p>', 'faint'],
  ['<p style="background:#0008;color:#fff">on a veil</p>', 'on a veil'],
  ['<p style="background:linear-gradient(red,blue)"><b style="color:#fff">on a gradient</b></p>', 'on a gradient'],
  ['<p style="color:#fff;text-shadow:0 0 2px #000">with a shadow</p>', 'with a shadow'],
  [
    `<img src="${PIXEL}" alt="" width="90" height="30" style="position:absolute;pointer-events:none"><span style="position:relative;color:#fff">on a picture</span>`,
    'on a picture',
  ],
  [
    '<style>.hero::before { content: ""; position: absolute; inset: 0; background: #000; z-index: -1 }</style><p class="hero" style="position:relative"><b style="color:#fff">on a pseudo-element</b></p>',
    'on a pseudo-element',
  ],
  [
    '<p style="background:#000;height:2px;margin-bottom:40px"><b style="position:relative;top:9px">outside its box</b></p>',
    'outside its box',
  ],
  [
    '<p style="background:linear-gradient(red,blue);background-clip:text;color:transparent"><b>filled</b></p>',
    'filled',
  ],
  ['<svg height="20" style="color:#fff"><text y="15">by its fill</text></svg>', 'by its fill'],
]);

test('white text stays where the browser paints the page dark, and in a frame', async () => {
  expect(await readingOf('<meta name="color-scheme" content="dark">Night')).toBe('Night');
  expect(await readingOf(`<body bgcolor="black"><iframe srcdoc="<p style='color:#fff'>Framed"></iframe>`)).toBe(
    'Framed',
  );
});

describeCases(
  'controls and icons with no name',
  '<style>i, b { display: inline-block; width: 16px; height: 16px }</style>',
  [
    ['<button data-tooltip="New blend"><i class="fa fa-plus"></i></button>', '[button guess="New blend"]'],
    ['<span data-bs-original-title="Locked"><button disabled></button></span>', '[button guess="Locked" disabled]'],
    ['<button><i class="fa-solid fa-trash-can fa-2x"></i></button>', '[button guess="trash-can"]'],
    ['<button class="btn icon-only icon-edit"></button>', '[button guess="edit"]'],
    ['<button><i class="large cog icon"></i></button>', '[button guess="cog"]'],
    ['<button><svg width="9" height="9"><use href="#icon-star"/></svg></button>', '[button guess="star"]'],
    ['<button><svg width="9" height="9" data-testid="ShareIcon"></svg></button>', '[button guess="ShareIcon"]'],
    ['<b class="btn-close" onclick="0"></b>', '[generic guess="btn-close"]'],
    ['<input name="city"> <input id=":r1:">', '[textbox guess="city"] [textbox]'],
    ['<button aria-label="Add"><i class="fa fa-plus"></i></button>', '[button "Add"]'],
    [
      '<i class="fa fa-times"></i> Milk <i class="fa fa-mug"></i> <b title="Unread"></b>',
      '![icon guess="times"] Milk ![icon "Unread"]',
    ],
    ['<svg width="9" height="9"><title>Passed</title><path d="M0 0h9v9z"/></svg>', '![Passed]'],
  ],
);

describeCases('native controls and pictures', '', [
  ['<input type="range" aria-label="Heat" max="10" value="4">', '[slider "Heat" value="4" min=0 max=10]'],
  ['<input type="number" aria-label="Tins" min="1">', '[spinbutton "Tins" min=1]'],
  ['<input type="file" multiple aria-label="Files">', '[button "Files" type=file multiple]'],
  [
    '<input list="teas" aria-label="Tea"><datalist id="teas"><option value="Assam"><option>Keemun</datalist>',
    '[combobox "Tea" suggestions: "Assam", "Keemun"]',
  ],
  ['<progress aria-label="Upload" value="3" max="8"></progress>', '![progressbar "Upload" value="3 of 8"]'],
  ['<progress></progress> <meter value="0.6"></meter>', '![progressbar busy] ![meter value="0.6 of 1"]'],
  ['<details>no</details>', '[button "Details" collapsed]'],
  ['<button popovertarget="p">Help</button><p popover id="p">no</p>', '[button "Help" collapsed]'],
  [
    `<img src="${PIXEL}" alt="Map" usemap="#m" width="40" height="40"><map name="m"><area href="#n" alt="North" coords="0,0,40,20"></map>`,
    '![Map] [link "North"]',
  ],
  ['<object data="data:,x" type="no/such">Fallback</object>', 'Fallback'],
  ['<canvas aria-label="Sales" width="300" height="100"></canvas>', '![canvas "Sales" 300x100]'],
  ['<canvas onclick="0" width="300" height="100"></canvas>', '![canvas 300x100]'],
  ['<video width="320" height="180"></video>', '![video 320x180 paused]'],
  ['<svg width="200" height="90"><rect width="9" height="40"/><text y="80">May</text></svg>', '![graphic 200x90] May'],
  [`<img src="${PIXEL}" width="300" height="200"><img src="${PIXEL}" width="16" height="16">`, '![image 300x200]'],
]);

const STATES = `<style>.tabs .active { font-weight: bold } .alert-warning { background: #fff3cd } .error { background: #f8d7da }
  .diff_in { background: #cfc } .diff_out { background: #fcc } wbr { display: inline-block } .bar { background: teal; height: 9px }</style>`;
describeCases('what only a class and its style say', STATES, [
  [
    '<ul class="tabs"><li><a href="#">A</a><li class="active"><a href="#">B</a></ul>',
    '- [link "A"]\n- [link "B" looks-current]',
  ],
  ['<a href="#" class="user active">Ana</a> <a href="#">today</a>', '[link "Ana"] [link "today"]'],
  ['<a href="#" class="disabled">Next</a>', '[link "Next" looks-disabled]'],
  ['<button><i class="glyphicon glyphicon-unchecked"></i> Stacked</button>', '[button "Stacked" icon="unchecked"]'],
  [
    '<p class="alert-warning">Disk <b>full</b> </p><p class="error">Down</p><p class="success">Plain</p>',
    'Disk full (yellow)\n\nDown (red)\n\nPlain',
  ],
  ['<span class="diff_in">Monday</span> <span class="diff_out">Friday</span>', '++Monday++ ~~Friday~~'],
  [`<div style="width:200px">${'<div class="bar" style="width:40%"></div>'.repeat(6)}</div>`, '![graphic 200x54]'],
  ['Yes<blockquote>Once<blockquote>Why?</blockquote></blockquote>', 'Yes\n> Once\n> > Why?'],
  [
    '<table role="region"><tr><th class="sortable desc">A<th><a class="sort desc" href="#">B</a><tr><td><h2>1</h2><td><i class="fa fa-mug">\uf0f4</i></table>',
    '| A | [link "B"] (looks sorted descending) |\n| --- | --- |\n| 1 | ![icon guess="mug"] |',
  ],
  [
    '<div style="display:flex;flex-direction:row-reverse;gap:9px"><sup>2</sup><b class="diff_in">new</b></div>',
    '++new++\n^{2}',
  ],
  ['<ul style="cursor:pointer"><li>Assam<li>Keemun</ul>', '[list]\n- Assam\n- Keemun'],
  [
    '<a href="#" style="float:right">Edit</a><h3 style="margin:0">Notes</h3><p>Hot</p>',
    '### Notes\n[link "Edit"]\n\nHot',
  ],
  ['a_long_<wbr>name_that_may_break', 'a_long_name_that_may_break'],
  ['<h2>API <pre>2.1</pre></h2>', '## API `2.1`'],
  [
    '<div role="menuitem"> <button>Reply</button> </div><div role="treeitem" aria-selected="true"><a href="#">Inbox</a></div>',
    '[button "Reply"]\n[treeitem "Inbox" selected]',
  ],
  [
    '<div role="treeitem" aria-label="Tea">Tea<div role="group"><div role="treeitem">Green</div></div></div>',
    '[treeitem "Tea"] Tea\n  [treeitem "Green"]',
  ],
  [
    `<div style="position:absolute;left:-9999px">${'<button>:-)</button>'.repeat(30)}</div>`,
    '[button ":-)" unseen] … 28 more unseen … [button ":-)" unseen]',
  ],
]);

test('a step on a page with a canvas does not say that nothing has changed', async () => {
  await agent.visit(
    `<canvas id="it"></canvas><button onclick="it.getContext('2d').fillRect(0, 0, 9, 9)">Draw</button>`,
  );
  expect(await agent.read()).toMatch(/^\(What a canvas.* is not read: see webmcp_screenshot\.\)/);
  expect(await agent.act(click('Draw'))).toContain('these parts could not be compared: (What a canvas');
});

test('a step takes a name as the reading shows it, as the DOM has it, or as it was guessed', async () => {
  await agent.visit(`${DRAWN}<p id="log"></p><body onclick="log.append(event.target.closest('button').value)">
    <button value="a">Buy <s>48</s> 36</button><button value="b" class="owed">5</button><button value="c" class="icon-trash"></button>`);
  const targets = ['Buy ~~48~~ 36', 'Buy 48 36', '-5', '5', 'trash', 'button ""'];
  expect(await agent.act(...targets.map(click))).toContain('aabbcc');
});

test('a query, a wait and a target take text with its marks or without them', async () => {
  await agent.visit(`${DRAWN}<p>H<sub>2</sub>O is <s>hot</s> now</p><p id="log"></p><button class="icon-trash" onclick="log.append('no')"></button>
    <ul onclick="log.append(event.target.value ?? '')"><li class="out">Sencha<li><s>Assam</s> <button value="a">Buy</button><li>Keemun <button value="k">Buy</button></ul>
    <button onclick="log.append('t')">Trash</button>`);
  for (const query of ['h2o is hot now', 'H_{2}O'])
    expect(await agent.read({ query })).toContain('H_{2}O is ~~hot~~ now');
  const steps = [
    wait('SOLD "OUT"'),
    click('H_{2}O is ~~hot~~ now'),
    click('"Buy" in "~~Assam~~"'),
    click('"Buy" in "Assam"'),
    click('trash'),
  ];
  expect(await agent.act(...steps)).toMatch(/^aat$/m);
});

test('the links of an image map, and a summary that the browser draws, take clicks', async () => {
  await agent.visit(`<details>Inside</details><div style="height:2000px"></div><img src="${PIXEL}" alt="Map" usemap="#m" width="80" height="80">
    <map name="m" onclick="this.after(event.target.alt); return false"><area href="#" alt="North" coords="0,0,80,20"><area href="#" alt="Lake" shape="circle" coords="60,60,9"></map>`);
  expect(await agent.act(click('Lake'), click('North'), click('Details'))).toMatch(/Inside.*NorthLake/s);
});

test('many like controls take one line, and one that differs is shown', async () => {
  const cell = (n) => `<input type="checkbox" data-testid="seat-${n}" ${n === 200 ? 'checked' : ''}>`;
  await agent.visit(`${Array.from({ length: 300 }, (_, n) => cell(n)).join('')}<button>Book</button>`);
  expect(plain(await agent.read())).toBe(
    '[checkbox guess="seat-0"] … 198 more like it … [checkbox guess="seat-199"] [checkbox guess="seat-200" checked] ' +
      '[checkbox guess="seat-201"] … 97 more like it … [checkbox guess="seat-299"] [button "Book"]',
  );
  const seat = referenceOf(await agent.read({ query: 'seat-77' }), 'checkbox guess="seat-77"');
  expect(plain(await agent.act(click(seat)))).toContain('[checkbox guess="seat-77" checked]');
});

test('sections that appear on scrolling are read, and marked until they do', async () => {
  await agent.visit(`<style>section { opacity: 0; transition: opacity .05s } .in { opacity: 1 !important }</style>
    <div style="height:2500px">Welcome</div><section><h2>Prices</h2></section><section>£17 <button>Join</button></section>
    <div class="wow" style="visibility:hidden"><p>Hours</p><p style="position:absolute">no</p></div>
    <p>Between</p><p style="opacity:0;height:50px">Plain</p><p role="status" style="opacity:0;transition:opacity 1s">no</p>
    <p style="content-visibility:auto">Lazy</p>
    ${script(`const observer = new IntersectionObserver((all) => all.forEach((each) => each.target.classList.toggle('in', each.isIntersecting)));
      for (const each of document.querySelectorAll('section, [style^=opacity]:not([role])')) observer.observe(each);`)}`);
  const reading = await agent.read();
  expect(
    plain(reading)
      .replace(/e\d+\./, 'it.')
      .split('\n')
      .filter(Boolean),
  ).toEqual([
    'Welcome',
    '(Not shown yet, and may appear on scrolling:)',
    '## Prices',
    '£17 [button "Join" unseen]',
    'Hours',
    '(End of that part.)',
    'Between',
    '(Invisible text has its place here. It may appear if you scroll to it.)',
    'Lazy',
  ]);
  const answer = await agent.act(scroll(/scroll to (e\d+)/.exec(reading)[1]), wait('Plain'));
  expect(plain(answer)).toContain('£17 [button "Join"]');
});

test('a reading names the elements whose text has the color of its background, and leaves that text out', async () => {
  const card = '<div class="card"><h2>Porto</h2><p class="when">Secret date</p></div>';
  await agent.visit(`<style>.card { background: #fff } .when { color: #fdfdfd }</style>${card}${card}`);
  const reading = await agent.read();
  expect(reading).toMatch(
    /^\(Text in the color of its background can't be seen, and is left out: e\d+ p.when; and 1 more.\)/,
  );
  expect(reading).not.toContain('Secret');
});

test('a menu that waits beyond the right edge is unseen, unless a scroller reaches it', async () => {
  const panel = (overflow, name) => `<div style="position:relative;height:100vh;overflow:${overflow}">
    <nav style="position:absolute;right:-250px;width:250px;height:100%"><a href="/">${name}</a></nav></div>`;
  await agent.visit(`<body style="margin:0">${panel('hidden', 'Closed')}${panel('auto', 'Reachable')}`);
  expect(await agent.read()).toMatch(/link "Closed" unseen\][\s\S]*link "Reachable"\]/);
});
