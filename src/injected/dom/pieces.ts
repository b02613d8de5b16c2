// What a survey is made of.
import type { Control } from './controls.js';
import { oneLine } from './text.js';

/** `spaced` flows in a line, apart from its neighbours. */
export type Shape =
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

export interface Block {
  kind: 'block';
  shape: Shape;
  element: Element;
  pieces: Piece[];
}

export interface Words {
  kind: 'words';
  text: string;
  keepsLines: boolean;
  /** The control whose label they are in. */
  labelled?: Element;
}

export type Piece = Block | Words | Control | { kind: 'image'; text: string } | { kind: 'frame'; element: Element };

export interface Summary {
  text: string;
  /** The same with a line for each block. */
  lines: string;
  images: string;
  controls: number;
  frames: number;
}

/** What is in some pieces. It stops once there is more text than `enough`, so that a large part costs little. */
export function summaryOf(pieces: readonly Piece[], enough: number, withNames = false): Summary {
  const summary: Summary = { text: '', lines: '', images: '', controls: 0, frames: 0 };
  let length = 0;
  const add = (some: readonly Piece[]): void => {
    for (const piece of some) {
      if (length > enough) return;
      if (piece.kind === 'frame') summary.frames++;
      else if (piece.kind === 'image') summary.images += ` ${piece.text}`;
      else if (piece.kind === 'block') {
        const gap = piece.shape === 'spaced' ? ' ' : flows(piece) ? '' : '\n';
        summary.text += gap;
        add(piece.pieces);
        summary.text += gap;
      } else {
        if (piece.kind === 'control') summary.controls++;
        const text = piece.kind === 'words' ? piece.text : withNames && !piece.isUnseen ? shownBy(piece) : '';
        summary.text += piece.kind === 'words' && !piece.keepsLines ? text.replaceAll('\n', ' ') : text;
        length += text.replace(/\s+/g, '').length;
      }
    }
  };
  add(pieces);
  const lines = summary.text.replace(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : ' ')).trim();
  return { ...summary, lines, text: oneLine(summary.text), images: oneLine(summary.images) };
}

/** Whether it goes on in the line. */
export function flows(piece: Piece): boolean {
  return piece.kind !== 'block' || /^(inline|spaced|struck)$/.test(piece.shape);
}

function shownBy({ text, name, element }: Control): string {
  return text || (element.matches('input:is([type=button], [type=submit], [type=reset])') ? name : '');
}
