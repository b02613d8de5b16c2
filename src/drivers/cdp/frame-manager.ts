import type { Protocol } from 'devtools-protocol';
import type { ActivitySignals } from '../../core/activity.js';
import type { Page, PageRegistrar } from '../../core/page.js';
import { MAX_FRAMES_PER_PAGE } from '../../core/page.js';
import { type Progress, progressFromSignal } from '../../core/progress.js';
import type { Outcome, ToolListFault } from '../../core/tool.js';
import { MAX_LISTING_MS } from '../../core/tool-list.js';
import type { FilteredFrame } from '../../protocol/cdp-events.js';
import { FrameDocument } from '../../sources/browser/frame-document.js';
import type { PageScripts } from '../../sources/browser/page-scripts.js';
import { ignore } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import { withTimeout } from '../../util/timeout.js';
import {
  type CdpFrame,
  type CdpTarget,
  ERROR_PAGE_HINT,
  emptyToolSource,
  originOfFrame,
  refreshFrame,
  urlOfFrame,
} from './frame.js';
import { DocumentChannel, resolveFrameDocument } from './main-world.js';
import { mayOfferTools } from './permissions-policy.js';

export interface FrameManagerOptions {
  directory: Pick<PageRegistrar, 'attach' | 'updatePage'>;
  page: Page;
  /** Absent where another source reads the tools. */
  scripts?: PageScripts;
  /** The tab has come to the front. */
  onActive(): void;
  call(frame: CdpFrame, progress: Progress, name: string, input: JsonObject): Promise<Outcome>;
}

/** Longer than a document's `refresh` waits, so that a page which was busy for just one is not given up. */
const UNRESPONSIVE_MS = 3000;

/** The documents of one tab, across its processes. Each is a source in the directory for as long as it is shown. */
export class FrameManager {
  readonly #options: FrameManagerOptions;
  readonly #frames = new Map<string, CdpFrame>();
  #lastNumber = 0;
  #top: CdpFrame | undefined;
  /** Whether frames were passed over since the top document came. */
  #isOverLimit = false;
  /** The top document that has been asked something, and has not answered yet. */
  #pendingPing: { frame: CdpFrame; at: number } | undefined;

  constructor(options: FrameManagerOptions) {
    this.#options = options;
  }

  get(frameId: string): CdpFrame | undefined {
    return this.#frames.get(frameId);
  }

