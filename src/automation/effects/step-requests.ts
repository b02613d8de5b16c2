import type { DriverFrame } from '../../core/driver-frame.js';
import type { NetworkRequest, RequestFailure } from '../../core/events-driver.js';
import { createListeners } from '../../util/listeners.js';
import { truncate } from '../../util/text.js';
import type { AutomationContext } from '../context.js';

/** A request whose method may change something on the server. */
interface WriteRequest {
  /** Its method and address. The query is left out, because it may hold a secret. */
  label: string;
  /** A function, since the cause is not always known yet when the request is sent. */
  isCausedByStep(): boolean;
  /** The document that waits for it. Absent for a form's navigation. */
  sender?: DriverFrame;
  isCanceled?: boolean;
}

/** What `StepRequests` asks in order to tell a step's requests from those that the page sends by itself. */
export interface RequestCauses {
  /** Whether a request that this frame's process sends now comes from a step's handler. */
  isStepRunning(frame: DriverFrame): boolean;
  /** Whether a step's handler may be continuing after a response that the task tracker does not follow. */
  isStepResuming(): boolean;
  /** Whether a step caused the navigation that this frame has begun. */
  isStepNavigating(frameId: string): boolean;
}

const READ_METHODS = ['GET', 'HEAD', 'OPTIONS'];
const UNAUTHORIZED = 401;
const MAX_TRACKED_REQUESTS = 100;
const MAX_URL_LENGTH = 200;

/** A request's method and address. The query is left out, because it may hold a secret. */
export function labelOfRequest({ method, url }: NetworkRequest): string {
  return `${method} ${truncate(url.replace(/[?#].*/s, ''), MAX_URL_LENGTH)}`;
}

/** Whether a request goes to the site of the document that sent it. */
export function isForOwnSite({ url, isSameSite }: NetworkRequest, sender: DriverFrame | undefined): boolean {
  return isSameSite || url.startsWith(`${sender?.facts.origin}/`);
}

/** Whether a request's method may change something on the server. */
export function isWrite({ method }: NetworkRequest): boolean {
  return !READ_METHODS.includes(method);
}

/** Tracks the write requests that steps cause on their own site, and which of them failed or have no response. */
export class StepRequests {
  /** Emits whenever `isWaiting` may have changed. */
  readonly changes = createListeners();
  /** How many such requests the steps' handlers have sent. */
  sentCount = 0;
  readonly #context: AutomationContext;
  readonly #causes: RequestCauses;
  readonly #unanswered = new Map<string, WriteRequest>();
  /** The labels of requests that the page has sent by itself. */
  readonly #background = new Set<string>();
  #failures: { label: string; reason: string; status?: number }[] = [];

  constructor(context: AutomationContext, causes: RequestCauses) {
    this.#context = context;
    this.#causes = causes;
  }

  /** Whether a response can still come to any request of a step. */
  get isWaiting(): boolean {
    const isAlive = ({ sender, isCanceled }: WriteRequest): boolean =>
      !isCanceled && (!sender || this.#context.isCurrent(sender));
    return [...this.#unanswered.values()].some((write) => write.isCausedByStep() && isAlive(write));
  }

  get hasFailures(): boolean {
    return this.#failures.length > 0;
  }

  failures(): string[] {
    return this.#failures.map(({ label, reason }) => `The request ${label} ${reason}.`);
  }

  unanswered(): string[] {
    return [...this.#unanswered.values()].flatMap(({ label, isCausedByStep }) => (isCausedByStep() ? label : []));
  }

  /** `source` is any frame of the process that has sent it. */
  noteRequest(source: DriverFrame, request: NetworkRequest): void {
    const { requestId, frameId, kind, isRedirect } = request;
    // A redirect to a GET is the server's answer to the write. Any other passes the write on.
    if (!isWrite(request)) this.#end(requestId, undefined);
    if (!isWrite(request) || isRedirect || this.#unanswered.size >= MAX_TRACKED_REQUESTS) return;
    const label = labelOfRequest(request);
    const sender = this.#context.driver.frame(frameId);
    if (kind === 'document') {
      // The browser may report the request before the page reports the navigation.
      let isCausedByStep = false;
      return void this.#unanswered.set(requestId, {
        label,
        isCausedByStep: () => (isCausedByStep ||= this.#causes.isStepNavigating(frameId)),
      });
    }
    if (kind !== 'data' || !isForOwnSite(request, sender)) return;
    if (this.#causes.isStepRunning(source) || (this.#causes.isStepResuming() && !this.#background.has(label))) {
      this.#unanswered.set(requestId, { label, isCausedByStep: () => true, sender });
      this.sentCount++;
    } else if (this.#background.size < MAX_TRACKED_REQUESTS) this.#background.add(label);
  }

  noteResponse(requestId: string, status: number): void {
    this.#end(requestId, status >= 400 ? `got HTTP ${status}` : undefined, status);
  }

  noteFailure(requestId: string, { isCanceled, errorText }: RequestFailure): void {
    const write = this.#unanswered.get(requestId);
    if (write?.sender && isCanceled) write.isCanceled = true;
    // The browser cancels a form's navigation when the response is a download or has no content.
    else this.#end(requestId, isCanceled ? undefined : `failed with ${errorText}`);
    this.changes.emit();
  }

  #end(requestId: string, reason: string | undefined, status?: number): void {
    const write = this.#unanswered.get(requestId);
    if (!write) return;
    this.#unanswered.delete(requestId);
    const { label, isCausedByStep } = write;
    if (reason && isCausedByStep() && this.#failures.length < MAX_TRACKED_REQUESTS)
      this.#failures.push({ label, reason, status });
    // A page renews its token after a 401, and sends the request again.
    if (!reason) this.#failures = this.#failures.filter((each) => each.label !== label || each.status !== UNAUTHORIZED);
    this.changes.emit();
  }
}
