import type { PhpError } from '../worker/php-errors.js';
import { MAX_KEPT_PHP_ERRORS } from '../worker/php-errors.js';

/** The request or script during which PHP logged something. */
export interface LogSource {
  /** Such as "GET /wp-admin/". */
  request: string;
  /** A page of the site sent it, and not the agent. */
  isPages?: boolean;
}

/** One entry of a site's PHP log, with its source and time. */
export interface PhpLogEntry extends PhpError, LogSource {
  /** A sequence number, which only ever goes up. */
  number: number;
  /** In milliseconds since 1970. */
  time: number;
}

/** What PHP has logged since the site was opened. */
export class PhpLog {
  #entries: PhpLogEntry[] = [];
  /** It starts at the current time, so that numbers after a reload are above all those from before it. */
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
