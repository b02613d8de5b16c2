// A tab has one mouse and one focus, so the calls that pagewire runs in it take turns.

import { unlessCanceled } from '../../core/outcome.js';
import type { Page } from '../../core/page.js';
import type { Leave, Outcome, ToolSource } from '../../core/tool.js';
import type { News } from '../../hub/news.js';
import { type AccessRule, allowsScheme, allowsSite } from '../../hub/policy.js';
import { allIgnoringErrors } from '../../util/ignore.js';
import { unlessAborted } from '../../util/waiting.js';
import { type Job, lacksAccess, type Memory, type Preferences } from './job.js';
import { withinSchemes } from './schemes.js';

/** One call, before it has its turn. */
export interface Order extends Preferences, Pick<Job, 'hub' | 'page' | 'publicSteps'>, Pick<AccessRule, 'needs'> {
  /** Stands for the client, whose earlier readings count. */
  news: News;
  /** Refuses the call for what other calls have done since it was admitted. */
  admitAgain(): void;
  work(job: Job): Promise<Outcome>;
}

const memories = new WeakMap<News, Memory>();
/** The latest that any client was given, by which a person is told what a reference stands for. */
const readings = new WeakMap<Page, string>();
const queues = new WeakMap<Page, Promise<unknown>>();

export function latestReadingOf(page: Page): string {
  return readings.get(page) ?? '';
}

/** The source of a call that pagewire runs itself. It lists nothing. */
export function sourceOfCall(run: (leave: Leave, signal: AbortSignal) => Promise<Outcome>): ToolSource {
  return {
    tools: () => [],
    onChange: () => () => {},
    call: (_, __, signal) => run({}, signal),
    callWith: (leave, _, __, signal) => run(leave, signal),
  };
}

export function sourceOfOrder(order: Order): ToolSource {
  return sourceOfCall((leave, signal) => {
    leave.setProgress?.({ waitsFor: 'an earlier call in its tab' });
    return inTurn(order.page, signal, () => carryOut(order, leave, signal));
  });
}

async function carryOut(order: Order, leave: Leave, signal: AbortSignal): Promise<Outcome> {
  const { news, needs, admitAgain, work, ...facts } = order;
  const { hub, page } = facts;
  const { policy } = hub;
  admitAgain();
  hub.page(page.id);
  if (!page.access) throw lacksAccess(page);
  const setProgress: Job['setProgress'] = (progress) => leave.setProgress?.(progress);
  const reach = {
    signal,
    leave: { submits: policy.submitForms, confirm: leave.confirm?.bind(leave), setProgress },
    acts: needs === 'act',
    allows: policy.allowSites?.length ? (url: string) => allowsSite(policy, url) : undefined,
    allowsScheme: (scheme: string) => allowsScheme(policy, scheme),
    uploadFolders: policy.uploadFolders ?? [],
    timeLeftMs: () => leave.timeLeftMs?.() ?? Infinity,
  };
  const memory = memoryOf(news, page);
  const job = { ...facts, memory, signal, setProgress, shown: news.shown };
  setProgress({ waitsFor: 'its tab, which is busy or in use by another agent' });
  return page
    .access(reach, async (access) => {
      // The caller has been told that the call did not run.
      if (signal.aborted) return { status: 'canceled' };
      setProgress(undefined);
      return work({ ...job, access: withinSchemes(access, policy, page) });
    })
    .finally(() => memory.reading && readings.set(page, memory.reading.text));
}

function memoryOf(news: News, page: Page): Memory {
  const memory = memories.get(news)?.page === page ? (memories.get(news) as Memory) : { page };
  memories.set(news, memory);
  return memory;
}

function inTurn(page: Page, signal: AbortSignal, work: () => Promise<Outcome>): Promise<Outcome> {
  const earlier = queues.get(page);
  const turn = unlessAborted(signal, () => earlier).then(() =>
    signal.aborted ? { status: 'canceled' as const } : work(),
  );
  queues.set(
    page,
    allIgnoringErrors([earlier, turn]).then(() => {}),
  );
  return unlessCanceled(signal, () => turn);
}
