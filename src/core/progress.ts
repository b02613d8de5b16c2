// How far a call has got, which is what its caller is told if time runs out.
import { outcomeUnknown, PagewireError } from './errors.js';
import type { CallProgress, Leave } from './tool.js';

/** Of one client: the ended calls whose answers it may not have seen, and how much of each answer is kept. */
export const MAX_ABANDONED_CALLS = 100;

/** Runs a wait that comes before a call is sent. `waitsFor` follows the words "waited for". */
export async function whileQueued<Value>(leave: Leave, waitsFor: string, wait: () => Promise<Value>): Promise<Value> {
  leave.setProgress?.({ waitsFor });
  return wait().finally(() => leave.setProgress?.(undefined));
}

export function timeoutError(timeoutMs: number, progress: CallProgress | undefined): PagewireError {
  const limit = `time limit of ${timeoutMs / 1000} s`;
  if (!progress) return outcomeUnknown(`The tool gave no answer within the ${limit}`);
  const code = 'waitsFor' in progress ? 'unavailable' : 'outcome_unknown';
  return new PagewireError(code, `The ${limit} was reached ${describeProgress(progress)}`);
}

/** Words that follow "The call was canceled". */
export function describeProgress(progress: CallProgress): string {
  return 'waitsFor' in progress ? `while the call waited for ${progress.waitsFor}, so it did not run.` : progress.stage;
}
