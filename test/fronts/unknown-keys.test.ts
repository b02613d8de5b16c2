// A key that nothing reads is refused, since ignoring it would do something other than what was asked.
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createPagewire } from '../../src/host/pagewire.js';
import { useServer } from '../hub/clients/support.js';
import { script } from '../support/pages.js';

const world = useServer();
let agent, rest, page, url;
beforeAll(async () => {
  url = world.site.page(
    `<button onclick="document.body.append('Pressed')">Press</button>
    ${script(`window.__webmcp = { tools: [{ name: 'half\\ud83c', description: 'Any.', execute: (input) => input }] }`)}`,
  );
  [agent, rest] = [await world.connect('2.x'), world.restAs()];
  page = await agent.open(url);
});
const PRESS = { do: 'click', target: 'Press' };

describe('over MCP', () => {
  test.each([
    ['webmcp_open_page', { URL: 'localhost' }, /"URL" is not a key of this tool. The nearest is "url"/],
    ['webmcp_navigate', { url: 'localhost' }, /"url".*nearest is "to"/],
    ['webmcp_list_tools', { ofset: 3 }, /"ofset".*nearest is "offset"/],
    ['webmcp_call_tool', { name: 'any', args: {} }, /"args".*nearest is "arguments"/],
    ['webmcp_call_tool', { name: 'webmcp_screenshot', arguments: { pageId: 1 } }, /"pageId".*nearest is "page"/],
    ['webmcp_call_tool', { name: 'webmcp_read_page', page: 1, arguments: { page: 2 } }, /two different pages/],
    ['webmcp_read_console', { constructor: 1 }, /"constructor" is not a key/],
    ['webmcp_act', { steps: [PRESS, { do: 'fill', traget: 'Name', value: '' }] }, /"traget".*steps\[1\].*"target"/],
    ['webmcp_act', { steps: JSON.stringify([{ ...PRESS, values: 'a' }]) }, /"values".*nearest is "value"/],
    ['webmcp_save_tool', { name: 'a', description: 'A.', url: 'a.test', steps: [], input_schema: {} }, /"inputSchema"/],
    [
      'webmcp_save_tool',
      { name: 'a', description: 'A.', url: 'a.test', steps: [{ ...PRESS, in: 'Row' }] },
      /"in" is not/,
    ],
  ])('%s refuses %j', async (name, input, message) => {
    const text = await agent.text(name, input);
    expect(text).toMatch(/^invalid_input: /);
    expect(text).toMatch(message);
    expect(await agent.text('webmcp_read_page')).not.toContain('Pressed');
  });

  test("a page's tool is checked by its own schema alone, and no listed schema is closed", async () => {
    expect(await agent.text('webmcp_call_tool', { name: 'half_', arguments: { any: 1 } })).toBe('{"any":1}');
    expect(JSON.stringify(await agent.client.listTools())).not.toContain('"additionalProperties":false');
  });
});

describe('over REST', () => {
  test.each([
    ['GET', 'tools?excludeCustom=true', undefined, /"excludeCustom".*nearest is "exclude_custom"/],
    ['GET', 'pages?tab_id=1', undefined, /"tab_id" is not a key of the query string, which takes none/],
    ['POST', 'pages/1/read?query=Press', undefined, /"query" is not a key of the query string/],
    ['DELETE', 'pages/1?dry_run=true', undefined, /"dry_run"/],
    ['DELETE', 'pages/1', { dry_run: true }, /takes no body/],
    ['POST', 'pages', { uri: 'localhost' }, /"uri".*nearest is "url"/],
    ['POST', 'invoke', { tool_ref: 'a', input: {}, timeout: 5 }, /"timeout".*nearest is "timeout_sec"/],
    ['POST', 'pages/1/read', { querry: 'Press' }, /"querry".*nearest is "query"/],
    ['POST', 'pages/1/act', { page: 2, steps: [PRESS] }, /The path names the tab/],
  ])('%s %s refuses %j', async (method, path, body, message) => {
    expect(await rest(method, path, body)).toMatchObject({
      status: 400,
      body: { message: expect.stringMatching(message) },
    });
    expect((await rest('POST', `pages/${page}/read`)).body.output).not.toContain('Pressed');
  });

  test("Kernel's fields are accepted, and a tool's name is well formed", async () => {
    const { body } = await world.server.request('GET', '/browsers/any/webmcp/tools?exclude_custom=true');
    const [{ tool_ref, tool }] = body.tools;
    expect(tool.name).toBe('half\ufffd');
    const answer = await rest('POST', 'invoke', { tool_ref, input: { any: 1 }, timeout_sec: 5 });
    expect(answer.body.output).toEqual({ any: 1 });
  });
});

describe('in Node', () => {
  const CDP = ['http://127.0.0.1:9222'];
  test.each([
    [{ siteTool: 'tools' }, /"siteTool".*nearest is "siteTools"/],
    [{ timeout: 5 }, /nearest is "timeoutMs"/],
    [{ serve: { allowHosts: ['a.test'] } }, /"allowHosts" is not a key of serve.*"allowedHosts"/],
    [{ relay: { origin: 'a.test' } }, /nearest is "origins"/],
    [{ playground: { mount: ['a'] } }, /nearest is "mounts"/],
    [{ acceptDialogs: true }, /Write { policy: { acceptDialogs/],
    [{ serve: { allowCustomTools: 'false' } }, /allowCustomTools takes true or false/],
    [{ ignoreHttpsErrors: 'no' }, /ignoreHttpsErrors takes true or false/],
    [{ cdp: CDP, profile: 'logins' }, /Leave out --profile/],
    [{ cdp: CDP, downloads: 'files' }, /Leave out --downloads/],
    [{ cdpHeaders: { authorization: 'a' } }, /Add --cdp/],
    [{ extension: true, profile: 'logins' }, /Leave out --profile/],
    [{ extension: true, downloads: 'files' }, /Leave out --downloads/],
    [{ extension: true, ignoreHttpsErrors: true }, /Leave out --ignore-https-errors/],
  ])('the options %j are refused', (options, message) => {
    expect(() => onTestFinished(createPagewire({ ...options, port: 0 }).close)).toThrow(message);
  });

  test('an unknown key of a call is refused', async () => {
    const pagewire = createPagewire();
    onTestFinished(pagewire.close);
    await expect(pagewire.call('webmcp_read_page', {}, { pageId: 2 })).rejects.toThrow('The nearest is "page"');
    await expect(pagewire.call('webmcp_navigate', { top: 'back' })).rejects.toThrow('The nearest is "to"');
  });
});
