// The part of a `PageDriver` that speaks CDP itself. Kernel's format promises custom tools CDP's commands, events and
// targets, so these can't be put in neutral terms. The driver only carries them out: tools/custom decides what is allowed.
import type { Protocol } from 'devtools-protocol';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import type { Progress } from './progress.js';

/** @internal Sends one CDP command. Rejects with a `DriverError` if the browser refuses it, or its session ends. */
export type SendCdpCommand = <Method extends keyof ProtocolMapping.Commands>(
  method: Method,
  params?: ProtocolMapping.Commands[Method]['paramsType'][0],
) => Promise<ProtocolMapping.Commands[Method]['returnType']>;

/** @internal Receives every event of one CDP session. */
export type CdpEventListener = (event: { method: string; params: unknown }) => void;

/** @internal Raw CDP access to one tab, for one call of a custom tool. `Driver` is `PageDriver`, which imports this. */
export interface RawCdpDriver<Driver> {
  /** The id of the target that runs a frame: its tab's, or that of an out-of-process frame. */
  targetIdOf(frameId: string): string;
  /** Listens to the tab's top frame and its dialogs, until the returned function is called. */
  observeTab(listeners: TabListeners): () => void;
  /** `Page.navigate`, which resolves once the server has answered. An abort before that stops the navigation. */
  navigate(request: Protocol.Page.NavigateRequest, signal: AbortSignal): Promise<Protocol.Page.NavigateResponse>;
  /** Evaluates in the top document's main world. With `bundle`, the expression has the exports of dist/<bundle>.js as `bundle`. */
  evaluateHandle(expression: string, bundle?: string): Promise<ScriptHandle>;
  /** Opens a session of this tab, or of an out-of-process frame in it. It ends with `parent`. */
  attach(parent: RawBrowserSession, targetId: string): Promise<RawTargetSession>;
  /**
   * Terminates the scripts that were started through this driver and still keep their page busy. Call it before the
   * sessions are detached, which fails their commands and so loses track of them.
   */
  terminateHungScripts(): Promise<void>;
  /** Absent in a tab that is reached through the extension, whose debugger has no session of the browser. */
  readonly browser?: RawBrowser<Driver>;
}

/** @internal Listeners for the navigations of a tab's top frame, and for the tab's dialogs. */
export interface TabListeners {
  onNavigationStarted(url: string, isHistoryTraversal: boolean): void;
  onNavigationCommitted(): void;
  onStoppedLoading(): void;
  onDialogOpened(dialog: { type: string; message: string }): void;
  onDialogClosed(wasAccepted: boolean): void;
}

/** @internal What a script in a page returned, or the description of what it threw. */
export type ScriptResult = { value: unknown } | { exception: string };

/** @internal A reference to a value in a page's main world. It dies with its document. */
export interface ScriptHandle {
  /** The expression threw, and this refers to what it threw. */
  readonly isException: boolean;
  /** Calls a function, given as source, with the value as `this`, and awaits its result. */
  call(functionSource: string, ...args: unknown[]): Promise<ScriptResult>;
  dispose(): void;
}

/** @internal The browser around a tab: its other tabs, and its download folder. */
export interface RawBrowser<Driver> {
  /** Opens a session of the browser target. Detaching it undoes all that was set up through it. */
  connect(onEvent: CdpEventListener): Promise<RawBrowserSession>;
  targets(): Promise<Protocol.Target.TargetInfo[]>;
  /** The id of the tab that is, or contains, this target. */
  tabIdOf(targetId: string): string | undefined;
  /** Runs `work` with the driver of another tab. Rejects if a call is at work there, and keeps other calls out meanwhile. */
  withTab(tabId: string, progress: Progress, work: (driver: Driver) => Promise<void>): Promise<unknown>;
  /** Opens an empty tab, and resolves to its id. */
  openTab(): Promise<string>;
  closeTab(tabId: string): Promise<void>;
  downloadFolder(): Promise<string>;
}

/** @internal A custom tool's own CDP session of the browser. */
export interface RawBrowserSession {
  readonly send: SendCdpCommand;
  detach(): void;
}

/** @internal A custom tool's own CDP session of a tab or an out-of-process frame. */
export interface RawTargetSession extends RawBrowserSession {
  /** Enables the domains whose events a tool gets without asking. It never rejects. */
  enableEvents(): Promise<unknown>;
  onEvent(listener: CdpEventListener): void;
  onEnd(listener: () => void): void;
  /** Evaluates an expression in the main world, and awaits its value. */
  evaluate(expression: string): Promise<ScriptResult>;
  /** The origin of the target's document as its process reports it, once events are enabled. */
  origin(): string | undefined;
  /** Whether no request has been in flight for `ms`, counted from `since` (a `performance.now()`) at the earliest. */
  isNetworkIdle(ms: number, since: number): boolean;
}
