// The part of a `PageDriver` that observes what a tab's documents do.
import type { DriverFrame } from './driver-frame.js';
import type { PageMessage } from './live-region-script.js';

/** A navigation that a document has asked for. */
export interface RequestedNavigation {
  frameId: string;
  url: string;
  /** `refresh` is a `<meta>` tag or a header. */
  trigger: 'link' | 'form' | 'refresh' | 'other';
  opensIn: 'frame' | 'new-tab' | 'download';
}

/** A request that a document has sent. Each redirect is reported as another, with the same id. */
export interface NetworkRequest {
  requestId: string;
  frameId: string;
  /** `data` is `fetch` or XHR, and `code` a script or a stylesheet. */
  kind: 'document' | 'data' | 'code' | 'other';
  method: string;
  url: string;
  isSameSite?: boolean;
  isRedirect: boolean;
  /** Its frame has asked for such an address while no call observed it: `once`, or in the way of a page that polls. */
  history?: 'once' | 'polled';
}

/** Why a request got no response, or not all of one. */
export interface RequestFailure {
  isCanceled: boolean;
  /** The browser's own, such as `net::ERR_CONNECTION_REFUSED`. */
  errorText: string;
}

/** Listeners for what happens in the frames of one browser process. */
export interface PageEventListeners {
  onNavigationRequested?(navigation: RequestedNavigation): void;
  /** A frame has begun to go to another document of its history. */
  onHistoryTraversal?(frameId: string, url: string): void;
  onNavigationCommitted?(): void;
  /** `document.open()` has replaced a document without a navigation. */
  onDocumentRewritten?(frameId: string): void;
  onRequest?(request: NetworkRequest): void;
  onResponse?(requestId: string, status: number): void;
  onRequestFinished?(requestId: string): void;
  onRequestFailed?(requestId: string, failure: RequestFailure): void;
}

/** The task tracker (injected/dom/task-tracker.ts) of one document. */
export interface TaskTrackerHandle {
  /** False if the page has kept it from starting. */
  readonly started: Promise<boolean>;
  stop(): void;
}

/** Observes what a tab's documents do. One process's events and task messages arrive in the order in which they happened. */
export interface EventsDriver {
  /** A key that is the same for all frames of one browser process, which share an event loop. */
  processOf(frame: DriverFrame): unknown;
  /** Listens to all of the frame's process, until the returned function is called. */
  observe(frame: DriverFrame, listeners: PageEventListeners): () => void;
  /** Starts the task tracker in the page's own world. The page can forge its messages. */
  trackTasks(frame: DriverFrame, onMessage: (message: unknown) => void): TaskTrackerHandle;
  /** Starts the injected script's `watchMessages`, and passes its messages on until the returned function is called. */
  watchMessages(frame: DriverFrame, includesPresent: boolean, onMessage: (message: PageMessage) => void): () => void;
  /** Leaves a request out of the page's activity, where that is asked for since `since` or a later time. */
  excludeRequest(requestId: string, since: number): void;
}
