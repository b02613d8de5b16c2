// What an agent learns of a tab's requests. Of those that allowed frames send it gets the method, the address and how
// they ended, and of a failed one the response's body. The switch for debugging adds headers, bodies and messages.
// A request to a site that is not allowed has none of these, and its address is cut to the origin.
import type { Protocol } from 'devtools-protocol';
import type { CdpEvents } from '../../../protocol/cdp-events.js';
import { evictOldest } from '../../../util/evict-oldest.js';
import { ignore } from '../../../util/ignore.js';
import type { AllowedFrames, CdpParams, UrlFilter } from './allowed-frames.js';
import { type EventFilters, redactUrl, type SendCommand } from './cdp-filter-parts.js';
import { RequestSecrets } from './request-secrets.js';

/** More than pagewire lists, so that each request in its list can still be asked about. */
const MAX_TRACKED_REQUESTS = 2000;

/** The commands that give a body, each with the field of its reply that has it. */
export const BODY_COMMANDS: Record<string, string> = {
  'Network.getRequestPostData': 'postData',
  'Network.getResponseBody': 'body',
  'Network.streamResourceContent': 'bufferedData',
};

interface TrackedRequest {
  /** Whether an allowed frame or worker has sent it. Unknown while only the network service has reported it. */
  isOfAllowedSender?: boolean;
  /** Its sender is allowed, and so is the site that its latest redirect has led to. */
  isAllowed?: boolean;
  hasFailed?: boolean;
  /** Set where the request has a body. It resolves once that is among its secrets. */
  readBody?(): Promise<void>;
  secrets: RequestSecrets;
}

export interface RequestFilterOptions {
  allows: UrlFilter;
  mayDebug: boolean;
  frames: AllowedFrames;
  isAllowedWorker(sessionId: string | undefined): boolean;
  send: SendCommand;
}

/** Filters the `Network` events of allowed sessions, and the commands that read bodies. */
export class RequestFilter {
  readonly #options: RequestFilterOptions;
  readonly #requests = new Map<string, TrackedRequest>();

  constructor(options: RequestFilterOptions) {
    this.#options = options;
  }

