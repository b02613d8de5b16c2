import { Ajv2020 } from 'ajv/dist/2020.js';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { MAX_REST_INPUT_SIZE } from '../../../src/fronts/rest/schemas.js';
import { startServe } from '../../support/serve.js';
import { COMMON_TOOLS, toolPage } from '../../support/shop-pages.js';
import { startSite } from '../../support/site.js';
import { kernelFaults } from './kernel-contract.js';

let site, server, openApi;

beforeAll(async () => {
  site = await startSite();
  server = await startServe([site.page('<title>Keeps the browser open</title>')]);
  openApi = new Ajv2020({ strict: false, validateFormats: false });
  openApi.addSchema((await server.request('GET', '/openapi.json', undefined, { headers: {} })).body, 'openapi');
});
afterEach(async () => {
  const { pages } = (await server.request('GET', '/webmcp/pages')).body;
  for (const { tab_id } of pages.slice(1)) await server.request('DELETE', `/webmcp/pages/${tab_id}`);
});
afterAll(async () => {
  await server.close();
  site.close();
});

/** Sends a request, and holds its answer to pagewire's OpenAPI document, and to Kernel's contract on Kernel's routes. */
async function send(method, path, body, options) {
  const answer = await server.request(method, path, body, options);
  const route = encodeURIComponent(path.replace(/\d+$/, '{tab_id}').replaceAll('/', '~1'));
  const described = `openapi#/paths/${route}/${method.toLowerCase()}/responses/${answer.status}`;
  if (answer.body) {
    openApi.validate(`${described}/content/application~1json/schema`, answer.body);
    expect(openApi.errors).toBeNull();
  }
  if (/(tools|invoke)$/.test(path)) expect(kernelFaults(`${method} ${path}`, answer)).toEqual([]);
  return answer;
}
const open = async (script, html) =>
  (await send('POST', '/webmcp/pages', { url: site.page(toolPage(script, html)) })).body;
const list = async () => (await send('GET', '/webmcp/tools')).body.tools;
const invoke = async (name, input = {}, rest, options) =>
  send('POST', '/webmcp/invoke', { tool_ref: await server.refOf(name), input, ...rest }, options);
const seen = async () => (await invoke('seen')).body.output;

describe('listing', () => {
  test('has the tools of every tab and frame in order, with their source and lasting references', async () => {
    const frameUrl = site.page(toolPage(`tool('a_framed', () => 1)`), site.otherSite);
    const script = `tool('z', () => 1); tool('b', () => 1, { title: 'Bee', annotations: { readOnlyHint: true } })`;
    const url = site.page(toolPage(script, `<iframe allow="tools" src="${frameUrl}#inner"></iframe>`));
    const { page } = await server.open(`${url}#part`);
    const second = await open(`tool('a', () => 1)`);

    const tools = await list();
    expect(tools.map(({ tool }) => tool.name)).toEqual(['b', 'z', 'a_framed', 'a']);
    const tab = { window_id: 1, tab_id: page.tab_id, page_title: 'Test page', page_url: url };
    expect(tools[0].tool).toMatchObject({ title: 'Bee', description: 'About b', annotations: { readOnlyHint: true } });
    expect(tools[0].source).toEqual({ ...tab, frame: null });
    expect(tools[2].source).toEqual({ ...tab, frame: { frame_id: 1, url: frameUrl } });
    expect(tools[3].source.tab_id).toBe(second.page.tab_id);
    expect(await list()).toEqual(tools);
  });

  test("is also under the hosted service's prefix, behind the same token", async () => {
    await open(COMMON_TOOLS);
    const path = '/browsers/any/webmcp/tools?exclude_custom=true';
    expect((await server.request('GET', path)).body.tools).toEqual(await list());
    expect((await server.request('GET', path, undefined, { headers: {} })).status).toBe(401);
  });
});

