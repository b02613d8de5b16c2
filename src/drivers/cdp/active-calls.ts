import { PagewireError, unknownToolError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import { type Progress, whileQueued } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import { LostCallError } from '../../protocol/connect.js';
import { outcomeAfterNavigation } from '../../protocol/navigated-call.js';
import type { JsonObject } from '../../util/json.js';
import { runUnlessAborted } from '../../util/waiting.js';
import type { CdpSession } from './connection.js';
import { DialogManager, describeDialog, type OpenDialog } from './dialog-manager.js';
import { type CdpFrame, refreshFrame } from './frame.js';
import type { FrameManager } from './frame-manager.js';
import type { LifecycleWatcher } from './lifecycle-watcher.js';

export interface ActiveCallTrackerOptions {
  session: CdpSession;
  page: Page;
  frames: FrameManager;
  loading: LifecycleWatcher;
  /** No person can answer a dialog in this browser. */
  unattended: boolean;
  /** Takes a note that belongs to no call. */
  report(note: string): void;
}

/** A call that is under way in the tab. */
export interface ActiveCall {
  progress: Progress;
  frame?: CdpFrame;
  origin: string;
  /** The frame that began to navigate during it. */
  navigatingFrameId?: string;
}

const MAX_DIALOG_NOTES = 10;
const MORE_DIALOGS = 'The page showed further dialogs, which are not listed.';

/** The calls in one tab, and what happens around them: dialogs and navigation. */
export class ActiveCallTracker {
  readonly #options: ActiveCallTrackerOptions;
  readonly #dialogs: DialogManager;
  readonly #calls = new Set<ActiveCall>();
  #openings = 0;

  constructor(options: ActiveCallTrackerOptions) {
    this.#options = options;
    this.#dialogs = new DialogManager(options.session, (dialog) => this.#onDialog(dialog));
  }

  /** Keeps dialogs from holding up a page that an agent is opening. */
  async whileOpening(work: () => Promise<void>): Promise<void> {
    this.#openings++;
    await work().finally(() => this.#openings--);
  }

  get isDialogOpen(): boolean {
    return this.#dialogs.isOpen;
  }

  /** Every call in that frame or below it has to see where the frame goes. */
  noteNavigation(frameId: string): void {
    for (const activeCall of this.#calls)
      if (this.#options.frames.isWithin(activeCall.frame, frameId)) activeCall.navigatingFrameId = frameId;
  }

  call(frame: CdpFrame, progress: Progress, name: string, input: JsonObject): Promise<Outcome> {
    const { frames, loading } = this.#options;
    const { signal } = progress;
    return this.run({ progress, frame, origin: frame.facts.origin }, async (activeCall) => {
      // The browser would hold the call until the navigation ends, and nobody could then tell whether it had run.
      while (loading.awaitsServer(frame.target.frameId) && !signal.aborted)
        await whileQueued(progress, 'a navigation of its tab', () => loading.waitForLoad(frame.target.frameId, signal));
      const { document, frameId, changes } = frame;
      if (!document || frames.get(frameId) !== frame) throw unknownToolError(name);
      const tools = document.tools();
      const answer = await document.call(progress, name, input).catch((error) => {
        if (error instanceof LostCallError && activeCall.navigatingFrameId) return error;
        throw error;
      });
      // What happens from here on is none of this call's business.
      activeCall.frame = undefined;
      const isForm = tools.find((tool) => activeCall.navigatingFrameId && tool.name === name)?.via === 'form';
      // A new list comes with the answer, except where no interceptor saw the change.
      if (!activeCall.navigatingFrameId && !signal.aborted && frame.changes !== changes && document.tools() === tools)
        await refreshFrame(frame);
      return activeCall.navigatingFrameId
        ? this.#arrive(frame, activeCall.navigatingFrameId, answer, isForm, signal)
        : (answer as Outcome);
    });
  }

  /** For as long as `work` takes, the tab's dialogs and departures are this errand's. */
  async run(activeCall: ActiveCall, work: (activeCall: ActiveCall) => Promise<Outcome>): Promise<Outcome> {
    const { page, session } = this.#options;
    const { progress } = activeCall;
    // Word of a dialog that the person has open may still be on its way, and must not be taken for this call's.
    if (!page.owned)
      await whileQueued(progress, 'its browser', () =>
        runUnlessAborted(progress.signal, () => session.sendMayFail('Target.getTargetInfo')),
      );
    if (this.#dialogs.isAsked || (this.#dialogs.isOpen && !page.owned)) {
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

  /** Whether a call works in this frame, which page access may do where there can be no tools. */
  hasCallIn(frameId: string): boolean {
    return [...this.#calls].some(({ frame }) => frame?.frameId === frameId);
  }

  /** The outcome of a call during which a frame was sent away, once that has arrived. */
  async #arrive(
    from: CdpFrame,
    frameId: string,
    answer: Outcome | LostCallError,
    isForm: boolean,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { frames, loading } = this.#options;
    await loading.waitForLoad(frameId, signal);
    const arrived = frames.get(from.frameId) === from ? undefined : frames.get(frameId);
    const arrival = arrived && {
      url: arrived.facts.url,
      isSameOrigin: arrived.facts.origin === from.facts.origin,
      linkedData: () => arrived.document?.linkedData(),
    };
    if (!signal.aborted) await frames.refresh();
    return outcomeAfterNavigation(answer, isForm, arrival);
  }

  #onDialog(dialog: OpenDialog): void {
    const { unattended, report, frames } = this.#options;
    const calls = [...this.#calls];
    if (!calls.length && !this.#openings && !unattended) {
      report(`${describeDialog(dialog)} It is open, and the person has to answer it.`);
      return;
    }
    // A frame of another origin can't borrow a call in order to get a yes.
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
