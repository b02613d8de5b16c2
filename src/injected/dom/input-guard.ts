// Keeps keys, files and drops from an element that is no longer the step's target. `ClickGuard` does so for clicks.
import type { InputBlockedAt } from '../../core/injected-script.js';
import { isHandleValid, itemIdentityOf } from './handles.js';

/** Says at which stage an event has to be blocked, if it has to. */
type BlockRule = (event: Event) => InputBlockedAt | undefined;

/** In case pagewire has gone without a word. */
const MAX_GUARD_MS = 60_000;
const MODIFIER = /^(Shift|Control|Alt|Meta)$/;

/** Once one event has been blocked, so are all that follow it. */
export class InputGuard {
  readonly #lifetime = new AbortController();
  #blocked: InputBlockedAt | undefined;

  constructor(element: Element, types: readonly string[], shouldBlock: BlockRule, undo?: (event: Event) => void) {
    const listen = (event: Event): void => {
      if (!event.isTrusted) return;
      const isFirst = !this.#blocked;
      // A blocked release is harmless by itself, and a key that is blocked after it is not.
      if (!this.#blocked || this.#blocked === 'release') this.#blocked = shouldBlock(event) ?? this.#blocked;
      if (!this.#blocked) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (isFirst) undo?.(event);
    };
    const signal = AbortSignal.any([this.#lifetime.signal, AbortSignal.timeout(MAX_GUARD_MS)]);
    // A change event does not leave its shadow root.
    for (const type of types)
      (type === 'change' ? element.getRootNode() : window).addEventListener(type, listen, {
        capture: true,
        signal,
      });
  }

  end(): InputBlockedAt | undefined {
    this.#lifetime.abort();
    return this.#blocked;
  }
}

/** `field` has the focus. It is the target, or the field that the target stands for. */
export function guardKeyInput(id: number, field: Element, undo: () => void): InputGuard {
  let hasBegun = false;
  const shouldBlock: BlockRule = (event) => {
    const path = event.composedPath();
    const isOnTarget = path.includes(field) || isInEditor(field, path[0]);
    if (!hasBegun) {
      // A page may draw a field anew when it gets the focus.
      if (field.isConnected && !(isOnTarget && isHandleValid(id))) return 'start';
      hasBegun = !MODIFIER.test((event as KeyboardEvent).key);
      return undefined;
    }
    // From here on the input itself may change the row, or move the focus on.
    if (!isOnTarget || !itemIdentityOf(id)?.isReplaced() || isHandleValid(id)) return undefined;
    // The space bar clicks a button when it is released.
    return event.type === 'keyup' && (event as KeyboardEvent).key !== ' ' ? 'release' : 'middle';
  };
  return new InputGuard(field, ['keydown', 'beforeinput', 'click', 'keyup'], shouldBlock, () => hasBegun || undo());
}

/** `wasClicked` says that the target has opened a file chooser, which may have changed its name. */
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

/** Until the drag has begun. The page may move its rows after that, to show where the item would go. */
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

/** In an editor, the editable element around a block gets the block's keys. */
function isInEditor(field: Element, eventTarget: EventTarget | undefined): boolean {
  return eventTarget instanceof HTMLElement && eventTarget.isContentEditable && eventTarget.contains(field);
}
