import { errorMessage } from '../util/error-message.js';
import { isDeeperThan, type JsonObject, MAX_VALUE_DEPTH } from '../util/json.js';
import { toWellFormedJson } from '../util/text.js';
import { runUnlessAborted } from '../util/waiting.js';
import { PagewireError } from './errors.js';
import type { Outcome } from './tool.js';

/** Below the 10 MiB at which MCP clients drop a stdio connection. In UTF-8 bytes where it leaves as MCP. */
export const MAX_RESULT_SIZE = 8_388_608;
/** Of one outcome: how many notes, and how long each one, or the address that it went to, may be. */
export const MAX_NOTES = 20;
/** In characters of such a note, or of the address it names. */
export const MAX_NOTE_LENGTH = 2048;

const STATUSES: readonly unknown[] = ['completed', 'error', 'canceled', 'awaiting_submission'];

export function resultTooLargeError(): PagewireError {
  const limits = `${MAX_RESULT_SIZE} bytes, ${MAX_VALUE_DEPTH} levels`;
  return new PagewireError(
    'over_limit',
    `The tool ran, but its result is over the limit (${limits}). Ask it for less.`,
  );
}

/** The outcome of a handler that returned `value`, which from here on is plain JSON within the limits. */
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

export function errorOutcome(thrown: unknown): Outcome {
  const errorText = errorMessage(thrown).toWellFormed();
  if (errorText.length > MAX_RESULT_SIZE) throw resultTooLargeError();
  return { status: 'error', errorText };
}

/** Adds to the notes that the outcome has already. */
export function withNotes<Noted extends Pick<Outcome, 'notes'>>(outcome: Noted, notes: readonly string[]): Noted {
  return { ...outcome, notes: [...(outcome.notes ?? []), ...notes] };
}

/** A registry answers for a form that is sent for real with nothing, or with an empty list. */
export function isEmptyResult({ status, output }: Outcome): boolean {
  return (
    status === 'completed' && (output === undefined || output === null || (Array.isArray(output) && !output.length))
  );
}

/** Reads an outcome that came from a page. */
export function parseOutcome(claimed: unknown): Outcome {
  const { status, output, errorText, navigatedTo, notes } = Object(claimed) as JsonObject;
  if (!STATUSES.includes(status)) return errorOutcome("The page's result can't be read.");
  let outcome: Outcome = { status: status as Outcome['status'] };
  if (status === 'error') outcome = errorOutcome(errorText);
  if (status === 'completed') outcome = completedOutcome(output);
  if (typeof navigatedTo === 'string') outcome.navigatedTo = navigatedTo.slice(0, MAX_NOTE_LENGTH);
  const texts = Array.isArray(notes) ? notes.slice(0, MAX_NOTES).filter((note) => typeof note === 'string') : [];
  if (texts.length) outcome.notes = texts.map((note) => note.slice(0, MAX_NOTE_LENGTH));
  return outcome;
}

/** Settles as `work` does, or as canceled as soon as the signal aborts. After an abort, `work` is never begun. */
export async function runUnlessCanceled(signal: AbortSignal, work: () => Promise<Outcome>): Promise<Outcome> {
  return (await runUnlessAborted(signal, work)) ?? { status: 'canceled' };
}
