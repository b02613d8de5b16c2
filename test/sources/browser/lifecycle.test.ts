import { expect, test } from 'vitest';
import { native, ownRegistry, script, tool } from '../../support/pages.js';
import { sharedBridge } from '../../support/shared-bridge.js';

const bridge = sharedBridge();
const go = tool('go', `({ url }) => { location = url; return 'leaving'; }`);

test.each(['origin', 'otherSite'])(
  'a tool that returns and navigates gives its value and the new tools (%s)',
  async (origin) => {
    const url = bridge.site.page(native(tool(`at_${origin}`)), bridge.site[origin]);
    await bridge.visit(native(go));
    expect(await bridge.text('go', { url })).toBe(`leaving\nThe page went to ${url}\nTools there now: at_${origin}.`);
    expect(await bridge.text('go', { url })).toMatch(/^unknown_tool/);
  },
);

test.each([
  ['native', 'origin', native],
  ['native', 'otherSite', native],
  ['own', 'origin', ownRegistry],
])('a %s tool that navigates and never returns completes (%s)', async (_, origin, register) => {
  const url = bridge.site.page('<script type="application/ld+json">{"a":1}</script>', bridge.site[origin]);
  await bridge.visit(register(tool('leave', `() => new Promise(() => { location = '${url}'; })`)));
  const result = await bridge.call('leave');
  expect(result.isError).toBeFalsy();
  expect(result.content.slice(-2).map(({ text }) => text)).toEqual([
    `The page went to ${url}`,
    'Tools there now: none.',
  ]);
});

test('a form that navigates completes', async () => {
  const url = bridge.site.page(native(tool('results')));
  await bridge.visit(
    `<form toolname="find" tooldescription="Finds." toolautosubmit action="${url}"><input name="q"></form>`,
  );
  const result = await bridge.call('find', { q: 'tea' });
  expect(result.isError).toBeFalsy();
  expect(result.content.map(({ text }) => text)).toEqual([
    `The page went to ${url}?q=tea`,
    'Tools there now: results.',
  ]);
});

test('a call that only loses its document is not reported as done, whether it came first or last', async () => {
  const wait = tool('wait', '() => new Promise(() => { if (++waits === 2) release(); })');
  const leave = tool('leave', `async () => { await released; location = '${bridge.site.page('')}'; return 'left'; }`);
  await bridge.visit(
    script('let waits = 0, release; const released = new Promise((done) => { release = done; });') +
      native(wait, leave),
  );
  const answers = await Promise.all(['wait', 'leave', 'wait'].map((name) => bridge.text(name)));
  expect(answers.map((text) => /^\w+/.exec(text)[0])).toEqual(['outcome_unknown', 'left', 'outcome_unknown']);
});

test('nor is it when a canceled call navigates', async () => {
  const leave = tool('leave', `async () => { started = true; await released; location = '${bridge.site.page('')}'; }`);
  const wait = tool('wait', '() => new Promise(() => release())');
  const state = 'let started, release; const released = new Promise((done) => { release = done; });';
  await bridge.visit(script(state) + native(leave, wait, tool('started', '() => started')));
  const stop = new AbortController();
  bridge.call('leave', {}, { signal: stop.signal }).catch(() => {});
  await expect.poll(() => bridge.text('started')).toBe('true');
  stop.abort();
  await bridge.call('started');
  expect(await bridge.text('wait')).toMatch(/^outcome_unknown/);
});

test('a hash or a pushed state keeps the tools', async () => {
  await bridge.visit(
    native(tool('route', `() => { location.hash = 'a'; history.pushState(0, '', '/pushed'); return 'ok'; }`)),
  );
  expect(await bridge.text('route')).toBe(`ok\nThe page went to ${bridge.site.origin}/pushed`);
  expect(await bridge.text('route')).toBe('ok');
  expect((await bridge.pages()).at(-1).url).toBe(`${bridge.site.origin}/pushed`);
});

test("Back from the cache brings back the page's and its frames' tools", async () => {
  const { site } = bridge;
  const frames = [site.page(native(tool('near'))), site.page(ownRegistry(tool('far')), site.otherSite)];
  await bridge.visit(
    native(go, tool('cached', '() => cached')) +
      script('onpageshow = ({ persisted }) => { window.cached = persisted; };') +
      frames.map((src) => `<iframe allow="tools" src="${src}"></iframe>`).join(''),
  );
  await bridge.call('go', { url: site.page(native(tool('back', '() => history.back()'))) });
  await bridge.call('back');
  await expect.poll(bridge.names).toEqual(['cached', 'far', 'go', 'near']);
  expect(await bridge.said('cached')).toBe('true');
  expect(await bridge.said('near')).toBe('near ran');
  expect(await bridge.said('far')).toBe('far ran');
});

