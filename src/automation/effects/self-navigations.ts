import type { DriverFrame } from '../../core/driver-frame.js';
import type { PageDriver } from '../../core/page-driver.js';

interface Navigation {
  url: string;
  /** A step caused it. */
  isExpected: boolean;
}

const MAX_DESTINATIONS = 100;

/** Finds the frames that navigate during one call's steps without a step having caused it, as at a session's timeout. */
export class SelfNavigations {
  readonly #driver: PageDriver;
  /** By frame id: the document that it was last seen to show. */
  readonly #documents = new Map<string, DriverFrame>();
  /** By frame id: the navigation that it has begun. */
  readonly #begun = new Map<string, Navigation>();
  /** By frame id: the address that it went to by itself. */
  readonly #unexpected = new Map<string, string>();
  /** Frames that a step has sent somewhere since the last input. Where they go from there is a redirect. */
  readonly #arrived = new Set<string>();
  /** The addresses of the links that the last step clicked. */
  readonly #destinations = new Set<string>();

  constructor(driver: PageDriver) {
    this.#driver = driver;
    for (const frame of driver.frames()) this.#documents.set(frame.frameId, frame);
  }

  /** A frame has begun a navigation to another document, which may yet come to nothing, as a download does. */
  noteStart(frameId: string, url: string, isByStep: boolean): void {
    this.#catchUp();
    this.#begun.set(frameId, { url, isExpected: isByStep || this.#isExpected(frameId, url) });
  }

  /** `document.open()` has replaced a document, without any navigation. */
  noteRewrite(frameId: string, isByStep: boolean): void {
    this.#begun.set(frameId, { url: '', isExpected: isByStep || this.#arrived.has(frameId) });
  }

  /** A document has changed its route, as with `history.pushState`. */
  noteRoute(frameId: string, url: string, isByStep: boolean): void {
    this.#catchUp();
    this.#arrive(frameId, { url, isExpected: isByStep || this.#isExpected(frameId, url) });
  }

  /** A navigation to this address is the step's. This may be reported just after the navigation itself. */
  noteDestination(url: string): void {
    if (this.#destinations.size < MAX_DESTINATIONS) this.#destinations.add(url);
    for (const navigation of this.#begun.values()) navigation.isExpected ||= navigation.url === url;
    for (const [frameId, each] of this.#unexpected) if (each === url) this.#unexpected.delete(frameId);
  }

  /** A step is about to give input, so what earlier steps caused explains no further navigation. */
  noteInput(): void {
    this.#catchUp();
    this.#arrived.clear();
    this.#destinations.clear();
  }

  /** A `wait` step has found its text, so the page is the one that the next steps were written for. */
  acceptAll(): void {
    this.noteInput();
    this.#unexpected.clear();
  }

  /** Whether the navigation that a frame has begun is a step's. With `url`, it has to be to that address. */
  isExpectedIn(frameId: string, url?: string): boolean {
    const begun = this.#begun.get(frameId);
    return Boolean(begun?.isExpected) && (url === undefined || begun?.url === url);
  }

  /** Whether this frame, or one that it is in, has navigated by itself. A navigation under way is waited for. */
  async hasNavigatedByItself(frameId: string): Promise<boolean> {
    const { frame, lifecycle } = this.#driver;
    for (let id: string | undefined = frameId; id; id = frame(id)?.parentId) {
      if (this.#begun.get(id)?.isExpected === false) await lifecycle?.waitForLoad(id);
      this.#catchUp();
      if (this.#unexpected.has(id)) return true;
    }
    return false;
  }

  #isExpected(frameId: string, url: string): boolean {
    return this.#arrived.has(frameId) || this.#destinations.has(url);
  }

  /** Finds new documents by comparing frames, since a frame that moves to another process reports that where nobody listens yet. */
  #catchUp(): void {
    for (const frame of this.#driver.frames()) {
      const { frameId, parentId, facts } = frame;
      const last = this.#documents.get(frameId);
      if (last === frame) continue;
      const isFirstLoad = Boolean(parentId) && (!last || last.facts.url === 'about:blank');
      const { url = facts.url, isExpected = this.#arrived.has(frameId) } = this.#begun.get(frameId) ?? {};
      this.#documents.set(frameId, frame);
      this.#begun.delete(frameId);
      this.#arrive(frameId, { url, isExpected: isExpected || isFirstLoad });
    }
  }

  #arrive(frameId: string, { url, isExpected }: Navigation): void {
    if (isExpected) this.#arrived.add(frameId);
    else this.#unexpected.set(frameId, url);
  }
}
