// A saved tool has all that identifies a row or a card, and fails when that is gone or no longer unique.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseSavedToolFile } from '../../../src/tools/saved/saved-file.js';
import { click, fill, plain, press, referenceOf, STILL_PAGES } from '../../automation/steps.js';
import { fileOf, filesIn, sharedSaver, takes, write } from './support.js';

const agent = sharedSaver([], STILL_PAGES);

const act = (name, thing, tag = 'button') =>
  `<${tag} ${tag === 'a' ? 'href="#"' : ''} onclick="document.body.append('Hit ${thing}.')">${name}</${tag}>`;
const table = (...rows) =>
  `<table>${rows.map((cells) => `<tr><td>${cells.join('<td>')}<td>${act('Cancel', cells.join(' '))}`).join('')}</table>`;
const card = (tea, action = act('Buy', tea)) =>
  `<div class="tile"><h3>${tea}</h3><div>Loose leaf ${action}</div></div>`;
const change = (url, html) => agent.site.routes.set(new URL(url).pathname, html);
const targetOf = (name) => agent.stored(name).steps[0].target;

async function saveFirst(html, control = 'button') {
  const { url } = await agent.visit(html);
  await agent.save('chore', url, [click(referenceOf(await agent.read(), control))]);
  return url;
}

describe('a reference is saved', () => {
  const linkRow = (state, guest) => `<li>${state} <a href="#">${guest}</a> ${act('Cancel', guest, 'a')}`;
  const group = (guest, ...teas) =>
    `<section><h2>${guest}</h2><ul>${teas.map((tea) => `<li>${tea} ${act('Cancel', tea)}`).join('')}</ul></section>`;

  test.each([
    [
      'with every text of its row, but no count or price',
      table(['Open', 'Ana', '2 left', '£4'], ['Sent', 'Ben', '2 left', '£4']),
      'button "Cancel" in "Open" and "Ana"',
    ],
    [
      'without a longer text that every row has but for its count',
      table(['Ana', '3 open issues/pull requests'], ['Ben', '12 open issues/pull requests']),
      'button "Cancel" in "Ana"',
    ],
    [
      'with a count, where rows differ in that alone',
      table(['Ana', '2'], ['Ana', '3']),
      'button "Cancel" in "Ana" and "2"',
    ],
    [
      "with its row's links",
      `<ul>${linkRow('Open', 'Ana')}${linkRow('Sent', 'Ben')}</ul>`,
      'link "Cancel" in "Open" and "Ana"',
    ],
    [
      'with the row around its row',
      group('Ana', 'Assam', 'Sencha') + group('Ben', 'Oolong'),
      'button "Cancel" in "Ana" and "Assam"',
    ],
    [
      'with its card, where no other has such a button',
      card('Assam') + card('Sencha', ''),
      'button "Buy" in "Assam" and "Loose leaf"',
    ],
    [
      "with the title of a page's only card",
      `<div><b>Assam</b> ${act('Buy', 'Assam')}</div>`,
      'button "Buy" in "Assam"',
    ],
  ])('%s', async (_, html, target) => {
    await saveFirst(html, /^\w+ "\w+"/.exec(target)[0]);
    expect(targetOf('chore')).toBe(target);
    expect(await agent.run('chore')).toMatch(/Hit (Open )?(Ana|Assam)/);
  });

  test('with a name that its row has in a field', async () => {
    const rows = (...each) =>
      `<table>${each.map(([state, guest]) => `<tr><td>${state}<td><input value="${guest}"><td>${act('Cancel', guest)}`).join('')}</table>`;
    const url = await saveFirst(rows(['Open', 'Ana'], ['Sent', 'Ben']));
    expect(targetOf('chore')).toBe('button "Cancel" in "Open" and "Ana"');
    change(url, rows(['Open', 'Ben'], ['Open', 'Ana']));
    expect(await agent.run('chore')).toContain('Hit Ana');
  });

  test('with the start of a long text', async () => {
    const [long, other] = ['First', 'Second'].map((start) => `${start} ${'and so on '.repeat(40)}`);
    const url = await saveFirst(table(['Ana', long], ['Ana', other]));
    expect(targetOf('chore')).toMatch(/^button "Cancel" in "Ana" and "First .*…"$/);
    change(url, table(['Ana', other], ['Ana', long]));
    expect(await agent.run('chore')).toContain('Hit Ana First');
  });

  test('by no order, where its row is like another in every word', async () => {
    const { url } = await agent.visit(table(['Ana'], ['Ana']));
    const refusal = await agent.refusal('chore', url, [click(referenceOf(await agent.read(), 'button'))]);
    expect(refusal).toContain('no text tells from another');
    expect(refusal).toContain('write button "Cancel" in "Ana" 1 of 2');
    expect(filesIn(agent.folder)).toEqual([]);
  });
});

