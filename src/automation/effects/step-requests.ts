import type { CdpSession } from '../../drivers/cdp/connection.js';
import type { CdpFrame } from '../../drivers/cdp/frame.js';
import type { FrameManager } from '../../drivers/cdp/frame-manager.js';
import type { FilteredCdpEvents } from '../../protocol/cdp-events.js';
import { createListeners } from '../../util/listeners.js';
import { truncate } from '../../util/text.js';

interface WriteRequest {
  /** Its method and address. The query is left out, because keys are put there. */
  label: string;
  /** Whose it is can't always be told yet when it is sent. */
  isCausedByStep(): boolean;
  /** The document that waits for it. Absent for a form's navigation. */
  sender?: CdpFrame;
  isCanceled?: boolean;
}

export interface RequestCauses {
  /** Whether a request that this session's process sends now comes from a step's handler. */
  isStepRunning(session: CdpSession): boolean;
  /** Whether a step's handler may be going on, after a response that the task tracker does not follow. */
  isStepResuming(): boolean;
  /** Whether a step caused the navigation that this frame has begun. */
  isStepNavigating(frameId: string): boolean;
}

const READ_METHODS = ['GET', 'HEAD', 'OPTIONS'];
const UNAUTHORIZED = 401;
const MAX_TRACKED_REQUESTS = 100;
const MAX_URL_LENGTH = 200;

/** The requests by which steps change something on their site, and what became of those. */
export class StepRequests {
  readonly changes = createListeners();
  /** How many such requests the steps' handlers have sent. */
  sentCount = 0;
  readonly #frames: FrameManager;
  readonly #causes: RequestCauses;
  readonly #unanswered = new Map<string, WriteRequest>();
  /** The labels of requests that the page has sent by itself. */
  readonly #background = new Set<string>();
  #failures: { label: string; reason: string; status?: number }[] = [];

  constructor(frames: FrameManager, causes: RequestCauses) {
    this.#frames = frames;
    this.#causes = causes;
  }

  /** Returns the functions that stop listening. */
  watch(session: CdpSession): (() => void)[] {
    return [
      session.on('Network.requestWillBeSent', (event) => this.#onRequest(session, event)),
      session.on('Network.responseReceived', ({ requestId, response: { status } }) =>
        this.#end(requestId, status >= 400 ? `got HTTP ${status}` : undefined, status),
      ),
      session.on('Network.loadingFailed', ({ requestId, canceled, errorText }) => {
        const write = this.#unanswered.get(requestId);
        if (write?.sender && canceled) write.isCanceled = true;
        // The browser cancels a form's navigation when the answer is a download or has no content.
        else this.#end(requestId, canceled ? undefined : `failed with ${errorText}`);
        this.changes.emit();
      }),
      session.on('Page.frameNavigated', () => this.changes.emit()),
    ];
  }

  /** Whether an answer can still come to any of them. */
  get isWaiting(): boolean {
    const isAlive = ({ sender, isCanceled }: WriteRequest): boolean =>
      !isCanceled && (!sender || this.#frames.get(sender.frameId) === sender);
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

  #onRequest(session: CdpSession, event: FilteredCdpEvents['Network.requestWillBeSent']): void {
    const { requestId, frameId = '', type, request, redirectResponse } = event;
    const { method, url, isSameSite } = request;
    // A redirect to a GET is the server's answer to the write. Any other passes the write on.
    if (READ_METHODS.includes(method)) this.#end(requestId, undefined);
    if (READ_METHODS.includes(method) || redirectResponse || this.#unanswered.size >= MAX_TRACKED_REQUESTS) return;
    const label = `${method} ${truncate(url.replace(/[?#].*/s, ''), MAX_URL_LENGTH)}`;
    const sender = this.#frames.get(frameId);
    if (type === 'Document') {
      // The browser may tell of the request before the page tells of the navigation.
      let isCausedByStep = false;
      return void this.#unanswered.set(requestId, {
        label,
        isCausedByStep: () => (isCausedByStep ||= this.#causes.isStepNavigating(frameId)),
      });
    }
    const isOwnSite = isSameSite || url.startsWith(`${sender?.facts.origin}/`);
    if ((type !== 'Fetch' && type !== 'XHR') || !isOwnSite) return;
    if (this.#causes.isStepRunning(session) || (this.#causes.isStepResuming() && !this.#background.has(label))) {
      this.#unanswered.set(requestId, { label, isCausedByStep: () => true, sender });
      this.sentCount++;
    } else if (this.#background.size < MAX_TRACKED_REQUESTS) this.#background.add(label);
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
