import { errorMessage } from '../util/error-message.js';
import { isDeeperThan, MAX_VALUE_DEPTH } from '../util/json.js';
import { toWellFormedJson } from '../util/text.js';
import { runUnlessAborted } from '../util/waiting.js';
import { PagewireError } from './errors.js';
import type { Outcome } from './tool.js';

/** The size of a tool's result: in characters, and in UTF-8 bytes when sent over MCP. Clients drop stdio at 10 MiB. */
export const MAX_RESULT_SIZE = 8_388_608;
/** The length of a note that a page sends with an outcome, and of a URL in an outcome or an answer, in characters. */
export const MAX_NOTE_LENGTH = 2048;

/** The `over_limit` error for a tool that ran, but whose result is too large or too deeply nested. */
export function resultTooLargeError(): PagewireError {
  const limits = `${MAX_RESULT_SIZE} bytes, ${MAX_VALUE_DEPTH} levels`;
  return new PagewireError(
    'over_limit',
    `The tool ran, but its result is over the limit (${limits}). Ask it for less.`,
  );
}

/** The outcome of a handler that returned `value`, converted to plain JSON. Throws if that is over the limits. */
export function completedOutcome(value: unknown): Outcome {
  let text: string | undefined;
  try {
    text =
      typeof value === 'string'
        ? value
        : JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? `${part}` : part));
  } catch (cause) {
    return { status: 'error', errorText: `The tool ran, but its result is not JSON: ${errorMessage(cause)}` };
  }
  if (text === undefined) return { status: 'completed' };
  if (text.length > MAX_RESULT_SIZE) throw resultTooLargeError();
  const output: unknown = typeof value === 'string' ? value.toWellFormed() : JSON.parse(toWellFormedJson(text));
  if (isDeeperThan(output, MAX_VALUE_DEPTH)) throw resultTooLargeError();
  return { status: 'completed', output };
}

/** The outcome of a handler that threw. */
export function errorOutcome(thrown: unknown): Outcome {
  const errorText = errorMessage(thrown).toWellFormed();
  if (errorText.length > MAX_RESULT_SIZE) throw resultTooLargeError();
  return { status: 'error', errorText };
}

/** A copy of the outcome with these notes appended to its own. */
export function withNotes<Noted extends Pick<Outcome, 'notes'>>(outcome: Noted, notes: readonly string[]): Noted {
  return { ...outcome, notes: [...(outcome.notes ?? []), ...notes] };
}

/** Whether a call completed with nothing or an empty array, as registries answer for a form that really submits. */
export function isEmptyResult({ status, output }: Outcome): boolean {
  return (
    status === 'completed' && (output === undefined || output === null || (Array.isArray(output) && !output.length))
  );
}

/** Settles as `work` does, or as canceled as soon as the signal aborts. After an abort, `work` is never begun. */
export async function runUnlessCanceled(signal: AbortSignal, work: () => Promise<Outcome>): Promise<Outcome> {
  return (await runUnlessAborted(signal, work)) ?? { status: 'canceled' };
}
