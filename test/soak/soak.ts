import { setTimeout as sleep } from 'node:timers/promises';
import { temporaryFolder } from '../support/temporary-folder.js';
import { startLaunched, startWithExtension } from './browsers.js';
import { KINDS, planOf, TABS } from './plan.js';
import { startCountingSite, stepsOf } from './site.js';
import { Tally } from './tally.js';

/** For each tab. Steps take turns, so more callers of a form would only queue. */
const CALLERS = { steady: 48, restless: 8, doomed: 32, form: 3, replayed: 3 };
/** A caller that is refused waits, as an agent would, or refusals would use up the plan while a page loads. */
const REFUSAL_PAUSE_MS = 100;
/** Past this, a call counts as lost. It is under the server's own time limit, which would end it as `outcome_unknown`. */
const LOST_AFTER_MS = 100_000;
const YES = { action: 'accept', content: { allow: true } };

/**
 * Calls into changing pages through `pagewire mcp`, and compares every answer with what the pages counted. Linux only.
 * It always ends with a report, and `onRound` gets that as it grows.
 */
export async function soak({ calls, seed, mostMs, onRound }) {
  const plan = planOf({ calls, seed });
  const tally = new Tally(plan);
  const { rows, examples } = tally;
  const report = { calls, seed, seconds: 0, rows, examples, faults: {}, samples: [], leftBehind: [], failures: [] };
  const site = await startCountingSite((run) => tally.countRun(run));
  const browsers = {};
  /** For each tab, the promise of its page number. */
  const pages = [];
  const began = performance.now();
  const hasTime = () => performance.now() - began < mostMs && !report.failures.length;
  const fail = (error) => report.failures.push(error.stack);

  async function start() {
    const flags = ['--page-access', 'act', '--confirm', 'consequential', '--site-tools', temporaryFolder()];
    browsers.launched = await startLaunched(flags);
    browsers.extension = await startWithExtension(flags, site.origins);
    browsers.launched.mcp.client.setRequestHandler('elicitation/create', () => YES);
    const { isError, content } = await browsers.launched.mcp.call('webmcp_save_tool', {
      name: 'saved',
      description: 'Sends an order.',
      url: site.urlOf({ role: 'replayed', number: '{{tab}}' }),
      inputSchema: { type: 'object', properties: { id: { type: 'integer' }, tab: { type: 'integer' } } },
      steps: stepsOf('saved', '{{id}}'),
    });
    if (isError) throw new Error(content[0].text);
    for (const { mcp } of Object.values(browsers)) {
      mcp.client.setRequestHandler('elicitation/create', ({ params: { message } }) => {
        const action = tally.answerQuestion(Number(/(?:"id": |"act )(\d+)/.exec(message)[1]));
        return action === 'accept' ? YES : { action };
      });
    }
    pages.push(...TABS.map(open));
    await Promise.all(TABS.map(untilWhole));
  }

  async function open(tab) {
    let answer;
    // The first may still go to a browser that has just been killed.
    for (let attempt = 0; attempt < 5; attempt++) {
      answer = await browsers[tab.browser].mcp.open(site.urlOf(tab));
      if (answer.structuredContent?.page) return answer.structuredContent.page;
    }
    throw new Error(`No page opens any more: ${answer.content[0].text}`);
  }

  /** So that a fault excuses nothing in the next round. */
  async function untilWhole(tab) {
    const due = Object.keys(KINDS).filter((kind) => kind !== 'act' && KINDS[kind].roles[tab.role]);
    for (const since = performance.now(); performance.now() - since < LOST_AFTER_MS; await sleep(50)) {
      const answer = await browsers[tab.browser].mcp.call('webmcp_list_tools', { page: await pages[tab.number] });
      if (due.every((kind) => answer.structuredContent?.tools.some(({ name }) => name === kind))) return;
    }
    throw new Error(`The tools of a ${tab.role} tab (${tab.browser}) did not come.`);
  }

  async function strike({ fault, victims }) {
    const { mcp, faults } = browsers[victims[0].browser];
    report.faults[fault] = (report.faults[fault] ?? 0) + 1;
    await faults[fault]?.();
    if (fault === 'worker stopped') return;
    for (const tab of victims) {
      const page = await pages[tab.number];
      pages[tab.number] = mcp.call('webmcp_close_page', { page }).then(() => open(tab));
    }
    await Promise.all(pages);
  }

  async function send(call, isCalm) {
    const { id, kind, tab, input, cancelAfterMs } = call;
    const page = await pages[tab.number];
    const signal = cancelAfterMs === undefined ? undefined : AbortSignal.timeout(cancelAfterMs);
    const request =
      kind === 'act'
        ? ['webmcp_act', { page, steps: stepsOf(kind, id) }]
        : ['webmcp_call_tool', { page, name: kind, arguments: kind === 'saved' ? { id, tab: tab.number } : input }];
    const outcome = await browsers[tab.browser].mcp.call(...request, { signal, timeout: LOST_AFTER_MS }).then(
      (result) => tally.countResult(call, result, isCalm),
      (error) => (signal?.aborted ? tally.countResult(call) : tally.countFailure(call, error)),
    );
    if (outcome === 'refused') await sleep(REFUSAL_PAUSE_MS);
  }

  /** Each tab has callers of its own, or all of them would gather at whichever tab is loading. */
  async function play(round) {
    const queues = TABS.map(() => []);
    for (let id = round.from; id < round.to; id++) queues[plan.callOf(id).tab.number].push(id);
    const victimsQueue = queues[round.victims[0].number];
    const strikesAt = victimsQueue[victimsQueue.length >> 1];
    const callers = TABS.flatMap((tab) => {
      const isCalm = ['steady', 'doomed', 'form'].includes(tab.role) && !round.victims.includes(tab);
      const ids = queues[tab.number].values();
      return Array.from({ length: CALLERS[tab.role] }, async () => {
        for (const id of ids) {
          if (!hasTime()) return;
          if (id === strikesAt) await strike(round);
          await send(plan.callOf(id), isCalm);
        }
      });
    });
    await Promise.all(callers.map((caller) => caller.catch(fail)));
    if (!hasTime()) throw new Error(report.failures.length ? 'It was broken off.' : 'Time ran out.');
    await Promise.all(round.victims.map(untilWhole));
  }

  try {
    await start();
    for (const round of plan.rounds) {
      await play(round);
      const [launched, extension] = [await browsers.launched.memory(), await browsers.extension.memory()];
      report.samples.push({ tenth: round.tenth, launched, extension });
      report.seconds = (performance.now() - began) / 1000;
      onRound?.(report, round);
    }
  } catch (error) {
    fail(error);
    report.seconds = (performance.now() - began) / 1000;
  }
  for (const browser of Object.values(browsers))
    await browser.close().then((left) => report.leftBehind.push(...left), fail);
  site.close();
  tally.close();
  return report;
}
