import type { Protocol } from 'devtools-protocol';
import type { NetworkActivity } from '../../core/activity.js';
import type { NetworkRequest, PageEventListeners } from '../../core/events-driver.js';
import { MAX_NOTE_LENGTH } from '../../core/outcome.js';
import { evictOldest } from '../../util/evict-oldest.js';
import type { CdpSession } from './connection.js';

/** Listeners for the requests that a `NetworkManager` sees. */
export interface NetworkListeners
  extends Pick<PageEventListeners, 'onRequest' | 'onResponse' | 'onRequestFinished' | 'onRequestFailed'> {
  /** The network service has a response's headers, also those of a redirect. This may come before `onRequest`. */
  onResponseHeaders?(requestId: string): void;
  /** More has arrived of a frame's document, or of its scripts or stylesheets. */
  onDocumentProgress?(frameId: string): void;
}

/** How many bytes of bodies each session of a page keeps: in all, and of one. */
export interface BodyBuffers {
  maxTotalBufferSize: number;
  maxResourceBufferSize: number;
}

/** Whose a request is. The browser reports no end for a request whose document has gone. */
interface RequestOwner {
  session: CdpSession;
  frameId: string;
  loaderId: string;
}

interface TrackedRequest extends RequestOwner {
  type: Protocol.Network.ResourceType;
  url: string;
  /** The page asked for it after it was parsed, as for a view that is loaded on demand. */
  isAfterParsing: boolean;
  sentAt: number;
  /** When the latest part of its response came. */
  receivedAt?: number;
  hasEnded?: boolean;
  /** For a data request that no call observed, and so is the page's own: its method and address, without numbers or a query. */
  pattern?: string;
  /** It is left out of the traffic since this moment or a later one. */
  excludedSince?: number;
}

const KINDS: Partial<Record<Protocol.Network.ResourceType, NetworkRequest['kind']>> = {
  Document: 'document',
  Fetch: 'data',
  XHR: 'data',
  Script: 'code',
  Stylesheet: 'code',
};
/** The requests that may bring tools. Images, media, beacons and event streams bring none. */
const AWAITED_TYPES: Protocol.Network.ResourceType[] = ['Script', 'Fetch', 'XHR'];
/** The requests that can hold up a document's scripts, the likeliest first. */
const BLOCKING_TYPES: Protocol.Network.ResourceType[] = ['Script', 'Stylesheet', 'Document'];
/** A body counts as ended after this silence, since one that the page does not read never ends, nor does a stream. */
const BODY_SILENCE_MS = 200;
/** A long poll is sent again within this time of its response. */
const RENEWAL_MS = 200;
const MAX_TRACKED_REQUESTS = 500;

/** Enables CDP's `Network` domain, keeps the state of recent requests for those who wait, and passes the events on. */
export class NetworkManager {
  readonly #isParsing: ((frameId: string) => boolean) | undefined;
  readonly #sessions = new Set<CdpSession>();
  readonly #subscriptions = new Set<{ listeners: NetworkListeners; only?: CdpSession }>();
  /** The latest requests of the types in `KINDS`, with those that have ended. */
  readonly #recent = new Map<string, TrackedRequest>();
  /** The latest requests of any type that have not ended. */
  readonly #inFlight = new Map<string, RequestOwner>();
  /** The latest requests whose server has begun to answer. */
  readonly #answered = new Set<string>();
  /** Absent until `enable` is called. */
  #enabling: Promise<unknown> | undefined;
  /** Buffers of one byte keep the browser from storing bodies. */
  #buffers: BodyBuffers = { maxTotalBufferSize: 1, maxResourceBufferSize: 1 };
  #lastSentAt = -1;
  #lastEventAt = performance.now();

  /** `isParsing` tells the scripts that a document loads with from those that it asks for later. */
  constructor(isParsing?: (frameId: string) => boolean) {
    this.#isParsing = isParsing;
  }

