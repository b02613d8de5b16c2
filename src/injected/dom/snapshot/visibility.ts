// Detects elements that have a layout box but can't be seen.
import { selfAndAncestors } from '../elements.js';

/** Smaller boxes and fonts count as invisible. Text for screen readers is usually put in a one-pixel box. */
const MIN_VISIBLE_PX = 2;
/** A box that is lower than this share of the window is more likely a carousel's slide than a closed menu. */
const MIN_DRAWER_SHARE = 0.8;
const TRANSPARENT = /^rgba\(.*, 0\)$|\/ 0\)$/;
const REPLACED_TAG = /^(img|canvas|video|audio|iframe|embed|object)$/;
const CLIPPED_AWAY = /^inset\((50|100)%\)|^circle\(0(px|%)/;

/** How CSS hides an element. `faded` hides all descendants. Positioned descendants can escape `clipped` and `moved`. */
export type Concealment = 'faded' | 'clipped' | 'moved';

/** How an element is hidden by opacity, clipping, a zero size or an off-screen position. Undefined if it is not. */
export function concealmentOf(
  element: Element,
  style: CSSStyleDeclaration,
  display: string,
  position: string,
): Concealment | undefined {
  if (display === 'contents') return undefined;
  const clipPath = style.getPropertyValue('clip-path');
  if (Number(style.getPropertyValue('opacity')) < 0.05 || (clipPath !== 'none' && CLIPPED_AWAY.test(clipPath)))
    return 'faded';
  if (position === 'static') {
    // Neither property applies to an inline box. Overflow that is hidden in one direction is never visible in the other.
    if (display === 'inline' && element instanceof HTMLElement && !REPLACED_TAG.test(element.localName))
      return undefined;
    if (style.getPropertyValue('overflow-y') === 'visible' && style.getPropertyValue('transform') === 'none')
      return undefined;
  }
  // The overflow of these two applies to the viewport.
  if (element === document.body || element === document.documentElement) return undefined;

  const box = element.getBoundingClientRect();
  if (/absolute|fixed/.test(position) && isEmptyClip(style.clip)) return 'faded';
  if (!box.width && !box.height && style.transform.startsWith('matrix(0,') && style.display !== 'inline')
    return 'faded';
  const isFlat = (size: number, sideOverflow: string): boolean => size < MIN_VISIBLE_PX && sideOverflow !== 'visible';
  if (style.display !== 'inline' && (isFlat(box.width, style.overflowX) || isFlat(box.height, style.overflowY)))
    return position === 'static' ? 'clipped' : 'moved';
  return isOffPage(element, box, position) ? 'moved' : undefined;
}

/** Whether `content-visibility` hides an element's content. It has no effect on inline boxes and on most of a table's. */
export function skipsContent(style: CSSStyleDeclaration, display: string): boolean {
  const applies = !/^(inline|contents|(inline-)?table|table-(?!cell|caption).*|ruby.*)$/.test(display);
  return applies && style.getPropertyValue('content-visibility') === 'hidden';
}

/** Whether a child with this CSS `position` is visible although its parent is concealed. */
export function escapesConcealment(concealment: Concealment, position: string): boolean {
  return concealment !== 'faded' && (position === 'fixed' || (position === 'absolute' && concealment === 'clipped'));
}

/** Whether text with this style is visible: not tiny or transparent. `color` is its fill. */
export function isTextPainted(style: CSSStyleDeclaration, color = style.webkitTextFillColor): boolean {
  if (Number.parseFloat(style.getPropertyValue('font-size')) < MIN_VISIBLE_PX) return false;
  return !TRANSPARENT.test(color) || style.webkitTextStrokeWidth !== '0px';
}

/** Whether an offset or an indent is one with which pages move text off the screen. */
export function isFarOff(length: string): boolean {
  return length.startsWith('-') && Number.parseFloat(length) < -900;
}

/** Whether a pseudo-element is visible. It has no box to measure, so its style decides. */
export function isPseudoElementPainted(style: CSSStyleDeclaration): boolean {
  const { position, overflow, width, height, left, top } = style;
  if (style.display === 'none' || style.visibility !== 'visible' || Number(style.opacity) < 0.05) return false;
  if (CLIPPED_AWAY.test(style.clipPath) || /^matrix\(0, 0,|, 0, 0(, \S+){2}\)$/.test(style.transform)) return false;
  if (overflow !== 'visible' && [width, height].some((size) => Number.parseFloat(size) < MIN_VISIBLE_PX)) return false;
  const isMovedAway = [left, top].some(isFarOff);
  if (style.display !== 'inline' && isFarOff(style.textIndent)) return false;
  if (/absolute|fixed/.test(position) && (isEmptyClip(style.clip) || isMovedAway)) return false;
  return isTextPainted(style) || (style.backgroundClip.includes('text') && isTextPainted(style, 'gradient'));
}

function isEmptyClip(clip: string): boolean {
  const [top = 0, right, bottom, left = 0] = clip.match(/-?[\d.]+/g)?.map(Number) ?? [];
  return (
    right !== undefined && bottom !== undefined && (right - left < MIN_VISIBLE_PX || bottom - top < MIN_VISIBLE_PX)
  );
}

/** Whether the element is positioned where no scrolling can bring it into view. */
function isOffPage(element: Element, box: DOMRect, position: string): boolean {
  // An empty box may only be the anchor for positioned children.
  if (!box.width && !box.height) return false;
  const parent = element instanceof HTMLElement ? element.offsetParent : undefined;
  if (position === 'fixed' && !parent)
    return box.right < 0 || box.bottom < 0 || box.left >= innerWidth || box.top >= innerHeight;
  if (box.right + scrollX > 0 && box.bottom + scrollY > 0) return position !== 'static' && isClosedDrawer(element, box);
  let [right, bottom] = [box.right, box.bottom];
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    right +=
      outer.scrollLeft + (getComputedStyle(outer).direction === 'rtl' ? outer.scrollWidth - outer.clientWidth : 0);
    bottom += outer.scrollTop;
    // A `column-reverse` list, such as a chat's, has its scroll origin at the bottom.
    if (getComputedStyle(outer).flexDirection === 'column-reverse') bottom += outer.scrollHeight - outer.clientHeight;
  }
  return right < 0 || bottom < 0;
}

/** Whether this is a menu as high as the window that waits beyond its right edge, where no scrolling reaches. */
function isClosedDrawer(element: Element, box: DOMRect): boolean {
  const { clientWidth, clientHeight, scrollWidth } = document.scrollingElement ?? document.documentElement;
  if (box.left < clientWidth || box.width >= clientWidth || box.height < MIN_DRAWER_SHARE * clientHeight) return false;
  const scrolls = (outer: Element): boolean => /auto|scroll/.test(getComputedStyle(outer).overflowX);
  return box.left + scrollX >= scrollWidth && !selfAndAncestors(element).slice(1).some(scrolls);
}
