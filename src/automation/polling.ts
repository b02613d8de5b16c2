// Asking a page what has become of an input.

import { MAX_TARGET_WAIT_MS } from '../core/step.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import { sleep } from '../util/waiting.js';
import type { AutomationContext } from './context.js';

/** The shortest pause between two checks of a page. */
export const POLL_INTERVAL_MS = 50;
/** How long an answer after a step is waited for. A document that is navigating away gives none that it has not sent already. */
export const LEAVING_DOCUMENT_MS = 200;

/**
 * Checks a condition until it holds or `ms` have passed, and returns whether it held. A slow check is followed by as
 * long a pause, up to `maxPauseMs`.
 */
export async function pollUntil(
  context: AutomationContext,
  ms: number,
  holds: () => Promise<boolean>,
  maxPauseMs = Infinity,
): Promise<boolean> {
  for (const giveUpAt = performance.now() + ms; ; ) {
    const began = performance.now();
    if (await holds()) return true;
    if (began >= giveUpAt) return false;
    const pauseMs = Math.max(POLL_INTERVAL_MS, Math.min(performance.now() - began, maxPauseMs));
    await context.waitForAnswer(() => sleep(pauseMs));
  }
}

/** Asks a document about an input's effect. Gives nothing if it has begun to navigate or does not answer: it took the input. */
export function askUnlessNavigated<Value>(
  { driver }: AutomationContext,
  ask: () => Promise<Value>,
): Promise<Value | undefined> {
  return driver.lifecycle?.navigatingFrameId()
    ? Promise.resolve(undefined)
    : withTimeout(MAX_TARGET_WAIT_MS, ask()).catch(ignore());
}
