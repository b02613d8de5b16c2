// Steps stop where the page navigates by itself, and go on where one of them made it navigate.
import { expect, test } from 'vitest';
import { script } from '../support/pages.js';
import { counted, held } from './calls.js';
import { click, fill, press, select, sharedAgent, wait } from './steps.js';

const agent = sharedAgent([], { reusesTab: true });
const STOPPED = 'The page navigated by itself';

/** A page whose button "Delete" tells the site of each click. */
function nextPage(origin) {
  const { url: told, requests: deletions } = counted(agent.site);
  const html = `<h1>Next page</h1><button onclick="fetch('${told}', { mode: 'no-cors' })">Delete</button>`;
  const showRoute = `history.pushState(null, '', '/next'); document.body.innerHTML = ${JSON.stringify(html)}`;
  return { url: agent.site.page(html, origin), showRoute, deletions };
}

/**
 * Runs `code` from a timer that the page has had since it loaded, once the button has been clicked three times.
 * The third click disables the button. Otherwise the page could leave in the middle of a fourth, which fails in other words.
 */
const byOwnTimer = (code) =>
  `<button onclick="disabled = ++presses === 3; clicks++">Delete</button>${script(`clicks = presses = 0;
    const timer = setInterval(() => { if (clicks >= 3) { clearInterval(timer); ${code} } }, 70);`)}`;
const MANY = Array(12).fill(click('Delete'));

test.each([
  ['a timer', ({ url }) => byOwnTimer(`location = '${url}'`)],
  [
    'a link that a timer clicks',
    ({ url }) => byOwnTimer(`Object.assign(document.createElement('a'), { href: '${url}' }).click()`),
  ],
  [
    'a meta refresh',
    ({ url }) => byOwnTimer(`document.head.innerHTML = '<meta http-equiv=refresh content="0;url=${url}">'`),
  ],
  ['an expired session', ({ url }) => byOwnTimer(`fetch('/session').then(() => location.replace('${url}'))`)],
  ['a route change', ({ showRoute }) => byOwnTimer(showRoute)],
  [
    'a frame',
    ({ url }) => `<iframe src="${agent.site.page(byOwnTimer(`location = '${url}'`), agent.site.otherSite)}"></iframe>`,
  ],
])('%s stops the steps', async (_, pageFor) => {
  const next = nextPage();
  await agent.visit(pageFor(next));
  const answer = await agent.failure(...MANY);
  expect(answer).toContain(STOPPED);
  expect(answer).toMatch(/Steps 1 to \d+ ran\./);
  expect(answer).toContain('Next page');
  expect(next.deletions).toEqual([]);
});

test("steps that each send a request do not hide the page's own navigation", async () => {
  const next = nextPage();
  await agent.visit(byOwnTimer(`location = '${next.url}'`).replace('clicks++', "fetch('/count').then(() => clicks++)"));
  expect(await agent.failure(...MANY)).toContain(STOPPED);
  expect(next.deletions).toEqual([]);
});

test('a route that changes as the pointer arrives is not clicked in, although it keeps the button', async () => {
  await agent.visit(`<button onmousemove="self.isDue = true" onclick="this.after('Deleted')">Delete</button>
    ${script(`(function look() { self.isDue ? history.pushState(null, '', '/next') : requestAnimationFrame(look) })()`)}`);
  const answer = await agent.failure(click('Delete'));
  expect(answer).toContain(STOPPED);
  expect(answer).not.toContain('Deleted');
});

test.each([
  ['mousemove', click('Delete')],
  ['keydown', press('a')],
])("a loop of animation frames stays the page's own when a frame follows the first %s", async (type, step) => {
  // The slow listener makes a frame due, which the browser runs ahead of all other tasks.
  const html = `<button>Delete</button>${script(`count = 0;
    addEventListener('${type}', () => { count++; for (const end = Date.now() + 20; Date.now() < end; ); });
    (function look() { count >= 3 ? history.pushState(null, '', '/next') : requestAnimationFrame(look) })()`)}`;
  // The browser does not order its tasks that way every time.
  for (let round = 0; round < 4; round++) {
    await agent.visit(html);
    expect(await agent.failure(...Array(12).fill(step))).toContain(STOPPED);
  }
});

test('a step that waits for its target does not take it from the next page, unless a wait step came first', async () => {
  const next = nextPage();
  const html = byOwnTimer(`setTimeout(() => (location = '${next.url}'), 200)`).replace('>Delete', '>Start');
  const start = Array(3).fill(click('Start'));
  await agent.visit(html);
  expect(await agent.failure(...start, click('Delete'))).toContain(
    `Step 4 of 4 (click "Delete") was not run. ${STOPPED}`,
  );
  expect(next.deletions).toEqual([]);
  await agent.visit(html);
  await agent.act(...start, wait('Next page'), click('Delete'));
  expect(next.deletions).toHaveLength(1);
});

