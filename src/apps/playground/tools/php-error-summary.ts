import { type PhpError, PhpErrorTally } from '../worker/php-errors.js';

/** The most distinct PHP errors that one answer names. */
export const MAX_REPORTED_PHP_ERRORS = 10;

/** The fields that PHP's errors add to a tool's result. */
export interface PhpErrorSummary {
  phpErrors?: PhpError[];
  message?: string;
}

/** Merges repeats among logged PHP errors and limits their number, for a tool's result. Empty if there are none. */
export function summarizePhpErrors(logged: readonly PhpError[] = []): PhpErrorSummary {
  if (!logged.length) return {};
  const bare = logged.map(({ level, message, file, line, count }) => ({ level, message, file, line, count }));
  const tally = new PhpErrorTally<PhpError>(MAX_REPORTED_PHP_ERRORS, bare);
  return { phpErrors: tally.list(), message: tally.isTruncated ? 'playground_read_logs has more errors.' : undefined };
}
