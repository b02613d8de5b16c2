import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { fakeTab, newUser, SHOP } from '../../sources/relay/support.js';
import { launchChromium } from '../../support/chromium.js';
import { startServe, TOKEN } from '../../support/serve.js';
import { startSite } from '../../support/site.js';
import { inspectorIn } from './inspector-page.js';

const MARKUP = '<img src=x onerror=alert(1)><b class=injected>bold</b>';
const ESCAPED = MARKUP.replaceAll('<', '&lt;');
const LOOKS = ['webmcp_read_console', 'webmcp_read_page', 'webmcp_screenshot'];
const json = JSON.stringify;

let site, browser;
const mishaps = [];

beforeAll(async () => {
  [site, browser] = await Promise.all([startSite(), launchChromium({ defaultViewport: { width: 1280, height: 900 } })]);
});
afterAll(async () => {
  await browser.close();
  site.close();
});
afterEach(() => expect(mishaps.splice(0)).toEqual([]));

/** Opens a page for the length of a test. */
async function open(server, route) {
  const id = (await server.open(site.page(route))).page.tab_id;
  const path = `/webmcp/pages/${id}`;
  const close = () => server.request('DELETE', path);
  onTestFinished(close);
  const headers = { ...server.headers, 'pagewire-client': 'test' };
  return { id, close, asAgent: (what, body) => server.request('POST', `${path}/${what}`, body, { headers }) };
}

