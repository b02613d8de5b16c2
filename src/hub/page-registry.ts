import { PagewireError } from '../core/errors.js';
import type { Frame } from '../core/frame.js';
import type { Page, PageRegistrar, ReportOptions } from '../core/page.js';
import type { SiteTool, SiteToolSource } from '../core/site-tools.js';
import type { Tool, ToolListFault } from '../core/tool.js';
import type { ToolSource } from '../core/tool-source.js';
import { isPortableName } from '../schema/portable-names.js';
import { schemaMarksSecrets } from '../schema/secrets.js';
import { evictOldest } from '../util/evict-oldest.js';
import { createListeners } from '../util/listeners.js';
import type { BuiltInRule } from './built-in-rule.js';
import { NameAllocator } from './names.js';

/** How many reports of dialogs and downloads are kept for clients that have not had them yet. */
export const MAX_REPORTS = 100;
/** How many tabs a hub takes. */
export const MAX_PAGES = 500;
/** How many tools are remembered after they have gone, so that the log can name the tool of a stale reference. */
export const MAX_REMEMBERED_TOOLS = 5000;

/** A tool, and the tab and frame that a call of it goes to. The policy, the person and the call log go by this. */
export interface CallTarget {
  /** An opaque id, which lasts while the document offers the tool and is never used again. Empty for a built-in tool. */
  readonly ref: string;
  /** The name that agents see. Tabs of one origin that offer the same tool share it. */
  readonly listedName: string;
  readonly tool: Tool;
  readonly page: Page;
  readonly frame: Frame;
  /** Set for a saved or a custom tool, which is the user's and not the site's. */
  readonly siteTool?: SiteTool;
  /** Set for a built-in tool, which is in no page's list. */
  readonly builtIn?: BuiltInRule;
}

/** A tool that the registry lists for a page, with the source of the document that it belongs to. */
export interface RegisteredTool extends CallTarget {
  readonly source: ToolSource;
}

/**
 * A sentence for clients about an event that no list shows, such as a download. `number` is the registry's version
 * then.
 */
export interface PageReport {
  number: number;
  page: Page;
  text: string;
}

/** Which tool a call was for, in a form that keeps no page alive. */
export interface ToolAddress {
  name: string;
  origin: string;
  pageId: number;
}

/** What is remembered of a tool after it has gone, for logging calls that still come for it. */
export interface FormerTool extends ToolAddress {
  listedName: string;
  isPagesOwn: boolean;
  /** Its schema marked an argument as a secret. */
  marksSecrets: boolean;
}

interface AttachedSource {
  frame: Frame;
  source: ToolSource;
  stopListening(): void;
  registered: Map<string, RegisteredTool>;
  unnamed: number;
}

interface PageState {
  attachments: Set<AttachedSource>;
  /** Identifies one visit of the tab to a top document. It is replaced whenever that document goes. */
  visit: object;
  /** The page's own tools, as a cache that is cleared when one of its documents changes. */
  own?: RegisteredTool[];
  /** `own` and the site tools, as a cache that is also cleared when an address or a site tool changes. */
  tools?: RegisteredTool[];
  siteTools?: RegisteredTool[];
}

interface ToolIndex {
  all: RegisteredTool[];
  byName: Map<string, RegisteredTool>;
  byRef: Map<string, RegisteredTool>;
}

/**
 * All open pages with their tools, each of which gets a listed name and a reference. Sources add pages, and fronts read
 * them through the hub.
 */
export class PageRegistry implements PageRegistrar {
  readonly names = new NameAllocator();
  readonly siteTools: SiteToolSource | undefined;
  /** Ordered from the least to the most recently active. */
  readonly #pages = new Map<Page, PageState>();
  readonly #changes = createListeners();
  /** Keeps a reference from an earlier run from meaning something in this one. */
  readonly #runId = Math.random().toString(36).slice(2, 10);
  /** By reference, oldest first. */
  readonly #formerTools = new Map<string, FormerTool>();
  #index: ToolIndex | undefined;
  #lastPageId = 0;
  #lastWindowId = 0;
  #lastRef = 0;
  #version = 0;
  #lastDroppedReport = 0;
  readonly #reports: PageReport[] = [];

