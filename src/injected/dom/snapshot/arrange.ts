// Arranges a block's children as the page shows them.
import { hasContent, isBlock } from './blocks.js';
import { emptyCollapsedColumns } from './collapsed-columns.js';
import { recognizeTable } from './css-tables.js';
import type { SnapshotBlock } from './nodes.js';
import { joinTableParts } from './split-tables.js';
import { noteMissingRows } from './virtual-lists.js';
import { orderVisually } from './visual-order.js';

/** Called for every element once its children have been walked. It may change the block's nodes and shape. */
export function arrangeBlock(
  block: SnapshotBlock,
  role: string | null,
  style: CSSStyleDeclaration,
  display: string,
): void {
  const { nodes } = block;
  // Most elements hold only text, and have nothing to arrange.
  const isLeaf = !nodes.some(isBlock);
  if (isLeaf && display === 'inline' && role === null) return;
  let content = nodes.filter(hasContent);
  orderVisually(block, content, style, display);
  if (block.nodes !== nodes) content = block.nodes.filter(hasContent);
  recognizeTable(block, content, display);
  if (block.shape === 'table') emptyCollapsedColumns(block);
  joinTableParts(block, role);
  if (!isLeaf) noteMissingRows(block, content, role, style);
}
