// What users may rely on. A later release adds to these lists, and takes nothing from them.
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from './apps/playground/support.js';
import { launchChromium } from './support/chromium.js';
import { runPagewire } from './support/pagewire.js';
import { startServe } from './support/serve.js';
import { startSite } from './support/site.js';

const words = (text) => text.trim().split(/\s+/);
const includes = (text) => expect.arrayContaining(words(text));
const [folder, siteTools] = [scratchFolder(), scratchFolder()];

const BROWSER =
  '--headless --browser --browser-arg --profile --cdp --cdp-header --inject --site-tools --no-legacy-alias --timeout';
const POLICY = '--allow-tool --deny-tool --allow-site --read-only --confirm --page-access --allow-upload';
const AGENTS = `${POLICY} --no-direct-tools --allow-scheme`;
const RELAY = '--relay --extension --allow-origin --port';
const PLAYGROUND = '--wordpress --php --mount --exports --blueprint --no-open --port';
const MODEL = '--model-url --provider --model';

test.each([
  ['list', `${BROWSER} --json --wait`],
  ['call', `${BROWSER} --json --wait`],
  ['read', `${BROWSER} --query`],
  ['screenshot', BROWSER],
  ['mcp', `${BROWSER} ${AGENTS} ${RELAY} --playground ${PLAYGROUND}`],
  [
    'serve',
    `${BROWSER} ${AGENTS} ${RELAY} ${MODEL} --host --allowed-host --allow-custom-tools --watch-refusals --no-watch-refusals`,
  ],
  ['playground', `${BROWSER} ${AGENTS} ${PLAYGROUND} --watch-refusals --no-watch-refusals`],
  ['export', '--port --site --plugin --theme --name --replace'],
  ['import', '--port --site'],
  ['check', `${BROWSER} --json --strict --wait`],
  ['test', `${BROWSER} ${MODEL} --runs --max-turns --allow-exception --json --junit --wait`],
  ['ask', `${BROWSER} ${POLICY} ${MODEL} --max-turns --json --wait`],
  ['extension', '--out --port --allow-origin --page-access'],
  ['snippet', '--port --inline'],
])('the command %s keeps its flags', async (command, flags) => {
  const { stdout } = await runPagewire([command, '--help']);
  expect(stdout).toMatch(`Usage: pagewire ${command} `);
  expect([...stdout.matchAll(/^ {2}(--[\w-]+)/gm)].map(([, flag]) => flag)).toEqual(includes(flags));
});

test.each([
  ['pagewire', 'createPagewire PagewireError'],
  [
    'pagewire/page',
    `callTool connectRelay connectTools defineTool followFrame install listTools offerTools onToolsChange registerTool
    serveTools settledTools`,
  ],
  ['pagewire/react', 'useTool'],
  ['pagewire/agent', 'Agent ModelError PagewireError anthropic langserve openai responses'],
  ['pagewire/chat', 'PagewireChat draftForm'],
])('%s keeps its exports', async (module, names) => {
  expect(Object.keys(await import(module))).toEqual(includes(names));
});

test('the Node API keeps its methods', async () => {
  const pagewire = (await import('pagewire')).createPagewire();
  onTestFinished(pagewire.close);
  expect(Object.keys(pagewire)).toEqual(includes('open pages tools call onChange closePage close'));
});

test('the scripts keep their globals and elements', async () => {
  const [site, browser] = await Promise.all([startSite(), launchChromium()]);
  onTestFinished(() => browser.close().finally(site.close));
  const page = await browser.newPage();
  const scripts = words('pagewire.page.js pagewire.chat.js').map((name) => `<script src="/dist/${name}"></script>`);
  await page.goto(site.page(`${scripts.join('')}<script type="module" src="/dist/inspector.js"></script>`));
  expect(await page.evaluate('Object.keys(pagewire)')).toEqual(includes('followFrame offerTools draftForm'));
  for (const element of words('pagewire-chat pagewire-inspector'))
    expect(await page.evaluate((name) => typeof customElements.get(name), element)).toBe('function');
});

/** The routes that the server does not know. One that it knows may well refuse this request. */
async function unknownAmong(server, routes) {
  const unknown = [];
  for (const route of routes.trim().split(/,\s*/)) {
    const [method, path] = words(route);
    const response = await fetch(server.url + path, { method, headers: server.headers });
    if (response.status !== 404) await response.body?.cancel();
    else if ((await response.text()).includes(`There is no ${method} `)) unknown.push(route);
  }
  return unknown;
}

const REST = `GET /webmcp/tools, POST /webmcp/invoke, GET /webmcp/pages, POST /webmcp/pages, DELETE /webmcp/pages/9,
  GET /webmcp/events, POST /webmcp/pages/9/read, POST /webmcp/pages/9/act, POST /webmcp/pages/9/navigate,
  POST /webmcp/pages/9/screenshot, POST /webmcp/pages/9/console, POST /webmcp/pages/9/network,
  POST /webmcp/pages/9/evaluate, POST /webmcp/pages/9/emulate, POST /webmcp/pages/9/mock, GET /webmcp/custom-tools,
  POST /webmcp/custom-tools, DELETE /webmcp/custom-tools/ct_none`;
const SERVER = `${REST}, ${REST.replaceAll(' /', ' /browsers/any/')}, POST /mcp, GET /healthz, GET /openapi.json,
  GET /webmcp/openapi.json, GET /, GET /inspector.js, GET /bridge-token, GET /bridge-peer, GET /pagewire.page.js`;

test('serve keeps its routes', async () => {
  const server = await startServe(['--relay', '--model-url', 'http://127.0.0.1:1/v1']);
  onTestFinished(server.close);
  expect(await unknownAmong(server, `${SERVER}, POST /model, GET /never`)).toEqual(['GET /never']);
});

test('playground keeps its routes, and the built-in tools their names', async () => {
  const server = await startServe(
    ['--no-open', '--profile', folder, '--page-access', 'debug', '--site-tools', siteTools],
    {
      command: 'playground',
    },
  );
  onTestFinished(server.close);
  const own = 'GET /inspector, GET /playground-service-worker.js, GET /playground/pagewire-webmcp.php';
  expect(await unknownAmong(server, `${SERVER}, ${own}`)).toEqual([]);

  const names = (await (await server.connect()).listTools()).tools.map(({ name }) => name);
  const prefixed = (prefix, text) => expect.arrayContaining(words(text).map((name) => prefix + name));
  expect(names).toEqual(prefixed('webmcp_', 'open_page list_pages close_page list_tools call_tool'));
  expect(names).toEqual(prefixed('webmcp_', 'read_page act navigate screenshot read_console save_tool'));
  expect(names).toEqual(prefixed('webmcp_', 'read_network evaluate emulate mock'));
  expect(names).toEqual(
    prefixed(
      'playground_',
      `list_sites get_website_url create_site open_site_in_new_tab rename_site save_in_browser execute_php request
      navigate get_current_url get_site_info list_emails read_file write_file list_files mkdir delete_file
      delete_directory file_exists open_site save_site read_logs deactivate_plugins export import`,
    ),
  );
});
