import type { ConsoleEntry } from '../../core/automation.js';
import { ConsoleBuffer } from '../../core/console-buffer.js';
import type { CdpSession } from './connection.js';
import { formatLoggedMessage, fromLogEntry } from './console-text.js';

/** How much of an entry's address is kept, which is enough to apply the site rules. */
const MAX_URL_LENGTH = 500;

/** A console entry that was recorded as it happened. */
export interface RecordedEntry extends ConsoleEntry {
  /** The address of its script or its request. These domains name no frame. */
  url?: string;
}

/** What one target has logged since its top document came. */
export class ConsoleRecord {
  /** Calls of `console.error` and failed assertions. Their time is 0 until the console is read, which gives them one. */
  readonly errors = new ConsoleBuffer<RecordedEntry>();
  /** The browser's own messages, such as failed requests. */
  readonly browserMessages = new ConsoleBuffer<RecordedEntry>();
  /** The count of all other calls of `console`. */
  otherCalls = 0;
  /** Whether recording began before the document did. */
  isFromStart = false;
}

/**
 * Records a target's errors as they happen, since the browser forgets them after 1,000 other messages or
 * `console.clear()`. It uses the `Console` and `Log` domains, which a page can't detect as it can `Runtime`.
 */
export class ConsoleRecorder {
  record = new ConsoleRecord();
  /** The source of a function that gives the `UncaughtErrors` of the document that it runs in. Neither domain has those. */
  readonly uncaughtErrorsScript: string;
  readonly #session: CdpSession;
  #isEnabled = false;

  constructor(session: CdpSession, rootId: string, uncaughtErrorsScript: string) {
    this.#session = session;
    this.uncaughtErrorsScript = uncaughtErrorsScript;
    session.onUnfiltered('Console.messageAdded', ({ message: { level, text: lead, url, line = 1, column = 1 } }) => {
      if (level !== 'error') return void this.record.otherCalls++;
      const text = formatLoggedMessage({
        lead,
        values: [],
        place: { url, lineNumber: line - 1, columnNumber: column - 1 },
      });
      this.record.errors.add(copyOf({ level, time: 0, text, url }));
    });
    session.on('Log.entryAdded', ({ entry }) => {
      const logged = fromLogEntry(entry);
      if (!logged) return;
      const { level, time } = logged;
      this.record.browserMessages.add(copyOf({ level, time, text: formatLoggedMessage(logged), url: entry.url }));
    });
    session.on('Page.frameNavigated', ({ frame, type }) => {
      if (frame.id !== rootId || !this.#isEnabled) return;
      if (type === 'BackForwardCacheRestore') this.#restart();
      else this.record = Object.assign(new ConsoleRecord(), { isFromStart: true });
    });
  }

  /** Begins with what the browser still has. Resolves once all that was logged before this call is recorded. */
  async enable(): Promise<void> {
    this.#isEnabled = true;
    await Promise.all([this.#session.sendMayFail('Console.enable'), this.#session.sendMayFail('Log.enable')]);
  }

  /** A document from the back/forward cache brings its earlier messages, which enabling replays. */
  #restart(): void {
    void this.#session.sendMayFail('Console.disable');
    void this.#session.sendMayFail('Log.disable', undefined, () => {
      this.record = new ConsoleRecord();
    });
    void this.enable();
  }
}

/** A slice would keep all of a long message or address in memory. */
function copyOf({ url, ...entry }: RecordedEntry): RecordedEntry {
  return structuredClone({ ...entry, url: url?.slice(0, MAX_URL_LENGTH) });
}
