// Several clients of one server, each with a tab of the same site.

import { afterEach, describe, expect, test } from 'vitest';
import { createRemoteSession } from '../../../src/hub/clients/remote-sessions.js';
import { findDefaultPage, routeTool } from '../../../src/hub/clients/tab-routing.js';
import { Hub } from '../../../src/hub/hub.js';
import { PageRegistry } from '../../../src/hub/page-registry.js';
import { toolPage } from '../../support/shop-pages.js';
import { useServer } from './support.js';

const world = useServer();
afterEach(world.closePages);

const SHOP = toolPage(
  `const owner = location.hash.slice(1);
  document.title = owner;
  tool('whose', () => owner, { inputSchema: { type: 'object', properties: { [owner]: { type: 'string' } } } });
  tool('pop_up', () => void open('#' + owner + '_popup'));`,
  `<button onclick="document.body.append('Pressed by ' + document.title)">Press</button>`,
);
const shopOf = (owner) => {
  world.site.routes.set('/shop', SHOP);
  return `${world.site.origin}/shop#${owner}`;
};
const said = async (client, ...request) => (await client.call(...request)).content[0].text;
const PRESS = { steps: [{ do: 'click', target: 'Press' }] };

describe.each([
  ['sessions', '1.x', () => ({})],
  ['the header', '2.x negotiating', (name) => ({ header: name })],
])('clients that are told apart by %s', (_, kind, optionsFor) => {
  let count = 0;
  async function twoClients() {
    const [ana, ben] = await Promise.all([1, 2].map(() => world.connect(kind, optionsFor(`client ${++count}`))));
    return { ana, ben, pages: [await ana.open(shopOf('ana')), await ben.open(shopOf('ben'))] };
  }

  test('each reaches its own tab, by name, through webmcp_call_tool and in its lists', async () => {
    const { ana, ben, pages } = await twoClients();
    expect([await said(ana, 'whose'), await said(ben, 'whose')]).toEqual(['ana', 'ben']);
    expect(await said(ana, 'webmcp_call_tool', { name: 'whose' })).toBe('ana');
    const { tools } = await ana.client.listTools();
    expect(Object.keys(tools.find(({ name }) => name === 'whose').inputSchema.properties)).toEqual(['ana']);
    expect(JSON.parse(await ana.text('webmcp_list_tools', { query: 'whose' })).tools).toMatchObject([
      { page: pages[0] },
    ]);
    // A look at another client's tab does not move its calls there.
    expect(await said(ana, 'webmcp_call_tool', { name: 'whose', page: pages[1] })).toBe('ben');
    expect(await said(ana, 'whose')).toBe('ana');
    await ana.call('pop_up');
    await ben.call('pop_up');
    expect(await said(ana, 'whose')).toBe('ana_popup');
  });

  // Either way leads to a session, and the rules below see only that.
  if (kind !== '1.x') return;

  test("another client's tab does not stand in for one that has left the site, or is closed", async () => {
    const { ana, pages } = await twoClients();
    await ana.call('webmcp_navigate', { to: world.site.page('Elsewhere', world.site.otherSite) });
    const refusal = new RegExp(`^invalid_input: .*page ${pages[1]} \\(\\S+#ben, opened by another client\\)`);
    expect(await ana.text('whose')).toMatch(refusal);
    await ana.call('webmcp_close_page', { page: pages[0] });
    expect(await ana.text('webmcp_act', PRESS)).toMatch(refusal);
  });

  test('one without a tab has to name one of several, and need not name the only one', async () => {
    const { ben, pages } = await twoClients();
    const carl = await world.connect(kind, optionsFor(`client ${++count}`));
    const refusal = new RegExp(`^invalid_input: .*page ${pages[0]} .*page ${pages[1]} `);
    expect(await carl.text('whose')).toMatch(refusal);
    expect(await carl.text('webmcp_read_page')).toMatch(refusal);
    await ben.call('webmcp_close_page', { page: pages[1] });
    expect(await said(carl, 'whose')).toBe('ana');
  });
});

