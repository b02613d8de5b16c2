import { type Automation, StepFailure, StepNotRun, type StepReport } from '../core/automation.js';
import { PagewireError } from '../core/errors.js';
import type { Progress } from '../core/progress.js';
import type { Outcome } from '../core/tool.js';
import { allowsSite, restrictsSites } from '../core/url-policy.js';
import { CdpError } from '../drivers/cdp/connection.js';
import type { CdpTabHandle } from '../drivers/cdp/tab-handle.js';
import type { CustomToolTabLease } from '../tools/custom/helpers/context.js';
import { ignore } from '../util/ignore.js';
import { ActionRunner } from './actions/action-runner.js';
import { STEP_ACTIONS } from './actions/steps.js';
import { readConsole } from './console.js';
import { AutomationContext } from './context.js';
import { StepEffects } from './effects/step-effects.js';
import { identifyTarget } from './locators/locator.js';
import { createResendCheck, navigate, siteRefusal } from './navigation/navigate.js';
import { type NavigationCheck, NavigationGuard } from './navigation/navigation-guard.js';
import { takeScreenshot } from './screenshot.js';

/** Lends a tab to one call of page access, and leaves nothing of it behind. */
export async function withAutomation(
  tab: CdpTabHandle,
  progress: Progress,
  work: (access: Automation) => Promise<Outcome>,
): Promise<Outcome> {
  const context = new AutomationContext(tab, progress);
  const effects = new StepEffects(context);
  const runner = new ActionRunner(context, (frame) => effects.beforeInput(frame));
  let fence: NavigationGuard | undefined;
  /** Set during a reload. The fence is raised once for the whole call, perhaps before that. */
  let reloadObjection: NavigationCheck | undefined;
  let toolCall: Promise<CustomToolTabLease> | undefined;

  async function raiseFence(): Promise<void> {
    if (fence || !(restrictsSites(progress.permissions.urls) || reloadObjection)) return;
    const objection: NavigationCheck = (request) =>
      !allowsSite(progress.permissions.urls, request.url)
        ? siteRefusal(request.url, progress)
        : reloadObjection?.(request);
    fence = new NavigationGuard(tab, objection);
    const { ready } = fence;
    await context.waitForAnswer(() => ready);
  }

  const access: Automation = {
    read: () => context.read(),
    async act(step, next) {
      // Without this, a step that could give no input would be reported as one that may have taken effect.
      if (step.do !== 'wait' && !tab.frames.get(tab.id))
        throw new StepNotRun(tab.isBorrowed ? 'The extension has lost the tab.' : 'The tab has crashed or closed.');
      await raiseFence();
      const doStep = (): Promise<StepReport> =>
        effects.run(step, () => runner.runStep(STEP_ACTIONS[step.do], step, next));
      const report = await (fence?.runGuarded(doStep) ?? doStep());
      const [refusal] = fence?.refusals.splice(0) ?? [];
      if (refusal) throw new StepFailure(refusal);
      return report;
    },
    stepErrors: (isLast) => effects.errors(isLast),
    identify: (target, options) => identifyTarget(context, target, options?.onlyInRow),
    async navigate(to) {
      reloadObjection = to === 'reload' ? createResendCheck(context) : undefined;
      try {
        await raiseFence();
        await navigate(context, to, () => Boolean(fence?.isDeciding));
      } catch (error) {
        const [refusal] = fence?.refusals.splice(0) ?? [];
        throw refusal ? new PagewireError('denied', refusal) : error;
      } finally {
        reloadObjection = undefined;
      }
    },
    screenshot: (type) => takeScreenshot(context, type),
    console: (isWanted) => readConsole(context, isWanted),
    controls() {
      toolCall ??= import('../tools/custom/helpers/context.js').then(({ createCustomToolContext: controlsOf }) =>
        controlsOf(tab, progress),
      );
      return toolCall;
    },
  };

  if (progress.permissions.mayAct) tab.foreground.keep();
  try {
    return await work(access);
  } catch (error) {
    if (progress.signal.aborted) return { status: 'canceled' };
    throw error instanceof CdpError ? new PagewireError('unavailable', `${error.message}. Try again.`) : error;
  } finally {
    await toolCall?.then((controls) => controls.end()).catch(ignore());
    effects.end();
    await runner.end();
    fence?.dispose();
    tab.errand.progress.notes.push(...(fence?.refusals.slice(0, 1) ?? []));
  }
}
