// A tab has one mouse and one focus, so the calls that pagewire runs in it are queued, and run one at a time.

import { runUnlessCanceled } from '../../core/outcome.js';
import type { Page } from '../../core/page.js';
import type { Outcome } from '../../core/tool.js';
import type { PageAccessNeed } from '../../hub/built-in-rule.js';
import { allIgnoringErrors } from '../../util/ignore.js';
import { runUnlessAborted } from '../../util/waiting.js';
import { noPageAccessError, type TabContext, type ToolContext } from '../context.js';
import { withTypedSecrets } from '../network/typed-secrets.js';
import { withSchemeChecks } from './scheme-checks.js';

/** Work that needs a tab to itself. */
export interface TabTask {
  needs: PageAccessNeed;
  needsDebug?: boolean;
  /** Runs when the task reaches the front of the queue. It throws if earlier calls have changed too much. */
  recheck?(): void;
  run(context: TabContext): Promise<Outcome>;
}

/** For each tab, resolves when the last task in its queue has ended. */
const queueEnds = new WeakMap<Page, Promise<unknown>>();
const latestSnapshots = new WeakMap<Page, string>();

/** The latest snapshot that any client was given of a tab. It tells the person and the log what a reference stands for. */
export function latestSnapshotText(page: Page): string {
  return latestSnapshots.get(page) ?? '';
}

/** Runs a task in `context.page` once the earlier ones have ended. It settles as `canceled` as soon as its signal aborts. */
export function runInTab(context: ToolContext, task: TabTask): Promise<Outcome> {
  const { page, progress } = context;
  const { signal } = progress;
  progress.setStatus({ waitsFor: 'an earlier call in its tab' });
  const earlier = queueEnds.get(page);
  const running = runUnlessAborted(signal, () => earlier).then(() =>
    signal.aborted ? { status: 'canceled' as const } : runTask(context, task),
  );
  queueEnds.set(
    page,
    allIgnoringErrors([earlier, running]).then(() => {}),
  );
  return runUnlessCanceled(signal, () => running);
}

async function runTask(context: ToolContext, { needs, needsDebug, recheck, run }: TabTask): Promise<Outcome> {
  const { hub, session, page } = context;
  const { policy } = hub;
  const { withPageAutomation } = await import('./with-automation.js');
  recheck?.();
  // This throws if the tab has closed, or has left the allowed sites.
  hub.page(page.id);
  if (!page.withDriver) throw noPageAccessError(page);
  // The site rules are taken from the hub, so that they also hold for a task whose progress was made outside a call.
  const permissions = {
    ...context.progress.permissions,
    urls: policy,
    maySubmitForm: policy.submitForms,
    mayAct: needs === 'act',
    mayDebug: needsDebug,
  };
  const progress = { ...context.progress, permissions };
  const memory = session.memoryOf(page);
  progress.setStatus({ waitsFor: 'its tab, which is busy or in use by another agent' });
  return page
    .withDriver(progress, async (driver) => {
      // The caller has been told that the call did not run.
      if (progress.signal.aborted) return { status: 'canceled' };
      progress.setStatus(undefined);
      return withPageAutomation(driver, (automation) =>
        run({
          ...context,
          progress,
          memory,
          automation: withTypedSecrets(withSchemeChecks(automation, policy, page), hub),
        }),
      );
    })
    .finally(() => {
      const texts = new Set([memory.reading?.snapshot.text, memory.snapshot?.text].filter(Boolean));
      if (texts.size) latestSnapshots.set(page, [...texts].join('\n'));
    });
}
