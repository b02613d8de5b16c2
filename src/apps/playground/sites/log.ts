import type { PhpError } from '../worker/php-errors.js';
import { MAX_KEPT_PHP_ERRORS } from '../worker/php-errors.js';

export interface LogSource {
  /** Such as "GET /wp-admin/". */
  request: string;
  /** A page of the site sent it, and not the agent. */
  isPages?: boolean;
}

export interface PhpLogEntry extends PhpError, LogSource {
  /** It only ever goes up. */
  number: number;
  /** In milliseconds since 1970. */
  time: number;
}

/** What PHP has logged since the site was opened. */
export class PhpLog {
  #entries: PhpLogEntry[] = [];
  /** So that a number from before a reload is below all that are given now. */
  #lastNumber = Date.now();

  add(errors: readonly PhpError[], cause: LogSource): void {
    if (!errors.length) return;
    const time = Date.now();
    const added = errors.map((error) => ({ ...error, ...cause, time, number: ++this.#lastNumber }));
    this.#entries = [...this.#entries, ...added].slice(-MAX_KEPT_PHP_ERRORS);
  }

  entries(): readonly PhpLogEntry[] {
    return this.#entries;
  }
}
