import { MAX_SETTLING_MS, mergeSignalsSince, type PageActivity } from '../../core/activity.js';
import { PagewireError } from '../../core/errors.js';
import { runUnlessCanceled } from '../../core/outcome.js';
import type { Page, PageRegistrar } from '../../core/page.js';
import { DEFAULT_NAVIGATION_TIMEOUT_MS } from '../../core/page.js';
import type { PageDriver } from '../../core/page-driver.js';
import type { Progress } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import type { DownloadingTab } from '../../sources/browser/downloads.js';
import { NativeCallObserver } from '../../sources/browser/native-call-observer.js';
import type { PageScripts } from '../../sources/browser/page-scripts.js';
import { POP_UP_REFUSED } from '../../sources/browser/pop-ups.js';
import { errorMessage } from '../../util/error-message.js';
import type { JsonObject } from '../../util/json.js';
import { createListeners } from '../../util/listeners.js';
import { withTimeout } from '../../util/timeout.js';
import { ActiveCallTracker } from './active-calls.js';
import type { CdpConnection, CdpSession } from './connection.js';
import { ConsoleRecorder } from './console-recorder.js';
import type { ExceptionCollector } from './exception-collector.js';
import { FocusEmulation } from './focus-emulation.js';
import type { CdpFrame } from './frame.js';
import { FrameManager } from './frame-manager.js';
import { LifecycleWatcher } from './lifecycle-watcher.js';
import { callUntilNavigationTimeout, type ToolPlace } from './navigating-call.js';
import { downloadInsteadOfPageError, navigationFailedError } from './navigation-errors.js';
import { NetworkManager } from './network-manager.js';
import { PendingNavigations } from './pending-navigations.js';
import type { BrowserTabs, CdpTabHandle, LeasableTab, PopUp } from './tab-handle.js';

export interface CdpTabOptions {
  directory: Pick<PageRegistrar, 'attach' | 'activate' | 'updatePage' | 'removePage' | 'report'>;
  connection: CdpConnection;
  surroundings: BrowserTabs;
  /** Absent for a tab that is borrowed: it has one session, and another source reads its tools. */
  scripts?: PageScripts;
  /** No person can answer a dialog in this browser. */
  unattended: boolean;
  /** The tab is new, in a browser where every document gets the interceptor. */
  isIntercepted?: boolean;
  /** Its browser tells of downloads, with their paths. */
  savesDownloads?: boolean;
  exceptions?: ExceptionCollector;
  navigationTimeoutMs?: number;
  /** Agents may read its console. */
  recordsConsole?: boolean;
}

const RESPONSE_MS = 30_000;
/** Longer than the gap between two looks at a page that is waited for. */
const POLL_GAP_MS = 100;

/** One tab: its sessions, and the parts that follow them. */
export class CdpTab implements DownloadingTab, LeasableTab {
  readonly id: string;
  readonly page: Page;
  /** Resolves once the tab is set up and the frames that it already had are known. False if it crashed first. */
  readonly ready: Promise<boolean>;
  readonly downloading = new Map<string, number>();
  /** Hears of a tab that this one has opened, while that is still paused. */
  readonly popUps = createListeners<PopUp>();
  readonly #session: CdpSession;
  readonly #options: CdpTabOptions;
  readonly #frames: FrameManager;
  readonly #network = new NetworkManager();
  readonly #foreground: FocusEmulation;
  readonly #lifecycle: LifecycleWatcher;
  readonly #navigations: PendingNavigations;
  readonly #calls: ActiveCallTracker;
  /** A frame that is made for a download never gets a document. */
  readonly #attached = new Set<string>();
  /** Set while an address is opened, which may turn out to be a file. */
  #onDownload: ((note: string) => void) | undefined;
  #accesses = 0;
  #isLeased = false;
  #isRecording = false;
  /** The calls under way that may change the page, and when the latest ended. */
  #actions = 0;
  #actedAt = -Infinity;
  #hasReportedPopUp = false;