/** A page that says how often it has been served. */
function countingPage(html = '') {
  let loads = 0;
  return (_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<title>Counter</title><p>Load ${++loads}</p>${html}`);
}

/** The inspector in a new tab, with its Page view open. `sent` has each use of page access that it asked for. */
async function pageView(server, { link = server.inspectorLink, shows = true } = {}) {
  const tab = await browser.newPage();
  onTestFinished(() => tab.close());
  const sent = [];
  tab.on('pageerror', (error) => mishaps.push(error.message));
  tab.on('dialog', (dialog) => mishaps.push(dialog.message()));
  tab.on('request', (request) => {
    const url = request.url();
    if (url.endsWith('/inspector/access')) sent.push(JSON.parse(request.postData()).use);
    if (![server.url, 'data:'].some((own) => url.startsWith(own))) mishaps.push(url);
  });
  const inspector = inspectorIn(tab);
  const text = async (selector) => (await inspector.texts(selector)).join('\n');
  await tab.goto(link);
  await expect.poll(() => inspector.texts('.page')).not.toEqual([]);
  if (shows) await inspector.show('Page');
  const status = () => text('.freshness');
  return {
    ...inspector,
    tab,
    sent,
    text,
    status,
    reading: () => text('.reading pre'),
    buttons: () => inspector.texts('.page-view .detail button'),
    async press(label, options) {
      // The view moves up when an answered question goes.
      await expect.poll(() => inspector.texts('.consent')).toEqual([]);
      if (options) await inspector.click('.page-view button', label, options);
      else await inspector.pressWhenReady('.page-view button', label);
    },
    settled: () => expect.poll(status, { timeout: 45_000 }).toMatch(/^As of [^.]+\.$/),
  };
}

describe('with page access', () => {
  let server;
  beforeAll(async () => {
    server = await startServe(['--page-access', 'debug', '--confirm', 'consequential']);
  });
  afterAll(() => server.close());

  test("shows an agent's reading, the screenshot and the console, with a page's markup as text", async () => {
    const script = `console.log(${json(`${MARKUP}\n\n[error] made up`)}); console.warn('Low'); null.price`;
    const page = await open(
      server,
      `<title>${ESCAPED}</title><h1>${ESCAPED}</h1><button>Pay</button><script>${script}</script>`,
    );
    const view = await pageView(server);
    await view.settled();
    expect(await view.reading()).toBe((await page.asAgent('read')).body.output);
    expect(await view.reading()).toContain('button "Pay"');
    expect(await view.text('.notes')).toContain('untrusted content');
    await expect
      .poll(() => view.tab.$eval('pagewire-inspector >>> .screenshot img', (image) => image.naturalWidth))
      .toBeGreaterThan(300);
    expect(await view.texts('.console .badge')).toEqual(['1 error', '1 warning']);
    expect(await view.texts('.console li.error')).toEqual([expect.stringContaining('Uncaught TypeError')]);
    expect(await view.texts('.console li.log')).toEqual([expect.stringContaining(`${MARKUP}\n\n[error] made up`)]);
    expect(await view.texts('.page-view :is(h2, strong)')).toEqual([MARKUP, MARKUP]);
    expect(await view.texts(':is(.injected, img[src="x"], a, script)')).toEqual([]);

    await view.show('Calls');
    const logged = async () => (await view.texts('.timeline summary')).filter((call) => call.includes('inspector'));
    await expect
      .poll(async () => (await logged()).map((call) => /webmcp_\w+(?=inspector)/.exec(call)[0]).sort())
      .toEqual(LOOKS);
  });

  test('a person runs a script, sets a mock and a width, and reads the requests', async () => {
    await open(server, '<title>Shop</title><h1>Teas</h1>');
    const view = await pageView(server);
    await view.settled();
    async function call(name, fields) {
      await view.pressWhenReady('.form-tools summary', name);
      await expect.poll(() => view.texts('.form-tools details[open] form')).toHaveLength(1);
      for (const [field, text] of Object.entries(fields)) await view.type(field, text);
      await view.pressWhenReady('.form-tools details[open] button', 'Call');
      await expect.poll(() => view.text('.form-tools details[open] .result h3')).toBe('Result');
      const result = await view.text('.form-tools details[open] .result pre');
      await view.pressWhenReady('.form-tools summary', name);
      return result;
    }
    await call('webmcp_mock', { url: '*/save', status: '503' });
    await call('webmcp_emulate', { width: '375' });
    expect(await call('webmcp_evaluate', { script: "[innerWidth, (await fetch('/save')).status]" })).toMatch(
      /375.*503/s,
    );
    expect(await call('webmcp_read_network', {})).toMatch(/GET \/save 503/);
    expect(await view.status()).toContain('inspector has called webmcp_evaluate');
  });

  test('every part of a long page is reached by keyboard alone', async () => {
    const lines = Array.from({ length: 1000 }, (_, index) => `Line ${index} of a page that is far too long.`);
    const decoy = 'A part, from 0 of 9 characters. Go on with offset 5, or search with query.';
    await open(server, `<title>Long</title>${[...lines, decoy].map((line) => `<p>${line}`).join('')}`);
    const view = await pageView(server, { shows: false });
    const { keyboard } = view.tab;
    async function enter(label) {
      for (let presses = 0; presses < 20 && (await view.focused()).trim() !== label; presses++)
        await keyboard.press('Tab');
      await keyboard.press('Enter');
    }
    await enter('Page');
    await view.settled();
    const parts = [await view.reading()];
    for (const part of ['Part 2', 'Part 3']) {
      await enter('Next');
      await expect.poll(() => view.text('.reading [role=status]')).toBe(part);
      parts.push(await view.reading());
    }
    expect(parts.join('\n').match(/^Line .*/gm)).toEqual(lines);
    expect([await view.focused(), await view.texts('[aria-disabled=true]')]).toEqual(['Next', ['Next']]);
    await enter('Previous');
    await expect.poll(view.reading).toBe(parts[1]);
  });

  test("a double click reloads once, and is the person's yes", async () => {
    await open(server, countingPage());
    const view = await pageView(server);
    await view.settled();
    await view.press('Reload page', { count: 2 });
    await expect.poll(view.reading).toContain('Load 2');
    await view.settled();
    expect(view.sent).toEqual(['reading', 'console', 'screenshot', 'reload', 'reading', 'console', 'screenshot']);
  });

  test('the click is no yes to sending a form again', async () => {
    const answer = site.page(countingPage());
    const send = `<script>onload = () => setTimeout(() => document.forms[0].submit())</script>`;
    await open(server, `<form method="post" action="${answer}"></form>${send}`);
    const view = await pageView(server, { shows: false });
    await expect.poll(() => view.texts('.page h2')).toEqual(['Counter']);
    await view.show('Page');
    await view.settled();
    // The question will push the button away from where the person saw it.
    const inertButton = view.tab.waitForFunction(
      () => document.querySelector('pagewire-inspector').shadowRoot.querySelector('.page-view .inert')?.textContent,
    );
    await view.press('Reload page');
    expect(await (await inertButton).jsonValue()).toBe('Reload page');
    await view.click('.consent button', 'Answer Cancel');
    await expect.poll(() => view.text('.problem')).toContain('the person has not agreed');
    await view.press('Reload page');
    await view.click('.consent button', 'Answer OK');
    await expect.poll(view.reading).toContain('Load 2');
  });

  test("with the agents' token a click is no yes", async () => {
    await open(server, countingPage());
    const view = await pageView(server, { link: `${server.url}/#token=${TOKEN}` });
    await view.settled();
    await view.press('Reload page');
    await expect.poll(() => view.text('.problem')).toContain("--confirm requires a person's yes");
    await view.press('Refresh');
    await expect.poll(() => view.text('.problem')).toBe('');
    await view.settled();
    expect(await view.reading()).toContain('Load 1');
  });

  test("lists an agent's steps for the person, and then says that the page may have changed", async () => {
    const page = await open(server, `<input aria-label="Name"><button onclick="this.after('Paid')">Pay</button>`);
    const view = await pageView(server);
    await view.settled();
    const [name, pay] = (await page.asAgent('read')).body.output.match(/(?<=\[)e\d+/g);
    const steps = [
      { do: 'fill', target: name, value: MARKUP },
      { do: 'press', value: 'Tab' },
      { do: 'click', target: `${pay} button "Cancel"` },
      { do: 'hover', target: 'Pay' },
    ];
    const acting = page.asAgent('act', { steps });
    await expect
      .poll(() => view.texts('.consent li'))
      .toEqual([`fill textbox "Name" with "${MARKUP}"`, 'press "Tab"', 'click button "Pay"', 'hover "Pay"']);
    await view.click('.consent button', 'Allow once');
    expect((await acting).body.status).toBe('completed');
    await expect.poll(view.status).toContain('REST node has called webmcp_act');
    await view.press('Refresh');
    await expect.poll(view.reading).toContain('Paid');
    await view.settled();

    const odd = page.asAgent('act', {
      steps: [
        { do: 'drag', target: name, value: pay },
        { do: 'click', target: 'Pay', value: 'Shift', answer: 'Yes', optional: true },
        { do: 'collect', target: 'table', value: pay },
      ],
    });
    await expect
      .poll(async () => (await view.texts('.consent li')).slice(-3))
      .toEqual([
        'drag textbox "Name" to button "Pay"',
        'click "Pay" while holding "Shift", answering its prompt with "Yes", if it is there',
        'collect "table" by clicking again and again button "Pay"',
      ]);
    await view.click('.consent button', 'Refuse');
    await odd;
  });

  test.each(['location.reload()', "history.pushState(0, '', '?next')"])(
    'says so after %s, and makes no call by itself',
    async (move) => {
      let isDue = false;
      const due = site.page((_, response) => response.end(isDue ? 'now' : ''));
      const script = `const timer = setInterval(async () => {
      if (await (await fetch('${due}')).text() && !sessionStorage.moved) { sessionStorage.moved = 1; clearInterval(timer); ${move} }
    }, 500)`;
      await open(server, countingPage(`<script>${script}</script>`));
      const view = await pageView(server);
      await view.settled();
      isDue = true;
      await expect.poll(view.status).toContain('The page has navigated or reloaded since');
      expect(view.sent).toHaveLength(3);
    },
  );

  test("an answer for one page is never shown for another, and a closed tab's view goes", async () => {
    await open(server, '<title>First</title>Sencha');
    const second = await open(server, '<title>Second</title>Assam');
    const view = await pageView(server, { shows: false });
    // The first page's answers come only once the second is shown, whether or not they are still wanted.
    await view.tab.evaluate(() => {
      const { fetch } = window;
      window.held = [];
      window.fetch = (path, options) =>
        held.length < 3
          ? new Promise((resolve) => held.push(resolve)).then((text) =>
              Response.json({ askedAt: 0, result: { content: [{ type: 'text', text }] } }),
            )
          : fetch(path, options);
    });
    await view.show('Page');
    await expect.poll(() => view.tab.evaluate('held.length')).toBe(3);
    await view.press('Second');
    await view.settled();
    await view.tab.evaluate(`held.forEach((answer) => answer('Sencha'))`);
    expect(await view.focused()).toBe('Second');
    expect(await view.reading()).toContain('Assam');
    expect(await view.text('.page-view .detail')).not.toContain('Sencha');

    await second.close();
    await expect.poll(() => view.text('.page-view .empty')).toContain(`Page ${second.id} has closed`);
    expect([await view.reading(), view.sent.length]).toEqual(['', 3]);
  });

  test("fits a phone's width", async () => {
    const word = 'w'.repeat(300);
    await open(server, `<title>${word}</title>${`<p>${word}`.repeat(100)}<script>console.error('${word}')</script>`);
    const view = await pageView(server);
    await view.settled();
    for (const width of [320, 800, 1280]) {
      await view.tab.setViewport({ width, height: 640 });
      const overflows = await view.tab.$$eval('pagewire-inspector >>> :is(.app, nav, .view, .detail, .pane)', (all) =>
        all.map((each) => each.scrollWidth - each.clientWidth),
      );
      expect([width, Math.max(...overflows)]).toEqual([width, 0]);
    }
  });
});

