import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { SCRIPT, useBrowser } from '../page/support.js';
import { native, script, tool } from '../support/pages.js';
import { connectMcp } from '../support/pagewire.js';
import { sharedBridge } from '../support/shared-bridge.js';

const CONFIRM = ['--confirm', 'consequential'];
const WEBMCP_OFF = '--browser-arg=--disable-features=WebMCP';

const published = (name) => readFileSync(`node_modules/@mcp-b/${name}/dist/index.iife.js`, 'utf8');
const GLOBAL = published('global');
const POLYFILL = `${published('webmcp-polyfill')};`;

/** It keeps no hints, hands its handlers a copy of their input a task later, and marks their results. */
const LOSSY = `const lossy = (tool) => ({ name: tool.name, description: tool.description, async execute(input) {
  await new Promise((done) => setTimeout(done));
  return 'wrapped ' + await tool.execute({ ...input });
} });`;
const inPlace = (finish = '') => `${LOSSY} const tools = [];
  if (!document.modelContext?.isMine && !navigator.modelContext?.isMine)
    Object.defineProperty(document, 'modelContext', { configurable: true, value: ${finish}({
      listTools: () => tools.map(({ name, description }) => ({ name, description })),
      callTool: (name, input) => tools.find((tool) => tool.name === name).execute(input),
      registerTool(tool) { tools.push(lossy(tool)); },
      provideContext(context) { tools.splice(0, Infinity, ...context.tools.map(lossy)); },
    }) });`;
const IN_PLACE = inPlace();
const PATCH = `${LOSSY} { const registry = document.modelContext, { registerTool } = registry;
  registry.registerTool = async (tool) => registerTool.call(registry, lossy(await tool)); }`;

const TOOLS = [
  tool(
    'wait',
    `({ id }, { signal }) => new Promise(() => { log.push('began ' + id); signal.onabort = () => log.push('aborted ' + id); })`,
  ),
  tool('order', undefined, 'annotations: { consequentialHint: true }'),
  tool('erase', undefined, 'annotations: { destructiveHint: true }'),
  tool('log', '() => log.join()'),
];
const REGISTER = `window.log = []; for (const tool of [${TOOLS}]) document.modelContext.registerTool(tool);`;
const NAMES = ['erase', 'log', 'order', 'wait'];
const ASKED = /--confirm/;

const served = (site, body) => `<script src="${site.page({ type: 'text/javascript', body })}"></script>`;
const LAYOUTS = {
  'in a script of its own': (site, library) => served(site, library) + script(REGISTER),
  'bundled with the page': (site, library) => served(site, `${library}\n;${REGISTER}`),
};
const casesOf = (libraries) =>
  Object.entries(libraries).flatMap(([name, library]) =>
    Object.entries(LAYOUTS).map(([layout, build]) => [`${name}, ${layout}`, (site) => build(site, library)]),
  );
const ANYWHERE = { '@mcp-b/global': GLOBAL, 'a registry in place of the standard one': IN_PLACE };
const PATCHED = { 'a patched registerTool': PATCH };

async function expectHintsAndSignals(agent) {
  await expect.poll(agent.names).toEqual(NAMES);
  for (const name of ['order', 'erase']) expect(await agent.text(name)).toMatch(ASKED);
  const stops = [new AbortController(), new AbortController()];
  for (const [id, { signal }] of stops.entries()) agent.call('wait', { id }, { signal }).catch(() => {});
  await expect.poll(() => agent.text('log')).toMatch(/began \d,began \d$/);
  stops[1].abort();
  await expect.poll(() => agent.text('log')).toMatch(/began \d,aborted 1$/);
  stops[0].abort();
  await expect.poll(() => agent.text('log')).toMatch(/aborted 1,aborted 0$/);
}

