// Hit testing: finds the point at which the mouse would hit an element.
import type { ActionabilityError, Point } from '../../core/actionability.js';
import type { PointerUse } from '../../core/pointer-script.js';
import { isDisabled, widgetRoleOf } from './controls.js';
import { describeCoveringElement, describeElement } from './describe.js';
import { matchesSelector } from './dom-text.js';
import { editorOfInput } from './editor-parts.js';
import { contentBoxesOf, elementAtPoint, elementIdOf, labelsOf, selfAndAncestors } from './elements.js';
import { isInert } from './inert.js';
import { hitAt, viewportOfFrame } from './locate-point.js';
import { hasStartingAnimation } from './motion.js';
import { ownControlOf } from './own-control.js';
import { userOnlyRestriction } from './submit-guard.js';
import { visibleBox } from './visual-viewport.js';

/** What Vite and webpack put over a page that has an error. */
const ERROR_OVERLAY = 'vite-error-overlay, #webpack-dev-server-client-overlay';
/** Points to try, as fractions of a box's width and height: the center first, then points nearer the edges. */
const SAMPLE_POINTS = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85].map((x) => [x, y] as const));
const SCROLL_ALIGNMENTS = ['center', 'end', 'start'] as const;

/**
 * The element and its labels. Clicking a label clicks its control, which the page may have hidden. So does clicking the
 * text of a code editor. A tab's or a menu item's own link comes first, since the rest of the item may do nothing.
 */
export function clickTargetsOf(element: Element): Element[] {
  const surface = editorOfInput(element)?.surface ?? ownControlOf(element);
  return [...(surface ? [surface] : []), element, ...labelsOf(element)];
}

/** Returns a viewport point at which the mouse would hit the element, or the reason why there is none. */
export function findPointerPoint(element: Element, use: PointerUse, only?: Point): Point | ActionabilityError {
  const click = use === 'click' || use === 'middle' ? 'click' : undefined;
  const restriction = userOnlyRestriction(element, click);
  if (restriction) return restriction;
  if (use !== 'point' && isDisabled(element)) return { notActionable: 'disabled' };
  const clickTargets = clickTargetsOf(element);
  if (only) {
    const hit = hitAt(only);
    const isOnTarget = selfAndAncestors(hit).some((each) => clickTargets.includes(each));
    return isOnTarget ? (userOnlyRestriction(hit, click) ?? only) : { notActionable: 'changed' };
  }
  let cover: Element | undefined;
  const inner = new Map<Element, Point>();
  for (const point of clickTargets.flatMap((clickTarget) => candidatePoints(clickTarget, use))) {
    const hit = elementAtPoint(point.x, point.y);
    if (!hit) continue;
    const ancestors = selfAndAncestors(hit);
    const depth = ancestors.findIndex((each) => clickTargets.includes(each));
    // A click at this point would go to a control nested in the target.
    const control =
      use === 'click' && ancestors.slice(0, Math.max(depth, 0)).findLast((each) => isSeparateControl(each, element));
    if (depth >= 0 && !control) return userOnlyRestriction(hit, click) ?? point;
    if (use === 'type' && isFieldOverlay(hit, element) && !isInert(element)) return point;
    if (control) inner.set(control, inner.get(control) ?? point);
    else if (!selfAndAncestors(element).includes(hit)) cover ??= hit;
  }
  if (cover) return coveredBy(cover, element);
  const [[control, point] = []] = inner;
  if (!control || !point) return { notActionable: isInert(element) ? 'inert' : 'hidden' };
  // A wrapper that one control fills is that control to a person.
  if (inner.size > 1 || control.textContent?.trim() !== element.textContent?.trim() || !fills(control, element))
    return { notActionable: 'inner-controls', detail: describeElement(control) };
  return findPointerPoint(control, use, point);
}

function coveredBy(hit: Element, target: Element): ActionabilityError {
  const isReport = selfAndAncestors(hit).some((each) => matchesSelector(each, ERROR_OVERLAY));
  return { notActionable: isReport ? 'error-overlay' : 'covered', detail: describeCoveringElement(hit, target) };
}

function fills(inner: Element, outer: Element): boolean {
  const areaOf = (element: Element): number => {
    const { width, height } = element.getBoundingClientRect();
    return width * height;
  };
  return areaOf(inner) >= areaOf(outer) / 2;
}

function isSeparateControl(inner: Element, target: Element): boolean {
  const role = widgetRoleOf(inner);
  return role !== undefined && !(role === 'textbox' && widgetRoleOf(target) === 'combobox');
}

/** Whether `hit` is only a placeholder or a selected value that the page draws over the field. */
function isFieldOverlay(hit: Element, field: Element): boolean {
  const wrapper = selfAndAncestors(hit).find((each) => selfAndAncestors(field).includes(each));
  const fits = wrapper && wrapper.getBoundingClientRect().height < 3 * Math.max(field.clientHeight, 16);
  return (
    Boolean(fits) &&
    !selfAndAncestors(hit).some((each) => !each.contains(field) && getComputedStyle(each).position === 'fixed')
  );
}