test('a frame that no step works in, and an address that only notes a position, stop nothing', async () => {
  const ad = agent.site.page(script('(name += 1).length < 4 && setTimeout(() => location.reload(), 80)'));
  await agent.visit(
    byOwnTimer(
      `document.querySelector('button').disabled = false; history.replaceState(null, '', '?seen=1#end'); document.body.append(Object.assign(document.createElement('iframe'), { src: '${ad}', style: 'position: fixed; bottom: 0' }))`,
    ),
  );
  await agent.act(...MANY.slice(5));
});

const button = (code) =>
  `<button id="go">Go</button>${script(`const cachedFetch = fetch; go.onclick = async () => { ${code} }`)}`;
const slow = () => agent.site.page((_, response) => setTimeout(() => response.end('{}'), 100));

test.each([
  ['a form', ({ url }) => `<form action="${url}" method="post"><button>Go</button></form>`],
  ['a javascript: link', ({ url }) => `<a href="javascript:void (location = '${url}')">Go</a>`],
  [
    'two requests',
    ({ url }) => button(`await (await fetch('${slow()}')).json(); await fetch('${slow()}'); location = '${url}'`),
  ],
  [
    'a request with a fetch that the page kept',
    ({ url }) => button(`await cachedFetch('${slow()}'); location = '${url}'`),
  ],
  [
    'an XMLHttpRequest',
    ({ url }) =>
      button(
        `const x = new XMLHttpRequest(); x.onload = () => (location = '${url}'); x.open('GET', '${slow()}'); x.send()`,
      ),
  ],
  ['its timer', ({ url }) => button(`setTimeout(() => requestAnimationFrame(() => (location = '${url}')), 400)`)],
  [
    'a route that is loaded on demand',
    ({ showRoute }) =>
      button(`await import('${agent.site.page({ type: 'text/javascript', body: '' })}'); ${showRoute}`),
  ],
  [
    'a route that a scheduler renders',
    ({ showRoute }) =>
      script(`const channel = new MessageChannel(); let slices = 3;
      channel.port1.onmessage = () => { if (slices--) channel.port2.postMessage(0); else { ${showRoute} } };`) +
      button('channel.port2.postMessage(0)'),
  ],
  [
    'a page that redirects',
    ({ url }) => `<a href="${agent.site.page(`<meta http-equiv="refresh" content="1;url=${url}">`)}">Go</a>`,
  ],
  [
    "a frame's message",
    ({ url }) =>
      `<iframe src="${agent.site.page(button("parent.postMessage('paid', '*')"), agent.site.otherSite)}"></iframe>${script(`onmessage = ({ data }) => data === 'paid' && (location = '${url}')`)}`,
  ],
  [
    'a link in a frame without scripts',
    ({ url }) =>
      `<iframe sandbox="allow-top-navigation" src="${agent.site.page(`<a href="${url}" target="_top">Go</a>`)}"></iframe>`,
  ],
])('steps go on after a navigation that one caused by %s', async (_, pageFor) => {
  const next = nextPage();
  await agent.visit(pageFor(next));
  await agent.act(click('Go'), click('Delete'));
  expect(next.deletions).toHaveLength(1);
});

test('keys, lists and the history navigate for a step too', async () => {
  const back = agent.site.page('<button onclick="history.back()">Back</button>');
  const list = agent.site.page(
    `<select aria-label="Go" onchange="location = '${back}'"><option>A<option>B</select><button>Stay</button>`,
  );
  const shortcut = agent.site.page(script(`addEventListener('keydown', () => (location = '${list}'), true)`));
  await agent.visit(`<form action="${shortcut}"><input aria-label="Search"></form>`);
  await agent.act(fill('Search', 'tea'), press('Enter'), press('g'), select('Go', 'B'), click('Back'), click('Stay'));
});

test("steps go on, and stop at the page's own navigation, after another pagewire has replaced their tracker", async () => {
  const next = nextPage();
  const replace = `onclick = () => clicks === 1 && dispatchEvent(new Event('pagewire-task-tracker'))`;
  await agent.visit(byOwnTimer(`location = '${next.url}'`) + script(replace));
  expect(await agent.failure(...MANY)).toContain(STOPPED);
  expect(next.deletions).toEqual([]);
});

test('the page has its own functions back after the steps', async () => {
  const later = held(agent.site);
  await agent.visit(`<button>Go</button>${script('kept = [setTimeout, fetch, Response.prototype.json]; names = Object.keys(window).length + 1')}
    ${later.script("document.title = [setTimeout, fetch, Response.prototype.json].every((each, n) => each === kept[n]) + ' ' + (Object.keys(window).length - names)")}`);
  await agent.act(click('Go'));
  later.release();
  await expect.poll(async () => (await agent.pages()).at(-1).title, { timeout: 5000 }).toBe('true 0');
});
