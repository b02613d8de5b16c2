// The few things that only a browser can do. automation/ decides what to do and what to say; a driver only does it.

import type { ConsoleEntry, NavigationDestination } from './automation.js';
import type { DroppedEntryCounts } from './console-buffer.js';
import type { DriverFrame } from './driver-frame.js';
import type { EmulationDriver } from './emulation.js';
import type { PagewireError } from './errors.js';
import type { EvaluationDriver } from './evaluation.js';
import type { EventsDriver } from './events-driver.js';
import type { InjectedScript, SelectorMatches } from './injected-script.js';
import type { InputDriver } from './input-driver.js';
import type { MocksDriver } from './mocks.js';
import type { PdfContent } from './pdf.js';
import type { Progress } from './progress.js';
import type { RawCdpDriver } from './raw-cdp-driver.js';
import type { RequestLogDriver } from './request-log.js';
import type { CaptureDriver } from './screenshot.js';

/** The browser refused a command, or the command's document went away before it answered. */
export class DriverError extends Error {
  /** The protocol's own code, if the browser refused. */
  code?: number;
}

/** The promise of what a method of the injected script returns. */
export type InjectedResult<Method extends keyof InjectedScript> = Promise<Awaited<ReturnType<InjectedScript[Method]>>>;

/**
 * @internal One tab, as one call controls it. The required members are enough for snapshots, and what a driver can't do
 * is an absent part. It is a plain object whose functions need no `this`, so a source can replace a part by copying:
 * `{ ...driver, consoles }`. A method that fails because of the browser rejects with a `DriverError`.
 */
export interface PageDriver {
  /** The call that it serves, with any site rules that the page's source has added. */
  readonly progress: Progress;
  /** The id of the tab's outermost frame, also while that has no document. */
  readonly topFrameId: string;
  /** The frame that stands for the page: the top frame, unless the source puts another here. Absent once it is lost. */
  mainFrame(): DriverFrame | undefined;
  /** The document that a frame shows now. */
  frame(frameId: string): DriverFrame | undefined;
  /** Every frame of the tab that has a document, also any around the main frame. */
  frames(): DriverFrame[];
  /** Calls a method of the injected script in a document, after injecting it if need be. Calls to one document run in order. */
  callInjected<Method extends keyof InjectedScript>(
    frame: DriverFrame,
    method: Method,
    ...args: Parameters<InjectedScript[Method]>
  ): InjectedResult<Method>;
  /**
   * The id of the frame inside an `<iframe>`, `<object>` or `<embed>` of this document, which goes by the number that
   * the injected script gave it. The last two have no frame unless they show a document.
   */
  contentFrameId(frame: DriverFrame, elementId: number): Promise<string | undefined>;

  /** Tells a document's injected script what it can't see by itself, such as which elements have click listeners. */
  inspectDocument?(frame: DriverFrame): Promise<void>;
  /** The text of the PDF that a frame shows. It ends within the limits of core/pdf.ts, and sends no request. */
  readPdf?(frame: DriverFrame): Promise<PdfContent>;
  /** Awaited before each snapshot, screenshot and read of the console, for a page whose host knows when it is ready. */
  waitUntilReady?(): Promise<unknown>;
  readonly lifecycle?: LifecycleDriver;
  readonly input?: InputDriver;
  readonly capture?: CaptureDriver;
  readonly navigation?: NavigationDriver;
  /** In place of `navigation`, for a page whose host navigates it under rules of its own. Resolves once it has loaded. */
  navigateByHost?(to: NavigationDestination): Promise<void>;
  readonly events?: EventsDriver;
  /** Without it, a step can lead to a site that is not allowed. That site is still neither read nor acted on. */
  readonly interception?: InterceptionDriver;
  /** The tab's consoles. A browser has one for each process that runs a frame of the tab. */
  consoles?(): ConsoleSource[];
  /** Texts such as stack traces, with the places in this document's scripts given in their original source. It never fails. */
  withOriginalPositions?(frame: DriverFrame, texts: readonly string[]): Promise<string[]>;
  readonly requestLog?: RequestLogDriver;
  readonly evaluation?: EvaluationDriver;
  readonly emulation?: EmulationDriver;
  readonly mocks?: MocksDriver;
  readonly nodes?: NodesDriver;
  /** CDP itself, which custom tools need. */
  readonly raw?: RawCdpDriver<PageDriver>;

  /** Why `input` and `capture` are absent and what to do instead, in sentences for the agent. */
  readonly readOnlyReason?: string;
  /** What to say when there is no main frame, to a step and to any other call, where a crash is not the likely cause. */
  readonly lostTabMessages?: { step: string; call: string };
}

