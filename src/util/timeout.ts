import pTimeout from 'p-timeout';
import { debug, formatStackFrames, isDebugging } from './debug.js';

/** Resolves as `work` does, or to undefined after `ms`. A frozen or busy page would never answer. */
export function withTimeout<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  const callSite = isDebugging('wait') ? new Error() : undefined;
  const fallback = (): undefined => {
    if (callSite) debug('wait', () => `no answer within ${ms} ms${formatStackFrames(callSite)}`);
  };
  return pTimeout(work, { milliseconds: ms, fallback });
}