describe('invoking', () => {
  test('completed, in the very tab that the reference names', async () => {
    const tabs = [await open(`tool('which', () => ({ tab: 0 }))`), await open(`tool('which', () => ({ tab: 1 }))`)];
    for (const [tab, { tools }] of tabs.entries()) {
      const answer = await send('POST', '/webmcp/invoke', { tool_ref: tools[0].tool_ref, input: {} });
      expect(answer).toMatchObject({ status: 200, body: { status: 'completed', output: { tab } } });
    }
  });

  test('error, with the thrown text', async () => {
    await open(`tool('fail', () => { throw new Error('Out of stock') })`);
    const { body } = await invoke('fail');
    expect(body).toMatchObject({ status: 'error', error_text: expect.stringContaining('Out of stock') });
  });

  test('awaiting_submission', async () => {
    await open('', '<form toolname="order" tooldescription="Order"><input name="who"><button>Send</button></form>');
    const { body } = await invoke('order', { who: 'me' });
    expect(body).toMatchObject({ status: 'awaiting_submission', output: { form_populated: true, submitted: false } });
  });

  test('canceled, in the page too, when the client hangs up', async () => {
    await open(COMMON_TOOLS);
    const events = await follow();
    const stop = new AbortController();
    invoke('hang', { id: 1 }, {}, { signal: stop.signal }).catch(() => {});
    await expect.poll(seen).toEqual(['began 1']);
    stop.abort();
    await expect.poll(seen).toEqual(['began 1', 'canceled 1']);
    await expect.poll(() => events.of('call').findLast(({ tool }) => tool === 'hang').outcome).toBe('canceled');
    events.stop();
  });

  test('a tool that navigates completes with empty output, and its reference is stale for good', async () => {
    const { tools } = await open(`tool('reload', () => new Promise(() => location.reload()))`);
    const request = { tool_ref: tools[0].tool_ref, input: {} };
    expect((await send('POST', '/webmcp/invoke', request)).body).toMatchObject({ status: 'completed', output: [] });
    expect((await list()).map(({ tool_ref }) => tool_ref)).toEqual([
      expect.not.stringMatching(`^${request.tool_ref}$`),
    ]);
    expect((await send('POST', '/webmcp/invoke', request)).status).toBe(404);
  });

  test('a tool that navigates keeps the output that it gave', async () => {
    await open(`tool('leave', () => { location.href = '${site.page('Next')}'; return 'bye' })`);
    expect((await invoke('leave')).body).toMatchObject({ status: 'completed', output: 'bye' });
  });

  test('outcome_unknown when time runs out, and clients are told not to retry', async () => {
    await open(COMMON_TOOLS);
    const { status, headers } = await invoke('hang', { id: 1 }, { timeout_sec: 1 });
    expect([status, headers.get('x-should-retry')]).toEqual([504, 'false']);
    expect((await seen()).filter((note) => note === 'began 1')).toHaveLength(1);
  });

  test('outcome_unknown when the tab closes', async () => {
    const { page } = await open(COMMON_TOOLS);
    const answer = invoke('hang', { id: 1 });
    await expect.poll(seen).toEqual(['began 1']);
    expect((await send('DELETE', `/webmcp/pages/${page.tab_id}`)).status).toBe(204);
    expect((await answer).status).toBe(504);
  });

  test('outcome_unknown when the frame goes', async () => {
    const frame = `<iframe allow="tools" src="${site.page(toolPage(COMMON_TOOLS))}"></iframe>`;
    await open(`tool('remove', () => document.querySelector('iframe').remove())`, frame);
    const answer = invoke('hang', { id: 1 });
    await expect.poll(seen).toEqual(['began 1']);
    await invoke('remove');
    expect((await answer).status).toBe(504);
  });

  test('400 names the field at fault, and 404 is for an unknown reference', async () => {
    await open(COMMON_TOOLS);
    const textOfSize = (size) => ({ text: 'x'.repeat(size - '{"text":""}'.length) });
    for (const [fault, field] of [
      [{ tool_ref: '' }, 'tool_ref'],
      [{ tool_ref: 'x'.repeat(129) }, 'tool_ref'],
      [{ input: undefined }, 'input'],
      [{ input: [] }, 'input'],
      [{ input: textOfSize(MAX_REST_INPUT_SIZE + 1) }, '1 MiB'],
      [{ input: { text: 5 } }, 'text'],
      [{ timeout_sec: 0 }, 'timeout_sec'],
      [{ timeout_sec: 121 }, 'timeout_sec'],
      [{ timeout_sec: 1.5 }, 'timeout_sec'],
      [{ timeout: 5 }, 'timeout'],
    ]) {
      expect(await invoke('echo', {}, fault)).toMatchObject({
        status: 400,
        body: { message: expect.stringContaining(field) },
      });
    }
    expect((await send('POST', '/webmcp/invoke', undefined, { body: '{"tool_ref' })).status).toBe(400);
    expect((await invoke('echo', {}, { tool_ref: 'x'.repeat(128) })).status).toBe(404);
    expect((await invoke('echo', textOfSize(MAX_REST_INPUT_SIZE), { timeout_sec: 120 })).status).toBe(200);
  });

  test('takes a body saved with a byte order mark, and a trailing slash', async () => {
    const { tools } = await open(`tool('one', () => 1)`);
    const body = `\uFEFF{"tool_ref": "${tools[0].tool_ref}",\r\n"input": {}}\r\n`;
    expect((await server.request('POST', '/webmcp/invoke/', undefined, { body })).body.output).toBe(1);
  });
});

