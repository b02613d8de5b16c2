import { MAX_SETTLING_MS, type NetworkActivity, type PageActivity } from '../../core/activity.js';
import { DownloadInsteadOfPage, type DownloadReport } from '../../core/download.js';
import { PagewireError } from '../../core/errors.js';
import { DEFAULT_NAVIGATION_TIMEOUT_MS, type Page, type ReportOptions } from '../../core/page.js';
import type { PageDriver } from '../../core/page-driver.js';
import type { Progress } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import { errorMessage } from '../../util/error-message.js';
import { createListeners } from '../../util/listeners.js';
import { withTimeout } from '../../util/timeout.js';
import { withoutCredentials } from '../../util/url-credentials.js';
import { type ActiveCall, ActiveCallTracker } from './active-calls.js';
import { BrowserPrompts } from './browser-prompts.js';
import type { CdpConnection, CdpSession } from './connection.js';
import { ConsoleRecorder } from './console-recorder.js';
import type { ExceptionCollector } from './exception-collector.js';
import { FocusEmulation } from './focus-emulation.js';
import type { CdpTarget } from './frame.js';
import { FrameManager, type FrameObserver } from './frame-manager.js';
import { HttpAuthentication } from './http-authentication.js';
import { LifecycleWatcher } from './lifecycle-watcher.js';
import { navigationFailedError } from './navigation-errors.js';
import { NetworkManager } from './network-manager.js';
import { RequestRecorder } from './requests/request-recorder.js';
import type { BrowserTabs, CdpTabHandle, LeasableTab, PopUp } from './tab-handle.js';
import { type TabSession, TabSessions } from './tab-sessions.js';

/** What a source that serves a tab's tools over CDP adds to the tab. */
export interface TabInstrumentation extends FrameObserver {
  /** A function that gives the `UncaughtErrors` of the document that it runs in. */
  readonly uncaughtErrorsScript: string;
  /** Sends its set-up commands at once, while a new target is still paused. Resolves to false if the target crashed. */
  setUpTarget(target: CdpTarget): Promise<boolean>;
}

export interface CdpTabOptions {
  connection: CdpConnection;
  /** Absent in a leased tab. */
  browser?: BrowserTabs;
  /** Read at each use, because a tab can turn out to be pagewire's own after it was attached. */
  page: Pick<Page, 'owned' | 'isHeadless'>;
  /** Takes a note for agents that belongs to no call. */
  report(note: string, options?: ReportOptions): void;
  /** Absent in a leased tab, whose tools another source reads. */
  instrumentation?: TabInstrumentation;
  /** No person can answer a dialog in this browser. */
  unattended: boolean;
  /** The browser's own session reports downloads, with their paths. */
  savesDownloads?: boolean;
  exceptions?: ExceptionCollector;
  navigationTimeoutMs?: number;
  /** Agents may read its console, and so learn of its failed requests. */
  recordsConsole?: boolean;
  /** Whether agents may read all requests of a document at this address. */
  allowsDebugging?(url: string): boolean;
  /** Another tab has opened it during an agent's action. */
  isOpenedByAction?: boolean;
}

/** How long `Page.navigate` may go without a reply, where no navigation timeout will end it. */
const NAVIGATE_REPLY_MS = 30_000;
/** How long `navigate` waits for word of a download. Even a slow one is reported within half of this. */
const DOWNLOAD_REPORT_MS = 2 * MAX_SETTLING_MS;

