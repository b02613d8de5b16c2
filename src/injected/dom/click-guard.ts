// Checks that a click lands on its target.
import type { ClickResult } from '../../core/pointer-script.js';
import { afterPageListeners } from './after-listeners.js';
import { ariaOf } from './aria.js';
import { isInClosedRoot } from './closed-roots.js';
import { widgetRoleOf } from './controls.js';
import { elementAtPoint, focusedElement, selfAndAncestors } from './elements.js';
import type { ItemIdentity } from './item-identity.js';
import { hitAt } from './locate-point.js';
import { clickTargetsOf, findPointerPoint } from './pointer.js';
import { fillsWindow } from './snapshot/layers.js';

const CLICK_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
const TAP_EVENTS = [...CLICK_EVENTS, 'touchstart', 'touchend'];

/** Whether this kind of control acts on mousedown, and so is often covered or removed by mouseup. */
function actsOnPress(element: Element): boolean {
  if (element instanceof HTMLFormElement) return false;
  const hasPopup = (ariaOf(element, 'haspopup') ?? ariaOf(element, 'expanded')) !== null;
  return hasPopup || /^(combobox|option|menuitem.*|tab)$/.test(element.getAttribute('role') ?? '');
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
  readonly #element: Element;
  #hasChanged = false;
  #isTouchHandled = false;
  #menu: { event: Event; wasKeptClosed?: boolean } | undefined;
  /** Set after the first click event, because the browser follows a click on a label with one on its control. */
  #wasClicked = false;
  #settle!: (landing: ClickResult) => void;

  /** `isStillTarget` is called at each event, and says whether the element is still the one that the step means. */
  constructor(element: Element, isStillTarget: () => boolean, isTap = false) {
    const clickTargets = clickTargetsOf(element);
    this.#element = element;
    this.#actsOnPress = selfAndAncestors(element).some(actsOnPress);
    this.result = new Promise((resolve) => {
      this.#settle = resolve;
    });
    const listen = (event: Event): void => {
      if (!event.isTrusted) return;
      const isOnTarget = event.composedPath().some((each) => clickTargets.includes(each as Element));
      if (isOnTarget && !this.#hasChanged && !this.#wasClicked) this.#hasChanged = !isStillTarget();
      this.#wasClicked ||= isOnTarget && !this.#hasChanged && event.type === 'click';
      // A menu that opens under the pointer may take the release of the right button for a choice. The browser aims a
      // tap's mouse events anew, at what has come under the finger or at a control near it.
      const mayStray = this.#menu || (isTap && !this.#wasClicked && /^(mousedown|click)$/.test(event.type));
      if (this.#hasChanged || (!isOnTarget && (!this.wasPressed || mayStray))) {
        event.preventDefault();
        event.stopImmediatePropagation();
      } else if (event.type === 'contextmenu') this.#keepBrowserMenuClosed(event);
      else if (isOnTarget && event.type === 'click') this.#settle('clicked');
      else if (isOnTarget && event.type.endsWith('down')) this.#presses.push(event as MouseEvent);
      else if (isOnTarget && event.type.startsWith('touch')) this.#followTouch(event);
    };
    const options = { capture: true, passive: false, signal: this.#lifetime.signal };
    for (const type of isTap ? TAP_EVENTS : CLICK_EVENTS) addEventListener(type, listen, options);
    // At the window, a hit test stands in for a target in a closed root, and the page may have moved it since the release.
    if (isInClosedRoot(element)) element.getRootNode().addEventListener('click', listen, options);
  }

  get wasPressed(): boolean {
    return this.#presses.length > 0;
  }

  end(): void {
    this.#lifetime.abort();
    if (this.#hasChanged) this.#settle(this.wasPressed ? 'changed-while-pressed' : 'changed');
    if (this.#menu?.wasKeptClosed) this.#settle('no-menu');
    else if (this.#menu) this.#settle(this.#menu.event.defaultPrevented ? 'clicked' : 'browser-menu');
    const isHandled = this.#actsOnPress || this.#isTouchHandled || this.#presses.some(wasActedOn);
    this.#settle(!this.wasPressed ? 'missed' : isHandled ? 'handled' : 'pressed');
  }

  /** The element for a second click at the same point, unless that would go to something else than the first did. */
  findSecondTarget(item: ItemIdentity | undefined): Element | undefined {
    const [press] = this.#presses;
    const first = this.#element;
    if (!press || (first.isConnected && item?.isReplaced())) return undefined;
    const point = { x: press.clientX, y: press.clientY };
    const hit = hitAt(point);
    const ancestors = selfAndAncestors(hit);
    const clickTargets = clickTargetsOf(first);
    const isSelectionFrame = (): boolean =>
      !selfAndAncestors(first).includes(hit) &&
      !(hit instanceof HTMLIFrameElement || hit instanceof HTMLObjectElement || hit instanceof HTMLEmbedElement) &&
      !hit.textContent?.trim() &&
      !ancestors.some((each) => !each.contains(first) && (widgetRoleOf(each) || fillsWindow(each)));
    const target = !first.isConnected
      ? ancestors.find((each) => item?.isRenderedAs(each))
      : ancestors.some((each) => clickTargets.includes(each))
        ? first
        : isSelectionFrame() && hit;
    return target && !('notActionable' in findPointerPoint(target, 'click', point)) ? target : undefined;
  }

  /** No click follows a touch that the page has canceled. */
  #followTouch(event: Event): void {
    afterPageListeners(event, this.#lifetime.signal, () => {
      this.#isTouchHandled ||= event.defaultPrevented;
      if (event.type === 'touchend' && this.#isTouchHandled) this.#settle('handled');
    });
  }

  /** The browser's own menu is outside the page, where no step could use it or close it. */
  #keepBrowserMenuClosed(event: Event): void {
    this.#menu = { event };
    afterPageListeners(event, this.#lifetime.signal, () => {
      this.#menu = { event, wasKeptClosed: !event.defaultPrevented };
      event.preventDefault();
    });
  }
}
