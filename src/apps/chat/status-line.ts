import { h } from './dom.js';
import type { LabelLookup } from './labels.js';

/** How long the model may send nothing before the chat says so and offers Retry. */
export const MAX_SILENCE_BEFORE_HINT_MS = 5000;

/**
 * The chat's status line ("Working…", "Thinking…"), and the hint that appears when the model has been silent for long.
 */
export class StatusLine {
  readonly element = h('p', { part: 'thinking' });
  readonly #label: LabelLookup;
  readonly #showHint: () => () => void;
  #removeHint: (() => void) | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `showHint` returns the function that removes the hint. */
  constructor(label: LabelLookup, showHint: () => () => void) {
    this.#label = label;
    this.#showHint = showHint;
  }

  setReasoning(isReasoning: boolean): void {
    const text = this.#label(isReasoning ? 'reasoning' : 'thinking');
    if (this.element.textContent !== text) this.element.textContent = text;
  }

  /** Restarts the timer for the hint. Call it when a request starts, and whenever the model sends something. */
  awaitModel(): void {
    this.#clearSlowHint();
    this.#timer = setTimeout(() => {
      this.#removeHint = this.#showHint();
    }, MAX_SILENCE_BEFORE_HINT_MS);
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