/** One tab over CDP, be it launched, attached or leased: its sessions, frames, requests, navigations and dialogs. */
export class CdpTab implements LeasableTab {
  readonly id: string;
  /** Resolves once the tab is set up and the frames that it already had are known. False if it crashed first. */
  readonly ready: Promise<boolean>;
  readonly frames: FrameManager;
  readonly network: NetworkManager = new NetworkManager((frameId) => this.lifecycle.isParsing(frameId));
  /** Absent where agents may not read pages. */
  readonly requests: RequestRecorder | undefined;
  readonly lifecycle: LifecycleWatcher;
  readonly focus: FocusEmulation;
  readonly browserPrompts: BrowserPrompts;
  /** Fires for a tab that this one has opened, while that is still paused. */
  readonly popUps = createListeners<PopUp>();
  /** Fires when a call that may change the page begins. */
  readonly actionStarts = createListeners();
  readonly #sessions = new TabSessions();
  readonly #session: CdpSession;
  readonly #options: CdpTabOptions;
  readonly #calls: ActiveCallTracker;
  readonly #authentication: HttpAuthentication;
  /** Set while `navigate` runs, because the address may turn out to be a file. Returns whether it took the report. */
  #takeDownload: ((download: DownloadReport) => boolean) | undefined;
  #isNavigating = false;
  #automationCalls = 0;
  #isUsedByOtherTab = false;
  /** False in a person's own tab until an agent has used it. */
  #isUsedByAgent = false;
  #isRecordingConsole = false;
  /** The count of running calls that may change the page, and when the latest ended. */
  #actions = 0;
  #actedAt = -Infinity;

