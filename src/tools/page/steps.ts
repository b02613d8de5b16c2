// Runs steps or a navigation, waits for the page to settle, and words what changed.
import { type NavigationDestination, StepFailure, StepNotRun } from '../../core/automation.js';
import { PagewireError } from '../../core/errors.js';
import type { Step } from '../../core/step.js';
import type { Outcome } from '../../core/tool.js';
import { baselineBeforeCall, baselineBeforeOpen, waitUntilSettled } from '../../hub/settling.js';
import { errorMessage } from '../../util/error-message.js';
import { truncate } from '../../util/text.js';
import { requireAutomation, type TabContext } from '../context.js';
import { findStepSyntaxError } from '../saved/recipe/step-syntax.js';
import { takeNewConsoleErrors } from './console.js';
import { describeSnapshotChanges, takeSnapshot } from './snapshots.js';
import { type SparseSteps, stepLabel, stepSummary } from './step-summary.js';

const MAX_FAILURE_LENGTH = 3000;
const MAX_STEP_NOTES = 5;

/**
 * Throws if any step is malformed. It runs before the first step, so that a slip in the last does not leave a task half
 * done.
 */
export function assertValidSteps(steps: readonly Step[]): void {
  for (const [index, step] of steps.entries()) {
    const error = findStepSyntaxError(step);
    if (error) throw new PagewireError('invalid_input', `No step was run: step ${index + 1} (${step.do}) ${error}`);
  }
}

/** How the steps of a saved tool are run otherwise than those of `webmcp_act`. */
export interface RunStepsOptions {
  /** What to say when a step can't be done. */
  repairHint?: string;
  /** The call fails if a request that a step caused fails, or if an event handler that it triggered throws. */
  failsOnStepErrors?: boolean;
}

/** Runs steps in order until one fails, waiting for the page after each, and answers with what changed. */
export async function runSteps(
  context: TabContext,
  steps: SparseSteps,
  { repairHint, failsOnStepErrors }: RunStepsOptions = {},
): Promise<Outcome> {
  const { hub, page, memory } = context;
  const { signal } = context.progress;
  const { registry } = hub;
  const doStep = context.automation.act;
  const { lastPageId } = registry;
  context.progress.setStatus({ waitsFor: 'its page to answer' });
  if (!memory.snapshot || memory.snapshot.document !== registry.documentOf(page)) await takeSnapshot(context);
  if (memory.consolePosition === undefined) await takeNewConsoleErrors(context);

  const notes: string[] = [];
  let failure: string | undefined;
  await page.refresh?.();
  for (const [index, step] of steps.entries()) {
    if (!step) continue;
    const frame = registry.topFrame(page);
    const before = baselineBeforeCall(registry, { page, frame });
    let lacksWebMcp: boolean | undefined;
    // A step that began after this could not be part of the answer, which has been given.
    signal.throwIfAborted();
    const doubt = step.do === 'wait' ? '' : ', which may or may not have taken effect';
    context.progress.setStatus({
      stage: `during step ${stepLabel(steps, index)}${doubt}. ${stepSummary(steps, index, index + 1)}`.trim(),
    });
    try {
      const report = await doStep(
        { ...step, target: step.target?.trim() || undefined },
        steps.slice(index + 1).find(Boolean),
      );
      ({ lacksWebMcp } = report);
      if (report.typedNoSecret) context.publicSteps.add(index);
      notes.push(...(report.notes ?? []).map((note) => `Step ${index + 1}: ${truncate(note, 400)}`));
    } catch (cause) {
      signal.throwIfAborted();
      failure = describeStepFailure(steps, index, cause);
      // Nothing more can be learned of a page that does not answer.
      if (!(cause instanceof StepFailure)) return { status: 'error', errorText: failure };
    }
    const ending = failure ?? stepSummary(steps, index + 1, index + 1);
    context.progress.setStatus({
      stage: `after step ${stepLabel(steps, index)}, while pagewire waited for the page. ${ending}`,
    });
    await page.refresh?.();
    const arrival = { ...before, frame: undefined, isToolless: lacksWebMcp && !before.tools.length };
    await waitUntilSettled(registry, page, frame === registry.topFrame(page) ? before : arrival, signal);
    const isLast = !failure && !steps.slice(index + 1).some(Boolean);
    const { failures = [], unanswered = [] } =
      (failsOnStepErrors && (await context.automation.stepErrors?.(isLast))) || {};
    if (failure) notes.unshift(...failures, ...(repairHint && !failures.length ? [repairHint] : []));
    else if (failures.length) failure = describePageErrors(steps, index, failures);
    if (failure || isLast)
      notes.unshift(
        ...unanswered.map((request) => `The request ${request} has no answer, so its effect is not known.`),
      );
    if (failure) break;
  }

  const opened = hub.pages().findLast(({ id, openerId }) => id > lastPageId && openerId === page.id);
  if (opened)
    notes.unshift(
      `It opened page ${opened.id} in a new tab, which is now the default page. What follows is of page ${page.id}.`,
    );
  // A client can't mend a step from the changes to a page that it has never read.
  if (failure && !context.session.shown?.hasRead(page, registry.documentOf(page))) memory.snapshot = undefined;
  const count = steps.filter(Boolean).length;
  const lead = failure ?? (count > 1 ? `All ${count} steps are done.` : 'Done.');
  const leftOut = notes.splice(MAX_STEP_NOTES).length;
  if (leftOut) notes.push(`${leftOut} more notes are left out. Read the page to see what the later steps did.`);
  const text = [[lead, ...notes].join('\n'), await describePageAfterAction(context)].join('\n\n');
  return failure ? { status: 'error', errorText: text } : { status: 'completed', output: text };
}

