// A step never lands on another item than the one that was meant, whenever the page swaps its rows.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../apps/playground/support.js';
import { script } from '../support/pages.js';
import { reactBundle } from '../support/react-bundle.js';
import { check, click, drag, fill, plain, press, referenceOf, select, sharedAgent, upload } from './steps.js';

const folder = scratchFolder();
writeFileSync(join(folder, 'photo.txt'), 'photo');
const agent = sharedAgent(['--allow-upload', folder], { reusesTab: true });

const app = reactBundle('test/automation/fixtures/index-list.tsx');

/** Sencha is the first row, and Oolong takes its place when the list is reversed. */
async function openList(query) {
  agent.site.routes.set('/list.js', app);
  const setQuery = script(`history.replaceState(null, '', '?${query}')`);
  await agent.visit(`${setQuery}<div id="root"></div><script src="/list.js"></script>`);
  return agent.read();
}
const effects = async () => [...new Set((await agent.read()).match(/(Removed|Changed|Binned|Dropped on) \w+/g))];

describe('a named target in a React list that is keyed by index', () => {
  test.each([
    ['pointerdown', click('button "Remove" in "Sencha"'), 'Removed Sencha'],
    ['pointerdown&as=cards', click('button "Remove" in "Sencha"'), 'Removed Sencha'],
    ['pointermove', click('button "Remove" near "Sencha"'), 'Removed Sencha'],
    ['pointerdown', check('"Wrap" in "Sencha"'), 'Changed Sencha'],
    ['focusin', fill('"Note" in "Sencha"', 'Hot'), 'Changed Sencha'],
    ['beforeinput', fill('"Note" in "Sencha"', 'Hot'), 'Changed Sencha'],
    ['focusin', select('"Size" in "Sencha"', 'Large'), 'Changed Sencha'],
    ['keydown', select('"Size" in "Sencha"', 'Large'), 'Changed Sencha'],
    ['keydown', press('Enter', '"Remove" in "Sencha"'), 'Removed Sencha'],
    ['input', upload('"Photo" in "Sencha"', 'photo.txt'), 'Changed Sencha'],
    ['pointerdown', drag('Sencha', 'Bin'), 'Binned Sencha'],
  ])('is found again when the rows swap at %s: %j', async (on, step, effect) => {
    await openList(`on=${on}`);
    await agent.act(step);
    expect(await effects()).toEqual([effect]);
    expect(plain(await agent.read())).not.toContain('value="Medium"');
  });

  test.each([
    ['mousedown', click('button "Remove" in "Sencha"')],
    ['pointerup', click('button "Remove" in "Sencha"')],
    ['click', check('"Wrap" in "Sencha"')],
    ['keyup', press('Space', '"Remove" in "Sencha"')],
    ['dragstart', drag('Sencha', 'Bin')],
    ['dragover', drag('Label', '"Tin" in "Sencha"')],
    ['drop', drag('Label', '"Tin" in "Sencha"')],
  ])('fails when the rows swap after the press, at %s: %j', async (on, step) => {
    await openList(`on=${on}`);
    expect(await agent.failure(step)).toContain('in the middle of the step');
    expect(await effects()).toEqual([]);
  });

  test('also holds for the next step, if that goes on in its field', async () => {
    await openList('on=keyup');
    expect(await agent.failure(fill('"Note" in "Sencha"', 'Hot'), press('s'))).toMatch(/^Step 2 .*another item/);
    expect(await effects()).toEqual(['Changed Sencha']);
  });

  test('gets no more keys once the rows have swapped under the typing', async () => {
    await openList('on=keydown');
    expect(await agent.failure(fill('"Note" in "Sencha"', 'Hot'))).toContain('in the middle of the step');
    expect(await effects()).toEqual(['Changed Sencha']);
  });
});

