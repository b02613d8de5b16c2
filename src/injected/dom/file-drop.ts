// Follows files that are dragged onto a page, and tells whether it took them.

import type { DropHandler, DropResult } from '../../core/pointer-script.js';
import { afterPageListeners } from './after-listeners.js';
import { matchesSelector } from './dom-text.js';
import { selfAndAncestors } from './elements.js';
import { GUARD_LIFETIME_MS } from './guard-lifetime.js';
import { clickListenerTargets } from './snapshot/control-nodes.js';

const CLICKABLE = 'button, a[href], label, summary, [onclick], [role=button], [role=link], [role^=menuitem]';
/** A listener further out than this serves many elements, and says nothing about one of them. */
const MAX_LISTENER_DISTANCE = 3;

/** Whether a click on the element seems to do something. */
export function looksClickable(element: Element): boolean {
  const isClickable = (each: Element, distance: number): boolean =>
    matchesSelector(each, CLICKABLE) ||
    (distance < MAX_LISTENER_DISTANCE && !isWholePage(each) && clickListenerTargets.has(each));
  return getComputedStyle(element).cursor === 'pointer' || selfAndAncestors(element).some(isClickable);
}

function isWholePage(node: EventTarget): boolean {
  return [window, document, document.documentElement, document.body].includes(node as Document);
}

/** Observes one drag of files. It blocks a drop on another item, and the browser's opening of a file that nobody took. */
export class FileDropGuard {
  readonly result: Promise<DropResult>;
  hasPageChanged = false;
  readonly #lifetime = new AbortController();
  readonly #changes = new MutationObserver(() => {
    this.hasPageChanged = true;
  });
  #dragOver: { event: Event; preventedAt?: EventTarget } | undefined;
  #drop: Event | undefined;
  #settle!: (result: DropResult) => void;

  constructor(element: Element, isStillTarget: () => boolean) {
    this.result = new Promise((resolve) => {
      this.#settle = resolve;
    });
    const signal = AbortSignal.any([this.#lifetime.signal, AbortSignal.timeout(GUARD_LIFETIME_MS)]);
    signal.addEventListener('abort', () => this.#changes.disconnect());
    const listen = (type: string, listener: (event: Event) => void): void =>
      addEventListener(type, (event) => event.isTrusted && listener(event), { capture: true, signal });
    listen('dragover', (event) => {
      this.#dragOver = { event };
      afterPageListeners(event, signal, (preventedAt) => {
        this.#dragOver = { event, preventedAt };
      });
    });
    listen('drop', (event) => {
      if (!isStillTarget()) {
        event.preventDefault();
        event.stopImmediatePropagation();
        return this.#settle('changed');
      }
      this.#drop = event;
      for (const root of new Set([document, element.getRootNode()]))
        this.#changes.observe(root, { subtree: true, childList: true, characterData: true });
      afterPageListeners(event, signal, (preventedAt) => {
        event.preventDefault();
        this.#settle(preventedAt ? (isWholePage(preventedAt) ? 'page' : 'element') : 'refused');
      });
    });
  }

  takeAcceptor(): DropHandler | undefined {
    const { event, preventedAt } = this.#dragOver ?? {};
    this.#dragOver = undefined;
    const target = event?.target;
    // The browser accepts a drag over a text field by itself, so editors listen only for the drop.
    if (target instanceof Element && matchesSelector(target, ':read-write')) return 'element';
    if (!event?.defaultPrevented) return undefined;
    return preventedAt && isWholePage(preventedAt) ? 'page' : 'element';
  }

  /** Settles the result of a drag that is over. Changes of the page are noted until `dispose`. */
  end(): void {
    this.#settle(this.#drop?.defaultPrevented ? 'element' : 'refused');
  }

  dispose(): void {
    this.end();
    this.#lifetime.abort();
  }
}
