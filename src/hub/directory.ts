import { PagewireError } from '../core/errors.js';
import { MAX_PAGES } from '../core/limits.js';
import { createListeners } from '../core/listeners.js';
import type { Tool, ToolSource } from '../core/tool.js';
import { ListedNames } from './names.js';

/** A tab. Its facts come from the browser, never from what the page claims. */
export interface Page {
  readonly id: number;
  readonly kind: 'browser' | 'relay' | 'built-in';
  windowId: number;
  url: string;
  title: string;
  /** Absent where pagewire can't close the tab. */
  close?(): Promise<void>;
  /** Whether pagewire opened the tab, or launched its browser. */
  readonly owned?: boolean;
}

/** One document of a page. */
export interface Frame {
  /** Counts from 1 within a page; the top frame has none. */
  readonly id?: number;
  readonly origin: string;
  url: string;
  /** The permissions policy denies this frame the `tools` feature. */
  readonly blocked?: boolean;
}

/** A tool, and where it lives. */
export interface PlacedTool {
  /** Opaque. It lasts while the document offers the tool, and is never used again. */
  readonly ref: string;
  /** The name that agents see. Tabs of one origin that offer the same tool share it. */
  readonly listedName: string;
  readonly tool: Tool;
  readonly page: Page;
  readonly frame: Frame;
  readonly source: ToolSource;
}

/** Whatever can open a tab for an agent. */
export interface PageOpener {
  /** Takes a URL as people type it, and resolves once the page has loaded and its tools are listed. */
  open(url: string, signal?: AbortSignal): Promise<Page>;
  /** Attaches again to browsers that were lost, so that a listing is whole. It never launches one. */
  reconnect?(): Promise<void>;
}

interface Attachment {
  frame: Frame;
  source: ToolSource;
  stopListening(): void;
  placed: Map<string, PlacedTool>;
  unnamed: number;
}

interface PageState {
  attachments: Set<Attachment>;
  /** Absent when a document has changed since it was worked out. */
  tools?: PlacedTool[];
}

interface Index {
  all: PlacedTool[];
  byName: Map<string, PlacedTool>;
  byRef: Map<string, PlacedTool>;
}

/** Every page's tools in one place, named and routed. Sources put pages in; front ends read them through the guard. */
export class Merge {
  /** Ordered from the least to the most recently active. */
  readonly #pages = new Map<Page, PageState>();
  readonly #names = new ListedNames();
  readonly #changes = createListeners();
  /** Keeps a reference from an earlier run from meaning something in this one. */
  readonly #run = Math.random().toString(36).slice(2, 10);
  #index: Index | undefined;
  #lastPageId = 0;
  #lastWindowId = 0;
  #lastRef = 0;

  /** Fires for every change to pages or tools, so listeners should batch their work. */
  readonly onChange = this.#changes.add;

  /** Keeps names with this prefix for built-in pages. */
  reserve(prefix: string): void {
    this.#names.reserve(prefix);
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
    this.#pages.set(page, { attachments: new Set() });
    this.#changed();
    return page;
  }

  updatePage(page: Page, facts: Partial<Pick<Page, 'url' | 'title' | 'windowId'>>): void {
    Object.assign(page, facts);
    this.#changes.emit();
  }

  /** Sends calls for tools that several tabs offer to this one. */
  activate(page: Page): void {
    const state = this.#pages.get(page);
    if (!state) return;
    this.#pages.delete(page);
    this.#pages.set(page, state);
    this.#changed();
  }

