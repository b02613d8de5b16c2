import { csvParse } from 'd3-dsv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_LOGGED_CALLS, MAX_LOGGED_TEXT, MAX_PENDING_CONSENTS } from '../../src/core/limits.js';
import { CallLog } from '../../src/hub/call-log.js';
import { Consents } from '../../src/hub/consents.js';
import { toCsv } from '../../src/ui/inspector/export.js';

const placed = { tool: { name: 'a', description: '' }, frame: { origin: 'https://a.test' }, page: { id: 1 } };

test('the log is bounded, and its counts go on', async () => {
  const log = new CallLog();
  const total = 2 * MAX_LOGGED_CALLS;
  const output = 'x'.repeat(10 * MAX_LOGGED_TEXT);
  for (let count = 1; count <= total; count++)
    await log.track(placed, { count }, { caller: 'test' }, async () => ({
      status: count % 4 ? 'completed' : 'error',
      output,
    }));
  expect(log.calls()).toHaveLength(MAX_LOGGED_CALLS);
  expect(log.calls().at(-1).input).toBe(`{"count":${total}}`);
  expect(log.calls()[0].result.length).toBeLessThan(MAX_LOGGED_TEXT + 50);
  expect(log.stats()).toMatchObject([{ tool: 'a', calls: total, errors: total / 4, error_rate: 0.25 }]);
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
  const consents = new Consents();
  consents.watch(() => {});
  await expect(consents.ask({ placed, input: {}, timeoutMs: 1 })).rejects.toThrow('nobody allowed it');
  const stops = Array.from({ length: MAX_PENDING_CONSENTS }, () => new AbortController());
  const ask = ({ signal }) => consents.ask({ placed, input: {}, timeoutMs: 60_000, signal });
  const asked = stops.map(ask);
  await expect(ask({})).rejects.toThrow('the limit');
  for (const stop of stops) stop.abort();
  await Promise.allSettled(asked);
  expect(consents.waiting()).toEqual([]);
});
