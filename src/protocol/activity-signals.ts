// The two ends have different clocks, so times travel as ages.
import type { ActivitySignals } from '../core/activity.js';
import { MAX_NOTE_LENGTH } from '../core/outcome.js';
import type { JsonObject } from '../util/json.js';

/** Turns a time into an age, and an age into a time. */
function flipTimeAndAge(value: unknown): number | undefined {
  return typeof value === 'number' ? Math.min(performance.now() - value, performance.now()) : undefined;
}

function readUrl(value: unknown): string | undefined {
  return typeof value === 'string' ? value.slice(0, MAX_NOTE_LENGTH) : undefined;
}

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
