import { csvParse } from 'd3-dsv';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { toCsv } from '../../src/apps/inspector/export.js';
import { evalCasesFromLog } from '../../src/check/evals/from-log.js';
import { MAX_PENDING_CONSENTS } from '../../src/core/approval.js';
import { createToolList } from '../../src/core/tool-list.js';
import { ApprovalQueue } from '../../src/hub/approvals.js';
import { CallLog, ensureCallLog, MAX_LOGGED_CALLS } from '../../src/hub/call-log.js';
import { Hub } from '../../src/hub/hub.js';
import { prepareSourceCall } from '../../src/hub/prepared-call.js';
import { MAX_LOGGED_TEXT } from '../../src/util/json.js';

const target = { tool: { name: 'a', description: '' }, frame: { origin: 'https://a.test' }, page: { id: 1 } };

test('the log is bounded, and its counts go on', async () => {
  const log = new CallLog();
  const total = 2 * MAX_LOGGED_CALLS;
  const output = 'x'.repeat(10 * MAX_LOGGED_TEXT);
  for (let count = 1; count <= total; count++)
    await log.track(target, { count }, { caller: 'test' }, async () => ({
      status: count % 4 ? 'completed' : 'error',
      output,
    }));
  expect(log.calls()).toHaveLength(MAX_LOGGED_CALLS);
  expect(log.calls().at(-1).input).toBe(`{"count":${total}}`);
  expect(log.calls()[0].result.length).toBeLessThan(MAX_LOGGED_TEXT + 50);
  expect(log.stats()).toMatchObject([{ tool: 'a', calls: total, errors: total / 4, error_rate: 0.25 }]);
});

test('the median is the middle of the times that a tool ran, and p95 is one of them', async () => {
  const times = fc.array(fc.option(fc.nat(10_000), { nil: undefined }), { minLength: 1, maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(times, async (all) => {
      const log = new CallLog();
      for (const ms of all)
        await log.track(
          target,
          {},
          {},
          async () => ({ status: 'completed' }),
          () => ms,
        );
      const ran = all.filter((ms) => ms !== undefined).sort((a, b) => a - b);
      const middle = ran.slice((ran.length - 1) >> 1, (ran.length >> 1) + 1);
      const [{ calls, median_ms, p95_ms }] = log.stats();
      expect([calls, median_ms]).toEqual([all.length, ran.length && (middle[0] + middle.at(-1)) / 2]);
      expect(ran.filter((ms) => ms <= p95_ms).length).toBeGreaterThanOrEqual(0.95 * ran.length);
      expect([0, ...ran]).toContain(p95_ms);
    }),
  );
});

test("a person's time over a yes or a dialog is in a call's duration, and not in its tool's time", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const pass = (ms) => void vi.advanceTimersByTime(ms);
  const answers = [true, true, false];
  const approve = async () => pass(5000) ?? answers.shift();
  const hub = new Hub({ policy: { confirm: 'always' }, approve });
  const [log, { registry }] = [ensureCallLog(hub), hub];
  const { update, ...list } = createToolList();
  async function callWithProgress({ permissions }) {
    pass(30);
    await permissions.confirm({ text: 'Sure?', closed: new AbortController().signal });
    pass(10);
    return { status: 'completed' };
  }
  const page = registry.addPage({ kind: 'browser', windowId: 1, url: '', title: '' });
  registry.attach(page, target.frame, { ...list, callWithProgress });
  update([{ name: 'pay', description: 'Pay' }]);
  await hub.call(prepareSourceCall(hub.tools()[0], {}));
  await expect(hub.call(prepareSourceCall(hub.tools()[0], {}))).rejects.toThrow('said no');
  expect(log.calls().map(({ duration_ms, run_ms }) => [duration_ms, run_ms])).toEqual([
    [10_040, 40],
    [5000, undefined],
  ]);
  expect(log.stats()).toMatchObject([{ calls: 2, errors: 1, median_ms: 40, p95_ms: 40 }]);
});

test('a log exported before calls had run_ms still gives evals, and a call for no page adds no case', () => {
  const old = {
    id: '1',
    started_at: '2026-12-01T10:00:00.000Z',
    caller: 'MCP a',
    tool: 'add',
    origin: 'https://a.test',
  };
  const calls = [
    { ...old, tab_id: 1, outcome: 'completed', duration_ms: 4.2, input: '{"n":1}', result: '2' },
    { ...old, id: '2', origin: '', tab_id: 0, outcome: 'unknown_tool', duration_ms: 0, input: '' },
  ];
  expect(evalCasesFromLog({ calls, pages: [] })).toMatchObject([
    { expectedCall: [{ functionName: 'add', arguments: { n: 1 }, result: 2 }] },
  ]);
});

test('a reading of requests is left out of evals, and the answers after it are still checked', () => {
  const call = { tab_id: 1, origin: 'https://a.test', outcome: 'completed', input: '{}', result: '2' };
  const calls = ['webmcp_read_network', 'add'].map((tool, id) => ({ ...call, id: `${id}`, tool }));
  expect(evalCasesFromLog({ calls, pages: [] })).toMatchObject([
    { expectedCall: [{ functionName: 'add', result: 2 }] },
  ]);
});

test('any text comes back from CSV as one cell that is no formula', () => {
  const unit = fc.constantFrom('=', '+', '-', '@', ' ', '\t', '\r', '\n', '"', ',', ';', 'a');
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      const [row, ...others] = csvParse(toCsv([{ text, next: 1 }], ['text', 'next']).slice(1));
      expect([row.next, others]).toEqual(['1', []]);
      expect(row.text.replaceAll("'", '')).toBe(text);
      // Spreadsheets in many countries divide at semicolons, whatever the quotes say.
      expect(row.text).not.toMatch(/(^|[;\t\r\n])[\s"]*[=+@-]/);
    }),
    { numRuns: 1000 },
  );
});

test('a question ends when its time runs out or its caller leaves, and only so many wait', async () => {
  const consents = new ApprovalQueue();
  consents.watch(() => {});
  await expect(consents.ask({ call: target, input: {}, timeoutMs: 1 })).rejects.toThrow('nobody allowed it');
  const stops = Array.from({ length: MAX_PENDING_CONSENTS }, () => new AbortController());
  const ask = ({ signal }) => consents.ask({ call: target, input: {}, timeoutMs: 60_000, signal });
  const asked = stops.map(ask);
  await expect(ask({})).rejects.toThrow('the limit');
  for (const stop of stops) stop.abort();
  await Promise.allSettled(asked);
  expect(consents.pending()).toEqual([]);
});
