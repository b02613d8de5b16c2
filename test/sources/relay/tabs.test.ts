import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { MAX_RESULT_SIZE } from '../../../src/core/outcome.js';
import { PageRegistry } from '../../../src/hub/page-registry.js';
import { MAX_RELAY_NOTICES_PER_SECOND } from '../../../src/protocol/session.js';
import { registerRelayTab } from '../../../src/sources/relay/register-tab.js';
import { startRelay } from '../../../src/sources/relay/relay.js';
import { BANK, fakeTab, SHOP, startAgent } from './support.js';

let agent;
beforeAll(async () => {
  agent = await startAgent([SHOP, BANK]);
});
beforeEach(() => expect.poll(agent.pages, { timeout: 15_000 }).toEqual([]));
afterAll(() => agent.close());

const tab = (options) => fakeTab(agent.port, options);

test("lists a site's tool once, and calls the most recently active tab, whenever it connected", async () => {
  const first = await tab({ answer: 'first', page: { activeAt: 20 } });
  const second = await tab({ answer: 'second', page: { activeAt: 10 } });
  await expect.poll(agent.pages).toHaveLength(2);
  expect(await agent.names()).toEqual(['buy']);
  expect(await agent.text('buy')).toBe('first');
  second.describe({ activeAt: 30 });
  await expect.poll(() => agent.text('buy')).toBe('second');
  const [{ page }] = await agent.pages();
  expect(await agent.text('webmcp_call_tool', { name: 'buy', page })).toBe('first');

  await tab({ origin: BANK, answer: 'bank', page: { activeAt: 40 } });
  await expect.poll(agent.names).toEqual(['buy', 'buy_2']);
  expect(await agent.said('buy')).toBe('second');
  second.socket.terminate();
  await expect.poll(() => agent.text('buy')).toBe('first');
  first.socket.close();
});

test.each(['close', 'terminate'])('settles a pending call on %s, and never sends it again', async (end) => {
  const leaving = await tab({ page: { id: 'same', activeAt: 20 } });
  const other = await tab({ page: { activeAt: 10 } });
  await expect.poll(agent.pages).toHaveLength(2);
  const call = agent.text('buy');
  await expect.poll(leaving.calls).toHaveLength(1);
  leaving.socket[end]();
  expect(await call).toContain('may or may not have run');
  const back = await tab({ page: { id: 'same', activeAt: 30 }, answer: 'back', names: ['buy', 'again'] });
  await expect.poll(agent.names).toContain('again');
  expect(await agent.pages()).toHaveLength(2);
  expect([...back.calls(), ...other.calls()]).toEqual([]);
});

test('keeps the list as it is while a tab reconnects', async () => {
  const directory = new PageRegistry();
  const relay = await startRelay({ port: 0, origins: [SHOP], warn() {} });
  onTestFinished(relay.close);
  const closings = [];
  relay.onTab((each) => {
    registerRelayTab(directory, each);
    closings.push(each.closed);
  });
  const options = { names: Array.from({ length: 20 }, (_, index) => `tool${index}`), page: { id: 'same' } };
  const { socket } = await fakeTab(relay.port, options);
  await expect.poll(() => directory.listedTools()).toHaveLength(20);
  const lengths = new Set();
  directory.onChange(() => lengths.add(directory.listedTools().length));
  socket.terminate();
  expect(await closings[0]).toEqual({ dropped: true });
  await fakeTab(relay.port, options);
  await expect.poll(() => directory.pages().map(({ id }) => id)).toEqual([2]);
  expect([...lengths]).toEqual([20]);
});

test('drops only the sender of a malformed message', async () => {
  await tab({ answer: 'fine' });
  const bad = ['{', 'null', '{"type":"tools","tools":7}', Buffer.from([0xff, 0xfe])];
  for (const data of bad) {
    const sender = await tab({ origin: BANK, names: ['bad'] });
    sender.socket.send(data, { binary: false });
    await sender.closed;
  }
  await expect.poll(agent.names).toEqual(['buy']);
  expect(await agent.text('buy')).toBe('fine');
  await expect.poll(agent.stderr).toContain(`A tab of ${BANK} was disconnected`);
});

test('says on both sides that versions differ', async () => {
  const newer = await tab({ version: 2 });
  await newer.closed;
  expect(newer.heard.at(-1)).toEqual({ type: 'bye', fault: expect.stringContaining('versions are 1 and 2') });
  await expect.poll(agent.stderr).toContain('versions are 1 and 2');
});

test('refuses an oversized result, and keeps the tab', async () => {
  const big = await tab({ answer: 'x'.repeat(MAX_RESULT_SIZE + 1) });
  await expect.poll(agent.names).toEqual(['buy']);
  expect(await agent.text('buy')).toContain('over the limit');
  expect(big.socket.readyState).toBe(big.socket.OPEN);
});

test('ends on the last list of a tab that floods it', async () => {
  const busy = await tab();
  for (let count = 0; count <= 2 * MAX_RELAY_NOTICES_PER_SECOND; count++) busy.list([`n${count}`]);
  await expect.poll(agent.names).toEqual([`n${2 * MAX_RELAY_NOTICES_PER_SECOND}`]);
});
