// The only ways to drop an error. Each writes it to the debug log, with the place that dropped it.
import { debug, describeErrorForLog, formatStackFrames, isDebugging } from './debug.js';

/** Captures the stack of the code that drops an error, which is two frames up. Only while that is being logged. */
function captureCallSite(): Error | undefined {
  return isDebugging('ignored') ? new Error() : undefined;
}

/** Writes a caught error to the debug log, for a `catch` block that then carries on. */
export function logIgnored(error: unknown, callSite: Error | undefined = captureCallSite()): void {
  try {
    if (callSite) debug('ignored', () => `${describeErrorForLog(error)}\n ignored${formatStackFrames(callSite, 2)}`);
  } catch (_unreadable) {
    // A page can throw an object whose every property throws.
  }
}

/** A handler for `.catch()` that logs the error and returns `fallback`. */
export function ignore(): (error: unknown) => undefined;
export function ignore<const Fallback>(fallback: Fallback): (error: unknown) => Fallback;
export function ignore(fallback?: unknown): (error: unknown) => unknown {
  // By the time that a promise rejects, the stack no longer says who was waiting for it.
  const callSite = captureCallSite();
  return (error) => {
    logIgnored(error, callSite);
    return fallback;
  };
}

/** Returns the result of `work`. If it throws, logs the error and returns undefined. */
export function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    logIgnored(error);
    return undefined;
  }
}

/** Waits for all the promises, and logs those that reject. */
export async function allIgnoringErrors(work: Iterable<unknown>): Promise<void> {
  await Promise.all([...work].map((each) => Promise.resolve(each).catch(ignore())));
}
