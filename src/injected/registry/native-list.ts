import type { Fault } from '../../core/tool.js';
import { MAX_LISTING_MS } from '../../core/tool-list.js';
import { type Loose, listEntries, sourceOf } from './dialects.js';
import { isInterceptedFromStart, registrations } from './interceptor.js';

/** How long to wait for the browser. It is longer where only the browser knows all of the tools. */
const PATIENCE_MS = MAX_LISTING_MS / 5;
const LONG_PATIENCE_MS = 3 * PATIENCE_MS;

const SILENCE: Fault = {
  kind: 'left-out',
  text: 'The browser has not listed its tools, so some may be missing. Wait, or reload.',
};

/**
 * The list of the browser's own registry. With thousands of tools that is slow, and in a new frame it can, rarely, stay
 * silent for good. Until it answers, the tools that the interceptor saw stand in for it.
 */
export class NativeList {
  /** Whether the last `read` went on without the browser's answer. */
  isOverdue = false;
  readonly #onLateAnswer: () => void;
  #request: Promise<Loose[]> | undefined;
  #hasAnswered = false;
  /** What only the browser knew of, when it last answered. */
  #unseen: Loose[] = [];

  constructor(onLateAnswer: () => void) {
    this.#onLateAnswer = onLateAnswer;
  }

  /** One request is open at a time, and is waited for only once. */
  async read(registry: Loose, faults: Fault[]): Promise<Loose[]> {
    if (!this.#request) await this.#ask(registry);
    const seen = registrations.all();
    this.isOverdue = !this.#hasAnswered;
    if (this.isOverdue) {
      if (mayHaveUnseenTools()) faults.push(SILENCE);
      return [...seen.values(), ...this.#unseen].sort((a, b) => (a.name < b.name ? -1 : 1));
    }
    const request = this.#request;
    this.#request = undefined;
    const entries = (await request) ?? [];
    this.#unseen = entries.filter((entry) => !seen.has(entry.name) || sourceOf(entry) !== window);
    return entries;
  }

  /** Resolves at the answer, or when patience ends. */
  #ask(registry: Loose): Promise<void> {
    return new Promise((resolve) => {
      const limit = setTimeout(resolve, mayHaveUnseenTools() ? LONG_PATIENCE_MS : PATIENCE_MS);
      const onAnswer = (): void => {
        this.#hasAnswered = true;
        clearTimeout(limit);
        resolve();
        if (this.isOverdue) this.#onLateAnswer();
      };
      this.#hasAnswered = false;
      this.#request = listEntries(registry);
      this.#request.then(onAnswer, onAnswer);
    });
  }
}

/** Forms and the tools of frames do not pass this document's interceptor. */
export function mayHaveUnseenTools(): boolean {
  return !isInterceptedFromStart() || window.length > 0 || Boolean(document.querySelector('form[toolname]'));
}
