// Reads code editors, which draw only some of their lines.
import type { SnapshotNode } from './nodes.js';

/** The nodes that stand for a code editor, in place of its children. Nothing for any other element. */
export function readCodeEditor(_element: Element): SnapshotNode[] | undefined {
  return undefined;
}
