import { frameAddress } from '../../../../core/frame.js';
import { MAX_FRAME_BUSY_MS } from '../../../../core/page.js';
import type { CdpEvents, FilteredCdpEvents } from '../../../../protocol/cdp-events.js';
import { evictOldest } from '../../../../util/evict-oldest.js';
import { createListeners } from '../../../../util/listeners.js';
import { webOriginOf } from '../../../../util/origin.js';
import { waitForValue } from '../../../../util/waiting.js';
import type { CdpSession } from '../../connection.js';
import type { CdpFrame } from '../../frame.js';
import type { PausedRequest } from '../../request-interceptor.js';
import type { CdpTabHandle } from '../../tab-handle.js';
import type { TabSession } from '../../tab-sessions.js';

const MAX_TRACKED_REQUESTS = 1000;

type SentRequest = FilteredCdpEvents['Network.requestWillBeSent'] &
  Partial<Pick<CdpEvents['Network.requestWillBeSent'], 'initiator'>>;
type Tab = Pick<CdpTabHandle, 'id' | 'sessions' | 'frames'>;

/**
 * Finds the document that has sent a paused request. Its frame's id does not tell: the browser may pause the first
 * request of a new document before the page's process has reported that document. That process reports documents and
 * their requests in order, though.
 */
export class RequestSenders {
  readonly #tab: Tab;
  /** The document that has sent each request. For a worker's, the documents that the tab had when the worker began. */
  readonly #senders = new Map<string, CdpFrame | CdpFrame[]>();
  /** For each CORS preflight, the request that it announces. */
  readonly #announced = new Map<string, string>();
  readonly #events = createListeners();

  constructor(tab: Tab) {
    this.#tab = tab;
    for (const each of tab.sessions.all()) this.#watch(each);
    tab.sessions.onAdded((added) => this.#watch(added));
  }

  /**
   * The addresses of the document that sent the request, or that it would load, and of the documents around that one.
   * Undefined where these are not known.
   */
  async documentsOf(paused: PausedRequest): Promise<string[] | undefined> {
    const { frameId, networkId, resourceType = 'Document', request } = paused;
    if (resourceType !== 'Document') {
      const sender = networkId && (await this.#waitFor(() => this.#reportedSender(networkId, frameId)));
      return sender ? this.#withAncestors(sender) : this.#unreportedSenders(paused);
    }
    if (frameId === this.#tab.id) return [request.url];
    const around = this.#withAncestors(await this.#waitFor(() => this.#tab.frames.parentOf(frameId)));
    return around && [request.url, ...around];
  }

  #watch({ session, kind }: TabSession): void {
    const { frames } = this.#tab;
    // A worker's request names the frame of its document, and that frame may have gone on to another document.
    const documentsOfWorker = kind === 'worker' ? frames.all() : undefined;
    session.on('Network.requestWillBeSent', ({ requestId, frameId = '', initiator }: SentRequest) => {
      const sender = documentsOfWorker ?? this.#documentOf(frameId, session);
      if (initiator?.type === 'preflight' && initiator.requestId) this.#announced.set(requestId, initiator.requestId);
      else if (sender) this.#senders.set(requestId, sender);
      for (const requests of [this.#announced, this.#senders]) evictOldest(requests, MAX_TRACKED_REQUESTS);
      this.#events.emit();
    });
    session.on('Page.frameAttached', () => this.#events.emit());
    session.on('Page.frameNavigated', () => this.#events.emit());
  }

  /** A frame's first, empty document is not in the frame tree, and belongs to its parent. Nor is a frame over the limit. */
  #documentOf(frameId: string, session: CdpSession): CdpFrame | undefined {
    const { frames } = this.#tab;
    const parent = frames.isOverLimit ? undefined : frames.parentOf(frameId);
    return frames.get(frameId) ?? (parent?.target.session === session ? parent : undefined);
  }

  #reportedSender(networkId: string, frameId: string): CdpFrame | undefined {
    const sender = this.#senders.get(this.#announced.get(networkId) ?? networkId);
    return Array.isArray(sender) ? sender.find((each) => each.frameId === frameId) : sender;
  }

  /**
   * No process reports a request that a document sends as it goes, and the frame may show the next document by then. So
   * only the origin is known, from headers that the browser sets.
   */
  #unreportedSenders({ frameId, request: { headers = {} } }: PausedRequest): string[] | undefined {
    const { id, frames } = this.#tab;
    const origin = webOriginOf(headers.Origin) || webOriginOf(headers.Referer);
    const around = frameId === id ? [] : this.#withAncestors(frames.parentOf(frameId));
    return origin && around ? [`${origin}/`, ...around] : undefined;
  }

  #withAncestors(frame: CdpFrame | undefined): string[] | undefined {
    if (!frame) return undefined;
    const around = frame.parentId ? this.#withAncestors(this.#tab.frames.get(frame.parentId)) : [];
    return around && [frameAddress(frame.facts), ...around];
  }

  /** A page reports its requests at the end of the task that sent them. */
  #waitFor(find: () => CdpFrame | undefined): Promise<CdpFrame | undefined> {
    return waitForValue(this.#events.add, find, MAX_FRAME_BUSY_MS);
  }
}
