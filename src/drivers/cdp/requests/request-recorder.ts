import type { Protocol } from 'devtools-protocol';
import {
  type LoggedRequest,
  MAX_LOGGED_REQUESTS,
  MAX_RESPONSE_BODY_SIZE,
  type RequestBodies,
  type RequestError,
  type RequestList,
  type RequestLogDriver,
} from '../../../core/request-log.js';
import { evictOldest } from '../../../util/evict-oldest.js';
import { isObject } from '../../../util/json.js';
import type { CdpSession } from '../connection.js';
import type { CdpFrame } from '../frame.js';
import type { FrameManager } from '../frame-manager.js';
import { mockEffectOn } from '../mocked-requests.js';
import { enableNetwork, type NetworkManager } from '../network-manager.js';
import { isSourceMapRequest } from '../source-maps/requested-maps.js';
import type { TabSession, TabSessions } from '../tab-sessions.js';
import { describeInitiator, keepPagesCalls } from './initiator.js';
import { PasswordWatcher } from './password-watcher.js';
import { base64Payload, readRequestBody, readResponseBody, readUnfinishedBody, textPayload } from './payloads.js';
import { Exchange, limitHeaders, RecordedRequest, type RequestStart } from './recorded-request.js';
import { documentsOfFrame, documentsOfProcess } from './request-documents.js';
import { RequestStore } from './request-store.js';

/** How many characters pagewire itself keeps of a body, which then outlasts its document. */
export const MAX_KEPT_BODY_LENGTH = 200_000;
/** How many characters are kept of a message of a WebSocket or an event stream. */
export const MAX_KEPT_MESSAGE_LENGTH = 4000;
/** The bytes of all bodies that one process of a page keeps where debugging is allowed. */
export const MAX_RESPONSE_BODIES_SIZE = 20_000_000;
/** Elsewhere, the largest body that can give the reason for a failure, in bytes. */
export const MAX_REASON_BODY_SIZE = 250_000;

/** A page has to keep every body for a moment, since it is not known in advance which request will fail. */
const REASON_BUFFERS = { maxTotalBufferSize: 4 * MAX_REASON_BODY_SIZE, maxResourceBufferSize: MAX_REASON_BODY_SIZE };
const DEBUG_BUFFERS = { maxTotalBufferSize: MAX_RESPONSE_BODIES_SIZE, maxResourceBufferSize: MAX_RESPONSE_BODY_SIZE };
const RECORDED_URL = /^(https?|wss?|blob|file):/;
const TEXT_OPCODE = 1;
const BINARY_OPCODE = 2;

export interface RequestRecorderOptions {
  topFrameId: string;
  frames: FrameManager;
  network: NetworkManager;
  sessions: TabSessions;
  /** Whether all requests of a document at this address are recorded. Of other documents, only failures are. */
  allowsDebugging?(url: string): boolean;
}

/**
 * Records a tab's requests from the `Network` events of its sessions. The `NetworkManager` enables that domain in the
 * page and its frames. Through the extension an event may lack the fields that only debugging needs.
 */
export class RequestRecorder implements RequestLogDriver {
  readonly #options: RequestRecorderOptions;
  readonly #store = new RequestStore();
  readonly #passwords: PasswordWatcher;
  /** The requests that have not ended, by the browser's id. */
  readonly #open = new Map<string, RecordedRequest>();
  readonly #exchanges = new Map<string, Exchange>();
  /** Kept for each worker, since its frame may go on to another document while it still sends requests. */
  readonly #workerDocuments = new WeakMap<CdpSession, readonly string[]>();
  /** The browser's explanation of a CORS failure comes just before the failure, and names no request. */
  #corsMessage: { time: number; text: string } | undefined;
  /** The request that the next message of a task tracker may be about. */
  #latest: RecordedRequest | undefined;
  #isDebugging = false;
  #beganLate = true;
  #omitsOtherSites = false;
  #omitsWebSockets = false;

