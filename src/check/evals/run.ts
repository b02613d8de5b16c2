import { PagewireError } from '../../core/errors.js';
import { MAX_UNCAUGHT_EXCEPTIONS } from '../../core/page.js';
import { untrustedContentWarning } from '../../hub/call-runner.js';
import { excerpt, MAX_LOGGED_TEXT } from '../../util/json.js';
import { pause } from '../../util/waiting.js';
import type { EvalCase } from './format.js';
import { type Failure, judgeOutputSchema, type MadeCall } from './judge.js';
import { resultOf } from './results.js';
import { inTime, type Stage } from './stage.js';

/** Who makes the calls: pagewire itself, or a model. */
export interface Player {
  /** Why a case can't be run this way, if it can't. */
  whyNot(evalCase: EvalCase): string | undefined;
  play(evalCase: EvalCase, stage: Stage): Promise<Failure | undefined>;
}

export interface Run {
  calls: { functionName: string; arguments: unknown; result: unknown; navigatedTo?: string; notes: string[] }[];
  answer?: string;
  failures: Failure[];
}

/** For a timer that the last call has set, and for the browser to report a rejection. */
const AFTERMATH_MS = 100;
const MOST_EXCEPTIONS_SHOWN = 10;
/** pagewire's script in the page has no address. */
const OWN_STACK_LINES = /\n +at [^\n]*<anonymous>:\d+:\d+\)?/g;

/** Runs a case once, in a page that has just been opened. An exception passes if it holds one of `allowed`. */
export async function runCase(evalCase: EvalCase, player: Player, stage: Stage, allowed: string[]): Promise<Run> {
  const failures: (Failure | undefined)[] = [];
  try {
    failures.push(await player.play(evalCase, stage));
    failures.push(...inTime(stage, () => stage.calls.map(judgeOutputSchema)));
  } catch (error) {
    if (!(error instanceof PagewireError)) throw error;
    failures.push({ kind: 'limit', message: error.message });
  }
  await pause(AFTERMATH_MS).then(stage.page.refresh);
  failures.push(...uncaught(stage.page.exceptions?.() ?? [], allowed));
  return {
    calls: stage.calls.map(recordOf),
    answer: stage.answer && excerpt(stage.answer),
    failures: failures.filter((failure) => failure !== undefined),
  };
}

function uncaught(thrown: string[], allowed: string[]): Failure[] {
  const texts = [...new Set(thrown)].filter((text) => !allowed.some((part) => text.includes(part)));
  const messages = texts.slice(0, MOST_EXCEPTIONS_SHOWN).map((text) => text.replace(OWN_STACK_LINES, ''));
  if (thrown.length >= MAX_UNCAUGHT_EXCEPTIONS)
    messages.push(`The page threw ${MAX_UNCAUGHT_EXCEPTIONS} exceptions, and later ones were not heard.`);
  else if (texts.length > messages.length) messages.push(`And ${texts.length - messages.length} more exceptions.`);
  return messages.map((message) => ({ kind: 'exception', message }));
}

function recordOf({ name, registered, input, outcome }: MadeCall): Run['calls'][number] {
  const kept = (value: unknown): unknown => (excerpt(value).length > MAX_LOGGED_TEXT ? excerpt(value) : value);
  const notes = (outcome.notes ?? []).slice(registered && untrustedContentWarning(registered) ? 1 : 0);
  const [result] = resultOf(outcome).forms;
  return { functionName: name, arguments: kept(input), result: kept(result), navigatedTo: outcome.navigatedTo, notes };
}
