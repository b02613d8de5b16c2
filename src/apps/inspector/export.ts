import { csvFormatRows } from 'd3-dsv';
import type { CallRecord, ToolStats } from '../../hub/call-log.js';

/** The columns of the call log's CSV export. */
export const CALL_COLUMNS: (keyof CallRecord)[] = [
  'id',
  'started_at',
  'caller',
  'tool',
  'origin',
  'tab_id',
  'outcome',
  'duration_ms',
  'input',
  'result',
  'run_ms',
];
/** The columns of the statistics' CSV export. */
export const STATS_COLUMNS: (keyof ToolStats)[] = [
  'tool',
  'origin',
  'calls',
  'errors',
  'error_rate',
  'median_ms',
  'p95_ms',
];

/**
 * Where a formula could begin. Some spreadsheets divide cells at semicolons or tabs whatever the quotes say, skip
 * white space, and read the full-width signs too.
 */
const FORMULA_START = /^(?=[\t\r])|(?<=^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;

/**
 * Formats rows as CSV. A cell that a spreadsheet would run as a formula gets a leading apostrophe. The byte order mark
 * tells Excel that it is UTF-8.
 */
export function toCsv<Row>(rows: Row[], columns: (keyof Row & string)[]): string {
  const cell = (value: unknown = ''): string => `${value}`.replace(FORMULA_START, "'");
  return `\uFEFF${csvFormatRows([columns, ...rows.map((row) => columns.map((column) => cell(row[column])))])}\n`;
}

/** The text of the inspector's JSON export of the call log and the statistics. */
export function logToJson(calls: CallRecord[], stats: ToolStats[]): string {
  return toJsonFile({ version: 1, calls, stats });
}

/** Indented JSON with a final line feed. */
export function toJsonFile(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export function downloadTextFile(fileName: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
