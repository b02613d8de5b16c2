// Moving the mouse onto an element, clicking and scrolling.

import type { ActionabilityError, Point } from '../../core/actionability.js';
import { StepFailure } from '../../core/automation.js';
import type { MouseButton } from '../../core/input-driver.js';
import { DriverError } from '../../core/page-driver.js';
import type { ClickResult, PointerUse } from '../../core/pointer-script.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { AutomationContext } from '../context.js';
import { isActionabilityError } from '../locators/actionability.js';
import { actionabilityFailure, describeElement, type ElementHandle } from '../locators/locator.js';
import { withReferences } from '../references.js';
import { changedMidwayFailure } from './guarded-input.js';
import { sendGuardedTap } from './touch.js';

/** A click as a custom tool asks for it. A press that the page gets is enough, with or without a click event. */
export interface ClickOptions {
  button: MouseButton;
  count: number;
}

/** How many scroll positions are tried for an element that is hidden or covered. */
const SCROLL_ATTEMPTS = 3;
/** An element that moves less than this in one animation frame is at rest. */
const STABLE_DISTANCE_PX = 0.05;
/** How long the button stays down while the page is asked where to release it. One that navigates at the press never says. */
const MAX_HOLD_MS = 1000;
/** Releasing the button here clicks nothing. */
const OUTSIDE: Point = { x: -1, y: -1 };

/** Where to point at the target in the tab's viewport, unless something in its document or in one around it is in the way. */
export async function findPointerPoint(
  context: AutomationContext,
  target: ElementHandle,
  use: PointerUse,
): Promise<Point | ActionabilityError> {
  let point = await context.call(target.frame, 'findPointerPoint', target.id, use, target.point);
  for (let { frame } = target; frame.parentId && !isActionabilityError(point); ) {
    const [child, childPoint, parent] = [frame, point, context.driver.frame(frame.parentId)];
    if (!parent) return { notActionable: 'gone' };
    point = await context.waitForAnswer(() => context.input.mapPointToParent(parent, child, childPoint));
    if (isActionabilityError(point) && point.detail) return { ...point, detail: withReferences(parent, point.detail) };
    frame = parent;
  }
  return point;
}

/** As `findPointerPoint`, but scrolls a target that is hidden or covered. After the first round it tries one position only. */
export async function scrollIntoViewIfNeeded(
  context: AutomationContext,
  target: ElementHandle,
  use: PointerUse,
  round = 0,
): Promise<Point | ActionabilityError> {
  let point = await findPointerPoint(context, target, use);
  for (let attempt = 0; attempt < (round ? 1 : SCROLL_ATTEMPTS); attempt++) {
    if (!isActionabilityError(point) || !/^(hidden|covered|inner-controls)$/.test(point.notActionable) || target.point)
      break;
    await context.call(target.frame, 'scrollIntoView', target.id, attempt);
    await context.nextAnimationFrame();
    point = await findPointerPoint(context, target, use);
  }
  return point;
}

/** Moves the mouse onto the target. It succeeds if the target then stays in place for an animation frame, and is hovered. */
export async function moveMouseOnto(
  context: AutomationContext,
  target: ElementHandle,
  use: PointerUse,
  round: number,
): Promise<Point | ActionabilityError> {
  const { frame, id } = target;
  // A frame can be moved by the documents around it, and learns of the mouse a moment later.
  const isTop = !frame.parentId;
  const [, point] = await Promise.all([
    isTop && context.call(frame, 'watchHover'),
    scrollIntoViewIfNeeded(context, target, use, round),
  ]);
  if (isActionabilityError(point)) {
    if (point.notActionable === 'hidden') await hoverToReveal(context, target);
    return point;
  }
  await moveMouse(context, point);
  await (isTop
    ? context.waitForDrawing(() => context.driver.callInjected(frame, 'settleAfterHover'))
    : context.nextAnimationFrame());
  const [now, isStable] = await Promise.all([
    findPointerPoint(context, target, use),
    context.call(frame, 'isStableUnderPointer', id),
  ]);
  if (isActionabilityError(now)) return now;
  const isStill = Math.hypot(now.x - point.x, now.y - point.y) < STABLE_DISTANCE_PX;
  return isStill && isStable ? now : { notActionable: 'moving' };
}

/** Hovers over what may make a hidden element show, as a row shows its buttons. */
async function hoverToReveal(context: AutomationContext, { frame, id }: ElementHandle): Promise<void> {
  const hoverId = await context.call(frame, 'findHoverTarget', id);
  if (hoverId === undefined) return;
  const point = await scrollIntoViewIfNeeded(context, { frame, id: hoverId }, 'point');
  if (!isActionabilityError(point)) await moveMouse(context, point);
}

/**
 * Presses and releases a button at `point`, where the mouse already is. The page gets the events only if they reach
 * the target. The result is absent if the document has gone, and `point` is where the button was released.
 */
