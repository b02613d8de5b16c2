// Describes, for the call log, a tool call whose request a front could not parse. Nothing here quotes the request,
// since its arguments may hold a password.
import { PagewireError } from './errors.js';

const CAUSES = {
  size: 'its request is over the size limit',
  encoding: 'its request is not UTF-8',
  syntax: 'its request is not JSON',
  number: 'a number in its request has too many digits to arrive unchanged',
  shape: 'a field of its request is missing, wrong or too large',
};

/** Why a front could not accept a request: its size, encoding, JSON syntax, an inexact number, or its fields. */
export type RefusalReason = keyof typeof CAUSES;

/** A tool call whose request was refused before it reached the hub. */
export interface RefusedCall {
  /** The tool's name or reference, where that could be read. */
  name: string | undefined;
  reason: RefusalReason;
}

/** The error that the call log records for a request that was refused for this reason. */
export function refusedCallError(reason: RefusalReason): PagewireError {
  return new PagewireError(
    reason === 'size' ? 'over_limit' : 'invalid_input',
    `The tool was not called: ${CAUSES[reason]}.`,
  );
}
