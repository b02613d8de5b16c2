// Decides which area a screenshot shows, and in how many pictures of what size.
import { JPG } from 'image-size/types/jpg';
import { PNG } from 'image-size/types/png';
import { StepFailure } from '../core/automation.js';
import type { DriverFrame } from '../core/driver-frame.js';
import { PagewireError } from '../core/errors.js';
import type { ImageType, Label, Picture, Rect, Screenshot, ScreenshotOptions, Viewport } from '../core/screenshot.js';
import type { AutomationContext } from './context.js';
import { type ElementHandle, findPart } from './locators/locator.js';
import { findElementArea } from './screenshots/element-area.js';
import { findLabels, withLabels } from './screenshots/labels.js';
import { contains, round, splitRows } from './screenshots/rects.js';
import { ScreenshotSetup } from './screenshots/setup.js';

/** The longer side of a screenshot, in pixels. Models take this size without scaling it down again. */
export const MAX_SCREENSHOT_SIDE = 1568;
/** The area of a screenshot, in pixels. */
export const MAX_SCREENSHOT_PIXELS = 1_150_000;
/** How many windows high or wide one picture is. Text in a larger one would be too small to read. */
export const MAX_WINDOWS_PER_PICTURE = 4;
/** The pictures of one screenshot of a long page or element. */
export const MAX_SCREENSHOT_TILES = 5;

/** Keeps the browser's rounding from making a scaled picture a pixel too large. */
const SCALE_MARGIN = 0.999;
const MASKING_ATTEMPTS = 3;
const MASKS_LOST =
  'No picture is given: while it was taken, the page kept replacing a frame or a revealed password, which has to be masked. Hide the password, or take a picture of the window only.';

/** The size in pixels to which pictures are scaled down. */
export interface PictureLimits {
  maxSide: number;
  maxPixels: number;
}

/**
 * Pictures of the window, an element or the whole page, in which revealed passwords and the frames that are not allowed
 * are masked. By default they suit a model. With `limits` there is one picture, as sharp as those and the device allow.
 */
export async function takeScreenshot(
  context: AutomationContext,
  type: ImageType,
  options: ScreenshotOptions = {},
  limits?: PictureLimits,
): Promise<Screenshot> {
  const setup = new ScreenshotSetup(context);
  try {
    await context.driver.waitUntilReady?.();
    const target = options.target === undefined ? undefined : await findPart(context, options.target);
    const { screenshot, labels } = await context.inMainFrame((frame) =>
      captureDocument(setup, frame, { ...options, type, target, limits }),
    );
    if (!labels.length) return screenshot;
    const pictures = await Promise.all(screenshot.pictures.map((each) => withLabels(setup, each, type, labels)));
    return { ...screenshot, pictures };
  } finally {
    await setup.restore();
  }
}

interface Request extends Omit<ScreenshotOptions, 'target'> {
  type: ImageType;
  target?: ElementHandle;
  limits?: PictureLimits;
}

