import { type PhpError, Tally } from '../worker/php-errors.js';

/** In of them in one answer. */
export const MAX_TOLD_PHP_ERRORS = 10;

export interface ToldErrors {
  phpErrors?: PhpError[];
  message?: string;
}

/** The part of an answer that names what PHP logged for it. It is empty where all went well. */
export function toldErrors(logged: readonly PhpError[] = []): ToldErrors {
  if (!logged.length) return {};
  const bare = logged.map(({ level, message, file, line, count }) => ({ level, message, file, line, count }));
  const tally = new Tally<PhpError>(MAX_TOLD_PHP_ERRORS, bare);
  return { phpErrors: tally.list(), message: tally.isCut ? 'playground_read_logs has more errors.' : undefined };
}
