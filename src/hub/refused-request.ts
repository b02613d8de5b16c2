// A tool call whose request a front could not read, as the call log has it. Nothing here quotes the request, since its
// arguments may hold a password.
import { PagewireError } from '../core/errors.js';

const CAUSES = {
  size: 'its request is over the size limit',
  encoding: 'its request is not UTF-8',
  syntax: 'its request is not JSON',
  number: 'a number in its request has too many digits to arrive unchanged',
  shape: 'a field of its request is missing, wrong or too large',
};

export type RefusalReason = keyof typeof CAUSES;

export interface RefusedCall {
  /** The tool's name or reference, where that could be read. */
  name: string | undefined;
  reason: RefusalReason;
}

export function refusedCallError(reason: RefusalReason): PagewireError {
  return new PagewireError(
    reason === 'size' ? 'over_limit' : 'invalid_input',
    `The tool was not called: ${CAUSES[reason]}.`,
  );
}
