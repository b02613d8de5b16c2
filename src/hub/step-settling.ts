// The wait for a page after a step. The engine has waited for the step's own requests by then.
import type { StepReport } from '../core/automation.js';
import type { Frame } from '../core/frame.js';
import type { Page } from '../core/page.js';
import type { PageRegistry } from './page-registry.js';
import { hasSiteShownTools, type SettleBaseline, type StepEvidence, waitUntilSettled } from './settling.js';

/** The top documents that were still changing when their latest wait ended, as with a ticker or an animation. */
const restless = new WeakSet<Frame>();

/** Resolves when the page has settled after a step. Tools are waited for only where there is a sign of any. */
export async function waitAfterStep(
  registry: PageRegistry,
  page: Page,
  before: SettleBaseline,
  { lacksWebMcp, isStatic }: StepReport,
  signal: AbortSignal,
): Promise<void> {
  const frame = registry.topFrame(page);
  const hasArrived = frame !== before.frame;
  const hasNoSign = !before.tools.length && (!hasArrived || lacksWebMcp);
  const toolless = hasSiteShownTools(registry, page) ? hasArrived && 'page' : 'site';
  const step: StepEvidence = {
    toolless: (hasNoSign && toolless) || undefined,
    isStatic,
    isRestless: frame && restless.has(frame),
  };
  const isStill = await waitUntilSettled(
    registry,
    page,
    { ...before, frame: hasArrived ? undefined : frame, step },
    signal,
  );
  if (frame) restless[isStill ? 'delete' : 'add'](frame);
}
