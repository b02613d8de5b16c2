// Hit testing: finds the point at which the mouse would hit an element, and checks that a click landed on it.
import type { ActionabilityError, Point } from '../../core/actionability.js';
import type { ClickResult, PointerUse } from '../../core/pointer-script.js';
import { ariaOf } from './aria.js';
import { isInClosedRoot } from './closed-roots.js';
import { isDisabled, widgetRoleOf } from './controls.js';
import { editorOfInput } from './editor-parts.js';
import { elementAtPoint, elementIdOf, focusedElement, labelsOf, selfAndAncestors } from './elements.js';
import { describeCoveringElement } from './locate.js';
import { hasStartingAnimation } from './motion.js';
import { userOnlyRestriction } from './submit-guard.js';

/** Points to try, as fractions of a box's width and height: the center first, then points nearer the edges. */
const SAMPLE_POINTS = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85].map((x) => [x, y] as const));
const SCROLL_ALIGNMENTS = ['center', 'end', 'start'] as const;

/** Whether this kind of control acts on mousedown, and so is often covered or removed by mouseup. */
function actsOnPress(element: Element): boolean {
  if (element instanceof HTMLFormElement) return false;
  const hasPopup = (ariaOf(element, 'haspopup') ?? ariaOf(element, 'expanded')) !== null;
  return hasPopup || /^(combobox|option|menuitem.*|tab)$/.test(element.getAttribute('role') ?? '');
}

/**
 * The element and its labels. Clicking a label clicks its control, which the page may have hidden. So does clicking the
 * text of a code editor.
 */
function clickTargetsOf(element: Element): Element[] {
  const surface = editorOfInput(element)?.surface;
  return [...(surface ? [surface] : []), element, ...labelsOf(element)];
}

/** Returns a viewport point at which the mouse would hit the element, or the reason why there is none. */
export function findPointerPoint(element: Element, use: PointerUse): Point | ActionabilityError {
  const click = use === 'click' || use === 'middle' ? 'click' : undefined;
  const restriction = userOnlyRestriction(element, click);
  if (restriction) return restriction;
  if (use !== 'point' && isDisabled(element)) return { notActionable: 'disabled' };
  const clickTargets = clickTargetsOf(element);
  let cover: Element | undefined;
  for (const point of clickTargets.flatMap((clickTarget) => candidatePoints(clickTarget, use))) {
    const hit = elementAtPoint(point.x, point.y);
    if (!hit) continue;
    const ancestors = selfAndAncestors(hit);
    const depth = ancestors.findIndex((each) => clickTargets.includes(each));
    // A click at this point would go to a control nested in the target.
    const isInner =
      use === 'click' && ancestors.slice(0, Math.max(depth, 0)).some((each) => isSeparateControl(each, element));
    if (depth >= 0 && !isInner) return userOnlyRestriction(hit, click) ?? point;
    if (use === 'type' && isFieldOverlay(hit, element)) return point;
    if (!selfAndAncestors(element).includes(hit) || isInner) cover ??= hit;
  }
  return cover
    ? { notActionable: 'covered', detail: describeCoveringElement(cover, element) }
    : { notActionable: 'hidden' };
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
  const boxesIn = (node: Node): DOMRect[] => {
    const content = new Range();
    content.selectNodeContents(node);
    return [...content.getClientRects()];
  };
  // An element that is not a control was located by its text, so try the text first: its center may be another element.
  const isText = (node: Node): boolean => node instanceof Text && /\S/.test(node.data);
  const texts =
    use === 'middle' || widgetRoleOf(element) ? [] : [...element.childNodes].filter(isText).flatMap(boxesIn);
  // An element with no box of its own (`display: contents`) is located by its content's boxes.
  const boxes = [...texts, ...element.getClientRects(), ...boxesIn(element)].flatMap((box) => {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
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
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const point = {
    x: box.left + ((frame.clientLeft + Number.parseFloat(paddingLeft) + x) * box.width) / frame.offsetWidth,
    y: box.top + ((frame.clientTop + Number.parseFloat(paddingTop) + y) * box.height) / frame.offsetHeight,
  };
  const hit = Number.isFinite(point.x + point.y) ? elementAtPoint(point.x, point.y) : undefined;
  if (hit === frame) return point;
  return hit && !selfAndAncestors(frame).includes(hit)
    ? { notActionable: 'covered', detail: describeCoveringElement(hit, frame) }
    : { notActionable: 'hidden' };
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
  return clickTargetsOf(element).some((each) => each.matches(':hover:not(:root)'));
}

/**
 * Whether the page handled a mousedown. A placeholder is often replaced by its text field as soon as it gets the focus.
 */
function wasActedOn({ defaultPrevented, clientX, clientY }: MouseEvent): boolean {
  const [hit, focused] = [elementAtPoint(clientX, clientY), focusedElement()];
  return (
    defaultPrevented || (hit !== undefined && selfAndAncestors(hit).includes(focused) && focused.matches(':read-write'))
  );
}

/**
 * Observes one simulated click, blocks its events if they would reach anything but the target, and reports how it
 * landed.
 */
export class ClickGuard {
  readonly result: Promise<ClickResult>;
  readonly #lifetime = new AbortController();
  readonly #presses: MouseEvent[] = [];
  readonly #actsOnPress: boolean;
  #hasChanged = false;
  /** Set after the first click event, because the browser follows a click on a label with one on its control. */
  #wasClicked = false;
  #settle!: (landing: ClickResult) => void;

  /** `isStillTarget` is called at each event, and says whether the element is still the one that the step means. */
  constructor(element: Element, isStillTarget: () => boolean) {
    const clickTargets = clickTargetsOf(element);
    this.#actsOnPress = selfAndAncestors(element).some(actsOnPress);
    this.result = new Promise((resolve) => {
      this.#settle = resolve;
    });
    const listen = (event: Event): void => {
      if (!event.isTrusted) return;
      const isOnTarget = event.composedPath().some((each) => clickTargets.includes(each as Element));
      if (isOnTarget && !this.#hasChanged && !this.#wasClicked) this.#hasChanged = !isStillTarget();
      this.#wasClicked ||= isOnTarget && !this.#hasChanged && event.type === 'click';
      if (this.#hasChanged || (!isOnTarget && !this.wasPressed)) {
        event.preventDefault();
        event.stopImmediatePropagation();
      } else if (isOnTarget && event.type === 'click') this.#settle('clicked');
      else if (isOnTarget && event.type.endsWith('down')) this.#presses.push(event as MouseEvent);
    };
    for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'])
      addEventListener(type, listen, { capture: true, signal: this.#lifetime.signal });
    // At the window, a hit test stands in for a target in a closed root, and the page may have moved it since the release.
    if (isInClosedRoot(element))
      element.getRootNode().addEventListener('click', listen, { capture: true, signal: this.#lifetime.signal });
  }

  get wasPressed(): boolean {
    return this.#presses.length > 0;
  }

  end(): void {
    this.#lifetime.abort();
    if (this.#hasChanged) this.#settle(this.wasPressed ? 'changed-while-pressed' : 'changed');
    const isHandled = this.#actsOnPress || this.#presses.some(wasActedOn);
    this.#settle(!this.wasPressed ? 'missed' : isHandled ? 'handled' : 'pressed');
  }
}