test("a saved tool runs in its caller's tab", async () => {
  const [ana, ben] = [await world.connect('2.x'), await world.connect('2.x')];
  await ana.open(shopOf('ana'));
  await ben.open(shopOf('ben'));
  await ana.call('webmcp_save_tool', { name: 'press', description: 'Presses.', url: shopOf('saved'), ...PRESS });
  expect(await ana.text('press')).toContain('Pressed by saved');
  expect([await said(ana, 'whose'), await said(ben, 'whose')]).toEqual(['saved', 'ben']);
});

test('clients that are not told apart have to name one of several tabs', async () => {
  const [ana, ben] = [await world.connect('2.x negotiating'), await world.connect('2.x negotiating')];
  const page = await ana.open(shopOf('ana'));
  expect(await said(ana, 'whose')).toBe('ana');
  expect(await ana.text('webmcp_read_page')).toContain('Press');
  await ben.open(shopOf('ben'));
  for (const request of [['whose'], ['webmcp_act', PRESS]])
    expect(await ana.text(...request)).toMatch(/^invalid_input: .*#ana.*#ben.*Pagewire-Client/);
  expect(await said(ana, 'webmcp_call_tool', { name: 'whose', page })).toBe('ana');
});

test('a client is told when its own list changes, because it has turned to another tab', async () => {
  let properties;
  const onChanged = (_error, tools) => {
    // A refresh that is under way when the client closes fails, and gives no list.
    properties = Object.keys(tools?.find(({ name }) => name === 'whose')?.inputSchema.properties ?? {});
  };
  const ana = await world.connect('2.x', { listChanged: { tools: { onChanged, debounceMs: 0 } } });
  const page = await ana.open(shopOf('first'));
  await ana.open(shopOf('second'));
  await expect.poll(() => properties).toEqual(['second']);
  await ana.call('webmcp_read_page', { page });
  await expect.poll(() => properties).toEqual(['first']);
});

test('a REST client is not told of the loss of a tab that it closed itself', async () => {
  const [closer, other] = [world.restAs('closer'), world.restAs('other')];
  const { page } = (await closer('POST', 'pages', { url: shopOf('closed') })).body;
  await other('POST', 'pages', { url: shopOf('other') });
  await closer('DELETE', `pages/${page.tab_id}`);
  const notesOf = async (rest) => `${(await rest('POST', 'pages', { url: shopOf('next') })).body.notes}`;
  expect(await notesOf(closer)).not.toContain('gone');
  expect(await notesOf(other)).toContain('The tab is gone');
});

describe('of two tabs that no client opened', () => {
  function twoTabs(kindOfPage, kindOfClient) {
    const registry = new PageRegistry();
    const hub = new Hub({ registry });
    const source = { tools: () => [{ name: 'buy', description: '', inputSchema: {} }], onChange: () => () => {} };
    const tabs = [1, 2].map(() => {
      const page = registry.addPage({ kind: kindOfPage, windowId: 1, url: 'https://a.test/', title: '' });
      registry.attach(page, { origin: 'https://a.test', url: page.url }, source);
      return page;
    });
    const session = createRemoteSession(hub, kindOfClient);
    return {
      directory: registry,
      hub,
      tabs,
      session,
      reached: () => routeTool(hub, session, registry.toolByName('buy')).page,
    };
  }

  test.each([
    ['relay', 'identified'],
    ['extension', 'anonymous'],
    ['browser', 'local'],
  ])("the active one gets the call, where they are the %s's and the client is %s", (...kinds) => {
    const { directory, hub, tabs, session, reached } = twoTabs(...kinds);
    expect(findDefaultPage(hub, session)).toBe(tabs[1]);
    session.selectPage(reached());
    directory.activate(tabs[0]);
    expect(reached()).toBe(tabs[0]);
  });

  test("a Node program's call passes over the active one once a client of its server has opened that", () => {
    const { hub, tabs, session, reached } = twoTabs('browser', 'local');
    session.ownTabs.claim(tabs[0]);
    session.selectPage(tabs[0]);
    createRemoteSession(hub, 'identified').ownTabs.claim(tabs[1]);
    expect(reached()).toBe(tabs[0]);
  });
});
