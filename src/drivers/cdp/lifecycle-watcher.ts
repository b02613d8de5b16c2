import { MAX_STALL_MS } from '../../core/activity.js';
import { createListeners } from '../../util/listeners.js';
import { SET_TIMEOUT_LIMIT_MS } from '../../util/waiting.js';
import type { CdpSession } from './connection.js';

/** How long a frame may stay in each phase before those who wait for it go on with what is there. */
const PHASE_TIMEOUTS_MS = {
  // A requested navigation may never start: a mailto: link, a blocked form, a page that asks to stay.
  requested: 1000,
  started: 30_000,
  committed: 30_000,
  // One slow image or advertisement must not hold up a page that is already usable.
  parsed: 3000,
};

/** The browser tells of a script's bytes only once it has them all, so a slow one looks like one that has stopped. */
const SCRIPT_BODY_MS = 15_000;

/** From the start of a wait to the start of the navigation, and from its timeout to the browser's word that it has stopped. */
const STOPPING_MS = 2000;

/** Which frames of a tab are between two documents, or still loading one. */
export class LifecycleWatcher {
  readonly #phases = new Map<string, { phase: keyof typeof PHASE_TIMEOUTS_MS; enteredAt: number }>();
  readonly #changes = createListeners<string>();
  readonly #isReceivingScript: (frameId: string) => boolean;
  readonly #timeouts: typeof PHASE_TIMEOUTS_MS;
  /** The frame of each wait that is under way. */
  readonly #awaited: string[] = [];

  constructor(isReceivingScript: (frameId: string) => boolean, navigationTimeoutMs: number) {
    this.#isReceivingScript = isReceivingScript;
    const started = Math.min(
      Math.max(PHASE_TIMEOUTS_MS.started, navigationTimeoutMs + STOPPING_MS),
      SET_TIMEOUT_LIMIT_MS,
    );
    this.#timeouts = { ...PHASE_TIMEOUTS_MS, started };
  }

  watch(session: CdpSession, rootId: string, onLeave: (frameId: string) => void): void {
    session.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      if (disposition !== 'currentTab') return;
      this.#set(frameId, 'requested');
      onLeave(frameId);
    });
    session.on('Page.frameStartedNavigating', ({ frameId, navigationType }) => {
      if (/sameDocument/i.test(navigationType)) return;
      this.#set(frameId, 'started');
      // history.back() makes no request of its own.
      if (navigationType === 'historyDifferentDocument') onLeave(frameId);
    });
    session.on('Page.frameNavigated', ({ frame, type }) =>
      this.#set(frame.id, type === 'Navigation' ? 'committed' : undefined),
    );
    const advance = (frameId: string, from: string[], to?: 'parsed'): void => {
      if (from.includes(this.#phases.get(frameId)?.phase ?? '')) this.#set(frameId, to);
    };
    session.on('Page.domContentEventFired', () => advance(rootId, ['committed'], 'parsed'));
    session.on('Page.loadEventFired', () => advance(rootId, ['committed', 'parsed']));
    session.on('Page.frameStoppedLoading', ({ frameId }) => advance(frameId, ['started', 'committed', 'parsed']));
    session.on('Page.navigatedWithinDocument', ({ frameId }) => advance(frameId, ['requested']));
    session.on('Page.frameDetached', ({ frameId, reason }) => reason === 'remove' && this.#set(frameId, undefined));
    session.on('Inspector.targetCrashed', () => this.#set(rootId, undefined));
  }

  expectNavigation(frameId: string, phase: 'requested' | 'started' = 'started'): void {
    this.#set(frameId, phase);
  }

  /** Some of the frame's document has come, or of what that is made of. */
  noteHeadway(frameId: string): void {
    if (this.isParsing(frameId)) this.#changes.emit(frameId);
  }

  /** No command reaches a frame meanwhile. */
  awaitsServer(frameId: string): boolean {
    return this.#phases.get(frameId)?.phase === 'started';
  }

  /** Whether somebody waits for the frame with `finished`. */
  isAwaited(frameId: string): boolean {
    return this.#awaited.includes(frameId);
  }

  isParsing(frameId: string): boolean {
    return this.#phases.get(frameId)?.phase === 'committed';
  }

  /** Whether a frame has set out since that moment, and has no parsed document yet. */
  isAnyLoading(since: number, counts: (frameId: string) => boolean): boolean {
    return [...this.#phases].some(([frameId, { phase, enteredAt }]) => {
      const isOverdue = performance.now() - enteredAt > this.#timeouts[phase];
      return phase !== 'parsed' && enteredAt >= since && !isOverdue && counts(frameId);
    });
  }

  /** Resolves when the frame has loaded, or has been slow for long enough. */
  waitForLoad(frameId: string, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      // A page that redirects for ever is in no phase for long.
      const giveUpAt = performance.now() + this.#timeouts.started;
      this.#awaited.push(frameId);
      const finish = (): void => {
        this.#awaited.splice(this.#awaited.indexOf(frameId), 1);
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
        else timer = setTimeout(finish, Math.min(this.#timeoutMs(frameId, phase), giveUpAt - performance.now()));
      };
      const stopListening = this.#changes.add(check);
      signal?.addEventListener('abort', finish);
      check(frameId);
    });
  }

  clear(): void {
    for (const frameId of [...this.#phases.keys()]) this.#set(frameId, undefined);
  }

  #timeoutMs(frameId: string, phase: keyof typeof PHASE_TIMEOUTS_MS): number {
    if (phase !== 'committed') return this.#timeouts[phase];
    return this.#isReceivingScript(frameId) ? SCRIPT_BODY_MS : MAX_STALL_MS;
  }

  #set(frameId: string, phase: keyof typeof PHASE_TIMEOUTS_MS | undefined): void {
    if (phase) this.#phases.set(frameId, { phase, enteredAt: performance.now() });
    else this.#phases.delete(frameId);
    this.#changes.emit(frameId);
  }
}
