// Blocks keyboard, file and drag events when their element is no longer the step's target. `ClickGuard` does this for
// clicks.

import type { InputBlockedAt } from '../../core/pointer-script.js';
import { isInClosedRoot } from './closed-roots.js';
import { GUARD_LIFETIME_MS } from './guard-lifetime.js';
import { isHandleValid, itemIdentityOf } from './handles.js';

/** Returns the stage at which the input is blocked, or undefined to let the event through. */
type BlockRule = (event: Event) => InputBlockedAt | undefined;

const MODIFIER = /^(Shift|Control|Alt|Meta)$/;

/**
 * Intercepts a step's trusted input events, and blocks those that its rule rejects. After one is blocked, so are all
 * later ones.
 */
export class InputGuard {
  readonly #lifetime = new AbortController();
  #blocked: InputBlockedAt | undefined;

  constructor(element: Element, types: readonly string[], shouldBlock: BlockRule, undo?: (event: Event) => void) {
    const listen = (event: Event): void => {
      if (!event.isTrusted) return;
      const isFirst = !this.#blocked;
      // A blocked keyup is harmless by itself, so keep checking: a key that is blocked after it must be reported.
      if (!this.#blocked || this.#blocked === 'release') this.#blocked = shouldBlock(event) ?? this.#blocked;
      if (!this.#blocked) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (isFirst) undo?.(event);
    };
    const signal = AbortSignal.any([this.#lifetime.signal, AbortSignal.timeout(GUARD_LIFETIME_MS)]);
    // A change event does not cross a shadow boundary, so listen on the element's own root.
    // An input event does, but outside a closed root nothing tells which element it is for.
    const isLocal = (type: string): boolean => type === 'change' || (type === 'input' && isInClosedRoot(element));
    for (const type of types)
      (isLocal(type) ? element.getRootNode() : window).addEventListener(type, listen, { capture: true, signal });
  }

  end(): InputBlockedAt | undefined {
    this.#lifetime.abort();
    return this.#blocked;
  }
}

/** Guards a step's typing. `field` is the focused element: the target, or the text field that the target stands for. */
export function guardKeyInput(id: number, field: Element, undo: () => void): InputGuard {
  let hasBegun = false;
  const shouldBlock: BlockRule = (event) => {
    const path = event.composedPath();
    const isOnTarget = path.includes(field) || isInEditor(field, path[0]);
    if (!hasBegun) {
      // A page may replace a field when it gets the focus, so a removed field is not an error.
      if (field.isConnected && !(isOnTarget && isHandleValid(id))) return 'start';
      hasBegun = !MODIFIER.test((event as KeyboardEvent).key);
      return undefined;
    }
    // Once typing has begun, the input itself may change the row or move the focus.
    if (!isOnTarget || !itemIdentityOf(id)?.isReplaced() || isHandleValid(id)) return undefined;
    // The space bar clicks a button when it is released.
    return event.type === 'keyup' && (event as KeyboardEvent).key !== ' ' ? 'release' : 'middle';
  };
  return new InputGuard(field, ['keydown', 'beforeinput', 'click', 'keyup'], shouldBlock, () => hasBegun || undo());
}

/**
 * Guards a file upload. `wasClicked` means that the target was clicked to open a file chooser, which may have changed
 * its name.
 */
export function guardFileInput(id: number, element: Element, wasClicked: boolean): InputGuard {
  const inputOf = (event: Event): HTMLInputElement | undefined => {
    const [input] = event.composedPath();
    return input instanceof HTMLInputElement && input.type === 'file' ? input : undefined;
  };
  let hasBegun = false;
  const shouldBlock: BlockRule = (event) => {
    if (!inputOf(event)) return undefined;
    const isAnother =
      (hasBegun || wasClicked ? itemIdentityOf(id)?.isReplaced() : element.isConnected) && !isHandleValid(id);
    const stage = hasBegun || wasClicked ? 'middle' : 'start';
    hasBegun = true;
    return isAnother ? stage : undefined;
  };
  return new InputGuard(element, ['input', 'change'], shouldBlock, (event) => {
    Object.assign(inputOf(event) ?? {}, { value: '' });
  });
}

/** Guards a drag until it has begun. After that, the page may move its rows to preview the drop. */
export function guardDragStart(id: number, element: Element): InputGuard {
  let hasBegun = false;
  const shouldBlock: BlockRule = (event) => {
    const isPress = event.type.endsWith('down');
    const isOnTarget = event.composedPath().includes(element);
    if (isPress && !(isOnTarget && isHandleValid(id))) return hasBegun ? 'middle' : 'start';
    hasBegun = true;
    return !isPress && itemIdentityOf(id)?.hasMoved() ? 'middle' : undefined;
  };
  return new InputGuard(element, ['pointerdown', 'mousedown', 'dragstart'], shouldBlock);
}

/** In a rich-text editor, key events go to the editable ancestor instead of the block. */
function isInEditor(field: Element, eventTarget: EventTarget | undefined): boolean {
  return eventTarget instanceof HTMLElement && eventTarget.isContentEditable && eventTarget.contains(field);
}