const SAY = script(
  `onclick = ({ target }) => target.matches('button') && (log.textContent += 'Hit ' + target.id + '.')`,
);
const once = (type, code) => script(`addEventListener('${type}', () => { ${code} }, { capture: true, once: true })`);
const visit = async (html) => {
  await agent.visit(`${html}<pre id="log"></pre>${SAY}`);
  return agent.read();
};

test.each([
  ['name', 'Archive', `a.textContent = 'Delete'; b.textContent = 'Archive'`],
  ['role', 'button "Archive"', `a.role = 'link'; b.textContent = 'Archive'`],
  ['place', '"Archive" 1 of 1', `a.textContent = 'Delete'; b.textContent = 'Archive'`],
])("a target's %s is checked at the press", async (_, target, change) => {
  await visit(`<button id="a">Archive</button> <button id="b">Delete</button>${once('pointerdown', change)}`);
  expect((await agent.act(click(target))).match(/Hit \w/g)).toEqual(['Hit b']);
});

test('a place is checked against namesakes that come elsewhere', async () => {
  const change = `c.remove(); document.body.insertAdjacentHTML('afterbegin', '<button id=d style=position:fixed;right:0>Go</button>')`;
  await visit(
    `${['a', 'b', 'c'].map((id) => `<button id="${id}">Go</button>`).join(' ')}${once('pointerdown', change)}`,
  );
  expect((await agent.act(click('"Go" 2 of 3'))).match(/Hit \w/g)).toEqual(['Hit a']);
});

