// Adds the rows of a call's `collect` steps to its answer, and keeps those that do not fit for `webmcp_read_page`.
import type { Automation } from '../../core/automation.js';
import type { CollectedCell, CollectedList, CollectedRows } from '../../core/collected.js';
import { PagewireError } from '../../core/errors.js';
import { insertReferences } from '../../core/injected-script.js';
import { MAX_SNAPSHOT_PART_SIZE } from '../../core/snapshot.js';
import type { Outcome } from '../../core/tool.js';
import type { TabContext } from '../context.js';
import { summarizeCollected } from './collect-summary.js';
import { sliceTextPart } from './snapshot-search.js';
import type { SparseSteps } from './step-summary.js';

/** The bytes of collected rows in one answer. With the page's changes and its notes, that stays under 30,000 characters. */
export const MAX_COLLECTED_PART_SIZE = 14_000;
const MAX_REPEATED_HEADER_LENGTH = 2000;

/** Counts for all clients, since those that can't be told apart share a session. */
let lastNumber = 0;

/** Has `run` do the steps, with the rows of each `collect` step as its output. A program also gets them as data. */
export async function withCollectedRows(
  context: TabContext,
  steps: SparseSteps,
  run: (context: TabContext) => Promise<Outcome>,
): Promise<Outcome> {
  const count = steps.filter((step) => step?.do === 'collect').length;
  if (!count) return run(context);
  const { session } = context;
  const { wantsRows } = session.preferences;
  const numbers = steps.flatMap((step, index) => (step ? index + 1 : []));
  const collected: CollectedRows[] = [];
  const kept = new Map<number, string>();

  function fitIntoAnswer(text: string): string {
    // A client of which nothing is remembered could not ask for the rest.
    if (wantsRows || session.kind === 'transient') return text;
    const { part, next } = sliceTextPart(text, 0, Math.ceil(MAX_COLLECTED_PART_SIZE / count));
    if (!next) return part;
    session.collected = kept.set(++lastNumber, text);
    const rest = `For the rest, call webmcp_read_page with collected ${lastNumber} and offset ${next}.`;
    return `${part.trimEnd()}\n(This is ${next} of the rows' ${text.length} characters. ${rest})`;
  }

  const act: Automation['act'] = async (step, next) => {
    const number = numbers.shift() ?? 0;
    const report = await context.automation.act(step, next);
    const list = report.collected;
    if (!list) return report;
    const summary = summarizeCollected(list, Boolean(step.value?.trim()));
    const header = list.header && { header: plainTextsOf(list.header) };
    if (wantsRows) collected.push({ step: number, ...header, rows: list.rows.map(plainTextsOf), ...summary });
    return { ...report, output: `Step ${number}: ${summary.note}\n${fitIntoAnswer(formatRows(list))}`.trimEnd() };
  };
  const outcome = await run({ ...context, automation: { ...context.automation, act } });
  return collected.length ? { ...outcome, collected } : outcome;
}

/** A part of the rows that an earlier answer had no room for. */
export function readCollectedRows({ session }: TabContext, number: number, offset: number): string {
  const text = session.collected?.get(number);
  if (text === undefined)
    throw new PagewireError(
      'invalid_input',
      "Those rows are not kept: only the latest long result's are. Collect again.",
    );
  if (offset >= text.length)
    throw new PagewireError('invalid_input', `The rows are ${text.length} characters long. Give an offset below that.`);
  const { part, next } = sliceTextPart(text, offset, MAX_SNAPSHOT_PART_SIZE);
  const rest = next ? `Go on with offset ${next} and the same collected.` : 'This is the last.';
  const lead = `Collected rows, from ${offset} of ${text.length} characters. ${rest}`;
  return `${lead}\n\n${headerBefore(text, offset)}${part}`.trimEnd();
}

function plainTextsOf(cells: readonly CollectedCell[]): string[] {
  return cells.map(({ text, plain = text }) => plain.toWellFormed());
}

/** The header of the table that an offset is in, so that each part can be read alone. */
function headerBefore(text: string, offset: number): string {
  if (!text.startsWith('| ', offset)) return '';
  const [header = ''] = /^.*\n\| --- .*\n/.exec(text.slice(0, offset)) ?? [];
  return header.length > MAX_REPEATED_HEADER_LENGTH ? '' : header;
}

function formatRows({ isTable, header, rows }: CollectedList): string {
  const lineOf = (cells: readonly CollectedCell[]): string =>
    `| ${cells.map(({ text }) => text.replaceAll('\n', ' ').replaceAll('|', '\\|')).join(' | ')} |`;
  const lines = isTable
    ? [...(header ? [header, header.map(() => ({ text: '---' }))] : []), ...rows].map(lineOf)
    : rows.map(([cell]) => `- ${cell?.text.replaceAll('\n', '\n  ')}`);
  // The rows have no references, so this only escapes text that looks like one.
  return insertReferences(lines.join('\n'), (id) => id).toWellFormed();
}
