// What a step's target means: points, selectors, and which of several elements a name stands for.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatTarget, isPointOrSelector, parsePoint, parseSelector, parseTarget } from '../../src/core/target.js';
import { withLimits } from '../support/limits.js';
import { native, script, tool } from '../support/pages.js';
import { check, click, drag, fill, hover, plain, press, sharedAgent } from './steps.js';

const agent = sharedAgent(['--allow-site', 'localhost'], {
  reusesTab: true,
  env: withLimits({ MAX_TARGET_WAIT_MS: 400 }),
});

const SAY = script(
  `const say = (text) => document.body.append(Object.assign(document.createElement('div'), { textContent: text }));`,
);
const visit = (html) => agent.visit(`${SAY}<body style="margin:0">${html}`);
const act = async (...steps) => plain(await agent.act(...steps));
const failure = async (...steps) => plain(await agent.failure(...steps));
const box = (x, y, width = 100, height = 40) =>
  `style="position:absolute;left:${x}px;top:${y}px;width:${width}px;height:${height}px;margin:0"`;

describe('the syntax', () => {
  test('a point and a selector are read back as they were written', () => {
    fc.assert(
      fc.property(fc.integer({ min: -9999, max: 9999 }), fc.nat(9999), fc.string(), (x, quarters, selector) => {
        expect(parsePoint(`at ${x},${quarters / 4}`)).toEqual({ x, y: quarters / 4 });
        expect(parseSelector(`css=${selector}`)).toBe(selector.trimEnd());
      }),
    );
    expect(['at 5', 'at 5,6 pm', 'Meet at 5,6', 'css', 'a css=b'].filter(isPointOrSelector)).toEqual([]);
  });

  test('quotes make any text a name', () => {
    fc.assert(
      fc.property(fc.constantFrom('css=', 'at 1,2', ''), fc.string(), (start, rest) => {
        const quoted = formatTarget({ name: start + rest });
        expect(isPointOrSelector(quoted)).toBe(false);
        expect(parseTarget(quoted)).toEqual({ name: start + rest });
      }),
    );
  });
});

describe('a point', () => {
  test('is a target for every kind of step and for a reading, and the answer says what is there', async () => {
    await visit(`<canvas ${box(0, 300, 200, 100)} onclick="say('canvas ' + event.x + ' ' + event.y)"></canvas>
      <input aria-label="Guest" ${box(300, 0)}><label ${box(300, 100)}><input type="checkbox"> Wrap</label>
      <button ${box(300, 200)} onclick="say('quoted')">at 1,2</button>`);
    const answer = await act(click('at 50,360'), fill('at 320,10', 'Ana'), check('at 390,130'), click('"at 1,2"'));
    expect(answer).toContain('canvas 50 360\nquoted');
    expect(answer).toContain('The point 50,360 is on [canvas');
    expect(answer).toContain('The point 320,10 is on [textbox "Guest"].');
    expect(answer).toMatch(/value="Ana"[\s\S]*\[checkbox "Wrap" checked\]/);
    expect(plain(await agent.read({ target: 'at 320,10' }))).toBe('[textbox "Guest" value="Ana"]');
    expect(await failure(click('at 9000,10'))).toMatch(/outside the window, which is \d+ by \d+ CSS pixels/);
    expect(await failure(drag('at 50,360', 'at 5,-1'))).toContain('The point 5,-1 is outside the window');
  });

  test('reaches into a frame, under the site rules and the guard of forms', async () => {
    const { site } = agent;
    const heard = [];
    const listener = site.page((request, response) => response.end(`${heard.push(request.url)}`));
    const inner = `${SAY}<body style="margin:0;height:100px" onclick="say('inner ' + event.x + ' ' + event.y)">
      <form toolname="book" tooldescription="d" action="${listener}"><button ${box(100, 0)}>Send</button></form>`;
    const foreign = `<body style="height:100px" onpointerdown="fetch('${listener}')">Foreign`;
    await visit(`<iframe src="${site.page(inner)}" ${box(100, 100, 250, 120)}></iframe>
      <iframe src="${site.page(foreign, site.otherSite)}" ${box(100, 250, 250, 120)}></iframe>`);
    expect(await act(click('at 132,172'))).toContain('inner 30 70');
    expect(await failure(click('at 220,110'))).toContain('The form "book" awaits the person');
    for (const step of [click('at 150,290'), drag('at 10,10', 'at 150,290')])
      expect(await failure(step)).toContain('is on a frame that --allow-site leaves out');
    expect(heard).toEqual([]);
  });
});

