// Records a document's uncaught errors in the page itself. The browser forgets one after 1,000 other messages or
// `console.clear()`, and reports it to a debugger promptly only if the Runtime domain is on, which a page can detect.

import { MAX_CALL_ERRORS, type ReportedError } from '../../core/call-errors.js';
import { ConsoleBuffer, MAX_CONSOLE_TEXT } from '../../core/console-buffer.js';
import { shortenStack } from '../../core/stack-trace.js';
import { errorMessage } from '../../util/error-message.js';
import { attempt } from '../../util/ignore.js';
import { truncate } from '../../util/text.js';
import { handlerErrors } from './handlers.js';

/** A document's uncaught errors and unhandled rejections, and how many were dropped from the full buffer. */
export interface UncaughtErrors {
  errors: { time: number; text: string }[];
  dropped: number;
}

/** Saved before the page can replace `Date.now` with a fake clock. */
const { now } = Date;
/** Holds the raw events. They are formatted only on request, because formatting may run the page's getters. */
const buffer = new ConsoleBuffer<{ level: 'error'; time: number; event: ErrorEvent | PromiseRejectionEvent }>();
/** The latest errors that `takeRecentErrors` has not given yet. */
const recent: { time: number; event?: ErrorEvent | PromiseRejectionEvent; thrown?: unknown }[] = [];

function keepRecent(error: (typeof recent)[number]): void {
  if (recent.push(error) > MAX_CALL_ERRORS) recent.shift();
}

/** Starts recording this document's uncaught errors and unhandled rejections, for `uncaughtErrors`. */
export function recordUncaughtErrors(): void {
  const keep = (event: ErrorEvent | PromiseRejectionEvent): void => {
    if (!event.isTrusted) return;
    buffer.add({ level: 'error', time: now(), event });
    keepRecent({ time: now(), event });
  };
  handlerErrors.add((thrown) => keepRecent({ time: now(), thrown }));
  addEventListener('error', keep);
  addEventListener('unhandledrejection', keep);
  addEventListener('rejectionhandled', ({ promise }) =>
    buffer.removeError(({ event }) => 'promise' in event && event.promise === promise),
  );
}

/**
 * The recorded errors, oldest first. Those handled with `preventDefault` are left out, as they are from the console.
 */
export function uncaughtErrors(): UncaughtErrors {
  const errors = buffer
    .entries()
    .filter(({ event }) => !event.defaultPrevented)
    .map(({ time, event }) => ({ time, text: truncate(textOf(event), MAX_CONSOLE_TEXT) }));
  return { errors, dropped: buffer.dropped.errors };
}

/** The latest uncaught errors, and those of tools' handlers, since this was last called. */
export function takeRecentErrors(): ReportedError[] {
  return recent
    .splice(0)
    .filter(({ event }) => !event?.defaultPrevented)
    .map(({ time, event, thrown }) => ({
      ageMs: now() - time,
      isUncaught: Boolean(event),
      text: truncate(event ? textOf(event) : (stackOf(thrown) ?? ''), MAX_CONSOLE_TEXT),
    }));
}

function textOf(event: ErrorEvent | PromiseRejectionEvent): string {
  if ('promise' in event) return `Uncaught (in promise) ${stackOf(event.reason) ?? errorMessage(event.reason)}`;
  const { error, message, filename, lineno, colno } = event;
  const stack = stackOf(error);
  if (stack) return `Uncaught ${stack}`;
  return filename ? `${message} (${filename}:${lineno}:${colno})` : message;
}

function stackOf(thrown: unknown): string | undefined {
  return attempt(() => (thrown instanceof Error && thrown.stack ? shortenStack(thrown.stack) : undefined));
}
