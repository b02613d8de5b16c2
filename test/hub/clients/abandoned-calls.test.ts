// A client gives up on a call, and its model sends the call again.
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { ELICITING_CLIENT } from '../../support/elicitation.js';
import { MCP_CLIENTS } from '../../support/serve.js';
import { toolPage } from '../../support/shop-pages.js';
import { useServer } from './support.js';

const world = useServer();
afterEach(world.closePages);

/** What the page has asked its server for. Only the first request of each test is left without an answer. */
let orders;
let answerFirst;
let url;
beforeEach(() => {
  orders = [];
  world.site.routes.set('/order', (request, response) => {
    if (orders.push(request.url.split('?')[1]) > 1) response.end();
    else answerFirst = () => response.end();
  });
  url = world.site.page(
    toolPage(
      `const order = (what) => fetch('/order?' + what, { method: 'POST' });
      tool('book', async ({ seat }) => (await order(seat), 'booked'));
      tool('look', async () => (await order('look'), 'looked'), { annotations: { readOnlyHint: true } });
      tool('send', () => (void order('send'), 'receipt 77'));
      tool('echo', () => 'echo');`,
      `<button onclick="order('click')">Order</button>
      <form toolname=mail tooldescription=Mails onsubmit="event.preventDefault(); event.respondWith('mailed')"><button>Mail</button></form>`,
    ),
  );
});

/** Starts a call, and gives up on it once `isTime` holds. */
async function abandon(start, isTime = () => orders.length) {
  const stop = new AbortController();
  const call = start({ signal: stop.signal });
  await expect.poll(isTime, { interval: 10 }).toBeTruthy();
  stop.abort();
  await expect(call).rejects.toThrow();
}

/** Does `work`, and waits for a call in the server's event stream. */
async function untilLogged(pattern, work) {
  const stop = new AbortController();
  const events = await fetch(`${world.server.url}/webmcp/events`, {
    headers: world.server.headers,
    signal: stop.signal,
  });
  await work();
  let text = '';
  for await (const chunk of events.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (pattern.test(text)) break;
  }
  stop.abort();
  expect(text).toMatch(pattern);
}

/** The cancellation travels on a connection of its own, so a test waits until the server has had it. */
const abandonAndWait = (start, isTime) => untilLogged(/"outcome":"(canceled|completed)"/, () => abandon(start, isTime));

const SEAT = { seat: 'A1', guest: { name: 'Ana', age: 30 } };
const ORDER = {
  steps: [
    { do: 'click', target: 'Order' },
    { do: 'wait', value: 'Never' },
  ],
};

test.each(Object.keys(MCP_CLIENTS))(
  'the first repeat of the %s client is refused, and the second runs',
  async (kind) => {
    const agent = await world.connect(kind, { name: `repeats ${kind}` });
    await agent.open(url);
    await abandonAndWait((options) => agent.call('book', SEAT, options));
    const reordered = JSON.stringify({ guest: { age: 30, name: 'Ana' }, seat: 'A1' });
    expect(await agent.text('webmcp_call_tool', { name: 'book', arguments: reordered })).toMatch(
      /^repeated_call: .*book in page \d+.*may have run/,
    );
    expect(orders).toEqual(['A1']);
    expect(await agent.text('book', SEAT)).toBe('booked');
    expect(orders).toEqual(['A1', 'A1']);
  },
);