  /** Fires for every change to pages or tools, so listeners should batch their work. */
  readonly onChange = this.#changes.add;

  constructor(siteTools?: SiteToolSource) {
    this.siteTools = siteTools;
    siteTools?.onChange(() => {
      for (const state of this.#pages.values()) state.tools = undefined;
      this.#invalidate();
    });
  }

  /** Goes up with every change and every report. */
  get version(): number {
    return this.#version;
  }

  get lastPageId(): number {
    return this.#lastPageId;
  }

  report(page: Page, text: string, { replacesEarlier }: ReportOptions = {}): void {
    const earlier = replacesEarlier ? this.#reports.findIndex((each) => each.page === page && each.text === text) : -1;
    if (earlier >= 0) this.#reports.splice(earlier, 1);
    if (this.#reports.push({ number: ++this.#version, page, text }) <= MAX_REPORTS) return;
    this.#lastDroppedReport = this.#reports.shift()?.number ?? 0;
  }

  hasDroppedReportsAfter(version: number): boolean {
    return this.#lastDroppedReport > version;
  }

  /** The reports that a client lacks if it last saw this version of the registry. */
  reportsAfter(version: number): PageReport[] {
    return this.#reports.filter(({ number }) => number > version);
  }

  /** Gives a tool the listed name that it had earlier in a conversation, which the model already knows. */
  restoreListedName(page: Page, frame: Frame, name: string, listedName: string): void {
    const visit = this.#pages.get(page)?.visit;
    if (visit) this.names.assign({ page, frame, visit }, name, listedName);
  }

  newWindowId(): number {
    return ++this.#lastWindowId;
  }

  hasRoomForPage(): boolean {
    return this.#pages.size < MAX_PAGES;
  }

  assertRoomForPage(): void {
    if (this.hasRoomForPage()) return;
    throw new PagewireError('over_limit', `${MAX_PAGES} pages are open, which is the limit. Close some first.`);
  }

  addPage(facts: Omit<Page, 'id'>): Page {
    this.assertRoomForPage();
    const page = { ...facts, id: ++this.#lastPageId };
    this.#pages.set(page, { attachments: new Set(), visit: {} });
    this.#invalidate();
    return page;
  }

  updatePage(page: Page, facts: Partial<Pick<Page, 'url' | 'title' | 'windowId'>>): void {
    Object.assign(page, facts);
    const state = this.#pages.get(page);
    // Which site tools a tab has depends on the addresses of its documents.
    if (state && this.siteTools) state.tools = this.#index = undefined;
    this.#version++;
    this.#changes.emit();
  }

  activate(page: Page): void {
    const state = this.#pages.get(page);
    if (!state) return;
    this.#pages.delete(page);
    this.#pages.set(page, state);
    this.#invalidate();
  }

  removePage(page: Page): void {
    for (const { stopListening } of this.#pages.get(page)?.attachments ?? []) stopListening();
    if (this.#pages.delete(page)) this.#invalidate();
  }

  attach(page: Page, frame: Frame, source: ToolSource): () => void {
    const state = this.#pages.get(page);
    if (!state) return () => {};
    const onChange = (): void => {
      state.own = state.tools = undefined;
      this.#invalidate();
    };
    const attachment = { frame, source, stopListening: source.onChange(onChange), registered: new Map(), unnamed: 0 };
    state.attachments.add(attachment);
    onChange();
    return () => {
      attachment.stopListening();
      if (!state.attachments.delete(attachment)) return;
      if (!frame.id) state.visit = {};
      onChange();
    };
  }

  /** The open tabs, oldest first. */
  pages(): Page[] {
    return [...this.#pages.keys()].filter(({ kind }) => kind !== 'built-in').sort((a, b) => a.id - b.id);
  }

  /** From the least to the most recently active. */
  pagesByActivity(): Page[] {
    return [...this.#pages.keys()];
  }

  topFrame(page: Page): Frame | undefined {
    return this.frames(page).find(({ id }) => !id);
  }

  /** An opaque value that stays the same for as long as the tab shows the same document. */
  documentOf(page: Page): unknown {
    return page.documentKey?.() ?? this.topFrame(page);
  }

  has(page: Page): boolean {
    return this.#pages.has(page);
  }

  frames(page: Page): Frame[] {
    return this.#attachmentsOf(page).map(({ frame }) => frame);
  }

  /** Why tools of a page were left out, or why it has none. */
  faults(page: Page): ToolListFault[] {
    const hasTools = this.ownTools(page).length > 0;
    const all = this.#attachmentsOf(page).flatMap(({ source, unnamed, frame }) => {
      const text = `${unnamed} tools are left out: ${frame.origin}, or this tab, has used up its share of tool names.`;
      return [...(source.faults?.() ?? []), ...(unnamed ? [{ kind: 'left-out' as const, text }] : [])];
    });
    const reported = new Set(all.flatMap(({ kind, text }) => (kind === 'cause' ? [] : text)));
    return all.filter(({ kind, text }) => kind !== 'cause' || !(hasTools || reported.has(text)));
  }

  /** Every tool of every document, or those of one page. */
  tools(page?: Page): readonly RegisteredTool[] {
    const { all } = this.#currentIndex();
    return page ? (this.#pages.get(page)?.tools ?? []) : all;
  }

  /** The tools that the page offers itself, without saved and custom tools. */
  ownTools(page: Page): readonly RegisteredTool[] {
    this.#currentIndex();
    return this.#pages.get(page)?.own ?? [];
  }

  /** Resolves once the page's saved and custom tools are listed. Returns undefined if they are already. */
  prepareSiteTools(page: Page): Promise<void> | undefined {
    return page.withDriver && this.siteTools?.prepare(this.#addressesOf(page));
  }

  /** For each listed name, the tool of the most recently active page. */
  listedTools(): RegisteredTool[] {
    return [...this.#currentIndex().byName.values()];
  }

  toolByName(listedName: string): RegisteredTool | undefined {
    return this.#currentIndex().byName.get(listedName);
  }

  toolByRef(ref: string): RegisteredTool | undefined {
    return this.#currentIndex().byRef.get(ref);
  }

  /** The latest tool that had this reference or listed name, whether or not it is still there. */
  formerTool(wanted: string): FormerTool | undefined {
    return (
      this.#formerTools.get(wanted) ??
      [...this.#formerTools.values()].findLast(({ listedName }) => listedName === wanted)
    );
  }

  #newRef({ listedName, tool, page, frame, siteTool }: Omit<RegisteredTool, 'ref'>): string {
    const ref = `${this.#runId}-${++this.#lastRef}`;
    const offered = {
      name: tool.name,
      origin: frame.origin,
      pageId: page.id,
      listedName,
      isPagesOwn: !siteTool,
      marksSecrets: schemaMarksSecrets(tool.inputSchema),
    };
    evictOldest(this.#formerTools.set(ref, offered), MAX_REMEMBERED_TOOLS);
    return ref;
  }

  #invalidate(): void {
    this.#index = undefined;
    this.#version++;
    this.#changes.emit();
  }

  #attachmentsOf(page: Page): AttachedSource[] {
    return [...(this.#pages.get(page)?.attachments ?? [])].sort((a, b) => (a.frame.id ?? 0) - (b.frame.id ?? 0));
  }

  #addressesOf(page: Page): string[] {
    return this.frames(page).map(({ url }) => url);
  }

  #currentIndex(): ToolIndex {
    if (this.#index) return this.#index;
    const { offeredBySiteCount } = this.names;
    for (const [page, state] of this.#pages) state.own ??= this.#registerOwnTools(page, state.visit);
    for (const [page, state] of this.#pages) {
      // Once a site uses a name in one tab, a site tool of that name is renamed in all.
      if (state.siteTools?.length && offeredBySiteCount !== this.names.offeredBySiteCount) state.tools = undefined;
      state.tools ??= this.#withSiteTools(page, state, state.own ?? []);
    }
    const byActivity = [...this.#pages.values()].flatMap(({ tools }) => tools ?? []);
    const all = byActivity.toSorted((a, b) => a.page.id - b.page.id);
    // Filled twice: in the order of the pages, which keeps the list stable, and then for the most recent to win.
    const byName = new Map<string, RegisteredTool>();
    for (const registered of all.concat(byActivity)) byName.set(registered.listedName, registered);
    this.#index = { all, byName, byRef: new Map(all.map((registered) => [registered.ref, registered])) };
    return this.#index;
  }

  #registerOwnTools(page: Page, visit: object): RegisteredTool[] {
    const attachments = this.#attachmentsOf(page);
    const offers = withoutMirrors(
      attachments.flatMap((attachment) => attachment.source.tools().map((tool) => ({ attachment, tool }))),
    ).map(
      // A tool keeps its name and reference for as long as it stays, whatever other frames bring or take away.
      ({ attachment, tool }) => ({
        attachment,
        tool,
        ref: attachment.registered.get(tool.name)?.ref,
        listedName: attachment.registered.get(tool.name)?.listedName,
      }),
    );
    const inUse = new Set(offers.map(({ listedName }) => listedName));
    const newcomers = offers.filter(({ listedName }) => !listedName);
    // Names that need no change are given out first, so that they stay as they are.
    newcomers.sort((a, b) => Number(isPortableName(b.tool.name)) - Number(isPortableName(a.tool.name)));
    for (const offer of newcomers) {
      const { attachment, tool } = offer;
      offer.listedName =
        page.kind === 'built-in'
          ? tool.name
          : this.names.allocateForSite({ page, frame: attachment.frame, visit }, tool.name, inUse);
      inUse.add(offer.listedName);
    }

    for (const attachment of attachments) Object.assign(attachment, { registered: new Map(), unnamed: 0 });
    for (const { attachment, tool, listedName, ref } of offers) {
      const registered = listedName && { listedName, tool, page, frame: attachment.frame, source: attachment.source };
      if (registered) attachment.registered.set(tool.name, { ref: ref ?? this.#newRef(registered), ...registered });
      else attachment.unnamed++;
    }
    return attachments.flatMap(({ registered }) => [...registered.values()]);
  }

  /**
   * Adds the saved and custom tools, which belong to the top document. They are named last, so the page's own keep
   * their names.
   */
  #withSiteTools(page: Page, state: PageState, own: RegisteredTool[]): RegisteredTool[] {
    const [top] = this.#attachmentsOf(page);
    if (!this.siteTools || !page.withDriver || !top || top.frame.id) return own;
    const { frame, source } = top;
    const last = new Map(state.siteTools?.filter((each) => each.frame === frame).map((each) => [each.siteTool, each]));
    const inUse = new Set<string | undefined>(own.map(({ listedName }) => listedName));
    state.siteTools = this.siteTools.toolsAt(this.#addressesOf(page)).flatMap((siteTool) => {
      const { kind, tool } = siteTool;
      const preferredName = this.names.isOfferedBySite(frame.origin, tool.name) ? `${kind}_${tool.name}` : tool.name;
      const listedName = this.names.allocate({ page, frame, visit: state.visit }, preferredName, inUse);
      inUse.add(listedName);
      const earlier = last.get(siteTool);
      if (!listedName || earlier?.listedName === listedName) return earlier ?? [];
      const registered = { listedName, tool, page, frame, source, siteTool };
      return { ref: this.#newRef(registered), ...registered };
    });
    return state.siteTools.length ? [...own, ...state.siteTools] : own;
  }
}

/** Drops a parent's mirror of a frame's tool if the tool itself, or another mirror of it, is listed. */
function withoutMirrors<Offer extends { tool: Tool }>(offers: Offer[]): Offer[] {
  if (!offers.some(({ tool }) => tool.mirrored)) return offers;
  const identity = ({ name, description }: Tool): string => `${name}\n${description}`;
  const visible = new Set(offers.filter(({ tool }) => !tool.mirrored).map(({ tool }) => identity(tool)));
  return offers.filter(({ tool }) => !tool.mirrored || (!visible.has(identity(tool)) && visible.add(identity(tool))));
}