/** The state of a tab's navigations and dialogs. Every wait ends when the call is aborted, or has a bound of its own. */
export interface LifecycleDriver {
  /** Resolves when the frame has loaded, or has been slow for long enough. At once if it is not loading. */
  waitForLoad(frameId: string): Promise<void>;
  /** Resolves once all that the tab's documents have reported so far has arrived, their lists of tools included. */
  refresh(): Promise<void>;
  isClosed(): boolean;
  /** Whether a dialog blocks the page. The driver answers dialogs as `progress.permissions` say. */
  isDialogOpen(): boolean;
  /** A note on a dialog of the browser that the driver can't see, where there are signs of one. It would block all input. */
  describePossibleDialog(): string | undefined;
  /** For the rest of the call, `answer` gives the text for each `prompt()` of the active frame's origin, or nothing for Cancel. */
  answerPromptsWith(answer: () => string | undefined): void;

  /** Makes this the document that the call works in, so that its dialogs and navigations are attributed to the call. */
  setActiveFrame(frame: DriverFrame): void;
  /** Whether the active frame is this one, or is somewhere inside it. */
  containsActiveFrame(frameId: string): boolean;
  /** The active frame or the ancestor of it that has begun to navigate, until `forgetNavigatingFrame`. */
  navigatingFrameId(): string | undefined;
  forgetNavigatingFrame(): void;

  /** The origin whose response a frame waits for: empty where that is not known, and absent where it waits for none. */
  awaitedServer(frameId: string): string | undefined;
  /** Whether the top frame has a navigation pending that the driver stops at the navigation timeout. */
  hasPendingNavigation(): boolean;
  /** Resolves once `hasPendingNavigation` is false, or after one timeout's length. */
  waitForPendingNavigation(): Promise<void>;
  /** The error for the latest navigation that timed out. It is given once, to the caller that reports it. */
  takeNavigationTimeout(): PagewireError | undefined;
  /** Keeps navigations from timing out while a person is asked. */
  withTimeoutsPaused<Answer>(ask: () => Promise<Answer> | undefined): Promise<Answer | undefined>;
}

/** An entry of a tab's session history. */
export interface HistoryEntry {
  /** The driver's own number for it. */
  id: number;
  url: string;
  /** The address as it was entered, where the browser keeps that. */
  userTypedURL?: string;
}

/** Navigates a tab's top frame. */
export interface NavigationDriver {
  /** Resolves when the page has loaded and its tools are listed. Rejects with a `DownloadInsteadOfPage` for a file. */
  goto(url: URL): Promise<void>;
  history(): Promise<{ entries: HistoryEntry[]; currentIndex: number }>;
  /** Resolves once the navigation is requested, so that `waitForLoad` waits for it. So does `reload`. */
  goToHistoryEntry(entry: HistoryEntry): Promise<unknown>;
  reload(): Promise<unknown>;
  stopLoading(): void;
  /** Terminates a script that keeps the page from answering for `ms`. Absent in a tab that is a person's own. */
  endRunawayScript?(ms: number): Promise<unknown>;
}

/** A request for a document, which is paused before it is sent. */
export interface PausedNavigation {
  frameId: string;
  url: string;
  method: string;
}

/** Decides on the navigations of a whole browser, since a link can lead into another tab. */
export interface NavigationHandlers {
  /** Nothing lets the request pass. So does `follow`, which also has `onResponse` called for it. */
  onRequest(navigation: PausedNavigation): Promise<'abort' | 'follow' | undefined>;
  /** A followed navigation has got its final response, or has failed. */
  onResponse(frameId: string): void;
  /** The tab has opened another, which has asked for nothing yet. */
  onPopUp(popUp: { id: string; close(): Promise<void> }): void;
}

/** Pauses requests for documents, so that a navigation can be refused before its server hears of it. */
export interface InterceptionDriver {
  /** Lasts from `ready` until `stop`. */
  interceptNavigations(handlers: NavigationHandlers): { ready: Promise<unknown>; stop(): void };
  /** Resolves once the events that the active frame's process has sent so far have arrived. */
  flushEvents(): Promise<unknown>;
  /** Closes the tab whose top frame this is. Does nothing for any other frame. */
  closeTab(frameId: string): Promise<void>;
}

/** Chooses console entries before their values are put into words, which takes a call into the page. */
export interface ConsoleFilter {
  isWanted(entry: Omit<ConsoleEntry, 'text'>): boolean;
  /** Takes where an entry comes from. Some entries name no frame, and only the address of their script or request. */
  isAllowed(source: { frameId?: string; url?: string }): boolean;
}

/** What a console still has, and what it has lost. */
export interface ConsoleMessages {
  /** `frameId` is the frame whose script has logged or thrown it, where that is known. */
  entries: (ConsoleEntry & { frameId?: string })[];
  dropped?: DroppedEntryCounts;
  /** The browser had dropped messages before pagewire began to record. */
  mayLackErrors?: boolean;
}

/** One console, and the frames that log to it. */
export interface ConsoleSource {
  readonly frames: readonly DriverFrame[];
  read(filter: ConsoleFilter): Promise<ConsoleMessages>;
}

/** Finds DOM nodes by the browser's own ids, which a custom tool gets from `raw`. */
export interface NodesDriver {
  frameIdOf(nodeId: number): Promise<string | undefined>;
  /** Runs the injected script's `matchSelector` on a node of this document. */
  match(frame: DriverFrame, nodeId: number): Promise<SelectorMatches | undefined>;
}
