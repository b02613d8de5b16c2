// The two ends have different clocks, so activity timestamps are sent as ages in milliseconds.
import type { ActivitySignals } from '../core/activity.js';
import { MAX_NOTE_LENGTH } from '../core/outcome.js';
import type { JsonObject } from '../util/json.js';

/** Converts a timestamp to an age, or an age to a timestamp: the formula is the same. */
function flipTimeAndAge(value: unknown): number | undefined {
  return typeof value === 'number' ? Math.min(performance.now() - value, performance.now()) : undefined;
}

function readUrl(value: unknown): string | undefined {
  return typeof value === 'string' ? value.slice(0, MAX_NOTE_LENGTH) : undefined;
}

/** Converts a document's activity signals to the form in which they are sent, with ages instead of timestamps. */
export function serializeActivitySignals({
  changedAt,
  leftAt,
  requestedAt,
  fetchedAt,
  ...others
}: ActivitySignals): JsonObject {
  const [changed, left, requested, fetched] = [changedAt, leftAt, requestedAt, fetchedAt].map(flipTimeAndAge);
  return { ...others, changed, left, requested, fetched };
}

/** Validates the activity signals that a page sent, and converts their ages to local timestamps. */
export function parseActivitySignals({
  isHeld,
  changed,
  left,
  leavingTo,
  awaits,
  requested,
  fetched,
}: JsonObject): ActivitySignals {
  return {
    isHeld: isHeld === true,
    changedAt: flipTimeAndAge(changed),
    leftAt: flipTimeAndAge(left),
    leavingTo: readUrl(leavingTo),
    awaits: readUrl(awaits),
    requestedAt: flipTimeAndAge(requested),
    fetchedAt: flipTimeAndAge(fetched),
  };
}
