import { PagewireError } from '../../core/errors.js';
import { isEmptyResult } from '../../core/outcome.js';
import { type Progress, whileQueued } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import { MAX_LATE_ANSWER_MS } from '../../protocol/navigated-call.js';
import { runUnlessAborted } from '../../util/waiting.js';
import type { CdpSession } from './connection.js';
import { DialogManager, describeDialog, type OpenDialog } from './dialog-manager.js';
import type { CdpFrame } from './frame.js';
import type { FrameManager } from './frame-manager.js';
import type { LifecycleWatcher } from './lifecycle-watcher.js';

export interface ActiveCallTrackerOptions {
  session: CdpSession;
  frames: FrameManager;
  lifecycle: LifecycleWatcher;
  /** Whether pagewire opened the tab or launched its browser. */
  isOwned(): boolean;
  /** No person can answer a dialog in this browser. */
  unattended: boolean;
  /** Takes a note that belongs to no call. */
  report(note: string): void;
}

/** A tool call or an automation call that is running in a tab. Dialogs and navigations are attributed to it. */
export interface ActiveCall {
  progress: Progress;
  /** The document that it works in now. */
  frame?: CdpFrame;
  /** Only a dialog of this origin is put to the person on the call's behalf. */
  origin: string;
  /** That frame, or the ancestor of it, which began to navigate during the call. */
  navigatingFrameId?: string;
}

const MAX_DIALOG_NOTES = 10;
const MORE_DIALOGS = 'The page showed further dialogs, which are not listed.';

/** Knows which calls are running in one tab, and attributes the tab's dialogs and navigations to them. */
export class ActiveCallTracker {
  readonly #options: ActiveCallTrackerOptions;
  readonly #dialogs: DialogManager;
  readonly #calls = new Set<ActiveCall>();
  #openings = 0;

  constructor(options: ActiveCallTrackerOptions) {
    this.#options = options;
    this.#dialogs = new DialogManager(options.session, (dialog) => this.#onDialog(dialog));
  }

  /** Answers dialogs while `work` opens a page for an agent, so that none holds the page up. */
  async whileOpening(work: () => Promise<void>): Promise<void> {
    this.#openings++;
    await work().finally(() => this.#openings--);
  }

  get isDialogOpen(): boolean {
    return this.#dialogs.isOpen;
  }

  /** Marks the calls in this frame and its descendants, each of which has to report where the frame goes. */
  noteNavigation(frameId: string): void {
    for (const activeCall of this.#calls)
      if (this.#options.frames.isWithin(activeCall.frame, frameId)) activeCall.navigatingFrameId = frameId;
  }

  /** Registers the call for as long as `work` takes. Refuses it while the person has a dialog to answer. */
  async run(activeCall: ActiveCall, work: (activeCall: ActiveCall) => Promise<Outcome>): Promise<Outcome> {
    const { isOwned, session } = this.#options;
    const { progress } = activeCall;
    // A round trip lets the event of a dialog that the person has open arrive first, or it would count as this call's.
    if (!isOwned())
      await whileQueued(progress, 'its browser', () =>
        runUnlessAborted(progress.signal, () => session.sendMayFail('Target.getTargetInfo')),
      );
    if (this.#dialogs.isAsked || (this.#dialogs.isOpen && !isOwned())) {
      const message = 'The tool was not called: a dialog is open in its tab. Ask the person to answer it.';
      throw new PagewireError('unavailable', message);
    }
    this.#calls.add(activeCall);
    if (this.#dialogs.isOpen) void this.#dialogs.answer((note) => progress.notes.push(note));
    try {
      return await work(activeCall);
    } finally {
      this.#calls.delete(activeCall);
    }
  }

  /** Whether a call works in this frame. Automation may also do so in a frame that can have no tools. */
  hasCallIn(frameId: string): boolean {
    return [...this.#calls].some(({ frame }) => frame?.frameId === frameId);
  }

  /**
   * Ends a tool's call when a navigation of its frame, or of an ancestor, is stopped at the timeout. A tool whose work
   * is to navigate gives no result, and would wait for ever in the page that has stayed.
   */
  async endAtNavigationTimeout(
    frame: CdpFrame | undefined,
    progress: Progress,
    call: (progress: Progress) => Promise<Outcome>,
  ): Promise<Outcome> {
    const { frames, lifecycle } = this.#options;
    const { signal } = progress;
    const ended = new AbortController();
    const end = (): void => ended.abort(signal.reason);
    let timeout: PagewireError | undefined;
    let timer: NodeJS.Timeout | undefined;
    const stopListening = lifecycle.onTimeout(({ frameId, error }) => {
      if (!frames.isWithin(frame, frameId)) return;
      timeout = error;
      // A result may have been held up behind the navigation.
      timer ??= setTimeout(end, MAX_LATE_ANSWER_MS);
    });
    signal.addEventListener('abort', end);
    if (signal.aborted) end();
    try {
      const outcome = await call({ ...progress, signal: ended.signal });
      if (!timeout || signal.aborted || !(outcome.status === 'canceled' || isEmptyResult(outcome))) return outcome;
      lifecycle.takeTimeout();
      progress.notes.unshift(...(outcome.notes ?? []));
      const cause = 'The page began to leave, and the tool gave no result, so its effect is unconfirmed';
      throw new PagewireError('outcome_unknown', `${cause}. ${timeout.message}`);
    } finally {
      clearTimeout(timer);
      stopListening();
      signal.removeEventListener('abort', end);
    }
  }

  #onDialog(dialog: OpenDialog): void {
    const { unattended, report, frames } = this.#options;
    const calls = [...this.#calls];
    if (!calls.length && !this.#openings && !unattended) {
      report(`${describeDialog(dialog)} It is open, and the person has to answer it.`);
      return;
    }
    // A frame of another origin must not use a call to get its own dialog approved.
    const origin = frames.get(dialog.frameId)?.facts.origin;
    const asker = calls.findLast((activeCall) => activeCall.origin === origin);
    void this.#dialogs.answer((note) => {
      const waiting = calls.filter((activeCall) => this.#calls.has(activeCall));
      for (const { notes } of waiting.map(({ progress }) => progress))
        if (notes.length <= MAX_DIALOG_NOTES) notes.push(notes.length < MAX_DIALOG_NOTES ? note : MORE_DIALOGS);
      if (!waiting.length) report(note);
    }, asker?.progress.permissions);
  }
}
