import type { ActiveCall } from '../../drivers/cdp/active-calls.js';
import type { CdpSession } from '../../drivers/cdp/connection.js';
import { RequestInterceptor, type RouteHandler } from '../../drivers/cdp/request-interceptor.js';
import { MAX_LATE_ANSWER_MS } from '../../protocol/navigated-call.js';
import { ignore } from '../../util/ignore.js';
import { createListeners } from '../../util/listeners.js';
import { waitForValue } from '../../util/waiting.js';
import type { FrameDocument } from './frame-document.js';

/** How long interception stays on after a call, so that a series of calls turns it on only once. */
const IDLE_TIMEOUT_MS = 1000;
/** A call that is answered within this time needs no interception, which costs over a millisecond to turn on. */
const QUICK_CALL_MS = 3;

/**
 * Pauses the request of a navigation that begins during a tool call, until the document has sent its pending messages.
 * Chromium drops a document's replies as soon as the next document's response arrives. If a quick server answers while
 * the tool's handler is still running, the result is lost, and so is the report that this call began the navigation.
 */
export class NavigationHold {
  /** The calls that would hold a navigation, each with the function that ends that. */
  readonly #calls = new Map<ActiveCall, () => void>();
  readonly #releases = createListeners();
  readonly #interceptors = new Set<RequestInterceptor>();
  readonly #sparesQuickCalls: boolean;
  #idleTimer: NodeJS.Timeout | undefined;

  /**
   * `sparesQuickCalls` is for a tab whose handlers are called directly. They then start inside a CDP command, and
   * Chromium itself holds a navigation until that command has ended.
   */
  constructor(sparesQuickCalls: boolean) {
    this.#sparesQuickCalls = sparesQuickCalls;
  }

  /** Runs `send`, which calls a tool of `document`. `session` is that of the document's process. */
  async during<Answer>(
    call: ActiveCall,
    session: CdpSession,
    document: FrameDocument,
    send: () => Promise<Answer>,
  ): Promise<Answer> {
    const mayWait = this.#sparesQuickCalls && !this.#interceptors.size;
    const timer = mayWait ? setTimeout(() => this.#intercept(session), QUICK_CALL_MS) : undefined;
    if (!timer) this.#intercept(session);
    const release = (): void => {
      clearTimeout(timer);
      if (!this.#calls.delete(call) || !this.#interceptors.size) return;
      this.#releases.emit();
      this.#idleTimer = this.#idleTimer?.refresh() ?? setTimeout(() => this.#stopIfIdle(), IDLE_TIMEOUT_MS).unref();
    };
    this.#calls.set(call, release);
    const stopListening = document.onFlushed(release);
    try {
      return await send();
    } finally {
      stopListening();
      release();
    }
  }

  readonly #onRequest: RouteHandler = async ({ frameId }) => {
    const holders = (): (() => void)[] =>
      [...this.#calls].flatMap(([call, release]) => (call.navigatingFrameId === frameId ? release : []));
    await waitForValue(this.#releases.add, () => !holders().length, MAX_LATE_ANSWER_MS);
    // A document that can't see the navigation never reports it, and would hold each of its redirects as long again.
    for (const release of holders()) release();
    return undefined;
  };

  /** The browser applies this before any later command, so the reply need not be awaited. */
  #intercept(session: CdpSession): void {
    const interceptor = RequestInterceptor.of(session);
    if (!this.#interceptors.has(interceptor)) interceptor.add(this.#onRequest).catch(ignore());
    this.#interceptors.add(interceptor);
  }

  #stopIfIdle(): void {
    if (this.#calls.size) return;
    for (const interceptor of this.#interceptors) interceptor.remove(this.#onRequest);
    this.#interceptors.clear();
  }
}
