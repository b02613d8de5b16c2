// Parses, formats and counts the entries of PHP's error log.
import { MAX_LOGGED_TEXT } from '../../../util/json.js';
import { truncate } from '../../../util/text.js';

/** The most entries of PHP's log that a site keeps, and that one job reports. */
export const MAX_KEPT_PHP_ERRORS = 2000;

/** One parsed entry of PHP's error log. */
export interface PhpError {
  /** PHP's own word, such as "Warning" or "Fatal error". What code wrote with error_log() has "Log". */
  level: string;
  message: string;
  file?: string;
  line?: number;
  /** How often it was logged. Absent for once. */
  count?: number;
}

/** The timestamp with which PHP begins each entry of its log. */
export const PHP_LOG_DATE = /^\[\d\d-\w{3}-\d{4} [\d:]{8} [^\]]+\] /;
const LEVEL = /^PHP ([A-Z][a-z]{1,20}(?: [a-z]{1,20}){0,3}): {2}/;
/** A file's path is truncated too, since code may log anything that looks like one. */
const MAX_PATH_LENGTH = 500;
const PLACE = ' in /';

/** Parses one entry of the log, which may have several lines. */
export function parsePhpError(entry: string): PhpError {
  const text = entry.replace(PHP_LOG_DATE, '').trimEnd();
  const [lead = '', level = 'Log'] = LEVEL.exec(text) ?? [];
  const [ending, line] = (lead && / on line (\d+)$/.exec(text)) || [];
  const placeAt = text.lastIndexOf(PLACE);
  if (!ending || placeAt < 0) return { level, message: truncate(text.slice(lead.length), MAX_LOGGED_TEXT) };
  const file = text.slice(placeAt + PLACE.length - 1, -ending.length);
  // An uncaught exception names its file and line twice.
  const message = text
    .slice(lead.length, placeAt)
    .replace(` in ${file}:${line}\nStack trace:`, '\nStack trace:')
    .replace(/\n {2}thrown$/, '');
  return {
    level,
    message: truncate(message, MAX_LOGGED_TEXT),
    file: truncate(file, MAX_PATH_LENGTH),
    line: Number(line),
  };
}

export function isFatalPhpError({ level }: PhpError): boolean {
  return / error$/.test(level);
}

/** Words an entry much as PHP does, with its count and any stack trace. */
export function formatPhpError({ level, message, file, line, count }: PhpError): string {
  const [first, ...trace] = message.split('\n');
  const place = file ? ` in ${file} on line ${line}` : '';
  return [`PHP ${level}: ${first}${place}${count ? ` (${count} times)` : ''}`, ...trace].join('\n');
}

function keyOf({ level, message, file, line }: PhpError): string {
  return JSON.stringify([level, message, file, line]);
}

/** Collects PHP errors and counts repeats. When it is full, a new error evicts the oldest that is not fatal. */
export class PhpErrorTally<Entry extends PhpError> {
  readonly #entries = new Map<string, Entry>();
  readonly #capacity: number;
  /** Whether any error was evicted. */
  isTruncated = false;

  constructor(capacity: number, entries: readonly Entry[] = []) {
    this.#capacity = capacity;
    for (const entry of entries) this.add(entry);
  }

  get size(): number {
    return this.#entries.size;
  }

  has(entry: Entry): boolean {
    return this.#entries.has(keyOf(entry));
  }

  add(entry: Entry): void {
    const key = keyOf(entry);
    const earlier = this.#entries.get(key);
    this.#entries.set(key, earlier ? { ...entry, count: (earlier.count ?? 1) + (entry.count ?? 1) } : entry);
    if (this.#entries.size <= this.#capacity) return;
    const all = [...this.#entries];
    const [oldest] = all.find(([, each]) => !isFatalPhpError(each)) ?? all[0] ?? [];
    this.#entries.delete(oldest as string);
    this.isTruncated = true;
  }

  list(): Entry[] {
    return [...this.#entries.values()];
  }
}