  constructor(targetId: string, session: CdpSession, options: CdpTabOptions) {
    const { page, instrumentation, unattended, navigationTimeoutMs = DEFAULT_NAVIGATION_TIMEOUT_MS } = options;
    this.id = targetId;
    this.#session = session;
    this.#options = options;
    this.frames = new FrameManager(instrumentation);
    const { frames, network } = this;
    if (options.recordsConsole || !instrumentation) {
      const recording = { topFrameId: targetId, frames, network, sessions: this.#sessions };
      this.requests = new RequestRecorder({ ...recording, allowsDebugging: options.allowsDebugging });
    }
    this.focus = new FocusEmulation(session);
    this.lifecycle = new LifecycleWatcher({
      session,
      topFrameId: targetId,
      network: this.network,
      timeoutMs: navigationTimeoutMs,
      isAgentActing: () => unattended || this.#actions > 0 || performance.now() - this.#actedAt < MAX_SETTLING_MS,
      hasCallIn: (frameId) => this.#calls.hasCallIn(frameId),
      isDialogOpen: () => this.#calls.isDialogOpen,
      onNavigationRequested: (frameId) => this.#calls.noteNavigation(frameId),
    });
    this.lifecycle.onTimeout(() => this.#actions || this.#reportTimeout());
    this.#calls = new ActiveCallTracker({
      session,
      frames: this.frames,
      lifecycle: this.lifecycle,
      isOwned: () => Boolean(page.owned),
      unattended,
      report: (note) => this.report(note),
    });
    this.browserPrompts = new BrowserPrompts({
      frames: this.frames,
      unattended,
      isLeased: !instrumentation,
      isHeadless: () => Boolean(page.isHeadless),
      report: options.report,
    });
    // During `navigate`, its error says the same.
    this.#authentication = new HttpAuthentication(
      session,
      this.network,
      (note) => this.#isNavigating || this.report(note),
    );
    if (options.isOpenedByAction) this.browserPrompts.hold()();
    if (page.owned || !instrumentation) void this.#markUsed();
    if (page.owned) this.#recordConsole();
    this.ready = this.#watchTarget(session, targetId);
    void this.ready.then(() => this.requests?.prepareFor(frames.get(targetId)?.facts.url ?? ''));
  }

  /**
   * Resolves once a new tab may navigate, or to false if it has crashed. A navigation that overtook a command of the
   * set-up would bring a document without the early scripts, or one whose first requests are not reported.
   */
  async prepareToNavigate(): Promise<boolean> {
    this.browserPrompts.hold()();
    const enabling = Promise.all([this.#markUsed(), this.browserPrompts.ready()]);
    if (!(await this.ready)) return false;
    await enabling;
    return true;
  }

  /** Goes to a URL, and resolves when the page has loaded and its tools are listed. */
  navigate(url: URL, signal?: AbortSignal): Promise<void> {
    this.#options.exceptions?.enable();
    this.requests?.prepareFor(url.href);
    const load = async (): Promise<void> => {
      // The extension passes on no command that answers a challenge, so there they stay in the address.
      const address = this.#options.browser ? withoutCredentials(url.href) : url.href;
      if (address !== url.href) this.#authentication.offerCredentials(url);
      const navigation = this.#session.send('Page.navigate', { url: address }, () => {
        if (this.frames.get(this.id)?.facts.url.startsWith('about:') ?? true) this.lifecycle.expectNavigation(this.id);
      });
      const beganAt = performance.now();
      let unreported: DownloadReport | undefined;
      const download = new Promise<DownloadReport>((resolve) => {
        this.#takeDownload = (report) => {
          if (unreported || report.beganAt < beganAt) return false;
          unreported = report;
          resolve(report);
          return true;
        };
      });
      try {
        const replied = navigation.catch((error) => ({ errorText: errorMessage(error) }));
        let reply = await withTimeout(NAVIGATE_REPLY_MS, replied);
        // The browser replies once the navigation has been stopped.
        while (!reply && this.lifecycle.isTimingNavigation) reply = await withTimeout(NAVIGATE_REPLY_MS, replied);
        const timeout = this.lifecycle.takeTimeout();
        if (timeout)
          throw new PagewireError(timeout.code, `Can't open ${withoutCredentials(url.href)}. ${timeout.message}`);
        if (reply && 'isDownload' in reply && reply.isDownload) {
          const report = await withTimeout(DOWNLOAD_REPORT_MS, download);
          unreported = undefined;
          throw new DownloadInsteadOfPage(url, report);
        }
        const failure = reply ? reply.errorText : `the browser gave no answer in ${NAVIGATE_REPLY_MS / 1000} s`;
        if (failure) throw navigationFailedError(url, failure);
      } finally {
        this.#takeDownload = undefined;
        if (unreported) this.report(unreported.note);
      }
      await this.lifecycle.waitForLoad(this.id, signal);
      await this.frames.refresh();
    };
    this.#isNavigating = true;
    return this.#runAction(() => this.#calls.whileOpening(load)).finally(() => {
      this.#isNavigating = false;
    });
  }

  /** Runs one automation call. The driver's code is loaded at the first, so a page that is never read pays nothing. */
  async withDriver(progress: Progress, work: (driver: PageDriver) => Promise<Outcome>): Promise<Outcome> {
    const { createCdpDriver } = await import('./page-driver/create-driver.js');
    if (this.#isUsedByOtherTab)
      throw new PagewireError('unavailable', 'A custom tool of another tab is at work in this one. Try again.');
    this.#automationCalls++;
    return this.#withHandle(progress, (handle) => {
      if (progress.permissions.mayAct) this.focus.keep();
      return work(createCdpDriver(handle, progress));
    }).finally(() => this.#automationCalls--);
  }

  async lease(progress: Progress, work: (tab: CdpTabHandle) => Promise<Outcome>): Promise<Outcome> {
    await this.ready;
    if (this.#automationCalls || this.#isUsedByOtherTab)
      throw new PagewireError('unavailable', 'Another call is at work in that tab. Try again.');
    this.#isUsedByOtherTab = true;
    return this.#withHandle(progress, work).finally(() => {
      this.#isUsedByOtherTab = false;
    });
  }

  /**
   * Runs a call of one of the page's tools, by whatever way `send` reaches it. Meanwhile the tab stays awake, and its
   * dialogs and navigations are attributed to the call. Without a `frame`, the tool counts as the top frame's.
   */
  async runToolCall(call: ActiveCall, send: (call: ActiveCall) => Promise<Outcome>): Promise<Outcome> {
    const run = (progress: Progress): Promise<Outcome> => this.#calls.run({ ...call, progress }, send);
    const frame = call.frame ?? this.frames.get(this.id);
    void this.#markUsed();
    const releaseFocus = this.#options.page.owned ? this.focus.hold() : undefined;
    try {
      return await this.#runAction(() => this.#calls.endAtNavigationTimeout(frame, call.progress, run));
    } finally {
      releaseFocus?.();
    }
  }

  /** What the browser has seen of the tab's loading since that moment. Nothing while a dialog blocks the page. */
  activity(since: number): (PageActivity & { traffic: NetworkActivity }) | undefined {
    if (this.#calls.isDialogOpen) return undefined;
    const { frames, network, lifecycle } = this;
    const matters = (frameId: string): boolean => {
      const frame = frames.get(frameId);
      // The browser's PDF viewer brings no tools. Its frames have no document while they move to their own processes.
      if (frame?.content === 'pdf-viewer' || (frameId !== this.id && frames.get(this.id)?.isPdf)) return false;
      return !frame?.facts.blocked || this.#calls.hasCallIn(frameId);
    };
    // The URL is shown to the agent, and another origin's frame may be one that the site rules hide.
    const isOfTopOrigin = (frameId: string): boolean =>
      frames.get(frameId)?.facts.origin === frames.get(this.id)?.facts.origin;
    const traffic = network.trafficSince(since, matters);
    traffic.isLoading ||= lifecycle.isAnyLoading(since, matters);
    const awaits = traffic.isLoading ? network.blockingUrlSince(since, isOfTopOrigin) : undefined;
    return { traffic, awaits, isSilent: frames.isUnresponsive && !lifecycle.awaitsServer(this.id) };
  }

  /** Whether a call that may change the page is running. */
  get isActing(): boolean {
    return this.#actions > 0;
  }

  hasFrame(frameId: string): boolean {
    return frameId === this.id || this.frames.has(frameId);
  }

  /** Passes a note on to agents. What happens in a person's own tab is not reported until an agent has used the tab. */
  report(note: string, options?: ReportOptions): void {
    if (this.#isUsedByAgent) this.#options.report(note, options);
  }

  /** As `report`, except that the download of the address that `navigate` goes to becomes its result. */
  reportDownload(download: DownloadReport): void {
    if (!this.#takeDownload?.(download)) this.report(download.note);
  }

  #withHandle(progress: Progress, work: (tab: CdpTabHandle) => Promise<Outcome>): Promise<Outcome> {
    const { id, frames, network, lifecycle, focus } = this;
    const { connection, browser, page } = this.#options;
    return this.#calls.run({ progress, origin: frames.get(id)?.facts.origin ?? '' }, (activeCall) => {
      const handle: CdpTabHandle = {
        id,
        session: this.#session,
        sessions: this.#sessions,
        connection,
        browser,
        frames,
        network,
        requests: this.requests,
        lifecycle,
        focus,
        activeCall,
        isOwned: Boolean(page.owned),
        isHeadless: Boolean(page.isHeadless),
        isDialogOpen: () => this.#calls.isDialogOpen,
        describePossibleDialog: () => this.#authentication.describePossibleDialog(),
        report: (note, options) => this.report(note, options),
        onPopUp: this.popUps.add,
        navigate: (url) => this.navigate(url, progress.signal),
      };
      if (!progress.permissions.mayAct) return work(handle);
      void this.#markUsed();
      const stopRendering = focus.keepRendering();
      const releaseInput = this.browserPrompts.holdInput();
      return this.#runAction(() => work(handle)).finally(() => {
        releaseInput();
        stopRendering();
      });
    });
  }

  /** Sets up the tab's own target or an out-of-process frame. No reply is awaited before a new target is resumed. */
  async #watchTarget(session: CdpSession, frameId: string, parent?: TabSession): Promise<boolean> {
    const watched: TabSession = { session, kind: parent ? 'frame' : 'page', targetId: frameId, parent };
    const { connection, instrumentation, exceptions, savesDownloads } = this.#options;
    /** The out-of-process frames that the target has already. They are announced before `setAutoAttach` replies. */
    let children: Promise<unknown>[] | undefined = [];
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const child = connection.createSession(sessionId, session);
      if (targetInfo.type === 'iframe') {
        const watching = this.#watchTarget(child, targetInfo.targetId, watched);
        children?.push(watching);
      } else this.#watchWorker(child, sessionId, targetInfo, watched);
    });
    this.lifecycle.watch(session, frameId);
    void session.sendMayFail('Page.enable');
    this.network.watch(session);
    exceptions?.watch(session);
    if (!savesDownloads)
      session.on('Page.downloadWillBegin', (event) =>
        this.reportDownload({
          note: `The page began to download ${JSON.stringify(event.suggestedFilename)}, to where its browser keeps downloads.`,
          beganAt: performance.now(),
          url: 'url' in event ? String(event.url) : undefined,
        }),
      );
    const consoleRecorder =
      instrumentation && new ConsoleRecorder(session, frameId, instrumentation.uncaughtErrorsScript);
    if (this.#isRecordingConsole) void consoleRecorder?.enable();
    const target = { session, frameId, consoleRecorder };
    const framesKnown = this.frames.watch(target);
    this.browserPrompts.addSession(session, framesKnown);
    const isSetUp = instrumentation?.setUpTarget(target) ?? true;
    this.#sessions.add(watched);
    const childrenAnnounced = attachChildren(session);
    void session.sendMayFail('Runtime.runIfWaitingForDebugger');
    await Promise.all([framesKnown, childrenAnnounced]);
    await Promise.all(children);
    children = undefined;
    return isSetUp;
  }

  /** Sets up a dedicated worker or a worklet, and resumes it. A worklet's session is kept only for its exceptions. */
  #watchWorker(
    session: CdpSession,
    sessionId: string,
    { type, targetId }: { type: string; targetId: string },
    parent: TabSession,
  ): void {
    const { connection, page } = this.#options;
    const exceptions = page.owned ? this.#options.exceptions : undefined;
    exceptions?.watch(session);
    if (type === 'worker') {
      const watched: TabSession = { session, kind: 'worker', targetId, parent };
      this.#sessions.add(watched);
      session.on('Target.attachedToTarget', (child) =>
        this.#watchWorker(
          connection.createSession(child.sessionId, session),
          child.sessionId,
          child.targetInfo,
          watched,
        ),
      );
      if (this.requests?.isDebugging) void attachChildren(session);
    }
    void session.sendMayFail('Runtime.runIfWaitingForDebugger').then(() => {
      if (type !== 'worker' && !exceptions) void parent.session.sendMayFail('Target.detachFromTarget', { sessionId });
    });
  }

  /** Resolves once the tab's requests are reported. */
  #markUsed(): Promise<unknown> {
    this.#isUsedByAgent = true;
    return this.network.enable();
  }

  /** Runs work that may change the page. A navigation timeout that it has not reported itself is reported after it. */
  async #runAction<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#actions++;
    this.#recordConsole();
    this.actionStarts.emit();
    const releasePrompts = this.browserPrompts.hold();
    try {
      return await work();
    } finally {
      releasePrompts();
      this.#actedAt = performance.now();
      if (!--this.#actions) this.#reportTimeout();
    }
  }

  /** In a person's own tab, recording waits until an agent acts in the tab. */
  #recordConsole(): void {
    if (this.#isRecordingConsole || !this.#options.recordsConsole) return;
    this.#isRecordingConsole = true;
    for (const target of new Set(this.frames.all().map((frame) => frame.target))) void target.consoleRecorder?.enable();
  }

  #reportTimeout(): void {
    const timeout = this.lifecycle.takeTimeout();
    if (timeout) this.report(timeout.message);
  }
}

/** Has the browser announce a target's frames and workers, and pause each new one until it is resumed. */
function attachChildren(session: CdpSession): Promise<unknown> {
  return session.sendMayFail('Target.setAutoAttach', {
    autoAttach: true,
    waitForDebuggerOnStart: true,
    flatten: true,
    // Workers are paused even where the filter leaves them out, and would then never start.
    filter: [{ type: 'iframe' }, { type: 'worker' }, { type: 'worklet' }],
  });
}