  /** Adds a session's requests. They are reported once `enable` is called, or the session's owner enables the domain. */
  watch(session: CdpSession): void {
    const notify = (call: (listeners: NetworkListeners) => void): void => {
      for (const { listeners, only = session } of [...this.#subscriptions]) if (only === session) call(listeners);
    };
    const noteProgress = (requestId: string): void => {
      const request = this.#recent.get(requestId);
      const isBlocking = request && BLOCKING_TYPES.includes(request.type);
      if (isBlocking) notify((listeners) => listeners.onDocumentProgress?.(request.frameId));
    };
    const noteReceived = (requestId: string, hasEnded?: boolean): void => {
      const request = this.#recent.get(requestId);
      if (request) Object.assign(request, { receivedAt: performance.now(), hasEnded: hasEnded ?? request.hasEnded });
      if (hasEnded) this.#inFlight.delete(requestId);
      noteProgress(requestId);
    };
    session.events.add(({ method }) => {
      if (method.startsWith('Network.')) this.#lastEventAt = performance.now();
    });
    session.on('Network.requestWillBeSent', (event) => {
      const { requestId, type = 'Other', frameId = '', loaderId, redirectResponse } = event;
      const { method, url, isSameSite } = event.request;
      // A worker's script has no loader. Its end is reported only to the worker, so nobody may wait for it.
      const kind = (loaderId && KINDS[type]) || 'other';
      const isRedirect = Boolean(redirectResponse);
      const pattern = kind === 'data' ? patternOf(method, url) : undefined;
      const isObserved = [...this.#subscriptions].some(({ only }) => only === session);
      const history = isObserved && pattern ? this.#historyOf(frameId, pattern) : undefined;
      if (loaderId) this.#track(requestId, { session, frameId, loaderId }, type, url, isObserved ? undefined : pattern);
      const request = { requestId, frameId, kind, method, url, isSameSite, isRedirect, history };
      notify((listeners) => listeners.onRequest?.(request));
      if (this.#answered.has(requestId)) noteProgress(requestId);
    });
    session.on('Network.responseReceivedExtraInfo', ({ requestId }) => {
      evictOldest(this.#answered.add(requestId), MAX_TRACKED_REQUESTS);
      notify((listeners) => listeners.onResponseHeaders?.(requestId));
      noteProgress(requestId);
    });
    session.on('Network.responseReceived', ({ requestId, response }) => {
      noteReceived(requestId, false);
      notify((listeners) => listeners.onResponse?.(requestId, response.status));
    });
    session.on('Network.dataReceived', ({ requestId }) => noteReceived(requestId));
    session.on('Network.loadingFinished', ({ requestId }) => {
      noteReceived(requestId, true);
      notify((listeners) => listeners.onRequestFinished?.(requestId));
    });
    session.on('Network.loadingFailed', ({ requestId, canceled = false, errorText }) => {
      noteReceived(requestId, true);
      notify((listeners) => listeners.onRequestFailed?.(requestId, { isCanceled: canceled, errorText }));
    });
    session.on('Page.frameNavigated', ({ frame }) =>
      this.#forget((each) => (each.frameId === frame.id || !frame.parentId) && each.loaderId !== frame.loaderId),
    );
    session.on('Page.frameDetached', ({ frameId }) => this.#forget((each) => each.frameId === frameId));
    session.onEnd(() => {
      this.#sessions.delete(session);
      this.#forget((each) => each.session === session);
    });
    this.#sessions.add(session);
    if (this.#enabling) void enableNetwork(session, this.#buffers);
  }

  /**
   * Turns the `Network` domain on, and resolves once the present sessions have replied. In a person's own tab this is
   * not called until an agent uses the tab, or the tab shows a site that may be debugged.
   */
  enable(): Promise<unknown> {
    this.#enabling ??= Promise.all([...this.#sessions].map((session) => enableNetwork(session, this.#buffers)));
    return this.#enabling;
  }

  /** Has the page keep bodies from here on. The browser drops those that it has kept so far. */
  keepBodies(buffers: BodyBuffers): void {
    this.#buffers = buffers;
    if (this.#enabling) for (const session of this.#sessions) void enableNetwork(session, buffers);
  }

  /** Listens to the requests of all sessions, or `only` of one. Returns the function that stops listening. */
  listen(listeners: NetworkListeners, only?: CdpSession): () => void {
    const subscription = { listeners, only };
    this.#subscriptions.add(subscription);
    return () => void this.#subscriptions.delete(subscription);
  }

  /** Leaves a request out of `trafficSince` for this moment and later ones. A look further back still sees it. */
  exclude(requestId: string, since: number): void {
    const request = this.#recent.get(requestId);
    if (request) request.excludedSince = since;
  }

  /** Sums up the requests that may bring tools, of those which the frames that `counts` have sent since `moment`. */
  trafficSince(moment: number, counts: (frameId: string) => boolean): NetworkActivity {
    const traffic: NetworkActivity = { isLoading: false, isFetching: false };
    if (this.#lastSentAt < moment) return traffic;
    const now = performance.now();
    for (const request of this.#recent.values()) {
      const { frameId, type, isAfterParsing, sentAt, receivedAt, hasEnded, excludedSince = Infinity } = request;
      if (sentAt < moment || excludedSince <= moment || !AWAITED_TYPES.includes(type) || !counts(frameId)) continue;
      const isScript = type === 'Script';
      if (!isScript) traffic.wantedData = true;
      if (!hasEnded && isScript) traffic.isLoading = true;
      else if (!hasEnded && now - (receivedAt ?? now) < BODY_SILENCE_MS) traffic.isFetching = true;
      if (receivedAt === undefined) continue;
      traffic.fetchedAt = Math.max(traffic.fetchedAt ?? 0, receivedAt);
      if (hasEnded && isScript && isAfterParsing) traffic.scriptAt = Math.max(traffic.scriptAt ?? 0, receivedAt);
    }
    return traffic;
  }

  /** Whether the server of one of the frame's scripts has answered, and the body is still on its way. */
  isReceivingScript(frameId: string): boolean {
    return [...this.#recent].some(
      ([id, each]) => each.frameId === frameId && each.type === 'Script' && !each.hasEnded && this.#answered.has(id),
    );
  }

  /** The URL of the unfinished request, sent since `moment`, that is likeliest to hold up a document's scripts. */
  blockingUrlSince(moment: number, counts: (frameId: string) => boolean): string | undefined {
    const open = [...this.#recent.values()].filter(
      ({ frameId, sentAt, hasEnded }) => !hasEnded && sentAt >= moment && counts(frameId),
    );
    return BLOCKING_TYPES.flatMap((blocking) => open.find(({ type }) => type === blocking) ?? [])[0]?.url;
  }

  /**
   * Whether no request of any type has been in flight for `ms`. Time before `since` does not count, because the request
   * of a click that came just then may be still to begin.
   */
  isIdleFor(ms: number, since: number): boolean {
    return !this.#inFlight.size && performance.now() - Math.max(this.#lastEventAt, since) >= ms;
  }

  #historyOf(frameId: string, pattern: string): NetworkRequest['history'] {
    const [first, second] = [...this.#recent.values()].filter(
      (each) => each.pattern === pattern && each.frameId === frameId,
    );
    if (!first) return undefined;
    return second || performance.now() - (first.receivedAt ?? -Infinity) < RENEWAL_MS ? 'polled' : 'once';
  }

  #track(
    requestId: string,
    owner: RequestOwner,
    type: Protocol.Network.ResourceType,
    url: string,
    pattern?: string,
  ): void {
    evictOldest(this.#inFlight.set(requestId, owner), MAX_TRACKED_REQUESTS);
    if (!KINDS[type] || this.#recent.has(requestId)) return;
    this.#lastSentAt = performance.now();
    this.#recent.set(requestId, {
      ...owner,
      type,
      // A slice would keep all of a long address in memory.
      url: url.length > MAX_NOTE_LENGTH ? '' : url,
      isAfterParsing: !this.#isParsing?.(owner.frameId),
      sentAt: this.#lastSentAt,
      pattern,
    });
    evictOldest(this.#recent, MAX_TRACKED_REQUESTS);
  }

  #forget(isGone: (request: RequestOwner) => boolean): void {
    for (const requests of [this.#recent, this.#inFlight])
      for (const [id, request] of requests) if (isGone(request)) requests.delete(id);
  }
}

/** A poll's address often has a time or a cursor in it. */
function patternOf(method: string, url: string): string | undefined {
  return url.length > MAX_NOTE_LENGTH
    ? undefined
    : `${method} ${url.replace(/\?.*/s, '').replace(/(?<=\/)\d+(?=\/|$)/g, '')}`;
}

const enabledSessions = new WeakSet<CdpSession>();

/** Events come without the bodies of requests, which are read where they are needed. */
export function enableNetwork(session: CdpSession, buffers: BodyBuffers): Promise<unknown> {
  enabledSessions.add(session);
  return session.sendMayFail('Network.enable', { ...buffers, maxPostDataSize: 1 });
}

/** Turns the domain on with no room for bodies, unless it is on already, perhaps with more. */
export async function ensureNetworkEnabled(session: CdpSession): Promise<void> {
  if (!enabledSessions.has(session)) await enableNetwork(session, { maxTotalBufferSize: 1, maxResourceBufferSize: 1 });
}
