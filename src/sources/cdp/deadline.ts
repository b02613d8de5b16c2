import pTimeout from 'p-timeout';

/** Waits for `work`, but no longer than `ms`: a frozen or busy page never answers. */
export function atMost<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  return pTimeout(work, { milliseconds: ms, message: false });
}