  removePage(page: Page): void {
    for (const { stopListening } of this.#pages.get(page)?.attachments ?? []) stopListening();
    if (this.#pages.delete(page)) this.#changed();
  }

  /** Lists a document's tools until the returned function is called. */
  attach(page: Page, frame: Frame, source: ToolSource): () => void {
    const state = this.#pages.get(page);
    if (!state) return () => {};
    const onChange = (): void => {
      state.tools = undefined;
      this.#changed();
    };
    const attachment = { frame, source, stopListening: source.onChange(onChange), placed: new Map(), unnamed: 0 };
    state.attachments.add(attachment);
    onChange();
    return () => {
      attachment.stopListening();
      if (state.attachments.delete(attachment)) onChange();
    };
  }

  /** The open tabs, oldest first. */
  pages(): Page[] {
    return [...this.#pages.keys()].filter(({ kind }) => kind !== 'built-in').sort((a, b) => a.id - b.id);
  }

  frames(page: Page): Frame[] {
    return this.#attachmentsOf(page).map(({ frame }) => frame);
  }

  /** Why tools of a page were left out. */
  problems(page: Page): string[] {
    this.#current();
    return this.#attachmentsOf(page).flatMap(({ source, unnamed, frame }) => [
      ...(source.problems?.() ?? []),
      ...(unnamed ? [`${unnamed} tools are left out: ${frame.origin} has used up its share of tool names.`] : []),
    ]);
  }

  /** Every tool of every document, or those of one page. */
  tools(page?: Page): readonly PlacedTool[] {
    const { all } = this.#current();
    return page ? (this.#pages.get(page)?.tools ?? []) : all;
  }

  /** For each listed name, the tool of the most recently active page. */
  listed(): PlacedTool[] {
    return [...this.#current().byName.values()];
  }

  byName(listedName: string): PlacedTool | undefined {
    return this.#current().byName.get(listedName);
  }

  /** Whether agents have ever known a tool by this name. */
  wasListed(name: string): boolean {
    return this.#names.has(name);
  }

  byRef(ref: string): PlacedTool | undefined {
    return this.#current().byRef.get(ref);
  }

  #changed(): void {
    this.#index = undefined;
    this.#changes.emit();
  }

  #attachmentsOf(page: Page): Attachment[] {
    return [...(this.#pages.get(page)?.attachments ?? [])].sort((a, b) => (a.frame.id ?? 0) - (b.frame.id ?? 0));
  }

  #current(): Index {
    if (this.#index) return this.#index;
    for (const [page, state] of this.#pages) state.tools ??= this.#place(page);
    const byActivity = [...this.#pages.values()].flatMap(({ tools }) => tools ?? []);
    const all = byActivity.toSorted((a, b) => a.page.id - b.page.id);
    // Filled twice: in the order of the pages, which keeps the list stable, and then for the most recent to win.
    const byName = new Map<string, PlacedTool>();
    for (const placed of all.concat(byActivity)) byName.set(placed.listedName, placed);
    this.#index = { all, byName, byRef: new Map(all.map((placed) => [placed.ref, placed])) };
    return this.#index;
  }

  #place(page: Page): PlacedTool[] {
    const attachments = this.#attachmentsOf(page);
    const offers = withoutMirrors(attachments.flatMap((home) => home.source.tools().map((tool) => ({ home, tool }))));
    // A tool keeps its name for as long as it stays, whatever other frames bring or take away.
    const inUse = new Set(offers.map(({ home, tool }) => home.placed.get(tool.name)?.listedName));
    const before = new Map(attachments.map((home) => [home, home.placed]));
    for (const home of attachments) Object.assign(home, { placed: new Map(), unnamed: 0 });
    for (const { home, tool } of offers) {
      const { frame, source } = home;
      const last = before.get(home)?.get(tool.name);
      const listedName =
        last?.listedName ?? (page.kind === 'built-in' ? tool.name : this.#names.claim(frame.origin, tool.name, inUse));
      inUse.add(listedName);
      if (!listedName) home.unnamed++;
      else
        home.placed.set(tool.name, {
          ref: last?.ref ?? `${this.#run}-${++this.#lastRef}`,
          listedName,
          tool,
          page,
          frame,
          source,
        });
    }
    return attachments.flatMap(({ placed }) => [...placed.values()]);
  }
}

/** Drops a parent's copy of a frame's tool when the tool itself, or another copy, is in sight. */
function withoutMirrors<Offer extends { tool: Tool }>(offers: Offer[]): Offer[] {
  if (!offers.some(({ tool }) => tool.mirrored)) return offers;
  const identity = ({ name, description }: Tool): string => `${name}\n${description}`;
  const inSight = new Set(offers.filter(({ tool }) => !tool.mirrored).map(({ tool }) => identity(tool)));
  return offers.filter(({ tool }) => !tool.mirrored || (!inSight.has(identity(tool)) && inSight.add(identity(tool))));
}