test('register, abort and register in one tick lists the newer tool', async () => {
  await bridge.visit(
    script(`let life; function mount(description) {
      life?.abort(); life = new AbortController();
      document.modelContext.registerTool({ name: 'hot', description, execute: () => description }, life).catch(() => {});
    } mount('first'); mount('second');`) +
      native(tool('reload', `() => mount('third')`), tool('unmount', '() => life.abort()')),
  );
  expect(await bridge.text('hot')).toBe('second');
  await bridge.call('reload');
  expect((await bridge.tools()).find(({ name }) => name === 'hot').description).toContain('third');
  expect(await bridge.text('hot')).toBe('third');
  expect(await bridge.text('unmount')).toBe('The tool returned nothing.\nNo longer on this page: hot.');
});

test('an answer names the tools that the call brought', async () => {
  await bridge.visit(
    native(tool('log_in', `() => { document.modelContext.registerTool(${tool('orders')}); return 'in'; }`)),
  );
  expect(await bridge.text('log_in')).toBe('in\nNew tools on this page: orders.');
  expect(await bridge.text('webmcp_call_tool', { name: 'orders' })).toBe('orders ran');
});

test('it does so also when the routine look at the registries falls into the end of the call', async () => {
  const register = `document.modelContext.registerTool({ ...${tool('')}, name: 'new_' + n })`;
  const busy = 'for (const end = Date.now() + 300; Date.now() < end; );';
  await bridge.visit(native(tool('slow', `({ n }) => { ${register}; ${busy} return 'in'; }`)));
  for (let n = 0; n < 6; n++) expect(await bridge.text('slow', { n })).toBe(`in\nNew tools on this page: new_${n}.`);
});

test('tabs of one origin share a name, the latest answers, and `page` picks another', async () => {
  const first = await bridge.visit(native(tool('who', `() => 'first'`)));
  const second = await bridge.visit(native(tool('who', `() => 'second'`)));
  expect(await bridge.names()).toEqual(['who']);
  expect(await bridge.text('who')).toBe('second');
  expect(await bridge.text('webmcp_call_tool', { name: 'who', page: first.page })).toBe('first');
  await bridge.call('webmcp_close_page', { page: second.page });
  expect(await bridge.text('who')).toBe('first');
});

test('a tool that waits for a frame to be drawn answers from behind another tab, which stays the latest', async () => {
  const drawn = (answer) =>
    tool('drawn', `() => new Promise((done) => requestAnimationFrame(() => done('${answer}')))`);
  const { page } = await bridge.visit(native(drawn('behind')));
  await bridge.visit(native(drawn('in front')));
  for (let round = 0; round < 3; round++) {
    expect(await bridge.text('webmcp_call_tool', { name: 'drawn', page })).toBe('behind');
    expect(await bridge.text('drawn')).toBe('in front');
  }
});

test("a name never passes to another origin's tool", async () => {
  const { page } = await bridge.visit(native(tool('pay')));
  await bridge.call('webmcp_close_page', { page });
  await bridge.visit(native(tool('pay')), bridge.site.otherSite);
  expect(await bridge.names()).toEqual(['pay_2']);
  expect(await bridge.text('pay')).toMatch(/^unknown_tool/);
  expect(await bridge.text('webmcp_call_tool', { name: 'pay' })).toMatch(/^unknown_tool/);
});

test('a page that redirects by script is followed to its tools', async () => {
  const { tools } = await bridge.visit(script(`location.replace('${bridge.site.page(native(tool('arrived')))}')`));
  expect(tools).toMatchObject([{ name: 'arrived' }]);
});

test('an image that never loads does not hold the page up for long', async () => {
  const { tools } = await bridge.visit(`${native(tool('early'))}<img src="${bridge.site.page(() => {})}">`);
  expect(tools).toMatchObject([{ name: 'early' }]);
});

test('a page that fails to open leaves no tab', async () => {
  const before = await bridge.pages();
  expect(await bridge.text('webmcp_open_page', { url: 'http://nowhere.test' })).toMatch(/^unavailable: Can't open/);
  expect(await bridge.pages()).toEqual(before);
});
