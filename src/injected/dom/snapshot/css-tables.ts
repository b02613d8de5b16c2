// Recognizes tables that have no table markup: `display: table`, and grid or flex rows that line up under a header.
import { boxOf, containsNode, EDGE_TOLERANCE_PX, hasContent, isAligned, isBlock } from './blocks.js';
import type { SnapshotBlock, SnapshotNode } from './nodes.js';
import { isRow, isStyledAsHeader, unwrap } from './table-rows.js';

/** The rows, with the header, that it takes to tell a table from boxes that happen to line up. */
const MIN_ALIGNED_ROWS = 3;
/** How many children, such as a title and a toolbar, may come before the header. */
const MAX_LEADING_CHILDREN = 2;

/** Gives the shapes of a table, its rows and its cells to blocks that CSS lays out as such. */
export function recognizeTable(block: SnapshotBlock, content: readonly SnapshotNode[], display: string): void {
  const { localName } = block.element;
  // A row or a cell stays one when its role is that of a control, as in `<tr role="checkbox">`.
  if (localName === 'tr') block.shape = 'row';
  else if (localName === 'td' || localName === 'th') block.shape = 'cell';
  else if (!content.length || localName === 'table' || /^(table|row|cell)$/.test(block.shape)) return;
  else if (display === 'table-row') recognizeRow(block);
  else if (display.endsWith('table')) {
    if (unwrap(block.nodes, 'row').filter(isRow).length > 1) block.shape = 'table';
  } else if (content.length > 1 && !recognizeAlignedRows(block, content) && display.endsWith('grid'))
    recognizeFlatGrid(block);
}

function recognizeRow(block: SnapshotBlock): void {
  const cells = block.nodes.filter(isBlock).filter(({ element }) => getComputedStyle(element).display === 'table-cell');
  if (cells.length > 1) markRow(block, cells);
}

function markRow(row: SnapshotBlock, cells: readonly SnapshotBlock[]): void {
  row.shape = 'row';
  for (const cell of cells) cell.shape = 'cell';
}

/** The children of a block that could be a row: plain boxes, with no text between them. */
function possibleCellsOf(node: SnapshotNode | undefined): SnapshotBlock[] {
  if (!node || !isBlock(node) || !/^(block|item|inline)$/.test(node.shape)) return [];
  const isCell = (child: SnapshotNode): boolean =>
    isBlock(child) ? /^(block|spaced|paragraph)$/.test(child.shape) : child.kind === 'control' || !hasContent(child);
  return node.nodes.every(isCell) ? node.nodes.filter(isBlock) : [];
}

/** Finds a header followed by its rows, or by one element that holds them. */
function recognizeAlignedRows(block: SnapshotBlock, content: readonly SnapshotNode[]): boolean {
  for (const [index, header] of content.slice(0, MAX_LEADING_CHILDREN + 1).entries()) {
    const labels = possibleCellsOf(header);
    const next = content[index + 1];
    if (labels.length < 2 || !next || !isBlock(next)) continue;
    for (const isWrapped of [false, true]) {
      const candidates = isWrapped ? rowsInside(next) : content.slice(index + 1);
      const count = countRowsUnder(labels, candidates);
      if (!count) continue;
      for (const row of [header, ...candidates.slice(0, count)]) markRow(row as SnapshotBlock, possibleCellsOf(row));
      const last = isWrapped ? next : (candidates[count - 1] as SnapshotNode);
      const [from, to] = [block.nodes.indexOf(header), block.nodes.indexOf(last) + 1];
      const table: SnapshotBlock = { ...block, shape: 'table', nodes: block.nodes.slice(from, to) };
      block.nodes = [...block.nodes.slice(0, from), table, ...block.nodes.slice(to)];
      return true;
    }
  }
  return false;
}

function rowsInside(wrapper: SnapshotBlock): SnapshotNode[] {
  if (wrapper.shape === 'table') return [];
  const content = wrapper.nodes.filter((node) => node.kind !== 'note' && hasContent(node));
  const [only] = content;
  return content.length === 1 && only && isBlock(only) ? rowsInside(only) : content;
}

/** How many of the first candidates are rows under this header. 0 if they are too few, or if it is no header. */
function countRowsUnder(labels: readonly SnapshotBlock[], candidates: readonly SnapshotNode[]): number {
  const sample = candidates.slice(0, MIN_ALIGNED_ROWS - 1).map(possibleCellsOf);
  if (sample.length < MIN_ALIGNED_ROWS - 1 || sample.some(({ length }) => length !== labels.length)) return 0;
  if (!isStyledAsHeader([labels, ...sample])) return 0;
  const columns = labels.map(boxOf);
  const end = candidates.findIndex((row) => !isRowUnder(columns, possibleCellsOf(row)));
  const count = end < 0 ? candidates.length : end;
  return count >= MIN_ALIGNED_ROWS - 1 && isSideBySide(columns) ? count : 0;
}

/** A grid whose items are the cells themselves has no element for a row, so each row gets its first cell's. */
function recognizeFlatGrid(block: SnapshotBlock): void {
  const cells = possibleCellsOf(block);
  if (cells.length < 2 * MIN_ALIGNED_ROWS || !block.nodes.every((node) => isBlock(node) || !hasContent(node))) return;
  const width = getComputedStyle(block.element).gridTemplateColumns.match(/[\d.]px/g)?.length ?? 0;
  if (width < 2 || cells.length % width) return;
  const rows = Array.from({ length: cells.length / width }, (_, index): SnapshotBlock => {
    const nodes = cells.slice(index * width, (index + 1) * width);
    return { kind: 'block', shape: 'block', element: (nodes[0] as SnapshotBlock).element, nodes };
  });
  if (rows.length < MIN_ALIGNED_ROWS || countRowsUnder(cells.slice(0, width), rows.slice(1)) < rows.length - 1) return;
  for (const row of rows) markRow(row, row.nodes.filter(isBlock));
  block.nodes = [{ ...block, shape: 'table', nodes: rows }];
}

function isRowUnder(columns: readonly DOMRect[], cells: readonly SnapshotBlock[]): boolean {
  if (cells.length !== columns.length) return false;
  if (containsNode(cells, (node) => isBlock(node) && /^(heading|table)$/.test(node.shape))) return false;
  const boxes = cells.map(boxOf);
  const isUnder = ({ left, right }: DOMRect, index: number): boolean => {
    const column = columns[index] as DOMRect;
    return isAligned(left, column.left) || isAligned(right, column.right);
  };
  return boxes.every(isUnder) && isSideBySide(boxes);
}

function isSideBySide(boxes: readonly DOMRect[]): boolean {
  return boxes.slice(1).every((box, index) => {
    const last = boxes[index] as DOMRect;
    const overlap = Math.min(box.right, last.right) - Math.max(box.left, last.left);
    return overlap <= EDGE_TOLERANCE_PX && box.top <= last.bottom && last.top <= box.bottom;
  });
}
