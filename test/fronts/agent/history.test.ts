// What a model is told of the past: withdrawn questions, pictures, and results that no longer fit.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_MODEL_IMAGES } from '../../../src/fronts/agent/agent.js';
import { anthropic, ModelError } from '../../../src/fronts/agent/index.js';
import { requestWithFallbacks } from '../../../src/fronts/agent/request-fallbacks.js';
import { PROVIDER_NAMES } from '../../support/model.js';
import { setUp } from './agent.js';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const IMAGE = { type: 'image', data: PNG, mimeType: 'image/jpeg' };
const calling = (name) => ({ reasoning: 'Hm.', calls: [{ name }] });
const imagesIn = ({ turns }) => turns.flatMap(({ images = [] }) => images);
const resultsIn = ({ turns }) => turns.filter(({ role }) => role === 'tool').map(({ text }) => text);
const WITHDRAWN = { role: 'assistant', text: expect.stringContaining('withdrawn') };

describe.each(PROVIDER_NAMES)('%s', (provider) => {
  test.each([
    ['is stopped at once', [], 'request'],
    ['is stopped between calls', [calling('a')], 'call'],
    ['fails', [{ status: 429 }]],
    ['fails after a call', [calling('a'), { text: 'Half of it all', errorAt: -3 }]],
    ['gets an empty answer', [{ text: '' }]],
    ['reaches the cap', [calling('a'), calling('a')]],
  ])('a question that %s is withdrawn by the next', async (_, replies, stopAt) => {
    const onEvent = ({ type }) => type === stopAt && agent.messages.length < 3 && agent.stop();
    const { agent, model } = setUp(provider, [...replies, 'Noon.'], [{ name: 'a' }], { onEvent, maxTurns: 2 });
    await agent.send('Empty the cart').catch(() => {});
    expect((await agent.send('What time is it?')).text).toBe('Noon.');
    const { turns } = model.requests.at(-1);
    expect([turns[0], ...turns.slice(-2)]).toMatchObject([
      { text: 'Empty the cart' },
      WITHDRAWN,
      { text: 'What time is it?' },
    ]);
    expect(model.refusals).toEqual([]);
  });

  test('a retry after Stop withdraws nothing', async () => {
    const { agent, model } = setUp(provider, ['Done.']);
    const answer = agent.send('Go');
    agent.stop();
    await answer;
    expect([(await agent.retry()).text, model.requests[0].turns.length]).toEqual(['Done.', 1]);
  });

  const embedded = { type: 'resource', resource: { uri: 'a:b', blob: PNG, mimeType: 'image/png' } };
  const PICTURED = [
    { name: 'chart', execute: () => ({ content: [{ type: 'text', text: 'Sales' }, IMAGE, embedded] }) },
    { name: 'a' },
  ];

  test("a tool's pictures go to the model, with their true type, until the answer has ended", async () => {
    const { agent, model } = setUp(provider, [calling('chart'), calling('a'), 'Rising.', 'Yes.'], PICTURED);
    await agent.send('Go');
    expect(JSON.stringify(agent.messages)).not.toContain(PNG);
    await agent.send('Sure?');
    expect(model.requests.map((request) => imagesIn(request).length)).toEqual([0, 2, 2, 0]);
    expect(imagesIn(model.requests[1])[0]).toEqual({ mimeType: 'image/png', data: PNG });
  });

  test('a model that takes no pictures gets the text, and keeps its reasoning', async () => {
    const { agent, model } = setUp(provider, [calling('chart'), 'Sorry.'], PICTURED);
    model.takesImages = false;
    expect((await agent.send('Go')).text).toBe('Sorry.');
    expect(model.requests[1].results[0].text).toMatch(/^Sales.*this model takes none/s);
    expect(JSON.stringify(model.requests[1].body).includes('Hm.')).toBe(provider !== 'langserve');
  });

  const LONG = [{ name: 'read', execute: () => `x${'🍵'.repeat(5000)}` }];

  test('past the context, earlier results are shortened, the latest is whole, and no tool runs again', async () => {
    const { agent, model, runs } = setUp(provider, [...Array(3).fill(calling('read')), 'Read.', 'Yes.'], LONG);
    model.contextSize = 25_000;
    expect((await agent.send('Go')).text).toBe('Read.');
    const short = expect.stringMatching(/^x🍵{999}.\n\[The rest is left out/u);
    expect([resultsIn(model.requests[3]), runs.length]).toEqual([[short, short, LONG[0].execute()], 3]);
    const refused = model.refusals.length;
    await agent.send('Sure?');
    expect(model.refusals).toHaveLength(refused);
  });

  test('a result that is too long by itself is shortened, and what never fits says so and loses nothing', async () => {
    const { agent, model } = setUp(provider, [calling('read'), 'Read.'], LONG);
    model.contextSize = 8000;
    expect((await agent.send('Go')).text).toBe('Read.');
    const before = structuredClone(agent.messages);
    await expect(agent.send('y'.repeat(9000))).rejects.toMatchObject({ code: 'too_long' });
    expect(agent.messages.slice(0, -1)).toEqual(before);
  });
});

test('whatever is refused, no request is made twice, and the conversation changes only to one that was taken', () => {
  const reply = fc.record({
    size: fc.constantFrom(1, 1500, 30_000),
    isPictured: fc.boolean(),
    hasThought: fc.boolean(),
  });
  const refusal = fc.constantFrom(
    ['rejected', 400],
    ['rejected', 500],
    ['too_long', 400],
    ['too_long', 413],
    ['rate_limited', 429],
  );
  return fc.assert(
    fc.asyncProperty(
      fc.array(reply, { maxLength: 3 }),
      fc.array(refusal, { maxLength: 12 }),
      async (replies, refusals) => {
        const messages = replies.map(({ size, isPictured, hasThought }) => ({
          role: 'assistant',
          calls: [{ result: { text: 'x'.repeat(size), images: isPictured ? [IMAGE] : undefined } }],
          echo: hasThought ? { anthropic: [{ type: 'thinking' }] } : undefined,
        }));
        const sent = [];
        async function ask(trial) {
          const [code, status] = refusals[sent.push(JSON.stringify(trial)) - 1] ?? [];
          if (code) throw new ModelError(code, '', status);
          return {};
        }
        const outcome = await requestWithFallbacks(messages, anthropic({ endpoint: '' }), ask, () => false).catch(
          (error) => error,
        );
        expect(JSON.stringify(messages)).toBe(outcome instanceof ModelError ? sent[0] : sent.at(-1));
        expect([new Set(sent).size, sent.length <= 9]).toEqual([sent.length, true]);
      },
    ),
  );
});

test("a picture that is over a proxy's limit on bytes costs no text", async () => {
  const read = { name: 'read', execute: () => 'x'.repeat(9000) };
  const chart = { name: 'chart', execute: () => ({ content: [IMAGE] }) };
  const proxy = (request) => (imagesIn(request).length ? { status: 413 } : 'Rising.');
  const { agent, model } = setUp('openai', [calling('read'), calling('chart'), proxy, proxy], [read, chart]);
  expect((await agent.send('Go')).text).toBe('Rising.');
  expect(resultsIn(model.requests[3])).toEqual([read.execute(), expect.stringContaining('lack of room')]);
});

test('a request has only the latest pictures', async () => {
  const album = { name: 'album', execute: () => ({ content: Array(MAX_MODEL_IMAGES - 1).fill(IMAGE) }) };
  const { agent, model } = setUp('responses', [calling('album'), calling('album'), 'Seen.'], [album]);
  await agent.send('Go');
  const results = model.requests[2].turns.filter(({ role }) => role === 'tool');
  expect(results.map(({ images }) => images.length)).toEqual([1, MAX_MODEL_IMAGES - 1]);
  expect(results[0].text).toContain('lack of room');
});

test('a number that would reach the tool altered stops the call', async () => {
  const properties = { id: { type: 'integer' }, code: { type: 'string' } };
  const calls = [
    '{"id":12345678901234567891}',
    '{"id":"12345678901234567891"}',
    '{"code":"12345678901234567891","id":1.0e3}',
  ];
  const replies = [{ calls: calls.map((args) => ({ name: 'order', args })) }, 'Sorry.'];
  const { agent, model, runs } = setUp('openai', replies, [
    { name: 'order', inputSchema: { type: 'object', properties } },
  ]);
  await agent.send('Go');
  expect(model.requests[1].results[0].text).toContain('12345678901234567891 has too many digits');
  expect(runs.map(({ input }) => input)).toEqual([{ code: '12345678901234567891', id: 1000 }]);
});
