// Arranges a block's children as the page shows them.
import type { SnapshotBlock } from './nodes.js';

/** Called for every element once its children have been walked. It may change the block's nodes and shape. */
export function arrangeBlock(
  _block: SnapshotBlock,
  _role: string | null,
  _style: CSSStyleDeclaration,
  _display: string,
): void {}
