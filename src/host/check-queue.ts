// Checking a value against a schema blocks the thread, for up to MAX_VALIDATION_MS. So after a slow check the thread is
// left to other work for as long again, and further slow checks wait in a queue. One process has one queue.
import pLimit from 'p-limit';
import { PagewireError } from '../core/errors.js';
import type { TimeLimitedRunner, ValidationTask } from '../schema/validate.js';
import { logIgnored } from '../util/ignore.js';
import type { JsonObject } from '../util/json.js';
import { sleep } from '../util/waiting.js';

/** How many calls may wait for their arguments to be validated against a slow schema. */
export const MAX_QUEUED_CHECKS = 100;

/** A check that takes longer is slow. An ordinary one takes under a millisecond. */
const QUICK_MS = 10;

/** The schema of each check that waits, oldest first. */
const queued: JsonObject[] = [];
const oneAtATime = pLimit(1);
let nextSlowCheckAt = 0;

/**
 * Runs a validation at once, unless it is slow and another slow one has just run. Then it is queued, and the result is
 * a promise.
 */
export function queueIfSlow<Result>(
  interrupt: TimeLimitedRunner,
  schema: JsonObject,
  signal: AbortSignal | undefined,
  check: ValidationTask<Result>,
): Result | Promise<Result> {
  if (!queued.length && performance.now() >= nextSlowCheckAt) return check(timed(interrupt));
  const quick = queued.includes(schema) ? undefined : tryQuickly(interrupt, check);
  if (quick) return quick.result;
  if (queued.length >= MAX_QUEUED_CHECKS) {
    const cause = `${MAX_QUEUED_CHECKS} calls are waiting for a schema that is slow to check, which is the limit`;
    return check(
      refusing(new PagewireError('over_limit', `The tool was not called: ${cause}. Let some finish first.`)),
    );
  }

  queued.push(schema);
  return oneAtATime(async () => {
    if (!signal?.aborted) await sleep(Math.max(0, nextSlowCheckAt - performance.now()));
    queued.shift();
    if (!signal?.aborted) return check(timed(interrupt));
    return check(refusing(new PagewireError('unavailable', 'The tool was not called: the call was canceled.')));
  });
}

function timed(interrupt: TimeLimitedRunner): TimeLimitedRunner {
  return (work, ms) => {
    const began = performance.now();
    try {
      return interrupt(work, ms);
    } finally {
      const took = performance.now() - began;
      if (took > QUICK_MS) nextSlowCheckAt = Math.max(nextSlowCheckAt, performance.now()) + took;
    }
  };
}

/** Runs a validation with a short time limit. Returns undefined if it needs more. */
function tryQuickly<Result>(
  interrupt: TimeLimitedRunner,
  check: ValidationTask<Result>,
): { result: Result } | undefined {
  let wasInterrupted = false;
  try {
    const result = check((work) => {
      try {
        return interrupt(work, QUICK_MS);
      } catch (error) {
        wasInterrupted = true;
        throw error;
      }
    });
    return wasInterrupted ? undefined : { result };
  } catch (error) {
    if (!wasInterrupted) throw error;
    logIgnored(error);
    return undefined;
  }
}

/** The check fails with this error, and so can fall back as it does on any other failure. */
function refusing(error: PagewireError): TimeLimitedRunner {
  return () => {
    throw error;
  };
}