describe('a client with a session', () => {
  let agent, page;
  beforeEach(async () => {
    agent = await world.connect('2.x');
    page = await agent.open(url);
  });

  test('is told once in its next answer, and only its own identical call is refused, also in a new tab', async () => {
    await abandonAndWait((options) => agent.call('book', SEAT, options));
    const other = await world.connect('2.x');
    expect(await other.text('book', SEAT)).toBe('booked');
    expect(await agent.text('book', { seat: 'B2' })).toMatch(/^booked\nYou did not wait .* book .*may have run/);
    expect(await agent.text('echo')).toBe('echo');
    await agent.open(url);
    expect(await agent.text('book', SEAT)).toMatch(/^repeated_call/);
  });

  test('is given the result of a call that had finished', async () => {
    await abandonAndWait((options) => agent.call('send', {}, options));
    expect(await agent.text('send')).toMatch(/^repeated_call: .*finished.*receipt 77/);
    expect(orders).toEqual(['send']);
  });

  test('is given the result of a handler that went on after it was told to stop', async () => {
    await abandonAndWait((options) => agent.call('book', SEAT, options));
    expect(await agent.text('echo')).toContain('may have run');
    answerFirst();
    await expect.poll(() => agent.text('echo')).toMatch(/did not wait .* book .*finished.*"booked"/);
    expect(await agent.text('book', SEAT)).toMatch(/^repeated_call: .*finished.*"booked"/);
  });

  test("has its refused repeat in the server's event stream", async () => {
    await abandonAndWait((options) => agent.call('book', SEAT, options));
    await untilLogged(/"tool":"book".*"outcome":"repeated_call"/, () => agent.call('book', SEAT));
  });

  test('repeats a read-only tool at once', async () => {
    await abandonAndWait((options) => agent.call('look', {}, options));
    expect(await agent.text('look')).toMatch(/^looked\nYou did not wait/);
  });

  test('is told which steps ran, whether or not its repeat names the page', async () => {
    await abandonAndWait((options) => agent.call('webmcp_act', ORDER, options));
    expect(await agent.text('webmcp_act', { page, ...ORDER })).toMatch(/^repeated_call: .*webmcp_act.*step [12] of 2/);
    expect(orders).toEqual(['click']);
  });

  test('has the repeat of a saved tool refused', async () => {
    await agent.call('webmcp_save_tool', { name: 'order', description: 'Orders.', url, ...ORDER });
    await abandonAndWait((options) => agent.call('order', {}, options));
    expect(await agent.text('order')).toMatch(/^repeated_call/);
    expect(orders).toEqual(['click']);
  });

  test("repeats at once a call that was still waiting for the tab's turn", async () => {
    const stop = new AbortController();
    const busy = (await world.connect('2.x')).call('webmcp_act', ORDER, { signal: stop.signal });
    await expect.poll(() => orders).toEqual(['click']);
    const click = { steps: ORDER.steps.slice(0, 1) };
    let isQueued = false;
    await abandonAndWait(
      (options) => {
        const queued = agent.call('webmcp_act', click, options);
        void agent.call('webmcp_list_pages').then(() => (isQueued = true));
        return queued;
      },
      () => isQueued,
    );
    stop.abort();
    await expect(busy).rejects.toThrow();
    expect(await agent.text('webmcp_act', click)).toMatch(/Done.*never sent/s);
    expect(orders).toEqual(['click', 'click']);
  });

  test('sends identical calls in parallel', async () => {
    orders.push('answered from here on');
    expect(await Promise.all([1, 2, 3].map(() => agent.text('book', SEAT)))).toEqual(Array(3).fill('booked'));
  });
});

test('a call that was waiting for a yes was never sent', async () => {
  const agent = await world.connect('2.x', ELICITING_CLIENT);
  await agent.open(url);
  let questions = 0;
  const yes = { action: 'accept', content: { allow: true } };
  agent.client.setRequestHandler('elicitation/create', () => (questions++ ? yes : new Promise(() => {})));
  await abandonAndWait(
    (options) => agent.call('mail', {}, options),
    () => questions,
  );
  expect(await agent.text('mail')).toMatch(/^mailed\n.*never sent/);
});

test('a client with a name hears of its call in a new session', async () => {
  const first = await world.connect('1.x', { header: 'comes back' });
  await first.open(url);
  await abandonAndWait((options) => first.call('book', SEAT, options));
  await first.client.close();
  expect(await (await world.connect('1.x', { header: 'comes back' })).text('book', SEAT)).toMatch(/^repeated_call/);
});

test('a cancellation that crosses the answer counts too', async () => {
  world.site.routes.set('/order', (_, response) => setTimeout(() => response.end(), 600));
  const agent = await world.connect('2.x');
  await agent.open(url);
  const { transport } = agent.client;
  const send = transport.send.bind(transport);
  let requestId;
  transport.send = (message, options) => {
    requestId ??= message.id;
    return send(message, options);
  };
  await agent.call('book', SEAT);
  await send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
  expect(await agent.text('book', SEAT)).toMatch(/^repeated_call: .*finished.*booked/);
});

describe('over REST', () => {
  async function invokerFor(name) {
    const rest = world.restAs(name);
    const { tools } = (await rest('POST', 'pages', { url })).body;
    const refOf = (wanted) => tools.find(({ tool }) => tool.name === wanted).tool_ref;
    return (tool, input, options) => rest('POST', 'invoke', { tool_ref: refOf(tool), input }, options);
  }

  test("an SDK's own retry gets the answer that tells it not to retry", async () => {
    const invoke = await invokerFor();
    await abandonAndWait((options) => invoke('book', SEAT, options));
    const { status, headers, body } = await invoke('book', SEAT);
    expect([status, headers.get('x-should-retry'), body.code]).toEqual([504, 'false', 'outcome_unknown']);
    expect(body.message).toMatch(/not called again.*may have run/);
    expect((await invoke('book', SEAT)).body.output).toBe('booked');
    expect(orders).toEqual(['A1', 'A1']);
  });

  test('a client with a name is told in its notes', async () => {
    const invoke = await invokerFor('named');
    await abandonAndWait((options) => invoke('book', SEAT, options));
    expect((await invoke('echo', {})).body.notes).toEqual([expect.stringMatching(/did not wait.*book/)]);
  });
});
