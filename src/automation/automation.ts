// The engine's entry: it makes the operations of one call out of a `PageDriver`.
import {
  type Automation,
  type NavigationDestination,
  StepFailure,
  StepNotRun,
  type StepReport,
} from '../core/automation.js';
import { PagewireError } from '../core/errors.js';
import { DriverError, type NavigationDriver, type PageDriver } from '../core/page-driver.js';
import type { Step } from '../core/step.js';
import type { Outcome } from '../core/tool.js';
import { allowsSite, restrictsSites } from '../core/url-policy.js';
import { ActionRunner } from './actions/action-runner.js';
import { actionFor } from './actions/steps.js';
import { readConsole } from './console.js';
import { AutomationContext } from './context.js';
import { PromptAnswers } from './dialogs/prompt-answers.js';
import { StepEffects } from './effects/step-effects.js';
import { createEmulationAutomation } from './emulation.js';
import { createEvaluationAutomation } from './evaluation.js';
import { identifyTarget } from './locators/locator.js';
import { createMocksAutomation } from './mocks.js';
import { createResendCheck, navigate, siteRefusal } from './navigation/navigate.js';
import { type NavigationCheck, NavigationGuard } from './navigation/navigation-guard.js';
import { createRequestLogAutomation } from './request-log.js';
import { takeScreenshot } from './screenshot.js';
import { takeSnapshot } from './snapshot.js';

/** A script's effects are tracked as those of a key are, which has no target either. */
const SCRIPT_AS_STEP: Step = { do: 'press' };

/** Runs one call's `work` with the engine on a driver, and then removes all that the call has set up in the page. */
export async function withAutomation(
  driver: PageDriver,
  work: (automation: Automation) => Promise<Outcome>,
): Promise<Outcome> {
  const { progress, input, events, navigation, interception, consoles } = driver;
  const { urls } = progress.permissions;
  const context = new AutomationContext(driver);
  const effects = events && new StepEffects(context, events);
  const promptAnswers = new PromptAnswers(driver, () => effects?.isInputsTask() ?? true);
  let hasFoundTarget = false;
  const runner = new ActionRunner(context, async (frame) => {
    await effects?.beforeInput(frame);
    hasFoundTarget = true;
    promptAnswers.beforeInput();
  });
  let guard: NavigationGuard | undefined;
  /** Set during a reload. The guard is started once for the whole call, perhaps before that. */
  let resendCheck: NavigationCheck | undefined;

  async function startGuardIfNeeded(): Promise<void> {
    if (guard || !interception || !(restrictsSites(urls) || resendCheck)) return;
    guard = new NavigationGuard(driver, interception, (request) =>
      allowsSite(urls, request.url) ? resendCheck?.(request) : siteRefusal(request.url, progress),
    );
    const { ready } = guard;
    await context.waitForAnswer(() => ready);
  }

  async function act(step: Step, next?: Step): Promise<StepReport> {
    if (!input) throw new StepFailure(context.readOnlyReason);
    // Without this, a step that could give no input would be reported as one that may have taken effect.
    if (step.do !== 'wait' && !driver.frame(driver.topFrameId))
      throw new StepNotRun(driver.lostTabMessages?.step ?? 'The tab has crashed or closed.');
    return runGuarded(step, () => runner.runStep(actionFor(step), step, next));
  }

  /** Runs a step under the site rules, and tracks its effects. */
  async function runGuarded(step: Step, doStep: () => Promise<StepReport>): Promise<StepReport> {
    await startGuardIfNeeded();
    hasFoundTarget = false;
    const runStep = (): Promise<StepReport> => promptAnswers.run(step, doStep);
    const runTracked = (): Promise<StepReport> => effects?.run(step, runStep) ?? runStep();
    const report = await (guard?.runGuarded(runTracked) ?? runTracked()).catch(noteBlockedInput);
    const refusal = guard?.takeRefusal();
    if (refusal) throw new StepFailure(refusal);
    return report;
  }

  /** A step whose target was there may have failed because the browser kept its input from the page. */
  function noteBlockedInput(error: unknown): never {
    const note = error instanceof StepFailure && hasFoundTarget && driver.lifecycle?.describePossibleDialog();
    if (note && !progress.notes.includes(note)) progress.notes.push(note);
    throw error;
  }

  async function navigateGuarded(navigation: NavigationDriver, to: NavigationDestination): Promise<void> {
    resendCheck = to === 'reload' ? createResendCheck(driver) : undefined;
    try {
      await startGuardIfNeeded();
      await navigate(context, navigation, to, () => Boolean(guard?.isDeciding));
    } catch (error) {
      const refusal = guard?.takeRefusal();
      throw refusal ? new PagewireError('denied', refusal) : error;
    } finally {
      resendCheck = undefined;
    }
  }

  const automation: Automation = {
    snapshot: (options) => takeSnapshot(context, options),
    act,
    screenshot: (...given) => takeScreenshot(context, ...given),
    ...createRequestLogAutomation(context),
    ...createEvaluationAutomation(context, {
      run: (doStep) => runGuarded(SCRIPT_AS_STEP, doStep),
      prepareForInput: (frame) => runner.prepareForInput(frame),
    }),
    ...createEmulationAutomation(context),
    ...createMocksAutomation(context),
    ...(effects && { stepErrors: (isLast) => effects.errors(isLast) }),
    ...(input && { identify: (target, options) => identifyTarget(context, target, options?.onlyInRow) }),
    ...(consoles && { console: (...given) => readConsole(context, consoles, ...given) }),
    navigate: driver.navigateByHost ?? (navigation && ((to) => navigateGuarded(navigation, to))),
  };

  try {
    return await work(automation);
  } catch (error) {
    if (progress.signal.aborted) return { status: 'canceled' };
    throw error instanceof DriverError ? new PagewireError('unavailable', `${error.message}. Try again.`) : error;
  } finally {
    promptAnswers.end();
    effects?.end();
    await runner.end();
    guard?.dispose();
    const refusal = guard?.takeRefusal();
    if (refusal) progress.notes.push(refusal);
  }
}
