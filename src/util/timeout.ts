import pTimeout from 'p-timeout';
import { debug, framesOf, isDebugging } from './debug.js';

/** Waits for `work`, but no longer than `ms`: a frozen or busy page never answers. */
export function atMost<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  const place = isDebugging('wait') ? new Error() : undefined;
  const fallback = (): undefined => {
    if (place) debug('wait', () => `no answer within ${ms} ms${framesOf(place)}`);
  };
  return pTimeout(work, { milliseconds: ms, fallback });
}
