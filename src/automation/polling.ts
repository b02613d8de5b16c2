// Asking a page what has become of an input.

import { MAX_TARGET_WAIT_MS } from '../core/step.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import { sleep } from '../util/waiting.js';
import type { AutomationContext } from './context.js';

export const POLL_INTERVAL_MS = 50;

export async function pollUntil(
  context: AutomationContext,
  ms: number,
  holds: () => Promise<boolean>,
): Promise<boolean> {
  for (const giveUpAt = performance.now() + ms; ; ) {
    const began = performance.now();
    if (await holds()) return true;
    if (began >= giveUpAt) return false;
    await context.waitForAnswer(() => sleep(Math.max(POLL_INTERVAL_MS, performance.now() - began)));
  }
}

/** A page that has left on a step's input has taken it. */
export function askUnlessNavigated<Value>(
  { tab }: AutomationContext,
  ask: () => Promise<Value>,
): Promise<Value | undefined> {
  return tab.errand.navigatingFrameId
    ? Promise.resolve(undefined)
    : withTimeout(MAX_TARGET_WAIT_MS, ask()).catch(ignore());
}
