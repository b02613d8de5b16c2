import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { KINDS } from './plan.js';
import { markdownOf, meanOf, progressOf, sum } from './report.js';
import { soak } from './soak.js';

// `npm run soak` sets SOAK_CALLS; any other run is the short form.
const isLong = Boolean(process.env.SOAK_CALLS);
const calls = Number(process.env.SOAK_CALLS ?? 1500);
const mostMs = process.env.SOAK_MINUTES ? 60_000 * process.env.SOAK_MINUTES : 480_000 + 4 * calls;

/** In a shorter run, code is still being compiled, and a browser's garbage has not yet reached its usual height. */
const isWarm = calls >= 500_000;

function keep(report) {
  mkdirSync('.cache', { recursive: true });
  writeFileSync('.cache/soak.md', markdownOf(report));
}

function onRound(report, round) {
  process.stdout.write(`${progressOf(report, round)}\n`);
  keep(report);
}

test.runIf(process.platform === 'linux')(
  `${calls} calls of every kind, amid navigations, questions, cancellations and faults`,
  async () => {
    const report = await soak({ calls, seed: process.env.SEED ?? 1, mostMs, onRound: isLong ? onRound : undefined });
    if (isLong) {
      keep(report);
      process.stdout.write(`\n${markdownOf(report)}`);
    }
    const { rows, samples } = report;
    expect([...report.examples, ...report.failures, ...report.leftBehind]).toEqual([]);
    expect(sum(rows, 'calls')).toBe(calls);
    expect(sum(rows, 'answered')).toBeGreaterThan(calls / 2);
    expect(rows.filter(({ answered, runs }) => !answered || !runs)).toEqual([]);
    for (const kind of Object.keys(KINDS).filter((each) => KINDS[each].needsYes))
      expect(
        sum(
          rows.filter((row) => row.kind === kind),
          'denied',
        ),
        kind,
      ).toBeGreaterThan(0);

    for (const browser of ['launched', 'extension']) {
      const mean = (...which) => meanOf(samples, browser, ...which);
      expect.soft(mean('heapMb', 10) - mean('heapMb', 4), `${browser}: the heap's growth`).toBeLessThan(isWarm ? 2 : 4);
      for (const key of isWarm ? ['rssMb', 'browserMb'] : [])
        expect.soft(mean(key, 8, 9, 10) / mean(key, 4, 5, 6), `${browser}: the growth of ${key}`).toBeLessThan(1.15);
    }
  },
  mostMs + 300_000,
);
