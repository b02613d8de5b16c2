import { expect, test } from 'vitest';
import { chatTests, PAGE_SCRIPT, register, withheld } from './chat.js';
import STORED from './fixtures/stored-by-0d84a3c.json';

const { site, open, visit, chatWith } = await chatTests({ reusesTab: true });
const KEY = 'pagewire-chat:';

/** The first page's tool leaves for a second, which is slow to answer and to register its own. */
async function twoPages(leave, replies, attributes) {
  const { model, markup } = chatWith(replies, { attributes });
  const late =
    "<script>onload = () => setTimeout(() => document.modelContext.registerTool({ name: 'pay', description: 'Pay', execute: () => 'paid' }), 300)</script>";
  const next = site.page((_, response) =>
    setTimeout(() => response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE_SCRIPT + late + markup), 300),
  );
  const tool = `{ name: 'go', execute() { sessionStorage.left = +(sessionStorage.left ?? 0) + 1; const next = '${next}'; ${leave} } }`;
  return {
    model,
    next,
    ...(await visit(site.page(`${PAGE_SCRIPT}${register(tool)}<form action="${next}"></form>${markup}`))),
  };
}

test.each([
  ['returns', "location.href = next; return 'going'", /^going$/, 'Done'],
  ['submits a form', "document.forms[0].requestSubmit(); return 'going'", /^going$/, 'Done'],
  [
    // A busy page can go before the tasks of a render have had their turn. Here they never get one.
    'submits a form, with no time left to render',
    "MessagePort.prototype.postMessage = () => {}; document.forms[0].requestSubmit(); return 'going'",
    /^going$/,
    'Done',
  ],
  [
    'never returns',
    'location.href = next; return new Promise(() => {})',
    /page was left while the tool ran/,
    'Page changed',
  ],
])("the loop goes on with the new page's tools after a tool that navigates and %s", async (_, leave, result, state) => {
  const replies = [{ calls: [{ name: 'go' }] }, { calls: [{ name: 'pay' }] }, 'Paid.'];
  const { type, texts, model, page, next } = await twoPages(leave, replies);
  await type('Pay');
  await expect.poll(() => texts('assistant')).toEqual(['Paid.']);
  expect(model.requests.map(({ names }) => names)).toEqual([['go'], ['pay'], ['pay']]);
  expect(model.requests[1]).toMatchObject({
    system: expect.stringContaining(next),
    results: [{ text: expect.stringMatching(result) }],
  });
  expect([await texts('user'), await texts('call-state'), await page.evaluate('sessionStorage.left')]).toEqual([
    ['Pay'],
    [state, 'Done'],
    '1',
  ]);

  await page.goBack();
  await expect.poll(() => texts('assistant')).toEqual(['Paid.']);
  expect([model.requests.length, await texts('notice')]).toEqual([3, []]);
});

test('the cap on turns holds across pages', async () => {
  const replies = [{ calls: [{ name: 'go' }] }, { calls: [{ name: 'pay' }] }, 'Too far.'];
  const { type, texts, model } = await twoPages('location.href = next', replies, 'max-turns="2"');
  await type();
  await expect.poll(() => texts('notice')).toEqual([expect.stringContaining('limit of steps')]);
  expect(model.requests).toHaveLength(2);
});

test('a reload keeps the conversation, the open panel and unsent text, and finishes the answer', async () => {
  const { page, part, click, type, texts, isShown } = await open(
    PAGE_SCRIPT + register("{ name: 'a' }"),
    [{ text: 'Half and more', holdAt: 2 }, 'Whole.'],
    { attributes: 'launcher' },
  );
  await click('launcher');
  await type();
  await expect.poll(() => texts('assistant')).toEqual(['Half an']);
  await page.type(part('input'), 'unsent');
  await page.reload();
  await expect.poll(() => texts('assistant')).toEqual(['Whole.']);
  expect([await isShown('panel'), await page.$eval(part('input'), ({ value }) => value)]).toEqual([true, 'unsent']);
  await click('clear');
  await page.reload();
  expect(await texts('message')).toEqual([]);
});

test('a call that awaits consent is not run by the next page', async () => {
  const chat = await open(PAGE_SCRIPT + register("{ name: 'pay' }"), [{ calls: [{ name: 'pay' }] }, 'Not paid.'], {
    attributes: 'confirm="always"',
  });
  await chat.type();
  await expect.poll(() => chat.texts('allow')).toHaveLength(1);
  await chat.page.reload();
  await expect.poll(() => chat.texts('assistant')).toEqual(['Not paid.']);
  expect([await chat.runs(), chat.model.requests[1].results[0].text]).toEqual([
    [],
    expect.stringContaining('not called'),
  ]);
});

