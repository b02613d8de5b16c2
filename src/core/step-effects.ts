// What the engine finds out about the work that steps start in a page, and how long that work is waited for.

/** How long a step waits for the requests, bodies and timers that it has started. */
export const MAX_STEP_WORK_MS = 10_000;
/** The longest timer of a step that is waited for, such as that of a debounced save. */
export const MAX_AWAITED_TIMER_MS = 1000;

/** The work that a call's steps have started, and that has not ended. */
export interface UnfinishedWork {
  /** The method and address of each request that has no response. */
  requests: string[];
  /** The same for responses whose bodies are still coming. */
  bodies: string[];
  /** The same for requests that the page has been repeating since a step. */
  polls: string[];
  /** When the latest timer that a step set is due, in milliseconds from now. */
  timerMs?: number;
  /** A step has sent a WebSocket message, of which it is not known whether a reply will come. */
  hasUsedSocket?: boolean;
}

/** An alert, a toast or a status message that has come and gone. */
export interface PassedMessage {
  text: string;
  /** Set where a frame of another origin showed it. */
  origin?: string;
}

/** What the steps of one call have done to the page so far. */
export interface StepObservations {
  /** Waits for work that the latest step has started since it returned. Resolves to whether there was any. */
  waitForWork(): Promise<boolean>;
  unfinishedWork(): UnfinishedWork;
  /** Whether all that is left of the call's time is needed for its answer, so that no work is waited for any more. */
  isOutOfTime(): boolean;
  /** The alerts, toasts and status messages that were shown during the call and are shown no more, oldest first. */
  passedMessages(): Promise<PassedMessage[]>;
}
