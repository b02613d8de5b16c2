import { csvParse } from 'd3-dsv';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchChromium } from '../../support/chromium.js';
import { textOf } from '../../support/pagewire.js';
import { startServe, TOKEN } from '../../support/serve.js';
import { toolPage } from '../../support/shop-pages.js';
import { startSite } from '../../support/site.js';
import { inspectorIn } from './inspector-page.js';

const MARKUP = '<img src=x onerror=alert(1)><b class=injected>bold</b>';
const NAME = `=1+1${MARKUP}`;
const FORMULA = `@SUM(A1),"x"\n${MARKUP}${'w'.repeat(300)}`;
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const json = JSON.stringify;

// A browser refuses such a name, so that tool is in a registry of the site's own.
const TOOLS = `
  document.title = ${json(MARKUP)};
  window.__webmcp = { tools: [{
    name: ${json(NAME)},
    description: ${json(FORMULA)},
    inputSchema: { type: 'object', properties: { [${json(MARKUP)}]: { enum: [${json(MARKUP)}], description: ${json(MARKUP)} } } },
    execute: () => ${json(FORMULA)},
  }] };
  tool('echo', (input) => input, { inputSchema: { type: 'object', required: ['text'], properties: {
    text: { type: 'string' }, count: { type: 'integer' }, gift: { type: 'boolean' },
    sizes: { type: 'array', items: { enum: ['S', 'M'] } },
    to: { type: 'object', properties: { city: { type: 'string' } } },
    list: { type: 'array', items: { type: 'number' } },
  } } });
  tool('picture', () => ({ content: [
    { type: 'image', mimeType: 'image/png', data: '${PIXEL}' },
    { type: 'resource_link', uri: 'javascript:alert(1)', name: 'link' },
  ] }));
  tool('fail', () => { throw new Error(${json(`-2+3${MARKUP}`)}) });
  tool('pay', () => seen.push('paid'), { annotations: { consequentialHint: true } });
`;

let site, server, browser, tab, inspector;
const mishaps = [];

beforeAll(async () => {
  site = await startSite();
  const frame = `<iframe src="${site.page('Blocked', site.otherSite)}"></iframe>`;
  [server, browser] = await Promise.all([
    startServe([site.page(toolPage(TOOLS, frame)), '--confirm', 'consequential']),
    launchChromium({ defaultViewport: { width: 1100, height: 900 } }),
  ]);
  tab = await browser.newPage();
  tab.on('pageerror', (error) => mishaps.push(error.message));
  tab.on('dialog', (dialog) => mishaps.push(dialog.message()));
  tab.on(
    'request',
    (request) => [server.url, 'data:'].some((own) => request.url().startsWith(own)) || mishaps.push(request.url()),
  );
  inspector = inspectorIn(tab);
  await tab.goto(server.inspectorLink);
});
afterAll(async () => {
  await Promise.all([browser.close(), server.close()]);
  site.close();
});

async function expectOnlyText() {
  expect(await inspector.texts(':is(.injected, img[src="x"], a, script)')).toEqual([]);
  expect(mishaps).toEqual([]);
}
const result = () => inspector.texts('.result pre');

test('shows pages, frames and tools, and how each was registered', async () => {
  await expect.poll(inspector.toolNames).toEqual(expect.arrayContaining(['echo', NAME]));
  expect(await inspector.texts('.pages h2')).toEqual([MARKUP]);
  expect(await inspector.texts('.pages li button')).toEqual(expect.arrayContaining(['echonative', `${NAME}registry`]));
  expect(await inspector.texts('.frame')).toEqual([expect.stringContaining('Not allowed to offer tools')]);
  expect(tab.url()).toBe(`${server.url}/`);
});

test('markup stays text in a tool, its form, its result and its error', async () => {
  await inspector.choose(NAME);
  await (await tab.$('pagewire-inspector >>> select')).select('0');
  await inspector.click('.trial .primary');
  await expect.poll(result).toEqual([FORMULA]);
  expect(await inspector.texts('.description')).toEqual([FORMULA]);
  await expectOnlyText();
  await inspector.choose('fail');
  await inspector.click('.trial .primary');
  await expect.poll(result).toEqual([expect.stringContaining(MARKUP)]);
  await expectOnlyText();
});