  all(): CdpFrame[] {
    return [...this.#frames.values()];
  }

  /** Whether `frame` is that one, or is somewhere in it. */
  isWithin(frame: CdpFrame | undefined, frameId: string): boolean {
    return frame !== undefined && (frame.frameId === frameId || this.isWithin(this.get(frame.parentId ?? ''), frameId));
  }

  /** Follows a target's frames. Resolves once those that it already has are known. */
  async watch(target: CdpTarget): Promise<void> {
    const { session } = target;
    session.on('Page.frameNavigated', ({ frame, type }) => {
      this.#add(target, frame);
      // The frames of a page that comes back from the cache are not announced again.
      if (type === 'BackForwardCacheRestore') void this.#readFrameTree(target);
    });
    session.on('Page.documentOpened', ({ frame }) => this.#add(target, frame));
    session.on('Page.navigatedWithinDocument', ({ frameId, url }) => this.#setUrl(this.get(frameId), url));
    session.on('Page.frameDetached', ({ frameId }) => this.#remove(target, frameId, 'The frame was removed'));
    const onNativeChange = (tools: { frameId: string }[], isWithdrawal: boolean): void => {
      const frame = this.get(tools[0]?.frameId ?? '');
      if (frame?.target !== target) return;
      frame.changes += tools.length;
      frame.hasWithdrawn ||= isWithdrawal;
      frame.reading ??= this.#read(frame);
    };
    session.on('WebMCP.toolsAdded', ({ tools }) => onNativeChange(tools, false));
    session.on('WebMCP.toolsRemoved', ({ tools }) => onNativeChange(tools, true));
    session.on('Inspector.targetCrashed', () => this.#remove(target, target.frameId, 'The tab crashed'));
    session.onEnd((cause) => this.#remove(target, target.frameId, cause));
    await this.#readFrameTree(target);
  }

  /** Brings every document's list up to this moment. */
  async refresh(): Promise<void> {
    void this.#ping();
    await withTimeout(2 * MAX_LISTING_MS, Promise.all([...this.#frames.values()].map(refreshFrame)));
  }

  get isSilent(): boolean {
    const { frame, at = Infinity } = this.#pendingPing ?? {};
    return frame === this.#top && performance.now() - at > UNRESPONSIVE_MS;
  }

  signs(): ActivitySignals[] {
    return [...this.#frames.values()].flatMap(({ document }) => document?.signs() ?? []);
  }

  /** Stops the readers in a tab that stays open. */
  release(): void {
    for (const frame of this.#frames.values()) frame.document?.close('pagewire is shutting down');
  }

  async #ping(): Promise<void> {
    const frame = this.#top;
    if (!frame || this.#pendingPing?.frame === frame) return;
    this.#pendingPing = { frame, at: performance.now() };
    await frame.target.session.sendMayFail('Page.getFrameTree');
    if (this.#pendingPing?.frame === frame) this.#pendingPing = undefined;
  }

  #readFrameTree(target: CdpTarget): Promise<unknown> {
    const visit = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): void => {
      if (this.get(frame.id)?.target !== target) this.#add(target, frame);
      childFrames.forEach(visit);
    };
    return target.session.sendMayFail('Page.getFrameTree', undefined, ({ frameTree }) => visit(frameTree));
  }

  #add(target: CdpTarget, frame: FilteredFrame): void {
    const { id: frameId, parentId } = frame;
    const last = this.get(frameId);
    if (last) this.#remove(last.target, frameId, 'The page navigated');
    // A frame's new process is announced before it has a document.
    if (parentId && !frame.url) return;
    if (!parentId) this.#isOverLimit = false;
    else if (this.#frames.size >= MAX_FRAMES_PER_PAGE) {
      this.#isOverLimit = true;
      return;
    }

    const parent = this.get(parentId ?? '');
    const origin = originOfFrame(frame, parent);
    const above = parent && { session: parent.target.session, origin: parent.facts.origin, allowed: parent.allowed };
    const position = { frameId, session: target.session, origin, parent: above };
    const state: CdpFrame = {
      frameId,
      parentId,
      target,
      facts: { id: parentId ? (last?.facts.id ?? ++this.#lastNumber) : undefined, origin, url: '' },
      allowed: mayOfferTools(position, !parentId).catch(ignore(false)),
      changes: 0,
    };
    this.#frames.set(frameId, state);
    if (!parentId) this.#top = state;
    this.#setUrl(state, urlOfFrame(frame));
    // Reading modelContext in a frame's first, empty document crashes the renderer once the real one reads it too.
    // So an empty document is read only when it has registered a tool itself.
    if (/^(https?|file|blob|data):|^about:srcdoc/.test(frame.url)) state.reading = this.#read(state);
    else if (parentId && target.isIntercepted) state.probing = this.#probe(state);
    else if (!parentId && frame.unreachableUrl)
      state.detach = this.#options.directory.attach(this.#options.page, state.facts, emptyToolSource(ERROR_PAGE_HINT));
  }

  /** The WebMCP domain tells of an empty frame's tools from now on, and the frame itself of those that it has. */
  async #probe(frame: CdpFrame): Promise<void> {
    const { session, native } = frame.target;
    native.enable();
    const objectId = await resolveFrameDocument(session, frame.frameId).catch(ignore());
    const reply = await session.sendMayFail('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: this.#options.scripts?.hasTools ?? '',
    });
    if (reply?.result.value === true) frame.reading ??= this.#read(frame);
  }

  #setUrl(frame: CdpFrame | undefined, url: string): void {
    if (!frame) return;
    frame.facts.url = url;
    this.#options.directory.updatePage(this.#options.page, frame === this.#top ? { url } : {});
  }

  async #read(frame: CdpFrame): Promise<void> {
    const { directory, page, scripts, call } = this.#options;
    const { frameId, target, facts } = frame;
    if (!scripts) return void Object.assign(facts, { blocked: !(await frame.allowed) });
    const isShown = (): boolean => this.get(frameId) === frame;
    const open = (): Promise<DocumentChannel | undefined> =>
      DocumentChannel.open(target.session, frameId, frameId === target.frameId, scripts.openPort).catch(ignore());
    // A top document is nearly always allowed, so its reader starts while the browser is asked.
    const opening = frame === this.#top ? open() : undefined;
    if (!(await frame.allowed)) {
      if (isShown()) frame.detach = directory.attach(page, Object.assign(facts, { blocked: true }), emptyToolSource());
      return;
    }
    const port = await (opening ?? open());
    if (!port || !isShown()) return;
    const document = new FrameDocument({
      port,
      observeCall: (name, input) => target.native.observe(frameId, name, JSON.stringify(input)),
      refreshChildren: () =>
        Promise.all([...this.#frames.values()].filter(({ parentId }) => parentId === frameId).map(refreshFrame)),
      onFacts: (title, becameActive) => {
        if (frame !== this.#top) return;
        if (title !== page.title) directory.updatePage(page, { title });
        if (becameActive) this.#options.onActive();
      },
    });
    const overLimit: ToolListFault = {
      kind: 'document',
      text: `Frames past the first ${MAX_FRAMES_PER_PAGE} are not read.`,
    };
    frame.document = document;
    frame.detach = directory.attach(page, facts, {
      tools: () => document.tools(),
      onChange: document.onChange,
      faults: () => [...document.faults(), ...(frame === this.#top && this.#isOverLimit ? [overLimit] : [])],
      call: (name, input, signal) => call(frame, progressFromSignal(signal), name, input),
      callWithProgress: (progress, name, input) => call(frame, progress, name, input),
    });
  }

  /** Frames below it that live in other processes go when their own sessions end. */
  #remove(target: CdpTarget, frameId: string, cause: string): void {
    const frame = this.get(frameId);
    if (frame?.target !== target) return;
    this.#frames.delete(frameId);
    frame.detach?.();
    frame.document?.close(cause);
    for (const child of this.#frames.values())
      if (child.parentId === frameId) this.#remove(target, child.frameId, cause);
  }
}
