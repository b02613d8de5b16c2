// The browser forgets an uncaught error after 1,000 other messages or console.clear(), and tells a debugger of it in
// time only with the Runtime domain on, which a page can detect. So the document keeps its own.
import { ConsoleBuffer, MAX_CONSOLE_TEXT } from '../../core/console-buffer.js';
import { errorMessage } from '../../util/error-message.js';
import { attempt } from '../../util/ignore.js';
import { truncate } from '../../util/text.js';

export interface UncaughtErrors {
  errors: { time: number; text: string }[];
  dropped: number;
}

const MAX_STACK_LINES = 6;
/** Taken before a page can replace it with a clock of its own. */
const { now } = Date;
/** The events are put into words only when they are asked for, since that may run a page's getters. */
const buffer = new ConsoleBuffer<{ level: 'error'; time: number; event: ErrorEvent | PromiseRejectionEvent }>();

export function recordUncaughtErrors(): void {
  const keep = (event: ErrorEvent | PromiseRejectionEvent): void => {
    if (event.isTrusted) buffer.add({ level: 'error', time: now(), event });
  };
  addEventListener('error', keep);
  addEventListener('unhandledrejection', keep);
  addEventListener('rejectionhandled', ({ promise }) =>
    buffer.removeError(({ event }) => 'promise' in event && event.promise === promise),
  );
}

/** Oldest first. One that the page has handled with `preventDefault` is in no console. */
export function uncaughtErrors(): UncaughtErrors {
  const errors = buffer
    .entries()
    .filter(({ event }) => !event.defaultPrevented)
    .map(({ time, event }) => ({ time, text: truncate(textOf(event), MAX_CONSOLE_TEXT) }));
  return { errors, dropped: buffer.dropped.errors };
}

function textOf(event: ErrorEvent | PromiseRejectionEvent): string {
  if ('promise' in event) return `Uncaught (in promise) ${stackOf(event.reason) ?? errorMessage(event.reason)}`;
  const { error, message, filename, lineno, colno } = event;
  const stack = stackOf(error);
  if (stack) return `Uncaught ${stack}`;
  return filename ? `${message} (${filename}:${lineno}:${colno})` : message;
}

function stackOf(thrown: unknown): string | undefined {
  return attempt(() => (thrown instanceof Error ? thrown.stack?.split('\n', MAX_STACK_LINES).join('\n') : undefined));
}
