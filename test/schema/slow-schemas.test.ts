import { expect, test } from 'vitest';
import { createHubPage } from '../../src/fronts/agent/hub-page.js';
import { MAX_QUEUED_CHECKS } from '../../src/host/check-queue.js';
import { vmInterrupter } from '../../src/host/interrupt.js';
import { callToolForAgent } from '../../src/hub/agent-tools.js';
import { createRemoteSession } from '../../src/hub/clients/remote-sessions.js';

const schemaWith = (pattern) => ({ type: 'object', properties: { code: { type: 'string', pattern } } });
const TOOLS = [
  ...['slow', 'slow2', 'slow3', 'slow4'].map((name) => ({ name, inputSchema: schemaWith('^(a+)+$') })),
  { name: 'quick', inputSchema: schemaWith('^a+$') },
];
const ENDLESS = { code: `${'a'.repeat(40)}!` };

const { hub, refresh } = createHubPage(
  { tools: () => TOOLS, call: async () => ({ status: 'completed', output: 'ran' }) },
  vmInterrupter,
);
await refresh();

function caller() {
  const [stop, answered] = [new AbortController(), []];
  async function call(name, input) {
    const { content } = await callToolForAgent(
      hub,
      createRemoteSession(hub, 'identified'),
      { name, input },
      { signal: stop.signal },
    );
    answered.push(name);
    return content[0].text;
  }
  return { call, answered, stop };
}

test.each([
  ['one tool', ['slow', 'slow', 'slow', 'slow'], ENDLESS],
  ['several tools', ['slow', 'slow2', 'slow3', 'slow4'], ENDLESS],
  ['one tool, with an argument that has to be repaired', ['slow', 'slow', 'slow', 'slow'], { ...ENDLESS, note: null }],
])('another tool is answered ahead of the slow checks of %s', async (_, names, input) => {
  const { call, answered, stop } = caller();
  const slow = names.map((name) => call(name, input));
  expect(await call('quick', { code: 'aa' })).toBe('ran');
  expect(answered.length).toBeLessThanOrEqual(2);
  stop.abort();
  await Promise.all(slow);
});

test('calls that have waited are checked in full, and a valid one runs', async () => {
  const { call } = caller();
  const inputs = [ENDLESS, { code: 'b' }, { code: 'aa' }];
  expect(await Promise.all(inputs.map((input) => call('slow', input)))).toEqual([
    expect.stringMatching(/^over_limit: .*takes over/),
    expect.stringMatching(/^invalid_input: /),
    'ran',
  ]);
});

test('past the limit of the queue a call is refused, and canceled calls leave it unchecked', async () => {
  const { call, stop } = caller();
  const calls = Array.from({ length: MAX_QUEUED_CHECKS + 2 }, () => call('slow', ENDLESS));
  expect(await calls.at(-1)).toMatch(/^over_limit: .*waiting for a schema that is slow to check/);
  stop.abort();
  expect((await Promise.all(calls)).filter((text) => text.includes('takes over')).length).toBeLessThanOrEqual(2);
});
