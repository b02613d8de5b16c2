// Formats a table of a DOM snapshot as a Markdown table.
import { ariaOf } from '../aria.js';
import { ariaIntegerOf, containsNode, hasContent, isBlock } from './blocks.js';
import type { SnapshotBlock, SnapshotNode } from './nodes.js';
import { layOutTable, type PlacedCell, slotsOf } from './table-layout.js';
import { countHeaderRows, isHeaderCell, isRow, isTable, partsOf, type TableRow, unwrap } from './table-rows.js';
import { describeMissingCells } from './virtual-lists.js';

/** A table with no headers and a cell longer than this is treated as a layout table. */
const MAX_DATA_CELL_LENGTH = 400;
/** A longer header is written in the first column that it spans, and not in each. */
const MAX_REPEATED_HEADER_LENGTH = 200;
/** What stands in the slots that a spanning cell covers. */
export const MERGED = { up: '(merged ↑)', left: '(merged ←)', all: '(spans all columns)' };
const SORTED_CLASS = /(?:^|[\s_-])sort(?:ed|ing)?[\s_-](asc|desc)(?:ending)?(?:\s|$)/;

type LinesOf = (nodes: readonly SnapshotNode[]) => string[];
type Slots = readonly (PlacedCell | undefined)[];

/** A table's Markdown lines, with the nodes inside its element that belong above and below them. */
export interface FormattedTable {
  before: SnapshotNode[];
  lines: string[];
  after: SnapshotNode[];
}

/** Formats a table, with `linesOf` for the content of its cells. Returns nothing for a table that only lays out the page. */
export function formatTable(table: SnapshotBlock, linesOf: LinesOf): FormattedTable | undefined {
  const { before, rows, after } = partsOf(table);
  // Decide before rendering any cell, or nested tables would be rendered twice at each level.
  const layout = isDataTable(rows) && layOutTable(rows);
  if (!layout) return undefined;
  const headerCount = countHeaderRows(rows);
  const writer = new CellWriter(linesOf);
  const filled = new Set(layout.rows.flatMap((row) => row.filter(isFilled).map(({ start }) => start)));
  const columns = layout.columns.filter((column) => filled.has(column));

  const titles: string[] = [];
  const header: Slots[] = [];
  const body: string[][] = [];
  for (const [index, row] of rows.entries()) {
    if (!hasContent(row.block)) continue;
    const slots = slotsOf(layout.rows[index] ?? [], columns);
    const [first] = slots;
    const isOneCell = columns.length > 1 && first?.row === index && slots.every((slot) => slot === first);
    const whole = row.cells.length ? isOneCell && writer.textOf(first.block) : writer.textOf(row.block);
    if (index < headerCount) {
      if (whole && !header.length) titles.push(whole);
      else if (row.cells.length) header.push(slots);
      else if (whole) body.push([whole]);
      continue;
    }
    const texts = whole === false ? writer.bodyTexts(slots, index) : [`${whole} ${MERGED.all}`];
    texts[0] = `${formatRowState(row.block)} ${texts[0] ?? ''}`.trim();
    body.push(texts);
  }
  const head = header.length ? [writer.headerTexts(header), columns.map(() => '---')] : [];
  return {
    before: [...before, ...describeMissingCells(table, rows, headerCount, layout)],
    lines: [...titles, ...[...head, ...body].map((texts) => `| ${texts.join(' | ')} |`)],
    after: [...writer.nested, ...after],
  };
}

function isFilled({ block }: PlacedCell): boolean {
  return hasContent(block);
}

class CellWriter {
  /** The tables and frames that were in cells, each after its label. They need lines of their own. */
  readonly nested: SnapshotNode[] = [];
  readonly #linesOf: LinesOf;
  readonly #texts = new Map<SnapshotBlock, string>();

  constructor(linesOf: LinesOf) {
    this.#linesOf = linesOf;
  }

  textOf(cell: SnapshotBlock): string {
    let text = this.#texts.get(cell);
    if (text === undefined) {
      const nodes = containsNode(cell.nodes, needsOwnLines) ? this.#withoutNested(cell.nodes) : cell.nodes;
      text = `${this.#linesOf(nodes).join(' ').replaceAll('|', '\\|')} ${formatCellState(cell)}`.trim();
      this.#texts.set(cell, text);
    }
    return text;
  }

