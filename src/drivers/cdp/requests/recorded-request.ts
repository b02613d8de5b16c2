import type {
  HttpHeaders,
  LoggedRequest,
  Payload,
  RequestBodies,
  RequestError,
  StreamMessage,
} from '../../../core/request-log.js';
import { copyPrefix } from '../../../util/text.js';
import type { CdpSession } from '../connection.js';

/** How many characters are kept of an address, and of the headers of a request or a response. */
export const MAX_LOGGED_HEADERS_LENGTH = 8000;

/**
 * What the network service reports under one request id. It may come before or after the page's own events,
 * and has an entry for each hop of a redirect that reached the network.
 */
export class Exchange {
  readonly sent: HttpHeaders[] = [];
  readonly received: { status?: number; headers?: HttpHeaders }[] = [];
  preflight?: Exchange;
}

/** What is known of a request when it begins. */
export interface RequestStart
  extends Pick<LoggedRequest, 'documents' | 'method' | 'url' | 'type' | 'sender' | 'passwords'> {
  requestId: string;
  session: CdpSession;
  exchange: Exchange;
  frameId?: string;
  loaderId?: string;
  headers?: HttpHeaders;
  hasRequestBody?: boolean;
  /** In seconds, by the browser's clock. */
  timestamp?: number;
}

const STATIC_TYPES = ['script', 'stylesheet', 'image', 'font', 'media', 'manifest', 'texttrack', 'prefetch', 'other'];

/** A request, as its events fill it in. */
export class RecordedRequest implements LoggedRequest {
  id?: number;
  readonly requestId: string;
  readonly documents: readonly string[];
  readonly method?: string;
  readonly url: string;
  readonly type: string;
  readonly sender: LoggedRequest['sender'];
  initiator: LoggedRequest['initiator'];
  readonly hasRequestBody: boolean;
  readonly passwords: LoggedRequest['passwords'];
  readonly frameId?: string;
  readonly loaderId?: string;
  /** The one that has its body. The response to a frame's or a worker's own request goes to the new session. */
  session: CdpSession;
  /** Its place in the lists of the exchange. Absent for a hop that did not reach the network. */
  hop: number | undefined = 0;
  response?: { status: number; headers?: HttpHeaders };
  servedBy?: LoggedRequest['servedBy'];
  mockEffect?: LoggedRequest['mockEffect'];
  error?: RequestError;
  redirectedTo?: number;
  isRedirected = false;
  size = 0;
  durationMs?: number;
  failedAt?: number;
  readonly consoleTimes: number[] = [];
  readonly messages: StreamMessage[] = [];
  droppedMessages = 0;
  /** The bodies that were read early, because the browser drops them with their document. */
  keptBodies: RequestBodies = {};
  /** Resolves once those have been read. */
  keeping?: Promise<unknown>;
  readonly #exchange: Exchange;
  readonly #headers: HttpHeaders;
  readonly #timestamp: number | undefined;
  readonly #beganAt = performance.now();

  constructor(start: RequestStart) {
    this.requestId = start.requestId;
    this.documents = start.documents.map(limitLength);
    this.method = start.method;
    this.url = limitLength(start.url);
    this.type = start.type;
    this.sender = start.sender;
    this.hasRequestBody = Boolean(start.hasRequestBody);
    this.passwords = start.passwords;
    this.frameId = start.frameId;
    this.loaderId = start.loaderId;
    this.session = start.session;
    this.#exchange = start.exchange;
    this.#headers = limitHeaders(start.headers) ?? {};
    this.#timestamp = start.timestamp;
  }

  get isStatic(): boolean {
    return this.method === 'GET' && STATIC_TYPES.includes(this.type);
  }

  /** Only the network service reports a response that CORS keeps from the page. */
  get status(): number | undefined {
    return this.response?.status ?? (this.error?.kind === 'cors' ? this.#received?.status : undefined);
  }

  get preflightStatus(): number | undefined {
    return this.#exchange.preflight?.received[0]?.status;
  }

  /** The page's own events lack cookies, and the headers that the network service adds. */
  get requestHeaders(): HttpHeaders {
    return this.#exchange.sent[this.hop ?? -1] ?? this.#headers;
  }

  get responseHeaders(): HttpHeaders | undefined {
    return this.#received?.headers ?? this.response?.headers;
  }

  get #received(): Exchange['received'][number] | undefined {
    return this.#exchange.received[this.hop ?? -1];
  }

  /** The time from its start until an event. */
  elapsedMs(timestamp?: number): number {
    return timestamp && this.#timestamp ? 1000 * (timestamp - this.#timestamp) : performance.now() - this.#beganAt;
  }

  /** The characters of its kept bodies and messages. */
  get keptLength(): number {
    const payloads = [this.keptBodies.request, this.keptBodies.response, ...this.messages.map((each) => each.payload)];
    return payloads.reduce((sum, payload) => sum + lengthOf(payload), 0);
  }
}

export function lengthOf(payload: Payload | undefined): number {
  return payload && 'text' in payload ? payload.text.length : 0;
}

function limitLength(text: string): string {
  return text.length > MAX_LOGGED_HEADERS_LENGTH ? `${copyPrefix(text, MAX_LOGGED_HEADERS_LENGTH)}…` : text;
}

/** Past the limit, long values are cut first. A last header says how many are left out after that. */
export function limitHeaders(headers: HttpHeaders | undefined): HttpHeaders | undefined {
  const entries = Object.entries(headers ?? {});
  if (entries.reduce((sum, [name, value]) => sum + name.length + value.length, 0) <= MAX_LOGGED_HEADERS_LENGTH)
    return headers;
  const valueLength = MAX_LOGGED_HEADERS_LENGTH >> 3;
  const cut = entries.map(([name, value]): [string, string] => [
    name,
    value.length > valueLength ? `${copyPrefix(value, valueLength)}…` : value,
  ]);
  let room = MAX_LOGGED_HEADERS_LENGTH;
  const kept = cut.filter(([name, value]) => {
    room -= name.length + value.length;
    return room >= 0;
  });
  if (kept.length < cut.length) kept.push(['(left out)', `${cut.length - kept.length} more headers`]);
  return Object.fromEntries(kept);
}
