// Finds the area of a screenshot of one element.
import { StepFailure } from '../../core/automation.js';
import { MAX_FRAME_BUSY_MS } from '../../core/page.js';
import type { FramePlace, Rect, Screenshot } from '../../core/screenshot.js';
import { withTimeout } from '../../util/timeout.js';
import { describeElement, type ElementHandle } from '../locators/locator.js';
import { contains, intersect, transform } from './rects.js';
import type { ScreenshotSetup } from './setup.js';

/** An element's box in the window, and the part of it that no container or frame clips, if any. */
interface Measured {
  box: Rect;
  shown?: Rect;
}

/** The part of a rectangle in a frame that shows through the frames around it, in the main frame's viewport. */
export function mapThroughFrames(rect: Rect, places: FramePlace[]): Rect | undefined {
  return places.reduce<Rect | undefined>(
    (inner, place) => inner && intersect(transform(inner, place), place.shown),
    rect,
  );
}

/** Brings as much of an element into view as can be, and gives the area that it then has. */
export async function findElementArea(
  setup: ScreenshotSetup,
  target: ElementHandle,
  window: Rect,
): Promise<{ area: Rect; element: Screenshot['element'] }> {
  const { context } = setup;
  const description = await describeElement(context, target);
  // A frame of another origin that is out of view draws nothing, and so does not answer.
  const isInFrame = target.frame !== context.mainFrame();
  const places = isInFrame ? await withTimeout(MAX_FRAME_BUSY_MS, setup.placesOf(target.frame)) : [];
  const outermost = places?.at(-1)?.shown ?? window;
  const mayAnswer = places?.every(({ shown }) => shown.width && shown.height) && intersect(outermost, window);
  let measured = mayAnswer ? await measure(setup, target) : undefined;
  const wasScrolled = !measured || needsScrolling(measured, window);
  if (wasScrolled) {
    await setup.reveal(target);
    measured = await measure(setup, target);
  }
  if (measured?.shown && !contains(window, measured.shown)) {
    await setup.hideScrollBars(context.mainFrame());
    measured = await measure(setup, target);
  }
  if (!measured?.shown)
    throw new StepFailure(
      `${description} is hidden, has no size, or shows another item by now. Open what holds it, or name the element around it.`,
    );
  return { area: measured.shown, element: { description, box: measured.box, wasScrolled } };
}

function needsScrolling({ box, shown }: Measured, window: Rect): boolean {
  if (!shown || !contains(shown, box)) return true;
  return box.width <= window.width && box.height <= window.height && !contains(window, box);
}

async function measure(setup: ScreenshotSetup, { frame, id }: ElementHandle): Promise<Measured | undefined> {
  const { context } = setup;
  const measuring = Promise.all([context.driver.callInjected(frame, 'measureElement', id), setup.placesOf(frame)]);
  const [own, places] =
    (await (frame === context.mainFrame() ? measuring : withTimeout(MAX_FRAME_BUSY_MS, measuring))) ?? [];
  if (!own || !places) return undefined;
  const shown = intersect(own.shown, own.box);
  return { box: places.reduce(transform, own.box), shown: shown && mapThroughFrames(shown, places) };
}
