import { execFileSync } from 'node:child_process';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median time of `count` runs, one after another. */
export async function medianMs(count, work) {
  const times = [];
  for (let run = 0; run < count; run++) {
    const began = performance.now();
    await work(run);
    times.push(performance.now() - began);
  }
  return median(times);
}

export const rounded = (value) => Number(value.toPrecision(3));

export function residentMb(pid) {
  return execFileSync('ps', ['-o', 'rss=', '-p', `${pid}`], { encoding: 'utf8' }) / 1024;
}
