// The two ends have different clocks, so times travel as ages.
import type { Signs } from '../core/activity.js';
import { MAX_NOTE_LENGTH } from '../core/outcome.js';
import type { JsonObject } from '../core/tool.js';

/** Turns a time into an age, and an age into a time. */
function reckonedBack(value: unknown): number | undefined {
  return typeof value === 'number' ? Math.min(performance.now() - value, performance.now()) : undefined;
}

function readAddress(value: unknown): string | undefined {
  return typeof value === 'string' ? value.slice(0, MAX_NOTE_LENGTH) : undefined;
}

export function writeSigns({ changedAt, leftAt, requestedAt, fetchedAt, ...others }: Signs): JsonObject {
  const [changed, left, requested, fetched] = [changedAt, leftAt, requestedAt, fetchedAt].map(reckonedBack);
  return { ...others, changed, left, requested, fetched };
}

export function readSigns({ isHeld, changed, left, leavingTo, awaits, requested, fetched }: JsonObject): Signs {
  return {
    isHeld: isHeld === true,
    changedAt: reckonedBack(changed),
    leftAt: reckonedBack(left),
    leavingTo: readAddress(leavingTo),
    awaits: readAddress(awaits),
    requestedAt: reckonedBack(requested),
    fetchedAt: reckonedBack(fetched),
  };
}