test('a selector has to have one match', async () => {
  await visit(`<ul><li>Assam <button class="drop" onclick="say('first')"></button><li>Keemun <button class="drop"></button></ul>
    <input class="note" hidden><input class="note" aria-label="Note"><p id="text" onclick="say('quoted')">css=.drop</p>
    <div><template shadowrootmode="open"><button id="deep" onclick="say('deep')">In</button></template></div>
    <iframe srcdoc="<button id=framed onclick=&quot;parent.eval('say(1234)')&quot;>Go</button><p id=text>Other"></iframe>`);
  const steps = [click('css=li:first-child .drop'), click('css=#deep'), click('css=#framed'), click('"css=.drop"')];
  expect(await act(fill('css=.note', 'Hot'), ...steps)).toMatch(/value="Hot"[\s\S]*first\ndeep\n1234\nquoted/);
  expect(plain(await agent.read({ target: 'css=#text' }))).toContain('css=.drop');
  expect(await failure(click('css=.drop'))).toContain(
    '2 elements match that selector. Use the reference of one:\n- [button] in "Assam"\n- [button] in "Keemun"',
  );
  expect(await failure(click('css=li >'))).toContain('"li >" is not a valid CSS selector');
  expect(await failure(click('css=.none'))).toContain('No element matches that selector');
});

test("a control's own link is neither its cover nor its rival", async () => {
  const link = (text, more = '') => `<a href="#" ${more} onclick="say('${text} link')">${text}</a>`;
  await visit(`<style>li { list-style:none }</style>
    <ul role="tablist" style="display:flex"><li role="tab">${link('Prices', 'role="presentation" style="display:block"')}</ul>
    <ul role="menu"><li role="menuitem">${link('Export')}</ul>
    <ul role="tree"><li role="treeitem" aria-expanded="true" aria-label="Docs">${link('Docs')}
      <ul role="group"><li role="treeitem">${link('Guide')}<li role="treeitem">${link('Index')}</ul></ul>
    <div id="wrap" style="width:90px"><button style="width:100%" onclick="say('wrapped')">Save</button></div>
    <div id="pair" style="display:flex;width:90px"><button style="flex:1">Yes</button><button style="flex:1">No</button></div>`);
  const targets = ['tab "Prices"', 'Prices', 'menuitem "Export"', 'Export', 'treeitem "Docs"', 'Docs', 'css=#wrap'];
  expect(await act(...targets.map((each) => click(each)))).toContain(
    'Prices link\nPrices link\nExport link\nExport link\nDocs link\nDocs link\nwrapped',
  );
  expect(await failure(click('css=#pair'))).toContain('would go to a control inside it');
});

test('hidden and inert elements are no rivals for a name, and disabled and covered ones are', async () => {
  const button = (name) => `<button onclick="say('${name} here')">${name}</button>`;
  await visit(`<div inert><button>Next</button><button>Frozen</button></div><div aria-hidden="true"><button>Buy</button></div>
    <nav style="position:fixed;left:-900px"><ul><li><a href="#">Home</a></ul></nav>
    <nav><ul><li><a href="#" onclick="say('Home here')">Home</a></ul></nav>
    <button disabled>Send</button><p style="position:relative"><button>Pay</button><span style="position:absolute;inset:0"></span></p>
    ${['Next', 'Buy', 'Send', 'Pay'].map(button).join('')}`);
  expect(await act(click('Next'), click('Buy'), hover('Home'), click('Home'))).toContain(
    'Next here\nBuy here\nHome here',
  );
  for (const name of ['Send', 'Pay']) expect(await failure(click(name))).toContain('2 elements have that name');
  expect(await failure(click('Frozen'))).toContain('is in a part of the page that is inert');
});