test('an element that takes the place of another goes on with its answer', async () => {
  const swap =
    "{ name: 'swap', execute() { const old = document.querySelector('pagewire-chat'); old.outerHTML = old.outerHTML } }";
  const { type, texts, model } = await open(PAGE_SCRIPT + register(swap), [{ calls: [{ name: 'swap' }] }, 'Swapped.']);
  await type();
  await expect.poll(() => texts('assistant')).toEqual(['Swapped.']);
  expect(model.requests).toHaveLength(2);
});

test.each([
  ['moved', 'document.body.prepend(chat)'],
  ['replaced', 'chat.outerHTML = chat.outerHTML'],
  ['reloaded', 'location.reload()'],
])('the focus is kept when the chat is %s, and is not taken when it was elsewhere', async (_, change) => {
  const { page, click, focused } = await open('<button>Other</button>', []);
  const after = async () => {
    const loaded = change.includes('reload') && page.waitForNavigation();
    await page.evaluate(`{ const chat = document.querySelector('pagewire-chat'); ${change} }`);
    await loaded;
    return focused();
  };
  await click('input');
  expect(await after()).toBe('input');
  await page.click('button');
  expect(await after()).not.toBe('input');
});

test("a single-page app's next view gets time to register its tools", async () => {
  const later = "document.modelContext.registerTool({ name: 'pay', description: 'Pay', execute() {} })";
  const route = `{ name: 'go', execute() { history.pushState(0, '', '/checkout'); setTimeout(() => ${later}, 150) } }`;
  const { send, model } = await open(PAGE_SCRIPT + register(route), [{ calls: [{ name: 'go' }] }, 'There.']);
  await send();
  expect(model.requests[1].names).toEqual(['go', 'pay']);
});

test('two chats on a page keep their conversations apart', async () => {
  const { send, page } = await open('', ['Hello.'], { after: '<pagewire-chat></pagewire-chat>' });
  await send();
  await page.reload();
  expect(await page.$$eval('pagewire-chat', (chats) => chats.map(({ messages }) => messages.length))).toEqual([2, 0]);
});

const storing = (value) =>
  `<script>sessionStorage['${KEY}'] ??= ${JSON.stringify(typeof value === 'string' ? value : JSON.stringify(value))}</script>`;

test('a conversation of version 1 opens, and an old unfinished one waits for Retry', async () => {
  const call = { id: 'c1', name: 'look', arguments: '{}', state: 'done', tool: 'look', result: { text: 'Seen' } };
  const messages = [
    { role: 'user', text: 'Look' },
    { role: 'assistant', text: 'Looking.', calls: [call] },
  ];
  const { texts, click, model } = await open(
    storing({ version: 1, messages, unfinished: true, resume: { at: 1, turns: 1 } }),
    ['Saw it.'],
  );
  expect([await texts('message'), await texts('call-result'), model.requests]).toEqual([
    ['Look', 'Looking.'],
    ['Seen'],
    [],
  ]);
  await click('retry');
  await expect.poll(() => texts('assistant')).toEqual(['Looking.', 'Saw it.']);
});

// Each value is what that commit's build left in sessionStorage, on a page that was left while a tool ran.
test.each([
  ['openai', 'openai', ['The cart first.']],
  ['anthropic', 'anthropic', []],
  ['anthropic', 'responses', []],
])(
  'a conversation with %s that commit 0d84a3c stored opens whole, and goes on with %s',
  async (before, provider, reasoning) => {
    const stored = JSON.parse(STORED[before][KEY]);
    const atThatTime = `<script>Date.now = () => ${stored.resume.at + 1000}</script>`;
    const { model, markup } = chatWith(['On its way.'], { provider, attributes: 'launcher' });
    if (reasoning.length) model.given.set('call_1', { reasoning_content: reasoning[0] });
    const { texts, draft, isShown } = await visit(site.page(atThatTime + storing(STORED[before][KEY]) + markup));
    await expect
      .poll(() => texts('message'))
      .toEqual(['What is in my cart?', 'Looking.', 'You have sencha.', 'Track my parcel', 'On its way.']);
    expect([await texts('call-state'), await draft(), await isShown('panel')]).toEqual([
      ['Done', 'Failed', 'Denied', 'Filled in for you to submit', 'Page changed'],
      'And th',
      true,
    ]);
    const [{ turns, body }] = model.requests;
    expect(turns.slice(2, 6).map(({ text }) => text)).toEqual(
      stored.messages[1].calls.map(({ result }) => expect.stringContaining(result.text)),
    );
    expect([...(JSON.stringify(body).match(/The cart first\./) ?? [])]).toEqual(reasoning);
  },
);

