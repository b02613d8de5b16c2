import type { ImageType } from '../core/access.js';
import { MAX_FRAME_BUSY_MS } from '../core/page.js';
import type { CdpFrame } from '../drivers/cdp/frame.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import type { View } from './view.js';
import { World } from './world.js';

/** What models take without scaling it down again. */
export const MAX_SCREENSHOT_SIDE = 1568;
/** In pixels. */
export const MAX_SCREENSHOT_PIXELS = 1_150_000;

const JPEG_QUALITY = 85;

export interface Framing {
  /** All of the document, and not only what its window shows. */
  isWhole?: boolean;
  mostSide: number;
  mostPixels: number;
}

const FOR_MODELS: Framing = { mostSide: MAX_SCREENSHOT_SIDE, mostPixels: MAX_SCREENSHOT_PIXELS };

/** What the tab's window shows, without the frames that are not allowed and the passwords that are revealed. */
export async function screenshot(
  view: View,
  type: ImageType,
  { isWhole, mostSide, mostPixels } = FOR_MODELS,
): Promise<string> {
  const { session, frames, foreground } = view.tab;
  const veiled = new Set<World>();
  /** The documents that have been asked to mask something. One that is busy may still do so. */
  const asked = new Set<World>();
  async function maskPasswords(world: World): Promise<true> {
    asked.add(world);
    if (await world.call('maskPasswords')) veiled.add(world);
    return true;
  }
  async function mayShow(frame: CdpFrame): Promise<boolean> {
    if (!frame.parentId || frame === view.topFrame()) return true;
    if (!view.reaches(frame)) return false;
    // A frame that can't be searched for passwords is left out whole.
    return Boolean(await withTimeout(MAX_FRAME_BUSY_MS, World.of(frame).then(maskPasswords)).catch(ignore()));
  }
  const stopFilming = foreground.film();
  try {
    return await view.inTop(async (top) => {
      const all = frames.all();
      const [, ...verdicts] = await Promise.all([maskPasswords(top), ...all.map(mayShow)]);
      const hidden = new Set(all.filter((_, index) => !verdicts[index]));
      for (const frame of hidden) {
        const parent = frames.get(frame.parentId ?? '');
        if (!parent || hidden.has(parent) || !view.reaches(parent)) continue;
        const world = await World.of(parent);
        asked.add(world);
        veiled.add(world);
        await world.withOwnerOf(frame, (owner) => world.call('veil', owner));
      }
      for (const world of [...veiled, ...veiled]) await view.nextFrame(world);
      const { ratio, ...shown } = await top.call('viewport');
      const { cssContentSize, cssVisualViewport } = await session.send('Page.getLayoutMetrics');
      const { zoom = 1 } = cssVisualViewport;
      const area = isWhole
        ? cssContentSize
        : view.progress.permissions.isFramed
          ? await placeOfFrame(view, shown)
          : shown;
      const [width, height] = [area.width * ratio, area.height * ratio];
      const scale = Math.min(mostSide / Math.max(width, height), Math.sqrt(mostPixels / (width * height)));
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
        captureBeyondViewport: isWhole,
      });
      return data;
    });
  } finally {
    for (const world of asked) void world.call('unveil').catch(ignore());
    stopFilming();
  }
}

async function placeOfFrame<Area>(view: View, size: Area): Promise<Area> {
  const { session } = view.tab;
  const { backendNodeId } = await session.send('DOM.getFrameOwner', { frameId: view.topFrame().frameId });
  const [x, y] = (await session.send('DOM.getBoxModel', { backendNodeId })).model.content;
  return { ...size, x, y };
}
