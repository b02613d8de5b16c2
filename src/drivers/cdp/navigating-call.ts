import { PagewireError } from '../../core/errors.js';
import { isEmptyResult } from '../../core/outcome.js';
import type { Progress } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import { MAX_LATE_ANSWER_MS } from '../../protocol/navigated-call.js';
import type { PendingNavigations } from './pending-navigations.js';

export interface ToolPlace {
  navigations: PendingNavigations;
  /** Whether this is the tool's frame, or one above it. */
  holdsTool(frameId: string): boolean;
}

/**
 * Ends a tool's call when a navigation of its frame, or of one above it, is stopped. A tool whose work is to navigate
 * gives no result, and would wait for ever in the page that has stayed.
 */
export async function callUntilNavigationTimeout(
  { navigations, holdsTool }: ToolPlace,
  progress: Progress,
  call: (progress: Progress) => Promise<Outcome>,
): Promise<Outcome> {
  const { signal } = progress;
  const ended = new AbortController();
  const end = (): void => ended.abort(signal.reason);
  let timeout: PagewireError | undefined;
  let timer: NodeJS.Timeout | undefined;
  const stopListening = navigations.onTimeout(({ frameId, error }) => {
    if (!holdsTool(frameId)) return;
    timeout = error;
    // A result may have been held up behind the navigation.
    timer ??= setTimeout(end, MAX_LATE_ANSWER_MS);
  });
  signal.addEventListener('abort', end);
  if (signal.aborted) end();
  try {
    const outcome = await call({ ...progress, signal: ended.signal });
    if (!timeout || signal.aborted || !(outcome.status === 'canceled' || isEmptyResult(outcome))) return outcome;
    navigations.takeTimeout();
    progress.notes.unshift(...(outcome.notes ?? []));
    const cause = 'The page began to leave, and the tool gave no result, so its effect is unconfirmed';
    throw new PagewireError('outcome_unknown', `${cause}. ${timeout.message}`);
  } finally {
    clearTimeout(timer);
    stopListening();
    signal.removeEventListener('abort', end);
  }
}
