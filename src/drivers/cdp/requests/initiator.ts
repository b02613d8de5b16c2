// Words the code or the markup that has sent a request.
import type { Protocol } from 'devtools-protocol';
import { formatPosition } from '../../../core/source-maps.js';
import { copyPrefix } from '../../../util/text.js';

/** A library's own calls come first, so there has to be room for the app's below them. */
const MAX_CALLS = 8;
const MAX_CALL_LENGTH = 400;
/** pagewire's own wrappers of `fetch` and of timers have names in place of addresses. */
const CALL_WITH_ADDRESS = /^at .*\w:\/\//;

/** The browser gives only the innermost call unless `Runtime` is enabled, and for markup its place in the document. */
export function describeInitiator({
  stack,
  url = '',
  lineNumber,
  columnNumber,
}: Partial<Protocol.Network.Initiator> = {}): string {
  const calls = stack?.callFrames.slice(0, 2 * MAX_CALLS) ?? [{ functionName: '', url, lineNumber, columnNumber }];
  const lines = calls.map(({ functionName, url, lineNumber, columnNumber = 0 }) => {
    const place =
      lineNumber === undefined ? url : formatPosition({ url, line: lineNumber + 1, column: columnNumber + 1 });
    return `at ${functionName ? `${functionName} (${place})` : place}`;
  });
  return keepPagesCalls(lines.join('\n'));
}

/** The lines of a stack trace that are in the page's own code, within bounds. It may be empty. */
export function keepPagesCalls(stack: string): string {
  return stack
    .split('\n', 4 * MAX_CALLS)
    .map((line) => copyPrefix(line.trim(), MAX_CALL_LENGTH + 1))
    .filter((line) => CALL_WITH_ADDRESS.test(line))
    .slice(0, MAX_CALLS)
    .map((line) => (line.length > MAX_CALL_LENGTH ? `${line}…` : line))
    .join('\n');
}
