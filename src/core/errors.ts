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

/** `outcome_unknown` means that the tool may have run; so may `over_limit`, when it is about the result. */
export type ErrorCode = (typeof ERROR_CODES)[number];

/** A failure of the bridge, as opposed to one of a tool. The message names the cause and the fix. */
export class PagewireError extends Error {
  override readonly name = 'PagewireError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function outcomeUnknownError(cause: string): PagewireError {
  return new PagewireError(
    'outcome_unknown',
    `${cause}, so the call may or may not have run. Check before repeating it.`,
  );
}

export function unknownToolError(name: string): PagewireError {
  return new PagewireError('unknown_tool', `There is no tool "${name}" now. List the tools again.`);
}
