// Waits for the navigation that a step has begun.
import type { StepReport } from '../../core/automation.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { AutomationContext } from '../context.js';

/** How long a new document gets to say what it is like. That includes injecting the script, which the answer needs anyway. */
const FIRST_ANSWER_MS = 1000;

/**
 * Resolves once the frame that the step works in has loaded, if it has begun to navigate, and throws if that timed out.
 * For a new top document, it gives what the hub's wait can be shortened by.
 */
export async function finishNavigation(context: AutomationContext): Promise<StepReport | undefined> {
  const { lifecycle, topFrameId, callInjected } = context.driver;
  const frameId = lifecycle?.navigatingFrameId();
  if (frameId) await lifecycle?.waitForLoad(frameId);
  lifecycle?.forgetNavigatingFrame();
  const timeout = lifecycle?.takeNavigationTimeout();
  if (timeout) throw timeout;
  if (frameId !== topFrameId) return undefined;
  const ask = async (): Promise<boolean[]> => {
    const frame = context.mainFrame();
    return Promise.all([callInjected(frame, 'lacksWebMcp'), callInjected(frame, 'isStatic')]);
  };
  const [lacksWebMcp, isStatic] = (await withTimeout(FIRST_ANSWER_MS, ask()).catch(ignore())) ?? [];
  return { lacksWebMcp, isStatic };
}
