/** How long an answer waits for a page that is still loading, fetching or rendering after a call. */
export const MAX_SETTLING_MS = 3000;
/** How long a source waits for an unparsed document of which nothing more arrives. Then the hub's own wait takes over. */
export const MAX_STALL_MS = 5000;
/**
 * How long any source waits for a page's `load` event: in all, and once the document is parsed. The second is short,
 * because one slow image or advertisement must not hold up a page that is already usable.
 */
export const LOAD_TIMEOUTS_MS = { total: 30_000, afterParsing: 3000 };

/** What a document reports of its own activity, to show whether it is still busy. Times are those of `performance.now()`. */
export interface ActivitySignals {
  /** A promise that it gave to `waitForToolsUntil` is pending. */
  isHeld?: boolean;
  /** When elements were last added or removed. */
  changedAt?: number;
  /** When it last began to navigate to another document or a download, and to which URL. */
  leftAt?: number;
  leavingTo?: string;
  /** The URL of the resource that blocks its loading, usually a script. */
  awaits?: string;
  /** When its latest request that has not ended began, and when a request last ended. `NetworkActivity` takes precedence. */
  requestedAt?: number;
  fetchedAt?: number;
}

/** A summary of a page's recent requests, as the browser reports them. */
export interface NetworkActivity {
  /** A document or a script is on its way. */
  isLoading: boolean;
  /** The response to a `fetch` or an XHR, or a download, is on its way. */
  isFetching: boolean;
  /** When the latest request ended, and the latest for a script that the page asked for after it was parsed. */
  fetchedAt?: number;
  scriptAt?: number;
  /** It has asked for data, and not only for scripts. */
  wantedData?: boolean;
}

/** All evidence that a page has been busy since some moment. The hub decides from it how long to wait for the page. */
export interface PageActivity extends ActivitySignals {
  /** Absent where requests can't be seen. */
  traffic?: NetworkActivity;
  /** The page has not answered the browser for a while, because a script keeps it busy. */
  isSilent?: boolean;
}

/** Merges the signals of several documents into the latest of each kind, and leaves out those from before `since`. */
export function mergeSignalsSince(since: number, all: readonly ActivitySignals[]): ActivitySignals {
  const merged: ActivitySignals = {};
  for (const { isHeld, leftAt = -1, leavingTo, awaits, ...times } of all) {
    if (awaits) merged.awaits ??= awaits;
    if (isHeld) merged.isHeld = true;
    for (const key of ['changedAt', 'requestedAt', 'fetchedAt'] as const)
      if ((times[key] ?? -1) >= (merged[key] ?? since)) merged[key] = times[key];
    if (leftAt >= (merged.leftAt ?? since)) Object.assign(merged, { leftAt, leavingTo });
  }
  return merged;
}
