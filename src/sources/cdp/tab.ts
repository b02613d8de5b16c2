import { messageOf, outcomeUnknown, PagewireError, unknownTool } from '../../core/errors.js';
import { MAX_LISTING_MS } from '../../core/limits.js';
import type { Page, PageDirectory } from '../../core/page.js';
import type { JsonObject, Outcome } from '../../core/tool.js';
import { LostCall } from '../../wire/connect.js';
import type { Connection, Session } from './cdp.js';
import { atMost } from './deadline.js';
import { Dialogs } from './dialogs.js';
import { Foreground } from './foreground.js';
import { type FrameState, refreshFrame } from './frame.js';
import { Frames } from './frames.js';
import { Loading } from './loading.js';
import { NativeCalls } from './native-calls.js';
import { cannotOpen } from './open-errors.js';
import type { PageScripts } from './page-scripts.js';

export interface TabOptions {
  directory: PageDirectory;
  connection: Connection;
  scripts: PageScripts;
  /** No person can answer a dialog in this browser. */
  unattended: boolean;
  /** The tab is new, in a browser where every document gets the interceptor. */
  isIntercepted?: boolean;
}

/** A call or an opening that is under way in the tab. */
interface Errand {
  frame?: FrameState;
  notes: string[];
  /** The frame that began to navigate during it. */
  sentAway?: string;
}

const RESPONSE_MS = 30_000;
const MOST_NOTES = 10;

/** One tab: its sessions, and what happens around a call, such as dialogs and navigation. */
export class Tab {
  readonly page: Page;
  /** Resolves once the tab is set up and the frames that it already had are known. False if it crashed first. */
  readonly ready: Promise<boolean>;
  readonly #id: string;
  readonly #session: Session;
  readonly #options: TabOptions;
  readonly #frames: Frames;
  readonly #dialogs: Dialogs;
  readonly #foreground: Foreground;
  readonly #loading = new Loading();
  readonly #errands = new Set<Errand>();

  constructor(targetId: string, session: Session, page: Page, options: TabOptions) {
    this.#id = targetId;
    this.#session = session;
    this.page = page;
    this.#options = options;
    const call = this.#call.bind(this);
    const onActive = (): unknown => this.#foreground.isFeigned || options.directory.activate(page);
    this.#frames = new Frames({
      directory: options.directory,
      page,
      scripts: options.scripts,
      onActive,
      call,
    });
    this.#dialogs = new Dialogs(session, () => {
      if (!this.#errands.size && !options.unattended) return;
      const note = this.#dialogs.dismiss();
      for (const { notes } of this.#errands) if (note && notes.length < MOST_NOTES) notes.push(note);
    });
    this.#foreground = new Foreground(session);
    session.onEnd(() => {
      this.#loading.clear();
      options.directory.removePage(page);
    });
    this.ready = this.#watch(session, targetId);
  }

  /** Goes to a URL, and resolves when the page has loaded and its tools are listed. */
  async navigate(url: URL, signal?: AbortSignal): Promise<void> {
    const errand = { notes: [] };
    this.#errands.add(errand);
    try {
      const navigation = this.#session.send('Page.navigate', { url: url.href }, () => {
        if (this.#frames.get(this.#id)?.facts.url.startsWith('about:') ?? true) this.#loading.expect(this.#id);
      });
      const reply = await atMost(RESPONSE_MS, navigation).catch((error) => ({ errorText: messageOf(error) }));
      const failure = reply ? reply.errorText : `no answer in ${RESPONSE_MS / 1000} s`;
      if (failure) throw cannotOpen(url, failure);
      await this.#loading.finished(this.#id, signal);
      await this.refresh();
    } finally {
      this.#errands.delete(errand);
    }
  }

  async refresh(): Promise<void> {
    await atMost(2 * MAX_LISTING_MS, this.#frames.refresh());
  }

  release(): void {
    this.#frames.release();
  }

  /** Nothing here waits for an answer, because a new target is paused until the last command. */
  async #watch(session: Session, frameId: string): Promise<boolean> {
    const { connection, scripts, isIntercepted = false } = this.#options;
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      void this.#watch(connection.adopt(sessionId, session), targetInfo.targetId);
    });
    this.#loading.watch(session, frameId, (leaving) => this.#noteDeparture(leaving));
    void session.tell('Page.enable');
    const native = new NativeCalls(session);
    const surveyed = this.#frames.watch({ session, frameId, native, isIntercepted });
    if (!isIntercepted) native.enable();
    const added = scripts.early.map((source) =>
      session.tell('Page.addScriptToEvaluateOnNewDocument', {
        source,
        runImmediately: scripts.late.includes(source),
      }),
    );
    void session.tell('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter: [{ type: 'iframe' }],
    });
    void session.tell('Runtime.runIfWaitingForDebugger');
    await surveyed;
    return (await Promise.all(added)).every(Boolean);
  }

  /** Every call in that frame or below it has to see where the frame goes. */
  #noteDeparture(frameId: string): void {
    const isWithin = (frame: FrameState | undefined): boolean =>
      frame !== undefined && (frame.frameId === frameId || isWithin(this.#frames.get(frame.parentId ?? '')));
    for (const errand of this.#errands) if (isWithin(errand.frame)) errand.sentAway = frameId;
  }

  async #call(frame: FrameState, name: string, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
    const { document, frameId, changes } = frame;
    const isShown = (): boolean => this.#frames.get(frameId) === frame;
    if (!document || !isShown()) throw unknownTool(name);
    if (this.#dialogs.isOpen && !this.page.owned) {
      throw new PagewireError(
        'unavailable',
        'The tool was not called: a dialog is open in its tab. Ask the person to answer it.',
      );
    }
    const earlier = this.#dialogs.dismiss();
    const errand: Errand = { frame, notes: earlier ? [earlier] : [] };
    this.#errands.add(errand);
    const letRest = this.page.owned ? this.#foreground.hold() : undefined;
    try {
      const tools = document.tools();
      const answer = await document.call(name, input, signal).catch((error) => {
        if (error instanceof LostCall && errand.sentAway) return error;
        throw error;
      });
      // What happens from here on is none of this call's business.
      errand.frame = undefined;
      let arrival: string | undefined;
      if (errand.sentAway) {
        await this.#loading.finished(errand.sentAway, signal);
        arrival = isShown() ? undefined : this.#frames.get(errand.sentAway)?.facts.url;
        if (!signal.aborted) await this.refresh();
      } else if (!signal.aborted && frame.changes !== changes && document.tools() === tools) {
        // A new list comes with the answer, except where no interceptor saw the change.
        await refreshFrame(frame);
      }
      const outcome = answer instanceof LostCall ? outcomeOfLost(answer, arrival) : answer;
      if (arrival) outcome.navigatedTo = arrival;
      if (errand.notes.length) outcome.notes = [...(outcome.notes ?? []), ...errand.notes];
      return outcome;
    } finally {
      letRest?.();
      this.#errands.delete(errand);
    }
  }
}

/** A tool whose work is to navigate need not answer. Any other call that loses its page has shown nothing. */
function outcomeOfLost(loss: LostCall, arrival: string | undefined): Outcome {
  if (!arrival) throw loss;
  if (loss.hasNavigated) return { status: 'completed' };
  const cause = `The page left before the tool answered, and went to ${arrival}. The tool's effect is unconfirmed`;
  throw outcomeUnknown(cause);
}
