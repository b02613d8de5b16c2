import { outcomeUnknownError, type PagewireError } from '../core/errors.js';
import { isEmptyResult } from '../core/outcome.js';
import type { Outcome } from '../core/tool.js';
import { LostCallError } from './connect.js';

/** How long a disconnected tab's tools stay listed, so that a quick reconnect does not change the list. */
export const MAX_RECONNECT_MS = 2000;
/** How long a call still waits for its result once its tab navigates: after its socket has closed, or with the request held. */
export const MAX_LATE_ANSWER_MS = 1000;

/** The document that a call's frame, or one of its ancestors, has navigated to. */
export interface NextDocument {
  url: string;
  /** Only a same-origin page's JSON-LD may become the tool's result, as in the native registry. */
  isSameOrigin: boolean;
  linkedData(): Promise<unknown[] | undefined> | undefined;
}

/**
 * Builds the outcome of a call whose document navigated while it ran. A form without a result gets the next page's
 * JSON-LD.
 */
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

/**
 * A call that caused the navigation counts as completed without a result. Any other call that lost its page has an
 * unknown outcome.
 */
function outcomeOfLostCall(loss: LostCallError, next: string | undefined): Outcome {
  if (!next) throw loss;
  if (loss.hasNavigated) return { status: 'completed' };
  throw navigatedWithoutAnswerError(next);
}

/** The `outcome_unknown` error for a call whose page navigated to this URL before the tool answered. */
export function navigatedWithoutAnswerError(next: string): PagewireError {
  return outcomeUnknownError(
    `The page left before the tool answered, and went to ${next}. The tool's effect is unconfirmed`,
  );
}
