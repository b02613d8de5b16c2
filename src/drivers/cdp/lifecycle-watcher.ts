import { LOAD_TIMEOUTS_MS, MAX_STALL_MS } from '../../core/activity.js';
import type { PagewireError } from '../../core/errors.js';
import { createListeners } from '../../util/listeners.js';
import { webOriginOf } from '../../util/origin.js';
import { SET_TIMEOUT_LIMIT_MS, waitForValue } from '../../util/waiting.js';
import type { CdpSession } from './connection.js';
import { navigationTimeoutError } from './navigation-errors.js';
import type { NetworkManager } from './network-manager.js';

export interface LifecycleWatcherOptions {
  /** The tab's own session. */
  session: CdpSession;
  topFrameId: string;
  network: NetworkManager;
  /** How long a navigation may wait for its server. */
  timeoutMs: number;
  /** Whether a navigation that begins now is an agent's doing. A person's own is never stopped. */
  isAgentActing(): boolean;
  hasCallIn(frameId: string): boolean;
  isDialogOpen(): boolean;
  /** A document has asked to leave, or has begun to go back or forward. */
  onNavigationRequested(frameId: string): void;
}

/** How far a frame has got with a navigation. A frame that has loaded is in no phase. */
type Phase = 'requested' | 'started' | 'committed' | 'parsed';

/** A navigation that has started and has no document yet. Meanwhile no command reaches its frame. */
interface PendingNavigation {
  url: string;
  requestId?: string;
  /** The count of its requests that have no response yet. A redirect is a response, and makes another request. */
  unanswered?: number;
  /** One of its requests was not a GET, and so may have changed something on the server. */
  hasPosted?: boolean;
  /** Stops it at the navigation timeout. Absent for a person's own navigation. */
  timer?: NodeJS.Timeout;
}

/** A requested navigation may never start: a mailto: link, a blocked form, a page that asks to stay. */
const REQUESTED_MS = 1000;
/** The browser reports a script's bytes only once it has them all, so a slow script looks like a stalled one. */
const SCRIPT_BODY_MS = 15_000;
/** A wait outlasts the navigation timeout by this, since it begins earlier and the browser takes a moment to stop. */
const STOPPING_MS = 2000;

/**
 * Follows the navigations of one tab's frames from request to load, and lets callers wait for them. It stops an
 * agent's navigation whose server takes too long, which leaves the frame with the document that it had.
 */
export class LifecycleWatcher {
  readonly #options: LifecycleWatcherOptions;
  /** How long a frame may stay in each phase before those who wait for it go on with what is there. */
  readonly #phaseTimeoutsMs: Record<Phase, number>;
  readonly #phases = new Map<string, { phase: Phase; enteredAt: number }>();
  readonly #pending = new Map<string, PendingNavigation>();
  /** Fires with a frame's id when its phase changes, or more of its document arrives. */
  readonly #progress = createListeners<string>();
  readonly #pendingEnds = createListeners();
  readonly #timeouts = createListeners<{ frameId: string; error: PagewireError }>();
  /** The frame of each `waitForLoad` that is under way. */
  readonly #awaitedFrameIds: string[] = [];
  #unreportedTimeout: PagewireError | undefined;
  #pauses = 0;

  /** Fires when a navigation is stopped at the timeout. */
  readonly onTimeout = this.#timeouts.add;

