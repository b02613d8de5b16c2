import type { ActivitySignals } from '../../core/activity.js';
import { attempt } from '../../util/ignore.js';
import { setOwnTimeout } from '../own-timers.js';
import type { Untyped } from './dialects.js';
import { areToolsPending } from './wait-for-tools.js';

/** How long the DOM is still observed after the last call or `read`. */
const OBSERVE_MS = 1000;
/**
 * Needed besides `navigate`, which does not fire when an ancestor navigates, the tab closes, or Back leads to another
 * site.
 */
const UNLOAD_EVENTS = ['beforeunload', 'pagehide'];

/** Detects that this document is busy or is navigating away. It observes the DOM only around calls and reads. */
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

  /**
   * Aborts when the next navigation starts. That may be the document's last task, so only microtasks are sure to run
   * after it.
   */
  get unloadSignal(): AbortSignal {
    return this.#unload.signal;
  }

  read(): ActivitySignals {
    this.#observe();
    return { ...this.#signals, isHeld: areToolsPending() || undefined };
  }

  /** Call this when a tool call starts, and the returned function when it ends. */
  beginCall(): () => void {
    this.#observe();
    this.#calls++;
    for (const type of UNLOAD_EVENTS) addEventListener(type, this.#onUnload, { capture: true, once: true });
    this.#listening ??= setOwnTimeout(this.#stopListening, OBSERVE_MS);
    return () => void this.#calls--;
  }

  readonly #onUnload = (): void => {
    this.#unload.abort();
    this.#unload = new AbortController();
  };

  /**
   * Removes the unload listeners after a delay. Permanent ones would keep the page out of Firefox's back/forward cache,
   * and adding them for each call would cost a message to the browser process.
   */
  readonly #stopListening = (): void => {
    this.#listening = this.#calls ? setOwnTimeout(this.#stopListening, OBSERVE_MS) : undefined;
    if (!this.#calls) for (const type of UNLOAD_EVENTS) removeEventListener(type, this.#onUnload, true);
  };

  #observe(): void {
    this.#askedAt = performance.now();
    if (!this.#isObserving) this.#observer.observe(document, { childList: true, subtree: true });
    this.#isObserving = true;
  }

  /** Text changes are ignored, or a clock would keep its page busy forever. */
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
