import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { HEAP_PROBE, heapOf } from '../support/heap.js';
import { connectMcp } from '../support/pagewire.js';
import { processesUsing } from '../support/processes.js';
import { startCountingSite } from './site.js';

const TABS = 4;
const CALLERS = 24;
const FAULTS = ['tab closed', 'renderers killed', 'browser killed'];
/** A caller that is refused waits, as an agent would, or refusals would use up the plan while a page loads. */
const REFUSAL_PAUSE_MS = 100;

const weighted = (...choices) =>
  fc.noBias(fc.oneof(...choices.map(([value, weight]) => ({ arbitrary: fc.constant(value), weight }))));
const STEP = fc.record({
  tab: fc.noBias(fc.nat(TABS - 1)),
  name: weighted(['native', 400], ['own', 200], ['near', 200], ['far', 200], ['churn', 3], ['leave', 2]),
  waitMs: weighted([0, 17], [5, 2], [40, 1]),
  size: weighted([0, 199], [100_000, 1]),
  fails: weighted([false, 49], [true, 1]),
  cancelAfterMs: weighted([undefined, 47], [0, 1], [3, 1], [20, 1]),
});

/** Calls into changing pages through `pagewire mcp`, and compares every answer with what the pages counted. Linux only. */
export async function soak({ calls, faults, seed, mostMs }) {
  const plan = fc.sample(STEP, { numRuns: calls, seed });
  const folder = mkdtempSync(join(tmpdir(), 'pw-'));
  const site = await startCountingSite();
  const mcp = await connectMcp([], { env: { ...HEAP_PROBE, TMPDIR: folder } });
  const report = { outcomes: {}, faults: {}, heapMb: [], wrong: [] };
  const count = (table, key) => Object.assign(table, { [key]: (table[key] ?? 0) + 1 });
  const outcomes = [];
  const began = performance.now();

  async function openTab(tab) {
    for (let attempt = 0; attempt < 5; attempt++) {
      const page = (await mcp.open(`${site.url}?${tab}`)).structuredContent?.page;
      if (page) return page;
    }
    throw new Error('No page opens any more.');
  }
  const tabs = Array.from({ length: TABS }, (_, tab) => openTab(tab));

  async function strike(fault, target) {
    count(report.faults, fault);
    const pages = await Promise.all(tabs);
    const victim = { 'renderers killed': 'renderer', 'browser killed': undefined }[fault];
    for (const { pid, type } of fault === 'tab closed' ? [] : processesUsing(folder)) {
      if (type === victim) process.kill(pid, 'SIGKILL');
    }
    for (const tab of fault === 'tab closed' ? [target] : tabs.keys()) {
      tabs[tab] = mcp.call('webmcp_close_page', { page: pages[tab] }).then(() => openTab(tab));
    }
  }

  async function call(id) {
    const { tab, name, cancelAfterMs, ...input } = plan[id];
    const page = await tabs[tab];
    const signal = cancelAfterMs === undefined ? undefined : AbortSignal.timeout(cancelAfterMs);
    const request = { name, page, arguments: { id, ...input } };
    const result = await mcp.call('webmcp_call_tool', request, { signal }).catch((error) => {
      if (!signal?.aborted) throw error;
    });
    if (!result) return 'canceled';
    const text = result.content[0]?.text ?? '';
    if (text === [id, name, tab, 'run 1', 'x'.repeat(input.size)].join() && input.fails === !!result.isError)
      return input.fails ? 'tool error' : 'answered';
    if (text.startsWith('outcome_unknown')) return 'outcome unknown';
    if (/^unknown_(tool|page)/.test(text)) return sleep(REFUSAL_PAUSE_MS, 'refused');
    report.wrong.push(`call ${id} of ${name} was answered: ${text.slice(0, 200)}`);
    return 'wrong';
  }

  try {
    let next = 0;
    const faultEvery = Math.floor(calls / faults);
    const caller = async () => {
      while (next < calls && performance.now() - began < mostMs) {
        const id = next++;
        const [round, place] = [Math.floor(id / faultEvery), id % faultEvery];
        if (place === faultEvery >> 1) await strike(FAULTS[round % FAULTS.length], plan[id].tab);
        if (id === Math.floor(calls / 10) - 1 || id === calls - 1) report.heapMb.push(await heapOf(mcp));
        outcomes[id] = await call(id);
        count(report.outcomes, outcomes[id]);
      }
    };
    await Promise.all(Array.from({ length: CALLERS }, caller));
    if (next < calls) report.wrong.push(`time ran out after ${next} calls`);
    report.seconds = (performance.now() - began) / 1000;
  } finally {
    await mcp.close();
    site.close();
    for (let look = 0; look < 100 && processesUsing(folder).length + readdirSync(folder).length; look++)
      await sleep(100);
    for (const left of [...processesUsing(folder), ...readdirSync(folder)])
      report.wrong.push(`left behind: ${JSON.stringify(left)}`);
    rmSync(folder, { recursive: true, force: true });
  }

  for (const [id, runs] of site.runs) {
    if (runs > 1) report.wrong.push(`call ${id} ran ${runs} times`);
    if (outcomes[id] === 'refused') report.wrong.push(`call ${id} was refused, but ran`);
  }
  return { ...report, runsCounted: site.runs.size };
}
