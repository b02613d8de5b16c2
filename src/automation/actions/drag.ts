// The `drag` step. It moves the mouse as a hand does, because libraries that are built on pointer events wait for a
// hold, for a first distance, and for moves in separate animation frames.

import type { Point } from '../../core/actionability.js';
import { StepFailure } from '../../core/automation.js';
import type { Step } from '../../core/step.js';
import { parsePoint } from '../../core/target.js';
import { ignore } from '../../util/ignore.js';
import type { AutomationContext } from '../context.js';
import { isActionabilityError } from '../locators/actionability.js';
import { actionabilityFailure, type ElementHandle, locatorOfStep, TargetChangedFailure } from '../locators/locator.js';
import type { ActionRunner } from './action-runner.js';
import { changedMidwayFailure, sendGuardedInput } from './guarded-input.js';
import {
  findPointerPoint,
  moveMouse,
  moveMouseOnto,
  pressButton,
  releaseButton,
  scrollIntoViewIfNeeded,
} from './mouse.js';

/** The mouse moves between the start and the end of a drag. */
const DRAG_MOVES = 8;
/** The first moves, which go past the distances at which pages and browsers take a press for a drag. */
const DRAG_START_PX = [6, 12];
/** How far the mouse goes past an element before it settles. jQuery UI sorts only once an item has passed another's middle. */
const OVERSHOOT_PX = 4;

/** The two ends of a drag. */
interface DragPlan {
  source: ElementHandle;
  start: Point;
  destination: ElementHandle;
  /** Absent where the destination has to be scrolled into view once the drag has begun. */
  end?: Point;
}

/** Drags the step's `target` to its `value`. */
export async function runDragStep(runner: ActionRunner, step: Step): Promise<undefined> {
  const { context } = runner;
  // A point is meant in the window as it is, so nothing is scrolled before the press.
  const startsAtPoint = parsePoint(step.target ?? '') !== undefined;
  const { target: destination } = await runner.whenActionable(
    locatorOfStep(step, 'any', 'value'),
    async (each, round) => {
      if (!startsAtPoint) return scrollIntoViewIfNeeded(context, each, 'point', round);
      const point = await findPointerPoint(context, each, 'point');
      return (isActionabilityError(point) && /^(hidden|covered)$/.test(point.notActionable)) || point;
    },
  );
  const { target: source, result: start } = await runner.whenActionable(
    locatorOfStep(step, 'any'),
    async (each, round) => {
      const point = destination.point && (await findPointerPoint(context, each, 'click'));
      if (isActionabilityError(point) && point.notActionable === 'hidden')
        throw new StepFailure(
          'What is to be dragged is not in view, and scrolling would move the point. Scroll to it first.',
        );
      return isActionabilityError(point) ? point : moveMouseOnto(context, each, 'click', round);
    },
  );
  // The end is found before the drag, since the dragged element's own image may cover it later.
  const end = await findPointerPoint(context, destination, 'point');
  if (isActionabilityError(end) && (end.notActionable === 'changed' || destination.point))
    throw await actionabilityFailure(context, destination, end);
  await dragAndDrop(
    context,
    { source, start, destination, end: isActionabilityError(end) ? undefined : end },
    async () =>
      (await runner.whenActionable(destination, (each, round) => scrollIntoViewIfNeeded(context, each, 'point', round)))
        .result,
  );
  return undefined;
}

/** The point that is this share of the way from one point to another. */
function along(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** Goes in a straight line where the end is known, since on a canvas the path is what gets drawn. */
async function dragAndDrop(
  context: AutomationContext,
  plan: DragPlan,
  scrollToEnd: () => Promise<Point>,
): Promise<void> {
  const { source, start, destination } = plan;
  const { frame } = destination;
  const nativeDrag = context.input.interceptDrag?.();
  let hasBegun = false;
  let position = start;
  async function moveTo(point: Point): Promise<void> {
    position = point;
    if (nativeDrag?.hasBegun()) await context.waitForAnswer(() => nativeDrag.moveTo(point));
    else await moveMouse(context, point, 'left');
    await context.nextAnimationFrame();
  }
  try {
    await context.waitForAnswer(async () => nativeDrag?.ready);
    await context.call(frame, 'prepareDrop', destination.id, frame === source.frame ? source.id : undefined);
    await sendGuardedInput(context, source, 'drag', async () => {
      await pressButton(context, start);
      await context.call(source.frame, 'holdBeforeDrag', source.id);
      const toward = plan.end ?? { x: start.x + Math.max(...DRAG_START_PX), y: start.y };
      const length = Math.hypot(toward.x - start.x, toward.y - start.y);
      for (const distance of DRAG_START_PX) await moveTo(along(start, toward, Math.min(distance / length, 1)));
    });
    hasBegun = true;
    const [from, end] = [position, plan.end ?? (await scrollToEnd())];
    for (let move = 1; move < DRAG_MOVES; move++) await moveTo(along(from, end, move / DRAG_MOVES));
    const length = Math.hypot(end.x - from.x, end.y - from.y);
    if (!destination.point && length) await moveTo(along(from, end, 1 + OVERSHOOT_PX / length));
    await moveTo(end);
    // A list ignores the pointer while it animates, so it gets the last position again afterwards.
    await context.call(frame, 'restBeforeDrop');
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
