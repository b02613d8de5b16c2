// Finds the columns of lines that have several cells, so that a value stays under its header beside an empty cell.
import type { Line, TextRun } from './phrases.js';

type Extent = Pick<TextRun, 'left' | 'right'>;

interface Column extends Extent {
  /** The indexes of the lines that have a cell in it. */
  rows: Set<number>;
}

/** Whether two things share a stretch of the x axis. */
export function overlaps(one: Extent, other: Extent): boolean {
  return one.left <= other.right && other.left <= one.right;
}

/** A Markdown row for each line. No row is marked as the header, since a PDF does not say which it is. */
export function formatTable(lines: Line[]): string {
  const columns = findColumns(lines);
  const formatRow = (line: Line): string => {
    const cells: string[] = [];
    for (const cell of line) {
      const index = columns.findIndex((column) => overlaps(column, cell));
      while (cells.length < index) cells.push('');
      cells.push(cell.text.replaceAll('|', '\\|'));
    }
    while (cells.length < columns.length) cells.push('');
    return `| ${cells.join(' | ')} |`;
  };
  return lines.map(formatRow).join('\n');
}

/** Narrow cells come first, so that a cell which spans several columns does not join them. */
function findColumns(lines: Line[]): Column[] {
  const cells = lines.flatMap((line, row) => line.map(({ left, right }) => ({ left, right, row })));
  const columns: Column[] = [];
  for (const cell of cells.sort((one, other) => one.right - one.left - (other.right - other.left))) {
    const [column, another] = columns.filter((each) => overlaps(each, cell));
    if (!column || (!another && column.rows.has(cell.row))) columns.push({ ...cell, rows: new Set([cell.row]) });
    else if (!another) extend(column, cell, [cell.row]);
  }
  const joined: Column[] = [];
  for (const column of columns.sort((one, other) => one.left - other.left)) {
    const last = joined.at(-1);
    if (last && (isHeaderOf(last, column) || isHeaderOf(column, last))) extend(last, column, column.rows);
    else joined.push(column);
  }
  return joined;
}

/** A header that is aligned differently from its values, such as left over numbers, may not overlap any of them. */
function isHeaderOf(header: Column, values: Column): boolean {
  return header.rows.size === 1 && header.rows.has(0) && !values.rows.has(0);
}

function extend(column: Column, { left, right }: Extent, rows: Iterable<number>): void {
  column.left = Math.min(column.left, left);
  column.right = Math.max(column.right, right);
  for (const row of rows) column.rows.add(row);
}