async function captureDocument(
  setup: ScreenshotSetup,
  frame: DriverFrame,
  request: Request,
): Promise<{ screenshot: Screenshot; labels: Label[] }> {
  const { context, capture } = setup;
  const { target, limits } = request;
  if (target && !context.isCurrent(target.frame))
    throw new StepFailure("The target's document has gone. Read the page again.");
  const viewport = await context.driver.callInjected(frame, 'viewport');
  const window = round({ x: 0, y: 0, width: viewport.width, height: viewport.height });
  if (!window.width || !window.height)
    throw new PagewireError('unavailable', 'The page has no room in its window. Make that larger.');
  const { area: ofElement, element } = target
    ? await findElementArea(setup, target, { ...window, ...viewport.client })
    : {};
  // A main frame that is a child of the top frame is drawn only as far as its own viewport.
  const isWholePage = request.full && !frame.parentId;
  if (isWholePage) await setup.hideScrollBars(frame);
  const page = isWholePage ? await capture.pageArea() : undefined;
  const whole = round(ofElement ?? page ?? window);
  const tiles = limits ? [whole] : cutIntoTiles(whole, window);
  const area = { ...(tiles[0] as Rect), height: tiles.reduce((sum, { height }) => sum + height, 0) };
  // This comes before the masks, which leave an element no box.
  const { found = [], counts } = request.labels ? await findLabels(setup, area, window) : {};
  const pageBefore = contains(window, area) ? undefined : (page ?? (await capture.pageArea()));
  const isWindow = !target && !page && !frame.parentId;
  const pictures: Picture[] = [];
  for (const tile of tiles) {
    const view = { area: tile, viewport, isWindow, page: pageBefore };
    pictures.push(await whileMasked(setup, frame, () => takePicture(setup, frame, request, view)));
  }
  const isForeign = (each: DriverFrame): boolean => each.facts.origin !== frame.facts.origin;
  const mayLackFrames = Boolean(pageBefore) && context.driver.frames().some(isForeign);
  // On a phone the window may have moved, and points count from where it is afterwards.
  const pageAfter = pageBefore && (await capture.pageArea());
  const move = (rect: Rect): Rect =>
    pageBefore && pageAfter
      ? round({ ...rect, x: rect.x + pageAfter.x - pageBefore.x, y: rect.y + pageAfter.y - pageBefore.y })
      : rect;
  return {
    screenshot: {
      pictures: pictures.map((each) => ({ ...each, area: move(each.area) })),
      viewport,
      page,
      element,
      mayLackFrames,
      labels: counts,
    },
    labels: found.map((each) => ({ ...each, box: move(each.box) })),
  };
}

/** The browser resizes the page for each picture beyond the window, at which a page may render its fields and frames anew. */
async function whileMasked(setup: ScreenshotSetup, frame: DriverFrame, take: () => Promise<Picture>): Promise<Picture> {
  for (let attempt = 0; attempt < MASKING_ATTEMPTS; attempt++) {
    await setup.mask(frame);
    const picture = await take();
    if (await setup.haveMasksHeld(frame)) return picture;
  }
  throw new PagewireError('unavailable', MASKS_LOST);
}

/** What is over the limits is left out: the bottom, and the side that is further from the window. */
function cutIntoTiles(whole: Rect, window: Rect): Rect[] {
  const tileHeight = MAX_WINDOWS_PER_PICTURE * window.height;
  const width = Math.min(whole.width, MAX_WINDOWS_PER_PICTURE * window.width);
  const height = Math.min(whole.height, MAX_SCREENSHOT_TILES * tileHeight);
  const x = Math.max(whole.x, Math.min(window.width, whole.x + whole.width) - width);
  return splitRows({ x, y: whole.y, width, height }, Math.ceil(height / tileHeight));
}

async function takePicture(
  { capture }: ScreenshotSetup,
  frame: DriverFrame,
  { type, target, limits }: Request,
  view: { area: Rect; viewport: Viewport; isWindow: boolean; page?: Rect },
): Promise<Picture> {
  const { area, viewport, isWindow, page } = view;
  const { maxSide = MAX_SCREENSHOT_SIDE, maxPixels = MAX_SCREENSHOT_PIXELS } = limits ?? {};
  const { width, height } = area;
  const fitting = Math.min(maxSide / Math.max(width, height), Math.sqrt(maxPixels / (width * height)));
  // For a model, one pixel for each CSS pixel is sharp enough, costs less, and makes coordinates points.
  const sharpest = limits || target ? viewport.ratio : Math.min(viewport.ratio, 1);
  const scale = (fitting < sharpest ? SCALE_MARGIN * fitting : sharpest) / viewport.ratio;
  const needsClip = !isWindow || scale !== 1 || viewport.isScaled;
  const data = await capture.screenshot({ frame, type, clip: needsClip ? { area, scale, page } : undefined });
  const size = (type === 'image/png' ? PNG : JPG).calculate(Buffer.from(data, 'base64'));
  return { data, width: size.width, height: size.height, area };
}
