// Pages that can't finish loading. All are waited for at once, so a note about one may come in the answer about another.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { native, script, tool } from '../../support/pages.js';
import { connectMcp, textOf } from '../../support/pagewire.js';
import { startSite } from '../../support/site.js';
import { namesIn } from './support.js';

// A browser makes six requests of one host at a time.
const [site, stuck, agent] = await Promise.all([startSite(), startSite(), connectMcp()]);
afterAll(() => agent.close().then(site.close).then(stuck.close));

const UNFINISHED = 'It was still loading when pagewire stopped waiting, so more tools may come.';
/** Under the 30 s for which a page that makes headway is waited for. */
const SOON = { timeout: 28_000 };
const [code, sheet, imported, afterCall] = Array.from({ length: 4 }, () => stuck.page(() => {}));
const trickle = site.page((_, response) => {
  response.writeHead(200, { 'content-type': 'text/javascript' }).write(' ');
  setTimeout(() => response.end(), 10_000);
});
/** A request that is waited for keeps a page as silent as a loop does, and takes no processor from other tests. */
const BUSY = `const request = new XMLHttpRequest(); request.open('GET', '${site.page(() => {}, '')}', false); request.send();`;

let answers;
beforeAll(async () => {
  const open = (html, origin) => agent.call('webmcp_open_page', { url: site.page(html, origin) }, SOON);
  await open(native(tool('go', `() => { location = '${site.page(`<script src="${afterCall}"></script>`)}'; }`)));
  answers = await Promise.all([
    open(`${native(tool('early'))}<script src="${code}?key=secret"></script>${native(tool('late'))}`),
    open(`<script src="${trickle}"></script>${native(tool('patient'))}`),
    open(`<link rel="stylesheet" href="${sheet}">${script('ran = true')}`),
    open(`<script type="module">import '${imported}';</script>`),
    open(script(BUSY), site.otherSite),
    agent.call('go', {}, SOON),
  ]);
});
const told = () => answers.map(textOf).join('\n');

test.each([
  ['a script', code],
  ['a style sheet before a script', sheet],
  ['what a module imports', imported],
  ['a script of the page that a call has led to', afterCall],
])('the answer names %s that never comes', (_, url) => {
  expect(told()).toContain(`${UNFINISHED} The page waits for ${url} to load.`);
});

test('the answer tells of a script that never ends', () => {
  expect(told()).toContain(`${UNFINISHED} The page gives no answer: one of its scripts keeps it busy.`);
});

test('a page that is held up and has no tools gives that as its hint', () => {
  expect([2, 4].map((index) => answers[index].structuredContent.hints[0])).toEqual([
    `The page waits for ${sheet} to load.`,
    'The page gives no answer: one of its scripts keeps it busy.',
  ]);
});

test('a page that can not be read is opened all the same, and the answer says so', () => {
  expect(answers[4].structuredContent).not.toHaveProperty('reading');
  expect(textOf(answers[4])).toContain('The page is open, but could not be read.');
});

test('the tools from before a script that never comes are listed, and can be called', async () => {
  expect(namesIn(answers[0].structuredContent)).toEqual(['early']);
  expect(await agent.said('early')).toBe('early ran');
});

test('a script that has begun to come is waited for longer', () => {
  expect(namesIn(answers[1].structuredContent)).toEqual(['patient']);
});
