// The two ends have different clocks, so times travel as ages.
import type { Signs } from '../core/activity.js';
import { MAX_NOTE_LENGTH } from '../core/limits.js';
import type { JsonObject } from '../core/tool.js';

/** Turns a time into an age, and an age into a time. */
function reckonedBack(value: unknown): number | undefined {
  return typeof value === 'number' ? Math.min(performance.now() - value, performance.now()) : undefined;
}

export function writeSigns({ isHeld, changedAt, leftAt, leavingTo }: Signs): JsonObject {
  return { isHeld, changed: reckonedBack(changedAt), left: reckonedBack(leftAt), leavingTo };
}

export function readSigns({ isHeld, changed, left, leavingTo }: JsonObject): Signs {
  return {
    isHeld: isHeld === true,
    changedAt: reckonedBack(changed),
    leftAt: reckonedBack(left),
    leavingTo: typeof leavingTo === 'string' ? leavingTo.slice(0, MAX_NOTE_LENGTH) : undefined,
  };
}
