// The mouse. Its events come from the browser, so the page takes them for a person's.

import type { Protocol } from 'devtools-protocol';
import { StepFailure } from '../core/access.js';
import { CdpError } from '../drivers/cdp/connection.js';
import type { Obstacle, Point, Use } from '../protocol/access.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import { isObstacle } from './obstacles.js';
import { describe, failureOf, type Target, TargetChanged } from './targets.js';
import type { View } from './view.js';
import { changedMidway, sendWatched } from './watched-input.js';
import { World } from './world.js';

/** Each with its bit among the buttons that are held. */
export const BUTTONS = { left: 1, right: 2, middle: 4 };

/** A click as a script asks for it. A press that the page takes is enough, with or without a click event. */
export interface Clicks {
  button: keyof typeof BUTTONS;
  count: number;
}

const PLACES_TO_TRY = 3;
/** In pixels. */
const JITTER = 0.05;
/** A document that a press has sent away answers nothing more. */
const HOLD_MS = 1000;
const DRAG_MOVES = 5;
/** Past the distance at which pages and browsers take a press for a drag. */
const DRAG_START = 12;
const OUTSIDE: Point = { x: -1, y: -1 };

/** Where the target is in the tab's viewport, if nothing in any frame round it is in the way. */
export async function pointOf(view: View, { world, id }: Target, use: Use): Promise<Point | Obstacle> {
  let point = await view.ask(world, 'aim', id, use);
  for (let { frame } = world; frame.parentId && !isObstacle(point); ) {
    const [inner, innerPoint, parent] = [frame, point, view.tab.frames.get(frame.parentId)];
    if (!parent) return { obstacle: 'gone' };
    point = await view.answerTo(async () => {
      const outer = await World.of(parent);
      const found = await outer.withOwnerOf(inner, (owner) => outer.call('through', owner, innerPoint));
      return isObstacle(found) && found.detail ? { ...found, detail: outer.withReferences(found.detail) } : found;
    });
    frame = parent;
  }
  return point;
}

/** Scrolls only if it has to. */
export async function bringIntoView(view: View, target: Target, use: Use, round = 0): Promise<Point | Obstacle> {
  let point = await pointOf(view, target, use);
  for (let place = 0; place < (round ? 1 : PLACES_TO_TRY); place++) {
    if (!isObstacle(point) || !/^(hidden|covered)$/.test(point.obstacle)) break;
    await view.ask(target.world, 'reveal', target.id, place);
    await view.nextFrame();
    point = await pointOf(view, target, use);
  }
  return point;
}

/** Moves the mouse onto the target. It is there when it has stayed in place for a frame, and feels the pointer. */
export async function moveOnto(view: View, target: Target, use: Use, round: number): Promise<Point | Obstacle> {
  const point = await bringIntoView(view, target, use, round);
  if (isObstacle(point)) {
    if (point.obstacle === 'hidden') await hoverOverHolder(view, target);
    return point;
  }
  await mouse(view, 'mouseMoved', point);
  await view.nextFrame();
  const now = await pointOf(view, target, use);
  if (isObstacle(now)) return now;
  const isStill = Math.hypot(now.x - point.x, now.y - point.y) < JITTER;
  return isStill && (await view.ask(target.world, 'restsUnderPointer', target.id)) ? now : { obstacle: 'moving' };
}

async function hoverOverHolder(view: View, { world, id }: Target): Promise<void> {
  const holder = await view.ask(world, 'holderOf', id);
  const point = holder === undefined ? undefined : await bringIntoView(view, { world, id: holder }, 'point');
  if (point && !isObstacle(point)) await mouse(view, 'mouseMoved', point);
}

/** Clicks where the mouse is, and fails unless the target got the click. */
export async function click(view: View, target: Target, point: Point, clicks?: Clicks): Promise<void> {
  const { world, id } = target;
  // The page's answer to the press or the click may be to leave.
  const landing = world.call('watchClick', id).catch(ignore('left'));
  await view.ask(world, 'wasPressed');
  const { button } = clicks ?? {};
  await mouse(view, 'mousePressed', point, { button });
  const releasePoint = async (): Promise<Point> => {
    if (!(await world.call('wasPressed'))) return OUTSIDE;
    // A field that loses the focus often shows a message, which moves the button from under the pointer.
    const now = await pointOf(view, target, clicks ? 'middle' : 'click');
    return isObstacle(now) ? point : now;
  };
  const end = await withTimeout(HOLD_MS, releasePoint()).catch(ignore());
  await mouse(view, 'mouseReleased', end ?? point, { button });
  void world.call('endWatch').catch(ignore());
  const result = await view.answerTo(() => landing);
  if (result === 'changed') throw await failureOf(view, target, { obstacle: result });
  if (result === 'changed-while-pressed') throw changedMidway();
  if (clicks && result !== 'missed') return clickAt(view, end ?? point, clicks, 1);
  if (result !== 'missed' && result !== 'pressed') return;
  const subject = await describe(view, target);
  throw new StepFailure(
    result === 'missed'
      ? `${subject} was not clicked: at the last moment it moved, or something came over it.`
      : `${subject} was pressed, but was gone or covered at the release, so it got no click. The page may have acted on the press.`,
  );
}

