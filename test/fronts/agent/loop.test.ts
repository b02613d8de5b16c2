import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { Agent } from '../../../src/fronts/agent/index.js';
import { MAX_MODEL_RESULT_SIZE } from '../../../src/fronts/agent/result-text.js';
import { PROVIDER_NAMES } from '../../support/model.js';
import { setUp } from './agent.js';

const NUMBER = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
const never = () => new Promise(() => {});

describe.each(PROVIDER_NAMES)('%s', (provider) => {
  test('runs the calls of a turn at once, and returns the results in their order', async () => {
    let letFirstGo;
    const second = new Promise((resolve) => {
      letFirstGo = resolve;
    });
    const { agent, model } = setUp(
      provider,
      [
        {
          text: 'Looking.',
          calls: [
            { name: 'slow', args: { n: 1 } },
            { name: 'quick', args: '' },
          ],
        },
        'Both done.',
      ],
      [
        { name: 'slow', inputSchema: NUMBER, execute: ({ n }) => second.then(() => ({ n })) },
        { name: 'quick', execute: () => letFirstGo() },
      ],
      { system: 'Be brief.' },
    );
    expect(await agent.send('Go')).toEqual({ text: 'Both done.', ending: 'answered' });
    expect(model.requests[1].results.map(({ text }) => text)).toEqual(['{"n":1}', 'The tool returned nothing.']);
    expect(model.requests[1].system).toBe('Be brief.');
  });

  test('tells the model of bad JSON, bad input, an unknown tool and a thrown error', async () => {
    const calls = [
      { name: 'count', args: '{"n": 1' },
      { name: 'count', args: '[1]' },
      { name: 'count', args: { n: 'one' } },
      { name: 'no such tool!' },
      { name: 'broken' },
    ];
    const broken = { name: 'broken', execute: () => Promise.reject(new Error('Out of tea')) };
    const { agent, model, runs } = setUp(
      provider,
      [{ calls }, 'Sorry.'],
      [{ name: 'count', inputSchema: NUMBER }, broken],
    );
    await agent.send('Go');
    const expected = [
      /not valid JSON.*\{"n": 1$/,
      /must be a JSON object/,
      /n: must be a number, but is "one"/,
      /no tool.*count/,
      /Out of tea/,
    ];
    expect(model.requests[1].results).toMatchObject(
      expected.map((text) => ({ isError: true, text: expect.stringMatching(text) })),
    );
    expect(runs.map(({ name }) => name)).toEqual(['broken']);
  });

  test('maps names and schemas to what the provider accepts, and back', async () => {
    const odd = { type: 'object', properties: { 'billing[city]': { type: 'string' } } };
    const definitions = [
      { name: 'cart.add', description: 'Dotted', inputSchema: odd },
      { name: 'cart_add', description: ' ', inputSchema: {} },
      { name: `搜索 ${'x'.repeat(100)}`, inputSchema: { anyOf: [NUMBER] } },
    ];
    const callAll = ({ tools }) => ({
      calls: tools.map(({ name, schema }) => {
        const [key] = Object.keys(schema.properties);
        return { name, args: key ? { [key]: key === 'n' ? 1 : 'Bern' } : {} };
      }),
    });
    const { agent, model, runs } = setUp(provider, [callAll, 'Done.'], definitions);
    await agent.send('Go');
    expect(model.requests[0].names[1]).toMatch(/^(page_)?cart_add$/);
    expect(runs).toMatchObject([
      { name: 'cart.add', input: { 'billing[city]': 'Bern' } },
      { name: 'cart_add' },
      { name: definitions[2].name },
    ]);
  });

  test('reads the tools afresh for every request', async () => {
    const definitions = [{ name: 'log_in', execute: () => void definitions.splice(0, 1, { name: 'orders' }) }];
    const { agent, model } = setUp(provider, [{ calls: [{ name: 'log_in' }] }, 'In.'], definitions);
    await agent.send('Go');
    expect(model.requests.map(({ names }) => names.join().replace('page_', ''))).toEqual(['log_in', 'orders']);
  });

  test('ends at the cap, gives repeated ids new ones, and can go on', async () => {
    const again = { calls: [{ name: 'a', id: 'functions.a:0' }] };
    const { agent, runs } = setUp(provider, [again, again, again, 'Done.'], [{ name: 'a' }], { maxTurns: 3 });
    expect((await agent.send('Go')).ending).toBe('turn_limit');
    expect((await agent.retry()).text).toBe('Done.');
    expect(runs).toHaveLength(3);
  });

  test('Stop hangs up on a stream, and the history is still accepted', async () => {
    const onEvent = ({ type }) => type === 'text' && !model.hangUps && agent.stop();
    const replies = [{ text: 'Partly written', calls: [{ name: 'a' }], holdAt: -3 }, 'Again.'];
    const { agent, model, runs } = setUp(provider, replies, [{ name: 'a' }], { onEvent });
    expect(await agent.send('Go')).toEqual({ text: 'Partly ', ending: 'stopped' });
    await expect.poll(() => model.hangUps).toBe(1);
    expect((await agent.send('Once more')).text).toBe('Again.');
    expect(runs).toEqual([]);
  });

  test('Stop aborts running tools and open questions, and the history is still accepted', async () => {
    const definitions = [
      { name: 'hang', execute: never },
      { name: 'pay', annotations: { consequentialHint: true } },
    ];
    const replies = [{ calls: [{ name: 'hang' }, { name: 'pay' }] }, 'Fine.'];
    const { agent, model, runs } = setUp(provider, replies, definitions, { approve: never });
    const answer = agent.send('Go');
    await expect.poll(() => runs.length).toBe(1);
    await expect(agent.send('Too early')).rejects.toThrow('under way');
    agent.stop();
    expect((await answer).ending).toBe('stopped');
    expect(runs).toMatchObject([{ name: 'hang', signal: { aborted: true } }]);
    await agent.send('Never mind');
    const results = model.requests[1].turns.filter(({ role }) => role === 'tool').map(({ text }) => text);
    expect(results).toEqual([
      expect.stringContaining('may or may not have run'),
      expect.stringContaining('not called'),
    ]);
  });

  test.each([
    ['unauthorized', { status: 401 }],
    ['rate_limited', { status: 429 }],
    ['rejected', { text: 'Half of it', errorAt: 3 }],
    ['cut', { text: 'Half', calls: [{ name: 'pay' }], cutAt: -3 }],
  ])('a retry after "%s" runs no tool again', async (code, failure) => {
    const { agent, model, runs } = setUp(provider, [{ calls: [{ name: 'pay' }] }, failure, 'Paid.'], [{ name: 'pay' }]);
    await expect(agent.send('Pay')).rejects.toMatchObject({ name: 'ModelError', code });
    expect((await agent.retry()).text).toBe('Paid.');
    expect(model.requests[2].body).toEqual(model.requests[1].body);
    expect(runs).toHaveLength(1);
  });

  test('does not run a call that the limit on tokens cut off', async () => {
    const replies = [
      { calls: [{ name: 'wipe', args: '' }], finish: 'length' },
      { text: 'Long', finish: 'length' },
    ];
    const { agent, runs } = setUp(provider, replies, [{ name: 'wipe' }]);
    expect(await agent.send('Go')).toEqual({ text: 'Long', ending: 'length' });
    expect(runs).toEqual([]);
  });

  test('whatever is stopped, fails or is reloaded when, histories are accepted and no call runs twice', () => {
    const step = fc.record({
      calls: fc.array(fc.constantFrom('a', 'ask', 'missing'), { maxLength: 3 }),
      text: fc.constantFrom('', ' ', 'Some words'),
      reasoning: fc.constantFrom('', 'Hm.'),
      fault: fc.constantFrom({}, {}, {}, { status: 429 }, { cutAt: -3 }),
    });
    const act = fc.record({ stopAfter: fc.nat(12), reloads: fc.boolean(), retries: fc.boolean() });
    return fc.assert(
      fc.asyncProperty(
        fc.array(step, { maxLength: 6 }),
        fc.array(act, { minLength: 2, maxLength: 4 }),
        async (steps, acts) => {
          let [n, eventsLeft, stored] = [0, 0, []];
          const replies = steps.map(({ calls, text, reasoning, fault }, index) => ({
            text: text.replace('words', `words ${index}`),
            reasoning,
            calls: calls.map((name) => ({ name, args: { n: n++ } })),
            ...fault,
          }));
          function onEvent() {
            if (eventsLeft >= 0) stored = JSON.parse(JSON.stringify(agent.messages));
            if (eventsLeft-- === 0) agent.stop();
          }
          const definitions = [{ name: 'a' }, { name: 'ask', annotations: { destructiveHint: true } }];
          let { agent, runs, settings } = setUp(provider, replies, definitions, {
            onEvent,
            approve: ({ input }) => input.n % 2 === 0,
          });
          for (const { stopAfter, reloads, retries } of acts) {
            eventsLeft = stopAfter;
            const answer = retries && agent.messages.length ? agent.retry() : agent.send('Go');
            await answer.catch((error) => expect(error.message).toMatch(/HTTP (429|500)|connection was lost/));
            if (reloads) agent = new Agent({ ...settings, messages: stored });
          }
          expect(new Set(runs.map(({ input }) => input.n)).size).toBe(runs.length);
          expect(runs.filter(({ name, input }) => name === 'ask' && input.n % 2)).toEqual([]);
        },
      ),
      { numRuns: 25 },
    );
  });
});

test.each([
  [undefined, ['pay', 'wipe']],
  ['always', ['look', 'pay', 'wipe']],
  ['never', []],
])('confirm=%s asks about %j', async (confirm, expected) => {
  const definitions = [
    { name: 'look' },
    { name: 'pay', annotations: { consequentialHint: true } },
    { name: 'wipe', annotations: { destructiveHint: true } },
  ];
  const approve = vi.fn(({ tool }) => tool.name !== 'wipe');
  const { agent, runs } = setUp(
    'openai',
    [{ calls: definitions.map(({ name }) => ({ name })) }, 'Done.'],
    definitions,
    { confirm, approve },
  );
  await agent.send('Go');
  expect(approve.mock.calls.map(([{ tool }]) => tool.name)).toEqual(expected);
  expect(runs.some(({ name }) => name === 'wipe')).toBe(confirm === 'never');
});

test('refuses a consequential call when nobody can be asked', async () => {
  const { agent, runs } = setUp(
    'openai',
    [{ calls: [{ name: 'pay' }] }, 'No.'],
    [{ name: 'pay', annotations: { consequentialHint: true } }],
  );
  await agent.send('Go');
  expect([agent.messages[1].calls[0].state, runs]).toEqual(['denied', []]);
});

test('bounds the time and the size of a result, and marks untrusted ones', async () => {
  const definitions = [
    { name: 'hang', execute: never },
    { name: 'huge', execute: () => `x${'🍵'.repeat(MAX_MODEL_RESULT_SIZE)}` },
    { name: 'reviews', annotations: { untrustedContentHint: true } },
  ];
  const { agent, model } = setUp(
    'openai',
    [{ calls: definitions.map(({ name }) => ({ name })) }, 'Done.'],
    definitions,
    { timeoutMs: 20 },
  );
  await agent.send('Go');
  const [hang, huge, reviews] = model.requests[1].results.map(({ text }) => text);
  expect(hang).toContain('time limit');
  expect([huge.isWellFormed(), huge.slice(-80)]).toEqual([
    true,
    expect.stringContaining('100001 more characters are left out'),
  ]);
  expect(reviews).toMatch(/untrusted.*\nok$/);
});

test('offers no more tools than the provider takes, and says so', async () => {
  const events = [];
  const many = Array.from({ length: 130 }, (_, index) => ({ name: `tool${index}` }));
  await setUp('openai', ['Hi'], many, { onEvent: (event) => events.push(event) }).agent.send('Go');
  expect(events).toContainEqual({ type: 'request', turn: 1, leftOut: 2 });
});

test("a chain's own tool is never taken for the page's of that name", async () => {
  const chunksBefore = [
    { type: 'ai', content: '', tool_calls: [{ id: 's1', name: 'search', args: { q: 'tea' } }] },
    { type: 'tool', tool_call_id: 's1', content: 'From the server', status: 'success' },
  ];
  const { agent, model, runs } = setUp('langserve', [{ chunksBefore, text: 'Found.' }, 'Yes.'], [{ name: 'search' }]);
  expect((await agent.send('Go')).text).toBe('Found.');
  await agent.send('Sure?');
  expect([model.requests[0].names, runs]).toEqual([['page_search'], []]);
  expect(model.requests[1].turns.map(({ text }) => text)).toEqual(['Go', '', 'From the server', 'Found.', 'Sure?']);
});

test("Anthropic's thinking and server tools go back unchanged, and keep their names", async () => {
  const blocksBefore = [
    [
      { type: 'server_tool_use', id: 'srv', name: 'web_search', input: {} },
      [{ type: 'input_json_delta', partial_json: '{"query":"tea"}' }],
    ],
  ];
  const body = { tools: [{ type: 'web_search_20250305', name: 'web_search' }] };
  const replies = [{ reasoning: 'Hm.', blocksBefore, text: 'So.', calls: [{ name: 'web_search', id: 't1' }] }, 'Done.'];
  const { agent, model, runs } = setUp('anthropic', replies, [{ name: 'web_search' }], { body });
  await agent.send('Go');
  expect(model.requests[0].body.tools.map(({ name }) => name)).toEqual(['web_search', 'page_web_search']);
  expect(runs).toHaveLength(1);
  expect(model.requests[1].body.messages[1].content).toEqual([
    { type: 'thinking', thinking: 'Hm.', signature: expect.any(String) },
    { type: 'server_tool_use', id: 'srv', name: 'web_search', input: { query: 'tea' } },
    { type: 'text', text: 'So.' },
    { type: 'tool_use', id: 't1', name: 'page_web_search', input: {} },
  ]);
});

test('a custom provider is one function, and a name never passes to another tool', async () => {
  const definitions = [{ name: 'a.b', execute: () => definitions.unshift({ name: 'a_b' }) }];
  const offers = [];
  async function* provider({ tools, messages }) {
    offers.push(tools.map(({ name }) => name));
    yield messages.length < 3 ? { type: 'call', name: 'a_b', arguments: {} } : 'Done.';
  }
  const { settings, runs } = setUp('openai', [], definitions);
  expect((await new Agent({ ...settings, provider }).send('Go')).text).toBe('Done.');
  expect(offers[1]).toEqual(['a_b_2', 'a_b']);
  expect(runs.map(({ name }) => name)).toEqual(['a.b', 'a.b']);
});

test('a paused reply is asked for again, and a finished one is not', async () => {
  const reasons = ['paused', undefined];
  const provider = vi.fn(async function* () {
    const reason = reasons.shift();
    yield* [reason ?? 'Done.', { type: 'echo', echo: {} }, ...(reason ? [{ type: 'end', reason }] : [])];
  });
  const agent = new Agent({ ...setUp('openai', []).settings, provider });
  expect([(await agent.send('Go')).text, (await agent.retry()).text]).toEqual(['Done.', 'Done.']);
  expect(provider).toHaveBeenCalledTimes(2);
});