function candidatePoints(element: Element, use: PointerUse): Point[] {
  if (element instanceof HTMLAreaElement) return pointsInArea(element);
  if (!element.checkVisibility({ visibilityProperty: true }) && getComputedStyle(element).display !== 'contents')
    return [];
  // An element that is not a control was located by its text, so try the text first: its center may be another element.
  const isText = (node: Node): boolean => node instanceof Text && /\S/.test(node.data);
  const texts =
    use === 'middle' || widgetRoleOf(element) ? [] : [...element.childNodes].filter(isText).flatMap(contentBoxesOf);
  const view = visibleBox();
  // An element with no box of its own (`display: contents`) is located by its content's boxes.
  const boxes = [...texts, ...element.getClientRects(), ...contentBoxesOf(element)].flatMap((box) => {
    const [left, top] = [Math.max(box.left, view.left), Math.max(box.top, view.top)];
    const [width, height] = [Math.min(box.right, view.right) - left, Math.min(box.bottom, view.bottom) - top];
    return width > 1 && height > 1 ? { left, top, width, height } : [];
  });
  return boxes
    .slice(0, 3)
    .flatMap(({ left, top, width, height }) =>
      SAMPLE_POINTS.map(([x, y]) => ({ x: left + x * width, y: top + y * height })),
    );
}

/** An `<area>` has no box. Its coordinates are those of a circle, or the corners of a shape, in its image. */
function pointsInArea(area: HTMLAreaElement): Point[] {
  const box = imageOfArea(area)?.getBoundingClientRect();
  if (!box) return [];
  const numbers = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [0, 0, box.width, box.height];
  const corners = /^circ/i.test(area.shape) ? numbers.slice(0, 2) : numbers;
  const along = (axis: number, share: number): number => {
    const values = corners.filter((_, index) => index % 2 === axis);
    return Math.min(...values) * (1 - share) + Math.max(...values) * share;
  };
  return SAMPLE_POINTS.map(([x, y]) => ({ x: box.left + along(0, x), y: box.top + along(1, y) }));
}

function imageOfArea(area: Element): Element | undefined {
  const name = CSS.escape(area.closest('map')?.name || area.closest('map')?.id || '');
  return (area.getRootNode() as ParentNode).querySelector(`img[usemap="#${name}"]`) ?? undefined;
}

/**
 * Converts a point in an iframe's viewport to this document's viewport. Fails if the iframe is hidden or covered there.
 */
export function mapPointThroughFrame(frame: HTMLElement, { x, y }: Point): Point | ActionabilityError {
  const { origin, scale } = viewportOfFrame(frame);
  // Mouse events round down, so 49.99999 would miss a point that was given as 50.
  const rounded = (value: number): number => Math.round(value * 1000) / 1000;
  const point = { x: rounded(origin.x + x * scale.x), y: rounded(origin.y + y * scale.y) };
  const view = visibleBox();
  const isInView = point.x >= view.left && point.x < view.right && point.y >= view.top && point.y < view.bottom;
  const hit = isInView ? elementAtPoint(point.x, point.y) : undefined;
  if (hit === frame) return point;
  return hit && !selfAndAncestors(frame).includes(hit) ? coveredBy(hit, frame) : { notActionable: 'hidden' };
}

/** Scrolls the element into view. Each `attempt` uses another alignment, in case a fixed bar covers the element. */
export function scrollIntoView(element: Element, attempt: number): void {
  const block = SCROLL_ALIGNMENTS[attempt % SCROLL_ALIGNMENTS.length];
  const boxes = element instanceof HTMLAreaElement ? [imageOfArea(element)] : clickTargetsOf(element);
  const clickTarget = boxes.find((each) => each && each.getBoundingClientRect().width > 1) ?? element;
  clickTarget.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
}

/**
 * The id of the nearest on-screen ancestor. Hovering over it may reveal the element, as with a row's action buttons.
 */
export function findHoverTarget(element: Element): number | undefined {
  if (!element.checkVisibility()) return undefined;
  const isOnPage = (each: Element): boolean => {
    const { right, bottom, width, height } = each.getBoundingClientRect();
    return Math.min(width, height) > 1 && right + scrollX > 0 && bottom + scrollY > 0;
  };
  const container = selfAndAncestors(element).slice(1).find(isOnPage);
  return container && elementIdOf(container);
}

/** Whether the mouse is over the element, and no animation is about to move the element away. */
export function isStableUnderPointer(element: Element): boolean {
  if (hasStartingAnimation(element)) return false;
  // In quirks mode a bare `:hover` matches only links, hence the `:not(:root)`.
  const isHovered = (each: Element): boolean => matchesSelector(each, ':hover:not(:root)');
  return element === document.documentElement || clickTargetsOf(element).some(isHovered);
}