  constructor(options: RequestRecorderOptions) {
    this.#options = options;
    this.#passwords = new PasswordWatcher(options.frames);
    options.network.keepBodies(REASON_BUFFERS);
    options.sessions.onAdded((added) => this.#watch(added));
  }

  get isDebugging(): boolean {
    return this.#isDebugging;
  }

  /** Where this address may be debugged, turns on what that needs for the rest of the tab's life, also in a tab that no agent has used. */
  prepareFor(url: string): void {
    const { allowsDebugging, network, sessions } = this.#options;
    if (this.#isDebugging || !allowsDebugging?.(url)) return;
    this.#isDebugging = true;
    network.keepBodies(DEBUG_BUFFERS);
    void network.enable();
    for (const each of sessions.all()) this.#enableDebugging(each);
    for (const { frameId } of this.#options.frames.all()) this.#watchPasswords(frameId);
  }

  list(): RequestList {
    for (const request of this.#open.values()) this.#noteMock(request);
    return {
      requests: this.#store.requests(),
      dropped: { ...this.#store.dropped },
      beganLate: this.#beganLate,
      omitsOtherSites: this.#omitsOtherSites,
      omitsWebSockets: this.#omitsWebSockets,
    };
  }

  failures(): LoggedRequest[] {
    return this.#store.failures();
  }

  async bodies(logged: LoggedRequest): Promise<RequestBodies> {
    const request = logged as RecordedRequest;
    await request.keeping;
    const { keptBodies, session, requestId, response, isRedirected, type } = request;
    const kept = keptBodies.response;
    const isKeptWhole = kept && !('isCut' in kept && request.id);
    // The browser has one body for each id, which is that of the last hop.
    if (isKeptWhole || !response || isRedirected || request.messages.length || type === 'websocket') return keptBodies;
    const isOpen = request.durationMs === undefined;
    const soFar = isOpen ? await readUnfinishedBody(session, requestId, MAX_RESPONSE_BODY_SIZE) : undefined;
    const body = soFar ?? (await readResponseBody(session, requestId, MAX_RESPONSE_BODY_SIZE));
    return { ...keptBodies, response: body ?? kept };
  }

  /**
   * Takes each message of a document's task tracker. During a step the browser names the tracker's wrapper as a
   * request's initiator, so the tracker's message right after the request has the page's own calls.
   */
  onTrackerMessage(frame: CdpFrame, message: unknown): void {
    const initiator = this.#latest?.initiator;
    this.#latest = undefined;
    if (initiator?.frame === frame && !initiator.stack && isObject(message) && typeof message.stack === 'string')
      initiator.stack = keepPagesCalls(message.stack);
  }

  #watch(watched: TabSession): void {
    const { session, kind, targetId, parent } = watched;
    if (kind === 'worker' && parent) {
      // A worker's id is that of the request for its script.
      this.#workerDocuments.set(session, this.#open.get(targetId)?.documents ?? this.#documentsOf(parent.session));
    }
    if (this.#isDebugging) this.#enableDebugging(watched);
    if (kind === 'page') {
      session.on('Page.frameStartedNavigating', ({ frameId, url }) => frameId === targetId && this.prepareFor(url));
      // A redirect may lead to such an address.
      session.on('Page.frameNavigated', ({ frame }) => frame.parentId || this.prepareFor(frame.url));
    }
    session.on('Page.frameNavigated', ({ frame }) => this.#watchPasswords(frame.id));
    this.#watchRequests(watched);
    this.#watchStreams(watched);
    session.on('Log.entryAdded', ({ entry }) => this.#onLogEntry(entry));
    session.onUnfiltered('Audits.issueAdded', ({ issue }) => this.#onIssue(watched, issue));
    session.on('Page.frameNavigated', ({ frame }) =>
      this.#abandon((each) => (each.frameId === frame.id || !frame.parentId) && each.loaderId !== frame.loaderId),
    );
    session.on('Page.frameDetached', ({ frameId, reason }) => {
      if (reason !== 'swap') this.#abandon((each) => each.frameId === frameId);
    });
    // A frame that moves to another process gets its document there.
    session.onEnd(() => this.#abandon((each) => each.session === session && each.type !== 'document'));
  }

  #enableDebugging({ session, kind }: TabSession): void {
    if (kind !== 'worker') void session.sendMayFail('Audits.enable');
    else if (this.#allowsDebugging(this.#documentsOf(session))) void enableNetwork(session, DEBUG_BUFFERS);
  }

  #watchPasswords(frameId: string): void {
    const { frames, topFrameId } = this.#options;
    const frame = this.#isDebugging && frames.get(frameId);
    if (frame && this.#allowsDebugging(documentsOfFrame(frames, topFrameId, frameId)))
      void this.#passwords.watch(frame);
  }

  #watchRequests(watched: TabSession): void {
    const { session } = watched;
    session.onUnfiltered('Network.requestWillBeSent', (event) => this.#onRequest(watched, event));
    session.onUnfiltered('Network.requestWillBeSentExtraInfo', ({ requestId, headers }) => {
      if (this.#isDebugging) this.#exchangeOf(requestId).sent.push(limitHeaders(headers) ?? {});
    });
    session.onUnfiltered('Network.responseReceivedExtraInfo', ({ requestId, statusCode: status, headers }) => {
      this.#exchangeOf(requestId).received.push({
        status,
        headers: this.#isDebugging ? limitHeaders(headers) : undefined,
      });
    });
    session.onUnfiltered('Network.requestServedFromCache', ({ requestId }) => {
      const request = this.#open.get(requestId);
      if (request) request.servedBy = 'cache';
    });
    session.onUnfiltered('Network.responseReceived', ({ requestId, response }) => {
      const request = this.#open.get(requestId);
      if (!request) return;
      request.session = session;
      if (response.fromServiceWorker) request.servedBy = 'service worker';
      else if (response.fromDiskCache) request.servedBy = 'cache';
      this.#onResponse(request, response);
    });
    session.onUnfiltered('Network.dataReceived', ({ requestId, dataLength = 0 }) => {
      const request = this.#open.get(requestId);
      if (request) request.size += dataLength;
    });
    session.onUnfiltered('Network.loadingFinished', ({ requestId, timestamp }) => {
      const request = this.#end(requestId, timestamp);
      if (!request) return;
      request.session = session;
      if (shouldOutlastDocument(request)) this.#keepBody(request, 'response');
    });
    session.onUnfiltered('Network.loadingFailed', (event) => {
      const request = this.#end(event.requestId, event.timestamp);
      if (request) this.#onError(request, errorOf(event));
    });
  }

  #watchStreams({ session, kind }: TabSession): void {
    session.onUnfiltered('Network.webSocketCreated', ({ requestId, url }) => {
      const documents = this.#documentsOf(session);
      // The extension withholds the address where a frame that it does not allow may be the sender.
      if (url && this.#allowsDebugging(documents))
        this.#begin({ requestId, session, documents, method: 'GET', url, type: 'websocket', sender: kind });
      else if (documents.some((each) => this.#allowsDebugging([each]))) this.#omitsWebSockets = true;
    });
    session.onUnfiltered('Network.webSocketWillSendHandshakeRequest', ({ requestId, request }) => {
      if (this.#open.has(requestId)) this.#exchangeOf(requestId).sent.push(limitHeaders(request.headers) ?? {});
    });
    session.onUnfiltered('Network.webSocketHandshakeResponseReceived', ({ requestId, response }) => {
      const request = this.#open.get(requestId);
      if (request) this.#onResponse(request, response);
    });
    for (const event of ['Network.webSocketFrameSent', 'Network.webSocketFrameReceived'] as const)
      session.onUnfiltered(event, ({ requestId, response: { opcode, payloadData } }) => {
        const request = this.#open.get(requestId);
        if (!request || (opcode !== TEXT_OPCODE && opcode !== BINARY_OPCODE)) return;
        const payload = (opcode === TEXT_OPCODE ? textPayload : base64Payload)(payloadData, MAX_KEPT_MESSAGE_LENGTH);
        this.#store.keepMessage(request, { isSent: event.endsWith('Sent'), afterMs: request.elapsedMs(), payload });
      });
    session.onUnfiltered('Network.webSocketFrameError', ({ requestId, errorMessage }) => {
      const request = this.#open.get(requestId);
      if (request) this.#onError(request, { kind: 'network', text: errorMessage });
    });
    session.onUnfiltered('Network.webSocketClosed', ({ requestId }) => this.#end(requestId));
    session.onUnfiltered('Network.eventSourceMessageReceived', ({ requestId, eventName, data }) => {
      const request = this.#open.get(requestId);
      if (!request?.id) return;
      const [event, payload] = [structuredClone(eventName.slice(0, 100)), textPayload(data, MAX_KEPT_MESSAGE_LENGTH)];
      this.#store.keepMessage(request, { isSent: false, event, afterMs: request.elapsedMs(), payload });
    });
  }

  #onRequest({ session, kind }: TabSession, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId, frameId, loaderId, timestamp, redirectResponse, initiator } = event;
    const { method, url, headers, hasPostData: hasRequestBody } = event.request;
    const type = (event.type ?? 'Other').toLowerCase();
    if (initiator?.type === 'preflight') {
      if (initiator.requestId) this.#exchangeOf(initiator.requestId).preflight = this.#exchangeOf(requestId);
      return;
    }
    // The browser asks for the icon by itself.
    if (!RECORDED_URL.test(url) || (type === 'other' && url.endsWith('/favicon.ico'))) return;
    if (isSourceMapRequest(session, url)) return;
    const { frames, topFrameId } = this.#options;
    const isOfFrame = frameId && kind !== 'worker';
    // A worker's script has no loader, and its own address as that of its document.
    const documentUrl = type === 'document' ? url : loaderId && event.documentURL;
    const documents = isOfFrame
      ? documentsOfFrame(frames, topFrameId, frameId, documentUrl)
      : this.#documentsOf(session);
    const sender = isOfFrame ? (frameId === topFrameId ? 'page' : 'frame') : kind;
    const earlier = redirectResponse && this.#end(requestId, timestamp);
    const facts = { documents, method, url, type, sender, headers, hasRequestBody, timestamp } as const;
    const request = this.#begin({ requestId, session, frameId, loaderId, ...facts });
    // A document's request comes from the one before it, and a worker has scripts of its own.
    const frame = isOfFrame && type !== 'document' ? frames.get(frameId) : undefined;
    if (request.id) request.initiator = { stack: describeInitiator(initiator), frame };
    this.#latest = request;
    if (hasRequestBody && request.id && frame) request.keeping = this.#passwords.read(frame);
    if (hasRequestBody && request.id) this.#keepBody(request, 'request', event.request.postData);
    if (!earlier) return;
    earlier.response = { status: redirectResponse.status, headers: limitHeaders(redirectResponse.headers) };
    request.hop = (earlier.hop ?? 0) + (event.redirectHasExtraInfo ? 1 : 0);
    if (!event.redirectHasExtraInfo) earlier.hop = undefined;
    earlier.isRedirected = true;
    earlier.redirectedTo = request.id;
  }

  #begin(start: Omit<RequestStart, 'exchange'>): RecordedRequest {
    const request = new RecordedRequest({
      exchange: this.#exchangeOf(start.requestId),
      passwords: this.#passwords.mask,
      ...start,
    });
    evictOldest(this.#open.set(start.requestId, request), 4 * MAX_LOGGED_REQUESTS);
    if (!this.#allowsDebugging(start.documents)) {
      this.#omitsOtherSites = true;
      return request;
    }
    if (this.#store.isEmpty) this.#beganLate = request.type !== 'document' || request.sender !== 'page';
    this.#store.add(request);
    return request;
  }

  #onResponse(
    request: RecordedRequest,
    { status, headers }: Pick<Protocol.Network.Response, 'status' | 'headers'>,
  ): void {
    request.response = { status, headers: limitHeaders(headers) };
    this.#noteMock(request);
    if (status < 400) return;
    this.#store.addFailure(request);
    // The server's reason may quote a password that the request has sent, which then has to be masked.
    if (request.hasRequestBody && !request.id) this.#keepBody(request, 'request');
  }

  #onError(request: RecordedRequest, error: RequestError): void {
    request.error = error;
    this.#noteMock(request);
    if (error.kind === 'canceled') return;
    if (error.kind === 'cors' && this.#corsMessage?.text.includes(request.url))
      request.consoleTimes.push(this.#corsMessage.time);
    const twin =
      error.kind === 'blocked' && this.#store.failures().find((each) => !each.method && each.url === request.url);
    if (twin) this.#store.remove(twin);
    this.#store.addFailure(request);
  }

  #noteMock(request: RecordedRequest): void {
    request.mockEffect ??= mockEffectOn(this.#options.sessions, request.requestId);
  }

  #onLogEntry({ networkRequestId, category, timestamp: time, text }: Protocol.Log.LogEntry): void {
    if (!networkRequestId) {
      if (category === 'cors') this.#corsMessage = { time, text };
      return;
    }
    const request =
      this.#open.get(networkRequestId) ??
      this.#store.failures().findLast((each) => each.requestId === networkRequestId);
    if (request && !request.consoleTimes.includes(time)) request.consoleTimes.push(time);
  }

  /** A `fetch` that the Content Security Policy blocks has no `Network` event. An XHR has both, the issue first. */
  #onIssue({ session, kind }: TabSession, { details }: Protocol.Audits.InspectorIssue): void {
    const { blockedURL: url, violatedDirective, isReportOnly } = details.contentSecurityPolicyIssueDetails ?? {};
    if (!url || isReportOnly || violatedDirective !== 'connect-src' || !RECORDED_URL.test(url)) return;
    if (isSourceMapRequest(session, url)) return;
    const type = url.startsWith('ws') ? 'websocket' : 'fetch';
    const request = this.#begin({
      requestId: '',
      session,
      documents: this.#documentsOf(session),
      url,
      type,
      sender: kind,
    });
    this.#end('');
    request.error = { kind: 'blocked', reason: 'csp' };
    this.#store.addFailure(request);
  }

  #end(requestId: string, timestamp?: number): RecordedRequest | undefined {
    const request = this.#open.get(requestId);
    this.#open.delete(requestId);
    if (request) request.durationMs = request.elapsedMs(timestamp);
    return request;
  }

  #abandon(isGone: (request: RecordedRequest) => boolean): void {
    for (const request of this.#open.values()) {
      if (!isGone(request)) continue;
      this.#end(request.requestId);
      if (!request.response) request.error ??= { kind: 'abandoned' };
    }
  }

  /** `given` is the body where an event has brought it, as that of a form's navigation does. */
  #keepBody(request: RecordedRequest, part: 'request' | 'response', given?: string): void {
    const read = part === 'request' ? readRequestBody : readResponseBody;
    const reading = given
      ? Promise.resolve(textPayload(given, MAX_KEPT_BODY_LENGTH))
      : read(request.session, request.requestId, MAX_KEPT_BODY_LENGTH);
    const keeping = reading.then((body) => this.#store.keepBodies(request, { [part]: body }));
    request.keeping = Promise.all([request.keeping, keeping]);
  }

  #exchangeOf(requestId: string): Exchange {
    const exchange = this.#exchanges.get(requestId) ?? new Exchange();
    evictOldest(this.#exchanges.set(requestId, exchange), MAX_LOGGED_REQUESTS);
    return exchange;
  }

  #documentsOf(session: CdpSession): readonly string[] {
    const { frames, topFrameId } = this.#options;
    return this.#workerDocuments.get(session) ?? documentsOfProcess(frames, topFrameId, session);
  }

  #allowsDebugging(documents: readonly string[]): boolean {
    return documents.every((url) => this.#options.allowsDebugging?.(url));
  }
}

/** The browser drops bodies with their document or worker, so those of data and of forms are read at once. */
function shouldOutlastDocument({ id, type, method, failedAt, size }: RecordedRequest): boolean {
  const isData = type === 'fetch' || type === 'xhr';
  if (failedAt) return isData || (Boolean(id) && type === 'document');
  return Boolean(id) && size <= MAX_KEPT_BODY_LENGTH && (isData || (type === 'document' && method !== 'GET'));
}

function errorOf({
  corsErrorStatus,
  blockedReason,
  canceled,
  errorText,
}: Protocol.Network.LoadingFailedEvent): RequestError {
  if (corsErrorStatus)
    return { kind: 'cors', reason: corsErrorStatus.corsError, value: corsErrorStatus.failedParameter };
  if (blockedReason && blockedReason !== 'other') return { kind: 'blocked', reason: blockedReason };
  return canceled ? { kind: 'canceled' } : { kind: 'network', text: errorText };
}
