// The node types of a DOM snapshot.
import type { SnapshotControl } from '../controls.js';
import { normalizeWhitespace } from '../text.js';

/** What marks.ts has a notation for. `onScroll` is content that is invisible, and likely to appear on scrolling. */
export type Mark = 'struck' | 'inserted' | 'superscript' | 'subscript' | 'onScroll';

/** How a block is laid out in Markdown. `spaced` is inline with a space on each side. */
export type BlockShape =
  | 'inline'
  | 'spaced'
  | 'block'
  | 'paragraph'
  | 'heading'
  | 'list'
  | 'item'
  | 'table'
  | 'row'
  | 'cell'
  | 'code'
  | 'quote';

/** An element in a DOM snapshot, with its child nodes. */
export interface SnapshotBlock {
  kind: 'block';
  shape: BlockShape;
  element: Element;
  nodes: SnapshotNode[];
  /** A list item's marker, unless it is a plain bullet. */
  marker?: string;
  /** The mark that encloses the whole block. */
  mark?: Mark;
}

/** A visible text node in a DOM snapshot. */
export interface SnapshotText {
  kind: 'words';
  /** The text in the DOM, which is empty for what CSS draws. Saved targets rely on it. */
  text: string;
  /** What a reading shows, where that differs: it has the marks of marks.ts, and what CSS draws. */
  shown?: string;
  keepsLines: boolean;
  /** The control whose `<label>` contains this text. */
  labelled?: Element;
}

/** Something that is drawn and not written. */
export interface SnapshotImage {
  kind: 'image';
  /** Its alternative text, which also names a control that has nothing else in it. */
  text: string;
  /** What a reading shows in place of `text` for a progress bar, a meter or an icon. */
  description?: string;
  /** Set if it is large enough to carry content of its own. */
  picture?: { element: Element; kind: string; name: string; size: string };
}

/** A sentence of pagewire's own about the page, shown in parentheses on a line of its own. */
export interface SnapshotNote {
  kind: 'note';
  text: string;
  /** It stands for content that could not be read, so a query says that it could not search there. */
  isGap?: boolean;
}

/** Any node of a DOM snapshot: a block, a text, a control, a note, an image's description or a frame. */
export type SnapshotNode =
  SnapshotBlock | SnapshotText | SnapshotControl | SnapshotNote | SnapshotImage | { kind: 'frame'; element: Element };

/** The text of some snapshot nodes, and how many controls and frames they contain. */
export interface ContentSummary {
  text: string;
  /** The text with a line break between blocks. */
  lines: string;
  images: string;
  controls: number;
  frames: number;
}

/** Summarizes the content of some nodes. It stops after `maxLength` characters, so that a large subtree is cheap. */
export function summarizeNodes(nodes: readonly SnapshotNode[], maxLength: number, withNames = false): ContentSummary {
  const summary: ContentSummary = { text: '', lines: '', images: '', controls: 0, frames: 0 };
  addToSummary(summary, nodes, maxLength, withNames);
  const { text, images } = summary;
  summary.text = normalizeWhitespace(text);
  summary.lines =
    text === summary.text ? text : text.replace(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : ' ')).trim();
  summary.images = normalizeWhitespace(images);
  return summary;
}

/** `room` is how many more characters are wanted, without white space. Returns what is left of it. */
function addToSummary(
  summary: ContentSummary,
  nodes: readonly SnapshotNode[],
  room: number,
  withNames: boolean,
): number {
  let left = room;
  for (const node of nodes) {
    if (left < 0) break;
    if (node.kind === 'frame') summary.frames++;
    else if (node.kind === 'image') summary.images += ` ${node.text}`;
    else if (node.kind === 'block') {
      const gap = node.shape === 'spaced' ? ' ' : isInline(node) ? '' : '\n';
      summary.text += gap;
      left = addToSummary(summary, node.nodes, left, withNames);
      summary.text += gap;
    } else if (node.kind !== 'note') {
      if (node.kind === 'control') summary.controls++;
      const text = node.kind === 'words' ? node.text : withNames && !node.isUnseen ? visibleTextOf(node) : '';
      summary.text += node.kind === 'words' && !node.keepsLines ? text.replaceAll('\n', ' ') : text;
      left -= text.replace(/\s+/g, '').length;
    }
  }
  return left;
}

/** Whether a snapshot node continues the current line of text. */
export function isInline(node: SnapshotNode): boolean {
  return node.kind !== 'block' || node.shape === 'inline' || node.shape === 'spaced';
}

function visibleTextOf({ text, name, element }: SnapshotControl): string {
  return text || (element.matches('input:is([type=button], [type=submit], [type=reset])') ? name : '');
}

/** A note that says what a snapshot leaves out. */
export function gapNote(text: string): SnapshotNote {
  return { kind: 'note', text, isGap: true };
}