test('a tool is chosen, filled in and called by keyboard alone', async () => {
  const { keyboard } = tab;
  await tab.reload();
  await expect.poll(inspector.toolNames).toContain('echo');
  for (let presses = 0; presses < 20 && (await inspector.focused()) !== 'echonative'; presses++)
    await keyboard.press('Tab');
  await keyboard.press('Enter');
  await expect.poll(inspector.focused).toBe('echo');
  for (const typed of ['tea', '2', 'f', '', ' ', 'Oslo', '[1, 2]', '\n']) {
    await keyboard.press('Tab');
    await keyboard.type(typed);
  }
  const sent = { text: 'tea', count: 2, gift: false, sizes: ['M'], to: { city: 'Oslo' }, list: [1, 2] };
  await expect.poll(async () => (await result()).map((text) => JSON.parse(text))).toEqual([sent]);
});

test('renders an image, and leaves a link as text', async () => {
  await inspector.choose('picture');
  await inspector.click('.trial .primary');
  const widths = () =>
    tab.$$eval('pagewire-inspector >>> .result img', (all) => all.map((image) => image.naturalWidth));
  await expect.poll(widths).toEqual([1]);
  await expectOnlyText();
});

test('asks the person about calls over REST, and over MCP where the client cannot ask', async () => {
  const refused = server.invoke('pay', { to: MARKUP });
  await expect.poll(() => inspector.texts('.consent')).toEqual([expect.stringContaining(MARKUP)]);
  expect(await tab.title()).toMatch(/^\(1\)/);
  await expectOnlyText();
  await inspector.click('.consent button', 'Refuse');
  expect((await refused).status).toBe(403);
  await expect.poll(() => inspector.texts('.consent')).toEqual([]);

  const allowed = (await server.connect()).callTool({ name: 'pay', arguments: {} });
  await inspector.click('.consent button', 'Allow once');
  expect(textOf(await allowed)).toBe('1');
  await expect.poll(() => inspector.texts('.consent')).toEqual([]);
});

test('the timeline and the statistics have every call, and export with no formula', async () => {
  await inspector.show('Calls');
  await expect
    .poll(() => inspector.texts('.timeline .badge'))
    .toEqual(['completed', 'denied', 'completed', 'completed', 'error', 'completed']);
  expect((await inspector.texts('.timeline .caller')).slice(0, 3)).toEqual(['MCP test', 'REST node', 'inspector']);
  await expectOnlyText();

  const rows = csvParse((await inspector.download('Export CSV')).slice(1));
  expect(rows[0]).toMatchObject({ tool: `'${NAME}`, result: `'${FORMULA}`, duration_ms: expect.stringMatching(/^\d/) });
  const { version, calls, stats } = JSON.parse(await inspector.download('Export JSON'));
  expect([version, calls.length, calls[0].tool, calls[0].result]).toEqual([1, 6, NAME, FORMULA]);
  expect(JSON.parse(calls[0].input)).toEqual({ [MARKUP]: MARKUP });
  expect(stats).toContainEqual(expect.objectContaining({ tool: 'pay', calls: 2, error_rate: 0.5 }));

  await inspector.show('Statistics');
  await expect
    .poll(() => inspector.texts('tbody tr:first-child td'))
    .toEqual(['2', '1 (50%)', expect.any(String), expect.any(String)]);
  expect(await inspector.download('Export CSV')).toContain(`'${NAME}`);
  await expectOnlyText();
});