  mayReadBody(method: string, requestId: string): boolean {
    const { isAllowed = false, hasFailed = false } = this.#requests.get(requestId) ?? {};
    return isAllowed && (this.#options.mayDebug || (hasFailed && method !== 'Network.getRequestPostData'));
  }

  /** The reply to one of `BODY_COMMANDS`, with its credentials masked. */
  async filterBody(method: string, requestId: string, reply: CdpParams): Promise<object> {
    const request = this.#track(requestId);
    // A response may quote a password that its request has sent.
    await request.readBody?.();
    // The request may have been redirected meanwhile.
    if (!this.mayReadBody(method, requestId)) throw new Error('The extension does not pass on that body');
    const field = BODY_COMMANDS[method] as string;
    const isBase64 = Boolean(reply.base64Encoded) || field === 'bufferedData';
    const isReason = Boolean(request.hasFailed) && field !== 'postData';
    return { [field]: request.secrets.maskBody(reply[field], { isBase64, isReason }), base64Encoded: isBase64 };
  }

  readonly filters = {
    'Network.requestWillBeSent': (event, sessionId) => this.#filterRequest(event, sessionId),
    // This has the cookies, and no address by which to tell the hops of a redirect apart.
    'Network.requestWillBeSentExtraInfo': ({ requestId, headers }) =>
      void this.#track(requestId).secrets.addHeaders(headers),
    'Network.responseReceivedExtraInfo': ({ requestId, statusCode, headers }, sessionId) => {
      const { secrets, isOfAllowedSender = this.#hasOnlyAllowedFrames(sessionId) } = this.#track(requestId);
      secrets.addHeaders(headers);
      return { requestId, ...(isOfAllowedSender && { statusCode }) };
    },
    'Network.responseReceived': (event) => this.#filterResponse(event),
    'Network.requestServedFromCache': ({ requestId }) => this.#debugged(requestId) && { requestId },
    'Network.dataReceived': ({ requestId, dataLength }) => ({
      requestId,
      ...(this.#requests.get(requestId)?.isAllowed && { dataLength }),
    }),
    'Network.loadingFinished': ({ requestId, timestamp }) => ({
      requestId,
      ...(this.#debugged(requestId) && { timestamp }),
    }),
    'Network.loadingFailed': (event) => this.#filterFailure(event),

    'Network.webSocketCreated': ({ requestId, url }, sessionId) => {
      if (!this.#options.mayDebug) return undefined;
      // An agent is told only that there is one which it can't be shown.
      if (!this.#hasOnlyAllowedFrames(sessionId)) return { requestId, url: '' };
      Object.assign(this.#track(requestId), { isOfAllowedSender: true, isAllowed: this.#allows(url) }).secrets.url =
        url;
      return { requestId, url: this.#addressOf(url) };
    },
    'Network.webSocketWillSendHandshakeRequest': ({ requestId, request }) =>
      this.#ifOfAllowedSender(requestId, { request: { headers: this.#requestHeaders(requestId, request.headers) } }),
    'Network.webSocketHandshakeResponseReceived': ({ requestId, response: { status, headers } }) =>
      this.#ifOfAllowedSender(requestId, { response: { status, headers: this.#headers(requestId, headers) } }),
    'Network.webSocketFrameSent': (event) => this.#filterMessage(event, true),
    'Network.webSocketFrameReceived': (event) => this.#filterMessage(event, false),
    'Network.webSocketFrameError': ({ requestId, errorMessage }) =>
      this.#ifOfAllowedSender(requestId, { errorMessage: this.#debugged(requestId) ? errorMessage : 'It failed' }),
    'Network.webSocketClosed': ({ requestId }) => this.#ifOfAllowedSender(requestId, {}),
    'Network.eventSourceMessageReceived': ({ requestId, eventName, data }) => {
      const secrets = this.#debugged(requestId)?.secrets;
      return secrets && { requestId, eventName, data: secrets.maskBody(data) };
    },

    // The only report of a `fetch` that the Content Security Policy has blocked.
    'Audits.issueAdded': ({ issue }, sessionId) => {
      const { blockedURL, violatedDirective, isReportOnly } = issue.details.contentSecurityPolicyIssueDetails ?? {};
      if (!blockedURL || !this.#hasOnlyAllowedFrames(sessionId)) return undefined;
      const details = { blockedURL: this.#addressOf(blockedURL), violatedDirective, isReportOnly };
      return { issue: { details: { contentSecurityPolicyIssueDetails: details } } };
    },
  } satisfies Partial<EventFilters>;

  #filterRequest(
    event: CdpEvents['Network.requestWillBeSent'],
    sessionId: string | undefined,
  ): ReturnType<EventFilters['Network.requestWillBeSent']> {
    const { requestId, frameId, loaderId, type, redirectResponse, initiator } = event;
    const { method, url, isSameSite, hasPostData } = event.request;
    const { frames, isAllowedWorker, mayDebug } = this.#options;
    const request = this.#track(requestId);
    const redirect = redirectResponse && {
      status: redirectResponse.status,
      headers: this.#headers(requestId, redirectResponse.headers),
    };
    const isPreflight = initiator.type === 'preflight';
    const isSenderAllowed = isPreflight
      ? (this.#requests.get(initiator.requestId ?? '')?.isOfAllowedSender ?? this.#hasOnlyAllowedFrames(sessionId))
      : isAllowedWorker(sessionId) || frames.isAllowed(frameId);
    // The user may have typed a document's URL.
    request.isOfAllowedSender = isSenderAllowed && (type !== 'Document' || this.#allows(url));
    request.isAllowed = isSenderAllowed && this.#allows(url);
    if (!request.isOfAllowedSender) return undefined;
    request.secrets.url = url;
    if (hasPostData) request.readBody ??= this.#createBodyReader(request, event, sessionId);
    const headers = this.#requestHeaders(requestId, event.request.headers);
    const more = {
      ...(isPreflight && { initiator: { type: initiator.type, requestId: initiator.requestId } }),
      redirectHasExtraInfo: event.redirectHasExtraInfo,
      ...(mayDebug && { documentURL: redactUrl(event.documentURL, this.#options.allows) }),
      ...(this.#debugged(requestId) && { timestamp: event.timestamp }),
      ...(!isPreflight && this.#debugged(requestId) && { initiator: this.#filterInitiator(initiator) }),
    };
    const body = hasPostData &&
      this.#debugged(requestId) && { hasPostData, postData: this.#inlineBody(request, event) };
    const filtered = { method, url: this.#addressOf(url), isSameSite, headers, ...body };
    return { requestId, frameId, loaderId, type, request: filtered, redirectResponse: redirect, ...more };
  }

  /** Only places in the scripts and documents of allowed sites. */
  #filterInitiator({ type, stack, url = '', lineNumber, columnNumber }: Protocol.Network.Initiator): object {
    const callFrames = stack?.callFrames.filter((call) => this.#allows(call.url));
    return { type, stack: callFrames && { callFrames }, ...(this.#allows(url) && { url, lineNumber, columnNumber }) };
  }

  /** The event of a form's navigation has the body, which no command gives afterwards. */
  #inlineBody({ secrets }: TrackedRequest, { request }: CdpEvents['Network.requestWillBeSent']): string | undefined {
    return request.postData && secrets.maskBody(request.postData);
  }

  #createBodyReader(
    { secrets }: TrackedRequest,
    { requestId, request: { postData } }: CdpEvents['Network.requestWillBeSent'],
    sessionId: string | undefined,
  ): () => Promise<void> {
    let reading: Promise<void> | undefined;
    const read = async (): Promise<void> => {
      const reply = await this.#options.send(sessionId, 'Network.getRequestPostData', { requestId });
      secrets.setSentText(reply.postData, reply.base64Encoded);
    };
    if (postData) secrets.setSentText(postData);
    return () => {
      reading ??= read().catch(ignore());
      return reading;
    };
  }

  #filterResponse(event: CdpEvents['Network.responseReceived']): ReturnType<EventFilters['Network.responseReceived']> {
    const { requestId, frameId, loaderId, type } = event;
    const { url, status, headers, fromDiskCache, fromServiceWorker } = event.response;
    const request = this.#track(requestId);
    // A service worker may answer with the response of another site.
    request.isAllowed &&= this.#allows(url);
    request.hasFailed = status >= 400;
    const isReported = request.isOfAllowedSender ?? this.#options.frames.isAllowed(frameId);
    if (!isReported || (type === 'Document' && !this.#allows(url))) return undefined;
    const more = this.#debugged(requestId) && { fromDiskCache, fromServiceWorker };
    const response = { status, headers: this.#headers(requestId, headers), ...more };
    return { requestId, frameId, loaderId, type, response };
  }

  #filterFailure(event: CdpEvents['Network.loadingFailed']): ReturnType<EventFilters['Network.loadingFailed']> {
    const { requestId, type, errorText, canceled, blockedReason, corsErrorStatus: cors, timestamp } = event;
    const { isOfAllowedSender, isAllowed } = this.#requests.get(requestId) ?? {};
    // `failedParameter` quotes a header of the response.
    const corsErrorStatus = cors && {
      corsError: cors.corsError,
      failedParameter: isAllowed ? cors.failedParameter : '',
    };
    const cause = isOfAllowedSender && { blockedReason, corsErrorStatus };
    return { requestId, type, errorText, canceled, ...cause, ...(this.#debugged(requestId) && { timestamp }) };
  }

  #filterMessage(
    { requestId, response }: CdpEvents['Network.webSocketFrameSent'],
    isSent: boolean,
  ): object | undefined {
    const secrets = this.#debugged(requestId)?.secrets;
    if (!secrets) return undefined;
    const { opcode, payloadData } = response;
    const isBase64 = opcode !== 1;
    if (isSent) secrets.setSentText(payloadData, isBase64);
    return { requestId, response: { opcode, payloadData: secrets.maskBody(payloadData, { isBase64 }) } };
  }

  /** An agent would take a missing cookie for one that the browser has not sent, so a last header says what is left out. */
  #requestHeaders(requestId: string, headers: Protocol.Network.Headers): Protocol.Network.Headers | undefined {
    const shown = this.#headers(requestId, headers);
    if (!this.#options.mayDebug) return undefined;
    const leftOut = shown
      ? 'cookies, and other headers that the browser adds. The extension withholds them'
      : 'its path, headers and bodies, because its site is not allowed in the extension';
    return { ...shown, '(left out)': leftOut };
  }

  #headers(requestId: string, headers: Protocol.Network.Headers): Protocol.Network.Headers | undefined {
    this.#track(requestId).secrets.addHeaders(headers);
    return this.#debugged(requestId)?.secrets.maskHeaders(headers, (url) => this.#addressOf(url));
  }

  #ifOfAllowedSender(requestId: string, fields: object): object | undefined {
    return this.#requests.get(requestId)?.isOfAllowedSender ? { requestId, ...fields } : undefined;
  }

  /** The request, if an agent may have its details. */
  #debugged(requestId: string): TrackedRequest | undefined {
    const request = this.#requests.get(requestId);
    return this.#options.mayDebug && request?.isAllowed ? request : undefined;
  }

  /** For an event that names no frame, and so may come from any in the session's process. */
  #hasOnlyAllowedFrames(sessionId: string | undefined): boolean {
    return !this.#options.frames.hasDisallowedFrame(sessionId);
  }

  #allows(url: string): boolean {
    return this.#options.allows(url.replace(/^ws/, 'http'));
  }

  /** The ellipsis keeps an address that is cut from being taken for a site's front page. */
  #addressOf(url: string): string {
    if (this.#allows(url)) return url;
    return /^(http|ws)s?:/.test(url) && URL.canParse(url)
      ? `${new URL(url).origin}/…`
      : redactUrl(url, this.#options.allows);
  }

  #track(requestId: string): TrackedRequest {
    const request = this.#requests.get(requestId) ?? { secrets: new RequestSecrets() };
    // The latest comes last, so that a socket which is in use outlasts later requests.
    this.#requests.delete(requestId);
    evictOldest(this.#requests.set(requestId, request), MAX_TRACKED_REQUESTS);
    return request;
  }
}
