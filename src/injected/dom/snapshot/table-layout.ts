// Assigns each cell of a table to its columns and rows, as HTML's table model and ARIA's indexes define them.
import { ariaIntegerOf, boxOf, isAligned } from './blocks.js';
import type { SnapshotBlock } from './nodes.js';
import type { TableRow } from './table-rows.js';

/** A table whose spans and gaps make more slots than this for each of its cells is read as plain lines. */
const MAX_SLOTS_PER_CELL = 100;

/** A cell with its first row, and its columns from `start` up to but not including `end`. */
export interface PlacedCell {
  block: SnapshotBlock;
  row: number;
  start: number;
  end: number;
}

export interface TableLayout {
  /** For each row, the cells that cover it, including those that began in a row above. */
  rows: PlacedCell[][];
  /** The columns in which a cell starts, in order. */
  columns: number[];
  /** The columns come from `aria-colindex`, so some may be missing from the page. */
  isIndexed: boolean;
}

/** Returns nothing for a table that is over `MAX_SLOTS_PER_CELL`. */
export function layOutTable(rows: readonly TableRow[]): TableLayout | undefined {
  const maxSlots = MAX_SLOTS_PER_CELL * rows.reduce((sum, { cells }) => sum + (cells.length || 1), 0);
  const divided = rows.filter(({ cells }) => cells.length);
  // Indexes on the header alone, or on the body alone, can't be compared with the other's positions.
  const hasIndex = (row: TableRow): boolean => firstIndexOf(row) !== undefined;
  const isIndexed = divided.slice(0, 1).some(hasIndex) && (divided.length === 1 || divided.slice(1).some(hasIndex));
  const placeByBox = isIndexed ? undefined : boxPlacerFor(divided);
  const layout: PlacedCell[][] = [];
  const starts = new Set<number>();
  let open: { cell: PlacedCell; lastRow: number; group: Element | null }[] = [];
  for (const [index, row] of rows.entries()) {
    const group = row.block.element.parentElement;
    open = open.filter((span) => span.lastRow >= index && span.group === group);
    const above = open.map(({ cell }) => cell).sort((a, b) => a.start - b.start);
    const placed = [...above];
    const byBox = above.length ? undefined : placeByBox?.(row);
    let [column, next] = [((isIndexed && ariaIntegerOf(row.block.element, 'colindex')) || 1) - 1, 0];
    const cells = row.cells.map((block) => ({ block, at: isIndexed ? columnIndexOf(block) : undefined }));
    if (cells.every(({ at }) => at !== undefined)) cells.sort((a, b) => Number(a.at) - Number(b.at));
    for (const [position, { block, at }] of cells.entries()) {
      const wanted = at ?? byBox?.[position]?.start;
      if (wanted !== undefined) column = position ? Math.max(column, wanted) : wanted;
      for (let span = above[next]; span && span.start <= column; span = above[++next])
        column = Math.max(column, span.end);
      const [colSpan, rowSpan] = spansOf(block.element);
      const cell = { block, row: index, start: column, end: byBox?.[position]?.end ?? column + colSpan };
      if (rowSpan !== 1) open.push({ cell, group, lastRow: rowSpan ? index + rowSpan - 1 : rows.length });
      placed.push(cell);
      starts.add(column);
      column = cell.end;
    }
    if (starts.size * rows.length > maxSlots) return undefined;
    layout.push(above.length ? placed.sort((a, b) => a.start - b.start) : placed);
  }
  return { rows: layout, columns: [...starts].sort((a, b) => a - b), isIndexed };
}

/** The cell of a row in each of these columns. Where cells overlap, the one that starts later has the slot. */
export function slotsOf(row: readonly PlacedCell[], columns: readonly number[]): (PlacedCell | undefined)[] {
  let next = 0;
  return columns.map((column) => {
    while ((row[next]?.start ?? Number.POSITIVE_INFINITY) <= column) next++;
    const cell = row[next - 1];
    return cell && cell.end > column ? cell : undefined;
  });
}

function columnIndexOf({ element }: SnapshotBlock): number | undefined {
  const index = ariaIntegerOf(element, 'colindex');
  return index === undefined ? undefined : index - 1;
}

function firstIndexOf({ block, cells }: TableRow): number | undefined {
  return columnIndexOf(block) ?? (cells[0] && columnIndexOf(cells[0]));
}

/** A row span of 0 reaches to the end of the row group. */
function spansOf(element: Element): [columns: number, rows: number] {
  if (element instanceof HTMLTableCellElement) return [element.colSpan, element.rowSpan];
  return [Math.max(ariaIntegerOf(element, 'colspan') ?? 1, 1), Math.abs(ariaIntegerOf(element, 'rowspan') ?? 1)];
}

/**
 * Outside HTML's tables, CSS alone may span or skip a column. So a row with fewer cells than the fullest one gets its
 * columns from its boxes, if they all line up with that row's.
 */
function boxPlacerFor(
  rows: readonly TableRow[],
): ((row: TableRow) => Pick<PlacedCell, 'start' | 'end'>[] | undefined) | undefined {
  const fullest = rows.reduce((most, { cells }) => (cells.length > most.length ? cells : most), rows[0]?.cells ?? []);
  const isPlain = ({ element }: SnapshotBlock): boolean =>
    !(element instanceof HTMLTableCellElement) && spansOf(element)[0] === 1;
  if (!fullest.every(isPlain)) return undefined;
  let columns: DOMRect[] | undefined;
  return ({ cells }) => {
    if (cells.length === fullest.length || !cells.every(isPlain)) return undefined;
    columns ??= fullest.map(boxOf);
    const places: Pick<PlacedCell, 'start' | 'end'>[] = [];
    let column = 0;
    for (const { left, right } of cells.map(boxOf)) {
      const isCovered = (box?: DOMRect): boolean =>
        box !== undefined && left < box.left + box.width / 2 && box.left + box.width / 2 < right;
      while (column < columns.length && !isCovered(columns[column])) column++;
      const [start, box] = [column, columns[column]];
      if (!box || !(isAligned(box.left, left) || isAligned(box.right, right))) return undefined;
      while (isCovered(columns[column])) column++;
      places.push({ start, end: column });
    }
    return places;
  };
}
