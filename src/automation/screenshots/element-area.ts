// Finds the area of a screenshot of one element.
import { StepFailure } from '../../core/automation.js';
import { MAX_FRAME_BUSY_MS } from '../../core/page.js';
import type { Rect, Screenshot } from '../../core/screenshot.js';
import { withTimeout } from '../../util/timeout.js';
import { describeElement, type ElementHandle } from '../locators/locator.js';
import { contains, intersect, mapThroughFrames, transform } from './rects.js';
import type { ScreenshotSetup } from './setup.js';

/** An element's box in the window, and the part of it that no container or frame clips, if any. */
interface Measured {
  box: Rect;
  shown?: Rect;
  clippedBy?: string;
}

/** Brings as much of an element into view as can be, and gives the area that it then has. */
export async function findElementArea(
  setup: ScreenshotSetup,
  target: ElementHandle,
  window: Rect,
): Promise<{ area: Rect; element: Screenshot['element'] }> {
  const { context } = setup;
  const description = await describeElement(context, target);
  let measured = await measure(setup, target, window);
  const wasScrolled = !measured || needsScrolling(measured, window);
  if (wasScrolled) {
    await setup.reveal(target);
    measured = await measure(setup, target, window);
  }
  let lacksBars = false;
  if (measured?.shown && !contains(window, measured.shown)) {
    await setup.hideScrollBars(context.mainFrame());
    measured = await measure(setup, target, window);
    lacksBars = target.frame === context.mainFrame() && (await setup.hideBarsOver(target));
  }
  if (!measured?.shown)
    throw new StepFailure(
      `${description} is hidden, has no size, or shows another item by now. Open what holds it, or name the element around it.`,
    );
  const { shown } = measured;
  return { area: shown, element: { ...measured, shown, description, lacksBars, wasScrolled } };
}

function needsScrolling({ box, shown }: Measured, window: Rect): boolean {
  if (!shown || !contains(shown, box)) return true;
  return box.width <= window.width && box.height <= window.height && !contains(window, box);
}

function measure(setup: ScreenshotSetup, { frame, id }: ElementHandle, window: Rect): Promise<Measured | undefined> {
  const { context } = setup;
  async function ask(): Promise<Measured | undefined> {
    const places = await setup.placesOf(frame, window);
    const own = places && (await context.driver.callInjected(frame, 'measureElement', id));
    if (!own) return undefined;
    const unclipped = intersect(own.shown, own.box);
    const shown = unclipped && mapThroughFrames(unclipped, places);
    // A main frame that is a child of the top frame is drawn only as far as its own viewport.
    const isConfined = shown && context.mainFrame().parentId;
    return { ...own, box: places.reduce(transform, own.box), shown: isConfined ? intersect(shown, window) : shown };
  }
  return frame === context.mainFrame() ? ask() : withTimeout(MAX_FRAME_BUSY_MS, ask());
}
