// Finds the elements in which a page shows alerts, toasts and status messages, and reads what they show.
import { matchesSelector } from './dom-text.js';
import { selfAndAncestors } from './elements.js';
import { summarizeNodes } from './snapshot/nodes.js';
import { takeSnapshot } from './snapshot/take-snapshot.js';
import { concealmentOf, escapesConcealment } from './snapshot/visibility.js';
import { normalizeWhitespace } from './text.js';

const CLASS_WORDS = ['toast', 'snack', 'growl', 'flash', 'alert', 'notif', 'notice'];
/** Matches the elements whose markup says that they hold messages. */
export const MARKED_REGION = [
  '[role=alert], [role=status], [role=log], [aria-live=polite], [aria-live=assertive], output',
  ...CLASS_WORDS.map((word) => `[class*=${word} i]`),
].join();

/** What a box with a fixed position is, or has in it, if it is no toast. */
const NO_TOAST = `header, nav, footer, dialog, input, select, textarea, [role$=dialog], [role^=menu], [role=listbox],
  [role=tooltip], [role=navigation], [role=banner], [role=toolbar], [role=timer]`;
const CONTROL = 'a[href], button, [role=button]';
const MAX_TOAST_CONTROLS = 2;
/** A region with more elements or text than this holds content, such as search results, and not a message. */
const MAX_REGION_ELEMENTS = 150;
const MAX_REGION_TEXT_LENGTH = 1000;

/** Finds regions. Its answers are cached, so one finder serves only while the document does not change. */
export class RegionFinder {
  /** For each element, the outermost region around it. */
  readonly #regions = new Map<Element, Element | undefined>();

  /** The outermost region that is this element or contains it. */
  regionOf(element: Element): Element | undefined {
    const unknown: Element[] = [];
    let each: Element | undefined = element;
    for (; each && !this.#regions.has(each) && isSmall(each); each = parentOf(each)) unknown.push(each);
    let region = each && this.#regions.get(each);
    if (each) this.#regions.set(each, region);
    for (const inner of unknown.reverse()) {
      region ??= isRegion(inner) ? inner : undefined;
      this.#regions.set(inner, region);
    }
    return region;
  }
}

export function isMarkedRegion(element: Element): boolean {
  return matchesSelector(element, MARKED_REGION);
}

/** The lines of text that a person can see in a region. Text that only a screen reader gets is left out. */
export function shownLinesOf(region: Element): string[] {
  if (!region.isConnected || !isSmall(region) || isConcealedByAncestor(region)) return [];
  const { page, layers } = takeSnapshot(region);
  const { lines } = summarizeNodes([...layers.map(({ block }) => block), ...page.nodes], MAX_REGION_TEXT_LENGTH);
  return lines.length > MAX_REGION_TEXT_LENGTH ? [] : lines.split('\n').map(normalizeWhitespace).filter(Boolean);
}

function isRegion(element: Element): boolean {
  if (element === document.body || element === document.documentElement || element instanceof HTMLFormElement)
    return false;
  if (isMarkedRegion(element)) return true;
  return (
    getComputedStyle(element).position === 'fixed' &&
    !element.matches(NO_TOAST) &&
    !element.querySelector(NO_TOAST) &&
    element.querySelectorAll(CONTROL).length <= MAX_TOAST_CONTROLS
  );
}

function isSmall(element: Element): boolean {
  return !Element.prototype.getElementsByTagName.call(element, '*').item(MAX_REGION_ELEMENTS);
}

function parentOf(element: Element): Element | undefined {
  const parent: Node | null = Reflect.get(Node.prototype, 'parentNode', element);
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : undefined;
}

function isConcealedByAncestor(region: Element): boolean {
  const positions: string[] = [];
  return selfAndAncestors(region).some((element) => {
    const style = getComputedStyle(element);
    const concealment = element !== region && concealmentOf(element, style, style.display, style.position);
    const isConcealed = concealment && !positions.some((position) => escapesConcealment(concealment, position));
    positions.push(style.position);
    return isConcealed;
  });
}
