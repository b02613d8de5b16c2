// Chooses the calls of an error's stack trace that an answer shows.
import { SCRIPT_RUNNER_SOURCE_URL } from './evaluation.js';
import { TRACKER_SOURCE_URL } from './task-tracker.js';

const MAX_LINES = 6;

const isCall = (line: string): boolean => /^ {4}at /.test(line);
const isInLibrary = (line: string): boolean => isCall(line) && /\bnode_modules\//.test(line);

/** While steps or a script run, pagewire's wrappers of timers and requests are on the page's stacks. */
export function isPagesOwn(stackLine: string): boolean {
  return !stackLine.includes(TRACKER_SOURCE_URL) && !stackLine.includes(SCRIPT_RUNNER_SOURCE_URL);
}

/** The lines without the calls in libraries, if the application has any of its own. The call that threw always stays. */
export function withoutLibraryCalls(lines: string[]): string[] {
  const first = lines.findIndex(isCall);
  const hasOwn = lines.some((line) => isCall(line) && /:\d+:\d+\)?$/.test(line) && !isInLibrary(line));
  return lines.filter((line, index) => !hasOwn || index === first || !isInLibrary(line));
}

/** An error's message and the first of the calls that matter. */
export function shortenStack(stack: string): string {
  return withoutLibraryCalls(stack.split('\n').filter(isPagesOwn)).slice(0, MAX_LINES).join('\n');
}