test.each([
  ['--page-access none', [/^Looking at pages .*--page-access read/, /^Reload .*--page-access act/], [], []],
  [
    '--page-access act --read-only --deny-tool webmcp_screenshot',
    [/^Reload .*--read-only/, /^This tool .*--deny-tool/],
    ['Refresh'],
    ['reading', 'console'],
  ],
])('with %s it names the flag, and has no button for what is withheld', async (flags, notices, buttons, uses) => {
  const server = await startServe([site.page('Tea'), ...flags.split(' ')]);
  onTestFinished(() => server.close());
  const view = await pageView(server);
  await expect.poll(() => view.texts('.withheld')).toEqual(notices.map((notice) => expect.stringMatching(notice)));
  if (uses.length) await view.settled();
  expect([await view.buttons(), view.sent]).toEqual([buttons, uses]);
  if (uses.length) {
    await view.pressWhenReady('.form-tools summary', 'webmcp_read_network');
    await expect.poll(() => view.text('.form-tools .withheld')).toContain('--page-access debug');
    expect(await view.texts('.form-tools button:disabled')).toEqual(['Call']);
  }

  const { body } = await server.request('POST', '/inspector/access', { use: 'reload', page: 1 });
  expect(body.result).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(/^denied/) }] });
});

test('a relayed tab says which way of connecting has page access', async () => {
  const server = await startServe(['--relay', '--allow-origin', SHOP, '--page-access', 'act'], { env: newUser() });
  onTestFinished(() => server.close());
  await fakeTab(new URL(server.url).port);
  const view = await pageView(server);
  await expect.poll(() => view.text('.withheld')).toContain('--cdp');
  expect([await view.buttons(), view.sent]).toEqual([[], []]);
});

test('the element in a page neither offers the view nor carries its code', async () => {
  const tab = await browser.newPage();
  await tab.goto(site.page('<script type="module" src="/dist/inspector.js"></script><pagewire-inspector>'));
  const views = async () => (await inspectorIn(tab).texts('nav button')).map((label) => label.split(' ')[0]);
  await expect.poll(views).toEqual(['Tools', 'Findings', 'Calls', 'Statistics']);
  expect(readFileSync('dist/inspector.js', 'utf8')).not.toMatch(/Reads a page as Markdown|Reload page|\.page-view/);
});