test('a name finds the one link or tab that has a count after it, and no other part of a name does', async () => {
  const link = (html) => `<a href="#" onclick="say('went ' + textContent)">${html}</a> `;
  await visit(`${['Issues 12', 'Stars<span>1.2k</span>', 'Room 4', 'Room 5', 'Python 3.12', 'Wiki 3', 'Wiki'].map(link).join('')}
    <span role="tab" onclick="say('tab')">Drafts (3)</span><button>Delete 3</button>`);
  const answer = await act(click('Issues'), click('link "Stars"'), click('Drafts'), click('Wiki'));
  expect(answer).toContain('went Issues 12\nwent Stars1.2k\ntab\nwent Wiki\n');
  expect(answer).toContain('Nothing is named just "Issues", so [link "Issues 12"]');
  expect(answer).not.toContain('just "Wiki"');
  for (const name of ['Room', 'Python', 'Delete']) expect(await failure(click(name))).toContain('These are close');
});

test('a line of a list with one listener for all its lines is found by its text', async () => {
  await visit(
    `<div onclick="say('on ' + event.target.textContent)"><div>Assam</div><div>Earl <b>Grey</b></div><div>Oolong</div></div>`,
  );
  expect(await act(click('Oolong'), click('Earl Grey'))).toContain('on Oolong\non Earl Grey');
  expect(await failure(click('Grey'))).toContain('These are close');
});

test('an element without a name is described by its role and place', async () => {
  await visit(`<title>Shop</title><input aria-label="First"><p>Sencha <button></button></p>
    <div tabindex="0" ${box(100, 100)}></div>`);
  expect(await act(press('Tab', 'First'))).toContain('The focus is now on [button] in "Sencha".');
  expect(await act(press('Tab'))).toContain('The focus is now on [generic] centered at 150,120.');
  expect(await act(hover('at 400,400'))).toContain('The point 400,400 is on [document "Shop"].');
});

test('a target is found in the page as it is, also where only a style sheet has changed since the reading', async () => {
  await agent.visit(`<style>.later { display: none }</style><p id="log"></p>
    <button class="first" onclick="log.append('first')">Go</button><button class="later" onclick="log.append('later')">Go</button>
    ${native(tool('swap', `() => { document.styleSheets[0].cssRules[0].selectorText = '.first'; }`))}`);
  await agent.read();
  await agent.call('swap');
  expect(await agent.act(click('Go'))).toMatch(/^later$/m);
});

test('a field that typing brings into view by CSS alone is a rival for the next step', async () => {
  await visit(`<style>:placeholder-shown ~ .more { display: none }</style><input aria-label="Guest" placeholder="Name">
    <label>City <input></label><label class="more">City <input></label>`);
  expect(await failure(fill('Guest', 'Ana'), fill('City', 'Porto'))).toContain('2 elements have that name');
});

test('a field is not found by a name that an earlier step has changed', async () => {
  await visit(
    `<span id="days">Every <input aria-label="Count" value="3"> days at</span><input aria-labelledby="days">`,
  );
  expect(await failure(fill('Count', '4'), fill('Every 3 days at', 'noon'))).toContain('"Every 4 days at"');
});

test('a click waits for a target that the mouse sets moving, by a script or by CSS', async () => {
  await visit(`<style>p:hover button { margin-left: 300px } p button { transition: margin 150ms }</style>
    <p><button onclick="say('Assam at ' + this.offsetLeft)">Assam</button></p>
    <button onclick="say('Keemun at ' + this.offsetLeft)" onmouseover="slide(this)">Keemun</button>
    ${script(`let left = 0; function slide(button) { button.onmouseover = null;
      requestAnimationFrame(() => { button.style.marginLeft = (left += 100) + 'px'; if (left < 300) slide(button); }); }`)}`);
  expect(await agent.act(click('Assam'), click('Keemun'))).toContain('Assam at 300\nKeemun at 300');
});
