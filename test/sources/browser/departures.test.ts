import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../../support/chromium.js';
import { native, ownRegistry, script, tool } from '../../support/pages.js';
import { connectMcp, textOf } from '../../support/pagewire.js';
import { sharedBridge } from '../../support/shared-bridge.js';

const bridge = sharedBridge();
// Handlers wait for this address, and a 404 from it would be part of their answers.
beforeAll(() => void bridge.site.routes.set('/', 'Home'));
const NEVER = 'new Promise(() => {})';
const BUSY = 'for (const end = Date.now() + 200; Date.now() < end; );';
/** A timer of the page's own, which leaves as soon as a call is pending. */
const redirectTo = (url) =>
  script(`let isPending; setInterval(() => { if (isPending) location = '${url}'; isPending = false; }, 20);`);
const UNCONFIRMED = /^outcome_unknown: The page left before the tool answered, and went to (\S+)\. .*unconfirmed/;

/**
 * A page that is served only once the document with `opener` has finished the task in which it set out for it.
 * Chromium drops a document's pending CDP replies as soon as the next page has arrived. `NavigationHold` covers that
 * race for up to a second and has tests of its own below. This keeps it out of the tests that are about other things.
 */
function gatedPage() {
  let open;
  const isOpen = new Promise((resolve) => (open = resolve));
  const gate = bridge.site.page((_, response) => response.end(open()));
  const serve = (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('Next');
  return {
    url: bridge.site.page((_, response) => void isOpen.then(() => serve(response))),
    opener: script(`navigation.addEventListener('navigate', () => setTimeout(() => fetch('${gate}')));`),
  };
}

const REGISTRIES = {
  native,
  "a site's own": ownRegistry,
  'the older API': (each) => script(`navigator.modelContext.registerTool(${each})`),
};
const DEPARTURES = {
  'after it has waited': `await fetch('/'); await new Promise((done) => setTimeout(done, 20)); location = url;`,
  'in a then': `await fetch('/').then(() => { location.assign(url); });`,
  'by a link': 'document.links[0].click();',
  'by a form': 'document.forms[0].submit();',
  "by a form's button": `await 0; document.querySelector('button').click();`,
};

// A registry decides how a handler is started, and not how its departure is seen. So only one gets every departure.
describe.each([
  ['native', ['origin', 'otherSite'], Object.keys(DEPARTURES)],
  ["a site's own", ['origin', 'otherSite'], ['after it has waited', 'by a link', 'by a form']],
  ['the older API', ['origin'], ['in a then', "by a form's button"]],
])('%s: a tool that never answers', (registry, origins, departures) => {
  const register = REGISTRIES[registry];

  test.each(origins)('is unconfirmed when a timer leaves for a login (%s)', async (origin) => {
    const login = bridge.site.page('Log in', bridge.site[origin]);
    await bridge.visit(redirectTo(login) + register(tool('save', `() => (isPending = true, ${NEVER})`)));
    const result = await bridge.call('save');
    expect([result.isError, UNCONFIRMED.exec(textOf(result))?.[1]]).toEqual([true, login]);
  });

  test.each(departures)('completes when it leaves %s', async (departure) => {
    const { url, opener } = gatedPage();
    const markup = `${opener}<a href="${url}">On</a><form method="post" action="${url}"><button>On</button></form>`;
    await bridge.visit(
      markup + register(tool('leave', `async ({ url }) => { ${DEPARTURES[departure]} await ${NEVER}; }`)),
    );
    expect(await bridge.text('leave', { url })).toBe(`The page went to ${url}\nTools there now: none.`);
  });
});

test('of several pending calls, only the one that left completes', async () => {
  const { url, opener } = gatedPage();
  const leave = tool('leave', `async () => { await fetch('/'); location = '${url}'; await ${NEVER}; }`);
  await bridge.visit(opener + native(tool('wait', `() => ${NEVER}`), leave));
  const answers = await Promise.all(['wait', 'leave', 'wait'].map((name) => bridge.text(name)));
  expect(answers).toEqual([UNCONFIRMED, /^The page went to/, UNCONFIRMED].map((each) => expect.stringMatching(each)));
});

test('a navigation that came to nothing does not vouch for the next', async () => {
  const [nothing, login] = [bridge.site.page({ status: 204, body: '' }), bridge.site.page('Log in')];
  const save = `async () => { location = '${nothing}'; await fetch('${nothing}'); isPending = true; await ${NEVER}; }`;
  await bridge.visit(redirectTo(login) + native(tool('save', save)));
  expect(await bridge.text('save')).toMatch(UNCONFIRMED);
});

test('a form that waits for its answer is unconfirmed when a timer leaves', async () => {
  const onsubmit = `event.preventDefault(); event.respondWith(${NEVER}); isPending = true`;
  const form = `<form toolname="order" tooldescription="Orders." toolautosubmit onsubmit="${onsubmit}"></form>`;
  await bridge.visit(redirectTo(bridge.site.page('Log in')) + form);
  expect(await bridge.text('order')).toMatch(UNCONFIRMED);
});

test('a tool that sends a form and returns says where the page went', async () => {
  const url = bridge.site.page('Next');
  const send = tool('send', `() => { document.forms[0].submit(); return 'sent'; }`);
  await bridge.visit(`<form method="post" action="${url}"></form>${native(send)}`);
  expect(await bridge.text('send')).toBe(`sent\nThe page went to ${url}\nTools there now: none.`);
});

test('the same holds for a tool that was registered before pagewire attached', async () => {
  const browser = await launchChromium({ webmcp: true });
  onTestFinished(() => browser.close());
  const [first, second] = [gatedPage(), gatedPage()];
  for (const html of [
    first.opener + native(tool('leave', `() => { location = '${first.url}'; return ${NEVER}; }`)),
    second.opener +
      native(
        tool('answer', `() => { location = '${second.url}'; return 'bye'; }`),
        tool('fail', `() => { throw new Error('No stock'); }`),
      ),
    redirectTo(bridge.site.page('Next')) + native(tool('save', `() => (isPending = true, ${NEVER})`)),
  ])
    await (await browser.newPage()).goto(bridge.site.page(html));
  const mcp = await connectMcp(['--cdp', browser.wsEndpoint()], { browserFlags: [] });
  onTestFinished(mcp.close);
  await expect.poll(mcp.names).toHaveLength(4);
  expect(await mcp.text('fail')).toBe('No stock');
  expect(await mcp.text('leave')).toMatch(/^The page went to/);
  expect(await mcp.text('answer')).toMatch(/^bye\nThe page went to/);
  expect(await mcp.text('save')).toMatch(UNCONFIRMED);
});

test("in an attached browser, a server that is quicker than the handler's task costs no answer", async () => {
  const browser = await launchChromium({ webmcp: true });
  onTestFinished(() => browser.close());
  const leave = `location = '${bridge.site.page('Next')}'; ${BUSY}`;
  for (const each of [
    tool('leave', `() => { ${leave} return ${NEVER}; }`),
    tool('answer', `() => { ${leave} return 'bye'; }`),
  ])
    await (await browser.newPage()).goto(bridge.site.page(native(each)));
  const mcp = await connectMcp(['--cdp', browser.wsEndpoint()], { browserFlags: [] });
  onTestFinished(mcp.close);
  await expect.poll(mcp.names).toHaveLength(2);
  expect(await mcp.text('leave')).toMatch(/^The page went to/);
  expect(await mcp.text('answer')).toMatch(/^bye\nThe page went to/);
});

test('nor does it in a launched browser, for a handler that leaves after it has waited', async () => {
  const url = bridge.site.page('Next');
  const answer = `async () => {
    await new Promise((done) => setTimeout(done, 300));
    location = '${url}';
    ${BUSY}
    return 'bye';
  }`;
  await bridge.visit(native(tool('answer', answer)));
  expect(await bridge.text('answer')).toMatch(/^bye\nThe page went to/);
});

test('calls that end one by one while the next page is slow to come keep their answers', async () => {
  const slow = bridge.site.page((_, response) => void isAnswered.then(() => response.end()));
  const answered = bridge.site.page((_, response) => response.end(allow()));
  let allow;
  const isAnswered = new Promise((resolve) => (allow = resolve));
  const step = `async ({ n }) => {
    if (++begun === 12) location = '${slow}';
    while (begun < 12 || ended < n) await new Promise((done) => setTimeout(done, 5));
    setTimeout(() => ++ended === 12 && fetch('${answered}'), 10);
    return 'step ' + n;
  }`;
  await bridge.visit(script('let [begun, ended] = [0, 0];') + native(tool('step', step)));
  const numbers = Array.from({ length: 12 }, (_, n) => n);
  const answers = await Promise.all(numbers.map((n) => bridge.text('step', { n })));
  expect(answers.map((text) => text.split('\n')[0])).toEqual(numbers.map((n) => `step ${n}`));
});

test("a frame's call is not credited with what a call of its parent did", async () => {
  const url = bridge.site.page('Next');
  const frame = bridge.site.page(native(tool('wait', `() => (parent.waiting++, ${NEVER})`)));
  const leave = `async () => { while (waiting < 5) await fetch('/'); location = '${url}'; await ${NEVER}; }`;
  await bridge.visit(`${script('var waiting = 0;') + native(tool('leave', leave))}<iframe src="${frame}"></iframe>`);
  const [left, ...others] = await Promise.all(['leave', ...Array(5).fill('wait')].map((name) => bridge.text(name)));
  expect(left).toMatch(/^The page went to/);
  expect(others).toEqual(Array(5).fill(expect.stringMatching(/^outcome_unknown/)));
});

test('an answer does not wait for a slow list in a page that is going', async () => {
  const url = bridge.site.page('Next');
  const registry = `navigator.modelContext = {
    listTools: () => window.isLeaving ? ${NEVER} : [${tool('leave', `() => { isLeaving = true; location = '${url}'; return 'bye'; }`)}] }`;
  await bridge.visit(script(registry));
  expect(await bridge.text('leave')).toMatch(/^bye\nThe page went to/);
});
