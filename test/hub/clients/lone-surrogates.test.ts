// A page that cuts its text short can leave half of an emoji in it, and providers refuse a request that has one.
import { afterAll, describe, expect, test } from 'vitest';
import { SCRIPT } from '../../page/support.js';
import { CONNECTION_MODES, useAgent } from '../../support/connection-modes.js';
import { script } from '../../support/pages.js';
import { startSite } from '../../support/site.js';

const site = await startSite();
afterAll(site.close);

const TOOLS = (prefix) => `const half = '\\u{1F375}'.slice(0, 1);
const tools = Object.entries({
  whole: {},
  description: { description: 'Tea ' + half },
  secondHalf: { description: '\\u{1F375} Tea'.slice(1) },
  title: { title: 'Tea ' + half },
  schema: { inputSchema: { type: 'object', properties: { kind: { description: half, enum: ['tea' + half] } } } },
  property: { inputSchema: { type: 'object', properties: { ['kind' + half]: { type: 'string' } } } },
}).map(([name, more]) => ({ name: '${prefix}_' + name, description: 'Tea.', execute: () => 'ran', ...more }));`;
const PLACES = ['whole', 'description', 'secondHalf', 'title', 'schema', 'property'];

const REGISTRIES = {
  older: 'navigator.modelContext.provideContext({ tools });',
  standard: 'for (const tool of tools) document.modelContext.registerTool(tool);',
  own: `window.__webmcp = { tools: [...tools, { ...tools[0], name: 'own_name' + half }] };`,
  form: `for (const { name, description, title = '' } of tools) {
    const form = document.createElement('form');
    form.innerHTML = '<input name=kind><button>Go</button>';
    Object.entries({ toolname: name, tooldescription: description, tooltitle: title, toolautosubmit: '' })
      .forEach((each) => form.setAttribute(...each));
    if (name === 'form_schema') form[0].setAttribute('toolparamdescription', half);
    if (name === 'form_property') form[0].name += half;
    form.onsubmit = (event) => (event.preventDefault(), event.respondWith('ran'));
    document.documentElement.append(form);
  }`,
};

async function expectListedAndCallable(agent, registries, head) {
  const scripts = registries.map((registry) => script(`{ ${TOOLS(registry)} ${REGISTRIES[registry]} }`));
  await agent.open(site.page(head + scripts.join('')));
  for (const registry of registries) await expectRegistry(agent, registry);
}

async function expectRegistry(agent, registry) {
  const listed = async () => (await agent.tools()).filter(({ name }) => name.startsWith(registry));
  const names = [...PLACES, ...(registry === 'own' ? ['name_'] : [])].map((place) => `${registry}_${place}`);
  await expect.poll(async () => (await listed()).map(({ name }) => name).sort()).toEqual(names.sort());
  expect(JSON.stringify(await listed())).not.toMatch(/\\ud[89a-f]/i);
  const descriptionOf = async (place) => (await listed()).find(({ name }) => name.endsWith(place)).description;
  expect(await descriptionOf('description')).toMatch(/^Tea \ufffd /);
  expect(await descriptionOf('secondHalf')).toMatch(/^\ufffd Tea /);
  for (const name of names) expect([name, await agent.said(name)]).toEqual([name, 'ran']);
}

describe.each(CONNECTION_MODES.filter((way) => way !== 'over CDP, attached'))('%s', (way) => {
  const agent = useAgent(way, site);
  test('tools of every registry are listed, and run', () =>
    expectListedAndCallable(agent, Object.keys(REGISTRIES), agent.head));
});

describe('in a browser without WebMCP', () => {
  const agent = useAgent('over CDP', site, ['--browser-arg=--disable-features=WebMCP']);
  test("the polyfill's tools and forms are listed, and run", () =>
    expectListedAndCallable(agent, ['standard', 'form'], SCRIPT));
});
