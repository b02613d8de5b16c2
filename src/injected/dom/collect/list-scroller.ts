// Finds the element that scrolls a list, measures rows in it, and scrolls it.
import type { ListScroll } from '../../../core/collect-script.js';
import { selfAndAncestors } from '../elements.js';

/** How much of its width a table moves sideways at a time. Pinned columns may cover the rest. */
const SIDEWAYS_FRACTION = 0.5;

/** The scroller of the list that a row or a cell is in. Where nothing inside the page scrolls it, that is the window. */
export class ListScroller {
  readonly element: Element;
  readonly #inner: Element;
  readonly #isWindow: boolean;
  /** Where the start of its content is in the viewport. */
  readonly #origin: number;

  constructor(inner: Element) {
    const page = document.scrollingElement ?? document.documentElement;
    this.#inner = inner;
    this.element = findScroller(inner, 'Y') ?? page;
    this.#isWindow = this.element === page;
    this.#origin = (this.#isWindow ? 0 : this.element.getBoundingClientRect().top) - this.element.scrollTop;
  }

  get height(): number {
    return this.#isWindow ? innerHeight : this.element.clientHeight;
  }

  /** Converts a height in the viewport to one in the content. */
  toContent(y: number): number {
    return Math.round(y - this.#origin);
  }

  /** How much empty space follows this row, inside the wrappers that hold only the list. */
  roomBelow(row: Element, bottom: number): number {
    let end = bottom;
    const ancestors = selfAndAncestors(row);
    for (const [index, outer] of ancestors.slice(1).entries()) {
      if (hasTextAfter(ancestors[index] as Element) && index) break;
      if (outer === this.element && !this.#isWindow) end = outer.scrollTop < 0 ? end : outer.scrollHeight;
      else end = Math.max(end, this.toContent(outer.getBoundingClientRect().bottom));
      // A column of the page is as tall as the one beside it.
      if (outer === this.element || (this.#isWindow && hasTextBefore(outer))) break;
    }
    return end - bottom;
  }

  /** Returns whether anything moved. */
  scrollTo(to: Exclude<ListScroll, 'back'>): boolean {
    const isSideways = to === 'first-columns' || to === 'next-columns';
    const box = isSideways ? findScroller(this.#inner, 'X') : this.element;
    if (!box) return false;
    const position = (): string => `${box.scrollLeft} ${box.scrollTop} ${scrollY}`;
    const before = position();
    if (isSideways) {
      const forward = getComputedStyle(box).direction === 'rtl' ? -1 : 1;
      const left = to === 'first-columns' ? 0 : box.scrollLeft + forward * SIDEWAYS_FRACTION * box.clientWidth;
      box.scrollTo({ left, behavior: 'instant' });
    } else {
      // An intersection observer that loads more rows may watch the window, and not the scroller.
      if (to === 'end' && !this.#isWindow) box.scrollIntoView({ block: 'end', behavior: 'instant' });
      // A reversed column counts from its bottom, so its start is below 0.
      const top = to === 'start' ? -box.scrollHeight : to === 'end' ? box.scrollHeight : to;
      box.scrollTo({ top, behavior: 'instant' });
    }
    return position() !== before;
  }
}

function hasTextAfter(element: Element): boolean {
  for (let next = element.nextElementSibling; next; next = next.nextElementSibling) if (showsText(next)) return true;
  return false;
}

function hasTextBefore(element: Element): boolean {
  for (let last = element.previousElementSibling; last; last = last.previousElementSibling)
    if (showsText(last)) return true;
  return false;
}

function showsText(element: Element): boolean {
  return element.checkVisibility() && /\S/.test(element.textContent ?? '');
}

/** A box that hides its overflow counts where no other scrolls, since libraries draw a scrollbar of their own for it. */
function findScroller(inner: Element, axis: 'X' | 'Y'): Element | undefined {
  const hiddenPart = (each: Element): number =>
    axis === 'Y' ? each.scrollHeight - each.clientHeight : each.scrollWidth - each.clientWidth;
  // The body's overflow is the window's, unless the root has one of its own.
  const isWindow = (each: Element): boolean =>
    each === document.documentElement ||
    (each === document.body && getComputedStyle(document.documentElement).overflow === 'visible');
  const overflowing = selfAndAncestors(inner).filter((each) => !isWindow(each) && hiddenPart(each) > 1);
  const overflowOf = (each: Element): string => getComputedStyle(each)[`overflow${axis}`];
  return (
    overflowing.find((each) => /auto|scroll/.test(overflowOf(each))) ??
    overflowing.find(
      (each) => overflowOf(each) === 'hidden' && (axis === 'X' || hiddenPart(each) > each.clientHeight / 2),
    )
  );
}
