// Says which element makes a page scroll sideways, which on a phone is nearly always a fault of its layout.

import { ELEMENT_MARK } from '../../../core/injected-script.js';
import { boundingBoxOf } from '../dom-text.js';
import { contentBoxesOf, elementIdOf, renderedChildren } from '../elements.js';
import { isViewportWidened } from '../visual-viewport.js';
import type { SnapshotNote } from './nodes.js';
import { selectorOf, selectorWithPlace } from './source-selector.js';

/** How many elements the search for the cause of sideways scrolling looks at. */
export const MAX_OVERFLOW_ELEMENTS = 20_000;

const MAX_NAMED_CAUSES = 3;
/** Layout works in fractions of a pixel. */
const TOLERANCE_PX = 1;

/** An element that reaches past the window's edge, while its parent does not. */
interface Cause {
  element: Element;
  /** How far it reaches from the page's starting edge, which in a right-to-left page is the right one. */
  reach: number;
  /** Its own box fits, and its text or what CSS draws in it does not. */
  isContent: boolean;
}

/** A note on why the top document scrolls sideways. A page that does not costs one comparison. */
export function notesOnSidewaysOverflow(): SnapshotNote[] {
  const page = document.scrollingElement;
  if (!page || page.scrollWidth <= page.clientWidth + TOLERANCE_PX || window !== top || !canScrollSideways()) return [];
  const causes = findCauses(page.clientWidth).sort((a, b) => b.reach - a.reach);
  const named = [...new Map(causes.toReversed().map((cause) => [selectorOf(cause.element), cause])).values()]
    .sort((a, b) => b.reach - a.reach)
    .slice(0, MAX_NAMED_CAUSES);
  const more = causes.length > named.length ? `; and ${causes.length - named.length} more` : '';
  const why = named.length
    ? `Past the edge: ${named.map((cause) => describeCause(cause, page.clientWidth)).join('; ')}${more}.`
    : 'No element was found that causes it.';
  const sizes = `it is ${page.scrollWidth} px wide in a window of ${page.clientWidth} px`;
  return [{ kind: 'note', text: `The page scrolls sideways: ${sizes}. ${why}` }];
}

/** The window takes its `overflow` from the root, or else from the body. A phone widens its viewport in spite of that. */
function canScrollSideways(): boolean {
  const { overflowX, writingMode } = getComputedStyle(elementWithWindowsOverflow());
  return writingMode === 'horizontal-tb' && (isViewportWidened() || !/hidden|clip/.test(overflowX));
}

function elementWithWindowsOverflow(): Element {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === 'visible' ? (document.body ?? root) : root;
}

function findCauses(windowWidth: number): Cause[] {
  const root = document.documentElement;
  const isRightToLeft = getComputedStyle(document.body ?? root).direction === 'rtl';
  const reachOf = ({ left, right }: DOMRect): number =>
    isRightToLeft ? windowWidth - left - scrollX : right + scrollX;
  const isOut = (box: DOMRect): boolean => box.width > 0 && reachOf(box) > windowWidth + TOLERANCE_PX;
  const ofWindow = [root, elementWithWindowsOverflow()];
  const causes: Cause[] = [];
  /** `isClipped`: a container clips it. `isAnchorClipped`: one also clips what is positioned absolutely in it. */
  const queue = [{ element: root as Element, isClipped: false, isAnchorClipped: false }];
  const drawn: Cause[] = [];
  for (const [index, outer] of queue.entries()) {
    if (index >= MAX_OVERFLOW_ELEMENTS) break;
    const { element } = outer;
    const style = getComputedStyle(element);
    if (style.display === 'none' || style.position === 'fixed') continue;
    const isClipped = style.position === 'absolute' ? outer.isAnchorClipped : outer.isClipped;
    const box = boundingBoxOf(element);
    if (!isClipped && isOut(box)) {
      causes.push({ element, reach: reachOf(box), isContent: false });
      continue;
    }
    const clips =
      !ofWindow.includes(element) && (style.overflowX !== 'visible' || /paint|strict|content/.test(style.contain));
    const isAnchor = style.position !== 'static' || style.transform !== 'none';
    const inner = {
      isClipped: isClipped || clips,
      isAnchorClipped: isAnchor ? isClipped || clips : outer.isAnchorClipped,
    };
    if (inner.isClipped && inner.isAnchorClipped) continue;
    const children = [...renderedChildren(element)];
    for (const child of children) if (child instanceof Element) queue.push({ element: child, ...inner });
    if (inner.isClipped) continue;
    const text = children
      .filter((child) => child instanceof Text)
      .flatMap(contentBoxesOf)
      .find(isOut);
    const reach = reachOf(box) - box.width + element.scrollWidth;
    if (text) causes.push({ element, reach: reachOf(text), isContent: true });
    else if (!ofWindow.includes(element) && reach > windowWidth + TOLERANCE_PX)
      drawn.push({ element, reach, isContent: true });
  }
  // A pseudo-element has no box that a script can get. It is in the innermost element whose content overflows.
  return causes.length ? causes : drawn.slice(-1);
}

function describeCause({ element, reach, isContent }: Cause, windowWidth: number): string {
  const lead = `${ELEMENT_MARK}${elementIdOf(element)} ${selectorWithPlace(element)}`;
  if (isContent) return `the content of ${lead}, which ends at ${Math.round(reach)} px`;
  const { width } = boundingBoxOf(element);
  const end = Math.abs(reach - width) > TOLERANCE_PX ? `, ends at ${Math.round(reach)} px` : '';
  const inner = findInnerCause(element, windowWidth);
  const holds = inner ? `, and holds ${selectorOf(inner)}, ${Math.round(boundingBoxOf(inner).width)} px wide` : '';
  return `${lead}, ${Math.round(width)} px wide${end}${holds}`;
}

/**
 * A grid or flex item, or a table, grows with its content. This finds the innermost element in it that is itself wider
 * than the window and is not a block that merely fills its parent.
 */
function findInnerCause(element: Element, windowWidth: number): Element | undefined {
  const isSized = (each: Element): boolean =>
    each.matches('img, video, canvas, svg, iframe, table, pre') ||
    ['width', 'min-width'].some(
      (name) =>
        /^\d.*px$/.test(`${each.computedStyleMap?.().get(name)}`) &&
        Number.parseFloat(getComputedStyle(each).getPropertyValue(name)) > windowWidth,
    );
  if (element instanceof HTMLFormElement || isSized(element)) return undefined;
  const queue = [element];
  for (const outer of queue) {
    if (queue.length > MAX_OVERFLOW_ELEMENTS) break;
    if (outer !== element && getComputedStyle(outer).overflowX !== 'visible') continue;
    for (const child of renderedChildren(outer)) {
      if (!(child instanceof Element) || boundingBoxOf(child).width <= windowWidth) continue;
      if (!(child instanceof HTMLFormElement) && isSized(child)) return child;
      queue.push(child);
    }
  }
  return undefined;
}
