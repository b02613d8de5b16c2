// Finds a table's rows and cells in a snapshot, and decides which rows are its header.
import { roleOf } from '../aria.js';
import { containsNode, hasContent, isBlock } from './blocks.js';
import { type SnapshotBlock, type SnapshotNode, summarizeNodes } from './nodes.js';

/** A longer text is not taken for a column's header on the strength of its style. */
const MAX_STYLED_HEADER_LENGTH = 60;

export interface TableRow {
  block: SnapshotBlock;
  /** Content outside the row's cells is part of the nearest one. A row that is not divided into cells has none. */
  cells: SnapshotBlock[];
}

/** A table's rows, and its content above and below them, such as a caption. */
export interface TableParts {
  before: SnapshotNode[];
  rows: TableRow[];
  after: SnapshotNode[];
}

export function isRow(node: SnapshotNode): node is SnapshotBlock {
  return isBlock(node) && node.shape === 'row';
}

export function isTable(node: SnapshotNode): node is SnapshotBlock {
  return isBlock(node) && node.shape === 'table';
}

/** The nodes in order, with each wrapper around blocks of this shape replaced by its children. */
export function unwrap(nodes: readonly SnapshotNode[], shape: 'row' | 'cell' | 'table'): SnapshotNode[] {
  const flat: SnapshotNode[] = [];
  const add = (node: SnapshotNode): boolean => {
    const start = flat.length;
    let isFound = false;
    if (isBlock(node) && node.shape !== shape && node.shape !== 'table')
      for (const child of node.nodes) isFound = add(child) || isFound;
    if (isFound) return true;
    flat.length = start;
    flat.push(node);
    return isBlock(node) && node.shape === shape;
  };
  for (const node of nodes) add(node);
  return flat;
}

/** Divides a table into rows. Content between two rows, such as a group's title, becomes a row without cells. */
export function partsOf(table: SnapshotBlock): TableParts {
  const flat = unwrap(table.nodes, 'row');
  const [first, last] = [flat.findIndex(isRow), flat.findLastIndex(isRow)];
  if (first < 0) return { before: flat, rows: [], after: [] };
  const rows = flat.slice(first, last + 1).flatMap((node): TableRow[] => {
    if (isRow(node)) return [{ block: node, cells: cellsOf(node) }];
    if (!hasContent(node)) return [];
    return [{ block: { kind: 'block', shape: 'block', element: table.element, nodes: [node] }, cells: [] }];
  });
  return { before: flat.slice(0, first), rows, after: flat.slice(last + 1) };
}

function cellsOf(row: SnapshotBlock): SnapshotBlock[] {
  const cells: SnapshotBlock[] = [];
  let loose: SnapshotNode[] = [];
  const withLoose = (cell: SnapshotBlock, isAtEnd: boolean): SnapshotBlock => {
    const inner: SnapshotBlock = { ...cell, shape: 'spaced' };
    return loose.length ? { ...cell, nodes: isAtEnd ? [inner, ...loose] : [...loose, inner] } : cell;
  };
  for (const node of unwrap(row.nodes, 'cell')) {
    if (isBlock(node) && node.shape === 'cell') {
      cells.push(withLoose(node, false));
      loose = [];
    } else if (hasContent(node)) loose.push(node);
  }
  const last = cells.pop();
  return last ? [...cells, withLoose(last, true)] : [];
}

/** How many of the first rows are the header. Empty rows above and among the header's rows count too. */
export function countHeaderRows(rows: readonly TableRow[]): number {
  const shown = rows.filter(({ block }) => hasContent(block));
  const isInHead = ({ block }: TableRow): boolean => block.element.parentElement?.localName === 'thead';
  const [first] = shown;
  if (!first) return 0;
  // A single cell below a header row is the title of a group of rows.
  const isHeader = isInHead(first)
    ? isInHead
    : (row: TableRow, index: number): boolean => (!index || row.cells.length > 1) && hasOnlyColumnHeaders(row);
  const end = shown.findIndex((row, index) => !isHeader(row, index));
  let count = end >= 0 ? end : isInHead(first) || first.block.element.localName !== 'tr' ? shown.length : 1;
  if (!count && isStyledAsHeader(shown.slice(0, 3).map(({ cells }) => cells))) count = 1;
  return count && rows.indexOf(shown[count - 1] as TableRow) + 1;
}

export function isHeaderCell({ element }: SnapshotBlock): boolean {
  return /header$/.test(roleOf(element) ?? '');
}

/** A cell with no text, such as a corner or a checkbox, need not be marked up as a header. */
function hasOnlyColumnHeaders({ cells }: TableRow): boolean {
  const isColumnHeader = ({ element }: SnapshotBlock): boolean =>
    roleOf(element) === 'columnheader' && !element.matches('[scope^=row i]');
  const headers = cells.filter(isColumnHeader);
  // A header followed by an empty cell is a label whose value is missing.
  if (!headers.length || (headers.length === 1 && headers[0] !== cells.at(-1))) return false;
  return cells.every((cell) => isColumnHeader(cell) || !summarizeNodes(cell.nodes, 1, true).text);
}

/** Whether the first row consists of short labels in bold or in capitals, and the rows below it do not. */
export function isStyledAsHeader([first = [], ...below]: readonly (readonly SnapshotBlock[])[]): boolean {
  const textOf = ({ nodes }: SnapshotBlock): string => summarizeNodes(nodes, MAX_STYLED_HEADER_LENGTH, true).text;
  const withText = (cells: readonly SnapshotBlock[]): SnapshotBlock[] => cells.filter(textOf);
  const isLabel = (cell: SnapshotBlock): boolean =>
    isEmphasized(cell) &&
    textOf(cell).length <= MAX_STYLED_HEADER_LENGTH &&
    /[\p{L}#%]/u.test(textOf(cell)) &&
    !containsNode([cell], (node) => isBlock(node) && node.shape === 'heading');
  const labels = withText(first);
  if (labels.length < 2 || !below.length || !labels.every(isLabel)) return false;
  return below.every((cells) => !withText(cells).every(isEmphasized));
}

function isEmphasized(block: SnapshotBlock): boolean {
  const inner = block.nodes.find(hasContent);
  if (inner && isBlock(inner)) return isEmphasized(inner) && block.nodes.filter(hasContent).every(isBlock);
  const { fontWeight, textTransform } = getComputedStyle(block.element);
  return Number(fontWeight) >= 500 || textTransform === 'uppercase';
}
