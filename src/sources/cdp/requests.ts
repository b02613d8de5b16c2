import type { Protocol } from 'devtools-protocol';
import type { Traffic } from '../../core/activity.js';
import type { Session } from './cdp.js';

interface Request {
  session: Session;
  frameId: string;
  loaderId: string;
  isScript: boolean;
  /** The page asked for it after it was parsed, as for a view that is loaded on demand. */
  isLate: boolean;
  sentAt: number;
  /** When the latest part of its answer came. */
  heardAt?: number;
  hasEnded?: boolean;
}

/** Images, media, beacons and streams of events bring no tools. */
const AWAITED: readonly unknown[] = ['Script', 'Fetch', 'XHR'] satisfies Protocol.Network.ResourceType[];
/** A body that the page does not read never ends, and neither does a stream. */
const BODY_SILENCE_MS = 200;
const MOST_KEPT = 500;

/** A tab's latest requests for scripts and data. */
export class TabRequests {
  readonly #requests = new Map<string, Request>();
  readonly #sessions = new Set<Session>();
  #isEnabled = false;
  #lastSentAt = -1;

  watch(session: Session, isParsing: (frameId: string) => boolean): void {
    session.on('Network.requestWillBeSent', ({ requestId, type, frameId = '', loaderId }) => {
      // A worker's script has no loader, and its end is told to the worker.
      if (!AWAITED.includes(type) || !loaderId || this.#requests.has(requestId)) return;
      const sentAt = performance.now();
      const isLate = !isParsing(frameId);
      this.#lastSentAt = sentAt;
      this.#requests.set(requestId, { session, frameId, loaderId, isScript: type === 'Script', isLate, sentAt });
      if (this.#requests.size > MOST_KEPT) this.#requests.delete(this.#requests.keys().next().value ?? '');
    });
    const hear = (requestId: string, hasEnded: boolean): void => {
      const request = this.#requests.get(requestId);
      if (request) Object.assign(request, { heardAt: performance.now(), hasEnded });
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

  since(moment: number, counts: (frameId: string) => boolean): Traffic {
    const traffic: Traffic = { isLoading: false, isFetching: false };
    if (this.#lastSentAt < moment) return traffic;
    const now = performance.now();
    for (const { frameId, isScript, isLate, sentAt, heardAt, hasEnded } of this.#requests.values()) {
      if (sentAt < moment || !counts(frameId)) continue;
      if (!isScript) traffic.wantedData = true;
      if (!hasEnded && isScript) traffic.isLoading = true;
      else if (!hasEnded && now - (heardAt ?? now) < BODY_SILENCE_MS) traffic.isFetching = true;
      if (heardAt === undefined) continue;
      traffic.fetchedAt = Math.max(traffic.fetchedAt ?? 0, heardAt);
      if (hasEnded && isScript && isLate) traffic.scriptAt = Math.max(traffic.scriptAt ?? 0, heardAt);
    }
    return traffic;
  }

  #forget(isGone: (request: Request) => boolean): void {
    for (const [id, request] of this.#requests) if (isGone(request)) this.#requests.delete(id);
  }
}

/** The browser is to keep no bodies for us. */
function enable(session: Session): void {
  void session.tell('Network.enable', { maxTotalBufferSize: 1, maxResourceBufferSize: 1, maxPostDataSize: 1 });
}
