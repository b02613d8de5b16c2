import { collectTexts } from './dom-text.js';
import { elementAtPoint, selfAndAncestors } from './elements.js';
import { isHandleValid, itemIdentityOf } from './handles.js';
import { InputGuard } from './input-guard.js';
import { normalizeRowText } from './numbers.js';
import { enclosingRows, ROW_TEXT_LIMIT } from './rows.js';

/** The longest delay for which libraries commonly want the button held still before a drag. */
const HOLD_MS = 500;
/** Longer than the interval at which SortableJS looks at the pointer, and than its animations. */
const REST_MS = 160;

// These wait with the page's own timers, so that one which the page set earlier has fired, however busy the page is.

/** Waits out a library's hold delay. An element that the browser drags by itself has none. */
export async function holdBeforeDrag(element: Element): Promise<void> {
  if (!element.closest('[draggable=true]')) await new Promise((resolve) => setTimeout(resolve, HOLD_MS));
}

/** Waits until a library has caught up with the pointer. */
export function restBeforeDrop(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, REST_MS));
}

/** The destination of a drag. It checks that a drop would still put the dragged item where the step says. */
export class DropTarget {
  readonly #lifetime = new AbortController();
  readonly #id: number;
  readonly #sourceId: number | undefined;
  readonly #target: Element;
  /** The row that contains the target, or the target itself if it is not in a row. */
  readonly #row: Element;
  readonly #rowsBefore: Element[];
  #pointer: MouseEvent | undefined;

  /** Construct it before the drag begins. `sourceId` is undefined if the dragged item is in another document. */
  constructor(id: number, target: Element, sourceId: number | undefined) {
    this.#id = id;
    this.#sourceId = sourceId;
    this.#target = target;
    this.#row = enclosingRows(target).find(({ kind }) => kind !== 'card')?.element ?? target;
    this.#rowsBefore = this.#rows();
    const notePointer = (event: Event): void => {
      if (event.isTrusted) this.#pointer = event as MouseEvent;
    };
    for (const type of ['pointermove', 'dragover'])
      addEventListener(type, notePointer, { capture: true, signal: this.#lifetime.signal });
  }

  isOnTarget(): boolean {
    const row = this.#row;
    const hit = this.#pointer && elementAtPoint(this.#pointer.clientX, this.#pointer.clientY);
    const hitRow = hit && selfAndAncestors(hit).find((each) => each.parentNode === row.parentNode);
    const dragged = this.#sourceId === undefined ? undefined : itemIdentityOf(this.#sourceId);
    // A sortable list previews the drop with the dragged item itself, or with an empty placeholder.
    const words = hitRow && wordsIn(hitRow);
    if (words && (!words.length || (dragged && words.includes(dragged.title)))) return true;
    const isAnotherRow = hitRow !== undefined && hitRow !== row && this.#rowsBefore.includes(hitRow);
    if (isAnotherRow && this.#rows().indexOf(row) !== this.#rowsBefore.indexOf(row)) return false;
    if (dragged?.hasMoved()) return false;
    // A drop zone may change its text while something is dragged over it.
    return !this.#target.isConnected || !itemIdentityOf(this.#id)?.isReplaced() || isHandleValid(this.#id);
  }

  createGuard(): InputGuard {
    let hasDropped = false;
    return new InputGuard(this.#target, ['drop', 'dragend', 'pointerup', 'mouseup', 'click'], () => {
      // Check only at the first event, because the drop itself reorders the rows.
      const isBlocked = !hasDropped && !this.isOnTarget();
      hasDropped = true;
      return isBlocked ? 'middle' : undefined;
    });
  }

  end(): void {
    this.#lifetime.abort();
  }

  #rows(): Element[] {
    return [...(this.#row.parentNode?.children ?? [])];
  }
}

function wordsIn(element: Element): string[] {
  return collectTexts([element], ROW_TEXT_LIMIT).map(({ text }, index) =>
    normalizeRowText(text, 'identifiers', !index),
  );
}
