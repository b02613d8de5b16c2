import type { PageActivity } from './activity.js';
import type { Automation } from './automation.js';
import type { Progress } from './progress.js';
import type { Outcome } from './tool.js';
import type { ToolSource } from './tool-source.js';

/** Of a page's or a frame's address in a list. A browser takes two million characters. */
export const MAX_LISTED_ADDRESS_LENGTH = 16_384;
/** How long a page may be too busy to be read or acted on, and how long a frame may hold up the rest. */
export const MAX_PAGE_BUSY_MS = 15_000;
/** In ms without one from a frame. */
export const MAX_FRAME_BUSY_MS = 5000;
/** How long a navigation may wait for its server, unless the user sets another time. */
export const DEFAULT_NAVIGATION_TIMEOUT_MS = 30_000;
/** In frames. */
export const MAX_FRAMES_PER_PAGE = 200;
/** Those that are kept of one run of a case. */
export const MAX_UNCAUGHT_EXCEPTIONS = 1000;
/** In redirects of a request. */
export const MAX_REDIRECTS = 20;

/** What pagewire can do in a page besides calling its tools. A source gives the parts that its way of connecting has. */
export interface PageCapabilities {
  /** @internal Runs one call of page access. Its outcome gains the notes of what happened around it, such as dialogs. */
  access?(progress: Progress, work: (access: Automation) => Promise<Outcome>): Promise<Outcome>;
  close?(): Promise<void>;
  /** What it has been doing since a moment of `performance.now()`, from memory. Nothing where waiting is of no use. */
  activity?(since: number): PageActivity | undefined;
  /** Brings its lists and its activity up to this moment, unless it is too busy to say. */
  refresh?(): Promise<unknown>;
  /** @internal What it and its frames, workers and pop-ups have thrown and left uncaught, where the host watches for that. */
  exceptions?(): string[];
  /** @internal Where it is a shell around a frame, what stands for the document in that. */
  framedDocument?(): unknown;
  /** Whether a call can submit a form that awaits the person. */
  readonly canSubmit?: boolean;
}

/** A tab. Its facts come from the browser, never from what the page claims. */
export interface Page extends PageCapabilities {
  readonly id: number;
  readonly kind: 'browser' | 'relay' | 'extension' | 'built-in';
  windowId: number;
  url: string;
  title: string;
  /** Whether pagewire opened the tab, or launched its browser. */
  readonly owned?: boolean;
  readonly isHeadless?: boolean;
  /** @internal Its CDP target, where it has one. */
  readonly targetId?: string;
  readonly openerId?: number;
  /** The page that this tab was before it navigated, where each document is a page of its own. */
  readonly formerId?: number;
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

/** All that a source knows of the hub: where it puts its pages. */
export interface PageRegistrar {
  newWindowId(): number;
  hasRoomForPage(): boolean;
  assertRoomForPage(): void;
  addPage(facts: Omit<Page, 'id'>): Page;
  updatePage(page: Page, facts: Partial<Pick<Page, 'url' | 'title' | 'windowId'>>): void;
  /** Sends calls for tools that several tabs offer to this one. */
  activate(page: Page): void;
  removePage(page: Page): void;
  /** Has agents told of something that leaves no trace in the lists, such as a download. */
  report(page: Page, text: string): void;
  /** Lists a document's tools until the returned function is called. */
  attach(page: Page, frame: Frame, source: ToolSource): () => void;
}

/** A source that can open a tab. */
export interface PageOpener {
  /** Reads an address as people type it. */
  readUrl(typed: string): URL;
  /** Resolves once the page has loaded and its tools are listed. */
  open(url: URL, signal?: AbortSignal): Promise<Page>;
  /** Attaches again to browsers that were lost, so that a listing is whole. It never launches one. */
  reconnect(): Promise<void>;
  /** Why there may be no pages. */
  hints?(): string[];
}

/** A srcdoc or blob document has no address of its own, so its origin stands for it. */
export function frameAddress({ url, origin }: Frame): string {
  return /^(https?|file):/.test(url) ? url : `${origin}/`;
}

/** Whether browsers keep WebMCP from this origin. */
export function isInsecureOrigin(origin: string): boolean {
  return origin.startsWith('http:') && !isLoopbackOrigin(origin);
}

export function isLoopbackOrigin(origin: string): boolean {
  return /^https?:\/\/(([^/:]+\.)?localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/.test(origin);
}

export function isLoopbackUrl({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
