import { expect, onTestFinished, test } from 'vitest';
import { native, script, tool } from '../../support/pages.js';
import { connectMcp } from '../../support/pagewire.js';
import { sharedBridge } from '../../support/shared-bridge.js';
import { add, namesIn } from './support.js';

const bridge = sharedBridge();
const framed = (route) => `<iframe src="${bridge.site.page(route, bridge.site.otherSite)}"></iframe>`;

test.each([
  ['a syntax error', () => script(`const = 1; ${add('a')}`), /SyntaxError.*page-\d+:1\)/],
  [
    'a rejected promise',
    () => script(`Promise.reject(new Error('No API key')).then(() => { ${add('a')} })`),
    /No API key/,
  ],
  ['an error after load', () => script('onload = () => setTimeout(() => missing(), 50)'), /missing is not defined/],
  ['a bundle that is not there', () => '<script type=module src=/gone.js></script>', /gone\.js did not load/],
  [
    'an import that is not there',
    () =>
      `<script type=module src="${bridge.site.page({ type: 'text/javascript', body: 'import "/part.js"' })}"></script>`,
    /part\.js did not load: its server answered 404/,
  ],
  [
    'an error in a compiled file, without its line as served',
    () => `<script src="${bridge.site.page({ type: 'text/javascript', body: 'missing()' })}?main.jsx"></script>`,
    /\(in \S+main\.jsx\)/,
  ],
  ['a name that the browser refuses', () => native(tool('add to cart')), /"add to cart"/],
  ['a frame that is not allowed', () => framed(native(tool('a'))), /needs allow="tools"/],
  [
    'a permissions policy',
    () => ({ body: native(tool('a')), headers: { 'permissions-policy': 'tools=()' } }),
    /Permissions-Policy/,
  ],
])('a page without tools is told of %s', async (_, route, cause) => {
  const { tools, hints } = await bridge.visit(route());
  expect([tools, hints.join('\n')]).toEqual([[], expect.stringMatching(cause)]);
});

test('the cause is also told of a page that a call leads to', async () => {
  const broken = { body: native(tool('a')), headers: { 'origin-agent-cluster': '?0' } };
  const next = bridge.site.page(broken, bridge.site.otherSite);
  await bridge.visit(native(tool('go', `() => { location = '${next}'; }`)));
  expect(await bridge.text('go')).toMatch(/Tools there now: none\. .*Origin-Agent-Cluster: \?0/);
});

test('so is a server that does not answer', async () => {
  const next = bridge.site.page((request) => request.socket.destroy());
  await bridge.visit(native(tool('go', `() => { location = '${next}'; }`)));
  expect(await bridge.text('go')).toContain('could not load this address');
});

test('a page that has tools is not told of its errors', async () => {
  expect((await bridge.visit(script('missing()') + native(tool('a')))).hints).toBeUndefined();
});

const DEBUGGING = `<script src="/dist/pagewire.page.js" data-allow-insecure></script>${native(tool('dump', undefined, 'annotations: { debugging: true }'))}`;

test('a tool for debugging is listed on this machine alone, and can be called anywhere', async () => {
  const remote = await bridge.visit(DEBUGGING, bridge.site.insecure);
  expect([remote.tools, remote.hints.join()]).toEqual([[], expect.stringContaining('--debugging-tools')]);
  expect(await bridge.names()).toEqual([]);
  expect([await bridge.text('dump'), await bridge.text('webmcp_call_tool', { name: 'dump' })]).toEqual([
    'dump ran',
    'dump ran',
  ]);
  expect((await bridge.visit(DEBUGGING)).tools).toMatchObject([{ annotations: { debugging: true } }]);
});

test('--debugging-tools lists them everywhere', async () => {
  const mcp = await connectMcp(['--debugging-tools']);
  onTestFinished(mcp.close);
  expect(namesIn((await mcp.open(bridge.site.page(DEBUGGING, bridge.site.insecure))).structuredContent)).toEqual([
    'dump',
  ]);
});
