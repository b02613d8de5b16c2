import { h } from './dom.js';
import type { LabelLookup } from './labels.js';

/** How long it may send nothing before the chat says so, and offers to ask again. */
export const MAX_UNTOLD_SILENCE_MS = 5000;

/** The line that says what goes on during an answer, and the hint when the model has long sent nothing. */
export class StatusLine {
  readonly element = h('p', { part: 'thinking' });
  readonly #label: LabelLookup;
  readonly #showHint: () => () => void;
  #removeHint: (() => void) | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `showHint` gives the function that takes the hint away. */
  constructor(label: LabelLookup, showHint: () => () => void) {
    this.#label = label;
    this.#showHint = showHint;
  }

  setReasoning(isReasoning: boolean): void {
    const text = this.#label(isReasoning ? 'reasoning' : 'thinking');
    if (this.element.textContent !== text) this.element.textContent = text;
  }

  /** Call this as a request begins, and whenever the model has sent something. */
  awaitModel(): void {
    this.#clearSlowHint();
    this.#timer = setTimeout(() => {
      this.#removeHint = this.#showHint();
    }, MAX_UNTOLD_SILENCE_MS);
  }

  endRequest(): void {
    this.#clearSlowHint();
    this.setReasoning(false);
  }

  #clearSlowHint(): void {
    clearTimeout(this.#timer);
    this.#removeHint?.();
    this.#removeHint = undefined;
  }
}
