import type { Protocol } from 'devtools-protocol';
import { MAX_FRAMES_PER_PAGE } from '../../core/page.js';
import { isPdfType } from '../../core/pdf.js';
import { MAX_LISTING_MS } from '../../core/tool-list.js';
import type { FilteredFrame } from '../../protocol/cdp-events.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { CdpFrame, CdpTarget } from './frame.js';
import { mayOfferTools } from './permissions-policy.js';

/** Follows the documents of a tab, in order to keep something of its own in each. */
export interface FrameObserver {
  onFrameAdded(frame: CdpFrame): void;
  /** `cause` is a sentence for the calls that were still pending in it. */
  onFrameRemoved(frame: CdpFrame, cause: string): void;
  /** Also called for a new frame, before `onFrameAdded`. */
  onUrlChanged(frame: CdpFrame): void;
  /** Resolves once all that the document has reported so far has arrived. */
  refreshFrame(frame: CdpFrame): Promise<void>;
}

/** Longer than one `refresh` waits, so that a page which was busy for a single one does not count as unresponsive. */
const UNRESPONSIVE_MS = 3000;
const PDF_VIEWER_URL = 'chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/';

/** The frame tree of one tab, across all of its processes. */
export class FrameManager {
  readonly #observer: FrameObserver | undefined;
  readonly #frames = new Map<string, CdpFrame>();
  /** The parent of each frame, also of those without a document. One that is made for a download never gets any. */
  readonly #parentIds = new Map<string, string | undefined>();
  #lastNumber = 0;
  #top: CdpFrame | undefined;
  #isOverLimit = false;
  /** The top document that has been pinged, and has not answered yet. */
  #pendingPing: { frame: CdpFrame; at: number } | undefined;

  constructor(observer?: FrameObserver) {
    this.#observer = observer;
  }

  get(frameId: string): CdpFrame | undefined {
    return this.#frames.get(frameId);
  }

  /** Whether the tab has this frame, with or without a document. */
  has(frameId: string): boolean {
    return this.#parentIds.has(frameId) || this.#frames.has(frameId);
  }

