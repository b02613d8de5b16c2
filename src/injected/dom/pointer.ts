// Where a pointer has to go, and whether it got there.
import type { ActionabilityError, ClickResult, Point, PointerUse } from '../../core/injected-script.js';
import { isDisabled, widgetRoleOf } from './controls.js';
import { elementAtPoint, elementIdOf, focusedElement, labelsOf, selfAndAncestors } from './elements.js';
import { describeCoveringElement } from './locate.js';
import { hasStartingAnimation } from './motion.js';
import { userOnlyRestriction } from './submit-guard.js';

/** Shares of a box's width and height: its middle, and then nearer its edges. */
const SAMPLE_POINTS = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85].map((x) => [x, y] as const));
const SCROLL_ALIGNMENTS = ['center', 'end', 'start'] as const;
/** These act when they are pressed, and are often covered or gone by the release. */
const ACTS_ON_PRESS = '[aria-haspopup], [aria-expanded], [role=combobox], [role=option], [role^=menuitem], [role=tab]';

/** A click on a label is one on its control, which the page may have hidden. */
function clickTargetsOf(element: Element): Element[] {
  return [element, ...labelsOf(element)];
}

export function findPointerPoint(element: Element, use: PointerUse): Point | ActionabilityError {
  const click = use === 'click' || use === 'middle' ? 'click' : undefined;
  const restriction = userOnlyRestriction(element, click);
  if (restriction) return restriction;
  if (use !== 'point' && isDisabled(element)) return { obstacle: 'disabled' };
  const clickTargets = clickTargetsOf(element);
  let cover: Element | undefined;
  for (const point of clickTargets.flatMap((clickTarget) => candidatePoints(clickTarget, use))) {
    const hit = elementAtPoint(point.x, point.y);
    if (!hit) continue;
    const ancestors = selfAndAncestors(hit);
    const depth = ancestors.findIndex((each) => clickTargets.includes(each));
    // A click on a control inside it would be that control's.
    const isInner =
      use === 'click' && ancestors.slice(0, Math.max(depth, 0)).some((each) => isSeparateControl(each, element));
    if (depth >= 0 && !isInner) return userOnlyRestriction(hit, click) ?? point;
    if (use === 'type' && isFieldOverlay(hit, element)) return point;
    if (!selfAndAncestors(element).includes(hit) || isInner) cover ??= hit;
  }
  return cover ? { obstacle: 'covered', detail: describeCoveringElement(cover, element) } : { obstacle: 'hidden' };
}

function isSeparateControl(inner: Element, target: Element): boolean {
  const role = widgetRoleOf(inner);
  return role !== undefined && !(role === 'textbox' && widgetRoleOf(target) === 'combobox');
}

/** Pages draw a placeholder, or the chosen value, over a field. */
function isFieldOverlay(hit: Element, field: Element): boolean {
  const wrapper = selfAndAncestors(hit).find((each) => selfAndAncestors(field).includes(each));
  const fits = wrapper && wrapper.getBoundingClientRect().height < 3 * Math.max(field.clientHeight, 16);
  return (
    Boolean(fits) &&
    !selfAndAncestors(hit).some((each) => !each.contains(field) && getComputedStyle(each).position === 'fixed')
  );
}

function candidatePoints(element: Element, use: PointerUse): Point[] {
  if (!element.checkVisibility({ visibilityProperty: true }) && getComputedStyle(element).display !== 'contents')
    return [];
  const boxesIn = (node: Node): DOMRect[] => {
    const content = new Range();
    content.selectNodeContents(node);
    return [...content.getClientRects()];
  };
  // What is no control was named by its text, and its middle may be something else's.
  const isText = (node: Node): boolean => node instanceof Text && /\S/.test(node.data);
  const texts =
    use === 'middle' || widgetRoleOf(element) ? [] : [...element.childNodes].filter(isText).flatMap(boxesIn);
  // An element without a box of its own is where its content is.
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
    ? { obstacle: 'covered', detail: describeCoveringElement(hit, frame) }
    : { obstacle: 'hidden' };
}

export function scrollIntoView(element: Element, attempt: number): void {
  const block = SCROLL_ALIGNMENTS[attempt % SCROLL_ALIGNMENTS.length];
  const clickTarget = clickTargetsOf(element).find((each) => each.getBoundingClientRect().width > 1) ?? element;
  clickTarget.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
}

export function findHoverTarget(element: Element): number | undefined {
  if (!element.checkVisibility()) return undefined;
  const isOnPage = (each: Element): boolean => {
    const { right, bottom, width, height } = each.getBoundingClientRect();
    return Math.min(width, height) > 1 && right + scrollX > 0 && bottom + scrollY > 0;
  };
  const container = selfAndAncestors(element).slice(1).find(isOnPage);
  return container && elementIdOf(container);
}

export function isStableUnderPointer(element: Element): boolean {
  if (hasStartingAnimation(element)) return false;
  // Without a doctype, a bare :hover matches links alone.
  return clickTargetsOf(element).some((each) => each.matches(':hover:not(:root)'));
}

/** A placeholder often gives way to its field as soon as it has the focus. */
function wasActedOn({ defaultPrevented, clientX, clientY }: MouseEvent): boolean {
  const [hit, focused] = [elementAtPoint(clientX, clientY), focusedElement()];
  return (
    defaultPrevented || (hit !== undefined && selfAndAncestors(hit).includes(focused) && focused.matches(':read-write'))
  );
}

/** The one click that is under way. */
export class ClickGuard {
  readonly result: Promise<ClickResult>;
  readonly #lifetime = new AbortController();
  readonly #presses: MouseEvent[] = [];
  readonly #actsOnPress: boolean;
  #hasChanged = false;
  /** A click on a label is followed by one on its control. */
  #wasClicked = false;
  #settle!: (landing: ClickResult) => void;

  /** `holds` says whether the element is still the step's target. It is asked at each event. */
  constructor(element: Element, isStillTarget: () => boolean) {
    const clickTargets = clickTargetsOf(element);
    this.#actsOnPress = selfAndAncestors(element).some((each) => each.matches(ACTS_ON_PRESS));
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
