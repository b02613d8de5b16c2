import { format } from 'node:util';
import type { Protocol } from 'devtools-protocol';
import type { ConsoleEntry } from '../../core/automation.js';
import { MAX_CONSOLE_TEXT } from '../../core/console-buffer.js';
import { isPagesOwn, shortenStack } from '../../core/stack-trace.js';
import { truncate } from '../../util/text.js';

/** A console message before it is formatted: its values are still remote objects in the page. */
export interface LoggedMessage {
  /** The text that comes before the values. */
  lead?: string;
  values: Protocol.Runtime.RemoteObject[];
  place?: { url?: string; lineNumber?: number; columnNumber?: number };
}

/** The browser logs this at each of pagewire's own scripts and listeners in such a frame, and does not say whose it was. */
const BLOCKED_IN_SANDBOX = /^Blocked script execution in '.*' because the document's frame is sandboxed/s;
const SANDBOX_REMARK = "pagewire's own work in such a frame causes this too, so it need not be a fault of the page.";
const LEVELS: Record<string, ConsoleEntry['level']> = { error: 'error', assert: 'error', warning: 'warning' };

/** pagewire's level for CDP's level or type of a console message. */
export function toConsoleLevel(browsersLevel: string): ConsoleEntry['level'] {
  return LEVELS[browsersLevel] ?? 'log';
}

/** The message for an entry of CDP's `Log` domain. Nothing for one that says nothing of the page, such as a missing favicon. */
export function fromLogEntry(entry: Protocol.Log.LogEntry): (LoggedMessage & Omit<ConsoleEntry, 'text'>) | undefined {
  const { level, timestamp: time, text: lead, source, url, lineNumber } = entry;
  if (level === 'verbose' || (source === 'network' && url?.endsWith('/favicon.ico'))) return undefined;
  if (BLOCKED_IN_SANDBOX.test(lead))
    return { level: 'warning', time, lead: `${lead} ${SANDBOX_REMARK}`, values: [], place: { url, lineNumber } };
  return { level: toConsoleLevel(level), time, lead, values: [], place: { url, lineNumber } };
}

/** The console message for an uncaught exception. */
export function fromExceptionDetails(details: Protocol.Runtime.ExceptionDetails): LoggedMessage {
  return { lead: details.text, values: details.exception ? [details.exception] : [], place: details };
}

/** A console message as text, with its source position. `objectTexts` has the text for logged objects, by their ids. */
export function formatLoggedMessage(
  { lead, values, place }: LoggedMessage,
  objectTexts?: Map<unknown, string | undefined>,
): string {
  const [first = '', ...rest] = values.map(({ objectId, subtype, description, value, type }) => {
    if (subtype === 'error') return description && shortenStack(description);
    return objectTexts?.get(objectId) ?? description ?? (type === 'undefined' ? type : String(value));
  });
  const text = truncate(`${lead ?? ''} ${format(first.replace(/%[oO]/g, '%s'), ...rest)}`.trim(), MAX_CONSOLE_TEXT);
  const { url, lineNumber, columnNumber } = place ?? {};
  const position = [lineNumber, columnNumber].map((number) => (number === undefined ? '' : `:${number + 1}`)).join('');
  const address = url && isPagesOwn(url) && truncate(url, 300) + position;
  return !address || text.includes(address) ? text : `${text} (${address})`;
}
