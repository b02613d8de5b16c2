import { JPG } from 'image-size/types/jpg';
import { PNG } from 'image-size/types/png';
import type { ImageType } from '../core/automation.js';
import type { DriverFrame } from '../core/driver-frame.js';
import { PagewireError } from '../core/errors.js';
import { MAX_FRAME_BUSY_MS } from '../core/page.js';
import type { Rect } from '../core/screenshot.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import type { AutomationContext } from './context.js';

/** The longer side of a screenshot, in pixels. Models take this size without scaling it down again. */
export const MAX_SCREENSHOT_SIDE = 1568;
/** The area of a screenshot, in pixels. */
export const MAX_SCREENSHOT_PIXELS = 1_150_000;

/** What a screenshot covers, and the size in pixels to which it is scaled down. */
export interface ScreenshotOptions {
  /** All of the document, and not only the viewport. */
  fullPage?: boolean;
  maxSide: number;
  maxPixels: number;
}

const FOR_MODELS: ScreenshotOptions = { maxSide: MAX_SCREENSHOT_SIDE, maxPixels: MAX_SCREENSHOT_PIXELS };

/** Says how to get from a picture's pixels to a point that a step takes, unless they are the same. */
function notesOnScale(data: string, type: ImageType, { width, height }: Rect): string[] {
  const picture = (type === 'image/png' ? PNG : JPG).calculate(Buffer.from(data, 'base64'));
  if (Math.abs(picture.width - width) <= 1) return [];
  const sizes = `The picture is ${picture.width} by ${picture.height} pixels, and the window ${width} by ${height} CSS pixels`;
  const factor = Number((width / picture.width).toFixed(3));
  return [`${sizes}. For a target such as at 50,60, multiply the picture's coordinates by ${factor}.`];
}

/** A picture of the page in base64, in which revealed passwords and the frames that are not allowed are masked. */
export async function takeScreenshot(
  context: AutomationContext,
  type: ImageType,
  options = FOR_MODELS,
): Promise<string> {
  const { fullPage, maxSide, maxPixels } = options;
  const { driver } = context;
  const { capture } = driver;
  if (!capture) throw new PagewireError('unavailable', context.readOnlyReason);
  await driver.waitUntilReady?.();
  const masked = new Set<DriverFrame>();
  /** The documents that have been asked to mask something. One that is busy may still do so. */
  const asked = new Set<DriverFrame>();

  async function maskPasswords(frame: DriverFrame): Promise<true> {
    asked.add(frame);
    if (await driver.callInjected(frame, 'maskPasswords')) masked.add(frame);
    return true;
  }

  async function mayShow(frame: DriverFrame): Promise<boolean> {
    if (!frame.parentId || frame === context.mainFrame()) return true;
    if (!context.canReach(frame)) return false;
    // A frame that can't be searched for passwords is masked whole.
    return Boolean(await withTimeout(MAX_FRAME_BUSY_MS, maskPasswords(frame)).catch(ignore()));
  }

  const stopRendering = capture.keepRendering?.();
  try {
    const { data, viewport } = await context.inMainFrame(async (mainFrame) => {
      const frames = driver.frames();
      const [, ...verdicts] = await Promise.all([maskPasswords(mainFrame), ...frames.map(mayShow)]);
      const hidden = new Set(frames.filter((_, index) => !verdicts[index]));
      for (const frame of hidden) {
        const parent = driver.frame(frame.parentId ?? '');
        if (!parent || hidden.has(parent) || !context.canReach(parent)) continue;
        asked.add(parent);
        masked.add(parent);
        await capture.maskFrame(parent, frame);
      }
      // A mask is certain to have been drawn only by the second animation frame.
      for (const frame of [...masked, ...masked]) await context.nextAnimationFrame(frame);
      const { ratio, ...viewport } = await driver.callInjected(mainFrame, 'viewport');
      const scaleFor = (area: Rect): number => {
        const [width, height] = [area.width * ratio, area.height * ratio];
        return Math.min(maxSide / Math.max(width, height), Math.sqrt(maxPixels / (width * height)), 1);
      };
      return { data: await capture.screenshot({ frame: mainFrame, type, viewport, fullPage, scaleFor }), viewport };
    });
    if (options === FOR_MODELS) context.progress.notes.push(...notesOnScale(data, type, viewport));
    return data;
  } finally {
    for (const frame of asked) void driver.callInjected(frame, 'unmask').catch(ignore());
    stopRendering?.();
  }
}
