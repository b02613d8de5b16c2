import type { ActivitySignals } from '../../core/activity.js';
import { MAX_FRAMES_PER_PAGE, type Page, type PageRegistrar } from '../../core/page.js';
import { type Progress, progressFromSignal } from '../../core/progress.js';
import type { Outcome, ToolListFault } from '../../core/tool.js';
import type { CdpFrame, CdpTarget } from '../../drivers/cdp/frame.js';
import { resolveFrameDocument } from '../../drivers/cdp/main-world.js';
import type { TabInstrumentation } from '../../drivers/cdp/tab.js';
import { ignore } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import { ERROR_PAGE_HINT, emptyToolSource } from '../empty-tool-source.js';
import { CallErrorLog } from './call-error-log.js';
import { DocumentChannel } from './document-channel.js';
import { FrameDocument } from './frame-document.js';
import { NativeCallObserver } from './native-call-observer.js';
import type { PageScripts } from './page-scripts.js';

export interface FrameToolsOptions {
  directory: Pick<PageRegistrar, 'attach' | 'updatePage'>;
  page: Page;
  scripts: PageScripts;
  /** Every document of the tab has the interceptor from its start, so the `WebMCP` domain need not be on. */
  isIntercepted: boolean;
  /** Whether the tab has more frames than are followed. */
  isOverLimit(): boolean;
  /** The top document says that its tab has come to the front. */
  onActive(): void;
  call(frame: CdpFrame, progress: Progress, name: string, input: JsonObject): Promise<Outcome>;
}

/** How far the tools of one frame's document have been read. */
interface FrameEntry {
  readonly frame: CdpFrame;
  /** Resolves once it is known whether an empty document is to be read. */
  probing?: Promise<void>;
  /** Resolves once the document is being read, or can't be. Absent until reading begins. */
  reading?: Promise<void>;
  document?: FrameDocument;
  /** Takes its tools off the hub's list. */
  detach?(): void;
  /** The count of native tools that the `WebMCP` domain has reported as added or removed. */
  nativeChanges: number;
  /** Whether one was removed, after which `nativeChanges` no longer tells how many there are. */
  hasWithdrawn?: boolean;
}

const OVER_LIMIT: ToolListFault = {
  kind: 'document',
  text: `Frames past the first ${MAX_FRAMES_PER_PAGE} are not read.`,
};

/** Reads the tools of each document in a CDP tab, and lists them with the hub for as long as the document is shown. */
export class FrameTools implements TabInstrumentation {
  readonly uncaughtErrorsScript: string;
  readonly callErrors = new CallErrorLog();
  readonly #options: FrameToolsOptions;
  readonly #entries = new Map<string, FrameEntry>();
  readonly #nativeCalls = new WeakMap<CdpTarget, NativeCallObserver>();

  constructor(options: FrameToolsOptions) {
    this.#options = options;
    this.uncaughtErrorsScript = options.scripts.uncaughtErrors;
  }

  async setUpTarget(target: CdpTarget): Promise<boolean> {
    const { scripts, isIntercepted } = this.#options;
    const { session } = target;
    const onNativeChange = (tools: { frameId: string }[], isWithdrawal: boolean): void => {
      const entry = this.#entries.get(tools[0]?.frameId ?? '');
      if (entry?.frame.target !== target) return;
      entry.nativeChanges += tools.length;
      entry.hasWithdrawn ||= isWithdrawal;
      entry.reading ??= this.#read(entry);
    };
    session.on('WebMCP.toolsAdded', ({ tools }) => onNativeChange(tools, false));
    session.on('WebMCP.toolsRemoved', ({ tools }) => onNativeChange(tools, true));
    if (!isIntercepted) this.#nativeCallsOf(target).enable();
    const added = scripts.early.map((source) =>
      session.sendMayFail('Page.addScriptToEvaluateOnNewDocument', {
        source,
        runImmediately: scripts.late.includes(source),
      }),
    );
    return (await Promise.all(added)).every(Boolean);
  }

  onFrameAdded(frame: CdpFrame): void {
    const { directory, page, isIntercepted } = this.#options;
    const entry: FrameEntry = { frame, nativeChanges: 0 };
    this.#entries.set(frame.frameId, entry);
    // Reading modelContext in a frame's first, empty document crashes the renderer once the real one reads it too.
    // So an empty document is read only when it has registered a tool itself.
    if (frame.content === 'document') entry.reading = this.#read(entry);
    else if (frame.parentId && isIntercepted) entry.probing = this.#probe(entry);
    else if (!frame.parentId && frame.content === 'error')
      entry.detach = directory.attach(page, frame.facts, emptyToolSource(ERROR_PAGE_HINT));
  }

