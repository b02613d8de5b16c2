import type { ToolListFault } from '../../core/tool.js';
import { MAX_LISTING_MS } from '../../core/tool-list.js';
import { clearOwnTimeout, setOwnTimeout } from '../own-timers.js';
import { listRegistryEntries, type Untyped, windowOfEntry } from './dialects.js';
import { isInterceptedFromStart, nativeRegistrations } from './interceptor.js';

/** How long to wait for the browser's list. The long timeout applies if the interceptor may have missed tools. */
const SHORT_TIMEOUT_MS = MAX_LISTING_MS / 5;
const LONG_TIMEOUT_MS = 3 * SHORT_TIMEOUT_MS;

const NO_ANSWER_FAULT: ToolListFault = {
  kind: 'left-out',
  text: 'The browser has not listed its tools, so some may be missing. Wait, or reload.',
};

/**
 * Lists the native registry's tools. That is slow with thousands of tools, and in a new frame it occasionally never
 * answers. Until it does, the registrations that the interceptor saw are listed instead.
 */
export class NativeToolList {
  /** Whether the last `read` returned without the browser's answer. */
  isOverdue = false;
  readonly #onLateAnswer: () => void;
  #request: Promise<Untyped[]> | undefined;
  #hasAnswered = false;
  /** The tools in the browser's last answer that the interceptor had not seen. */
  #unintercepted: Untyped[] = [];

  constructor(onLateAnswer: () => void) {
    this.#onLateAnswer = onLateAnswer;
  }

  /** Only one request is pending at a time, and only the first read waits for it. */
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

  /** Resolves when the browser answers or the timeout passes. */
  #ask(registry: Untyped): Promise<void> {
    return new Promise((resolve) => {
      const limit = setOwnTimeout(resolve, mayHaveUninterceptedTools() ? LONG_TIMEOUT_MS : SHORT_TIMEOUT_MS);
      const onAnswer = (): void => {
        this.#hasAnswered = true;
        clearOwnTimeout(limit);
        resolve();
        if (this.isOverdue) this.#onLateAnswer();
      };
      this.#hasAnswered = false;
      this.#request = listRegistryEntries(registry);
      this.#request.then(onAnswer, onAnswer);
    });
  }
}

/**
 * Whether the browser may have tools that the interceptor did not see: early registrations, forms, or frames' tools.
 */
export function mayHaveUninterceptedTools(): boolean {
  return !isInterceptedFromStart() || window.length > 0 || Boolean(document.querySelector('form[toolname]'));
}
