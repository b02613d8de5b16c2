// The same five tools over MCP, REST and the Node API, for several clients at once.

import Ajv2020 from 'ajv/dist/2020.js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { followEvents } from '../support/events.js';
import { startPagewire } from '../support/node-api.js';
import { textOf } from '../support/pagewire.js';
import { startServe } from '../support/serve.js';
import { startSite } from '../support/site.js';
import { click, counted, held, referenceOf } from './calls.js';

const SHOP = `<h1>Teas</h1><button onclick="document.body.append('Added'); console.error('Low stock')">Add</button>`;
const JPEG = { type: 'image', mimeType: 'image/jpeg', data: expect.stringMatching(/^\/9j\//) };
const includes = (text) => expect.stringContaining(text);

let site, server;
beforeAll(async () => {
  [site, server] = await Promise.all([startSite(), startServe(['--allow-site', 'localhost'])]);
  // This tab stays, since a browser ends with its last.
  await server.open(site.page('First'));
});
afterAll(async () => {
  await server.close();
  site.close();
});

const open = async (html) => (await server.open(site.page(html))).page.tab_id;
const post = (id, action, body, options) => server.request('POST', `/webmcp/pages/${id}/${action}`, body, options);

async function agent(kind, options) {
  const client = await server.connect(kind, options);
  const call = (name, input) => client.callTool({ name, arguments: input });
  return {
    call,
    open: async (html) => (await call('webmcp_open_page', { url: site.page(html) })).structuredContent.page,
    read: async (input) => textOf(await call('webmcp_read_page', input)),
    act: async (...steps) => textOf(await call('webmcp_act', { steps })),
  };
}

describe('REST', () => {
  test('has all five, as its OpenAPI file describes them', async () => {
    const document = (await server.request('GET', '/openapi.json')).body;
    const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(document, 'openapi');
    async function send(id, action, body) {
      const answer = await post(id, action, body);
      const operation = `openapi#/paths/${encodeURIComponent(`~1webmcp~1pages~1{tab_id}~1${action}`)}/post`;
      const fits = (part, value) => ajv.validate(`${operation}/${part}/content/application~1json/schema`, value);
      expect(fits(`responses/${answer.status}`, answer.body)).toBe(true);
      if (answer.status === 200 && body) expect(fits('requestBody', body)).toBe(true);
      return { code: answer.status, ...answer.body };
    }

    const { page, notes } = await server.open(site.page(SHOP));
    expect(notes.join()).toContain('webmcp_read_page');
    const id = page.tab_id;
    const reading = await send(id, 'read');
    expect(reading).toMatchObject({ code: 200, status: 'completed', output: includes('# Teas') });
    expect(reading.notes).toEqual([includes('untrusted content')]);
    expect((await send(id, 'act', { steps: [click(referenceOf(reading.output, 'Add'))] })).output).toContain('Added');
    expect((await send(id, 'read', { query: 'added' })).output).toContain('Added');
    expect((await send(id, 'console')).output).toContain('Low stock');
    expect((await send(id, 'screenshot')).output.content[0]).toEqual(JPEG);
    expect((await send(id, 'navigate', { to: 'reload' })).output).not.toContain('Added');

    expect(await send(id, 'act', { steps: [click('e999999')] })).toMatchObject({
      code: 200,
      status: 'error',
      error_text: includes('Step 1 of 1'),
    });
    const refusals = [
      [400, id, 'act'],
      [400, id, 'act', []],
      [400, id, 'act', { steps: [{ do: 'jump' }] }],
      [400, id, 'act', { steps: [{ do: 'click' }] }],
      [400, id, 'navigate', { to: 'forward' }],
      [403, id, 'navigate', { to: site.otherSite }],
      [404, 999, 'read'],
      [404, 'first', 'read'],
      [502, id, 'navigate', { to: site.page(({ socket }) => socket.destroy()) }],
    ];
    for (const [code, ...request] of refusals) expect((await send(...request)).code, `${request}`).toBe(code);
    expect((await post(id, 'read', undefined, { headers: {} })).status).toBe(401);
  });
});

describe('calls', () => {
  /** Gathers what a stream of server-sent events says. */
  const follow = (path) => followEvents(server, path);

  test('are logged, also when refused, and with no password', async () => {
    const id = await open('<input aria-label=Name><input type=password aria-label=Password>');
    const events = await follow('/webmcp/events');
    const fill = (target, value) => ({ do: 'fill', target, value });
    const press = (value) => ({ do: 'press', value });
    await post(id, 'act', { steps: [fill('Name', 'Ada'), fill('Password', 'hunter2'), press('§'), press('Home')] });
    await post(id, 'act', { steps: [click('e999999'), fill('Password', 'hunter2')] });
    await post(id, 'act', { steps: [fill('Password', 'hunter2'), { do: 'click' }] });
    await post(id, 'read');
    await post(id, 'navigate', { to: site.otherSite });
    const ended = () => events.calls().filter(({ outcome }) => outcome !== 'running');
    await expect.poll(ended).toMatchObject([
      {
        tool: 'webmcp_act',
        outcome: 'completed',
        tab_id: id,
        origin: site.origin,
        input: expect.stringMatching(/Ada.*Home/),
      },
      { tool: 'webmcp_act', outcome: 'error' },
      { tool: 'webmcp_act', outcome: 'invalid_input' },
      { tool: 'webmcp_read_page', outcome: 'completed' },
      { tool: 'webmcp_navigate', outcome: 'denied' },
    ]);
    const log = await follow('/inspector/updates');
    await expect.poll(log.text).toContain('Ada');
    expect(events.text() + log.text()).not.toMatch(/hunter2|§/);
  });

  test('of one tab take turns, and one that is canceled goes no further', async () => {
    const [started, events] = [counted(site), await follow('/webmcp/events')];
    const id = await open(`<button onclick="fetch('${started.url}')">Start</button>
      <button onclick="document.body.append('First ran')">A</button>
      <button onclick="document.body.append('Second ran')">B</button>`);
    const other = await open('Other');
    const caller = new AbortController();
    const steps = [click('Start'), { do: 'wait', value: 'Second ran' }, click('A')];
    const first = post(id, 'act', { steps }, { signal: caller.signal }).catch(() => {});
    await expect.poll(() => started.requests).toEqual(['GET']);
    const second = post(id, 'act', { steps: [click('B')] });
    const outcomes = () => events.calls().flatMap(({ tab_id, outcome }) => (tab_id === id ? outcome : []));
    await expect.poll(outcomes).toEqual(['running', 'running']);
    expect((await post(other, 'read')).body.output).toContain('Other');
    caller.abort();
    await first;
    expect((await second).body.output).toContain('Second ran');
    await expect.poll(outcomes).toEqual(['running', 'running', 'canceled', 'completed']);
    expect((await post(id, 'read')).body.output).not.toContain('First ran');
  });
});

test('a navigation that is canceled leaves the tab where it was', async () => {
  const id = await open('Home');
  const caller = new AbortController();
  let isDropped = false;
  const to = site.page((_, response) => {
    response.on('close', () => (isDropped = true));
    caller.abort();
  });
  await expect(post(id, 'navigate', { to }, { signal: caller.signal })).rejects.toThrow();
  await expect.poll(() => isDropped).toBe(true);
  expect((await post(id, 'read')).body.output).toContain('Home');
});

describe('the default page', () => {
  test.each(['1.x', '2.x'])("is each %s client's own", async (kind) => {
    const [ada, bob] = [await agent(kind), await agent(kind)];
    const adas = await ada.open('Of Ada');
    await bob.open('Of Bob');
    expect([await ada.read(), await bob.read()]).toEqual([includes('Of Ada'), includes('Of Bob')]);
    await bob.read({ page: adas });
    expect(await bob.read()).toContain('Of Ada');
  });

  test('is the pop-up that a call has opened, for that client, until it closes', async () => {
    const [ada, bob] = [await agent(), await agent()];
    const popUp = site.page('In the pop-up <button onclick="window.close()">Finish</button>');
    const page = await ada.open(`In the opener <button onclick="window.open('${popUp}')">Sign in</button>`);
    await bob.read({ page });
    expect(await ada.act(click('Sign in'))).toContain('now the default page');
    expect(await ada.read()).toContain('In the pop-up');
    for (const _ of ['before', 'after it has heard of the pop-up']) expect(await bob.read()).toContain('In the opener');
    await ada.act(click('Finish'));
    await expect.poll(ada.read).toContain('In the opener');
  });

  test('is not swapped for another behind the back of a client', async () => {
    const ada = await agent();
    const earlier = await ada.open(SHOP);
    const last = await ada.open(SHOP);
    await server.request('DELETE', `/webmcp/pages/${last}`);
    expect(await ada.act(click('Add'))).toMatch(`unknown_page: Page ${last}, which you last used, is gone`);
    const reading = await ada.read();
    expect([reading, reading]).toEqual([includes(`Page ${earlier} `), expect.not.stringContaining('Added')]);
  });
});

test('webmcp_call_tool reaches them, with arguments as models write them', async () => {
  const { open, call } = await agent();
  const page = await open(SHOP);
  await open('Other');
  const through = (name, input) => call('webmcp_call_tool', { name, arguments: input, page });
  expect(textOf(await through('webmcp_act', { steps: JSON.stringify([click('Add')]) }))).toContain('Added');
  expect(textOf(await through('webmcp_read_page', '{"query": null, "offset": "0"}'))).toContain('# Teas');
});

test("a screenshot is taken of a client's tab that is behind another's", async () => {
  const [ada, bob] = [await agent(), await agent()];
  await ada.open(SHOP);
  await bob.open('Other');
  for (const _ of ['first', 'again']) expect((await ada.call('webmcp_screenshot')).content[0]).toEqual(JPEG);
});

describe('a program', () => {
  test('has all five, and answers for the person', async () => {
    const asked = [];
    const approve = ({ tool, input }) => asked.push([tool, input]) > 0;
    const pagewire = startPagewire({ policy: { pageAccess: 'act', confirm: 'consequential' }, approve });
    const { id } = await pagewire.open(site.page(SHOP));
    await pagewire.open(site.page('Other'));
    expect((await pagewire.call('webmcp_read_page')).output).toContain('Other');
    expect((await pagewire.call('webmcp_screenshot')).output.content[0]).toEqual(JPEG);
    const reading = await pagewire.call('webmcp_read_page', {}, { page: id });
    expect(reading).toEqual({ status: 'completed', output: includes('# Teas'), notes: [includes('untrusted')] });
    const steps = [click(referenceOf(reading.output, 'Add'))];
    expect((await pagewire.call('webmcp_act', { steps })).output).toContain('Added');
    expect((await pagewire.call('webmcp_read_console')).output).toContain('Low stock');
    expect((await pagewire.call('webmcp_navigate', { to: site.page('Away') })).output).toContain('Away');
    expect(await pagewire.call('webmcp_act', { steps })).toMatchObject({
      status: 'error',
      errorText: includes('gone'),
    });
    expect(asked[0]).toEqual(['webmcp_act', { steps: [{ ...steps[0], element: 'button "Add"' }] }]);
    await expect(pagewire.call('webmcp_act', {})).rejects.toMatchObject({ code: 'invalid_input' });
    await expect(pagewire.call('webmcp_read_page', { page: 9 })).rejects.toMatchObject({ code: 'unknown_page' });
  });

  test('has its time limit', async () => {
    const pagewire = startPagewire({ timeoutMs: 1500 });
    await pagewire.open(site.page(SHOP));
    const late = { code: 'outcome_unknown', message: includes('time limit') };
    const steps = [{ do: 'wait', value: 'Never' }, click('Add')];
    const account = 'during step 1 of 2 (wait). Step 2 did not run.';
    await expect(pagewire.call('webmcp_act', { steps })).rejects.toMatchObject({ ...late, message: includes(account) });
    expect(await pagewire.call('webmcp_act', { steps }, { signal: AbortSignal.timeout(700) })).toMatchObject({
      status: 'canceled',
      errorText: `The call was canceled ${account}`,
    });
    await expect(pagewire.call('webmcp_navigate', { to: held(site).url })).rejects.toMatchObject(late);
  });
});
