// Tapping an element on an emulated touch screen.
import type { Point } from '../../core/actionability.js';
import type { DriverFrame } from '../../core/driver-frame.js';
import type { ClickResult } from '../../core/pointer-script.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import { sleep } from '../../util/waiting.js';
import type { AutomationContext } from '../context.js';
import type { ElementHandle } from '../locators/locator.js';

/** How long the click of a tap is waited for. The browser may hold it back, to see whether a second tap follows. */
const MAX_CLICK_DELAY_MS = 1500;
/** The browser takes two taps within this time and distance for a double tap. The distance allows for a scaled page. */
const DOUBLE_TAP = { ms: 450, px: 100 };

const lastTaps = new WeakMap<DriverFrame, Point & { at: number }>();

/** Taps at `point`. The page gets the events only if they reach the target. Gives nothing if the document has gone. */
export async function sendGuardedTap(
  context: AutomationContext,
  { frame, id }: ElementHandle,
  point: Point,
): Promise<ClickResult | undefined> {
  const { driver } = context;
  const last = lastTaps.get(frame);
  if (last && Math.hypot(last.x - point.x, last.y - point.y) < DOUBLE_TAP.px)
    await sleep(Math.max(last.at + DOUBLE_TAP.ms - performance.now(), 0));
  const clickResult = driver.callInjected(frame, 'guardClick', id, true).catch(ignore());
  try {
    // The reply shows that the guard is on.
    await context.call(frame, 'wasPressed');
    await context.waitForAnswer(async () => context.input.tap?.(point));
    lastTaps.set(frame, { ...point, at: performance.now() });
    await withTimeout(MAX_CLICK_DELAY_MS, clickResult);
  } finally {
    void driver.callInjected(frame, 'endClickGuard').catch(ignore());
  }
  return context.waitForAnswer(() => clickResult);
}
