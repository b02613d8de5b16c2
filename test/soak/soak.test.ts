import { expect, test } from 'vitest';
import { soak } from './soak.js';

// `npm run soak` sets SOAK_CALLS; any other run is the short form.
const calls = Number(process.env.SOAK_CALLS ?? 3000);
const options = { calls, faults: Math.max(3, Math.round(calls / 3333)), seed: Number(process.env.SEED ?? 1) };
const mostMs = 240_000 + 10 * calls;

test.runIf(process.platform === 'linux')(
  `${calls} calls amid navigations, frame churn, cancellations and faults`,
  async () => {
    const report = await soak({ ...options, mostMs });
    if (process.env.SOAK_CALLS) console.log(report);
    expect(report.wrong).toEqual([]);
    expect(report.outcomes.answered).toBeGreaterThan(calls / 2);
    expect(report.runsCounted).toBeGreaterThan(calls / 2);
    // The call log fills and code is compiled only after the short form's first tenth.
    const [first, last] = report.heapMb;
    expect(last - first).toBeLessThan(calls < 20_000 ? 5 : 2);
  },
  mostMs + 120_000,
);
