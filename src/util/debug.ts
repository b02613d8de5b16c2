// The debug log. A line never has a message's content, arguments or a result, since any of those may hold a secret.

/**
 * `cdp`, `wire` and `mcp` are protocol traffic. `ignored` has the errors that were caught and not passed on, and
 * `listener` those that one of pagewire's own listeners threw, which are always bugs.
 */
export type DebugSection = 'cdp' | 'wire' | 'mcp' | 'call' | 'wait' | 'ignored' | 'listener';

/** Returns the function that writes a line of this section, or undefined while the section is off. */
export type DebugOutput = (section: DebugSection) => ((line: string) => void) | undefined;

/** In a browser, the global `PAGEWIRE_DEBUG` does what `NODE_DEBUG` does in Node. */
const toConsole: DebugOutput = (section) => {
  const wanted = (globalThis as { PAGEWIRE_DEBUG?: unknown }).PAGEWIRE_DEBUG;
  const name = `pagewire:${section}`;
  if (typeof wanted !== 'string') return undefined;
  const isOn = wanted
    .split(',')
    .some((each) => (each.endsWith('*') ? name.startsWith(each.slice(0, -1)) : each === name));
  return isOn ? (line) => console.debug(name, line) : undefined;
};

let output = toConsole;

/** Redirects the debug log. The default is the browser's console. */
export function setDebugOutput(given: DebugOutput): void {
  output = given;
}

/** Whether this section of the debug log is on. */
export function isDebugging(section: DebugSection): boolean {
  return Boolean(output(section));
}

/** Writes a line to the debug log. `describe` runs only while the section is on. */
export function debug(section: DebugSection, describe: () => string): void {
  output(section)?.(describe());
}

/** Formats an error for the debug log, without what may be secret: quoted text, and all of a URL but its origin. */
export function describeErrorForLog(error: unknown): string {
  if (!(error instanceof Error)) return `a thrown ${typeof error}`;
  // A parser quotes its input in too many ways to find them all.
  const message = error.name === 'SyntaxError' ? '' : `${error.message}`;
  const masked = message
    .replace(/".*|Received .*/s, '…')
    .replace(/(\w+:\/\/)(?:[^\s/]*@)?([^\s/?#]*)\S*/g, '$1$2')
    .slice(0, 300);
  return `${error.name}: ${masked}${formatStackFrames(error)}`;
}

/** The top four frames of an error's stack, after skipping `skipped`, without the message. */
export function formatStackFrames({ stack = '', message }: Error, skipped = 0): string {
  const frames = stack.slice(Math.max(stack.indexOf(message), 0) + message.length).match(/^ +at .*|^.*@.*:\d+$/gm);
  return (frames ?? [])
    .slice(skipped, skipped + 4)
    .map((frame) => `\n  ${frame.trim().replace(/[?#][^\s:]*/, '')}`)
    .join('');
}
