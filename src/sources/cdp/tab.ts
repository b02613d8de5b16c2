import { messageOf, PagewireError, unknownTool } from '../../core/errors.js';
import { MAX_LISTING_MS } from '../../core/limits.js';
import type { JsonObject, Outcome } from '../../core/tool.js';
import type { Merge, Page } from '../../hub/directory.js';
import type { Connection, Session } from './cdp.js';
import { atMost } from './deadline.js';
import { Dialogs } from './dialogs.js';
import { Foreground } from './foreground.js';
import { type FrameState, refreshFrame } from './frame.js';
import { Frames } from './frames.js';
import { Loading } from './loading.js';
import { NativeCalls } from './native-calls.js';
import type { PageScripts } from './page-scripts.js';

export interface TabOptions {
  merge: Merge;
  connection: Connection;
  scripts: PageScripts;
  /** No person can answer a dialog in this browser. */
  unattended: boolean;
}

/** A call or an opening that is under way in the tab. */
interface Errand {
  frame?: FrameState;
  notes: string[];
  /** The frame that began to navigate during it. */
  sentAway?: string;
  /** Whether no other call can have caused that. */
  isSoleCause?: boolean;
}

const RESPONSE_MS = 30_000;
const MOST_NOTES = 10;
/** How long the handler of a canceled call is taken to be still running, and so able to navigate. */
const ABANDONED_MS = 10_000;

/** One tab: its sessions, and what happens around a call, such as dialogs and navigation. */
export class Tab {
  readonly page: Page;
  /** Resolves once the tab is set up and the frames that it already had are known. */
  readonly ready: Promise<void>;
  readonly #id: string;
  readonly #session: Session;
  readonly #options: TabOptions;
  readonly #frames: Frames;
  readonly #dialogs: Dialogs;
  readonly #foreground: Foreground;
  readonly #loading = new Loading();
  readonly #errands = new Set<Errand>();
  #abandonedUntil = 0;

  constructor(targetId: string, session: Session, page: Page, options: TabOptions) {
    this.#id = targetId;
    this.#session = session;
    this.page = page;
    this.#options = options;
    const call = this.#call.bind(this);
    const onActive = (): unknown => this.#foreground.isFeigned || options.merge.activate(page);
    this.#frames = new Frames({ merge: options.merge, page, portSource: options.scripts.openPort, onActive, call });
    this.#dialogs = new Dialogs(session, () => {
      if (!this.#errands.size && !options.unattended) return;
      const note = this.#dialogs.dismiss();
      for (const { notes } of this.#errands) if (note && notes.length < MOST_NOTES) notes.push(note);
    });
    this.#foreground = new Foreground(session);
    session.onEnd(() => {
      this.#loading.clear();
      options.merge.removePage(page);
    });
    this.ready = this.#watch(session, targetId);
  }

  /** Goes to a URL, and resolves when the page has loaded and its tools are listed. */
  async navigate(url: URL, signal?: AbortSignal): Promise<void> {
    const errand = { notes: [] };
    this.#errands.add(errand);
    try {
      // A navigation that overtakes the set-up would bring a document without the early scripts.
      await atMost(RESPONSE_MS, this.ready);
      const navigation = this.#session.send('Page.navigate', { url: url.href }, () => {
        if (this.#frames.get(this.#id)?.facts.url.startsWith('about:') ?? true) this.#loading.expect(this.#id);
      });
      const reply = await atMost(RESPONSE_MS, navigation).catch((error) => ({ errorText: messageOf(error) }));
      const failure = reply ? reply.errorText : `no answer in ${RESPONSE_MS / 1000} s`;
      if (failure)
        throw new PagewireError(
          'unavailable',
          `Can't open ${url.href}: ${failure}. Check the address, and that the server is running.`,
        );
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
  async #watch(session: Session, frameId: string): Promise<void> {
    const { connection, scripts } = this.#options;
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      void this.#watch(connection.adopt(sessionId, session), targetInfo.targetId);
    });
    this.#loading.watch(session, frameId, (leaving) => this.#blame(leaving));
    void session.tell('Page.enable');
    const surveyed = this.#frames.watch({ session, frameId, native: new NativeCalls(session) });
    void session.tell('WebMCP.enable');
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
    await Promise.all([surveyed, ...added]);
  }

  /** The browser does not say which call began a navigation, so every call in that frame or below it is a suspect. */
  #blame(frameId: string): void {
    const isWithin = (frame: FrameState | undefined): boolean =>
      frame !== undefined && (frame.frameId === frameId || isWithin(this.#frames.get(frame.parentId ?? '')));
    const suspects = [...this.#errands].filter(({ frame }) => isWithin(frame));
    for (const suspect of suspects) {
      suspect.sentAway = frameId;
      suspect.isSoleCause ??= suspects.length === 1 && performance.now() > this.#abandonedUntil;
    }
  }

  async #call(frame: FrameState, name: string, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
    const { document, calls, frameId, changes } = frame;
    const isShown = (): boolean => this.#frames.get(frameId) === frame;
    const tool = document?.tool(name);
    if (!tool || !calls || !isShown()) throw unknownTool(name);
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
      let loss: unknown;
      const outcome = await calls.call(tool, input, signal).catch((error: PagewireError): Outcome => {
        if (!errand.isSoleCause || error.code !== 'outcome_unknown') throw error;
        loss = error;
        return { status: 'completed' };
      });
      if (signal.aborted) this.#abandonedUntil = performance.now() + ABANDONED_MS;
      // From here on it can't be the cause of another navigation.
      errand.frame = undefined;
      if (errand.sentAway) {
        await this.#loading.finished(errand.sentAway, signal);
        const arrival = this.#frames.get(errand.sentAway);
        if (arrival && !isShown()) outcome.navigatedTo = arrival.facts.url;
        else if (loss) throw loss;
        if (!signal.aborted) await this.refresh();
      } else if (!signal.aborted && (tool.via !== 'native' || frame.changes !== changes)) await refreshFrame(frame);
      if (errand.notes.length) outcome.notes = errand.notes;
      return outcome;
    } finally {
      letRest?.();
      this.#errands.delete(errand);
    }
  }
}
