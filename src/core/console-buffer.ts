import type { ConsoleEntry } from './automation.js';

/** Of one entry. */
export const MAX_CONSOLE_TEXT = 1500;
/** Of one document: the errors that are kept of each kind (logged, uncaught, the browser's own), and its other messages. */
export const MAX_CONSOLE_ERRORS = 1000;
/** In console messages that are no errors. */
export const MAX_CONSOLE_MESSAGES = 1000;

/** How many entries are no longer kept. */
export interface DroppedEntryCounts {
  errors: number;
  others: number;
}

/** `number` counts the entries that were added before it. */
type Numbered<Entry> = Entry & { number: number };

/**
 * Keeps a console's entries within the limits. Errors have room of their own, so that no flood of other messages drops
 * one. Of too many errors, the first half stays beside the latest, since the first tend to be the cause of the rest.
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

  /** For one that has turned out to be none, as a rejection does that gets its handler late. */
  removeError(isRevoked: (entry: Entry) => boolean): void {
    this.#errors = this.#errors.filter((entry) => !isRevoked(entry));
  }

  /** In the order in which they were added. */
  entries(): Numbered<Entry>[] {
    return [...this.#errors, ...this.#others].sort((a, b) => a.number - b.number);
  }
}

export function consoleNotice(text: string): ConsoleEntry {
  return { level: 'notice', time: 0, text };
}

/** Empty where nothing was dropped. */
export function droppedEntryNotices({ errors, others }: DroppedEntryCounts): ConsoleEntry[] {
  const counts = [errors > 0 && `errors: ${errors}`, others > 0 && `messages that are no errors: ${others}`].filter(
    Boolean,
  );
  return counts.length
    ? [consoleNotice(`No longer kept, after too many others or console.clear(): ${counts.join('; ')}.`)]
    : [];
}
