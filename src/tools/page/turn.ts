// A tab has one mouse and one focus, so the calls that pagewire runs in it take turns.

import { runUnlessCanceled } from '../../core/outcome.js';
import type { Page } from '../../core/page.js';
import { type Progress, progressFromSignal } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import type { ToolSource } from '../../core/tool-source.js';
import type { ChangeTracker } from '../../hub/clients/change-tracker.js';
import type { AccessRule } from '../../hub/policy.js';
import { allIgnoringErrors } from '../../util/ignore.js';
import { runUnlessAborted } from '../../util/waiting.js';
import { type Job, type Memory, noPageAccessError, type Preferences } from './job.js';
import { withSchemeChecks } from './scheme-checks.js';

/** One call, before it has its turn. */
export interface Order extends Preferences, Pick<Job, 'hub' | 'page' | 'publicSteps'>, Pick<AccessRule, 'needs'> {
  /** Stands for the client, whose earlier readings count. */
  news: ChangeTracker;
  /** Refuses the call for what other calls have done since it was admitted. */
  admitAgain(): void;
  work(job: Job): Promise<Outcome>;
}

const memories = new WeakMap<ChangeTracker, Memory>();
/** The latest that any client was given, by which a person is told what a reference stands for. */
const readings = new WeakMap<Page, string>();
const queues = new WeakMap<Page, Promise<unknown>>();

export function latestReadingOf(page: Page): string {
  return readings.get(page) ?? '';
}

/** The source of a call that pagewire runs itself. It lists nothing. */
export function sourceOfCall(run: (progress: Progress) => Promise<Outcome>): ToolSource {
  return {
    tools: () => [],
    onChange: () => () => {},
    call: (_, __, signal) => run(progressFromSignal(signal)),
    callWithProgress: run,
  };
}

export function sourceOfOrder(order: Order): ToolSource {
  return sourceOfCall((progress) => {
    progress.setStatus({ waitsFor: 'an earlier call in its tab' });
    return inTurn(order.page, progress.signal, () => carryOut(order, progress));
  });
}

async function carryOut(order: Order, given: Progress): Promise<Outcome> {
  const { news, needs, admitAgain, work, ...facts } = order;
  const { hub, page } = facts;
  const { policy } = hub;
  const { withPageAutomation } = await import('./with-automation.js');
  admitAgain();
  hub.page(page.id);
  if (!page.withDriver) throw noPageAccessError(page);
  const permissions = { ...given.permissions, maySubmitForm: policy.submitForms, mayAct: needs === 'act' };
  const progress = { ...given, permissions };
  const memory = memoryOf(news, page);
  const job = { ...facts, memory, progress, shown: news.displayUrl };
  progress.setStatus({ waitsFor: 'its tab, which is busy or in use by another agent' });
  return page
    .withDriver(progress, async (driver) => {
      // The caller has been told that the call did not run.
      if (progress.signal.aborted) return { status: 'canceled' };
      progress.setStatus(undefined);
      return withPageAutomation(driver, (access) => work({ ...job, access: withSchemeChecks(access, policy, page) }));
    })
    .finally(() => memory.reading && readings.set(page, memory.reading.text));
}

function memoryOf(news: ChangeTracker, page: Page): Memory {
  const memory = memories.get(news)?.page === page ? (memories.get(news) as Memory) : { page };
  memories.set(news, memory);
  return memory;
}

function inTurn(page: Page, signal: AbortSignal, work: () => Promise<Outcome>): Promise<Outcome> {
  const earlier = queues.get(page);
  const turn = runUnlessAborted(signal, () => earlier).then(() =>
    signal.aborted ? { status: 'canceled' as const } : work(),
  );
  queues.set(
    page,
    allIgnoringErrors([earlier, turn]).then(() => {}),
  );
  return runUnlessCanceled(signal, () => turn);
}
