/** A page that insists, as with a focus trap, gets its way after this many rounds without a keystroke. */
const MAX_REFOCUS_ATTEMPTS = 3;

/** Gives the focus back to the chat when a tool has moved it, since the next space or Enter would press what has it. */
export class FocusGuard {
  readonly #root: ShadowRoot;
  readonly #input: HTMLTextAreaElement;
  #watch: AbortController | undefined;
  #isToolRunning = false;
  #isUserMovingFocus = false;
  #attemptsLeft = MAX_REFOCUS_ATTEMPTS;

  constructor(root: ShadowRoot, box: HTMLTextAreaElement) {
    this.#root = root;
    this.#input = box;
  }

  /** It is on during an answer. */
  setOn(isOn: boolean): void {
    this.#watch?.abort();
    this.setToolRunning(false);
    if (!isOn) return;
    this.#watch = new AbortController();
    const options = { capture: true, signal: this.#watch.signal };
    for (const type of ['mousedown', 'click', 'keydown'])
      addEventListener(type, (event) => this.#onUserInput(event), options);
    this.#root.addEventListener('blur', ({ target }) => this.#onBlur(target as HTMLElement), options);
  }

  /** All of the chat is guarded then. At other times only a box with text is: a screen reader may be moving the focus. */
  setToolRunning(isRunning: boolean): void {
    this.#isToolRunning = isRunning;
    this.#attemptsLeft = MAX_REFOCUS_ATTEMPTS;
  }

  #onUserInput(event: Event): void {
    if (!event.isTrusted) return;
    const { key, ctrlKey, metaKey, altKey } = event as KeyboardEvent;
    if (key !== undefined && !(key === 'Tab' || key === 'Escape' || ctrlKey || metaKey || altKey)) {
      this.#attemptsLeft = MAX_REFOCUS_ATTEMPTS;
      return;
    }
    this.#isUserMovingFocus = true;
    setTimeout(() => {
      this.#isUserMovingFocus = false;
    });
  }

  #onBlur(blurred: HTMLElement): void {
    if (this.#isUserMovingFocus || !(this.#isToolRunning || (blurred === this.#input && this.#input.value))) return;
    // Before the next key. Only a move that the browser makes itself is not complete by then.
    queueMicrotask(() => this.#refocus(blurred) || setTimeout(() => this.#refocus(blurred)));
  }

  #refocus(blurred: HTMLElement): boolean {
    const focused = document.activeElement;
    const isInChat = this.#root.activeElement;
    // A click in a frame is not heard out here.
    if (isInChat || !focused || focused.matches('body, iframe:hover') || this.#attemptsLeft-- <= 0) return false;
    blurred.focus({ preventScroll: true });
    return true;
  }
}

export function isTypingInPage(): boolean {
  const field = document.activeElement as HTMLInputElement | null;
  return field?.matches(':read-write') === true && field.value !== field.defaultValue;
}

/** Brings a form into view, with the focus on a field, where a stray space does not send it. */
export function focusForm(form: HTMLFormElement): void {
  form.scrollIntoView({ block: 'center', behavior: 'instant' });
  const fields = [...form.querySelectorAll<HTMLElement>(':is(input, select, textarea):enabled')].filter(
    (field) => field.checkVisibility() && !field.matches('[type=submit], [type=image], [type=reset], [type=button]'),
  );
  (fields.find((field) => field.matches(':invalid')) ?? fields[0])?.focus();
}

/** For an element in a frame, the frame counts. */
export function isOverlappedBy(element: Element, by: Element): boolean {
  const frame = element.ownerDocument === document ? null : element.ownerDocument.defaultView?.frameElement;
  if (frame) return isOverlappedBy(frame, by);
  const [under, over] = [element.getBoundingClientRect(), by.getBoundingClientRect()];
  return under.left < over.right && over.left < under.right && under.top < over.bottom && over.top < under.bottom;
}
