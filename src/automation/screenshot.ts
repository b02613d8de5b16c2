import type { ImageType } from '../core/automation.js';
import { MAX_FRAME_BUSY_MS } from '../core/page.js';
import type { CdpFrame } from '../drivers/cdp/frame.js';
import { IsolatedWorld } from '../drivers/cdp/page-driver/isolated-world.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import type { AutomationContext } from './context.js';

/** What models take without scaling it down again. */
export const MAX_SCREENSHOT_SIDE = 1568;
/** In pixels. */
export const MAX_SCREENSHOT_PIXELS = 1_150_000;

const JPEG_QUALITY = 85;

export interface ScreenshotOptions {
  /** All of the document, and not only what its window shows. */
  fullPage?: boolean;
  maxSide: number;
  maxPixels: number;
}

const FOR_MODELS: ScreenshotOptions = { maxSide: MAX_SCREENSHOT_SIDE, maxPixels: MAX_SCREENSHOT_PIXELS };

/** What the tab's window shows, without the frames that are not allowed and the passwords that are revealed. */
export async function takeScreenshot(
  context: AutomationContext,
  type: ImageType,
  { fullPage, maxSide, maxPixels } = FOR_MODELS,
): Promise<string> {
  const { session, frames, foreground } = context.tab;
  const veiled = new Set<IsolatedWorld>();
  /** The documents that have been asked to mask something. One that is busy may still do so. */
  const asked = new Set<IsolatedWorld>();
  async function maskPasswords(world: IsolatedWorld): Promise<true> {
    asked.add(world);
    if (await world.call('maskPasswords')) veiled.add(world);
    return true;
  }
  async function mayShow(frame: CdpFrame): Promise<boolean> {
    if (!frame.parentId || frame === context.mainFrame()) return true;
    if (!context.canReach(frame)) return false;
    // A frame that can't be searched for passwords is left out whole.
    return Boolean(await withTimeout(MAX_FRAME_BUSY_MS, IsolatedWorld.of(frame).then(maskPasswords)).catch(ignore()));
  }
  const stopFilming = foreground.startScreencast();
  try {
    return await context.inMainFrame(async (top) => {
      const all = frames.all();
      const [, ...verdicts] = await Promise.all([maskPasswords(top), ...all.map(mayShow)]);
      const hidden = new Set(all.filter((_, index) => !verdicts[index]));
      for (const frame of hidden) {
        const parent = frames.get(frame.parentId ?? '');
        if (!parent || hidden.has(parent) || !context.canReach(parent)) continue;
        const world = await IsolatedWorld.of(parent);
        asked.add(world);
        veiled.add(world);
        await world.withOwnerOf(frame, (owner) => world.call('maskFrame', owner));
      }
      for (const world of [...veiled, ...veiled]) await context.nextFrame(world);
      const { ratio, ...shown } = await top.call('viewport');
      const { cssContentSize, cssVisualViewport } = await session.send('Page.getLayoutMetrics');
      const { zoom = 1 } = cssVisualViewport;
      const area = fullPage
        ? cssContentSize
        : context.progress.permissions.isFramed
          ? await placeOfFrame(context, shown)
          : shown;
      const [width, height] = [area.width * ratio, area.height * ratio];
      const scale = Math.min(maxSide / Math.max(width, height), Math.sqrt(maxPixels / (width * height)));
      const clip = {
        x: area.x * zoom,
        y: area.y * zoom,
        width: area.width * zoom,
        height: area.height * zoom,
        scale: scale < 1 ? 0.999 * scale : 1,
      };
      const { data } = await session.send('Page.captureScreenshot', {
        ...(type === 'image/png' ? { format: 'png' } : { format: 'jpeg', quality: JPEG_QUALITY }),
        ...((scale < 1 || area !== shown) && { clip }),
        captureBeyondViewport: fullPage,
      });
      return data;
    });
  } finally {
    for (const world of asked) void world.call('unmask').catch(ignore());
    stopFilming();
  }
}

async function placeOfFrame<Area>(context: AutomationContext, size: Area): Promise<Area> {
  const { session } = context.tab;
  const { backendNodeId } = await session.send('DOM.getFrameOwner', { frameId: context.mainFrame().frameId });
  const [x, y] = (await session.send('DOM.getBoxModel', { backendNodeId })).model.content;
  return { ...size, x, y };
}
