import { documentAndShadowRoots } from './elements.js';

/** Events after which a page may look different although no node has changed. */
const RESTYLING_EVENTS = ['scroll', 'resize', 'toggle', 'load', 'hashchange', 'transitionend', 'animationend'];

/** Watches the document and its shadow roots for the first sign of a change. */
export class ChangeWatcher {
  readonly roots = documentAndShadowRoots();
  readonly #observer = new MutationObserver(() => this.stop());
  readonly #lifetime = new AbortController();

  /** It stops by itself after `ms`. `moreEvents` count as changes too. */
  constructor(ms: number, moreEvents: readonly string[] = []) {
    for (const root of this.roots)
      this.#observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const type of [...RESTYLING_EVENTS, ...moreEvents]) this.listen(type, () => this.stop());
    const timer = setTimeout(() => this.stop(), ms);
    this.onStop(() => clearTimeout(timer));
  }

  /** True also once it has stopped, since it can't tell from then on. */
  get mayHaveChanged(): boolean {
    if (this.#observer.takeRecords().length) this.stop();
    return this.#lifetime.signal.aborted;
  }

  /** Listens to an event of any element, until the watcher stops. */
  listen(type: string, listener: () => void): void {
    const options = { capture: true, passive: true, signal: this.#lifetime.signal };
    // An element's `load` event does not pass the window.
    (type === 'load' ? document : window).addEventListener(type, listener, options);
  }

  onStop(listener: () => void): void {
    this.#lifetime.signal.addEventListener('abort', listener);
  }

  stop(): void {
    this.#observer.disconnect();
    this.#lifetime.abort();
  }
}
