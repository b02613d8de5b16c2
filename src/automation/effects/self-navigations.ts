import type { CdpFrame } from '../../drivers/cdp/frame.js';
import type { CdpTabHandle } from '../../drivers/cdp/tab-handle.js';

interface Navigation {
  url: string;
  /** A step caused it. */
  isExpected: boolean;
}

const MAX_DESTINATIONS = 100;

/** The frames of a tab that have navigated during one call's steps, with no step having caused it. */
export class SelfNavigations {
  readonly #tab: Pick<CdpTabHandle, 'frames' | 'loading'>;
  /** By frame: the document that it was last seen to show, the navigation that it has begun, and where it went by itself. */
  readonly #documents = new Map<string, CdpFrame>();
  readonly #begun = new Map<string, Navigation>();
  readonly #unexpected = new Map<string, string>();
  /** Frames that a step has sent somewhere since the last input. Where they go from there is a redirect. */
  readonly #arrived = new Set<string>();
  /** The addresses of the links that the last step clicked. */
  readonly #destinations = new Set<string>();

  constructor(tab: Pick<CdpTabHandle, 'frames' | 'loading'>) {
    this.#tab = tab;
    for (const frame of tab.frames.all()) this.#documents.set(frame.frameId, frame);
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

  noteRoute(frameId: string, url: string, isByStep: boolean): void {
    this.#catchUp();
    this.#arrive(frameId, { url, isExpected: isByStep || this.#isExpected(frameId, url) });
  }

  /** Word of this may come just after that of the navigation. */
  noteDestination(url: string): void {
    if (this.#destinations.size < MAX_DESTINATIONS) this.#destinations.add(url);
    for (const navigation of this.#begun.values()) navigation.isExpected ||= navigation.url === url;
    for (const [frameId, each] of this.#unexpected) if (each === url) this.#unexpected.delete(frameId);
  }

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
  async hasNavigatedByItself(frameId: string, signal: AbortSignal): Promise<boolean> {
    const { frames, loading } = this.#tab;
    for (let id: string | undefined = frameId; id; id = frames.get(id)?.parentId) {
      if (this.#begun.get(id)?.isExpected === false) await loading.waitForLoad(id, signal);
      this.#catchUp();
      if (this.#unexpected.has(id)) return true;
    }
    return false;
  }

  #isExpected(frameId: string, url: string): boolean {
    return this.#arrived.has(frameId) || this.#destinations.has(url);
  }

  /** Goes by the documents themselves, since a frame that changes its process tells of that in a new session. */
  #catchUp(): void {
    for (const frame of this.#tab.frames.all()) {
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
