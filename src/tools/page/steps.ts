// Runs steps or a navigation, waits for the page to settle, and words what changed.
import { type NavigationDestination, StepFailure, StepNotRun, type StepReport } from '../../core/automation.js';
import { PagewireError } from '../../core/errors.js';
import type { Step } from '../../core/step.js';
import type { StepObservations } from '../../core/step-effects.js';
import type { Outcome } from '../../core/tool.js';
import { baselineBeforeCall, baselineBeforeOpen, type SettleBaseline, waitUntilSettled } from '../../hub/settling.js';
import { waitAfterStep } from '../../hub/step-settling.js';
import { errorMessage } from '../../util/error-message.js';
import { ignore } from '../../util/ignore.js';
import { truncate } from '../../util/text.js';
import { requireAutomation, type TabContext } from '../context.js';
import { findStepSyntaxError } from '../saved/recipe/step-syntax.js';
import { takeNewConsoleErrors } from './console.js';
import { describePopUp } from './pop-up-reading.js';
import { type ChangeOptions, type ChangeReport, describeSnapshotChanges, takeSnapshot } from './snapshots.js';
import {
  describeNoChangeYet,
  describePassedMessages,
  describeUnfinishedWork,
  hasOpenRequests,
} from './step-observations.js';
import { describeStepsDone, type SparseSteps, stepLabel, stepSummary } from './step-summary.js';

const MAX_FAILURE_LENGTH = 3000;
const MAX_STEP_NOTES = 5;
/** Waits that add up to this count as the reason why a call runs out of time. */
const LONG_WAITS_MS = 2000;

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

/** What a call's steps have come to. */
interface StepRun {
  notes: string[];
  /** The text that steps give as their result, such as collected rows. */
  outputs: string[];
  failure?: string;
  /** The page gives no answer, so nothing more can be learned of it. */
  isBrokenOff?: boolean;
  observations?: StepObservations;
  /** A saved tool's writes that have no response. */
  unanswered: string[];
}

/** Runs steps in order until one fails, waiting for the page after each, and answers with what changed. */
export async function runSteps(
  context: TabContext,
  given: SparseSteps,
  options: RunStepsOptions = {},
): Promise<Outcome> {
  // Optional steps that are passed over are marked in this copy.
  const steps = [...given];
  return describeRun(context, async () => {
    const run = await runEachStep(context, steps, options);
    return { ...run, lead: describeStepsDone(steps) };
  });
}

/** Runs an action that is no step, such as a script, and then waits and answers as after a step. Its `lead` comes first. */
export function runAction(
  context: TabContext,
  act: () => Promise<{ lead: string; report: StepReport }>,
): Promise<Outcome> {
  const { page, hub } = context;
  return describeRun(context, async () => {
    const before = baselineBeforeCall(hub.registry, { page, frame: hub.registry.topFrame(page) });
    const { lead, report } = await act();
    const run: StepRun = { notes: [...(report.notes ?? [])], outputs: [], unanswered: [] };
    await waitForPage(context, before, report, run);
    return { ...run, lead };
  });
}

/** Answers with what `act` has changed. Its `lead` begins the answer unless it has a failure. */
async function describeRun(context: TabContext, act: () => Promise<StepRun & { lead: string }>): Promise<Outcome> {
  const { hub, page, memory } = context;
  const { registry } = hub;
  const { lastPageId } = registry;
  context.progress.setStatus({ waitsFor: 'its page to answer' });
  if (!memory.snapshot || memory.snapshot.document !== registry.documentOf(page)) await takeSnapshot(context);
  if (memory.consolePosition === undefined) await takeNewConsoleErrors(context, { skipsSourceMaps: true });
  await page.refresh?.();
  const { lead, notes, outputs, failure, isBrokenOff, observations, unanswered } = await act();
  if (isBrokenOff) return { status: 'error', errorText: [failure, ...outputs].join('\n\n') };

  const opened = hub.pages().findLast(({ id, openerId }) => id > lastPageId && openerId === page.id);
  if (opened)
    notes.unshift(
      `It opened page ${opened.id} in a new tab, which is now the default page. What follows first is of page ${page.id}.`,
    );
  // A client can't mend a step from the changes to a page that it has never read.
  if (failure && !context.session.shown?.hasRead(page, registry.documentOf(page))) memory.snapshot = undefined;
  const leftOut = notes.splice(MAX_STEP_NOTES).length;
  if (leftOut) notes.push(`${leftOut} more notes are left out. Read the page to see what the later steps did.`);
  // Work is listed before the page is read and messages after, so that nothing which ends in between is lost.
  const unfinished = observations?.unfinishedWork();
  const { text: changes, shown = '' } = await reportPageAfterAction(context, {
    noChange: describeNoChangeYet(unfinished),
    isBrief: outputs.length > 0,
  });
  // A page may show one message in two regions, of which only one has let go of it.
  const passed = ((await observations?.passedMessages()) ?? []).filter(({ text }) => !hasMessage(shown, text));
  const sections = [
    [failure ?? lead, ...describeUnfinishedWork(unfinished, unanswered), ...notes].join('\n'),
    ...outputs,
    describePassedMessages(passed),
    changes,
    opened && (await describePopUp(context, opened)),
  ];
  const text = sections.filter(Boolean).join('\n\n');
  return failure ? { status: 'error', errorText: text } : { status: 'completed', output: text };
}

