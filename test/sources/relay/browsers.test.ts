import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { MAX_RESULT_SIZE } from '../../../src/core/outcome.js';
import { HELPERS, MODULE, SCRIPT, useBrowser } from '../../page/support.js';
import { launchFirefox } from '../../support/other-browsers.js';
import { runPagewire } from '../../support/pagewire.js';
import { agentForTest, newUser, startAgent } from './support.js';

const relayed = (port) => SCRIPT.replace('src', `data-relay-port="${port}" src`) + HELPERS;

describe.each([
  ['Chromium with WebMCP off', {}],
  ['Chromium with WebMCP on', { webmcp: true }],
  ['Firefox', { launch: launchFirefox }],
])('%s', (_, options) => {
  const world = useBrowser(options);
  let agent;
  beforeAll(async () => {
    agent = await startAgent([world.site.origin]);
  });
  beforeEach(() => expect.poll(agent.pages, { timeout: 15_000 }).toEqual([]));
  afterAll(() => agent.close());
  const open = (script, html = '') => world.open(`${relayed(agent.port)}<script>${script}</script>${html}`);

  test('offers tools, forms and frames, from every registry', async () => {
    const { site } = world;
    const offering = SCRIPT.replace('src', `data-offer-to="${site.origin}" src`);
    const child = site.page(`${offering}${HELPERS}<script>add('framed')</script>`, site.otherSite);
    const page = await open(
      `document.cookie = 'user=ada'; add('who', ({ greeting }) => greeting + document.cookie);
      add('fail', () => { throw new Error('Sold out') });
      navigator.modelContext.registerTool(tool('old', () => { throw new Error('No stock') }));
      window.__webmcp = { tools: [tool('own')] }`,
      `<form toolname=search tooldescription=d toolautosubmit onsubmit="event.preventDefault(); event.respondWith('found ' + q.value)"><input name=q></form>
      <form toolname=draft tooldescription=d><input name=text><button>Send</button></form>
      <iframe allow="tools" src="${child}"></iframe><script>pagewire.followFrame(document.querySelector('iframe'), { from: ['${site.otherSite}'] })</script>`,
    );
    await expect.poll(agent.names).toEqual(['draft', 'fail', 'framed', 'old', 'own', 'search', 'who']);
    expect(await agent.text('who', { greeting: 'Grüß 👋 ' })).toBe('Grüß 👋 user=ada');
    expect(await agent.call('fail')).toEqual({ isError: true, content: [{ type: 'text', text: 'Sold out' }] });
    expect(await agent.call('old')).toMatchObject({ isError: true, content: [{ text: 'No stock' }] });
    expect([await agent.text('own'), await agent.text('framed'), await agent.text('search', { q: 'tea' })]).toEqual([
      'own',
      'framed',
      'found tea',
    ]);
    expect(await agent.text('draft', { text: 'Hello' })).toMatch(/submit/);
    expect(await page.evaluate(() => document.forms[1].text.value)).toBe('Hello');

    await page.evaluate(() => {
      __webmcp.tools.pop();
      document.title = 'Moved';
      history.pushState(null, '', '/moved');
    });
    await expect.poll(agent.names).not.toContain('own');
    await expect.poll(agent.pages).toMatchObject([{ url: `${site.origin}/moved`, title: 'Moved', tools: 6 }]);
  });

  test('delivers the answer of a tool that navigates, and comes back with Back', async () => {
    const next = world.site.page(`${relayed(agent.port)}<script>add('second')</script>`);
    const page = await open(`add('go', () => { location = '${next}'; return 'going' })`);
    await expect.poll(agent.names).toEqual(['go']);
    expect((await agent.text('go')).split('\n')).toEqual([
      'going',
      `The page went to ${next}`,
      expect.stringMatching(/^Page \d+: This is the tab that was page \d+\. Tools there now: second\.$/),
    ]);
    expect(await agent.names()).toEqual(['second']);
    await page.evaluate(() => history.back());
    await expect.poll(agent.names).toEqual(['go']);
  });

  test("answers a form that navigates with the next page's JSON-LD, and says why that has no tools", async () => {
    const next = world.site.page(
      `${relayed(agent.port)}<script>missing()</script><script type="application/ld+json">{"n":7}</script>`,
    );
    await open('', `<form toolname=order tooldescription=d toolautosubmit method=post action="${next}"></form>`);
    await expect.poll(agent.names).toEqual(['order']);
    const [answer, address, tools] = (await agent.text('order')).split('\n');
    expect([answer, address]).toEqual(['[{"n":7}]', `The page went to ${next}`]);
    expect(tools).toMatch(/Tools there now: none\..*missing is not defined/);
  });

  test('passes on a cancellation, refuses a huge result, and settles a call when the tab closes', async () => {
    const page = await open(`window.signals = [];
      add('wait', (_, { signal }) => new Promise(() => signals.push(signal)));
      add('huge', () => 'x'.repeat(${MAX_RESULT_SIZE + 1}))`);
    await expect.poll(agent.names).toEqual(['huge', 'wait']);
    const aborted = () => page.evaluate(() => signals.map((signal) => signal.aborted));
    const stop = new AbortController();
    agent.call('wait', {}, { signal: stop.signal }).catch(() => {});
    await expect.poll(aborted).toEqual([false]);
    stop.abort();
    await expect.poll(aborted).toEqual([true]);
    expect(await agent.text('huge')).toContain('over the limit');
    expect(await agent.text('wait')).toMatch(/^repeated_call: /);
    const call = agent.text('wait');
    await expect.poll(aborted).toHaveLength(2);
    await page.close();
    expect(await call).toContain('may or may not have run');
  });

  // The rest does not depend on whose registry a page has.
  if (options.webmcp) return;

  test('tells of a new route, with the tools that its view brings a moment later', async () => {
    await open(
      `add('go', () => { history.pushState(0, '', '/cart'); setTimeout(() => add('pay'), 500); return 'ok' })`,
    );
    await expect.poll(agent.names).toEqual(['go']);
    await agent.pages();
    expect(await agent.text('go')).toBe(`ok\nThe page went to ${world.site.origin}/cart\nNew tools on this page: pay.`);
  });

  test('sends a call to the tab that the person last used', async () => {
    const first = await open(`add('which', () => 'first')`);
    await open(`add('which', () => 'second')`);
    await expect.poll(agent.pages).toHaveLength(2);
    await expect.poll(() => agent.text('which')).toBe('second');
    await first.bringToFront();
    await first.mouse.click(5, 5);
    await expect.poll(() => agent.text('which')).toBe('first');
  });

  test('stays with the agent that takes over', async () => {
    const env = newUser();
    const first = await agentForTest([world.site.origin], { env });
    const second = await agentForTest([world.site.origin], { env, port: first.port });
    const page = await world.open(`${HELPERS}${MODULE}`);
    await page.evaluate(async (port) => {
      window.seen = [];
      await lib.registerTool(tool('a'));
      window.disconnect = lib.connectRelay({
        port,
        onState: (state) => seen.push(state),
        onCall: async ({ name, outcome }) => seen.push(`${name} ${(await outcome).status}`),
      });
    }, first.port);
    await expect.poll(second.names).toEqual(['a']);
    await first.close();
    await expect.poll(() => second.said('a')).toBe('a');
    await page.evaluate(() => disconnect());
    await expect.poll(second.pages).toEqual([]);
    await expect
      .poll(() => page.evaluate(() => seen))
      .toEqual(['connected', 'disconnected', 'connected', 'a completed', 'disconnected']);
  });

  test('explains a refusal on both sides, and backs off on one timer', async () => {
    const { otherSite } = world.site;
    const quickTimers = `<script>window.delays = []; const later = setTimeout;
      setTimeout = (work, ms) => /bridge-token/.test(work) ? delays.push(ms) < 8 && later(work) : later(work, ms)</script>`;
    const page = await world.open(quickTimers + relayed(agent.port), otherSite);
    await expect.poll(() => page.evaluate(() => delays)).toEqual([250, 500, 1000, 2000, 4000, 5000, 5000, 5000]);
    expect(page.warnings).toEqual([expect.stringContaining(`--allow-origin ${otherSite}`)]);
    expect(agent.stderr()).toContain(`--allow-origin ${otherSite}`);
  });

  test.each([[[]], [['--inline']]])('connects through the bookmarklet of snippet %s, once', async (flags) => {
    const { stdout } = await runPagewire(['snippet', '--port', `${agent.port}`, ...flags]);
    const page = await world.open(`${HELPERS}<script>navigator.modelContext = { tools: [tool('theirs')] }</script>`);
    const click = () => page.evaluate((url) => void location.assign(url), /^javascript:.*/m.exec(stdout)[0]);
    await click();
    await expect.poll(agent.names).toEqual(['theirs']);
    await page.evaluate(() => delete window.pagewire);
    await click();
    await page.waitForFunction(() => window.pagewire);
    expect(await agent.text('theirs')).toBe('theirs');
    expect(await agent.pages()).toHaveLength(1);
  });

  // Every test above connects through such a tag.
  if (options.launch) return;

  test('connects through the script tag of snippet', async () => {
    const { stdout } = await runPagewire(['snippet', '--port', `${agent.port}`]);
    await world.open(`${/<script.*<\/script>/.exec(stdout)[0]}${HELPERS}<script>add('tagged')</script>`);
    await expect.poll(agent.names).toEqual(['tagged']);
  });
});
