/** The values of `PagewireError.code`. */
export const ERROR_CODES = [
  'unknown_tool',
  'unknown_page',
  'invalid_input',
  'over_limit',
  'denied',
  'unavailable',
  'outcome_unknown',
  'repeated_call',
] as const;

/**
 * Why pagewire failed. After `outcome_unknown` the tool may have run, as it has after an `over_limit` about its result.
 */
export type ErrorCode = (typeof ERROR_CODES)[number];

/** A failure of pagewire itself, as opposed to one of a tool. The message names the cause and the fix. */
export class PagewireError extends Error {
  override readonly name = 'PagewireError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** The error for a call that was sent but never answered. `cause` begins its sentence. */
export function outcomeUnknownError(cause: string): PagewireError {
  return new PagewireError(
    'outcome_unknown',
    `${cause}, so the call may or may not have run. Check before repeating it.`,
  );
}

/** The error for a call of a tool that is not in the current list. */
export function unknownToolError(name: string): PagewireError {
  return new PagewireError('unknown_tool', `There is no tool "${name}" now. List the tools again.`);
}
