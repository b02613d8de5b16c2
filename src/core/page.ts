import type { PageActivity } from './activity.js';
import type { CallError } from './call-errors.js';
import type { PagewireError } from './errors.js';
import type { Frame } from './frame.js';
import type { PageDriver } from './page-driver.js';
import type { Progress } from './progress.js';
import type { RequestLogDriver } from './request-log.js';
import type { Outcome } from './tool.js';
import type { ToolSource } from './tool-source.js';

/** The length of a page's or a frame's URL in a listing, in characters. A browser accepts two million. */
export const MAX_LISTED_ADDRESS_LENGTH = 16_384;
/** How long automation waits for a page that does not respond. */
export const MAX_PAGE_BUSY_MS = 15_000;
/** How long automation waits for a child frame that does not respond, before it goes on without it. */
export const MAX_FRAME_BUSY_MS = 5000;
/** How long a navigation may wait for its server, unless the user sets another time. */
export const DEFAULT_NAVIGATION_TIMEOUT_MS = 30_000;
/** How many frames of one page are searched for tools. */
export const MAX_FRAMES_PER_PAGE = 200;
/** How many uncaught exceptions are kept per page, for one run of a `pagewire test` case. */
export const MAX_UNCAUGHT_EXCEPTIONS = 1000;
/** How many redirects are followed in a request that pagewire makes for a tool. */
export const MAX_REDIRECTS = 20;

/** What pagewire can do in a page besides calling its tools. Each source implements the members that it supports. */
export interface PageCapabilities {
  /** @internal Gives one call a driver for the page. What happens around it, such as a dialog, goes into the call's notes. */
  withDriver?(progress: Progress, work: (driver: PageDriver) => Promise<Outcome>): Promise<Outcome>;
  /** @internal Why the tab's source rules out scripts, mocks and the list of requests, whatever the policy allows. */
  debuggingDenial?(): PagewireError | undefined;
  close?(): Promise<void>;
  /** What the page has done since a `performance.now()` time, from memory. Undefined where waiting is of no use. */
  activity?(since: number): PageActivity | undefined;
  /** Brings the page's tool lists and activity up to date, unless it is too busy to answer. */
  refresh?(): Promise<unknown>;
  /** @internal The uncaught exceptions of the page, its frames, workers and pop-ups, if the host collects them. */
  exceptions?(): string[];
  /** @internal The errors that its documents have reported since a `performance.now()` time. Each is given once. */
  takeCallErrors?(since: number): CallError[];
  /** @internal The record of its requests, for calls that use no driver. */
  requestLog?(): RequestLogDriver | undefined;
  /** @internal A value that changes when automation would be in another document. Without it, that is the top frame. */
  documentKey?(): unknown;
  /** @internal The tools that navigate it say where it went, so other calls' answers do not report a new URL alone. */
  readonly reportsOwnNavigations?: boolean;
  /** Whether pagewire is able to submit a form that the page leaves for the person to submit. */
  readonly canSubmit?: boolean;
}

/** A browser tab. Its URL and other facts come from the browser, never from what the page claims. */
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
  /** For sources that make a new page of each document: the id that this tab had before it navigated. */
  readonly formerId?: number;
}

/** How an event is reported to agents. */
export interface ReportOptions {
  /** It replaces an earlier report with the same text, so that one which repeats often pushes no other out. */
  replacesEarlier?: boolean;
}

/** The hub as a source sees it: where the source adds, updates and removes its pages and their tools. */
export interface PageRegistrar {
  newWindowId(): number;
  hasRoomForPage(): boolean;
  assertRoomForPage(): void;
  addPage(facts: Omit<Page, 'id'>): Page;
  updatePage(page: Page, facts: Partial<Pick<Page, 'url' | 'title' | 'windowId'>>): void;
  /** Makes this the page that gets the calls of a tool which several tabs offer. */
  activate(page: Page): void;
  removePage(page: Page): void;
  /** Reports an event to agents that does not show in the tool lists, such as a download. */
  report(page: Page, text: string, options?: ReportOptions): void;
  /** Lists a document's tools until the returned function is called. */
  attach(page: Page, frame: Frame, source: ToolSource): () => void;
}

/** A source that can open a tab. */
export interface PageOpener {
  /** Parses an address as people type it, such as `localhost:3000`. */
  readUrl(typed: string): URL;
  /** Resolves once the page has loaded and its tools are listed. Rejects with a `DownloadInsteadOfPage` for a file. */
  open(url: URL, signal?: AbortSignal): Promise<Page>;
  /** Reattaches to browsers whose connection was lost, so that a listing is complete. It never launches one. */
  reconnect(): Promise<void>;
  /** Sentences that explain why there may be no pages. */
  hints?(): string[];
}
