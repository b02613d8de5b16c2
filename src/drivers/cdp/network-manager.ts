import type { Protocol } from 'devtools-protocol';
import type { NetworkActivity } from '../../core/activity.js';
import { MAX_NOTE_LENGTH } from '../../core/outcome.js';
import type { CdpSession } from './connection.js';
import type { LifecycleWatcher } from './lifecycle-watcher.js';

interface Request {
  session: CdpSession;
  frameId: string;
  loaderId: string;
  type: Protocol.Network.ResourceType;
  url: string;
  /** The page asked for it after it was parsed, as for a view that is loaded on demand. */
  isLate: boolean;
  sentAt: number;
  /** When the latest part of its answer came. */
  heardAt?: number;
  hasEnded?: boolean;
}

/** Images, media, beacons and streams of events bring no tools. */
const AWAITED: readonly unknown[] = ['Script', 'Fetch', 'XHR'] satisfies Protocol.Network.ResourceType[];
/** What can hold up a document's scripts, the likeliest first. */
const PARTS: readonly unknown[] = ['Script', 'Stylesheet', 'Document'] satisfies Protocol.Network.ResourceType[];
/** A body that the page does not read never ends, and neither does a stream. */
const BODY_SILENCE_MS = 200;
const MAX_TRACKED_REQUESTS = 500;

/** A tab's latest requests for data, and for what its documents are made of. */
export class NetworkManager {
  readonly #requests = new Map<string, Request>();
  /** Those whose server has begun to answer. Word of that may come before word of the request. */
  readonly #answered = new Set<string>();
  readonly #sessions = new Set<CdpSession>();
  #isEnabled = false;
  #lastSentAt = -1;

  watch(session: CdpSession, loading: Pick<LifecycleWatcher, 'isParsing' | 'noteHeadway'>): void {
    const noteHeadway = (requestId: string): void => {
      const request = this.#requests.get(requestId);
      if (request && PARTS.includes(request.type)) loading.noteHeadway(request.frameId);
    };
    session.on('Network.requestWillBeSent', ({ requestId, type = 'Other', frameId = '', loaderId, request }) => {
      // A worker's script has no loader, and its end is told to the worker.
      if (!(AWAITED.includes(type) || PARTS.includes(type)) || !loaderId || this.#requests.has(requestId)) return;
      const sentAt = performance.now();
      const isLate = !loading.isParsing(frameId);
      // A slice would keep all of a long address in memory.
      const url = request.url.length > MAX_NOTE_LENGTH ? '' : request.url;
      this.#lastSentAt = sentAt;
      this.#requests.set(requestId, { session, frameId, loaderId, type, url, isLate, sentAt });
      keepLatest(this.#requests);
      if (this.#answered.has(requestId)) noteHeadway(requestId);
    });
    session.on('Network.responseReceivedExtraInfo', ({ requestId }) => {
      keepLatest(this.#answered.add(requestId));
      noteHeadway(requestId);
    });
    const hear = (requestId: string, hasEnded: boolean): void => {
      const request = this.#requests.get(requestId);
      if (request) Object.assign(request, { heardAt: performance.now(), hasEnded });
      noteHeadway(requestId);
    };
    session.on('Network.responseReceived', ({ requestId }) => hear(requestId, false));
    session.on('Network.dataReceived', ({ requestId }) =>
      hear(requestId, Boolean(this.#requests.get(requestId)?.hasEnded)),
    );
    session.on('Network.loadingFinished', ({ requestId }) => hear(requestId, true));
    session.on('Network.loadingFailed', ({ requestId }) => hear(requestId, true));
    session.on('Page.frameNavigated', ({ frame }) =>
      this.#forget((each) => (each.frameId === frame.id || !frame.parentId) && each.loaderId !== frame.loaderId),
    );
    session.on('Page.frameDetached', ({ frameId }) => this.#forget((each) => each.frameId === frameId));
    session.onEnd(() => {
      this.#sessions.delete(session);
      this.#forget((each) => each.session === session);
    });
    this.#sessions.add(session);
    if (this.#isEnabled) enable(session);
  }

  /** A tab of the user's is not listened to until an agent uses it. */
  enable(): void {
    if (!this.#isEnabled) this.#sessions.forEach(enable);
    this.#isEnabled = true;
  }

  get isEnabled(): boolean {
    return this.#isEnabled;
  }

  trafficSince(moment: number, counts: (frameId: string) => boolean): NetworkActivity {
    const traffic: NetworkActivity = { isLoading: false, isFetching: false };
    if (this.#lastSentAt < moment) return traffic;
    const now = performance.now();
    for (const { frameId, type, isLate, sentAt, heardAt, hasEnded } of this.#requests.values()) {
      if (sentAt < moment || !AWAITED.includes(type) || !counts(frameId)) continue;
      const isScript = type === 'Script';
      if (!isScript) traffic.wantedData = true;
      if (!hasEnded && isScript) traffic.isLoading = true;
      else if (!hasEnded && now - (heardAt ?? now) < BODY_SILENCE_MS) traffic.isFetching = true;
      if (heardAt === undefined) continue;
      traffic.fetchedAt = Math.max(traffic.fetchedAt ?? 0, heardAt);
      if (hasEnded && isScript && isLate) traffic.scriptAt = Math.max(traffic.scriptAt ?? 0, heardAt);
    }
    return traffic;
  }

  isReceivingScript(frameId: string): boolean {
    return [...this.#requests].some(
      ([id, each]) => each.frameId === frameId && each.type === 'Script' && !each.hasEnded && this.#answered.has(id),
    );
  }

  /** The address of the part of a document that has been on its way for longest. */
  awaitedSince(moment: number, counts: (frameId: string) => boolean): string | undefined {
    const open = [...this.#requests.values()].filter(
      ({ frameId, sentAt, hasEnded }) => !hasEnded && sentAt >= moment && counts(frameId),
    );
    return PARTS.flatMap((part) => open.find(({ type }) => type === part) ?? [])[0]?.url;
  }

  #forget(isGone: (request: Request) => boolean): void {
    for (const [id, request] of this.#requests) if (isGone(request)) this.#requests.delete(id);
  }
}

function keepLatest(all: Set<string> | Map<string, unknown>): void {
  if (all.size > MAX_TRACKED_REQUESTS) all.delete(all.keys().next().value ?? '');
}

/** The browser is to keep no bodies for us. */
function enable(session: CdpSession): void {
  void session.sendMayFail('Network.enable', { maxTotalBufferSize: 1, maxResourceBufferSize: 1, maxPostDataSize: 1 });
}