  constructor(options: LifecycleWatcherOptions) {
    const { session, network, timeoutMs } = options;
    const { total, afterParsing } = LOAD_TIMEOUTS_MS;
    const started = Math.min(Math.max(total, timeoutMs + STOPPING_MS), SET_TIMEOUT_LIMIT_MS);
    this.#options = options;
    this.#phaseTimeoutsMs = { requested: REQUESTED_MS, started, committed: total, parsed: afterParsing };
    this.#watchRequests(network);
    session.on('Page.javascriptDialogClosed', () => this.#restartTimers());
    session.onEnd(() => {
      for (const frameId of [...this.#pending.keys()]) this.#endPending(frameId);
      for (const frameId of [...this.#phases.keys()]) this.#setPhase(frameId, undefined);
    });
  }

  /** Follows the frames of one of the tab's targets, whose root frame is `rootId`. */
  watch(session: CdpSession, rootId: string): void {
    const { onNavigationRequested } = this.#options;
    const advance = (frameId: string, from: Phase[], to?: Phase): void => {
      if (from.some((phase) => phase === this.#phases.get(frameId)?.phase)) this.#setPhase(frameId, to);
    };
    session.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      if (disposition !== 'currentTab') return;
      this.#setPhase(frameId, 'requested');
      onNavigationRequested(frameId);
    });
    session.on('Page.frameStartedNavigating', ({ frameId, navigationType, url }) => {
      if (/sameDocument/i.test(navigationType)) return;
      this.#setPhase(frameId, 'started');
      // `history.back()` fires no `frameRequestedNavigation`.
      if (navigationType === 'historyDifferentDocument') onNavigationRequested(frameId);
      this.#beginPending(frameId, url);
    });
    session.on('Page.frameNavigated', ({ frame, type }) => {
      this.#setPhase(frame.id, type === 'Navigation' ? 'committed' : undefined);
      this.#endPending(frame.id);
    });
    session.on('Page.domContentEventFired', () => advance(rootId, ['committed'], 'parsed'));
    session.on('Page.loadEventFired', () => advance(rootId, ['committed', 'parsed']));
    session.on('Page.navigatedWithinDocument', ({ frameId }) => advance(frameId, ['requested']));
    session.on('Page.frameStoppedLoading', ({ frameId }) => {
      advance(frameId, ['started', 'committed', 'parsed']);
      this.#endPending(frameId);
    });
    session.on('Page.frameDetached', ({ frameId, reason }) => {
      // A frame that only moves to another process goes on loading there.
      if (reason === 'remove') this.#setPhase(frameId, undefined);
      this.#endPending(frameId);
    });
    session.on('Inspector.targetCrashed', () => {
      this.#setPhase(rootId, undefined);
      this.#endPending(rootId);
    });
  }

  /** Makes `waitForLoad` wait for a navigation that pagewire has asked for, before any event announces it. */
  expectNavigation(frameId: string, phase: 'requested' | 'started' = 'started'): void {
    this.#setPhase(frameId, phase);
  }

  /** Whether the frame's navigation has started and not yet committed. No command reaches the frame meanwhile. */
  awaitsServer(frameId: string): boolean {
    return this.#phases.get(frameId)?.phase === 'started';
  }

  /** The origin whose response the frame waits for: empty where that is not known, and absent where it waits for none. */
  serverAwaitedBy(frameId: string): string | undefined {
    const navigation = this.#pending.get(frameId);
    return navigation && navigation.unanswered !== 0 ? webOriginOf(navigation.url) : undefined;
  }

  isParsing(frameId: string): boolean {
    return this.#phases.get(frameId)?.phase === 'committed';
  }

  /** Whether one of the frames that `counts` has begun to navigate since that moment, and has no parsed document yet. */
  isAnyLoading(since: number, counts: (frameId: string) => boolean): boolean {
    return [...this.#phases].some(([frameId, { phase, enteredAt }]) => {
      const isOverdue = performance.now() - enteredAt > this.#phaseTimeoutsMs[phase];
      return phase !== 'parsed' && enteredAt >= since && !isOverdue && counts(frameId);
    });
  }

  /** Resolves when the frame has loaded, or has been slow for long enough. At once if it is not loading. */
  waitForLoad(frameId: string, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      // A page that redirects for ever is in no phase for long.
      const giveUpAt = performance.now() + this.#phaseTimeoutsMs.started;
      this.#awaitedFrameIds.push(frameId);
      const finish = (): void => {
        this.#awaitedFrameIds.splice(this.#awaitedFrameIds.indexOf(frameId), 1);
        clearTimeout(timer);
        stopListening();
        signal?.removeEventListener('abort', finish);
        resolve();
      };
      const check = (changed: string): void => {
        if (changed !== frameId) return;
        const phase = this.#phases.get(frameId)?.phase;
        clearTimeout(timer);
        if (!phase || signal?.aborted) finish();
        else timer = setTimeout(finish, Math.min(this.#stallTimeoutMs(frameId, phase), giveUpAt - performance.now()));
      };
      const stopListening = this.#progress.add(check);
      signal?.addEventListener('abort', finish);
      check(frameId);
    });
  }

  /** Whether the top frame has a pending navigation that will be stopped at the timeout. */
  get isTimingNavigation(): boolean {
    return this.#pending.get(this.#options.topFrameId)?.timer !== undefined;
  }

  /** Resolves once `isTimingNavigation` is false, or after one timeout's length. */
  async waitForTimedNavigation(): Promise<void> {
    const timeoutMs = Math.min(this.#options.timeoutMs, SET_TIMEOUT_LIMIT_MS);
    await waitForValue(this.#pendingEnds.add, () => !this.isTimingNavigation, timeoutMs);
  }

  /** The error for the latest navigation that timed out. It is given once, to the caller that reports it to the agent. */
  takeTimeout(): PagewireError | undefined {
    const error = this.#unreportedTimeout;
    this.#unreportedTimeout = undefined;
    return error;
  }

  /** Keeps navigations from timing out while a person is asked, since that time is not the server's. */
  async withTimeoutsPaused<Answer>(ask: () => Promise<Answer> | undefined): Promise<Answer | undefined> {
    this.#pauses++;
    try {
      return await ask();
    } finally {
      this.#pauses--;
      this.#restartTimers();
    }
  }

  #watchRequests(network: NetworkManager): void {
    const pendingWith = (id: string): [string, PendingNavigation][] =>
      [...this.#pending].filter(([, { requestId }]) => requestId === id);
    network.listen({
      onRequest: ({ requestId, frameId, kind, method, url }) => {
        const navigation = kind === 'document' && this.#pending.get(frameId);
        if (!navigation) return;
        Object.assign(navigation, { url, requestId, unanswered: (navigation.unanswered ?? 0) + 1 });
        navigation.hasPosted ||= method !== 'GET';
      },
      onResponseHeaders(requestId) {
        for (const [, navigation] of pendingWith(requestId)) navigation.unanswered = (navigation.unanswered ?? 1) - 1;
      },
      // A download or an empty response ends this way, while its frame may still be loading something else.
      onRequestFailed: (requestId) => {
        for (const [frameId] of pendingWith(requestId)) this.#endPending(frameId);
      },
      onDocumentProgress: (frameId) => {
        if (this.isParsing(frameId)) this.#progress.emit(frameId);
      },
    });
  }

  /** How long `waitForLoad` waits for the frame's next sign of progress. */
  #stallTimeoutMs(frameId: string, phase: Phase): number {
    if (phase !== 'committed') return this.#phaseTimeoutsMs[phase];
    return this.#options.network.isReceivingScript(frameId) ? SCRIPT_BODY_MS : MAX_STALL_MS;
  }

  #setPhase(frameId: string, phase: Phase | undefined): void {
    if (phase) this.#phases.set(frameId, { phase, enteredAt: performance.now() });
    else this.#phases.delete(frameId);
    this.#progress.emit(frameId);
  }

  #beginPending(frameId: string, url: string): void {
    const { isAgentActing, timeoutMs } = this.#options;
    clearTimeout(this.#pending.get(frameId)?.timer);
    const navigation: PendingNavigation = { url };
    const stop = (): void => this.#stopAtTimeout(frameId, navigation);
    if (isAgentActing()) navigation.timer = setTimeout(stop, Math.min(timeoutMs, SET_TIMEOUT_LIMIT_MS)).unref();
    this.#pending.set(frameId, navigation);
  }

  #endPending(frameId: string): void {
    clearTimeout(this.#pending.get(frameId)?.timer);
    if (this.#pending.delete(frameId)) this.#pendingEnds.emit();
  }

  #stopAtTimeout(frameId: string, { url, hasPosted, unanswered }: PendingNavigation): void {
    const { session, topFrameId, timeoutMs, hasCallIn, isDialogOpen } = this.#options;
    // The timer starts again once the person has answered.
    if (this.#pauses || isDialogOpen()) return;
    // Stopping ends all that the tab is loading, so an inner frame is stopped only if a call waits for it.
    if (frameId !== topFrameId && !this.#awaitedFrameIds.includes(frameId) && !hasCallIn(frameId)) return;
    const origin = webOriginOf(url);
    const error = navigationTimeoutError({ origin, timeoutMs, hasPosted, hasResponse: unanswered === 0 });
    this.#unreportedTimeout = error;
    void session.sendMayFail('Page.stopLoading');
    this.#endPending(frameId);
    this.#timeouts.emit({ frameId, error });
  }

  #restartTimers(): void {
    for (const { timer } of this.#pending.values()) timer?.refresh();
  }
}
