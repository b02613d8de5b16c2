import type { EvalFailure } from '../../check/evals/check-calls.js';
import type { EvalRun } from '../../check/evals/run.js';
import { outcomeNotes } from '../../hub/content.js';
import type { JsonObject } from '../../util/json.js';
import { truncate } from '../../util/text.js';

type Status = 'passed' | 'failed' | 'error' | 'skipped';
type LocatedFailure = Omit<EvalFailure, 'about'> & { place?: string };

/** The result of one run of a `pagewire test` case. */
export interface RunReport extends Omit<EvalRun, 'failures'> {
  failures: LocatedFailure[];
  duration_ms: number;
}

/** The results of all runs of one `pagewire test` case. */
export interface CaseReport {
  name: string;
  place: string;
  /** Why it is not run. */
  skipped?: string;
  /** How many runs it is to have. */
  wanted: number;
  runs: RunReport[];
}

/** The reason that reports give for a case that never ran. */
export const NOT_FINISHED_MESSAGE = 'The command ended before this case had run.';
/** These failures say nothing about the site's tools: they mean that the case could not be judged. */
const ERRORS: EvalFailure['kind'][] = ['page', 'model', 'limit'];
const MAX_VALUE_LENGTH = 200;

/** A case's verdict over all its runs. `error` means that it could not be judged. */
export function caseStatus({ skipped, wanted, runs }: CaseReport): Status {
  if (skipped) return 'skipped';
  const failures = runs.flatMap((run) => run.failures);
  if (failures.some(({ kind }) => !ERRORS.includes(kind))) return 'failed';
  return failures.length || runs.length < wanted ? 'error' : 'passed';
}

/** Counts the cases that passed, failed, had an error or were skipped. */
export function countByStatus(reports: CaseReport[]): Record<Status, number> {
  const counts = { passed: 0, failed: 0, error: 0, skipped: 0 };
  for (const report of reports) counts[caseStatus(report)]++;
  return counts;
}

/**
 * Formats a case's result for the terminal. Later lines are indented, so that a page's text can't pose as a verdict.
 */
export function describeCase(report: CaseReport): string {
  const { name, wanted, runs } = report;
  const tally =
    wanted > 1 && runs.length
      ? ` (${runs.filter(({ failures }) => !failures.length).length} of ${wanted} runs passed)`
      : '';
  return indent([`${caseStatus(report).padEnd(7)} ${name}${tally}`, ...caseDetails(report)].join('\n'), 8);
}

/** The lines that say why a case was skipped, what went wrong in each run, or what else happened if it passed. */
export function caseDetails({ skipped, wanted, runs }: CaseReport): string[] {
  if (skipped) return [skipped];
  if (runs.every(({ failures }) => !failures.length))
    return [...new Set(runs.flatMap((run) => [...run.calls, run].flatMap(({ notes = [] }) => notes)))];
  return runs.flatMap((run, index) => {
    if (!run.failures.length) return [];
    return wanted > 1 ? indent(`Run ${index + 1}:\n${describeRun(run)}`) : describeRun(run);
  });
}

function describeRun({ calls, answer, failures, notes = [] }: RunReport): string {
  const brief = (value: unknown): string => truncate(JSON.stringify(value), MAX_VALUE_LENGTH);
  const steps = calls.map((call, index) => {
    const line = `${index + 1}. ${call.functionName} ${brief(call.arguments)} -> ${brief(call.result)}`;
    return indent([line, ...outcomeNotes(call)].join('\n'), 3);
  });
  const said = answer ? [`The model said ${brief(answer)}`] : [];
  return [...steps, ...said, ...notes, ...failures.map(describeFailure)].join('\n');
}

function describeFailure({ message, expected, actual, place }: LocatedFailure): string {
  const lines = [message, expected && `expected: ${expected}`, actual && `actual:   ${actual}`, place && `at ${place}`];
  return indent(lines.filter(Boolean).join('\n'));
}

function indent(text: string, width = 2): string {
  return text.replaceAll('\n', `\n${' '.repeat(width)}`);
}

/** The last line that `pagewire test` prints, with the verdict and the counts. */
export function formatTestSummary(url: string, passed: boolean, reports: CaseReport[]): string {
  const { error, ...counts } = countByStatus(reports);
  const unrun = reports.filter(({ skipped, runs }) => !skipped && !runs.length).length;
  const parts = Object.entries({ ...counts, 'with an error': error - unrun, 'not run': unrun }).filter(([, n]) => n);
  return `${url} ${passed ? 'passed' : 'failed'}: ${parts.map(([status, count]) => `${count} ${status}`).join(', ')}.`;
}

/** The output of `pagewire test --json`. */
export function jsonReport(url: string, passed: boolean, reports: CaseReport[]): JsonObject {
  const cases = reports.map((report) => {
    const { name, place, skipped, runs } = report;
    return {
      name,
      place,
      status: caseStatus(report),
      reason: skipped ?? (runs.length ? undefined : NOT_FINISHED_MESSAGE),
      runs,
    };
  });
  return { version: 1, url, passed, counts: countByStatus(reports), cases };
}
