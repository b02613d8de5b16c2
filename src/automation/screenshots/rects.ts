// Arithmetic on rectangles.
import type { FramePlace, Rect } from '../../core/screenshot.js';

/** Layout works in fractions of a pixel, so edges that differ by less than this are the same. */
const TOLERANCE_PX = 1;

/** What two rectangles have in common, if that is at least a pixel each way. */
export function intersect(a: Rect, b: Rect): Rect | undefined {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width >= TOLERANCE_PX && height >= TOLERANCE_PX ? { x, y, width, height } : undefined;
}

export function contains(outer: Rect, inner: Rect): boolean {
  const common = intersect(outer, inner);
  return Boolean(common && inner.width - common.width <= TOLERANCE_PX && inner.height - common.height <= TOLERANCE_PX);
}

/** Scales a rectangle, and then moves it by `origin`. */
export function transform(rect: Rect, { origin, scale }: Pick<FramePlace, 'origin' | 'scale'>): Rect {
  return {
    x: origin.x + rect.x * scale.x,
    y: origin.y + rect.y * scale.y,
    width: rect.width * scale.x,
    height: rect.height * scale.y,
  };
}

/** The part of a rectangle in a frame that shows through the frames around it, in the main frame's viewport. */
export function mapThroughFrames(rect: Rect, places: FramePlace[]): Rect | undefined {
  return places.reduce<Rect | undefined>(
    (inner, place) => inner && intersect(transform(inner, place), place.shown),
    rect,
  );
}

/** The nearest rectangle of whole pixels. */
export function round({ x, y, width, height }: Rect): Rect {
  const [left, top] = [Math.round(x), Math.round(y)];
  return { x: left, y: top, width: Math.round(x + width) - left, height: Math.round(y + height) - top };
}

/** Cuts a rectangle into `count` strips of about the same height, from the top. */
export function splitRows(rect: Rect, count: number): Rect[] {
  const edge = (index: number): number => rect.y + Math.round((index * rect.height) / count);
  return Array.from({ length: count }, (_, index) => ({
    ...rect,
    y: edge(index),
    height: edge(index + 1) - edge(index),
  }));
}