test('a call takes its own row or none', async () => {
  const url = await saveFirst(table(['From', 'Ana', 'Ben', '£4'], ['From', 'Cy', 'Ben', '£4']));
  change(url, table(['From', 'Ben', 'Ana', '£4'], ['From', 'Ana', 'Cy', '£4'], ['From', 'Ana', 'Ben', '£9']));
  expect(await agent.run('chore')).toContain('Hit From Ana Ben £9.');
  change(url, table(['From', 'Ana', 'Ben', '£4'], ['From', 'Ana', 'Ben', '£9']));
  expect(await agent.fail('chore')).toContain('2 elements have that name');
  change(url, table(['From', 'Ben', 'Ana', '£4'], ['From', 'Ana', 'Cy', '£4']));
  expect(await agent.fail('chore')).not.toContain('Hit');
});

describe('a target that names no row is saved with the row', () => {
  test('that it has in the open page', async () => {
    const { url } = await agent.visit(table(['Ana'], ['Ben'], ['Cy']));
    await agent.save('chore', url, [click('button "Cancel" 2 of 3')]);
    expect(targetOf('chore')).toBe('button "Cancel" in "Ben"');
  });

  test('that a step took, and not the one that has the name afterwards', async () => {
    const moveOn = `<button onclick="document.querySelector('.tile + .tile div').append(this)">Ship</button>`;
    const { url } = await agent.visit(card('Assam', moveOn) + card('Sencha', ''));
    await agent.act(click('Ship'));
    await agent.save('chore', url, [click('Ship')]);
    expect(targetOf('chore')).toBe('button "Ship" in "Assam" and "Loose leaf"');
  });
});

describe('a file of version 1', () => {
  const runs = async (html, steps, outcome) => {
    const { url } = await agent.visit(html);
    write(agent.folder, 'chore.json', fileOf('chore', url, steps));
    return plain(await outcome('chore'));
  };

  test('opens as the first release wrote it, and is saved again as version 2', async () => {
    const bytes = readFileSync('test/tools/saved/fixtures/version-1.json.txt');
    const { steps, url, inputSchema } = JSON.parse(bytes);
    const saved = parseSavedToolFile('order_tea.json', bytes);
    expect(saved.recipe).toMatchObject({ steps, url, inputSchema });
    expect(saved.isUnedited()).toBe(true);
    write(agent.folder, 'tea.example/order_tea.json', bytes);
    await agent.save('order_tea', url, steps, inputSchema);
    expect(agent.stored('order_tea')).toMatchObject({ version: 2, steps });
  });

  test.each([
    ['near', card('Assam', '') + card('Sencha'), 'button "Buy" near "Assam"'],
    ['a name alone', `<ul><li>Ana<li>Ben ${act('Cancel', 'Ben', 'a')}</ul>`, 'Cancel'],
    ['a place', table(['Cy'], ['Ana'], ['Ben']), 'button "Cancel" 2 of 3'],
    [
      "the list's heading",
      `<div><h2>Guests</h2><ul><li>Ana<li>Ben ${act('Cancel', 'Ben')}</ul></div>`,
      '"Cancel" in "Guests"',
    ],
  ])('is refused where %s matches in one of several rows', async (_, html, target) => {
    const failure = await runs(html, [click(target)], agent.fail);
    expect(failure).toContain('does not say which row it means');
    expect(failure).not.toContain('Hit');
  });

  test('runs where a target says which row, or is in none', async () => {
    const html = `<nav><ul><li>${act('Home', 'Home', 'a')}<li><a href="#">Shop</a></ul></nav>
      <table><tr><th><label for="title">Title</label><td><input id="title"> Shown in tabs<tr><th>Motto<td><input></table>
      <ul><li>${act('Oolong', 'Oolong', 'a')} In stock<li><a href="#">Keemun</a> Sold out</ul>
      ${card('Assam', '')}${card('Sencha')}${table(['Ana'], ['Ben'])}<form onsubmit="return false">Ready? ${act('Send', 'Send')}</form>`;
    const targets = ['Home', 'Oolong', 'button "Buy" near "Sencha"', 'button "Cancel" in "Ben"', 'Send'];
    const answer = await runs(html, [fill('Title', 'Tea'), ...targets.map((each) => click(each))], agent.run);
    expect(answer).toContain('Hit Home.Hit Oolong.Hit Sencha.Hit Ben.Hit Send.');
  });
});

test.each([
  ['fixed text', [fill('Magic word', 'open-sesame')]],
  ["an argument's default", [fill('Magic word', '{{word}}')]],
  ['a key', [press('s', 'Magic word')]],
])('a password field that was not seen at saving gets no stored text: %s', async (_, steps) => {
  await agent.visit('Home');
  const url = agent.site.page('<label>Magic word <input type="password"></label>');
  await agent.save('log_in', url, steps, {
    properties: { word: { ...takes('word').properties.word, default: 'sesame' } },
  });
  const failure = plain(await agent.fail('log_in'));
  expect(failure).toContain('a password is never stored');
  expect(failure).toContain('[textbox "Magic word" password]');
  expect(failure).not.toContain('sesame');
});
