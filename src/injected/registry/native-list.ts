import type { ToolListFault } from '../../core/tool.js';
import { MAX_LISTING_MS } from '../../core/tool-list.js';
import { listRegistryEntries, type Untyped, windowOfEntry } from './dialects.js';
import { isInterceptedFromStart, nativeRegistrations } from './interceptor.js';

/** How long to wait for the browser. It is longer where only the browser knows all of the tools. */
const SHORT_TIMEOUT_MS = MAX_LISTING_MS / 5;
const LONG_TIMEOUT_MS = 3 * SHORT_TIMEOUT_MS;

const NO_ANSWER_FAULT: ToolListFault = {
  kind: 'left-out',
  text: 'The browser has not listed its tools, so some may be missing. Wait, or reload.',
};

/**
 * The list of the browser's own registry. With thousands of tools that is slow, and in a new frame it can, rarely, stay
 * silent for good. Until it answers, the tools that the interceptor saw stand in for it.
 */
export class NativeToolList {
  /** Whether the last `read` went on without the browser's answer. */
  isOverdue = false;
  readonly #onLateAnswer: () => void;
  #request: Promise<Untyped[]> | undefined;
  #hasAnswered = false;
  /** What only the browser knew of, when it last answered. */
  #unintercepted: Untyped[] = [];

  constructor(onLateAnswer: () => void) {
    this.#onLateAnswer = onLateAnswer;
  }

  /** One request is open at a time, and is waited for only once. */
  async read(registry: Untyped, faults: ToolListFault[]): Promise<Untyped[]> {
    if (!this.#request) await this.#ask(registry);
    const intercepted = nativeRegistrations.all();
    this.isOverdue = !this.#hasAnswered;
    if (this.isOverdue) {
      if (mayHaveUninterceptedTools()) faults.push(NO_ANSWER_FAULT);
      return [...intercepted.values(), ...this.#unintercepted].sort((a, b) => (a.name < b.name ? -1 : 1));
    }
    const request = this.#request;
    this.#request = undefined;
    const entries = (await request) ?? [];
    this.#unintercepted = entries.filter((entry) => !intercepted.has(entry.name) || windowOfEntry(entry) !== window);
    return entries;
  }

  /** Resolves at the answer, or when patience ends. */
  #ask(registry: Untyped): Promise<void> {
    return new Promise((resolve) => {
      const limit = setTimeout(resolve, mayHaveUninterceptedTools() ? LONG_TIMEOUT_MS : SHORT_TIMEOUT_MS);
      const onAnswer = (): void => {
        this.#hasAnswered = true;
        clearTimeout(limit);
        resolve();
        if (this.isOverdue) this.#onLateAnswer();
      };
      this.#hasAnswered = false;
      this.#request = listRegistryEntries(registry);
      this.#request.then(onAnswer, onAnswer);
    });
  }
}

/** Forms and the tools of frames do not pass this document's interceptor. */
export function mayHaveUninterceptedTools(): boolean {
  return !isInterceptedFromStart() || window.length > 0 || Boolean(document.querySelector('form[toolname]'));
}
