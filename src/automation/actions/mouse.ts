// The mouse. Its events come from the browser, so the page takes them for a person's.

import type { Protocol } from 'devtools-protocol';
import { StepFailure } from '../../core/automation.js';
import type { ActionabilityError, Point, PointerUse } from '../../core/injected-script.js';
import { CdpError } from '../../drivers/cdp/connection.js';
import { IsolatedWorld } from '../../drivers/cdp/page-driver/isolated-world.js';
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
import { changedMidwayFailure, sendWatchedInput } from './watched-input.js';

/** Each with its bit among the buttons that are held. */
export const MOUSE_BUTTON_BITS = { left: 1, right: 2, middle: 4 };

/** A click as a script asks for it. A press that the page takes is enough, with or without a click event. */
export interface ClickOptions {
  button: keyof typeof MOUSE_BUTTON_BITS;
  count: number;
}

const SCROLL_ATTEMPTS = 3;
/** In pixels. */
const STABLE_DISTANCE_PX = 0.05;
/** A document that a press has sent away answers nothing more. */
const HOLD_MS = 1000;
const DRAG_MOVES = 5;
/** Past the distance at which pages and browsers take a press for a drag. */
const DRAG_START = 12;
const OUTSIDE: Point = { x: -1, y: -1 };

/** Where the target is in the tab's viewport, if nothing in any frame round it is in the way. */
export async function findPointerPoint(
  context: AutomationContext,
  { world, id }: ElementHandle,
  use: PointerUse,
): Promise<Point | ActionabilityError> {
  let point = await context.call(world, 'findPointerPoint', id, use);
  for (let { frame } = world; frame.parentId && !isActionabilityError(point); ) {
    const [inner, innerPoint, parent] = [frame, point, context.tab.frames.get(frame.parentId)];
    if (!parent) return { obstacle: 'gone' };
    point = await context.waitForAnswer(async () => {
      const outer = await IsolatedWorld.of(parent);
      const found = await outer.withOwnerOf(inner, (owner) => outer.call('mapFramePoint', owner, innerPoint));
      return isActionabilityError(found) && found.detail
        ? { ...found, detail: outer.withReferences(found.detail) }
        : found;
    });
    frame = parent;
  }
  return point;
}

/** Scrolls only if it has to. */
export async function scrollIntoViewIfNeeded(
  context: AutomationContext,
  target: ElementHandle,
  use: PointerUse,
  round = 0,
): Promise<Point | ActionabilityError> {
  let point = await findPointerPoint(context, target, use);
  for (let place = 0; place < (round ? 1 : SCROLL_ATTEMPTS); place++) {
    if (!isActionabilityError(point) || !/^(hidden|covered)$/.test(point.obstacle)) break;
    await context.call(target.world, 'scrollIntoView', target.id, place);
    await context.nextFrame();
    point = await findPointerPoint(context, target, use);
  }
  return point;
}

/** Moves the mouse onto the target. It is there when it has stayed in place for a frame, and feels the pointer. */
export async function moveMouseOnto(
  context: AutomationContext,
  target: ElementHandle,
  use: PointerUse,
  round: number,
): Promise<Point | ActionabilityError> {
  const point = await scrollIntoViewIfNeeded(context, target, use, round);
  if (isActionabilityError(point)) {
    if (point.obstacle === 'hidden') await hoverOverHolder(context, target);
    return point;
  }
  await mouse(context, 'mouseMoved', point);
  await context.nextFrame();
  const now = await findPointerPoint(context, target, use);
  if (isActionabilityError(now)) return now;
  const isStill = Math.hypot(now.x - point.x, now.y - point.y) < STABLE_DISTANCE_PX;
  return isStill && (await context.call(target.world, 'isStableUnderPointer', target.id))
    ? now
    : { obstacle: 'moving' };
}

async function hoverOverHolder(context: AutomationContext, { world, id }: ElementHandle): Promise<void> {
  const holder = await context.call(world, 'findHoverTarget', id);
  const point =
    holder === undefined ? undefined : await scrollIntoViewIfNeeded(context, { world, id: holder }, 'point');
  if (point && !isActionabilityError(point)) await mouse(context, 'mouseMoved', point);
}

/** Clicks where the mouse is, and fails unless the target got the click. */
export async function clickElement(
  context: AutomationContext,
  target: ElementHandle,
  point: Point,
  clicks?: ClickOptions,
): Promise<void> {
  const { world, id } = target;
  // The page's answer to the press or the click may be to leave.
  const landing = world.call('guardClick', id).catch(ignore('left'));
  await context.call(world, 'wasPressed');
  const { button } = clicks ?? {};
  await mouse(context, 'mousePressed', point, { button });
  const releasePoint = async (): Promise<Point> => {
    if (!(await world.call('wasPressed'))) return OUTSIDE;
    // A field that loses the focus often shows a message, which moves the button from under the pointer.
    const now = await findPointerPoint(context, target, clicks ? 'middle' : 'click');
    return isActionabilityError(now) ? point : now;
  };
  const end = await withTimeout(HOLD_MS, releasePoint()).catch(ignore());
  await mouse(context, 'mouseReleased', end ?? point, { button });
  void world.call('endClickGuard').catch(ignore());
  const result = await context.waitForAnswer(() => landing);
  if (result === 'changed') throw await actionabilityFailure(context, target, { obstacle: result });
  if (result === 'changed-while-pressed') throw changedMidwayFailure();
  if (clicks && result !== 'missed') return clickAt(context, end ?? point, clicks, 1);
  if (result !== 'missed' && result !== 'pressed') return;
  const subject = await describeElement(context, target);
  throw new StepFailure(
    result === 'missed'
      ? `${subject} was not clicked: at the last moment it moved, or something came over it.`
      : `${subject} was pressed, but was gone or covered at the release, so it got no click. The page may have acted on the press.`,
  );
}

