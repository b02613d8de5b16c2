// Double and right clicks, modifier keys, drags, and files that are dropped.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseModifiers } from '../../src/core/modifiers.js';
import { scratchFolder } from '../apps/playground/support.js';
import { withLimits } from '../support/limits.js';
import { script } from '../support/pages.js';
import { click, drag, plain, sharedAgent, upload, wait } from './steps.js';

const folder = scratchFolder();
for (const name of ['a.txt', 'b.txt']) writeFileSync(join(folder, name), `text of ${name}`);
const agent = sharedAgent(['--allow-upload', folder], {
  reusesTab: true,
  env: withLimits({ MAX_TARGET_WAIT_MS: 500 }),
});

const SAY = script(
  `const say = (text) => document.body.append(Object.assign(document.createElement('div'), { textContent: text }));`,
);
const visit = (html) => agent.visit(`${SAY}<body style="margin:0">${html}`);
const doubleClick = (target, value) => ({ do: 'double_click', target, value });
const rightClick = (target, value) => ({ do: 'right_click', target, value });

describe('modifier keys', () => {
  const keysOf = (value) => parseModifiers(value).map(({ key }) => key);

  test('are parsed in any order and case, and a value that names none is ignored', () => {
    fc.assert(
      fc.property(fc.shuffledSubarray(['Control', 'Shift', 'Alt', 'Meta']), fc.boolean(), (names, isLoose) => {
        expect(keysOf(isLoose ? names.join(' + ').toLowerCase() : names.join('+'))).toEqual(names);
      }),
    );
    expect(['Save', 'true', 'C++', '+', 'Shift report', 'constructor'].flatMap(keysOf)).toEqual([]);
    expect(() => parseModifiers('Control+Shfit')).toThrow('can hold only');
  });

  test('are down during their click, and only then', async () => {
    await visit(`<button onclick="say([event.ctrlKey, event.shiftKey, event.altKey, ...down].join())">Go</button>
      ${script('const down = new Set(); onkeydown = ({ key }) => { down.add(key) }; onkeyup = ({ key }) => { down.delete(key) };')}`);
    expect(await agent.act(click('Go', 'ctrl'), click('Go', 'Shift+Alt'), click('Go', 'Go'))).toContain(
      'true,false,false,Control\nfalse,true,true,Shift,Alt\nfalse,false,false',
    );
  });

  test('open a link in a new tab, which the answer tells', async () => {
    const url = agent.site.page('Menu');
    await visit(`<a href="${url}">Teas</a>`);
    expect(await agent.act(click('Teas', 'ControlOrMeta'))).toContain('That opens a new tab');
    await expect.poll(agent.pages).toContainEqual(expect.objectContaining({ url }));
  });
});

describe('a double click', () => {
  test('arrives also where the first click renders the element anew, or draws a frame over it', async () => {
    await visit(`<p>Plain</p><p onclick="event.detail === 1 && this.replaceWith(this.cloneNode(true))">Redrawn</p>
      <p style="position:relative" onclick="lastChild.hidden = false">Framed<span hidden style="position:absolute;inset:0"></span></p>
      ${script(`ondblclick = ({ target, isTrusted }) => say(isTrusted + ' ' + target.closest('p').textContent)`)}`);
    expect(await agent.act(doubleClick('Plain'), doubleClick('Redrawn'), doubleClick('Framed'))).toContain(
      'true Plain\ntrue Redrawn\ntrue Framed',
    );
  });

  test.each([
    ['removes its row', 'this.parentNode.remove()'],
    ['gives its row the next item', `this.previousSibling.data = 'Keemun '; list.lastChild.remove()`],
  ])('does not go on to another item when the first click %s', async (_, remove) => {
    const row = (tea) =>
      `<li>${tea} <button onclick="say('Gone: ' + previousSibling.data); ${remove}">Remove</button></li>`;
    await visit(`<ul id="list">${row('Assam')}${row('Keemun')}</ul>`);
    const answer = await agent.failure(doubleClick('button "Remove" in "Assam"'));
    expect(answer).toContain('got one click');
    expect((await agent.read()).match(/Gone: \w+/g)).toEqual(['Gone: Assam']);
  });
});

