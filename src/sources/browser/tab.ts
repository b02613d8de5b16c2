import { mergeSignalsSince, type PageActivity } from '../../core/activity.js';
import type { CallError } from '../../core/call-errors.js';
import type { DownloadReport } from '../../core/download.js';
import { unknownToolError } from '../../core/errors.js';
import type { Page, PageRegistrar } from '../../core/page.js';
import { type Progress, whileQueued } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import type { ActiveCall } from '../../drivers/cdp/active-calls.js';
import type { CdpSession } from '../../drivers/cdp/connection.js';
import type { ExceptionCollector } from '../../drivers/cdp/exception-collector.js';
import type { CdpFrame } from '../../drivers/cdp/frame.js';
import { CdpTab, type CdpTabOptions } from '../../drivers/cdp/tab.js';
import { LostCallError } from '../../protocol/connect.js';
import { type NextDocument, outcomeAfterNavigation } from '../../protocol/navigated-call.js';
import type { JsonObject } from '../../util/json.js';
import type { DownloadingTab } from './downloads.js';
import { FrameTools } from './frame-tools.js';
import { NavigationHold } from './navigation-hold.js';
import type { PageScripts } from './page-scripts.js';
import { POP_UP_REFUSED } from './pop-ups.js';

export interface BrowserTabOptions extends Omit<CdpTabOptions, 'page' | 'report' | 'instrumentation'> {
  directory: PageRegistrar;
  scripts: PageScripts;
  /** The tab is new, in a browser where every document gets the interceptor. */
  isIntercepted: boolean;
}

/** Longer than the gap between two polls of a page that is waited for, so that it stays awake throughout. */
const POLL_GAP_MS = 100;

/** A tab of a launched or attached browser as a page of the hub: its tools, their calls and its downloads. */
export class BrowserTab implements DownloadingTab {
  readonly page: Page;
  readonly cdp: CdpTab;
  readonly exceptions: ExceptionCollector | undefined;
  readonly downloading = new Map<string, number>();
  readonly #tools: FrameTools;
  readonly #hold: NavigationHold;
  #hasReportedPopUp = false;

  constructor(targetId: string, session: CdpSession, page: Page, options: BrowserTabOptions) {
    const { directory, scripts, isIntercepted } = options;
    this.page = page;
    this.exceptions = options.exceptions;
    this.#hold = new NavigationHold(isIntercepted);
    this.#tools = new FrameTools({
      directory,
      page,
      scripts,
      isIntercepted,
      isOverLimit: () => this.cdp.frames.isOverLimit,
      onActive: () => this.cdp.focus.isEmulated || directory.activate(page),
      call: (frame, progress, name, input) =>
        this.cdp.runToolCall({ progress, frame, origin: frame.facts.origin }, (call) =>
          this.#callTool(call, frame, name, input),
        ),
    });
    session.onEnd(() => directory.removePage(page));
    const report = directory.report.bind(directory, page);
    this.cdp = new CdpTab(targetId, session, { ...options, page, report, instrumentation: this.#tools });
    this.cdp.actionStarts.add(() => {
      this.#hasReportedPopUp = false;
    });
  }

  /** Refreshes the lists for someone who waits for the page, which may need animation frames in order to get on. */
  poll(): Promise<void> {
    if (this.page.owned) setTimeout(this.cdp.focus.hold(), POLL_GAP_MS).unref();
    return this.cdp.frames.refresh();
  }

  /** What the browser has seen since that moment, joined with what the documents say of themselves. */
  activity(since: number): PageActivity | undefined {
    const seen = this.cdp.activity(since);
    if (!seen) return undefined;
    for (const beganAt of this.downloading.values()) seen.traffic.isFetching ||= beganAt >= since;
    return { ...mergeSignalsSince(since, this.#tools.signals()), ...seen };
  }

  takeCallErrors(since: number): CallError[] {
    return this.#tools.callErrors.take(since);
  }

  /** False for a tab that is still empty, such as one that was opened only for a download. */
  get hasDocument(): boolean {
    return this.#tools.entryOf(this.cdp.frames.get(this.cdp.id))?.reading !== undefined;
  }

  reportDownload(download: DownloadReport): void {
    this.cdp.reportDownload(download);
  }

  /** Reports once for each call, since a page may go on trying without end. */
  reportRefusedPopUp(): void {
    if (!this.#hasReportedPopUp) this.cdp.report(POP_UP_REFUSED);
    this.#hasReportedPopUp = true;
  }

  /** Stops pagewire's scripts in a tab that stays open. */
  release(): void {
    this.#tools.release();
    this.cdp.browserPrompts.stop();
  }

  async #callTool(call: ActiveCall, frame: CdpFrame, name: string, input: JsonObject): Promise<Outcome> {
    const { lifecycle } = this.cdp;
    const { progress } = call;
    const { signal } = progress;
    // The browser would hold the call until the navigation ends, and nobody could then tell whether it had run.
    while (lifecycle.awaitsServer(frame.target.frameId) && !signal.aborted)
      await whileQueued(progress, 'a navigation of its tab', () => lifecycle.waitForLoad(frame.target.frameId, signal));
    const entry = this.#tools.entryOf(frame);
    if (!entry?.document) throw unknownToolError(name);
    const { document, nativeChanges } = entry;
    const tools = document.tools();
    const send = (): Promise<Outcome> => document.call(progress, name, input);
    const answer = await this.#hold.during(call, frame.target.session, document, send).catch((error) => {
      if (error instanceof LostCallError && call.navigatingFrameId) return error;
      throw error;
    });
    // A navigation that begins from here on is not this call's.
    call.frame = undefined;
    if (call.navigatingFrameId) {
      const next = await this.#waitForNextDocument(frame, call.navigatingFrameId, progress);
      return outcomeAfterNavigation(answer, tools.find((tool) => tool.name === name)?.via === 'form', next);
    }
    // A new list comes with the answer, except where no interceptor saw the change.
    if (!signal.aborted && entry.nativeChanges !== nativeChanges && document.tools() === tools)
      await this.#tools.refreshFrame(frame);
    return answer as Outcome;
  }

  /** Waits for a frame to load. Gives nothing if `from` is still shown, as after a navigation to a download. */
  async #waitForNextDocument(from: CdpFrame, frameId: string, { signal }: Progress): Promise<NextDocument | undefined> {
    const { frames, lifecycle } = this.cdp;
    await lifecycle.waitForLoad(frameId, signal);
    const frame = frames.get(from.frameId) === from ? undefined : frames.get(frameId);
    const next = frame && {
      url: frame.facts.url,
      isSameOrigin: frame.facts.origin === from.facts.origin,
      linkedData: () => this.#tools.entryOf(frame)?.document?.linkedData(),
    };
    if (!signal.aborted) await frames.refresh();
    return next;
  }
}
