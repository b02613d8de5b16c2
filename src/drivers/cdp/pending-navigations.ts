import type { PagewireError } from '../../core/errors.js';
import { createListeners } from '../../util/listeners.js';
import { webOriginOf } from '../../util/origin.js';
import { SET_TIMEOUT_LIMIT_MS, waitForValue } from '../../util/waiting.js';
import type { CdpSession } from './connection.js';
import { navigationTimeoutError } from './navigation-errors.js';

export interface PendingNavigationsOptions {
  /** The tab's own. */
  session: CdpSession;
  topFrameId: string;
  timeoutMs: number;
  /** Whether a navigation that begins now is an agent's doing. A person's own is never stopped. */
  isAgentActing(): boolean;
  /** Whether a call waits for this inner frame. Stopping one ends all that its tab is loading, so no other is stopped. */
  isAwaited(frameId: string): boolean;
  isDialogOpen(): boolean;
}

interface Navigation {
  url: string;
  requestId?: string;
  /** Its requests that have no response yet. A redirect is a response, and makes another request. */
  unanswered?: number;
  /** One of its requests was no GET, and so may have changed something. */
  hasPosted?: boolean;
  /** Absent for a person's own. */
  timer?: NodeJS.Timeout;
}

/**
 * The navigations of one tab that have no document yet. Until one has, no command reaches its frame, so one that takes
 * too long is stopped, which leaves the frame with the document that it had.
 */
export class PendingNavigations {
  readonly #options: PendingNavigationsOptions;
  readonly #navigations = new Map<string, Navigation>();
  readonly #timeouts = createListeners<{ frameId: string; error: PagewireError }>();
  readonly #ends = createListeners();
  #unreportedTimeout: PagewireError | undefined;
  #pauses = 0;

  /** Fires as a navigation is stopped. */
  readonly onTimeout = this.#timeouts.add;

  constructor(options: PendingNavigationsOptions) {
    this.#options = options;
    options.session.on('Page.javascriptDialogClosed', () => this.#restartTimers());
    options.session.onEnd(() => {
      for (const frameId of [...this.#navigations.keys()]) this.#end(frameId);
    });
  }

  watch(session: CdpSession, rootId: string): void {
    const withRequest = (id: string): [string, Navigation][] =>
      [...this.#navigations].filter(([, { requestId }]) => requestId === id);
    session.on('Page.frameStartedNavigating', ({ frameId, navigationType, url }) => {
      if (!/sameDocument/i.test(navigationType)) this.#begin(frameId, url);
    });
    session.on('Network.requestWillBeSent', ({ type, frameId = '', requestId, request }) => {
      const navigation = type === 'Document' && this.#navigations.get(frameId);
      if (!navigation) return;
      Object.assign(navigation, { url: request.url, requestId, unanswered: (navigation.unanswered ?? 0) + 1 });
      navigation.hasPosted ||= request.method !== 'GET';
    });
    session.on('Network.responseReceivedExtraInfo', ({ requestId }) => {
      for (const [, navigation] of withRequest(requestId)) navigation.unanswered = (navigation.unanswered ?? 1) - 1;
    });
    // A download or an empty response ends so, while its frame may still be loading something else.
    session.on('Network.loadingFailed', ({ requestId }) => {
      for (const [frameId] of withRequest(requestId)) this.#end(frameId);
    });
    session.on('Page.frameNavigated', ({ frame }) => this.#end(frame.id));
    session.on('Page.frameStoppedLoading', ({ frameId }) => this.#end(frameId));
    session.on('Page.frameDetached', ({ frameId }) => this.#end(frameId));
    session.on('Inspector.targetCrashed', () => this.#end(rootId));
  }

  /** The origin whose response the frame waits for: empty where that is not known, and absent where it waits for none. */
  serverAwaitedBy(frameId: string): string | undefined {
    const navigation = this.#navigations.get(frameId);
    return navigation && navigation.unanswered !== 0 ? webOriginOf(navigation.url) : undefined;
  }

  /** Whether the tab is navigating, and will be stopped if that takes too long. */
  get isTimingNavigation(): boolean {
    return this.#navigations.get(this.#options.topFrameId)?.timer !== undefined;
  }

  /** Resolves once `isTimed` is false, or after one timeout's length. */
  async waitForTimedNavigation(): Promise<void> {
    await waitForValue(
      this.#ends.add,
      () => !this.isTimingNavigation,
      Math.min(this.#options.timeoutMs, SET_TIMEOUT_LIMIT_MS),
    );
  }

  /** Gives the latest timeout once, to the caller that tells the agent of it. */
  takeTimeout(): PagewireError | undefined {
    const error = this.#unreportedTimeout;
    this.#unreportedTimeout = undefined;
    return error;
  }

  throwIfTimedOut(): void {
    const error = this.takeTimeout();
    if (error) throw error;
  }

  /** The time that a person takes to answer is not the server's. */
  async withTimeoutsPaused<Answer>(ask: () => Promise<Answer> | undefined): Promise<Answer | undefined> {
    this.#pauses++;
    try {
      return await ask();
    } finally {
      this.#pauses--;
      this.#restartTimers();
    }
  }

  #begin(frameId: string, url: string): void {
    const { isAgentActing, timeoutMs } = this.#options;
    clearTimeout(this.#navigations.get(frameId)?.timer);
    const navigation: Navigation = { url };
    const expire = (): void => this.#expire(frameId, navigation);
    if (isAgentActing()) navigation.timer = setTimeout(expire, Math.min(timeoutMs, SET_TIMEOUT_LIMIT_MS)).unref();
    this.#navigations.set(frameId, navigation);
  }

  #expire(frameId: string, { url, hasPosted, unanswered }: Navigation): void {
    const { session, topFrameId, timeoutMs, isAwaited, isDialogOpen } = this.#options;
    // The timer starts again with the person's answer.
    if (this.#pauses || isDialogOpen()) return;
    if (frameId !== topFrameId && !isAwaited(frameId)) return;
    const origin = webOriginOf(url);
    const error = navigationTimeoutError({ origin, timeoutMs, hasPosted, hasResponse: unanswered === 0 });
    this.#unreportedTimeout = error;
    void session.sendMayFail('Page.stopLoading');
    this.#end(frameId);
    this.#timeouts.emit({ frameId, error });
  }

  #restartTimers(): void {
    for (const { timer } of this.#navigations.values()) timer?.refresh();
  }

  #end(frameId: string): void {
    clearTimeout(this.#navigations.get(frameId)?.timer);
    if (this.#navigations.delete(frameId)) this.#ends.emit();
  }
}
