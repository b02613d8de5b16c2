import { outcomeUnknownError, type PagewireError } from '../core/errors.js';
import { isEmptyResult } from '../core/outcome.js';
import type { Outcome } from '../core/tool.js';
import { LostCallError } from './connect.js';

/** How long the tools of a tab whose connection broke stay listed, so that a quick return changes nothing. */
export const MAX_RECONNECT_MS = 2000;
/** How long a call waits for its answer after its tab has closed the socket to navigate. */
export const MAX_LATE_ANSWER_MS = 1000;

/** The document that a call's frame, or one above it, has come to. */
export interface NextDocument {
  url: string;
  /** As in the browser's registry, another origin's page is not the tool's to answer with. */
  isSameOrigin: boolean;
  linkedData(): Promise<unknown[] | undefined> | undefined;
}

/** The outcome of a call during which its document was sent away. */
export async function outcomeAfterNavigation(
  answer: Outcome | LostCallError,
  isForm: boolean,
  next: NextDocument | undefined,
): Promise<Outcome> {
  const outcome = answer instanceof LostCallError ? outcomeOfLostCall(answer, next?.url) : answer;
  if (!next) return outcome;
  const isUnanswered = answer instanceof LostCallError || (isForm && isEmptyResult(outcome));
  const data = isUnanswered && next.isSameOrigin && (await next.linkedData());
  return { ...outcome, ...(isUnanswered && { output: data || undefined }), navigatedTo: next.url };
}

/** A tool whose work is to navigate need not answer. Any other call that loses its page has shown nothing. */
function outcomeOfLostCall(loss: LostCallError, next: string | undefined): Outcome {
  if (!next) throw loss;
  if (loss.hasNavigated) return { status: 'completed' };
  throw navigatedWithoutAnswerError(next);
}

export function navigatedWithoutAnswerError(next: string): PagewireError {
  return outcomeUnknownError(
    `The page left before the tool answered, and went to ${next}. The tool's effect is unconfirmed`,
  );
}
