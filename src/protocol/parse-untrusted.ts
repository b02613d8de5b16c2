// Validates the outcomes and faults that the far end of a connection sends, which may be a hostile page.
import { MAX_FAULTS_PER_LIST } from '../core/faults.js';
import { completedOutcome, errorOutcome, MAX_NOTE_LENGTH } from '../core/outcome.js';
import { FAULT_KINDS, MAX_NAME_LENGTH, type Outcome, type ToolListFault } from '../core/tool.js';
import { errorMessage } from '../util/error-message.js';
import type { JsonObject } from '../util/json.js';

/** How many notes are kept of an outcome that a page sends. */
export const MAX_NOTES = 20;

const MAX_FAULT_TEXT = 600;
const STATUSES: readonly unknown[] = ['completed', 'error', 'canceled', 'awaiting_submission'];

/** Validates an untrusted outcome that came from a page, and cuts it to the limits. */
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

/** Makes well-formed faults of bounded size from the untrusted ones that a page reports. */
export function parseFaults(reported: unknown): ToolListFault[] {
  return (Array.isArray(reported) ? reported.slice(0, MAX_FAULTS_PER_LIST) : []).map((claimed) => {
    const { kind, tool, text } = Object(claimed) as JsonObject;
    return {
      kind: FAULT_KINDS.find((known) => known === kind) ?? 'left-out',
      tool: typeof tool === 'string' ? tool.slice(0, MAX_NAME_LENGTH) : undefined,
      text: errorMessage(text).slice(0, MAX_FAULT_TEXT),
    };
  });
}
