/** A page that insists, as with a focus trap, gets its way after this many rounds without a keystroke. */
const ROUNDS = 3;

/** Gives the focus back to the chat when a tool has moved it, since the next space or Enter would press what has it. */
export class FocusGuard {
  readonly #root: ShadowRoot;
  readonly #box: HTMLTextAreaElement;
  #watch: AbortController | undefined;
  #isToolRunning = false;
  #isPersonMoving = false;
  #roundsLeft = ROUNDS;

  constructor(root: ShadowRoot, box: HTMLTextAreaElement) {
    this.#root = root;
    this.#box = box;
  }

  /** It is on during an answer. */
  setOn(isOn: boolean): void {
    this.#watch?.abort();
    this.setToolRunning(false);
    if (!isOn) return;
    this.#watch = new AbortController();
    const options = { capture: true, signal: this.#watch.signal };
    for (const type of ['mousedown', 'click', 'keydown'])
      addEventListener(type, (event) => this.#onAct(event), options);
    this.#root.addEventListener('blur', ({ target }) => this.#onBlur(target as HTMLElement), options);
  }

  /** All of the chat is guarded then. At other times only a box with text is: a screen reader may be moving the focus. */
  setToolRunning(isRunning: boolean): void {
    this.#isToolRunning = isRunning;
    this.#roundsLeft = ROUNDS;
  }

  #onAct(event: Event): void {
    if (!event.isTrusted) return;
    const { key, ctrlKey, metaKey, altKey } = event as KeyboardEvent;
    if (key !== undefined && !(key === 'Tab' || key === 'Escape' || ctrlKey || metaKey || altKey)) {
      this.#roundsLeft = ROUNDS;
      return;
    }
    this.#isPersonMoving = true;
    setTimeout(() => {
      this.#isPersonMoving = false;
    });
  }

  #onBlur(loser: HTMLElement): void {
    if (this.#isPersonMoving || !(this.#isToolRunning || (loser === this.#box && this.#box.value))) return;
    // Before the next key. Only a move that the browser makes itself is not complete by then.
    queueMicrotask(() => this.#takeBack(loser) || setTimeout(() => this.#takeBack(loser)));
  }

  #takeBack(loser: HTMLElement): boolean {
    const taker = document.activeElement;
    const isInChat = this.#root.activeElement;
    // A click in a frame is not heard out here.
    if (isInChat || !taker || taker.matches('body, iframe:hover') || this.#roundsLeft-- <= 0) return false;
    loser.focus({ preventScroll: true });
    return true;
  }
}

export function isTypingInPage(): boolean {
  const field = document.activeElement as HTMLInputElement | null;
  return field?.matches(':read-write') === true && field.value !== field.defaultValue;
}

/** Brings a form into view, with the focus on a field, where a stray space does not send it. */
export function goToForm(form: HTMLFormElement): void {
  form.scrollIntoView({ block: 'center', behavior: 'instant' });
  const fields = [...form.querySelectorAll<HTMLElement>(':is(input, select, textarea):enabled')].filter(
    (field) => field.checkVisibility() && !field.matches('[type=submit], [type=image], [type=reset], [type=button]'),
  );
  (fields.find((field) => field.matches(':invalid')) ?? fields[0])?.focus();
}

/** For an element in a frame, the frame counts. */
export function isCovered(element: Element, by: Element): boolean {
  const frame = element.ownerDocument === document ? null : element.ownerDocument.defaultView?.frameElement;
  if (frame) return isCovered(frame, by);
  const [under, over] = [element.getBoundingClientRect(), by.getBoundingClientRect()];
  return under.left < over.right && over.left < under.right && under.top < over.bottom && over.top < under.bottom;
}
