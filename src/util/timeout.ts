import pTimeout from 'p-timeout';
import { debug, formatStackFrames, isDebugging } from './debug.js';

/** Waits for `work`, but no longer than `ms`: a frozen or busy page never answers. */
export function withTimeout<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  const callSite = isDebugging('wait') ? new Error() : undefined;
  const fallback = (): undefined => {
    if (callSite) debug('wait', () => `no answer within ${ms} ms${formatStackFrames(callSite)}`);
  };
  return pTimeout(work, { milliseconds: ms, fallback });
}
