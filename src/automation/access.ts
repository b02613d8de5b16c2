import { type Access, StepFailure, StepNotRun, type StepReport } from '../core/access.js';
import { PagewireError } from '../core/errors.js';
import type { Progress } from '../core/progress.js';
import type { Outcome } from '../core/tool.js';
import { CdpError } from '../drivers/cdp/connection.js';
import type { CustomToolTabLease } from '../tools/custom/helpers/context.js';
import { ignore } from '../util/ignore.js';
import { readConsole } from './console.js';
import { Fence, type Objection } from './fence.js';
import { Hands } from './hands.js';
import { MOVE_OF } from './moves.js';
import { navigate, resendObjection, siteObjection } from './navigate.js';
import { screenshot } from './screenshot.js';
import { StepEffects } from './step-effects.js';
import type { TabParts } from './tab-parts.js';
import { identify } from './targets.js';
import { View } from './view.js';

/** Lends a tab to one call of page access, and leaves nothing of it behind. */
export async function withAccess(
  tab: TabParts,
  progress: Progress,
  work: (access: Access) => Promise<Outcome>,
): Promise<Outcome> {
  const view = new View(tab, progress);
  const effects = new StepEffects(view);
  const hands = new Hands(view, (frame) => effects.beforeInput(frame));
  let fence: Fence | undefined;
  /** Set during a reload. The fence is raised once for the whole call, perhaps before that. */
  let reloadObjection: Objection | undefined;
  let toolCall: Promise<CustomToolTabLease> | undefined;

  async function raiseFence(): Promise<void> {
    if (fence || !(progress.permissions.allowsUrl || reloadObjection)) return;
    const objection: Objection = (request) =>
      progress.permissions.allowsUrl?.(request.url) === false
        ? siteObjection(request.url, progress)
        : reloadObjection?.(request);
    fence = new Fence(tab, objection);
    const { raised } = fence;
    await view.answerTo(() => raised);
  }

  const access: Access = {
    read: () => view.read(),
    async act(step, next) {
      // Without this, a step that could give no input would be reported as one that may have taken effect.
      if (step.do !== 'wait' && !tab.frames.get(tab.id))
        throw new StepNotRun(tab.isBorrowed ? 'The extension has lost the tab.' : 'The tab has crashed or closed.');
      await raiseFence();
      const doStep = (): Promise<StepReport> => effects.run(step, () => hands.do(MOVE_OF[step.do], step, next));
      const report = await (fence?.around(doStep) ?? doStep());
      const [refusal] = fence?.refusals.splice(0) ?? [];
      if (refusal) throw new StepFailure(refusal);
      return report;
    },
    stepErrors: (isLast) => effects.errors(isLast),
    identify: (target, options) => identify(view, target, options?.onlyInRow),
    async navigate(to) {
      reloadObjection = to === 'reload' ? resendObjection(view) : undefined;
      try {
        await raiseFence();
        await navigate(view, to, () => Boolean(fence?.isDeciding));
      } catch (error) {
        const [refusal] = fence?.refusals.splice(0) ?? [];
        throw refusal ? new PagewireError('denied', refusal) : error;
      } finally {
        reloadObjection = undefined;
      }
    },
    screenshot: (type) => screenshot(view, type),
    console: (isWanted) => readConsole(view, isWanted),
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
    await hands.end();
    fence?.lower();
    tab.errand.progress.notes.push(...(fence?.refusals.slice(0, 1) ?? []));
  }
}
