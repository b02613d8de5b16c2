// The requests that a tab has sent, from the driver up to the tools. Nothing here is masked: tools/ does that.
import type { SecretMask } from '../util/secret-mask.js';
import type { DriverFrame } from './driver-frame.js';
import type { MockEffect } from './mocks.js';

/** How many requests a tab's log keeps, and how many static files that have not failed besides those. */
export const MAX_LOGGED_REQUESTS = 500;
/** How many failed requests a tab keeps for the answers to steps and calls, of any site. */
export const MAX_KEPT_FAILURES = 500;
/** The largest body of a response that the browser keeps where debugging is allowed, in bytes. */
export const MAX_RESPONSE_BODY_SIZE = 5_000_000;

export type HttpHeaders = Readonly<Record<string, string>>;

/** Why a request has no response, or only a part of one. */
export type RequestError =
  /** `reason` is the browser's name for the rule that was broken, and `value` the header, method or value that broke it. */
  | { kind: 'cors'; reason: string; value: string }
  /** `reason` is the browser's name for the policy, such as `csp` or `mixed-content`. */
  | { kind: 'blocked'; reason: string }
  | { kind: 'network'; text: string }
  | { kind: 'canceled' }
  /** Its document or worker went away first, after which the browser reports nothing of it. */
  | { kind: 'abandoned' };

/** A body or a message. One that is not text has only its size. */
export type Payload = { text: string; isCut?: boolean } | { binarySize: number };

/** A message of a WebSocket or an event stream. */
export interface StreamMessage {
  isSent: boolean;
  /** The event's name, in an event stream. */
  event?: string;
  /** Since the request began. */
  afterMs: number;
  payload: Payload;
}

/** One request. Each hop of a redirect is a request of its own. */
export interface LoggedRequest {
  /** Counts from 1 within a tab. Absent for a request that is kept only because it failed, and is never listed. */
  readonly id?: number;
  /** The addresses that the site rules go by: its document's, and those of the frames around that. */
  readonly documents: readonly string[];
  /** Absent where the browser blocked it before it reported a method. */
  readonly method?: string;
  readonly url: string;
  /** The browser's resource type in lower case, such as `fetch`, `script` or `websocket`. */
  readonly type: string;
  /** It asks for a script, a stylesheet, an image or the like. */
  readonly isStatic: boolean;
  readonly sender: 'page' | 'frame' | 'worker';
  /** The stack trace of the code that sent it, and the document whose source maps explain that. */
  readonly initiator?: { stack: string; frame?: DriverFrame };
  readonly status?: number;
  /** The status of its CORS preflight. */
  readonly preflightStatus?: number;
  readonly error?: RequestError;
  /** The request that its redirect led to. */
  readonly redirectedTo?: number;
  readonly servedBy?: 'cache' | 'service worker';
  readonly mockEffect?: MockEffect['kind'];
  /** The bytes of its response's body so far, after decompression. */
  readonly size: number;
  /** Absent until it has ended. */
  readonly durationMs?: number;
  /** When it got a status of 400 or more, or an error that is not the page's own doing, by `performance.now()`. */
  readonly failedAt?: number;
  /** The `time` of each console entry in which the browser reports that failure. */
  readonly consoleTimes: readonly number[];
  readonly requestHeaders: HttpHeaders;
  readonly responseHeaders?: HttpHeaders;
  readonly hasRequestBody: boolean;
  /** Its own body, where that is at hand without asking the browser. */
  readonly keptBodies: Readonly<Pick<RequestBodies, 'request'>>;
  /** Masks what the password fields of its tab have held, in documents where debugging is allowed. */
  readonly passwords?: SecretMask;
  /** Its latest messages, and how many came before those. */
  readonly messages: readonly StreamMessage[];
  readonly droppedMessages: number;
}

/** The bodies of a request. One that is absent was not kept, or never existed. */
export interface RequestBodies {
  request?: Payload;
  response?: Payload;
  /** Why they are absent, if the page did not answer in time, or the response's site is not allowed. */
  lack?: 'busy' | 'site';
}

/** The requests of a tab's documents in which debugging is allowed. */
export interface RequestList {
  /** Oldest first. */
  requests: LoggedRequest[];
  /** How many earlier ones have been dropped, and how many static files besides. */
  dropped: { requests: number; staticFiles: number };
  /** The tab had a document before recording began. */
  beganLate: boolean;
  /** Other documents of the tab have sent requests too. */
  omitsOtherSites: boolean;
  /** A WebSocket was opened in a process that has documents of both kinds, and the browser does not say whose it is. */
  omitsWebSockets: boolean;
}

/** A tab's record of its requests. It lasts over navigations. */
export interface RequestLogDriver {
  list(): RequestList;
  /** The latest requests that have failed, of any document, in the order of their failures. */
  failures(): LoggedRequest[];
  /** It has no time limit of its own, and a busy page holds it up. */
  bodies(request: LoggedRequest): Promise<RequestBodies>;
}

/** The part of `Automation` that reads requests. It gives only those that the site rules allow. */
export interface RequestLogAutomation {
  listRequests?(): Promise<RequestList>;
  /** The requests that have failed, and when this call began, by `performance.now()`. It needs no debugging. */
  failedRequests?(): Promise<{ requests: LoggedRequest[]; callBeganAt: number }>;
  requestBodies?(request: LoggedRequest): Promise<RequestBodies>;
  /** The stack trace of the code that sent it, in the original source while its document is shown. It may be empty. */
  requestInitiator?(request: LoggedRequest): Promise<string>;
}
