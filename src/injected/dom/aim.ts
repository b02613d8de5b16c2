// Where a pointer has to go, and whether it got there.
import type { Landing, Obstacle, Point, Use } from '../../protocol/access.js';
import { isDisabled, widgetRoleOf } from './controls.js';
import { elementAt, focusedElement, labelsOf, lineageOf, numberOf } from './elements.js';
import { describeCover } from './find.js';
import { refusalOf } from './guard.js';
import { isSettingOut } from './motion.js';

/** Shares of a box's width and height: its middle, and then nearer its edges. */
const SPOTS = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85].map((x) => [x, y] as const));
const PLACES = ['center', 'end', 'start'] as const;
/** These act when they are pressed, and are often covered or gone by the release. */
const ACTS_ON_PRESS = '[aria-haspopup], [aria-expanded], [role=combobox], [role=option], [role^=menuitem], [role=tab]';

/** A click on a label is one on its control, which the page may have hidden. */
function surfacesOf(element: Element): Element[] {
  return [element, ...labelsOf(element)];
}

export function aim(element: Element, use: Use): Point | Obstacle {
  const click = use === 'click' || use === 'middle' ? 'click' : undefined;
  const refusal = refusalOf(element, click);
  if (refusal) return refusal;
  if (use !== 'point' && isDisabled(element)) return { obstacle: 'disabled' };
  const surfaces = surfacesOf(element);
  let cover: Element | undefined;
  for (const point of surfaces.flatMap((surface) => pointsOf(surface, use))) {
    const hit = elementAt(point.x, point.y);
    if (!hit) continue;
    const lineage = lineageOf(hit);
    const depth = lineage.findIndex((each) => surfaces.includes(each));
    // A click on a control inside it would be that control's.
    const isInner = use === 'click' && lineage.slice(0, Math.max(depth, 0)).some((each) => isOther(each, element));
    if (depth >= 0 && !isInner) return refusalOf(hit, click) ?? point;
    if (use === 'type' && isDecoration(hit, element)) return point;
    if (!lineageOf(element).includes(hit) || isInner) cover ??= hit;
  }
  return cover ? { obstacle: 'covered', detail: describeCover(cover, element) } : { obstacle: 'hidden' };
}

function isOther(inner: Element, target: Element): boolean {
  const role = widgetRoleOf(inner);
  return role !== undefined && !(role === 'textbox' && widgetRoleOf(target) === 'combobox');
}

/** Pages draw a placeholder, or the chosen value, over a field. */
function isDecoration(hit: Element, field: Element): boolean {
  const wrapper = lineageOf(hit).find((each) => lineageOf(field).includes(each));
  const fits = wrapper && wrapper.getBoundingClientRect().height < 3 * Math.max(field.clientHeight, 16);
  return (
    Boolean(fits) &&
    !lineageOf(hit).some((each) => !each.contains(field) && getComputedStyle(each).position === 'fixed')
  );
}

function pointsOf(element: Element, use: Use): Point[] {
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
    .flatMap(({ left, top, width, height }) => SPOTS.map(([x, y]) => ({ x: left + x * width, y: top + y * height })));
}

export function through(frame: HTMLElement, { x, y }: Point): Point | Obstacle {
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const point = {
    x: box.left + ((frame.clientLeft + Number.parseFloat(paddingLeft) + x) * box.width) / frame.offsetWidth,
    y: box.top + ((frame.clientTop + Number.parseFloat(paddingTop) + y) * box.height) / frame.offsetHeight,
  };
  const hit = Number.isFinite(point.x + point.y) ? elementAt(point.x, point.y) : undefined;
  if (hit === frame) return point;
  return hit && !lineageOf(frame).includes(hit)
    ? { obstacle: 'covered', detail: describeCover(hit, frame) }
    : { obstacle: 'hidden' };
}

export function reveal(element: Element, attempt: number): void {
  const block = PLACES[attempt % PLACES.length];
  const surface = surfacesOf(element).find((each) => each.getBoundingClientRect().width > 1) ?? element;
  surface.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
}

export function holderOf(element: Element): number | undefined {
  if (!element.checkVisibility()) return undefined;
  const isOnPage = (each: Element): boolean => {
    const { right, bottom, width, height } = each.getBoundingClientRect();
    return Math.min(width, height) > 1 && right + scrollX > 0 && bottom + scrollY > 0;
  };
  const holder = lineageOf(element).slice(1).find(isOnPage);
  return holder && numberOf(holder);
}

export function restsUnderPointer(element: Element): boolean {
  if (isSettingOut(element)) return false;
  // Without a doctype, a bare :hover matches links alone.
  return surfacesOf(element).some((each) => each.matches(':hover:not(:root)'));
}

/** A placeholder often gives way to its field as soon as it has the focus. */
function wasActedOn({ defaultPrevented, clientX, clientY }: MouseEvent): boolean {
  const [hit, focused] = [elementAt(clientX, clientY), focusedElement()];
  return defaultPrevented || (hit !== undefined && lineageOf(hit).includes(focused) && focused.matches(':read-write'));
}

/** The one click that is under way. */
export class ClickWatch {
  readonly landing: Promise<Landing>;
  readonly #life = new AbortController();
  readonly #presses: MouseEvent[] = [];
  readonly #actsOnPress: boolean;
  #hasChanged = false;
  /** A click on a label is followed by one on its control. */
  #wasClicked = false;
  #settle!: (landing: Landing) => void;

  /** `holds` says whether the element is still the step's target. It is asked at each event. */
  constructor(element: Element, holds: () => boolean) {
    const surfaces = surfacesOf(element);
    this.#actsOnPress = lineageOf(element).some((each) => each.matches(ACTS_ON_PRESS));
    this.landing = new Promise((resolve) => {
      this.#settle = resolve;
    });
    const listen = (event: Event): void => {
      if (!event.isTrusted) return;
      const isOnTarget = event.composedPath().some((each) => surfaces.includes(each as Element));
      if (isOnTarget && !this.#hasChanged && !this.#wasClicked) this.#hasChanged = !holds();
      this.#wasClicked ||= isOnTarget && !this.#hasChanged && event.type === 'click';
      if (this.#hasChanged || (!isOnTarget && !this.wasPressed)) {
        event.preventDefault();
        event.stopImmediatePropagation();
      } else if (isOnTarget && event.type === 'click') this.#settle('clicked');
      else if (isOnTarget && event.type.endsWith('down')) this.#presses.push(event as MouseEvent);
    };
    for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'])
      addEventListener(type, listen, { capture: true, signal: this.#life.signal });
  }

  get wasPressed(): boolean {
    return this.#presses.length > 0;
  }

  end(): void {
    this.#life.abort();
    if (this.#hasChanged) this.#settle(this.wasPressed ? 'changed-while-pressed' : 'changed');
    const isHandled = this.#actsOnPress || this.#presses.some(wasActedOn);
    this.#settle(!this.wasPressed ? 'missed' : isHandled ? 'handled' : 'pressed');
  }
}
