import type { Protocol } from 'devtools-protocol';
import type { Point } from '../../../core/actionability.js';
import type { DriverFrame } from '../../../core/driver-frame.js';
import type { CaptureDriver, CaptureRequest } from '../../../core/screenshot.js';
import type { CdpFrame } from '../frame.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { IsolatedWorld } from './isolated-world.js';

const JPEG_QUALITY = 85;

/** The `capture` part of a tab's driver. */
export function createCapture(tab: CdpTabHandle): CaptureDriver {
  const { session } = tab;

  /** Where a child frame's viewport is in the tab's. */
  async function originOfFrame({ frameId }: DriverFrame): Promise<Point> {
    const { backendNodeId } = await session.send('DOM.getFrameOwner', { frameId });
    const [x = 0, y = 0] = (await session.send('DOM.getBoxModel', { backendNodeId })).model.content;
    return { x, y };
  }

  /** A clip counts from the corner of the document, in CSS pixels times the browser's zoom. */
  async function toCdpClip(
    frame: DriverFrame,
    { area, scale, page }: NonNullable<CaptureRequest['clip']>,
  ): Promise<Protocol.Page.Viewport> {
    const metrics = await session.send('Page.getLayoutMetrics');
    const { zoom = 1 } = metrics.cssVisualViewport;
    const scrolled = page ? { x: -page.x, y: -page.y } : originOfWindow(metrics);
    const inTab = frame.parentId ? await originOfFrame(frame) : { x: 0, y: 0 };
    return {
      x: (scrolled.x + inTab.x + area.x) * zoom,
      y: (scrolled.y + inTab.y + area.y) * zoom,
      width: area.width * zoom,
      height: area.height * zoom,
      scale,
    };
  }

  return {
    keepRendering: () => tab.focus.keepRendering(),
    callOnFrameElement: (parent: CdpFrame, { frameId }, method) =>
      IsolatedWorld.use(parent, (world) =>
        world.withFrameElement(frameId, (element) => world.call<typeof method>(method, ...([element] as never))),
      ) as never,
    async pageArea() {
      const metrics = await session.send('Page.getLayoutMetrics');
      const { x, y } = originOfWindow(metrics);
      return { ...metrics.cssContentSize, x: -x, y: -y };
    },
    async screenshot({ frame, type, clip }) {
      const { data } = await session.send('Page.captureScreenshot', {
        ...(type === 'image/png' ? { format: 'png' } : { format: 'jpeg', quality: JPEG_QUALITY }),
        clip: clip && (await toCdpClip(frame, clip)),
        captureBeyondViewport: Boolean(clip?.page),
      });
      return data;
    },
  };
}

/** Where the window is in the document. The visual viewport's own `pageX` counts from the right in a right-to-left page. */
function originOfWindow({ cssLayoutViewport, cssVisualViewport }: Protocol.Page.GetLayoutMetricsResponse): Point {
  return {
    x: cssLayoutViewport.pageX + cssVisualViewport.offsetX,
    y: cssLayoutViewport.pageY + cssVisualViewport.offsetY,
  };
}