  onFrameRemoved({ frameId }: CdpFrame, cause: string): void {
    const entry = this.#entries.get(frameId);
    this.#entries.delete(frameId);
    entry?.detach?.();
    entry?.document?.close(cause);
  }

  onUrlChanged({ parentId, facts: { url } }: CdpFrame): void {
    this.#options.directory.updatePage(this.#options.page, parentId ? {} : { url });
  }

  async refreshFrame(frame: CdpFrame): Promise<void> {
    const entry = this.entryOf(frame);
    if (!entry) return;
    await entry.probing;
    await entry.reading;
    const nativeCount = entry.hasWithdrawn ? -1 : entry.nativeChanges;
    await entry.document?.refresh(this.#options.isIntercepted ? undefined : nativeCount);
  }

  /** Nothing once the frame shows another document, or has gone. */
  entryOf(frame: CdpFrame | undefined): Readonly<FrameEntry> | undefined {
    const entry = frame && this.#entries.get(frame.frameId);
    return entry?.frame === frame ? entry : undefined;
  }

  /** What each document has last said of its own activity. */
  signals(): ActivitySignals[] {
    return [...this.#entries.values()].flatMap(({ document }) => document?.activitySignals() ?? []);
  }

  /** Stops the readers in a tab that stays open. */
  release(): void {
    for (const { document } of this.#entries.values()) document?.close('pagewire is shutting down');
  }

  #nativeCallsOf(target: CdpTarget): NativeCallObserver {
    const observer = this.#nativeCalls.get(target) ?? new NativeCallObserver(target.session);
    this.#nativeCalls.set(target, observer);
    return observer;
  }

  /** Asks an empty frame whether it has tools already. The `WebMCP` domain reports those that come later. */
  async #probe(entry: FrameEntry): Promise<void> {
    const { target, frameId } = entry.frame;
    this.#nativeCallsOf(target).enable();
    const objectId = await resolveFrameDocument(target.session, frameId).catch(ignore());
    const reply = await target.session.sendMayFail('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: this.#options.scripts.hasTools,
    });
    if (reply?.result.value === true) entry.reading ??= this.#read(entry);
  }

  async #read(entry: FrameEntry): Promise<void> {
    const { directory, page, scripts, call, isOverLimit, onActive } = this.#options;
    const { frame } = entry;
    const { frameId, target, facts } = frame;
    const isTop = !frame.parentId;
    const open = (): Promise<DocumentChannel | undefined> =>
      DocumentChannel.open(target.session, frameId, frameId === target.frameId, scripts.openPort).catch(ignore());
    // A top document is nearly always allowed, so its reader starts while the browser is asked.
    const opening = isTop ? open() : undefined;
    if (!(await frame.allowsTools)) {
      if (this.entryOf(frame))
        entry.detach = directory.attach(page, Object.assign(facts, { blocked: true }), emptyToolSource());
      return;
    }
    const channel = await (opening ?? open());
    if (!channel || !this.entryOf(frame)) return;
    const children = (): CdpFrame[] =>
      [...this.#entries.values()].flatMap((each) => (each.frame.parentId === frameId ? each.frame : []));
    const document = new FrameDocument({
      channel,
      observeCall: (name, input) => this.#nativeCallsOf(target).observe(frameId, name, JSON.stringify(input)),
      refreshChildren: () => Promise.all(children().map((child) => this.refreshFrame(child))),
      onErrors: (claimed) => this.callErrors.add(frame, claimed),
      onPageInfo(title, becameActive) {
        if (!isTop) return;
        if (title !== page.title) directory.updatePage(page, { title });
        if (becameActive) onActive();
      },
    });
    entry.document = document;
    entry.detach = directory.attach(page, facts, {
      tools: () => document.tools(),
      onChange: document.onChange,
      faults: () => [...document.faults(), ...(isTop && isOverLimit() ? [OVER_LIMIT] : [])],
      call: (name, input, signal) => call(frame, progressFromSignal(signal), name, input),
      callWithProgress: (progress, name, input) => call(frame, progress, name, input),
    });
  }
}