test("every view fits a phone's width, and follows light and dark", async () => {
  await tab.setViewport({ width: 320, height: 640 });
  await inspector.show('Tools');
  await inspector.choose(NAME);
  for (const view of ['Findings', 'Calls', 'Statistics', 'Tools']) {
    await inspector.show(view);
    const overflows = await tab.$$eval('pagewire-inspector >>> :is(.app, .view)', (all) =>
      all.map((each) => each.scrollWidth - each.clientWidth),
    );
    expect([view, Math.max(...overflows)]).toEqual([view, 0]);
    await expectOnlyText();
  }
  const grounds = [];
  for (const value of ['light', 'dark']) {
    await tab.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
    grounds.push(await tab.$eval('pagewire-inspector >>> .app', (app) => getComputedStyle(app).backgroundColor));
  }
  expect(grounds).toEqual(['rgb(255, 255, 255)', 'rgb(20, 22, 26)']);
});

test('without its link it asks for the token, and then opens and closes pages', async () => {
  const other = await browser.newPage();
  const locked = inspectorIn(other);
  await other.goto(server.url);
  await expect.poll(() => locked.texts('.connection')).toEqual(['Locked']);
  expect(await locked.toolNames()).toEqual([]);
  await locked.fill('[aria-label=Token]', ` ${TOKEN}\n`);
  await expect.poll(locked.toolNames).toContain('echo');
  await locked.fill('[aria-label="URL to open"]', `${site.page(toolPage(`tool('later', () => 1)`))}\n`);
  await expect.poll(locked.toolNames).toContain('later');
  await locked.click('[aria-label="Close Test page"]');
  await expect.poll(locked.toolNames).not.toContain('later');
});

test("the element inspects a developer's own page, with no server", async () => {
  const native = await launchChromium({ webmcp: true });
  try {
    const frame = `<iframe allow="tools" src="${site.page(toolPage(`tool('framed', () => 'inside'); window.__webmcp = { tools: [{ name: 'own', execute() {} }] }`))}"></iframe>`;
    const element = '<script type="module" src="/dist/inspector.js"></script><pagewire-inspector></pagewire-inspector>';
    const page = await native.newPage();
    await page.goto(site.page(toolPage(TOOLS, element + frame)));
    const own = inspectorIn(page);
    await expect.poll(own.toolNames).toEqual(expect.arrayContaining(['echo', NAME]));
    await expect.poll(() => own.texts('.frame li code')).toEqual(['framed', 'own']);
    await own.choose('framed');
    await own.click('.trial .primary');
    await expect.poll(() => own.texts('.result pre')).toEqual(['inside']);

    await page.evaluate(`tool('later', ({ fails }) => { if (fails) throw new Error('No'); return 1 })`);
    await own.choose('later');
    await own.click('.trial .primary');
    await expect.poll(() => own.texts('.result pre')).toEqual(['1']);
    await page.evaluate(async () => {
      const tools = await document.modelContext.getTools();
      for (const wanted of ['echo', 'later']) {
        const tool = tools.find(({ name }) => name === wanted);
        await document.modelContext.executeTool(tool, { fails: true }).catch(() => {});
      }
    });
    await own.show('Calls');
    // "echo" was registered before the inspector loaded.
    await expect.poll(() => own.texts('.timeline .badge')).toEqual(['error', 'unobserved', 'completed', 'completed']);
    expect(await own.texts('.timeline .caller')).toEqual(['another agent', 'another agent', 'inspector', 'inspector']);
    await own.show('Findings');
    await expect
      .poll(async () => (await own.texts('.padded .findings')).join())
      .toContain('Providers refuse this name');
  } finally {
    await native.close();
  }
});

test('the element works beside the page library in a browser without WebMCP, and imports in Node', async () => {
  const page = await browser.newPage();
  const scripts =
    '<script src="/dist/pagewire.page.js"></script><script type="module" src="/dist/inspector.js"></script>';
  await page.goto(site.page(toolPage('', `${scripts}<pagewire-inspector></pagewire-inspector>`)));
  await page.evaluate(`tool('one', () => 1)`);
  const own = inspectorIn(page);
  await own.choose('one');
  await own.click('.trial .primary');
  await expect.poll(() => own.texts('.result pre')).toEqual(['1']);
  await own.show('Calls');
  await expect.poll(() => own.texts('.timeline .caller')).toEqual(['inspector']);
  expect(Object.keys(await import('pagewire/inspector'))).toEqual([]);
});
