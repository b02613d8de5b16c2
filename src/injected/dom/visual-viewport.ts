// On a phone, a page that overflows is laid out for a viewport that is larger than the screen, which then shows a part
// of it. The DOM's coordinates count from the corner of the layout viewport, and input and screenshots from the screen's.
import type { Point } from '../../core/actionability.js';
import type { ScrollDirection } from '../../core/step.js';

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

/** Moves the screen to the page's top or bottom, which `scrollBy` does not do. Returns whether it moved. */
export function panWindow(direction: ScrollDirection): boolean {
  if (direction === 'left' || direction === 'right' || !isViewportWidened()) return false;
  const before = visualViewport?.pageTop;
  const isUp = direction === 'up' || direction === 'top';
  // The root may be only as high as the screen, with the page overflowing it.
  const outer = [document.documentElement, document.body, ...(document.body?.children ?? [])].find(
    (each) => isUp || (each && each.getBoundingClientRect().bottom > visibleBox().bottom + 1),
  );
  outer?.scrollIntoView({ block: isUp ? 'start' : 'end', inline: 'nearest', behavior: 'instant' });
  return visualViewport?.pageTop !== before;
}
