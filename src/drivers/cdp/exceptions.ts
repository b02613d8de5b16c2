import { MAX_UNCAUGHT_EXCEPTIONS } from '../../core/page.js';
import type { Session } from './cdp.js';
import { loggedException, textOf } from './console-text.js';

/**
 * The uncaught exceptions and unhandled rejections of a tab, with its frames, workers and pop-ups. The console forgets
 * those of a document that has gone, so this listens all along.
 */
export class Exceptions {
  readonly #entries = new Set<{ text: string }>();
  /** Sessions of a tab that may turn out to be the person's own. Absent once it is known to be pagewire's. */
  #waiting: Set<Session> | undefined = new Set();

  watch(session: Session): void {
    const byId = new Map<number, { text: string }>();
    session.on('Runtime.exceptionThrown', ({ exceptionDetails: details }) => {
      if (this.#entries.size >= MAX_UNCAUGHT_EXCEPTIONS) return;
      const entry = { text: textOf(loggedException(details)) };
      this.#entries.add(entry);
      byId.set(details.exceptionId, entry);
    });
    // A rejection has got its handler after all.
    session.on('Runtime.exceptionRevoked', ({ exceptionId }) => {
      const entry = byId.get(exceptionId);
      if (entry) this.#entries.delete(entry);
    });
    if (this.#waiting) this.#waiting.add(session);
    else void session.tell('Runtime.enable');
  }

  enable(): void {
    for (const session of this.#waiting ?? []) void session.tell('Runtime.enable');
    this.#waiting = undefined;
  }

  texts(): string[] {
    return [...this.#entries].map(({ text }) => text);
  }
}
