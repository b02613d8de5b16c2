import { frameAddress } from '../../../../core/frame.js';
import { MAX_PAGE_BUSY_MS } from '../../../../core/page.js';
import { evictOldest } from '../../../../util/evict-oldest.js';
import { createListeners } from '../../../../util/listeners.js';
import { webOriginOf } from '../../../../util/origin.js';
import { waitForValue } from '../../../../util/waiting.js';
import type { CdpFrame } from '../../frame.js';
import type { PausedRequest } from '../../request-interceptor.js';
import type { CdpTabHandle } from '../../tab-handle.js';
import type { TabSession } from '../../tab-sessions.js';

const MAX_TRACKED_REQUESTS = 1000;

type Tab = Pick<CdpTabHandle, 'id' | 'sessions' | 'frames'>;

/**
 * Finds the document that has sent a paused request. Its frame's id does not tell: the browser may pause the first
 * request of a new document before the page's process has reported that document. That process reports documents and
 * their requests in order, though.
 */
export class RequestSenders {
  readonly #tab: Tab;
  readonly #senders = new Map<string, CdpFrame | 'worker'>();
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
    const { frameId, resourceType = 'Document', request } = paused;
    if (resourceType !== 'Document') return this.#withAncestors(await this.#waitFor(() => this.#senderOf(paused)));
    if (frameId === this.#tab.id) return [request.url];
    const around = this.#withAncestors(await this.#waitFor(() => this.#tab.frames.parentOf(frameId)));
    return around && [request.url, ...around];
  }

  #watch({ session, kind }: TabSession): void {
    session.on('Network.requestWillBeSent', ({ requestId, frameId = '' }) => {
      const sender = kind === 'worker' ? kind : this.#tab.frames.get(frameId);
      if (sender) evictOldest(this.#senders.set(requestId, sender), MAX_TRACKED_REQUESTS);
      this.#events.emit();
    });
    session.on('Page.frameAttached', () => this.#events.emit());
    session.on('Page.frameNavigated', () => this.#events.emit());
  }

  #senderOf({ frameId, networkId, request: { headers = {} } }: PausedRequest): CdpFrame | undefined {
    const current = this.#tab.frames.get(frameId);
    // Only a worker's request has no such id. A worker ends with its document.
    const sender = networkId ? this.#senders.get(networkId) : 'worker';
    if (sender) return sender === 'worker' ? current : sender;
    // No page's process reports a preflight, or a request that a document sends as it goes. The browser sets these headers.
    const origin = webOriginOf(headers.Origin) || webOriginOf(headers.Referer);
    return origin === current?.facts.origin ? current : undefined;
  }

  #withAncestors(frame: CdpFrame | undefined): string[] | undefined {
    if (!frame) return undefined;
    const around = frame.parentId ? this.#withAncestors(this.#tab.frames.get(frame.parentId)) : [];
    return around && [frameAddress(frame.facts), ...around];
  }

  /** A page reports its requests at the end of the task that sent them. */
  #waitFor(find: () => CdpFrame | undefined): Promise<CdpFrame | undefined> {
    return waitForValue(this.#events.add, find, MAX_PAGE_BUSY_MS);
  }
}
