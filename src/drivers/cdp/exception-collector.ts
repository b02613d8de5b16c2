import { MAX_UNCAUGHT_EXCEPTIONS } from '../../core/page.js';
import type { CdpSession } from './connection.js';
import { formatLoggedMessage, fromExceptionDetails } from './console-text.js';

/**
 * The uncaught exceptions and unhandled rejections of a tab, with its frames, workers and pop-ups. The console forgets
 * those of a document that has gone, so this listens all along.
 */
export class ExceptionCollector {
  readonly #entries = new Set<{ text: string }>();
  /** The sessions in which `Runtime` is not enabled yet, since the tab may be the person's own. Absent after `enable`. */
  #waiting: Set<CdpSession> | undefined = new Set();

  watch(session: CdpSession): void {
    const byId = new Map<number, { text: string }>();
    session.on('Runtime.exceptionThrown', ({ exceptionDetails: details }) => {
      if (this.#entries.size >= MAX_UNCAUGHT_EXCEPTIONS) return;
      const entry = { text: formatLoggedMessage(fromExceptionDetails(details)) };
      this.#entries.add(entry);
      byId.set(details.exceptionId, entry);
    });
    // A rejection has got its handler after all.
    session.on('Runtime.exceptionRevoked', ({ exceptionId }) => {
      const entry = byId.get(exceptionId);
      if (entry) this.#entries.delete(entry);
    });
    if (this.#waiting) this.#waiting.add(session);
    else void session.sendMayFail('Runtime.enable');
  }

  enable(): void {
    for (const session of this.#waiting ?? []) void session.sendMayFail('Runtime.enable');
    this.#waiting = undefined;
  }

  texts(): string[] {
    return [...this.#entries].map(({ text }) => text);
  }
}