/** Clicks whatever is there. `done` counts the clicks that have been made already. */
export async function clickAt(
  context: AutomationContext,
  point: Point,
  { button, count }: ClickOptions,
  done = 0,
): Promise<void> {
  if (!done) await mouse(context, 'mouseMoved', point);
  for (let clickCount = done + 1; clickCount <= count; clickCount++) {
    await mouse(context, 'mousePressed', point, { button, clickCount });
    await mouse(context, 'mouseReleased', point, { button, clickCount });
  }
}

export async function scrollWheel(
  context: AutomationContext,
  point: Point,
  deltaX: number,
  deltaY: number,
): Promise<void> {
  const event = { type: 'mouseWheel', ...point, deltaX, deltaY } as const;
  await context.waitForAnswer(() => context.tab.session.send('Input.dispatchMouseEvent', event));
  await context.nextFrame();
}

/** `findEnd` may scroll, so it is asked once the drag has begun. */
export async function dragAndDrop(
  context: AutomationContext,
  { source, start, destination }: { source: ElementHandle; start: Point; destination: ElementHandle },
  findEnd: () => Promise<Point>,
): Promise<void> {
  const { session } = context.tab;
  const { world } = destination;
  // The browser's own drag and drop would follow the real mouse.
  let data: Protocol.Input.DragData | undefined;
  const stopListening = session.on('Input.dragIntercepted', (event) => {
    ({ data } = event);
  });
  let at = start;
  let isOver = false;
  let hasBegun = false;
  async function moveTo(point: Point): Promise<void> {
    at = point;
    if (!data) await mouse(context, 'mouseMoved', point, { isHeld: true });
    else for (const type of isOver ? (['dragOver'] as const) : (['dragEnter', 'dragOver'] as const)) await carry(type);
    await context.nextFrame();
  }
  async function carry(type: Protocol.Input.DispatchDragEventRequest['type']): Promise<void> {
    isOver = true;
    await context.waitForAnswer(async () => data && session.send('Input.dispatchDragEvent', { type, ...at, data }));
  }
  try {
    await context.waitForAnswer(() => session.send('Input.setInterceptDrags', { enabled: true }));
    await context.call(world, 'prepareDrop', destination.id, world === source.world ? source.id : undefined);
    await sendWatchedInput(context, source, 'drag', async () => {
      await mouse(context, 'mousePressed', start);
      for (const distance of [DRAG_START / 2, DRAG_START]) await moveTo({ x: start.x + distance, y: start.y });
    });
    hasBegun = true;
    const end = await findEnd();
    for (let move = 1; move <= DRAG_MOVES; move++)
      await moveTo({
        x: start.x + ((end.x - start.x) * move) / DRAG_MOVES,
        y: start.y + ((end.y - start.y) * move) / DRAG_MOVES,
      });
    await moveTo(end);
    // A drag that is cancelled here ends cleanly. The watch is for the moment between this look and the drop.
    if (!(await context.call(world, 'mayDrop'))) throw changedMidwayFailure();
    await sendWatchedInput(context, destination, 'drop', async () => {
      await carry('drop');
      await mouse(context, 'mouseReleased', at);
    });
  } catch (error) {
    if (data) void session.sendMayFail('Input.cancelDragging');
    // The item is put back where it was. A release with a count of 0 makes no click.
    await mouse(context, 'mouseMoved', start, { isHeld: true }).catch(ignore());
    await mouse(context, 'mouseReleased', start, { clickCount: 0 });
    // The page has seen the drag begin, so it is not tried again.
    throw hasBegun && error instanceof TargetChangedFailure ? changedMidwayFailure() : error;
  } finally {
    stopListening();
    void session.sendMayFail('Input.setInterceptDrags', { enabled: false });
  }
}

async function mouse(
  context: AutomationContext,
  type: 'mouseMoved' | 'mousePressed' | 'mouseReleased',
  { x, y }: Point,
  manner: { isHeld?: boolean; button?: ClickOptions['button']; clickCount?: number } = {},
): Promise<void> {
  const {
    isHeld = type === 'mousePressed',
    button: used = 'left',
    clickCount = Number(type !== 'mouseMoved'),
  } = manner;
  const button = isHeld || type === 'mouseReleased' ? used : 'none';
  const event = { type, x, y, button, buttons: isHeld ? MOUSE_BUTTON_BITS[used] : 0, clickCount } as const;
  const send = (): Promise<unknown> =>
    context.tab.session.send('Input.dispatchMouseEvent', event).catch((error) => {
      // A pop-up may close itself at the click.
      if (type !== 'mouseReleased' || !(error instanceof CdpError)) throw error;
    });
  // Also a call that was stopped lets go of the button, where that clicks nothing.
  if (type === 'mouseReleased' && context.progress.signal.aborted)
    void context.tab.session.sendMayFail('Input.dispatchMouseEvent', { ...event, ...OUTSIDE });
  await context.waitForAnswer(send);
}
