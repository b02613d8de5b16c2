import { matchesSelector } from './dom-text.js';
import { documentAndShadowRoots } from './elements.js';

const FRAME_OWNERS = 'iframe, frame, object, embed';

/** Notices whether the page adds a frame, also one that it has removed again by the time that this is asked. */
export class AddedFrames {
  readonly #observer = new MutationObserver((records) => this.#note(records));
  #hasAny = false;

  /** It watches the document until `stop`, or for `maxMs`. */
  constructor(maxMs: number) {
    for (const root of documentAndShadowRoots()) this.#observer.observe(root, { subtree: true, childList: true });
    AbortSignal.timeout(maxMs).onabort = () => this.stop();
  }

  stop(): void {
    this.#observer.disconnect();
  }

  hasAny(): boolean {
    this.#note(this.#observer.takeRecords());
    return this.#hasAny;
  }

  #note(records: MutationRecord[]): void {
    this.#hasAny ||= records.some(({ addedNodes }) => [...addedNodes].some(holdsFrame));
  }
}

// A form's fields can shadow any of its members.
function holdsFrame(node: Node): boolean {
  const { querySelector } = Element.prototype;
  return (
    node instanceof Element && (matchesSelector(node, FRAME_OWNERS) || querySelector.call(node, FRAME_OWNERS) !== null)
  );
}