  /** A value is written once, so that a sum over a column or a row counts it once. */
  bodyTexts(slots: Slots, row: number): string[] {
    return slots.map((cell, column) => {
      if (!cell || !isFilled(cell)) return '';
      if (cell.row < row && this.#texts.has(cell.block)) return MERGED.up;
      return cell === slots[column - 1] ? MERGED.left : this.textOf(cell.block);
    });
  }

  /** Joins each column's headers from top to bottom, as in `Q1 / Sales`. */
  headerTexts(rows: readonly Slots[]): string[] {
    return (rows[0] ?? []).map((_, column) => {
      const texts = rows.map((slots, row) => {
        const cell = slots[column];
        if (!cell || !isFilled(cell) || cell === rows[row - 1]?.[column]) return '';
        const text = this.textOf(cell.block);
        return cell === slots[column - 1] && text.length > MAX_REPEATED_HEADER_LENGTH ? MERGED.left : text;
      });
      return texts.filter(Boolean).join(' / ');
    });
  }

  #withoutNested(nodes: readonly SnapshotNode[]): SnapshotNode[] {
    return nodes.map((node): SnapshotNode => {
      if (!needsOwnLines(node)) return isBlock(node) ? { ...node, nodes: this.#withoutNested(node.nodes) } : node;
      // A table of one row only lines up the cell's content.
      if (isTable(node) && (!hasContent(node) || unwrap(node.nodes, 'row').filter(isRow).length < 2))
        return { ...node, shape: 'block', nodes: this.#withoutNested(node.nodes) };
      const label = `${node.kind === 'frame' ? 'Frame' : 'Table'} ${this.nested.length / 2 + 1}`;
      this.nested.push({ kind: 'note', text: `${label}, from its cell above:` }, node);
      return { kind: 'note', text: `${label}, below` };
    });
  }
}

function needsOwnLines(node: SnapshotNode): boolean {
  return node.kind === 'frame' || (isBlock(node) && node.shape === 'table');
}

function isDataTable(rows: readonly TableRow[]): boolean {
  const cells = rows.flatMap((row) => row.cells);
  if (!cells.length) return false;
  const hasHeaders = cells.some(isHeaderCell) || rows[0]?.block.element.parentElement?.localName === 'thead';
  if (hasHeaders) return rows.length > 1 || !containsNode(cells, needsOwnLines);
  return !cells.some(isLayoutCell);
}

function isLayoutCell({ nodes }: SnapshotBlock): boolean {
  let length = 0;
  return containsNode(nodes, (node) => {
    if (node.kind === 'words') length += node.text.trim().length;
    return length > MAX_DATA_CELL_LENGTH || needsOwnLines(node) || (isBlock(node) && node.shape === 'heading');
  });
}

/** Whether the block starts with its own element's control, which reports `selected` and `expanded` itself. */
function isControl({ nodes: [first], element }: SnapshotBlock): boolean {
  if (first && isBlock(first) && first.element === element) return isControl(first);
  return first?.kind === 'control' && first.element === element;
}

function formatStates(states: readonly (string | false)[]): string {
  const text = states.filter(Boolean).join(', ');
  return text && `(${text})`;
}

function formatCellState(cell: SnapshotBlock): string {
  if (cell.shape !== 'cell') return '';
  const sort = ariaOf(cell.element, 'sort');
  return formatStates([
    sort === 'other' ? 'sorted' : (sort === 'ascending' || sort === 'descending') && `sorted ${sort}`,
    sort === null && guessSortOf(cell),
    ariaOf(cell.element, 'selected') === 'true' && !isControl(cell) && 'selected',
  ]);
}

/** A page without ARIA names the direction in a class of the header, or of the link in it. */
function guessSortOf({ element }: SnapshotBlock): string | false {
  if (element.localName !== 'th') return false;
  const classes = [element, element.querySelector('a, button')].map((each) => each?.getAttribute('class') ?? '');
  const [, direction] = SORTED_CLASS.exec(classes.join(' | ')) ?? [];
  return direction !== undefined && `looks sorted ${direction}ending`;
}

function formatRowState(row: SnapshotBlock): string {
  if (row.shape !== 'row') return '';
  const level = ariaIntegerOf(row.element, 'level') ?? 1;
  const expanded = ariaOf(row.element, 'expanded');
  return formatStates([
    level > 1 && `level ${level}`,
    ariaOf(row.element, 'selected') === 'true' && !isControl(row) && 'selected',
    expanded !== null && !isControl(row) && (expanded === 'true' ? 'expanded' : 'collapsed'),
  ]);
}
