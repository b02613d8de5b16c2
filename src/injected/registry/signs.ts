import type { Signs } from '../../core/activity.js';
import { attempt } from '../../util/ignore.js';
import type { Loose } from './dialects.js';
import { areToolsHeld } from './holds.js';

/** How long the DOM is watched after the last sign of interest. */
const INTEREST_MS = 1000;
/** No `navigate` is fired where a document above this one leaves, a tab closes, or the way back leads to another site. */
const LAST_EVENTS = ['beforeunload', 'pagehide'];

/** Notices that this document is at work. The DOM is watched only around calls, and while somebody asks. */
export class DocumentSigns {
  readonly #signs: Signs = {};
  readonly #observer = new MutationObserver((records) => this.#onMutations(records));
  #isObserving = false;
  #calls = 0;
  #askedAt = 0;
  #stay = new AbortController();
  #listening: ReturnType<typeof setTimeout> | undefined;

  constructor(life: AbortSignal) {
    const onNavigate = ({ destination }: Loose): void => {
      if (destination.sameDocument) return;
      Object.assign(this.#signs, { leftAt: performance.now(), leavingTo: destination.url });
      this.#leave();
    };
    attempt(() => (window as Loose).navigation.addEventListener('navigate', onNavigate, { signal: life }));
    life.addEventListener('abort', () => this.#observer.disconnect());
  }

  /** Aborts as the next navigation begins. That may be this document's last task, so only a microtask is sure to follow. */
  get leaving(): AbortSignal {
    return this.#stay.signal;
  }

  read(): Signs {
    this.#observe();
    return { ...this.#signs, isHeld: areToolsHeld() || undefined };
  }

  /** Call this as a call begins, and the returned function as it ends. */
  watch(): () => void {
    this.#observe();
    this.#calls++;
    for (const type of LAST_EVENTS) addEventListener(type, this.#leave, { capture: true, once: true });
    this.#listening ??= setTimeout(this.#stopListening, INTEREST_MS);
    return () => void this.#calls--;
  }

  readonly #leave = (): void => {
    this.#stay.abort();
    this.#stay = new AbortController();
  };

  /** A lasting listener would keep the page out of Firefox's cache, and each new one costs a message to the browser. */
  readonly #stopListening = (): void => {
    this.#listening = this.#calls ? setTimeout(this.#stopListening, INTEREST_MS) : undefined;
    if (!this.#calls) for (const type of LAST_EVENTS) removeEventListener(type, this.#leave, true);
  };

  #observe(): void {
    this.#askedAt = performance.now();
    if (!this.#isObserving) this.#observer.observe(document, { childList: true, subtree: true });
    this.#isObserving = true;
  }

  /** Text alone does not count, or a clock would keep its page busy. */
  #onMutations(records: MutationRecord[]): void {
    const now = performance.now();
    const hasElement = (nodes: NodeList): boolean => [...nodes].some(({ nodeType }) => nodeType === Node.ELEMENT_NODE);
    if (records.some(({ addedNodes, removedNodes }) => hasElement(addedNodes) || hasElement(removedNodes)))
      this.#signs.changedAt = now;
    if (this.#calls || now - this.#askedAt < INTEREST_MS) return;
    this.#observer.disconnect();
    this.#isObserving = false;
  }
}
