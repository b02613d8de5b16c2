import { format } from 'node:util';
import type { Protocol } from 'devtools-protocol';
import type { ConsoleEntry } from '../../core/automation.js';
import { MAX_CONSOLE_TEXT } from '../../core/console-buffer.js';
import { SCRIPT_RUNNER_SOURCE_URL } from '../../core/evaluation.js';
import { TRACKER_SOURCE_URL } from '../../core/task-tracker.js';
import { truncate } from '../../util/text.js';

/** A console message before it is formatted: its values are still remote objects in the page. */
export interface LoggedMessage {
  /** The text that comes before the values. */
  lead?: string;
  values: Protocol.Runtime.RemoteObject[];
  place?: { url?: string; lineNumber?: number; columnNumber?: number };
}

const MAX_STACK_LINES = 6;
const LEVELS: Record<string, ConsoleEntry['level']> = { error: 'error', assert: 'error', warning: 'warning' };

/** While steps or a script run, pagewire's wrappers of timers and requests are on the page's stacks. */
const isPagesOwn = (stackLine: string): boolean =>
  !stackLine.includes(TRACKER_SOURCE_URL) && !stackLine.includes(SCRIPT_RUNNER_SOURCE_URL);

/** pagewire's level for CDP's level or type of a console message. */
export function toConsoleLevel(browsersLevel: string): ConsoleEntry['level'] {
  return LEVELS[browsersLevel] ?? 'log';
}

/** The message for an entry of CDP's `Log` domain. Nothing for one that says nothing of the page, such as a missing favicon. */
export function fromLogEntry(entry: Protocol.Log.LogEntry): (LoggedMessage & Omit<ConsoleEntry, 'text'>) | undefined {
  const { level, timestamp: time, text: lead, source, url, lineNumber } = entry;
  if (level === 'verbose' || (source === 'network' && url?.endsWith('/favicon.ico'))) return undefined;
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
    if (subtype === 'error') return description?.split('\n').filter(isPagesOwn).slice(0, MAX_STACK_LINES).join('\n');
    return objectTexts?.get(objectId) ?? description ?? (type === 'undefined' ? type : String(value));
  });
  const text = truncate(`${lead ?? ''} ${format(first.replace(/%[oO]/g, '%s'), ...rest)}`.trim(), MAX_CONSOLE_TEXT);
  const { url, lineNumber, columnNumber } = place ?? {};
  const position = [lineNumber, columnNumber].map((number) => (number === undefined ? '' : `:${number + 1}`)).join('');
  const address = url && isPagesOwn(url) && truncate(url, 300) + position;
  return !address || text.includes(address) ? text : `${text} (${address})`;
}
