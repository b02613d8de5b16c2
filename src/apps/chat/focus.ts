/**
 * After this many attempts without a keystroke, a page that keeps taking the focus (a focus trap) is allowed to keep
 * it.
 */
const MAX_REFOCUS_ATTEMPTS = 3;

/**
 * Returns the focus to the chat when a tool moves it, because the user's next space or Enter would press the focused
 * control.
 */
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

  /** Turns the guard on or off. It is on while an answer is being generated. */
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

  /**
   * While a tool runs, the whole chat is guarded. Otherwise only a non-empty text box is, because a screen reader may
   * be moving the focus.
   */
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
    // A microtask runs before the next key. A focus change that the browser makes itself is not complete by then, so
    // retry later.
    queueMicrotask(() => this.#refocus(blurred) || setTimeout(() => this.#refocus(blurred)));
  }

  #refocus(blurred: HTMLElement): boolean {
    const focused = document.activeElement;
    const isInChat = this.#root.activeElement;
    // A click inside an iframe fires no event here, so a hovered iframe counts as the user's own choice.
    if (isInChat || !focused || focused.matches('body, iframe:hover') || this.#attemptsLeft-- <= 0) return false;
    blurred.focus({ preventScroll: true });
    return true;
  }
}

/** Whether the focus is in one of the page's text fields, and the user has changed its value. */
export function isTypingInPage(): boolean {
  const field = document.activeElement as HTMLInputElement | null;
  return field?.matches(':read-write') === true && field.value !== field.defaultValue;
}

/** Scrolls to a form and focuses a field rather than a button, so that a stray space does not submit it. */
export function focusForm(form: HTMLFormElement): void {
  form.scrollIntoView({ block: 'center', behavior: 'instant' });
  const fields = [...form.querySelectorAll<HTMLElement>(':is(input, select, textarea):enabled')].filter(
    (field) => field.checkVisibility() && !field.matches('[type=submit], [type=image], [type=reset], [type=button]'),
  );
  (fields.find((field) => field.matches(':invalid')) ?? fields[0])?.focus();
}

/** Whether two elements' boxes overlap. For an element in an iframe, the iframe's box is used. */
export function isOverlappedBy(element: Element, by: Element): boolean {
  const frame = element.ownerDocument === document ? null : element.ownerDocument.defaultView?.frameElement;
  if (frame) return isOverlappedBy(frame, by);
  const [under, over] = [element.getBoundingClientRect(), by.getBoundingClientRect()];
  return under.left < over.right && over.left < under.right && under.top < over.bottom && over.top < under.bottom;
}