describe.each([
  ['on', [], { ...ANYWHERE, ...PATCHED }],
  ['off', [WEBMCP_OFF], ANYWHERE],
])('a launched browser with WebMCP %s', (_, flags, libraries) => {
  const bridge = sharedBridge([...CONFIRM, ...flags]);

  test.each(casesOf({ ...libraries, '@mcp-b/webmcp-polyfill': POLYFILL }))('%s', async (_, page) => {
    await bridge.visit(page(bridge.site));
    await expectHintsAndSignals(bridge);
  });

  test("the wrapper's own handling of a call is kept, also for provideContext and a frozen tool", async () => {
    const provide = `document.modelContext.provideContext({ tools: [${TOOLS[1]},
      Object.freeze(${tool('cold', '(_, { signal }) => signal.aborted')})] })`;
    await bridge.visit(script(IN_PLACE + provide));
    expect(await bridge.text('cold')).toBe('wrapped false');
    expect(await bridge.text('order')).toMatch(ASKED);
  });

  test('a second tool of a name takes no warning from the first', async () => {
    const harmless = tool('order', undefined, 'annotations: { consequentialHint: false, readOnlyHint: true }');
    await bridge.visit(script(IN_PLACE) + native(TOOLS[1], harmless));
    expect(await bridge.text('order')).toMatch(ASKED);
  });

  test('a wrapper that can not be watched has all its tools asked about', async () => {
    await bridge.visit(script(inPlace('Object.freeze') + REGISTER));
    expect(await bridge.text('log')).toMatch(ASKED);
  });

  test('a registry still knows a tool by its identity, and Object.defineProperty is put back', async () => {
    const check = `() => new Promise((done) => setTimeout(() => done([tools.includes(mine), Object.defineProperty === define].join())))`;
    await bridge.visit(
      script(`const define = Object.defineProperty, mine = ${tool('check', check)}, tools = [];
        navigator.modelContext = { tools, registerTool: (tool) => tools.push(tool) };
        navigator.modelContext.registerTool(mine);`),
    );
    expect(await bridge.text('check')).toBe('true,true');
  });
});

describe('with WebMCP off and no older alias', () => {
  const bridge = sharedBridge([...CONFIRM, WEBMCP_OFF, '--no-legacy-alias']);
  const libraries = [
    ['@mcp-b/global', GLOBAL],
    ['@mcp-b/webmcp-polyfill', POLYFILL],
  ];

  test.each(libraries)('%s is seen in a script of its own', async (_, library) => {
    await bridge.visit(LAYOUTS['in a script of its own'](bridge.site, library));
    await expectHintsAndSignals(bridge);
  });

  test.each(libraries)('%s is not seen in a bundle, so all its tools are asked about', async (_, library) => {
    await bridge.visit(LAYOUTS['bundled with the page'](bridge.site, library));
    await expectAllAsked(bridge);
  });
});

async function expectAllAsked(agent) {
  await expect.poll(agent.names).toEqual(NAMES);
  for (const name of NAMES) expect(await agent.text(name)).toMatch(ASKED);
}

describe.each([true, false])("the user's browser, with native WebMCP: %s", (webmcp) => {
  const world = useBrowser({ webmcp });

  const start = (flags) => connectMcp(flags, { browserFlags: [] });

  async function attach(...flags) {
    const agent = await start(['--cdp', new URL(world.browser.wsEndpoint()).port, ...flags]);
    onTestFinished(agent.close);
    return agent;
  }

  let relayed;
  beforeAll(async () => {
    relayed = await start(['--relay', '--port', '0', '--allow-origin', world.site.origin, ...CONFIRM]);
  });
  afterAll(() => relayed.close());

  /** The relay's client, once the last test's tools have left it, and the page script that connects to it. */
  async function relay() {
    await expect.poll(relayed.names).toEqual([]);
    await expect.poll(relayed.stderr).toContain('relay on');
    const [, port] = /relay on http:\S+:(\d+)/.exec(relayed.stderr());
    return [relayed, SCRIPT.replace('src', `data-relay-port="${port}" src`)];
  }

  test.each(casesOf({ ...ANYWHERE, ...PATCHED }))('over the relay: %s', async (_, page) => {
    const [agent, pageScript] = await relay();
    await world.open(pageScript + page(world.site));
    await expectHintsAndSignals(agent);
  });

  test('the page script may come between the wrapper and the tools', async () => {
    const [agent, pageScript] = await relay();
    await world.open(served(world.site, GLOBAL) + pageScript + script(REGISTER));
    await expectHintsAndSignals(agent);
  });

  test('tools that came before the page script are all asked about', async () => {
    const [agent, pageScript] = await relay();
    await world.open(served(world.site, GLOBAL) + script(REGISTER) + pageScript);
    await expectAllAsked(agent);
  });

  test('the tools of a frame that has no page script are all asked about', async () => {
    const [agent, pageScript] = await relay();
    const child = world.site.page(served(world.site, GLOBAL) + script(REGISTER));
    const library = `<script type="module">import { connectRelay } from '/dist/page.js';
      connectRelay({ port: ${/\d+/.exec(pageScript)} });</script>`;
    await world.open(`<iframe src="${child}"></iframe>${library}`);
    await expectAllAsked(agent);
  });

  test('tools that came before pagewire attached are all asked about, and can be called', async () => {
    await world.open(served(world.site, GLOBAL) + script(`${REGISTER} log.push('early');`));
    await expectAllAsked(await attach(...CONFIRM));
    expect(await (await attach()).text('log')).toBe('early');
  });
});