/** Clicks whatever is there. `done` counts the clicks that have been made already. */
export async function clickAt(view: View, point: Point, { button, count }: Clicks, done = 0): Promise<void> {
  if (!done) await mouse(view, 'mouseMoved', point);
  for (let clickCount = done + 1; clickCount <= count; clickCount++) {
    await mouse(view, 'mousePressed', point, { button, clickCount });
    await mouse(view, 'mouseReleased', point, { button, clickCount });
  }
}

export async function turnWheel(view: View, point: Point, deltaX: number, deltaY: number): Promise<void> {
  const event = { type: 'mouseWheel', ...point, deltaX, deltaY } as const;
  await view.answerTo(() => view.tab.session.send('Input.dispatchMouseEvent', event));
  await view.nextFrame();
}

/** `findEnd` may scroll, so it is asked once the drag has begun. */
export async function drag(
  view: View,
  { source, start, destination }: { source: Target; start: Point; destination: Target },
  findEnd: () => Promise<Point>,
): Promise<void> {
  const { session } = view.tab;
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
    if (!data) await mouse(view, 'mouseMoved', point, { isHeld: true });
    else for (const type of isOver ? (['dragOver'] as const) : (['dragEnter', 'dragOver'] as const)) await carry(type);
    await view.nextFrame();
  }
  async function carry(type: Protocol.Input.DispatchDragEventRequest['type']): Promise<void> {
    isOver = true;
    await view.answerTo(async () => data && session.send('Input.dispatchDragEvent', { type, ...at, data }));
  }
  try {
    await view.answerTo(() => session.send('Input.setInterceptDrags', { enabled: true }));
    await view.ask(world, 'prepareDrop', destination.id, world === source.world ? source.id : undefined);
    await sendWatched(view, source, 'drag', async () => {
      await mouse(view, 'mousePressed', start);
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
    if (!(await view.ask(world, 'mayDrop'))) throw changedMidway();
    await sendWatched(view, destination, 'drop', async () => {
      await carry('drop');
      await mouse(view, 'mouseReleased', at);
    });
  } catch (error) {
    if (data) void session.sendMayFail('Input.cancelDragging');
    // The item is put back where it was. A release with a count of 0 makes no click.
    await mouse(view, 'mouseMoved', start, { isHeld: true }).catch(ignore());
    await mouse(view, 'mouseReleased', start, { clickCount: 0 });
    // The page has seen the drag begin, so it is not tried again.
    throw hasBegun && error instanceof TargetChanged ? changedMidway() : error;
  } finally {
    stopListening();
    void session.sendMayFail('Input.setInterceptDrags', { enabled: false });
  }
}

async function mouse(
  view: View,
  type: 'mouseMoved' | 'mousePressed' | 'mouseReleased',
  { x, y }: Point,
  manner: { isHeld?: boolean; button?: Clicks['button']; clickCount?: number } = {},
): Promise<void> {
  const {
    isHeld = type === 'mousePressed',
    button: used = 'left',
    clickCount = Number(type !== 'mouseMoved'),
  } = manner;
  const button = isHeld || type === 'mouseReleased' ? used : 'none';
  const event = { type, x, y, button, buttons: isHeld ? BUTTONS[used] : 0, clickCount } as const;
  const send = (): Promise<unknown> =>
    view.tab.session.send('Input.dispatchMouseEvent', event).catch((error) => {
      // A pop-up may close itself at the click.
      if (type !== 'mouseReleased' || !(error instanceof CdpError)) throw error;
    });
  // Also a call that was stopped lets go of the button, where that clicks nothing.
  if (type === 'mouseReleased' && view.progress.signal.aborted)
    void view.tab.session.sendMayFail('Input.dispatchMouseEvent', { ...event, ...OUTSIDE });
  await view.answerTo(send);
}
