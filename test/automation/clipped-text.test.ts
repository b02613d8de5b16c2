// A reading cuts long things short. A query and the comparison after a step go by the whole.
import { expect, test } from 'vitest';
import { script } from '../support/pages.js';
import { click, plain, sharedAgent } from './steps.js';

const agent = sharedAgent([], { reusesTab: true });
const FILLER = 'and so on '.repeat(250);
const options = (count) => Array.from({ length: count }, (_, n) => `<option>Size ${n}`).join('');
const nested = (html) =>
  `<div id="top"></div>${script(`let at = document.getElementById('top');
    for (let n = 0; n < 650; n++) at = at.appendChild(document.createElement('span'));
    at.innerHTML = ${JSON.stringify(html)};`)}`;

test('a query finds all that a reading cuts short, in frames too, and names its control', async () => {
  const frame = agent.site.page(`<input aria-label="Far" value="${FILLER}papaya">`, agent.site.otherSite);
  await agent.visit(`<p><button aria-label="${FILLER}apricot"></button><p><img alt="${FILLER}banana" src="data:,">
    <p><input aria-label="Code" placeholder="${FILLER}cherry"><p><input aria-label="Path" value="${FILLER}C:\\damson\\a">
    <p><select aria-label="Size">${options(200)}<option>elder</select>
    <p><select aria-label="Fruit"><optgroup label="guava"><option>${FILLER}fig<option disabled>kiwi</select>
    <p><a href="/${'x'.repeat(300)}lemon" style="padding:9px"></a>
    <div role="dialog" style="position:absolute" aria-label="${FILLER}mango">Hello</div>
    <iframe src="${frame}"></iframe>${nested('<button>nectarine</button><p style="opacity:0">unseen</p>')}`);
  const reading = await agent.read();
  const hidden = 'apricot banana cherry C:\\damson\\a elder guava kiwi lemon mango nectarine papaya'.split(' ');
  for (const query of hidden) {
    expect(reading).not.toContain(query);
    expect(await agent.text('webmcp_read_page', { query })).toContain(`Matches of ${JSON.stringify(query)}: 1.\n`);
  }
  expect(reading).toContain('"Size 29" and 171 more]');
  expect(reading).not.toMatch(/[^\P{Cc}\n]/u);
  const found = await agent.read({ query: 'elder' });
  expect(plain(found)).toContain('[combobox "Size"\n…');
  expect(reading.slice(Number(/At offset (\d+)/.exec(found)[1]))).toMatch(/^e\]\n/);
  expect(await agent.text('webmcp_read_page', { query: 'unseen' })).toContain('"unseen": none.');
});

test.each([
  [
    `<input id="it" aria-label="Key" value="${FILLER}old">`,
    `it.value += ' new'`,
    /\[textbox "Key" …\] now has: .*old new$/,
  ],
  [
    `<select id="it" aria-label="Size">${options(50)}</select>`,
    `it.options[44].text = 'Giant'`,
    /\[combobox "Size" …\] now has: .*"Giant"/,
  ],
  [`<img id="it" alt="${FILLER}rising" src="data:,">`, 'it.alt = it.alt.slice(0, -6)', /no longer has: +rising$/],
  [nested('<b id="it">Unpaid</b>'), `it.textContent = 'Settled'`, /The page now has: …Settled$/],
])('a change in what is cut short is told: %#', async (html, change, told) => {
  await agent.visit(`<button onclick="${change}">Change</button><p><button>Idle</button></p>${html}`);
  const answer = plain(await agent.act(click('Change')));
  expect(answer.split('\n').find((line) => /now has|no longer has/.test(line))).toMatch(told);
  expect(await agent.act(click('Idle'))).toContain('Nothing has changed');
});

test('a query and a step say which parts they could not look at', async () => {
  await agent.visit(`<button>Idle</button><textarea id="huge" style="content-visibility:hidden"></textarea>
    ${script(`huge.value = 'word '.repeat(860_000)`)}`);
  expect(await agent.text('webmcp_read_page', { query: 'tea' })).toMatch(
    /none\.\nThese parts could not be searched: \(The rest of a long value/,
  );
  expect(await agent.act(click('Idle'))).toContain('No change was found, but these parts could not be compared');
});
