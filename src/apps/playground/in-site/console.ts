// Records a document's console from inside the document, because the person's own browser has no debugger to ask.
import type { ConsoleEntry } from '../../../core/automation.js';
import { ConsoleBuffer, droppedEntryNotices, MAX_CONSOLE_TEXT } from '../../../core/console-buffer.js';
import { describe } from '../../../injected/entries/logged-values.js';
import { truncate } from '../../../util/text.js';

const LEVELS = { log: 'log', info: 'log', debug: 'log', warn: 'warning', error: 'error' } as const;
const MAX_ARGUMENTS = 20;
const MAX_STACK_LINES = 6;

/**
 * Starts recording console calls, uncaught errors and failed loads. Returns a function that gives the entries so far.
 */
export function recordConsole(): () => ConsoleEntry[] {
  const buffer = new ConsoleBuffer<ConsoleEntry>();
  function record(level: ConsoleEntry['level'], text: string): void {
    buffer.add({ level, time: Date.now(), text: truncate(text, MAX_CONSOLE_TEXT) });
  }

  for (const [name, level] of Object.entries(LEVELS) as [keyof typeof LEVELS, ConsoleEntry['level']][]) {
    const original = console[name];
    console[name] = (...values) => {
      record(level, formatConsoleArguments(values.slice(0, MAX_ARGUMENTS)));
      original(...values);
    };
  }
  addEventListener(
    'error',
    (event: Event) => {
      if (event instanceof ErrorEvent) {
        const { error, message, filename, lineno, colno } = event;
        const [text, place] = [error ? `Uncaught ${describeValue(error)}` : message, `${filename}:${lineno}:${colno}`];
        record('error', text.includes(place) || !filename ? text : `${text} (${place})`);
        return;
      }
      // A resource failed to load. The site's own resources are left to the observer below, which knows their status.
      const { currentSrc, src, href } = event.target as Partial<HTMLImageElement & HTMLLinkElement>;
      const url = currentSrc || src || href;
      if (url && !url.startsWith(`${origin}/`)) record('error', `Failed to load ${url}`);
    },
    true,
  );
  addEventListener('unhandledrejection', ({ reason }) =>
    record('error', `Uncaught (in promise) ${describeValue(reason)}`),
  );
  const observer = new PerformanceObserver((list) => {
    for (const { name, responseStatus } of list.getEntries() as PerformanceResourceTiming[])
      if (responseStatus >= 400) record('error', `The server answered ${responseStatus} to ${name}`);
  });
  observer.observe({ entryTypes: ['resource'] });
  return () => [...droppedEntryNotices(buffer.dropped), ...buffer.entries()];
}

/** Joins a console call's arguments, and fills in format specifiers such as `%s`. */
function formatConsoleArguments([first, ...rest]: unknown[]): string {
  const fill = (code: string): string => {
    if (!rest.length) return code;
    const value = rest.shift();
    return code === '%c' ? '' : describeValue(value);
  };
  const lead = typeof first === 'string' ? first.replace(/%[sdifoOc]/g, fill) : describeValue(first);
  return [lead, ...rest.map(describeValue)].join(' ');
}

function describeValue(value: unknown): string {
  if (typeof value === 'string') return value;
  if (!(value instanceof Error)) return describe([value])[0] ?? '(unreadable)';
  // Only some browsers begin a stack with the message.
  const stack = value.stack?.startsWith(`${value}`) ? value.stack : `${value}\n${value.stack ?? ''}`;
  return stack.split('\n').slice(0, MAX_STACK_LINES).join('\n').trim();
}
