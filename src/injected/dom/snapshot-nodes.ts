// What a survey is made of.
import type { SnapshotControl } from './controls.js';
import { normalizeWhitespace } from './text.js';

/** `spaced` flows in a line, apart from its neighbours. */
export type BlockShape =
  | 'inline'
  | 'spaced'
  | 'struck'
  | 'block'
  | 'paragraph'
  | 'heading'
  | 'list'
  | 'item'
  | 'table'
  | 'row'
  | 'cell'
  | 'code';

export interface SnapshotBlock {
  kind: 'block';
  shape: BlockShape;
  element: Element;
  nodes: SnapshotNode[];
}

export interface SnapshotText {
  kind: 'words';
  text: string;
  keepsLines: boolean;
  /** The control whose label they are in. */
  labelled?: Element;
}

export type SnapshotNode =
  | SnapshotBlock
  | SnapshotText
  | SnapshotControl
  | { kind: 'image'; text: string }
  | { kind: 'frame'; element: Element };

export interface ContentSummary {
  text: string;
  /** The same with a line for each block. */
  lines: string;
  images: string;
  controls: number;
  frames: number;
}

/** What is in some nodes. It stops once there is more text than `enough`, so that a large part costs little. */
export function summarizeNodes(nodes: readonly SnapshotNode[], maxLength: number, withNames = false): ContentSummary {
  const summary: ContentSummary = { text: '', lines: '', images: '', controls: 0, frames: 0 };
  let length = 0;
  const add = (some: readonly SnapshotNode[]): void => {
    for (const node of some) {
      if (length > maxLength) return;
      if (node.kind === 'frame') summary.frames++;
      else if (node.kind === 'image') summary.images += ` ${node.text}`;
      else if (node.kind === 'block') {
        const gap = node.shape === 'spaced' ? ' ' : isInline(node) ? '' : '\n';
        summary.text += gap;
        add(node.nodes);
        summary.text += gap;
      } else {
        if (node.kind === 'control') summary.controls++;
        const text = node.kind === 'words' ? node.text : withNames && !node.isUnseen ? visibleTextOf(node) : '';
        summary.text += node.kind === 'words' && !node.keepsLines ? text.replaceAll('\n', ' ') : text;
        length += text.replace(/\s+/g, '').length;
      }
    }
  };
  add(nodes);
  const lines = summary.text.replace(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : ' ')).trim();
  return { ...summary, lines, text: normalizeWhitespace(summary.text), images: normalizeWhitespace(summary.images) };
}

/** Whether it goes on in the line. */
export function isInline(node: SnapshotNode): boolean {
  return node.kind !== 'block' || /^(inline|spaced|struck)$/.test(node.shape);
}

function visibleTextOf({ text, name, element }: SnapshotControl): string {
  return text || (element.matches('input:is([type=button], [type=submit], [type=reset])') ? name : '');
}