describe('a reference', () => {
  test.each(['as=table', 'as=cards'])('outlasts a new count and price, and fails for a new item: %s', async (query) => {
    const remove = referenceOf(await openList(query), 'button "Remove"');
    await agent.act(click('Restock'), click(remove));
    // The answer is a new reading, which must not give the old reference a new meaning.
    const reversed = await agent.act(click('Reverse'));
    expect(reversed).not.toContain(`[${remove} `);
    expect(reversed).not.toContain('No longer shown');
    const failure = await agent.failure(click(remove));
    expect(failure).toContain('now stands for another item');
    expect(await effects()).toEqual(['Removed Sencha']);
    expect(await agent.act(click(referenceOf(failure, 'button "Remove"')))).toContain('Removed Oolong');
  });

  test('fails for every kind of step', async () => {
    const reading = await openList('');
    const of = (control) => referenceOf(reading, control);
    await agent.act(click('Reverse'));
    for (const step of [
      fill(of('textbox "Note"'), 'Hot'),
      select(of('combobox "Size"'), 'Large'),
      check(of('checkbox "Wrap"')),
      press('Enter', of('button "Remove"')),
      upload(of('button "Photo"'), 'photo.txt'),
      drag(of('generic "Sencha"'), 'Bin'),
    ])
      expect(await agent.failure(step)).toContain('now stands for another item');
    expect(await effects()).toEqual([]);
  });

  const GO = '<button id="a">Go</button>';
  const it = (text) => `<span id="it">${text}</span>`;
  const table = (...rows) => `<table>${rows.map((row) => `<tr><td>${row}`).join('')}</table>`;
  /** Changes a text after the reading, and as the pointer arrives. */
  async function changeAndClick(html, text, expectation) {
    const reading = await visit(html + once('pointermove', `it.textContent = ${JSON.stringify(text)}`));
    return expectation(click(referenceOf(reading, 'button')));
  }

  test.each([
    ['its own name', '<button id="it">Remove Sencha</button>', 'Remove Oolong'],
    ['the second cell of its row', table(`Paid<td>${it('Ana')}<td>${GO}`, 'Open<td>Ana<td>Late'), 'Ben'],
    ["an order's number", `<ul><li>${it('Order 17')} ${GO}</ul>`, 'Order 18'],
    ['the only number that tells rows apart', table(`Ana<td>${it('£40')}<td>${GO}`, 'Ana<td>£90'), '£15'],
    ['the row around its row', `<ul><li>${it('Ana')}<ul><li>Sencha ${GO}</ul><li>Cy</ul>`, 'Ben'],
    ['the text beside it', `${it('Sencha')} ${GO} <span>Assam</span> <button>Go</button>`, 'Oolong'],
    ["its dialog's question", `<dialog open><p>${it('Delete Ana?')}</p>${GO}</dialog>`, 'Delete Ben?'],
    ['the heading above it', `<div><h2>${it('Sencha')}</h2><div>${GO}</div></div>`, 'Oolong'],
  ])('fails when %s changes', async (_, html, text) => {
    const failure = await changeAndClick(html, text, agent.failure);
    expect(failure).toContain('now stands for another item');
    expect(failure).not.toContain('Hit');
  });

  test.each([
    ['a count in its name', '<button id="it">Cart (3)</button>', 'Cart (4)'],
    ['a count beside a number', table(`Order 17<td>${it('3')}<td>${GO}`, 'Order 18<td>3'), '4'],
    ['a price in the title', `<ul><li>${it('Sencha – 4,50 €')} ${GO}</ul>`, 'Sencha – 1 204,00 €'],
    ['a time', table(`Ana<td>${it('just now')}<td>${GO}`), '2 minutes ago'],
    ['a time that was "now"', table(`Ana<td>${it('now')}<td>${GO}`), '1 minute ago'],
    ['a rough time', table(`Ana<td>${it('less than a minute ago')}<td>${GO}`), 'about 1 hour ago'],
    ['an added error', table(`Ana<td>${GO}<td>${it('')}`), 'Try again'],
    ['text elsewhere', `<div><p>${it('Idle')}</p>${GO}</div>`, 'Running'],
  ])('holds when %s changes', async (_, html, text) => {
    expect(await changeAndClick(html, text, agent.act)).toContain('Hit');
  });

  test.each([
    ['<button id="a" onclick="textContent = \'Approve Ben\'">Approve Ana</button>'],
    [`<p><button id="a" onclick="textContent = 'Oolong'">Sencha</button><button>Oolong</button>`],
    [`<ul><li>${it('Sencha')} <button id="a" onclick="it.textContent = 'Oolong'">Remove</button></ul>`],
  ])('is not used twice when its own click has brought the next item: %s', async (html) => {
    const step = click(referenceOf(await visit(html), 'button'));
    expect((await agent.failure(step, step)).match(/Hit a/g)).toHaveLength(1);
  });

  test('outlasts what its own step does to its name', async () => {
    const toggle = `<button id="a" onclick="textContent = textContent == 'Play' ? 'Pause' : 'Play'">Play</button>`;
    const step = click(referenceOf(await visit(table(`Sencha<td>${toggle}`, 'Assam')), 'button'));
    await agent.act(step, step);
    expect((await agent.act(step)).match(/Hit a/g)).toHaveLength(3);
  });
});

test("a field takes its whole text when its row's title shows what is typed", async () => {
  const row = (tea) =>
    `<li><span>${tea}</span> <input aria-label="Name" oninput="previousElementSibling.textContent = value">`;
  await visit(`<ul>${row('Sencha')}${row('Assam')}</ul>`);
  expect(await agent.act(fill('"Name" in "Sencha"', 'Matcha'))).toContain('value="Matcha"');
});

test('a list that is keyed by index can still be sorted by dragging', async () => {
  const sort = `let held; onpointerdown = ({ target }) => { held = target };
    onpointerover = ({ target }) => { if (held && target.matches('li')) [held.textContent, target.textContent, held] = [target.textContent, held.textContent, target] };
    onpointerup = () => { held = undefined; log.textContent = 'Order: ' + list.innerText.split('\\n') }`;
  await visit(`<ul id="list" style="user-select:none"><li>Sencha<li>Assam<li>Oolong</ul>${script(sort)}`);
  expect(await agent.act(drag('Sencha', 'Oolong'))).toContain('Order: Assam,Oolong,Sencha');
});
