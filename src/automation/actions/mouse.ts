// Moving the mouse onto an element, clicking, scrolling and dragging.

import type { ActionabilityError, Point } from '../../core/actionability.js';
import { StepFailure } from '../../core/automation.js';
import type { MouseButton } from '../../core/input-driver.js';
import { DriverError } from '../../core/page-driver.js';
import type { PointerUse } from '../../core/pointer-script.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { AutomationContext } from '../context.js';
import { isActionabilityError } from '../locators/actionability.js';
import {
  actionabilityFailure,
  describeElement,
  type ElementHandle,
  TargetChangedFailure,
} from '../locators/locator.js';
import { withReferences } from '../references.js';
import { changedMidwayFailure, sendGuardedInput } from './guarded-input.js';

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
/** The mouse moves between the start and the end of a drag. */
const DRAG_MOVES = 5;
/** Past the distance at which pages and browsers take a press for a drag. */
const DRAG_START_PX = 12;
/** Releasing the button here clicks nothing. */
const OUTSIDE: Point = { x: -1, y: -1 };

/** Where to point at the target in the tab's viewport, unless something in its document or in one around it is in the way. */
export async function findPointerPoint(
  context: AutomationContext,
  target: ElementHandle,
  use: PointerUse,
): Promise<Point | ActionabilityError> {
  let point = await context.call(target.frame, 'findPointerPoint', target.id, use);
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
    if (!isActionabilityError(point) || !/^(hidden|covered)$/.test(point.notActionable)) break;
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
  const point = await scrollIntoViewIfNeeded(context, target, use, round);
  if (isActionabilityError(point)) {
    if (point.notActionable === 'hidden') await hoverToReveal(context, target);
    return point;
  }
  await moveMouse(context, point);
  await context.nextAnimationFrame();
  const now = await findPointerPoint(context, target, use);
  if (isActionabilityError(now)) return now;
  const isStill = Math.hypot(now.x - point.x, now.y - point.y) < STABLE_DISTANCE_PX;
  return isStill && (await context.call(target.frame, 'isStableUnderPointer', target.id))
    ? now
    : { notActionable: 'moving' };
}

/** Hovers over what may make a hidden element show, as a row shows its buttons. */
async function hoverToReveal(context: AutomationContext, { frame, id }: ElementHandle): Promise<void> {
  const hoverId = await context.call(frame, 'findHoverTarget', id);
  if (hoverId === undefined) return;
  const point = await scrollIntoViewIfNeeded(context, { frame, id: hoverId }, 'point');
  if (!isActionabilityError(point)) await moveMouse(context, point);
}

/** Clicks at `point`, where the mouse already is, and fails unless the target got the click. */
export async function clickElement(
  context: AutomationContext,
  target: ElementHandle,
  point: Point,
  options?: ClickOptions,
): Promise<void> {
  const { driver } = context;
  const { frame, id } = target;
  // The question has to be waiting in the document before the press, since the page may navigate at the press or the click.
  const clickResult = driver.callInjected(frame, 'guardClick', id).catch(ignore('left'));
  await context.call(frame, 'wasPressed');
  await pressButton(context, point, options?.button);
  const findReleasePoint = async (): Promise<Point> => {
    if (!(await driver.callInjected(frame, 'wasPressed'))) return OUTSIDE;
    // A field that loses the focus often shows a message, which moves the button from under the pointer.
    const now = await findPointerPoint(context, target, options ? 'middle' : 'click');
    return isActionabilityError(now) ? point : now;
  };
  const releasePoint = (await withTimeout(MAX_HOLD_MS, findReleasePoint()).catch(ignore())) ?? point;
  await releaseButton(context, releasePoint, options?.button);
  void driver.callInjected(frame, 'endClickGuard').catch(ignore());
  const result = await context.waitForAnswer(() => clickResult);
  if (result === 'changed') throw await actionabilityFailure(context, target, { notActionable: result });
  if (result === 'changed-while-pressed') throw changedMidwayFailure();
  if (options && result !== 'missed') return clickAt(context, releasePoint, options, 1);
  if (result !== 'missed' && result !== 'pressed') return;
  const subject = await describeElement(context, target);
  throw new StepFailure(
    result === 'missed'
      ? `${subject} was not clicked: at the last moment it moved, or something came over it.`
      : `${subject} was pressed, but was gone or covered at the release, so it got no click. The page may have acted on the press.`,
  );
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

/** Drags `source` from `start` onto `destination`. `findEnd` may scroll, so it is called once the drag has begun. */
export async function dragAndDrop(
  context: AutomationContext,
  { source, start, destination }: { source: ElementHandle; start: Point; destination: ElementHandle },
  findEnd: () => Promise<Point>,
): Promise<void> {
  const { frame } = destination;
  const nativeDrag = context.input.interceptDrag?.();
  let hasBegun = false;
  async function moveTo(point: Point): Promise<void> {
    if (nativeDrag?.hasBegun()) await context.waitForAnswer(() => nativeDrag.moveTo(point));
    else await moveMouse(context, point, 'left');
    await context.nextAnimationFrame();
  }
  try {
    await context.waitForAnswer(async () => nativeDrag?.ready);
    await context.call(frame, 'prepareDrop', destination.id, frame === source.frame ? source.id : undefined);
    await sendGuardedInput(context, source, 'drag', async () => {
      await pressButton(context, start);
      for (const distance of [DRAG_START_PX / 2, DRAG_START_PX]) await moveTo({ x: start.x + distance, y: start.y });
    });
    hasBegun = true;
    const end = await findEnd();
    for (let move = 1; move <= DRAG_MOVES; move++)
      await moveTo({
        x: start.x + ((end.x - start.x) * move) / DRAG_MOVES,
        y: start.y + ((end.y - start.y) * move) / DRAG_MOVES,
      });
    await moveTo(end);
    // A drag that is canceled here ends cleanly. The input guard covers the moment between this check and the drop.
    if (!(await context.call(frame, 'mayDrop'))) throw changedMidwayFailure();
    await sendGuardedInput(context, destination, 'drop', async () => {
      if (nativeDrag?.hasBegun()) await context.waitForAnswer(() => nativeDrag.drop(end));
      await releaseButton(context, end);
    });
  } catch (error) {
    if (nativeDrag?.hasBegun()) nativeDrag.cancel();
    // The item is put back where it was. A release with a count of 0 makes no click.
    await moveMouse(context, start, 'left').catch(ignore());
    await releaseButton(context, start, 'left', 0);
    // The page has seen the drag begin, so it is not tried again.
    throw hasBegun && error instanceof TargetChangedFailure ? changedMidwayFailure() : error;
  } finally {
    nativeDrag?.stop();
  }
}

function moveMouse(context: AutomationContext, point: Point, heldButton?: MouseButton): Promise<unknown> {
  return context.waitForAnswer(() => context.input.mouseMove(point, heldButton));
}

function pressButton(
  context: AutomationContext,
  point: Point,
  button: MouseButton = 'left',
  clickCount = 1,
): Promise<unknown> {
  return context.waitForAnswer(() => context.input.mouseDown(point, button, clickCount));
}

function releaseButton(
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