test("a tool's picture is not stored", async () => {
  const draw =
    "{ name: 'draw', execute: () => ({ content: [{ type: 'image', data: document.createElement('canvas').toDataURL() }] }) }";
  const { type, page, model } = await open(PAGE_SCRIPT + register(draw), [
    { calls: [{ name: 'draw' }] },
    withheld('Blank.'),
  ]);
  await type();
  await expect.poll(() => model.requests[1]?.turns.at(-1).images).toHaveLength(1);
  expect(await page.evaluate(`sessionStorage['${KEY}']`)).toMatch(/^(?!.*iVBOR).*A picture is left out/);
});

test("a later version's conversation is left as it is", async () => {
  const later = { version: 2, turns: ['kept'] };
  const { send, page } = await open(storing(later), ['Hello.']);
  expect(await send()).toBe('Hello.');
  await page.reload();
  expect(JSON.parse(await page.evaluate(`sessionStorage['${KEY}']`))).toEqual(later);
});

test.each([
  ['is not JSON', storing('{"version":1,')],
  ['has the wrong shape', storing({ version: 1, messages: [{ role: 'assistant', text: '', calls: [null] }] })],
  [
    'is denied',
    "<script>Object.defineProperty(window, 'sessionStorage', { get() { throw new Error('Denied') } })</script>",
  ],
])('the chat works when storage %s', async (_, script) => {
  const { send, texts } = await open(script, ['Hello.']);
  await send();
  expect(await texts('message')).toEqual(['Go', 'Hello.']);
});

test('when storage is nearly full, results are shortened and the conversation survives', async () => {
  const fill = "<script>sessionStorage.filler = 'x'.repeat(5 * 1024 * 1024 - 20000)</script>";
  const { send, page, texts } = await open(
    PAGE_SCRIPT + fill + register("{ name: 'big', execute: () => 'y'.repeat(90000) }"),
    [{ calls: [{ name: 'big' }] }, 'Big.'],
  );
  await send();
  await page.reload();
  expect([await texts('message'), await texts('call-result')]).toEqual([
    ['Go', 'Big.'],
    [expect.stringMatching(/^y{2000}\n\[The rest/)],
  ]);
});

test("a form that navigates is answered with the next page's JSON-LD, once that page has let its tools go", async () => {
  const { model, markup } = chatWith([{ calls: [{ name: 'order' }] }, 'Ordered.']);
  const held = `<script>document.modelContext.waitForToolsUntil(new Promise((done) => setTimeout(done, 900)).then(() =>
    document.modelContext.registerTool({ name: 'track', description: 'Track', execute() {} })))</script>`;
  const next = site.page(
    `${PAGE_SCRIPT}${register("{ name: 'help' }")}${held}<script type="application/ld+json">{"n":7,"id":12345678901234567891}</script>${markup}`,
  );
  const form = `<form toolname=order tooldescription=Orders toolautosubmit action="${next}"></form>`;
  const { type, texts } = await visit(site.page(PAGE_SCRIPT + form + markup));
  await type('Order');
  await expect.poll(() => texts('assistant')).toEqual(['Ordered.']);
  expect(model.requests[1].names.sort()).toEqual(['help', 'track']);
  expect(model.requests[1].results[0].text).toBe(
    'The form led to a page that says: [{"n":7,"id":"12345678901234567891"}]',
  );
});

test('the model is told of a new route and its tools, without the secrets in its address', async () => {
  const { model, markup } = chatWith([{ calls: [{ name: 'go' }] }, 'There.']);
  const late = "document.modelContext.registerTool({ name: 'pay', description: 'Pay', execute() {} })";
  const go = `{ name: 'go', execute() { history.pushState(0, '', '/cart?token=s3cret'); setTimeout(() => ${late}, 400); return 'ok' } }`;
  const { type, texts } = await visit(site.page(PAGE_SCRIPT + register(go) + markup));
  await type('Go');
  await expect.poll(() => texts('assistant')).toEqual(['There.']);
  expect(model.requests[1].results[0].text).toBe(
    `ok\nThe page went to ${site.origin}/cart\nNew tools on this page: pay.`,
  );
});
