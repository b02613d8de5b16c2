/** How long an answer waits for a page that is still at work, and for one that says so with `waitForToolsUntil`. */
export const MAX_SETTLING_MS = 3000;
/** How long a document that is not parsed yet may make no headway, before its wait is left to the hub. */
export const MAX_STALL_MS = 5000;

/** What a document can tell of its own work. Times are those of `performance.now()`. */
export interface ActivitySignals {
  /** A promise that it gave to `waitForToolsUntil` is pending. */
  isHeld?: boolean;
  /** When elements last came or went. */
  changedAt?: number;
  /** When it last set out for another document or a download, and for which address. */
  leftAt?: number;
  leavingTo?: string;
  /** The address of what it can't go on without, as a rule a script. */
  awaits?: string;
  /** When its latest request that has not ended began, and when a request last ended. `Traffic` goes before these. */
  requestedAt?: number;
  fetchedAt?: number;
}

/** What the browser can tell of a page's requests. */
export interface NetworkActivity {
  /** A document or a script is on its way. */
  isLoading: boolean;
  /** Data or a download is. */
  isFetching: boolean;
  /** When the latest request ended, and the latest for a script that the page asked for after it was parsed. */
  fetchedAt?: number;
  scriptAt?: number;
  /** It has asked for data, and not only for scripts. */
  wantedData?: boolean;
}

/** The evidence that a page has been at work since some moment. */
export interface PageActivity extends ActivitySignals {
  /** Absent where requests can't be seen. */
  traffic?: NetworkActivity;
  /** It has given no answer for a while. */
  isSilent?: boolean;
}

/** The signs of several documents as one, without those from before `since`. */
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
