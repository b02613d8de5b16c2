// Words how an agent's script has ended.
import { MAX_SCRIPT_RESULT_ELEMENTS, MAX_SCRIPT_RESULT_LENGTH, type ScriptEnd } from '../../core/evaluation.js';

const FUNCTION_WITH_PARAMETER = /^(async\s*)?(function\s*\w*\s*\(\s*\w|\(?\s*(?!async\b)\w+\s*\)?\s*=>)/;
const CUT = `The value is cut off after about ${MAX_SCRIPT_RESULT_LENGTH} characters. Return a smaller part of it.`;
const EFFECTS_STAY = 'What it had done by then stays done.';
const TIMED_OUT = {
  'was-busy': `The script was still running at the time limit, and was ended. ${EFFECTS_STAY}`,
  'was-waiting': `The script was still waiting for a promise at the time limit, and was ended. ${EFFECTS_STAY}`,
};

/** The start of the answer to a script. */
export function describeScriptEnd(end: ScriptEnd, script: string): string {
  if (end.kind === 'timed-out') return TIMED_OUT[end.stopped];
  if (end.kind === 'interrupted')
    return `The script has no result. ${end.reason ?? 'Its page navigated or its frame was removed before it ended'}. ${EFFECTS_STAY}`;
  const value = end.isCut ? `${end.text}…\n${CUT}` : end.text;
  if (end.kind === 'threw')
    return [`The script threw${end.line ? ` in line ${end.line}` : ''}: ${value}`, end.stack, hintFor(end.text, script)]
      .filter(Boolean)
      .join('\n');
  return [
    `Result: ${value}`,
    end.elementCount >= MAX_SCRIPT_RESULT_ELEMENTS &&
      `Only the first ${MAX_SCRIPT_RESULT_ELEMENTS} elements get references.`,
    value === 'undefined' &&
      script.includes('console.') &&
      'Return a value to see it here. webmcp_read_console has what was logged.',
  ]
    .filter(Boolean)
    .join('\n');
}

/** For an error that comes of what models expect from other browser tools. */
function hintFor(error: string, script: string): string | undefined {
  const [, reference] = /^ReferenceError: "(e\d+) is not defined/.exec(error) ?? [];
  if (reference) return `In a script, that element is $${reference}.`;
  if (/^ReferenceError: ".* is not defined"/.test(error))
    return "A script's variables end with it. To keep a value for a later one, put it on window.";
  if (error.startsWith('TypeError') && FUNCTION_WITH_PARAMETER.test(script.trim().slice(0, 100)))
    return 'A function gets no arguments. Name an element by its reference, as in $e12.';
  return undefined;
}