test("a right click opens the page's menu, chooses nothing in it, and never opens the browser's", async () => {
  await visit(`<p oncontextmenu="if (!event.defaultPrevented) menu.hidden = false; return false">notes.txt</p><p>Bare</p>
    <p oncontextmenu="event.stopPropagation()">Stopped</p><button onclick="say('prevented ' + events.map((each) => each.defaultPrevented))">Tell</button>
    <div id="menu" hidden role="menuitem" style="position:absolute;inset:0" onpointerup="say('chosen')">Rename</div>
    ${script(`const events = []; addEventListener('contextmenu', (event) => events.push(event), true)`)}`);
  const bare = await agent.act(rightClick('Bare'), rightClick('Stopped'), click('Tell'));
  expect(bare).toMatch(/Step 1: The page has no context menu of its own.*kept closed.*\nStep 2: .*kept closed/);
  expect(bare).toContain('prevented true,true');
  const own = plain(await agent.act(rightClick('notes.txt')));
  expect(own).toContain('[menuitem "Rename"]');
  expect(own).not.toMatch(/no context menu|chosen/);
});

test('no kind of click sends a form that awaits the person', async () => {
  await visit(`<form toolname="book" tooldescription="d"><button onpointerdown="say('heard')">Send</button></form>`);
  for (const step of [doubleClick('Send'), rightClick('Send'), click('Send', 'Control'), click('css=button')])
    expect(await agent.failure(step)).toContain('The form "book" awaits the person');
  expect(await agent.read()).not.toContain('heard');
});

describe('a drag', () => {
  test('between points is a straight line, with moves in several animation frames', async () => {
    await visit(
      `<canvas width="400" height="300"></canvas>${script(`let path;
      onpointerdown = ({ x, y }) => { path = [[x, y]] };
      onpointermove = ({ x, y }) => { path?.push([x, y]) };
      onpointerup = ({ x, y }) => say([path[0], x, y, path.every(([x]) => x === 100), new Set(path.map(String)).size > 5].join(' '));`)}`,
    );
    expect(await agent.act(drag('at 100,20', 'at 100,220'))).toContain('100,20 100 220 true true');
  });

  test('holds the button still for a list that wants that first', async () => {
    await visit(
      `<p style="user-select:none">Card</p><p onpointerup="say('moved ' + isLifted)">Done</p>${script(`let timer, isLifted = false;
      onpointerdown = () => { timer = setTimeout(() => { isLifted = true }, 300) };
      onpointermove = () => clearTimeout(timer);`)}`,
    );
    expect(await agent.act(drag('Card', 'Done'))).toContain('moved true');
  });
});

describe('an upload to a drop zone', () => {
  const TAKE = script(`async function take(event) {
    event.preventDefault();
    say('got ' + event.isTrusted + ' ' + await Promise.all([...event.dataTransfer.files].map((file) => file.text())));
  }`);
  const ZONE = 'style="padding:20px" ondragover="return false"';

  test('gives it real files, also through an overlay and after a click that opened no chooser', async () => {
    await visit(`${TAKE}<div ${ZONE} ondrop="take(event)">Plain</div>
      <div role="button" ${ZONE} ondrop="take(event)">Clickable</div><div ondragenter="over.hidden = false">Behind</div>
      <div id="over" hidden style="position:fixed;inset:0" ondragover="return false" ondrop="hidden = true; take(event)"></div>`);
    await agent.act(upload('Plain', 'a.txt\nb.txt'), wait('got true text of a.txt,text of b.txt'));
    expect(await agent.act(upload('Clickable', 'b.txt'), wait('got true text of b.txt'))).toContain(
      'so the files were dropped',
    );
    await agent.act(upload('Behind', 'b.txt\na.txt'), wait('got true text of b.txt,text of a.txt'));
    expect(await agent.failure(upload('Plain', '../a.txt'))).toContain('in the folders of --allow-upload');
  });

  test('fails where nothing takes the drop, and the browser does not open the file', async () => {
    const { url } = await visit(`<p ondragleave="say('left')">Text</p><div ${ZONE}>Half</div>`);
    expect(await agent.failure(upload('Text', 'a.txt'))).toMatch(/It takes no dropped files either[\s\S]*left/);
    expect(await agent.failure(upload('Half', 'a.txt'))).toContain('did not take them');
    expect((await agent.pages()).map((page) => page.url)).toEqual([url]);
  });

  test('tells a page that takes drops anywhere from one that discards them', async () => {
    await visit(`<p>Anywhere</p>${script('ondragover = ondrop = () => false')}`);
    expect(await agent.failure(upload('Anywhere', 'a.txt'))).toContain('probably discarded');
    await visit(`${TAKE}<p>Anywhere</p>${script('ondragover = () => false; ondrop = take')}`);
    expect(await agent.act(upload('Anywhere', 'a.txt'))).toContain('got true text of a.txt');
  });
});
