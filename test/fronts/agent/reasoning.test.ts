import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Agent } from '../../../src/fronts/agent/index.js';
import { stripUnopenedThinking, ThinkTagFilter } from '../../../src/fronts/agent/think-tags.js';
import { setUp } from './agent.js';

const REASONING = 'Let me consider this.';
const look = (more) => ({ reasoning: REASONING, calls: [{ name: 'look' }], ...more });
const timesIn = ({ body }) => JSON.stringify(body).split(REASONING).length - 1;

test.each([
  ['openai', 'deepseek', 1],
  ['openai', 'ollama', 1],
  ['openai', 'openrouter', 2],
  ['openai', 'tags', 0],
  ['responses', '', 1],
  ['anthropic', '', 1],
  ['langserve', '', 0],
])('%s %s: reasoning is announced, is not the answer, and goes back as it came', async (provider, style, copies) => {
  const events = [];
  const replies = [look({ style }), { reasoning: REASONING, style, text: 'Seen.' }, 'Yes.'];
  const { agent, model, settings } = setUp(provider, replies, [{ name: 'look' }], {
    onEvent: (event) => events.push(event),
  });
  expect((await agent.send('Look')).text).toBe('Seen.');
  expect(events.map(({ text = '' }) => text).join('')).toBe('Seen.');
  expect(events.slice(1, 3).map(({ type }) => type)).toEqual(['request', 'thinking']);
  await new Agent({ ...settings, messages: JSON.parse(JSON.stringify(agent.messages)) }).send('Sure?');
  expect([model.requests.map(timesIn), model.refusals]).toEqual([[0, copies, 2 * copies], []]);
});

test.each(['tools', 'system prompt'])(
  'Anthropic: goes on without the thinking from before a change of %s',
  async (what) => {
    let system = 'First page';
    function change() {
      if (what === 'tools') definitions.push({ name: 'pay' });
      else system = 'Second page';
    }
    const definitions = [{ name: 'go', execute: change }, { name: 'look' }];
    const replies = [look({ calls: [{ name: 'go' }] }), look(), 'Done.'];
    const { agent, model, runs } = setUp('anthropic', replies, definitions, { system: () => system });
    expect((await agent.send('Go')).text).toBe('Done.');
    expect([model.requests.map(timesIn), runs.length]).toEqual([[0, 0, 1], 2]);
    expect(model.refusals).toEqual([expect.stringContaining('bound to a different conversation')]);
  },
);

test('a refusal with another cause is reported as it is, and costs no reasoning', async () => {
  const refusal = (message) => ({ status: 400, body: { error: { message } } });
  const replies = [look(), refusal('No credit'), refusal('Other words'), { status: 500 }, 'Done.'];
  const { agent, model } = setUp('anthropic', replies, [{ name: 'look' }]);
  await expect(agent.send('Go')).rejects.toThrow('No credit');
  await expect(agent.retry()).rejects.toThrow('HTTP 500');
  await agent.retry();
  expect(model.requests.map(timesIn)).toEqual([0, 1, 0, 1, 1]);
});

test('a failure after the model has begun to think is no refusal', async () => {
  const { agent, model } = setUp('anthropic', [look(), look({ errorAt: 4 })], [{ name: 'look' }]);
  await expect(agent.send('Go')).rejects.toThrow('It broke');
  expect(model.requests).toHaveLength(2);
});

test.each([
  ['is only an id', look({ isSealed: false })],
  ['ran out of tokens', { reasoning: REASONING, finish: 'length' }],
  ['led to a refusal', look({ finish: 'content_filter' })],
])('Responses: reasoning that %s stays behind', async (_, reply) => {
  const { agent, model } = setUp('responses', [reply, 'Done.', 'Done.'], [{ name: 'look' }]);
  await agent.send('Go');
  await agent.send('Again');
  expect([timesIn(model.requests[1]), model.refusals]).toEqual([0, []]);
});

test("Responses: nothing is stored, a message keeps its phase, and another account's reasoning is left out", async () => {
  const { agent, model } = setUp('responses', [look({ text: 'Looking.' }), 'Done.', 'Yes.'], [{ name: 'look' }]);
  await agent.send('Go');
  expect(model.requests[1].body).toMatchObject({ store: false, input: [{}, {}, { phase: 'commentary' }, {}, {}] });
  agent.messages[1].echo.responses[0].encrypted_content = 'foreign';
  expect([(await agent.send('Sure?')).text, model.refusals.length]).toEqual(['Yes.', 1]);
});

function answerIn(text, sizes) {
  const tags = new ThinkTagFilter();
  let answer = '';
  for (let [at, count] = [0, 0]; at < text.length; count++) {
    const end = at + sizes[count % sizes.length];
    answer += tags.read(text.slice(at, end));
    at = end;
  }
  return answer + tags.end();
}

test('however a stream is split, only a leading <think> block is taken out', () => {
  const text = fc.string({ unit: fc.constantFrom('<think>', '</think>', '<', '</', 'think', '>', ' ', '\n', 'a') });
  const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });
  fc.assert(
    fc.property(text, sizes, (whole, sizes) => {
      expect(answerIn(whole, sizes)).toBe(whole.replace(/^\s*<think>.*?(<\/think>\s*|$)/s, ''));
    }),
    { numRuns: 500 },
  );
});

test('a closing tag alone ends reasoning, unless the answer is about the tag', async () => {
  const { agent } = setUp('openai', ['Hm, so.\n</think>\n\nTwo.']);
  expect((await agent.send('Go')).text).toBe('Two.');
  for (const text of ['It ends with </think> there.', 'So:\n<think>\na\n</think>\nb', '```\n</think>\n```'])
    expect(stripUnopenedThinking(text)).toBe(text);
});