  constructor(targetId: string, session: CdpSession, page: Page, options: CdpTabOptions) {
    this.id = targetId;
    this.#session = session;
    this.page = page;
    this.#options = options;
    const call = this.#call.bind(this);
    const onActive = (): unknown => this.#foreground.isEmulated || options.directory.activate(page);
    this.#frames = new FrameManager({
      directory: options.directory,
      page,
      scripts: options.scripts,
      onActive,
      call,
    });
    const { unattended, navigationTimeoutMs: timeoutMs = DEFAULT_NAVIGATION_TIMEOUT_MS } = options;
    this.#lifecycle = new LifecycleWatcher((frameId) => this.#network.isReceivingScript(frameId), timeoutMs);
    this.#navigations = new PendingNavigations({
      session,
      topFrameId: targetId,
      timeoutMs,
      isAgentActing: () => unattended || this.#actions > 0 || performance.now() - this.#actedAt < MAX_SETTLING_MS,
      isAwaited: (frameId) => this.#lifecycle.isAwaited(frameId) || this.#calls.hasCallIn(frameId),
      isDialogOpen: () => this.#calls.isDialogOpen,
    });
    this.#navigations.onTimeout(() => this.#actions || this.#reportTimeout());
    const report = this.report.bind(this);
    this.#calls = new ActiveCallTracker({
      session,
      page,
      frames: this.#frames,
      loading: this.#lifecycle,
      unattended,
      report,
    });
    if (page.owned || !options.scripts) this.#network.enable();
    this.#foreground = new FocusEmulation(session);
    session.onEnd(() => {
      this.#lifecycle.clear();
      options.directory.removePage(page);
    });
    if (page.owned) this.#recordConsole();
    this.ready = this.#watch(session, targetId);
  }

  /** Goes to a URL, and resolves when the page has loaded and its tools are listed. */
  navigate(url: URL, signal?: AbortSignal): Promise<void> {
    this.#network.enable();
    this.exceptions?.enable();
    const load = async (): Promise<void> => {
      const navigation = this.#session.send('Page.navigate', { url: url.href }, () => {
        if (this.#frames.get(this.id)?.facts.url.startsWith('about:') ?? true)
          this.#lifecycle.expectNavigation(this.id);
      });
      const download = new Promise<string>((resolve) => {
        this.#onDownload = resolve;
      });
      try {
        const replied = navigation.catch((error) => ({ errorText: errorMessage(error) }));
        let reply = await withTimeout(RESPONSE_MS, replied);
        // The browser replies once the navigation has been stopped.
        while (!reply && this.#navigations.isTimingNavigation) reply = await withTimeout(RESPONSE_MS, replied);
        const timeout = this.#navigations.takeTimeout();
        if (timeout) throw new PagewireError(timeout.code, `Can't open ${url.href}. ${timeout.message}`);
        if (reply && 'isDownload' in reply && reply.isDownload)
          throw downloadInsteadOfPageError(url, await withTimeout(MAX_SETTLING_MS, download));
        const failure = reply ? reply.errorText : `the browser gave no answer in ${RESPONSE_MS / 1000} s`;
        if (failure) throw navigationFailedError(url, failure);
      } finally {
        this.#onDownload = undefined;
      }
      await this.#lifecycle.waitForLoad(this.id, signal);
      await this.refresh();
    };
    return this.#acting(() => this.#calls.whileOpening(load));
  }

  /** Its code is loaded at the first call, so a page that is never read pays nothing. */
  async withDriver(progress: Progress, work: (driver: PageDriver) => Promise<Outcome>): Promise<Outcome> {
    const { createCdpDriver } = await import('./page-driver/create-driver.js');
    if (this.#isLeased)
      throw new PagewireError('unavailable', 'A custom tool of another tab is at work in this one. Try again.');
    this.#accesses++;
    return this.#lend(progress, (handle) => {
      if (progress.permissions.mayAct) this.#foreground.keep();
      return work(createCdpDriver(handle, progress));
    }).finally(() => this.#accesses--);
  }

  async lease(progress: Progress, work: (tab: CdpTabHandle) => Promise<Outcome>): Promise<Outcome> {
    await this.ready;
    if (this.#accesses || this.#isLeased)
      throw new PagewireError('unavailable', 'Another call is at work in that tab. Try again.');
    this.#isLeased = true;
    return this.#lend(progress, work).finally(() => {
      this.#isLeased = false;
    });
  }

  #lend(progress: Progress, work: (tab: CdpTabHandle) => Promise<Outcome>): Promise<Outcome> {
    const origin = this.#frames.get(this.id)?.facts.origin ?? '';
    return this.#calls.run({ progress, origin }, (errand) => {
      if (progress.permissions.mayAct) this.#network.enable();
      const parts = {
        id: this.id,
        session: this.#session,
        connection: this.#options.connection,
        surroundings: this.#options.surroundings,
        frames: this.#frames,
        loading: this.#lifecycle,
        navigations: this.#navigations,
        foreground: this.#foreground,
        errand,
        isBorrowed: !this.#options.scripts,
        isOwned: Boolean(this.page.owned),
        isHeadless: Boolean(this.page.isHeadless),
        isBlocked: () => this.#calls.isDialogOpen,
        onPopUp: this.popUps.add,
        navigate: (url: URL) => this.navigate(url, progress.signal),
      };
      const stopFilming = progress.permissions.mayAct ? this.#foreground.startScreencast() : undefined;
      return (progress.permissions.mayAct ? this.#acting(() => work(parts)) : work(parts)).finally(stopFilming);
    });
  }

  /** For a call that reaches its tool by another way. The tab's dialogs are that call's meanwhile. */
  trackExternalCall(origin: string, progress: Progress, call: () => Promise<Outcome>): Promise<Outcome> {
    const run = (progress: Progress): Promise<Outcome> =>
      this.#calls.run({ progress, origin }, () => runUnlessCanceled(progress.signal, call));
    return this.#awake(() => callUntilNavigationTimeout(this.#placeOf(this.#frames.get(this.id)), progress, run));
  }

  refresh(): Promise<void> {
    return this.#frames.refresh();
  }

  /** A refresh for whoever waits for the page, which may need animation frames in order to get on. */
  poll(): Promise<void> {
    if (this.page.owned) setTimeout(this.#foreground.hold(), POLL_GAP_MS).unref();
    return this.refresh();
  }

  activity(since: number): PageActivity | undefined {
    if (this.#calls.isDialogOpen) return undefined;
    const traffic = this.#network.trafficSince(since, this.#matters);
    traffic.isLoading ||= this.#lifecycle.isAnyLoading(since, this.#matters);
    for (const beganAt of this.downloading.values()) traffic.isFetching ||= beganAt >= since;
    const awaits = traffic.isLoading ? this.#network.awaitedSince(since, this.#isOfTopOrigin) : undefined;
    const isSilent = this.#frames.isSilent && !this.#lifecycle.awaitsServer(this.id);
    return { ...mergeSignalsSince(since, this.#frames.signs()), traffic, awaits, isSilent };
  }

  /** Another origin's frame may be one that the policy hides. */
  readonly #isOfTopOrigin = (frameId: string): boolean =>
    this.#frames.get(frameId)?.facts.origin === this.#frames.get(this.id)?.facts.origin;

  readonly #matters = (frameId: string): boolean =>
    !this.#frames.get(frameId)?.facts.blocked || this.#calls.hasCallIn(frameId);

  hasFrame(frameId: string): boolean {
    return frameId === this.id || this.#attached.has(frameId) || this.#frames.get(frameId) !== undefined;
  }

  get exceptions(): ExceptionCollector | undefined {
    return this.#options.exceptions;
  }

  get hasDocument(): boolean {
    return this.#frames.get(this.id)?.reading !== undefined;
  }

  /** What happens in a tab of the user's is no agent's business until one has used it. */
  report(note: string): void {
    if (this.#network.isEnabled) this.#options.directory.report(this.page, note);
  }

  reportDownload(note: string): void {
    if (this.#onDownload) this.#onDownload(note);
    else this.report(note);
  }

  /** Once for each call, since a page may go on trying without end. */
  reportRefusedPopUp(): void {
    if (!this.#hasReportedPopUp) this.report(POP_UP_REFUSED);
    this.#hasReportedPopUp = true;
  }

  release(): void {
    this.#frames.release();
  }

  /** Nothing here waits for an answer, because a new target is paused until the last command. */
  async #watch(session: CdpSession, frameId: string): Promise<boolean> {
    const { connection, scripts, isIntercepted = false } = this.#options;
    /** The frames in other processes that the target has already. They are announced before the reply that asks for them. */
    let children: Promise<unknown>[] | undefined = [];
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const child = connection.createSession(sessionId, session);
      if (targetInfo.type === 'iframe') {
        const watching = this.#watch(child, targetInfo.targetId);
        children?.push(watching);
      } else if (this.exceptions && this.page.owned) {
        this.exceptions.watch(child);
        void child.sendMayFail('Runtime.runIfWaitingForDebugger');
      } else
        void child
          .sendMayFail('Runtime.runIfWaitingForDebugger')
          .then(() => session.sendMayFail('Target.detachFromTarget', { sessionId }));
    });
    this.#lifecycle.watch(session, frameId, (leaving) => this.#calls.noteNavigation(leaving));
    this.#navigations.watch(session, frameId);
    session.on('Page.frameAttached', ({ frameId: id }) => this.#attached.add(id));
    session.on('Page.frameDetached', ({ frameId: id }) => this.#attached.delete(id));
    session.on('Page.frameNavigated', ({ frame }) => frame.parentId || this.#attached.clear());
    void session.sendMayFail('Page.enable');
    this.#network.watch(session, this.#lifecycle);
    this.exceptions?.watch(session);
    if (!this.#options.savesDownloads)
      session.on('Page.downloadWillBegin', ({ suggestedFilename: name }) =>
        this.reportDownload(
          `The page began to download ${JSON.stringify(name)}, to where its browser keeps downloads.`,
        ),
      );
    const native = new NativeCallObserver(session);
    const consoleRecorder = scripts && new ConsoleRecorder(session, frameId, scripts.uncaughtErrors);
    if (this.#isRecording) void consoleRecorder?.enable();
    const surveyed = this.#frames.watch({ session, frameId, native, consoleRecorder, isIntercepted });
    if (scripts && !isIntercepted) native.enable();
    const added = (scripts?.early ?? []).map((source) =>
      session.sendMayFail('Page.addScriptToEvaluateOnNewDocument', {
        source,
        runImmediately: scripts?.late.includes(source),
      }),
    );
    const announced = session.sendMayFail('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      // Workers are paused even where the filter leaves them out, and would then never start.
      filter: [{ type: 'iframe' }, { type: 'worker' }, { type: 'worklet' }],
    });
    void session.sendMayFail('Runtime.runIfWaitingForDebugger');
    await Promise.all([surveyed, announced]);
    await Promise.all(children);
    children = undefined;
    return (await Promise.all(added)).every(Boolean);
  }

  #call(frame: CdpFrame, progress: Progress, name: string, input: JsonObject): Promise<Outcome> {
    const call = (progress: Progress): Promise<Outcome> => this.#calls.call(frame, progress, name, input);
    return this.#awake(() => callUntilNavigationTimeout(this.#placeOf(frame), progress, call));
  }

  #placeOf(frame: CdpFrame | undefined): ToolPlace {
    return {
      navigations: this.#navigations,
      holdsTool: (frameId) => this.#frames.isWithin(frame, frameId),
    };
  }

  /** Runs what may change the page. A navigation's timeout that it has not told of itself is reported after it. */
  async #acting<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#actions++;
    this.#recordConsole();
    this.#hasReportedPopUp = false;
    try {
      return await work();
    } finally {
      this.#actedAt = performance.now();
      if (!--this.#actions) this.#reportTimeout();
    }
  }

  /** A tab of the user's is not listened to until an agent uses it. */
  #recordConsole(): void {
    if (this.#isRecording || !this.#options.recordsConsole) return;
    this.#isRecording = true;
    for (const target of new Set(this.#frames.all().map((frame) => frame.target)))
      void target.consoleRecorder?.enable();
  }

  #reportTimeout(): void {
    const timeout = this.#navigations.takeTimeout();
    if (timeout) this.report(timeout.message);
  }

  async #awake(call: () => Promise<Outcome>): Promise<Outcome> {
    this.#network.enable();
    const letRest = this.page.owned ? this.#foreground.hold() : undefined;
    try {
      return await this.#acting(call);
    } finally {
      letRest?.();
    }
  }
}
