// Questions about a snapshot's blocks that the code for tables, virtual lists and visual order shares.
import { ariaOf } from '../aria.js';
import type { SnapshotBlock, SnapshotNode } from './nodes.js';

/** Edges this close count as aligned, which allows for borders and rounding. */
export const EDGE_TOLERANCE_PX = 2;

const contentCache = new WeakMap<SnapshotBlock, boolean>();

export function isBlock(node: SnapshotNode): node is SnapshotBlock {
  return node.kind === 'block';
}

/** Whether a node adds anything to a reading. The answer is cached, so ask only once the walk has left the node. */
export function hasContent(node: SnapshotNode): boolean {
  if (node.kind !== 'block') return node.kind !== 'words' || /\S/.test(node.shown ?? node.text);
  // Most blocks begin with a text or a control, which is quicker to look at than the cache.
  const [first] = node.nodes;
  if (first && first.kind !== 'block' && hasContent(first)) return true;
  let result = contentCache.get(node);
  if (result === undefined) {
    result = node.nodes.some(hasContent);
    contentCache.set(node, result);
  }
  return result;
}

/** Discards the cached answers of `hasContent`, for blocks whose descendants have been moved. */
export function forgetContent(blocks: Iterable<SnapshotBlock>): void {
  for (const block of blocks) contentCache.delete(block);
}

export function containsNode(nodes: readonly SnapshotNode[], predicate: (node: SnapshotNode) => boolean): boolean {
  return nodes.some((node) => predicate(node) || (isBlock(node) && containsNode(node.nodes, predicate)));
}

export function boxOf({ element }: { element: Element }): DOMRect {
  return element.getBoundingClientRect();
}

export function isAligned(edge: number, other: number): boolean {
  return Math.abs(edge - other) <= EDGE_TOLERANCE_PX;
}

/** The value of an ARIA property that is an integer, such as `rowindex`. Undefined if it is missing or malformed. */
export function ariaIntegerOf(element: Element, name: string): number | undefined {
  const value = ariaOf(element, name);
  return value !== null && /^\s*(-1|\d{1,15})\s*$/.test(value) ? Number(value) : undefined;
}