function describeStepFailure(steps: SparseSteps, index: number, cause: unknown): string {
  const isCertain = cause instanceof StepFailure || (cause instanceof PagewireError && cause.code === 'denied');
  const failed = isCertain ? 'failed' : 'was broken off, and may or may not have taken effect';
  const verdict = cause instanceof StepNotRun ? 'was not run' : failed;
  const lead = `Step ${stepLabel(steps, index)} ${verdict}. ${truncate(errorMessage(cause), MAX_FAILURE_LENGTH)}`;
  return `${lead}\n${stepSummary(steps, index, index + 1)}`.trim();
}

function describePageErrors(steps: SparseSteps, index: number, failures: string[]): string {
  const lead = `The tool failed after step ${stepLabel(steps, index)}. ${failures.join(' ')}`;
  return `${lead}\n${stepSummary(steps, index + 1, index + 1)} Check what has taken effect before you repeat any step.`;
}

/** Navigates the tab, and waits until the new page is ready. The client's next answer shows that page whole. */
export async function navigateAndSettle(context: TabContext, to: NavigationDestination): Promise<void> {
  const { hub, page } = context;
  const { signal } = context.progress;
  const before = baselineBeforeOpen(hub.registry);
  await requireAutomation(context, 'navigate')(to);
  await waitUntilSettled(hub.registry, page, before, signal);
  context.memory.snapshot = undefined;
  context.session.shown?.markRead(page);
}

/**
 * The end of an action's answer: new console errors, and what changed in the page. It says so, and does not throw, if
 * the page can't be read, because the action has happened all the same.
 */
export async function describePageAfterAction(context: TabContext): Promise<string> {
  if (!context.hub.registry.has(context.page)) return 'The tab has closed.';
  // The call's notes say why the page does not answer.
  if (context.page.activity?.(0)?.isSilent) return "The page can't be shown yet.";
  try {
    const [changes, errors] = [await describeSnapshotChanges(context), await takeNewConsoleErrors(context)];
    return [errors, changes].filter(Boolean).join('\n\n');
  } catch (cause) {
    context.progress.signal.throwIfAborted();
    return context.hub.registry.has(context.page)
      ? `The page can't be shown. ${errorMessage(cause)}`
      : 'The tab has closed.';
  }
}
