import { PagewireError, unknownTool } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import { type Progress, whileQueued } from '../../core/progress.js';
import type { JsonObject, Outcome } from '../../core/tool.js';
import { LostCallError } from '../../protocol/connect.js';
import { outcomeAfterNavigation } from '../../protocol/navigated-call.js';
import { unlessAborted } from '../../util/waiting.js';
import type { Session } from './cdp.js';
import { Dialogs, type OpenDialog, questionOf } from './dialogs.js';
import { type FrameState, refreshFrame } from './frame.js';
import type { Frames } from './frames.js';
import type { Loading } from './loading.js';

export interface ErrandOptions {
  session: Session;
  page: Page;
  frames: Frames;
  loading: Loading;
  /** No person can answer a dialog in this browser. */
  unattended: boolean;
  /** Takes a note that belongs to no call. */
  report(note: string): void;
}

/** A call that is under way in the tab. */
export interface Errand {
  progress: Progress;
  frame?: FrameState;
  origin: string;
  /** The frame that began to navigate during it. */
  sentAway?: string;
}

const MOST_NOTES = 10;
const MORE_DIALOGS = 'The page showed further dialogs, which are not listed.';

/** The calls in one tab, and what happens around them: dialogs and navigation. */
export class Errands {
  readonly #options: ErrandOptions;
  readonly #dialogs: Dialogs;
  readonly #errands = new Set<Errand>();
  #openings = 0;

  constructor(options: ErrandOptions) {
    this.#options = options;
    this.#dialogs = new Dialogs(options.session, (dialog) => this.#onDialog(dialog));
  }

  /** Keeps dialogs from holding up a page that an agent is opening. */
  async opening(work: () => Promise<void>): Promise<void> {
    this.#openings++;
    await work().finally(() => this.#openings--);
  }

  get isBlocked(): boolean {
    return this.#dialogs.isOpen;
  }

  /** Every call in that frame or below it has to see where the frame goes. */
  noteDeparture(frameId: string): void {
    for (const errand of this.#errands)
      if (this.#options.frames.isWithin(errand.frame, frameId)) errand.sentAway = frameId;
  }

  call(frame: FrameState, progress: Progress, name: string, input: JsonObject): Promise<Outcome> {
    const { frames, loading } = this.#options;
    const { signal } = progress;
    return this.run({ progress, frame, origin: frame.facts.origin }, async (errand) => {
      // The browser would hold the call until the navigation ends, and nobody could then tell whether it had run.
      while (loading.awaitsServer(frame.target.frameId) && !signal.aborted)
        await whileQueued(progress, 'a navigation of its tab', () => loading.finished(frame.target.frameId, signal));
      const { document, frameId, changes } = frame;
      if (!document || frames.get(frameId) !== frame) throw unknownTool(name);
      const tools = document.tools();
      const answer = await document.call(progress, name, input).catch((error) => {
        if (error instanceof LostCallError && errand.sentAway) return error;
        throw error;
      });
      // What happens from here on is none of this call's business.
      errand.frame = undefined;
      const isForm = tools.find((tool) => errand.sentAway && tool.name === name)?.via === 'form';
      // A new list comes with the answer, except where no interceptor saw the change.
      if (!errand.sentAway && !signal.aborted && frame.changes !== changes && document.tools() === tools)
        await refreshFrame(frame);
      return errand.sentAway ? this.#arrive(frame, errand.sentAway, answer, isForm, signal) : (answer as Outcome);
    });
  }

  /** For as long as `work` takes, the tab's dialogs and departures are this errand's. */
  async run(errand: Errand, work: (errand: Errand) => Promise<Outcome>): Promise<Outcome> {
    const { page, session } = this.#options;
    const { progress } = errand;
    // Word of a dialog that the person has open may still be on its way, and must not be taken for this call's.
    if (!page.owned)
      await whileQueued(progress, 'its browser', () =>
        unlessAborted(progress.signal, () => session.tell('Target.getTargetInfo')),
      );
    if (this.#dialogs.isAsked || (this.#dialogs.isOpen && !page.owned)) {
      const message = 'The tool was not called: a dialog is open in its tab. Ask the person to answer it.';
      throw new PagewireError('unavailable', message);
    }
    this.#errands.add(errand);
    if (this.#dialogs.isOpen) void this.#dialogs.answer((note) => progress.notes.push(note));
    try {
      return await work(errand);
    } finally {
      this.#errands.delete(errand);
    }
  }

  /** Whether a call works in this frame, which page access may do where there can be no tools. */
  isAtWorkIn(frameId: string): boolean {
    return [...this.#errands].some(({ frame }) => frame?.frameId === frameId);
  }

  /** The outcome of a call during which a frame was sent away, once that has arrived. */
  async #arrive(
    from: FrameState,
    frameId: string,
    answer: Outcome | LostCallError,
    isForm: boolean,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { frames, loading } = this.#options;
    await loading.finished(frameId, signal);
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
    const errands = [...this.#errands];
    if (!errands.length && !this.#openings && !unattended) {
      report(`${questionOf(dialog)} It is open, and the person has to answer it.`);
      return;
    }
    // A frame of another origin can't borrow a call in order to get a yes.
    const origin = frames.get(dialog.frameId)?.facts.origin;
    const asker = errands.findLast((errand) => errand.origin === origin);
    void this.#dialogs.answer((note) => {
      const waiting = errands.filter((errand) => this.#errands.has(errand));
      for (const { notes } of waiting.map(({ progress }) => progress))
        if (notes.length <= MOST_NOTES) notes.push(notes.length < MOST_NOTES ? note : MORE_DIALOGS);
      if (!waiting.length) report(note);
    }, asker?.progress.permissions);
  }
}
