import { buildSync } from 'esbuild';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createHost } from '../../src/host/host.js';
import { PageRegistry } from '../../src/hub/page-registry.js';
import { openTab } from '../../src/hub/tabs.js';
import { PLAYGROUND_TOOLS } from '../../src/protocol/playground/tools.js';
import { BrowserSource } from '../../src/sources/browser/source.js';
import { PlaygroundRouter } from '../../src/sources/playground/router.js';
import { ConnectedTabs } from '../../src/sources/playground/tabs.js';
import { startRelay } from '../../src/sources/relay/relay.js';
import { REGISTRIES, SCRIPT, useBrowser } from '../page/support.js';
import { installExtension } from '../support/extension.js';
import { native, tool } from '../support/pages.js';
import { EXPECTED, EXPECTED_WITH_END, exercise, offerFixtures } from './contract.js';
import { newUser } from './relay/support.js';

const STANDARD = `<script>(${offerFixtures})((tool) => {
  const life = new AbortController();
  document.modelContext.registerTool(tool, { signal: life.signal });
  return () => life.abort();
})</script>`;
const SITES_OWN = `<script>window.__webmcp = { tools: new Map() };
  (${offerFixtures})((tool) => __webmcp.tools.set(tool.name, tool) && (() => __webmcp.tools.delete(tool.name)))</script>`;

const [{ text: parts }] = buildSync({
  stdin: {
    contents: [
      'page/entries/library',
      'injected/registry/page-source',
      'sources/document/current-page',
      'hub/page-registry',
    ]
      .map((file) => `export * from './src/${file}.ts';`)
      .join(''),
    resolveDir: '.',
  },
  bundle: true,
  globalName: 'lib',
  write: false,
}).outputFiles;

describe.each(REGISTRIES)('with %s', (_, webmcp) => {
  const world = useBrowser({ webmcp });
  const open = async (html) => {
    const page = await world.open(html);
    await page.addScriptTag({ content: `${parts}; const exercise = ${exercise}` });
    return page;
  };

  test.each([
    ['a document', () => SCRIPT + STANDARD],
    ["a site's own registry", () => SITES_OWN],
    ['a same-origin frame', () => `${SCRIPT}<iframe src="${world.site.page(SCRIPT + STANDARD)}"></iframe>`],
  ])('%s', async (_, html) => {
    const page = await open(html());
    expect(await page.evaluate('exercise(lib.createPageSource())')).toEqual(EXPECTED);
  });

  test("this page's frame, as the chat and the inspector have it", async () => {
    const page = await open(`${SCRIPT}<iframe src="${world.site.page(SCRIPT + STANDARD)}"></iframe>`);
    const report = await page.evaluate(`const directory = new lib.PageRegistry();
      lib.attachCurrentPage(directory, { isInspected: true }).refresh().then(() => exercise(directory.tools()[0].source))`);
    expect(report).toEqual(EXPECTED);
  });

  test('a followed frame', async () => {
    const { origin, otherSite, page: serve } = world.site;
    const child = serve(SCRIPT.replace('src', `data-offer-to="${origin}" src`) + STANDARD, otherSite);
    const page = await open(`<iframe allow="tools" src="${child}"></iframe>`);
    const report = await page.evaluate(`const frame = document.querySelector('iframe');
      lib.followFrame(frame, { from: ['${otherSite}'] });
      exercise(lib.createPageSource(), () => frame.remove())`);
    expect(report).toEqual(EXPECTED_WITH_END);
  });

  test('a port, through a worker and back', async () => {
    const worker = `${parts}; onmessage = ({ ports }) => lib.serveTools(lib.connectTools(ports[0]), ports[1])`;
    const page = await open(SCRIPT + STANDARD);
    const report = await page.evaluate(`const [there, back] = [new MessageChannel(), new MessageChannel()];
      new Worker('${world.site.page({ type: 'text/javascript', body: worker })}').postMessage(0, [there.port2, back.port1]);
      exercise(lib.connectTools(back.port2), lib.serveTools(lib.createPageSource(), there.port1))`);
    expect(report).toEqual(EXPECTED_WITH_END);
  });

  // A guest gets the same messages from its host with either registry.
  const roles = webmcp ? ['host', 'guest'] : ['host'];

  test.each(roles)("a tab, at the relay's %s", async (role) => {
    for (const [name, value] of Object.entries(newUser())) vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
    const options = { origins: [world.site.origin], warn() {} };
    const host = await startRelay({ ...options, port: 0 });
    const relays = { host, guest: await startRelay({ ...options, port: host.port }) };
    onTestFinished(() => relays.guest.close().then(host.close));
    const page = await world.open(SCRIPT.replace('src', `data-relay-port="${host.port}" src`) + STANDARD);
    const tab = await new Promise((resolve) => relays[role].onTab(resolve));
    expect(await exercise(tab, () => page.close())).toEqual(EXPECTED_WITH_END);
  });

  test("a tab, behind the playground's router", async () => {
    const relay = await startRelay({ origins: [world.site.origin], warn() {}, port: 0 });
    onTestFinished(relay.close);
    // The router takes a tab to be ready once it has the last of the playground's tools.
    const ready = native(tool(PLAYGROUND_TOOLS.at(-1).name));
    const page = await world.open(SCRIPT.replace('src', `data-relay-port="${relay.port}" src`) + STANDARD + ready);
    const tabs = new ConnectedTabs();
    const listed = tabs.add(await new Promise((resolve) => relay.onTab(resolve)));
    const url = () => world.site.origin;
    const router = new PlaygroundRouter({ tabs, url, oneTimeUrl: url, async expectTab() {} });
    const source = { ...listed, call: (...request) => router.call(...request) };
    await tabs.waitForTab(15_000);
    expect(await exercise(source, () => page.close())).toEqual(EXPECTED_WITH_END);
  });

  test.each(roles)("a tab, through the extension, at the port's %s", async (role) => {
    const user = await installExtension({ origins: [world.site.origin], webmcp });
    onTestFinished(user.close);
    for (const [name, value] of Object.entries(user.env)) vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
    if (role === 'guest') await (await user.connect()).pages();
    const { hub, ready, close } = createHost({ extension: true, port: Number(user.port) });
    onTestFinished(close);
    await ready;
    const page = await openTab(hub, world.site.page(STANDARD));
    expect(await exercise(hub.tools(page)[0].source, page.close)).toEqual(EXPECTED_WITH_END);
  });

  test.each([false, true])('a tab, over CDP (intercepted: %s)', async (intercepts) => {
    const directory = new PageRegistry();
    const browsers = new BrowserSource(directory, { cdp: [world.browser.wsEndpoint()], warn() {}, intercepts });
    onTestFinished(() => browsers.close());
    const page = await browsers.open(new URL(world.site.page(SCRIPT + STANDARD)));
    await expect.poll(() => directory.tools(page).length).toBe(6);
    expect(await exercise(directory.tools(page)[0].source, page.close)).toEqual(EXPECTED_WITH_END);
  });
});
