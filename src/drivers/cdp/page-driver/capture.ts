import type { DriverFrame } from '../../../core/driver-frame.js';
import type { CaptureDriver, Rect } from '../../../core/screenshot.js';
import type { CdpFrame } from '../frame.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { IsolatedWorld } from './isolated-world.js';

const JPEG_QUALITY = 85;
/** Keeps the browser's rounding from making a scaled picture a pixel too large. */
const SCALE_MARGIN = 0.999;

/** The `capture` part of a tab's driver. */
export function createCapture(tab: CdpTabHandle): CaptureDriver {
  const { session } = tab;

  /** Where a child frame's viewport is in the tab. */
  async function areaOfFrame(frame: DriverFrame, viewport: Rect): Promise<Rect> {
    const { backendNodeId } = await session.send('DOM.getFrameOwner', { frameId: frame.frameId });
    const [x = 0, y = 0] = (await session.send('DOM.getBoxModel', { backendNodeId })).model.content;
    return { ...viewport, x, y };
  }

  return {
    keepRendering: () => tab.focus.startScreencast(),
    maskFrame: (parent: CdpFrame, { frameId }) =>
      IsolatedWorld.use(parent, (world) =>
        world.withFrameElement(frameId, (element) => world.call('maskFrame', element)),
      ),
    async screenshot({ frame, type, viewport, fullPage, scaleFor }) {
      const { cssContentSize, cssVisualViewport } = await session.send('Page.getLayoutMetrics');
      const { zoom = 1 } = cssVisualViewport;
      const area = fullPage ? cssContentSize : frame.parentId ? await areaOfFrame(frame, viewport) : viewport;
      const scale = scaleFor(area);
      const clip = {
        x: area.x * zoom,
        y: area.y * zoom,
        width: area.width * zoom,
        height: area.height * zoom,
        scale: scale < 1 ? SCALE_MARGIN * scale : 1,
      };
      const { data } = await session.send('Page.captureScreenshot', {
        ...(type === 'image/png' ? { format: 'png' } : { format: 'jpeg', quality: JPEG_QUALITY }),
        ...((scale < 1 || area !== viewport) && { clip }),
        captureBeyondViewport: fullPage,
      });
      return data;
    },
  };
}
