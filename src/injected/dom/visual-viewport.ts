// On a phone, a page that overflows is laid out for a viewport that is larger than the screen, which then shows a part
// of it. The DOM's coordinates count from the corner of the layout viewport, and input and screenshots from the screen's.
import type { Point } from '../../core/actionability.js';

/** Converts a point, or the corner of a box, from the DOM's coordinates to those of the visible window. */
export function toWindow<Place extends Point>(place: Place): Place {
  return { ...place, x: place.x - (visualViewport?.offsetLeft ?? 0), y: place.y - (visualViewport?.offsetTop ?? 0) };
}

/** The reverse of `toWindow`. */
export function fromWindow({ x, y }: Point): Point {
  return { x: x + (visualViewport?.offsetLeft ?? 0), y: y + (visualViewport?.offsetTop ?? 0) };
}

/** The part of the layout viewport that is in view, without scroll bars, in the DOM's coordinates. */
export function visibleBox(): DOMRect {
  const { offsetLeft = 0, offsetTop = 0, width = innerWidth, height = innerHeight } = visualViewport ?? {};
  return new DOMRect(offsetLeft, offsetTop, width, height);
}

/** Whether this is a phone that has made the layout viewport wider than the page's root, to hold what overflows. */
export function isViewportWidened(): boolean {
  const { clientWidth, clientHeight } = document.scrollingElement ?? document.documentElement;
  const [extraWidth, extraHeight] = [innerWidth - clientWidth, innerHeight - clientHeight];
  // The viewport keeps its shape as it grows, which the room for a scroll bar does not.
  return extraWidth > 0 && extraHeight > 0 && Math.abs(extraWidth - extraHeight) > 1;
}

/** The size of the visible window, with its scroll bars. */
export function windowSize(): { width: number; height: number } {
  const { width, height } = isViewportWidened() ? visibleBox() : { width: innerWidth, height: innerHeight };
  return { width: Math.round(width), height: Math.round(height) };
}

/**
 * Moves the screen over a layout viewport that is larger, which `scrollBy` does not do, and returns whether it moved.
 * `scrollIntoView` does, so the root's scroll margin is made the wanted area, by an animation that leaves the DOM alone.
 */
export function panWindow({ left = 0, top = 0 }: ScrollToOptions): boolean {
  if (!isViewportWidened()) return false;
  const position = (): string => [visualViewport?.pageLeft, visualViewport?.pageTop].join();
  const [root, view, before] = [document.documentElement, visibleBox(), position()];
  const box = root.getBoundingClientRect();
  const scrollMargin = [
    box.top - view.top - top,
    view.right + left - box.right,
    view.bottom + top - box.bottom,
    box.left - view.left - left,
  ]
    .map((distance) => `${distance}px`)
    .join(' ');
  const animation = root.animate({ scrollMargin: [scrollMargin, scrollMargin] }, { fill: 'both' });
  root.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  animation.cancel();
  return position() !== before;
}