  /** The document that holds this frame, which may have none of its own yet. */
  parentOf(frameId: string): CdpFrame | undefined {
    return this.get(this.get(frameId)?.parentId ?? this.#parentIds.get(frameId) ?? '');
  }

  all(): CdpFrame[] {
    return [...this.#frames.values()];
  }

  /** Whether `frame` is the frame with this id, or a descendant of it. */
  isWithin(frame: CdpFrame | undefined, frameId: string): boolean {
    return frame !== undefined && (frame.frameId === frameId || this.isWithin(this.get(frame.parentId ?? ''), frameId));
  }

  /** Whether frames have been left out because of `MAX_FRAMES_PER_PAGE` since the top document came. */
  get isOverLimit(): boolean {
    return this.#isOverLimit;
  }

  /** Whether the top document has left the ping of a `refresh` unanswered for a while. */
  get isUnresponsive(): boolean {
    const { frame, at = Infinity } = this.#pendingPing ?? {};
    return frame === this.#top && performance.now() - at > UNRESPONSIVE_MS;
  }

  /** Follows a target's frames. Resolves once those that it already has are known. */
  async watch(target: CdpTarget): Promise<void> {
    const { session } = target;
    session.on('Page.frameAttached', ({ frameId, parentFrameId }: { frameId: string; parentFrameId?: string }) =>
      this.#parentIds.set(frameId, parentFrameId),
    );
    session.on('Page.frameNavigated', ({ frame, type }) => {
      if (!frame.parentId) this.#parentIds.clear();
      this.#add(target, frame);
      // The frames of a page that comes back from the cache are not announced again.
      if (type === 'BackForwardCacheRestore') void this.#readFrameTree(target);
    });
    session.on('Page.documentOpened', ({ frame }) => this.#add(target, frame));
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => this.#setUrl(this.get(frameId), url));
    session.on('Page.frameDetached', ({ frameId }) => {
      this.#parentIds.delete(frameId);
      this.#remove(target, frameId, 'The frame was removed');
    });
    session.on('Inspector.targetCrashed', () => this.#remove(target, target.frameId, 'The tab crashed'));
    session.onEnd((cause) => this.#remove(target, target.frameId, cause));
    await this.#readFrameTree(target);
  }

  /** Resolves once what is known of every document is current, or after a moment if one is too busy to answer. */
  async refresh(): Promise<void> {
    void this.#ping();
    const refreshFrame = (frame: CdpFrame): unknown =>
      this.#observer?.refreshFrame(frame) ?? (frame.content === 'document' && frame.allowsTools);
    await withTimeout(2 * MAX_LISTING_MS, Promise.all(this.all().map(refreshFrame)));
  }

  async #ping(): Promise<void> {
    const frame = this.#top;
    if (!frame || this.#pendingPing?.frame === frame) return;
    this.#pendingPing = { frame, at: performance.now() };
    await frame.target.session.sendMayFail('Page.getFrameTree');
    if (this.#pendingPing?.frame === frame) this.#pendingPing = undefined;
  }

  #readFrameTree(target: CdpTarget): Promise<unknown> {
    const visit = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): void => {
      if (this.get(frame.id)?.target !== target) this.#add(target, frame);
      childFrames.forEach(visit);
    };
    return target.session.sendMayFail('Page.getFrameTree', undefined, ({ frameTree }) => visit(frameTree));
  }

  #add(target: CdpTarget, reported: FilteredFrame): void {
    const { id: frameId, parentId } = reported;
    const last = this.get(frameId);
    if (last) this.#remove(last.target, frameId, 'The page navigated');
    // A frame's new process is announced before it has a document.
    if (parentId && !reported.url) return;
    if (!parentId) this.#isOverLimit = false;
    else if (this.#frames.size >= MAX_FRAMES_PER_PAGE) {
      this.#isOverLimit = true;
      return;
    }

    const parent = this.get(parentId ?? '');
    const origin = originOfFrame(reported, parent);
    const frame: CdpFrame = {
      frameId,
      parentId,
      target,
      facts: { id: parentId ? (last?.facts.id ?? ++this.#lastNumber) : undefined, origin, url: '' },
      content: contentOfFrame(reported, parent),
      isPdf: isPdfType(reported.mimeType),
      allowsTools: mayOfferTools(target.session, reported, origin, parent).catch(ignore(false)),
    };
    if (frame.content === 'document')
      void frame.allowsTools.then((isAllowed) => isAllowed || Object.assign(frame.facts, { blocked: true }));
    this.#frames.set(frameId, frame);
    if (!parentId) this.#top = frame;
    this.#setUrl(frame, reported.unreachableUrl ?? reported.url + (reported.urlFragment ?? ''));
    this.#observer?.onFrameAdded(frame);
  }

  #setUrl(frame: CdpFrame | undefined, url: string): void {
    if (!frame) return;
    frame.facts.url = url;
    this.#observer?.onUrlChanged(frame);
  }

  /** Its descendants in other processes are removed when their own sessions end. */
  #remove(target: CdpTarget, frameId: string, cause: string): void {
    const frame = this.get(frameId);
    if (frame?.target !== target) return;
    this.#frames.delete(frameId);
    this.#observer?.onFrameRemoved(frame, cause);
    for (const child of this.#frames.values())
      if (child.parentId === frameId) this.#remove(target, child.frameId, cause);
  }
}

function contentOfFrame({ url, unreachableUrl }: FilteredFrame, parent: CdpFrame | undefined): CdpFrame['content'] {
  if (parent?.content === 'pdf-viewer' || (parent?.isPdf && url.startsWith(PDF_VIEWER_URL))) return 'pdf-viewer';
  if (/^(https?|file|blob|data):|^about:srcdoc/.test(url)) return 'document';
  return unreachableUrl ? 'error' : 'empty';
}

/** A document without an address of its own, such as a `srcdoc` one, goes by its parent's origin. */
function originOfFrame(frame: FilteredFrame, parent: CdpFrame | undefined): string {
  if (frame.url.startsWith('about:') && parent) return parent.facts.origin;
  return frame.securityOrigin && frame.securityOrigin !== '://' ? frame.securityOrigin : `${frame.url.split(':')[0]}:`;
}
