import type { EvalFailure } from '../../check/evals/check-calls.js';
import type { EvalRun } from '../../check/evals/run.js';
import { outcomeNotes } from '../../hub/content.js';
import type { JsonObject } from '../../util/json.js';
import { truncate } from '../../util/text.js';

type Status = 'passed' | 'failed' | 'error' | 'skipped';
type LocatedFailure = Omit<EvalFailure, 'about'> & { place?: string };

export interface RunReport extends Omit<EvalRun, 'failures'> {
  failures: LocatedFailure[];
  duration_ms: number;
}

export interface CaseReport {
  name: string;
  place: string;
  /** Why it is not run. */
  skipped?: string;
  /** How many runs it is to have. */
  wanted: number;
  runs: RunReport[];
}

export const NOT_FINISHED_MESSAGE = 'The command ended before this case had run.';
/** These say nothing about the site's tools: the case could not be judged. */
const ERRORS: EvalFailure['kind'][] = ['page', 'model', 'limit'];
const MAX_VALUE_LENGTH = 200;

export function caseStatus({ skipped, wanted, runs }: CaseReport): Status {
  if (skipped) return 'skipped';
  const failures = runs.flatMap((run) => run.failures);
  if (failures.some(({ kind }) => !ERRORS.includes(kind))) return 'failed';
  return failures.length || runs.length < wanted ? 'error' : 'passed';
}

export function countByStatus(reports: CaseReport[]): Record<Status, number> {
  const counts = { passed: 0, failed: 0, error: 0, skipped: 0 };
  for (const report of reports) counts[caseStatus(report)]++;
  return counts;
}

/** Everything after the first line is indented, so that a page's text can't pose as a verdict. */
export function describeCase(report: CaseReport): string {
  const { name, wanted, runs } = report;
  const tally =
    wanted > 1 && runs.length
      ? ` (${runs.filter(({ failures }) => !failures.length).length} of ${wanted} runs passed)`
      : '';
  return indent([`${caseStatus(report).padEnd(7)} ${name}${tally}`, ...caseDetails(report)].join('\n'), 8);
}

/** Why it was skipped, what went wrong in each run, or what else happened in a case that passed. */
export function caseDetails({ skipped, wanted, runs }: CaseReport): string[] {
  if (skipped) return [skipped];
  if (runs.every(({ failures }) => !failures.length))
    return [...new Set(runs.flatMap(({ calls }) => calls.flatMap(({ notes }) => notes)))];
  return runs.flatMap((run, index) => {
    if (!run.failures.length) return [];
    return wanted > 1 ? indent(`Run ${index + 1}:\n${describeRun(run)}`) : describeRun(run);
  });
}

function describeRun({ calls, answer, failures }: RunReport): string {
  const brief = (value: unknown): string => truncate(JSON.stringify(value), MAX_VALUE_LENGTH);
  const steps = calls.map((call, index) => {
    const line = `${index + 1}. ${call.functionName} ${brief(call.arguments)} -> ${brief(call.result)}`;
    return indent([line, ...outcomeNotes(call)].join('\n'), 3);
  });
  return [...steps, ...(answer ? [`The model said ${brief(answer)}`] : []), ...failures.map(describeFailure)].join(
    '\n',
  );
}

function describeFailure({ message, expected, actual, place }: LocatedFailure): string {
  const lines = [message, expected && `expected: ${expected}`, actual && `actual:   ${actual}`, place && `at ${place}`];
  return indent(lines.filter(Boolean).join('\n'));
}

function indent(text: string, width = 2): string {
  return text.replaceAll('\n', `\n${' '.repeat(width)}`);
}

export function formatTestSummary(url: string, passed: boolean, reports: CaseReport[]): string {
  const { error, ...counts } = countByStatus(reports);
  const unrun = reports.filter(({ skipped, runs }) => !skipped && !runs.length).length;
  const parts = Object.entries({ ...counts, 'with an error': error - unrun, 'not run': unrun }).filter(([, n]) => n);
  return `${url} ${passed ? 'passed' : 'failed'}: ${parts.map(([status, count]) => `${count} ${status}`).join(', ')}.`;
}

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
