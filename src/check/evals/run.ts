import { PagewireError } from '../../core/errors.js';
import { MAX_UNCAUGHT_EXCEPTIONS } from '../../core/page.js';
import { untrustedContentWarning } from '../../hub/call-runner.js';
import { excerptForLog, MAX_LOGGED_TEXT } from '../../util/json.js';
import { sleep } from '../../util/waiting.js';
import { type ActualCall, checkOutputSchema, type EvalFailure } from './check-calls.js';
import { type EvalContext, withMatchingTimeout } from './context.js';
import type { EvalCase } from './format.js';
import { toEvalResult } from './results.js';

/** One way to run eval cases: pagewire makes the expected calls itself, or a model chooses them. */
export interface EvalRunner {
  /** Why a case can't be run this way, if it can't. */
  skipReason(evalCase: EvalCase): string | undefined;
  run(evalCase: EvalCase, context: EvalContext): Promise<EvalFailure | undefined>;
}

/** The report of one run of an eval case: the calls that were made, the model's answer, and the failures. */
export interface EvalRun {
  calls: { functionName: string; arguments: unknown; result: unknown; navigatedTo?: string; notes: string[] }[];
  answer?: string;
  failures: EvalFailure[];
  /** What else a reader of the report should know, such as a mock that no request matched. */
  notes?: string[];
}

/** The wait after the last call, for a timer that it has set and for the browser to report an unhandled rejection. */
const LATE_ERRORS_WAIT_MS = 100;
const MAX_EXCEPTIONS_SHOWN = 10;
/** The stack lines of pagewire's own script in the page, which has no URL. */
const OWN_STACK_LINES = /\n +at [^\n]*<anonymous>:\d+:\d+\)?/g;

/**
 * Runs an eval case once, in a page that has just been opened. An uncaught exception in the page fails it, unless its
 * text contains one of `allowed`.
 */
export async function runEvalCase(
  evalCase: EvalCase,
  runner: EvalRunner,
  context: EvalContext,
  allowed: string[],
): Promise<EvalRun> {
  const failures: (EvalFailure | undefined)[] = [];
  try {
    failures.push(await runner.run(evalCase, context));
    failures.push(...withMatchingTimeout(context, () => context.calls.map(checkOutputSchema)));
  } catch (error) {
    if (!(error instanceof PagewireError)) throw error;
    failures.push({ kind: 'limit', message: error.message });
  }
  await sleep(LATE_ERRORS_WAIT_MS).then(context.page.refresh);
  failures.push(...uncaught(context.page.exceptions?.() ?? [], allowed));
  return {
    calls: context.calls.map(recordOf),
    answer: context.answer && excerptForLog(context.answer),
    failures: failures.filter((failure) => failure !== undefined),
  };
}

function uncaught(thrown: string[], allowed: string[]): EvalFailure[] {
  const texts = [...new Set(thrown)].filter((text) => !allowed.some((part) => text.includes(part)));
  const messages = texts.slice(0, MAX_EXCEPTIONS_SHOWN).map((text) => text.replace(OWN_STACK_LINES, ''));
  if (thrown.length >= MAX_UNCAUGHT_EXCEPTIONS)
    messages.push(`The page threw ${MAX_UNCAUGHT_EXCEPTIONS} exceptions, and later ones were not heard.`);
  else if (texts.length > messages.length) messages.push(`And ${texts.length - messages.length} more exceptions.`);
  return messages.map((message) => ({ kind: 'exception', message }));
}

function recordOf({ name, registered, input, outcome }: ActualCall): EvalRun['calls'][number] {
  const kept = (value: unknown): unknown =>
    excerptForLog(value).length > MAX_LOGGED_TEXT ? excerptForLog(value) : value;
  const notes = (outcome.notes ?? []).slice(registered && untrustedContentWarning(registered) ? 1 : 0);
  const [result] = toEvalResult(outcome).forms;
  return { functionName: name, arguments: kept(input), result: kept(result), navigatedTo: outcome.navigatedTo, notes };
}
