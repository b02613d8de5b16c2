// A client that times out without sending a cancellation, on a fake clock.
import { setMaxListeners } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { MAX_ABANDONED_CALLS } from '../../../src/core/progress.js';
import {
  CallHistory,
  MAX_ABANDONED_RESULT_LENGTH,
  MAX_PARALLEL_CALL_GAP_MS,
  MAX_SLOW_CALL_MEMORY_MS,
  MIN_SLOW_CALL_MS,
} from '../../../src/hub/clients/call-history.js';

let history, runs;
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
  history = new CallHistory();
  runs = 0;
});
afterEach(() => vi.useRealTimers());

/** Resolves with the status, or with a refusal's message. The tool ends only after `ms`, whatever its signal says. */
function pay(ms, { input = {}, isReadOnly = false, output = 'paid', ...request } = {}) {
  const work = async ({ onStart }) => {
    onStart();
    runs++;
    await new Promise((resolve) => setTimeout(resolve, ms));
    return { status: 'completed', output };
  };
  const given = { signal: new AbortController().signal, mayTimeOutSilently: true, ...request };
  return history.run({ name: 'pay', input, isReadOnly }, given, work).then(
    ({ status }) => status,
    ({ message }) => message,
  );
}
const after = async (ms, call) => (await Promise.all([call, vi.advanceTimersByTimeAsync(ms)]))[0];

test('a repeat is refused while the first call is still running, whose end is then reported', async () => {
  const first = pay(70_000);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await after(1000, pay(1))).toMatch(/not called again.*60 s ago. It is still running/);
  expect(history.takeNotes('You')).toEqual([]);
  await after(10_000, first);
  expect(history.takeNotes('You')).toEqual([expect.stringMatching(/finished.*"paid"/)]);
  expect([await after(1, pay(1)), runs]).toEqual(['completed', 2]);
});

test.each([
  ['a slow call', MIN_SLOW_CALL_MS, 1000, {}, /not called again.*finished.*"paid"/],
  ['a quick call', MIN_SLOW_CALL_MS - 1, 0, {}, /^completed/],
  ['a slow call of long ago', MIN_SLOW_CALL_MS, MAX_SLOW_CALL_MEMORY_MS + 1, {}, /^completed/],
  ['a slow, read-only call', MIN_SLOW_CALL_MS, 0, { isReadOnly: true }, /^completed/],
  [
    'a slow call whose client always says when it gives up',
    MIN_SLOW_CALL_MS,
    0,
    { mayTimeOutSilently: false },
    /^completed/,
  ],
])('the repeat of %s that was answered', async (_, ms, gap, options, answer) => {
  await after(ms + gap, pay(ms, options));
  expect(history.takeNotes('You')).toEqual([]);
  expect(await after(1, pay(1, options))).toMatch(answer);
});

test('identical calls that follow each other closely all run, however long the first takes', async () => {
  const calls = [];
  for (let count = 0; count < 5; count++) {
    calls.push(pay(25_000));
    await vi.advanceTimersByTimeAsync(MAX_PARALLEL_CALL_GAP_MS - 1000);
  }
  expect(await after(30_000, Promise.all(calls))).toEqual(Array(5).fill('completed'));
});

test('a repeat that overtakes the cancellation is refused', async () => {
  const stop = new AbortController();
  void pay(3000, { signal: stop.signal });
  await vi.advanceTimersByTimeAsync(1000);
  const repeat = pay(1);
  stop.abort();
  expect([await after(1000, repeat), runs]).toEqual([expect.stringContaining('not called again'), 1]);
});

test('a repeat that is abandoned before its answer does not use up the refusal', async () => {
  const stop = new AbortController();
  const first = pay(1, { signal: stop.signal });
  stop.abort();
  await after(1, first);
  const unsent = async () => ({ status: 'canceled' });
  await history.run({ name: 'pay', input: {}, isReadOnly: false }, { signal: stop.signal }, unsent);
  expect(await pay(1)).toContain('not called again');
});

test('a flood of abandoned reads is bounded, and does not push out a payment', async () => {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const options = { signal: stop.signal, output: 'x'.repeat(100_000) };
  const reads = Array.from({ length: 3 * MAX_ABANDONED_CALLS }, (_, id) => ({ input: { id }, isReadOnly: true }));
  const calls = [{}, ...reads].map((each) => pay(1, { ...options, ...each }));
  stop.abort();
  await after(1, Promise.all(calls));
  const notes = history.takeNotes('You');
  expect(notes).toHaveLength(MAX_ABANDONED_CALLS);
  expect(notes[0].length).toBeLessThan(MAX_ABANDONED_RESULT_LENGTH + 200);
  expect(await pay(1)).toContain('not called again');
});
