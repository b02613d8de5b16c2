// The rules of waiting, on a clock of the test's own.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_SETTLING_MS } from '../../../src/core/activity.js';
import { MAX_HOLD_MS, SettleDetector } from '../../../src/hub/settling.js';

const STEP = 20;
const START = 10_000;
const CALM = { traffic: { isLoading: false, isFetching: false } };
const FRAME = { url: 'https://a.test/' };
const toolsOf = (count) => Array.from({ length: count }, (_, ref) => ({ ref }));

/** `momentAt` says how things stand after so many milliseconds. Gives the time and the verdict of the last look. */
function waitFor(kind, momentAt) {
  const page = { url: FRAME.url };
  const before =
    kind === 'call' ? { frame: FRAME, tools: toolsOf(1), addresses: `${page.url} ${FRAME.url}` } : { tools: [] };
  const wait = new SettleDetector(page, before, START);
  for (let ms = 0; ms < 60_000; ms += STEP) {
    const { tools, url = FRAME.url, ...activity } = momentAt(ms);
    page.url = url;
    const verdict = wait.look(toolsOf(tools), activity, START + ms);
    if (verdict !== 'working') return { ms, verdict };
  }
}

test('a page with its tools at load, and a call that changes nothing, are not waited for', () => {
  for (const kind of ['open', 'call'])
    expect(waitFor(kind, () => ({ tools: 1, ...CALM }))).toEqual({ ms: 0, verdict: 'ready' });
  expect(waitFor('call', () => ({ tools: 1 })).ms).toBe(0);
});

test('a still page without tools is given up on within half a second', () => {
  const { ms, verdict } = waitFor('open', () => ({ tools: 0, ...CALM }));
  expect([ms > 300, ms < 450, verdict]).toEqual([true, true, 'ready']);
});

test('movement alone holds an answer up for a second', () => {
  expect(waitFor('call', (ms) => ({ tools: 1, changedAt: START + ms, ...CALM })).ms).toBe(1000);
});

test("a new view's tools are waited for in a background tab, whose timers fire a second late", () => {
  const { ms } = waitFor('call', (ms) => ({ url: 'https://a.test/#/cart', tools: ms < 1300 ? 1 : 2 }));
  expect(ms).toBeGreaterThanOrEqual(1300);
});

const moment = fc.record(
  {
    tools: fc.nat(3),
    url: fc.constantFrom(FRAME.url, 'https://a.test/b'),
    isHeld: fc.boolean(),
    changedAgo: fc.nat(500),
    traffic: fc.record({ isLoading: fc.boolean(), isFetching: fc.boolean() }),
  },
  { requiredKeys: ['tools'] },
);
const kinds = fc.constantFrom('open', 'call');
const history = fc.array(moment, { minLength: 1, maxLength: 30 });
const replay = (moments, fixed) => (ms) => {
  const { changedAgo, ...rest } = moments[(ms / STEP) % moments.length];
  return { ...rest, changedAt: changedAgo === undefined ? undefined : START + ms - changedAgo, ...fixed };
};

test('whatever a page does, the wait ends within its bound', () => {
  fc.assert(
    fc.property(kinds, history, (kind, moments) => {
      expect(waitFor(kind, replay(moments)).ms).toBeLessThanOrEqual(MAX_HOLD_MS);
      expect(waitFor(kind, replay(moments, { isHeld: false })).ms).toBeLessThanOrEqual(MAX_SETTLING_MS);
    }),
  );
});

test('a page that holds its tools, or is loading a script, is never called ready', () => {
  fc.assert(
    fc.property(kinds, history, (kind, moments) => {
      expect(waitFor(kind, replay(moments, { isHeld: true }))).toEqual({ ms: MAX_HOLD_MS, verdict: 'unfinished' });
      const { ms, verdict } = waitFor(kind, replay(moments, { traffic: { isLoading: true } }));
      expect([ms >= MAX_SETTLING_MS, verdict]).toEqual([true, 'unfinished']);
    }),
  );
});
