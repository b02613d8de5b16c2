import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import { native, ownRegistry, script, tool } from '../support/pages.js';
import { BROWSER_FLAGS, runPagewire } from '../support/pagewire.js';
import { startSite } from '../support/site.js';
import { temporaryFolder } from '../support/temporary-folder.js';

// Where the launch is not the subject, a command attaches to this browser.
const [site, browser] = await Promise.all([startSite(), launchChromium({ webmcp: true })]);
afterAll(() => browser.close().finally(site.close));
const run = (args, options) => runPagewire([...args, '--cdp', browser.wsEndpoint()], options);
const runLaunching = (args, options) => runPagewire([...args, ...BROWSER_FLAGS], options);
const schema = `inputSchema: { type: 'object', required: ['name'], properties: { name: { type: 'string', description: 'Who.' } } }`;
const html = native(
  tool('say.hello', `({ name }) => 'Hello, ' + name`, schema),
  tool('fail', `() => { throw new Error('No stock'); }`),
);
const url = site.page(html);

test('list is readable, and takes a host as people type it', async () => {
  const { code, stdout } = await runLaunching(['list', url.replace('http://', '')]);
  expect(code).toBe(0);
  expect(stdout).toContain(`2 tools on ${url}`);
  expect(stdout).toContain('say.hello\n  About say.hello.\n    name: string  Who.');
});

test("list names a page's tool so that call does not take it for a built-in one", async () => {
  const { stdout } = await run(['list', site.page(native(tool('webmcp_act'))), '--json']);
  expect(JSON.parse(stdout)).toMatchObject([{ name: 'page_webmcp_act' }]);
});

test('list --json reads a local file', async () => {
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, 'my page #1.html'), html);
  const { stdout } = await run(['list', 'my page #1.html', '--json'], { cwd });
  expect(JSON.parse(stdout)).toMatchObject([
    { name: 'fail' },
    { name: 'say.hello', description: 'About say.hello.', inputSchema: { required: ['name'] } },
  ]);
});

test('call prints the result, and takes arguments from stdin as an editor saved them', async () => {
  const stdin = '\uFEFF{\r\n"name": "Zoë"\r\n}\r\n';
  expect(await runLaunching(['call', url, 'say.hello', '-'], { stdin })).toEqual({
    code: 0,
    stdout: 'Hello, Zoë\n',
    stderr: '',
  });
});

test('call waits for a tool that comes after the page has loaded', async () => {
  const late = site.page(
    script(`onload = () => setTimeout(() => document.modelContext.registerTool(${tool('late')}), 300)`),
  );
  const { stdout } = await run(['call', late, 'late', '--json', '--wait', '30']);
  expect(JSON.parse(stdout)).toEqual({ content: [{ type: 'text', text: 'late ran' }] });
});

test.each([
  [['call', url, 'fail'], 1, /No stock/],
  [['call', url, 'say.hello', '{"name": 1}'], 1, /name: .*string/],
  [['call', url, 'hello', '--wait', '0'], 1, /no tool "hello".*say\.hello/],
  [['call', url, 'say.hello', '{name: 1}'], 1, /not JSON/],
  [['list', 'missing.html'], 1, /no file "missing.html"/],
  [['list'], 2, /missing required argument/],
  [['list', url, '--timeout', 'soon'], 2, /Give seconds/],
  [['lsit', url], 2, /Did you mean list/],
  [['list', 'nowhere.test'], 3, /Can't open/],
])('%j exits with %i', async (args, code, message) => {
  expect(await run(args)).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
});

test.each([
  ['plain http', () => site.page('', site.insecure), /plain http/],
  ['an error page', () => site.page({ body: 'Not here', status: 404 }), /HTTP 404/],
  ['a header', () => site.page({ body: html, headers: { 'permissions-policy': 'tools=()' } }), /Permissions-Policy/],
])('a page without tools gets a hint: %s', async (_, page, hint) => {
  expect(await run(['list', page(), '--json', '--wait', '0'])).toEqual({
    code: 0,
    stdout: '[]\n',
    stderr: expect.stringMatching(hint),
  });
});

test("a page's text never steers the terminal", async () => {
  const text = '\u001b]0;title\u0007\u009b2J\r\u202e';
  const page = site.page(
    ownRegistry(`{ name: 'e', description: ${JSON.stringify(text)}, execute: () => ${JSON.stringify(text)} }`),
  );
  const outputs = [await run(['list', page]), await run(['call', page, 'e']), await run(['list', page, '--json'])];
  for (const { stdout } of outputs) expect(stdout).toMatch(/^[ -~\n]*title[ -~\n]*$/);
  expect(JSON.parse(outputs[2].stdout)[0].description).toBe(text);
});

test('with no browser, the command installs nothing and says what to run', async () => {
  const { code, stderr } = await runPagewire(['list', url], { env: { CHROME_PATH: '/no/such/browser' } });
  expect([code, stderr]).toEqual([3, expect.stringMatching(/no browser at.*--browser/)]);
});
