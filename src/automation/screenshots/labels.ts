// Gathers the references of a page's documents, and has them drawn into pictures.
import type { DriverFrame } from '../../core/driver-frame.js';
import { MAX_FRAME_BUSY_MS } from '../../core/page.js';
import type { ImageType, Label, Picture, Rect, Screenshot } from '../../core/screenshot.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import { withReferences } from '../references.js';
import { intersect, mapThroughFrames, transform } from './rects.js';
import type { ScreenshotSetup } from './setup.js';

/** The labels of one screenshot. */
export const MAX_SCREENSHOT_LABELS = 500;

/** The labels in an area, from the main frame and every allowed frame that is drawn. */
export async function findLabels(
  setup: ScreenshotSetup,
  area: Rect,
  window: Rect,
): Promise<{ found: Label[]; counts: Screenshot['labels'] }> {
  const { context } = setup;
  const { driver } = context;
  const mainFrame = context.mainFrame();
  async function labelsIn(frame: DriverFrame): Promise<Label[]> {
    const places = await setup.placesOf(frame, window);
    if (!places || places.some(({ isCovered }) => isCovered)) return [];
    const [own, ...outer] = places;
    const shown = own ? mapThroughFrames(own.shown, outer) : area;
    if (!shown || !intersect(shown, area)) return [];
    await driver.inspectDocument?.(frame);
    return (await driver.callInjected(frame, 'listLabels')).flatMap(({ text, box }) => {
      const inWindow = mapThroughFrames(box, places);
      return inWindow && intersect(inWindow, area) ? { text: withReferences(frame, text), box: inWindow } : [];
    });
  }
  const children = driver
    .frames()
    .filter((frame) => context.canReach(frame) && !frame.isPdf && setup.pathOf(frame)?.length);
  const lists = await Promise.all([
    labelsIn(mainFrame),
    ...children.map((frame) => withTimeout(MAX_FRAME_BUSY_MS, labelsIn(frame)).catch(ignore())),
  ]);
  const all = lists.flatMap((list) => list ?? []);
  const found = all.slice(0, MAX_SCREENSHOT_LABELS);
  const unreadFrames = lists.filter((list) => !list).length;
  return { found, counts: { count: found.length, leftOut: all.length - found.length, unreadFrames } };
}

/** The picture with those of the labels that are in it. */
export async function withLabels(
  { context }: ScreenshotSetup,
  picture: Picture,
  type: ImageType,
  labels: Label[],
): Promise<Picture> {
  const { area } = picture;
  const scale = { x: picture.width / area.width, y: picture.height / area.height };
  const toPixels = { scale, origin: { x: -area.x * scale.x, y: -area.y * scale.y } };
  const inside = labels.flatMap(({ text, box }) => {
    const part = intersect(box, area);
    return part ? { text, box: transform(part, toPixels) } : [];
  });
  if (!inside.length) return picture;
  return { ...picture, data: await context.call(context.mainFrame(), 'drawLabels', picture.data, type, inside) };
}
