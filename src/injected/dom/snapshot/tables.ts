// Formats a table of a DOM snapshot as a Markdown table.
import type { SnapshotBlock, SnapshotNode } from './nodes.js';

/** A table with no headers and a cell longer than this is treated as a layout table. */
const MAX_DATA_CELL_LENGTH = 400;
const MAX_COLSPAN = 50;

/** A table's Markdown lines, with the nodes inside its element that belong above and below them. */
export interface FormattedTable {
  before: SnapshotNode[];
  lines: string[];
  after: SnapshotNode[];
}

/** Formats a table, with `linesOf` for the content of its cells. Returns nothing for a table that only lays out the page. */
export function formatTable(
  { nodes }: SnapshotBlock,
  linesOf: (nodes: readonly SnapshotNode[]) => string[],
): FormattedTable | undefined {
  const [rows, others] = partitionByShape(nodes, 'row');
  const cells = rows.map((row) => partitionByShape(row.nodes, 'cell'));
  const hasHeaders = cells.some(([own]) => own.some(({ element }) => element.matches('th, [role$=header]')));
  // Decide before rendering any cell, or nested tables would be rendered twice at each level.
  if (!rows.length || cells.some(([own]) => own.some((cell) => isLayoutCell(cell.nodes, hasHeaders)))) return undefined;
  const table = cells.map(([own, loose]) =>
    own.flatMap(({ nodes: inCell, element }, column) => {
      const text = linesOf(column ? inCell : [...loose, ...inCell]).join(' ');
      const span = Math.min((element as HTMLTableCellElement).colSpan ?? 1, MAX_COLSPAN);
      return [text.replaceAll('|', '\\|'), ...Array<string>(span - 1).fill('')];
    }),
  );
  const [head = [], ...body] = table.filter((row) => row.some(Boolean));
  const lineOf = (row: string[]): string => `| ${row.join(' | ')} |`;
  return {
    before: [...others, ...cells.flatMap(([own, loose]) => (own.length ? [] : loose))],
    lines: head.length ? [head, head.map(() => '---'), ...body].map(lineOf) : [],
    after: [],
  };
}

/** Splits nodes into the outermost blocks of one shape, and everything outside those blocks. */
function partitionByShape(
  nodes: readonly SnapshotNode[],
  shape: 'row' | 'cell',
  parts: [SnapshotBlock[], SnapshotNode[]] = [[], []],
): [SnapshotBlock[], SnapshotNode[]] {
  for (const node of nodes) {
    if (node.kind === 'block' && node.shape === shape) parts[0].push(node);
    else if (
      node.kind === 'block' &&
      containsNode(node.nodes, (inner) => inner.kind === 'block' && inner.shape === shape)
    )
      partitionByShape(node.nodes, shape, parts);
    else parts[1].push(node);
  }
  return parts;
}

function containsNode(nodes: readonly SnapshotNode[], predicate: (node: SnapshotNode) => boolean): boolean {
  return nodes.some((node) => predicate(node) || (node.kind === 'block' && containsNode(node.nodes, predicate)));
}

function isLayoutCell(nodes: readonly SnapshotNode[], hasHeaders: boolean): boolean {
  let length = 0;
  return containsNode(nodes, (node) => {
    if (node.kind === 'words') length += node.text.trim().length;
    if (node.kind === 'frame' || (!hasHeaders && length > MAX_DATA_CELL_LENGTH)) return true;
    return node.kind === 'block' && (node.shape === 'table' || (!hasHeaders && node.shape === 'heading'));
  });
}
