// A changed site may make a saved tool fail. It must not make it take another thing's button.
import { expect, test } from 'vitest';
import { click, referenceOf, STILL_PAGES } from '../../automation/steps.js';
import { sharedSaver } from './support.js';

const agent = sharedSaver([], STILL_PAGES);

const button = (thing) => `<button onclick="this.after('Removed ${thing.replace(/<.*?>/g, '')}.')">Remove</button>`;
const each = (draw) => (things) => things.map(draw).join('');
const rows = (things) =>
  `<table>${each((thing) => `<tr><td>${thing}<td>${button(thing.split('<td>')[0])}`)(things)}</table>`;
const items = (things) => `<ul>${each((thing) => `<li>${thing} ${button(thing)}`)(things)}</ul>`;
const cards = each((thing) => `<div><div><p>${thing}</p></div><div><button>Share</button>${button(thing)}</div></div>`);
const headedCards = each((thing) => `<div><div><h3>${thing}</h3></div><div>In stock ${button(thing)}</div></div>`);
const sections = each((thing) => `<h2>${thing}</h2>${button(thing)}`);
const FILTERS = '<aside><a href=#a>Assam</a> <span>Assam</span></aside>';
const LONG = 'Assam from one garden, picked in the second flush and rolled by hand, with a malty cup that takes milk';

/** Saves a click on the first button, and gives the page another look. */
async function saveAndChange(before, after) {
  const { url } = await agent.visit(before);
  await agent.save('remove', url, [click(referenceOf(await agent.read(), 'button "Remove"'))]);
  agent.site.routes.set(new URL(url).pathname, after);
}

test.each([
  ['the only row is another', rows(['Assam']), rows(['Sencha'])],
  ['a row has the name and more', rows(['Assam', 'Sencha']), rows(['Assam (copy)', 'Sencha'])],
  ['a search marks a part of a name', items(['Assam', 'Sencha']), items(['<mark>Assam</mark> Decaf', 'Sencha'])],
  [
    'one card is left, and a filter has the name',
    cards(['Assam', 'Sencha']),
    `${FILTERS}<main>${cards(['Sencha'])}</main>`,
  ],
  ['its section has lost the button', sections(['Assam', 'Sencha']), `<h2>Assam</h2>Sold out${sections(['Sencha'])}`],
])('the call fails when %s', async (_, before, after) => {
  await saveAndChange(before, after);
  const failure = await agent.fail('remove');
  expect(failure).toContain('Nothing of that name is in that place');
  expect(failure).not.toContain('Removed');
});

test.each([
  ['the only row has got company', rows(['Assam']), rows(['Sencha', 'Assam']), 'Assam'],
  ['its card is the last', cards(['Assam', 'Sencha']), `<main>${cards(['Assam'])}</main>`, 'Assam'],
  ['its headed card is the last', headedCards(['Assam', 'Sencha']), headedCards(['Assam']), 'Assam'],
  ['long names have changed places', rows([LONG, `${LONG} well`]), rows([`${LONG} well`, LONG]), LONG],
  [
    'another order has its status',
    rows(['#1001<td>Open', '#1002<td>Paid']),
    rows(['#1001<td>Paid', '#1002<td>Open']),
    '#1001',
  ],
])('it keeps to its own when %s', async (_, before, after, thing) => {
  await saveAndChange(before, after);
  expect(await agent.run('remove')).toContain(`Removed ${thing}.`);
});

test('a place counts among those that have the surroundings', async () => {
  await agent.visit(rows(['Sencha', 'Assam<td>Small', 'Assam<td>Large']).replace('Removed Assam', 'Removed it'));
  expect(await agent.act(click('button "Remove" in "Assam" 1 of 2'))).toContain('Removed it.');
});
