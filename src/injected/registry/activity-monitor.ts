import type { ActivitySignals } from '../../core/activity.js';
import { attempt } from '../../util/ignore.js';
import type { Untyped } from './dialects.js';
import { areToolsPending } from './wait-for-tools.js';

/** How long the DOM is watched after the last sign of interest. */
const OBSERVE_MS = 1000;
/** No `navigate` is fired where a document above this one leaves, a tab closes, or the way back leads to another site. */
const UNLOAD_EVENTS = ['beforeunload', 'pagehide'];

/** Notices that this document is at work. The DOM is watched only around calls, and while somebody asks. */
export class DocumentActivityMonitor {
  readonly #signals: ActivitySignals = {};
  readonly #observer = new MutationObserver((records) => this.#onMutations(records));
  #isObserving = false;
  #calls = 0;
  #askedAt = 0;
  #unload = new AbortController();
  #listening: ReturnType<typeof setTimeout> | undefined;

  constructor(lifetime: AbortSignal) {
    const onNavigate = ({ destination }: Untyped): void => {
      if (destination.sameDocument) return;
      Object.assign(this.#signals, { leftAt: performance.now(), leavingTo: destination.url });
      this.#onUnload();
    };
    attempt(() => (window as Untyped).navigation.addEventListener('navigate', onNavigate, { signal: lifetime }));
    lifetime.addEventListener('abort', () => this.#observer.disconnect());
  }

  /** Aborts as the next navigation begins. That may be this document's last task, so only a microtask is sure to follow. */
  get unloadSignal(): AbortSignal {
    return this.#unload.signal;
  }

  read(): ActivitySignals {
    this.#observe();
    return { ...this.#signals, isHeld: areToolsPending() || undefined };
  }

  /** Call this as a call begins, and the returned function as it ends. */
  beginCall(): () => void {
    this.#observe();
    this.#calls++;
    for (const type of UNLOAD_EVENTS) addEventListener(type, this.#onUnload, { capture: true, once: true });
    this.#listening ??= setTimeout(this.#stopListening, OBSERVE_MS);
    return () => void this.#calls--;
  }

  readonly #onUnload = (): void => {
    this.#unload.abort();
    this.#unload = new AbortController();
  };

  /** A lasting listener would keep the page out of Firefox's cache, and each new one costs a message to the browser. */
  readonly #stopListening = (): void => {
    this.#listening = this.#calls ? setTimeout(this.#stopListening, OBSERVE_MS) : undefined;
    if (!this.#calls) for (const type of UNLOAD_EVENTS) removeEventListener(type, this.#onUnload, true);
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
      this.#signals.changedAt = now;
    if (this.#calls || now - this.#askedAt < OBSERVE_MS) return;
    this.#observer.disconnect();
    this.#isObserving = false;
  }
}