async function runEachStep(
  context: TabContext,
  steps: SparseSteps[number][],
  { repairHint, failsOnStepErrors }: RunStepsOptions,
): Promise<StepRun> {
  const { hub, page, progress, automation } = context;
  const { registry } = hub;
  const run: StepRun = { notes: [], outputs: [], unanswered: [] };
  let waitedMs = 0;
  let before: SettleBaseline | undefined;
  for (const [index, step] of steps.entries()) {
    if (!step) continue;
    const next = steps.slice(index + 1).find(Boolean);
    before ??= baselineBeforeCall(registry, { page, frame: registry.topFrame(page) });
    const report = await runOneStep(context, steps, index, run);
    if (run.isBrokenOff) break;
    if (report.isPassedOver) steps[index] = { ...step, isPassedOver: true };
    const ending = run.failure ?? stepSummary(steps, index + 1, index + 1);
    progress.setStatus({
      stage: `after step ${stepLabel(steps, index)}, while pagewire waited for the page. ${ending}`,
    });
    if (!report.sharesWait || registry.topFrame(page) !== before.frame) {
      const began = performance.now();
      await waitForPage(context, before, report, run);
      waitedMs += performance.now() - began;
      before = undefined;
    }
    const { failures = [], unanswered = [] } =
      (failsOnStepErrors && (await automation.stepErrors?.(!run.failure && !next))) || {};
    run.unanswered = unanswered;
    if (run.failure) run.notes.unshift(...failures, ...(repairHint && !failures.length ? [repairHint] : []));
    else if (failures.length) run.failure = describePageErrors(steps, index, failures);
    else if (
      next &&
      run.observations?.isOutOfTime() &&
      (waitedMs > LONG_WAITS_MS || hasOpenRequests(run.observations?.unfinishedWork()))
    )
      run.failure = describeLackOfTime(steps, index);
    if (run.failure) break;
  }
  return run;
}

/** Runs one step, and adds what it reports, or its failure, to `run`. */
async function runOneStep(context: TabContext, steps: SparseSteps, index: number, run: StepRun): Promise<StepReport> {
  const { progress, automation } = context;
  const step = steps[index] as Step;
  // A step that began after this could not be part of the answer, which has been given.
  progress.signal.throwIfAborted();
  const doubt = step.do === 'wait' ? '' : ', which may or may not have taken effect';
  progress.setStatus({
    stage: `during step ${stepLabel(steps, index)}${doubt}. ${stepSummary(steps, index, index + 1)}`.trim(),
  });
  try {
    const next = steps.slice(index + 1).find(Boolean);
    const report = await automation.act({ ...step, target: step.target?.trim() || undefined }, next);
    if (report.typedNoSecret) context.publicSteps.add(index);
    run.notes.push(...(report.notes ?? []).map((note) => `Step ${index + 1}: ${truncate(note, 400)}`));
    if (report.output) run.outputs.push(report.output);
    return report;
  } catch (cause) {
    progress.signal.throwIfAborted();
    run.failure = describeStepFailure(steps, index, cause);
    run.isBrokenOff = !(cause instanceof StepFailure);
    return {};
  }
}

/** Waits until the page is still, and again after any further work that the step has started meanwhile. */
async function waitForPage(
  { hub, page, progress, automation }: TabContext,
  before: SettleBaseline,
  report: StepReport,
  run: StepRun,
): Promise<void> {
  // This fails where a step has led to a scheme that may not be read, which the answer says in its own place.
  run.observations ??= (await automation.stepErrors?.(false).catch(ignore()))?.observations;
  for (let evidence = report; ; evidence = {}) {
    await page.refresh?.();
    await waitAfterStep(hub.registry, page, before, evidence, progress.signal);
    if (!(await run.observations?.waitForWork())) return;
  }
}

function describeLackOfTime(steps: SparseSteps, index: number): string {
  const cause = `Waiting for the page has used up nearly all of the call's time, so the steps were stopped after step ${stepLabel(steps, index)}.`;
  return `${cause}\n${stepSummary(steps, index + 1, index + 1)} Send the rest in another call.`;
}

/** Whether these lines of a snapshot have the message, as a line of its own or as a control's name. */
function hasMessage(lines: string, message: string): boolean {
  return lines.split('\n').some((line) => line === message || line.includes(` ${JSON.stringify(message)}]`));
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
  return (await reportPageAfterAction(context)).text;
}

async function reportPageAfterAction(context: TabContext, options?: ChangeOptions): Promise<ChangeReport> {
  const { hub, page } = context;
  const closed = { text: 'The tab has closed.' };
  if (!hub.registry.has(page)) return closed;
  // The call's notes say why the page does not answer.
  if (page.activity?.(0)?.isSilent) return { text: "The page can't be shown yet." };
  try {
    const [changes, errors] = [await describeSnapshotChanges(context, options), await takeNewConsoleErrors(context)];
    return { ...changes, text: [errors, changes.text].filter(Boolean).join('\n\n') };
  } catch (cause) {
    context.progress.signal.throwIfAborted();
    return hub.registry.has(page) ? { text: `The page can't be shown. ${errorMessage(cause)}` } : closed;
  }
}
