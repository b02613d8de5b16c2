import type { ConsoleEntry } from './automation.js';

/** The length of one console entry, in characters. */
export const MAX_CONSOLE_TEXT = 1500;
/** How many errors of each kind (logged, uncaught, the browser's own) are kept per document. */
export const MAX_CONSOLE_ERRORS = 1000;
/** How many console messages other than errors are kept per document. */
export const MAX_CONSOLE_MESSAGES = 1000;

/** How many console entries were dropped to stay within the limits. */
export interface DroppedEntryCounts {
  errors: number;
  others: number;
}

/** `number` counts the entries that were added before it. */
type Numbered<Entry> = Entry & { number: number };

/**
 * Keeps a document's console entries within the limits. Errors have their own limit, so a flood of other messages never
 * drops one. When there are too many errors, the earliest are kept as well as the latest, since they tend to be the
 * cause of the rest.
 */
export class ConsoleBuffer<Entry extends Pick<ConsoleEntry, 'level'>> {
  readonly dropped: DroppedEntryCounts = { errors: 0, others: 0 };
  #errors: Numbered<Entry>[] = [];
  readonly #others: Numbered<Entry>[] = [];
  #count = 0;

  add(given: Entry): void {
    const entry = { ...given, number: this.#count++ };
    if (entry.level !== 'error') {
      if (this.#others.push(entry) <= MAX_CONSOLE_MESSAGES) return;
      this.#others.shift();
      this.dropped.others++;
    } else if (this.#errors.push(entry) > MAX_CONSOLE_ERRORS) {
      this.#errors.splice(MAX_CONSOLE_ERRORS / 2, 1);
      this.dropped.errors++;
    }
  }

  /** Removes an error that the browser has revoked, such as a rejection whose handler was added late. */
  removeError(isRevoked: (entry: Entry) => boolean): void {
    this.#errors = this.#errors.filter((entry) => !isRevoked(entry));
  }

  /** In the order in which they were added. */
  entries(): Numbered<Entry>[] {
    return [...this.#errors, ...this.#others].sort((a, b) => a.number - b.number);
  }
}

/** A console entry written by pagewire itself, which tells the reader that something is missing. */
export function consoleNotice(text: string): ConsoleEntry {
  return { level: 'notice', time: 0, text };
}

/** The notice that says how many console entries were dropped. Empty if none were. */
export function droppedEntryNotices({ errors, others }: DroppedEntryCounts): ConsoleEntry[] {
  const counts = [errors > 0 && `errors: ${errors}`, others > 0 && `messages that are no errors: ${others}`].filter(
    Boolean,
  );
  return counts.length
    ? [consoleNotice(`No longer kept, after too many others or console.clear(): ${counts.join('; ')}.`)]
    : [];
}
