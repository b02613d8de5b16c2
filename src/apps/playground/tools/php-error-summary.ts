import { type PhpError, PhpErrorTally } from '../worker/php-errors.js';

/** In of them in one answer. */
export const MAX_REPORTED_PHP_ERRORS = 10;

export interface PhpErrorSummary {
  phpErrors?: PhpError[];
  message?: string;
}

/** The part of an answer that names what PHP logged for it. It is empty where all went well. */
export function summarizePhpErrors(logged: readonly PhpError[] = []): PhpErrorSummary {
  if (!logged.length) return {};
  const bare = logged.map(({ level, message, file, line, count }) => ({ level, message, file, line, count }));
  const tally = new PhpErrorTally<PhpError>(MAX_REPORTED_PHP_ERRORS, bare);
  return { phpErrors: tally.list(), message: tally.isTruncated ? 'playground_read_logs has more errors.' : undefined };
}