export async function sendGuardedClick(
  context: AutomationContext,
  target: ElementHandle,
  point: Point,
  { button = 'left', clickCount = 1, use = 'click' }: { button?: MouseButton; clickCount?: number; use?: PointerUse },
): Promise<{ result: ClickResult | undefined; point: Point }> {
  const { driver } = context;
  const { frame, id } = target;
  // The question has to be waiting in the document before the press, since the page may navigate at the press or the click.
  const clickResult = driver.callInjected(frame, 'guardClick', id).catch(ignore());
  await context.call(frame, 'wasPressed');
  await pressButton(context, point, button, clickCount);
  const findReleasePoint = async (): Promise<Point> => {
    if (!(await driver.callInjected(frame, 'wasPressed'))) return OUTSIDE;
    if (clickCount > 1) return point;
    // A field that loses the focus often shows a message, which moves the button from under the pointer.
    const now = await findPointerPoint(context, target, use);
    return isActionabilityError(now) ? point : now;
  };
  const releasePoint = (await withTimeout(MAX_HOLD_MS, findReleasePoint()).catch(ignore())) ?? point;
  await releaseButton(context, releasePoint, button, clickCount);
  void driver.callInjected(frame, 'endClickGuard').catch(ignore());
  return { result: await context.waitForAnswer(() => clickResult), point: releasePoint };
}

/** Fails the step unless the target got the click. With `isPressEnough`, no click event need have followed the press. */
export async function assertClicked(
  context: AutomationContext,
  target: ElementHandle,
  result: ClickResult | undefined,
  isPressEnough = false,
): Promise<void> {
  if (result === 'changed') throw await actionabilityFailure(context, target, { notActionable: result });
  if (result === 'changed-while-pressed') throw changedMidwayFailure();
  // A drawing tool puts a new shape under the pointer at the press.
  if (result !== 'missed' && (result !== 'pressed' || isPressEnough || target.point)) return;
  const subject = await describeElement(context, target);
  throw new StepFailure(
    result === 'missed'
      ? `${subject} was not clicked: at the last moment it moved, or something came over it.`
      : `${subject} was pressed, but was gone or covered at the release, so it got no click. The page may have acted on the press.`,
  );
}

/** Clicks at `point`, where the mouse already is, and fails unless the target got the click. On a touch screen a step taps. */
export async function clickElement(
  context: AutomationContext,
  target: ElementHandle,
  point: Point,
  options?: ClickOptions,
): Promise<void> {
  if (context.input.tap && !options)
    return assertClicked(context, target, await sendGuardedTap(context, target, point));
  const use = options ? 'middle' : 'click';
  const click = await sendGuardedClick(context, target, point, { button: options?.button, use });
  await assertClicked(context, target, click.result, options !== undefined);
  if (options) await clickAt(context, click.point, options, 1);
}

/** Clicks whatever is at a point. `done` counts the clicks that have been made already. */
export async function clickAt(
  context: AutomationContext,
  point: Point,
  { button, count }: ClickOptions,
  done = 0,
): Promise<void> {
  if (!done) await moveMouse(context, point);
  for (let clickCount = done + 1; clickCount <= count; clickCount++) {
    await pressButton(context, point, button, clickCount);
    await releaseButton(context, point, button, clickCount);
  }
}

/** Turns the mouse wheel over a point, and lets the page draw the result. */
export async function scrollWheel(
  context: AutomationContext,
  point: Point,
  deltaX: number,
  deltaY: number,
): Promise<void> {
  await context.waitForAnswer(() => context.input.wheel(point, deltaX, deltaY));
  await context.nextAnimationFrame();
}

/** Moves the mouse to a point of the tab's viewport. */
export function moveMouse(context: AutomationContext, point: Point, heldButton?: MouseButton): Promise<unknown> {
  return context.waitForAnswer(() => context.input.mouseMove(point, heldButton));
}

/** Presses a mouse button, and leaves it down. */
export function pressButton(
  context: AutomationContext,
  point: Point,
  button: MouseButton = 'left',
  clickCount = 1,
): Promise<unknown> {
  return context.waitForAnswer(() => context.input.mouseDown(point, button, clickCount));
}

/** Releases a mouse button, also in a call that has been aborted. */
export function releaseButton(
  context: AutomationContext,
  point: Point,
  button: MouseButton = 'left',
  clickCount = 1,
): Promise<unknown> {
  const { input, progress } = context;
  // A call that was aborted still lets go of the button, where that clicks nothing.
  if (progress.signal.aborted) void input.mouseUp(OUTSIDE, button, clickCount).catch(ignore());
  return context.waitForAnswer(() =>
    input.mouseUp(point, button, clickCount).catch((error) => {
      // A pop-up may close itself at the click.
      if (!(error instanceof DriverError)) throw error;
    }),
  );
}