describe('pages', () => {
  test('are opened, listed and closed', async () => {
    const { page } = await open(COMMON_TOOLS);
    expect((await send('GET', '/webmcp/pages')).body.pages.at(-1)).toEqual({ ...page, tool_count: 4 });
    expect((await send('DELETE', `/webmcp/pages/${page.tab_id}`)).status).toBe(204);
    expect((await send('DELETE', `/webmcp/pages/${page.tab_id}`)).status).toBe(404);
    expect(await list()).toEqual([]);
  });

  test('that are no address, not allowed or not reachable each have their status', async () => {
    site.routes.set('/broken', (request) => request.destroy());
    const statusOf = async (url) => (await send('POST', '/webmcp/pages', { url })).status;
    expect(await statusOf('not an address')).toBe(400);
    expect(await statusOf('data:text/html,hello')).toBe(403);
    expect(await statusOf(`${site.origin}/broken`)).toBe(502);
  });
});

async function follow() {
  const stop = new AbortController();
  const { body } = await fetch(`${server.url}/webmcp/events`, { headers: server.headers, signal: stop.signal });
  const events = [];
  const parsed = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  parsed.pipeTo(new WritableStream({ write: (event) => void events.push(event) })).catch(() => {});
  const of = (name) => events.filter(({ event }) => event === name).map(({ data }) => JSON.parse(data));
  await expect.poll(() => of('tools')).not.toEqual([]);
  return { of, stop: () => stop.abort() };
}

test('the event stream tells of pages, tools and calls', async () => {
  const events = await follow();
  expect(events.of('tools')).toEqual([{ tools: [] }]);
  await open(COMMON_TOOLS);
  const { invocation_id: id } = (await invoke('echo', { text: 'a\n\nevent: b' })).body;
  await expect.poll(() => events.of('tools').at(-1).tools).toEqual(await list());
  await expect.poll(() => events.of('pages').at(-1).pages).toHaveLength(2);
  await expect
    .poll(() => events.of('call'))
    .toMatchObject([
      { id, tool: 'echo', outcome: 'running' },
      { id, tool: 'echo', outcome: 'completed', caller: 'REST node' },
    ]);
  for (const data of ['tools', 'pages', 'call'].flatMap(events.of))
    expect(openApi.validate('openapi#/components/schemas/Event', data)).toBe(true);
  events.stop();
});

test('/healthz needs no token', async () => {
  expect(await send('GET', '/healthz', undefined, { headers: {} })).toMatchObject({
    status: 200,
    body: { status: 'ok' },
  });
});

test('a call that is under way when the server stops gets outcome_unknown', async () => {
  const stopping = await startServe([site.page(toolPage(COMMON_TOOLS))]);
  const answer = stopping.invoke('hang', { id: 1 });
  await expect.poll(async () => (await stopping.invoke('seen')).body.output).toEqual(['began 1']);
  await stopping.close();
  expect((await answer).status).toBe(504);
});
