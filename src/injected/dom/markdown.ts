// A survey as Markdown.
import {
  limitClips,
  MAX_READ_DEPTH,
  MAX_READ_ELEMENTS,
  MAX_READING_SIZE,
  markClip,
  markGap,
  parseReading,
} from '../../core/reading.js';
import { FRAME_MARK } from '../../protocol/access.js';
import { LONGEST_NAME, tokenOf } from './controls.js';
import { numberOf } from './elements.js';
import type { Block, Piece, Words } from './pieces.js';
import type { Layer, Survey } from './survey.js';
import { clipped, oneLine, quotedInReading } from './text.js';

/** Of one document, the text that a reading cuts short, and that is still searched and compared. */
export const MAX_CLIPPED_SIZE = 4_194_304;

const LIMITS = `${MAX_READ_ELEMENTS} elements, ${MAX_READING_SIZE} characters`;
const CUT = markGap(`The page is over the limits of a reading, and the rest is left out: ${LIMITS}.`);
const TOO_DEEP = `(What is nested more than ${MAX_READ_DEPTH} levels deep is left out here. A query searches it too.)`;
/** A longer cell, in a table without headers, is a part of a layout. */
const LONGEST_CELL = 400;
const MOST_COLUMNS = 50;

/** With the marks of `core/reading.ts`. */
export function markdownOf({ page, layers, names, deepParts, isCut }: Survey): string {
  const write = (block: Block): string => new Writer(names).write([block]).join('\n');
  const behind = write(page);
  const inFront = layers.map((layer) => [
    behind || layer.name !== undefined ? headingOf(layer) : '',
    write(layer.block),
  ]);
  const parts = [...inFront, [layers.length && behind ? 'Behind it:' : '', behind]];
  const text = parts.map((lines) => lines.filter(Boolean).join('\n')).join('\n\n');
  const deep = parseReading(new Writer(names).write(deepParts).join('\n')).whole;
  const marked = limitClips(deep ? `${text}\n\n${markClip(TOO_DEEP, deep)}` : text, MAX_CLIPPED_SIZE);
  // Only a text without marks can be cut at any place.
  const short = marked.length > MAX_READING_SIZE ? parseReading(marked).text : '';
  const isTooLong = short.length > MAX_READING_SIZE;
  const kept = isTooLong ? short.slice(0, MAX_READING_SIZE) : marked;
  return `${kept.toWellFormed()}\n\n${isCut || isTooLong ? CUT : ''}`.trim();
}

function headingOf({ name }: Layer): string {
  if (name === undefined) return 'In front of the page:';
  return `A dialog${name && ` ${quotedInReading(name, LONGEST_NAME)}`} is in front of the page:`;
}

class Writer {
  readonly #names: Survey['names'];
  readonly #lines: string[] = [];
  #line = '';
  /** Asking the line itself would flatten it each time. */
  #endsInSpace = false;

  constructor(names: Survey['names']) {
    this.#names = names;
  }

  write(pieces: readonly Piece[]): string[] {
    this.#addAll(pieces);
    this.#endLine();
    if (this.#lines.at(-1) === '') this.#lines.pop();
    return this.#lines;
  }

  #linesOf(pieces: readonly Piece[]): string[] {
    return new Writer(this.#names).write(pieces).filter(Boolean);
  }

  #endLine(): void {
    const line = this.#line.trim();
    if (line) this.#lines.push(line);
    this.#line = '';
  }

  #gap(): void {
    this.#endLine();
    if (this.#lines.at(-1)) this.#lines.push('');
  }

  #addLines(lines: readonly string[]): void {
    for (const line of lines) this.#lines.push(line);
  }

  #append(text: string): void {
    this.#line += this.#endsInSpace && text.startsWith(' ') ? text.slice(1) : text;
    if (text) this.#endsInSpace = text.endsWith(' ');
  }

  #addAll(pieces: readonly Piece[]): void {
    for (const piece of pieces) {
      if (piece.kind === 'block') this.#addBlock(piece);
      else if (piece.kind === 'words') this.#addWords(piece);
      else if (piece.kind === 'control') this.#append(` ${tokenOf(piece)}`);
      else if (piece.kind === 'image') this.#append(` ![${clipped(oneLine(piece.text), LONGEST_NAME)}] `);
      else {
        this.#endLine();
        this.#lines.push(FRAME_MARK + numberOf(piece.element));
      }
    }
  }

  #addWords({ text, keepsLines, labelled }: Words): void {
    const name = labelled && this.#names.get(labelled);
    // Its control says it already.
    if (name && name.length <= LONGEST_NAME && name.includes(oneLine(text))) return;
    for (const [index, line] of (keepsLines ? text.split('\n') : [text]).entries()) {
      if (index) this.#endLine();
      this.#append(line.replace(/\s+/g, ' '));
    }
  }

  #addBlock(block: Block): void {
    const { shape, pieces, element } = block;
    if (shape === 'inline') this.#addAll(pieces);
    else if (shape === 'struck') this.#append(this.#linesOf(pieces).join(' ').replace(/.+/, '~~$&~~'));
    else if (shape === 'spaced' || shape === 'cell') this.#addBetween(() => this.#append(' '), pieces);
    else if (shape === 'paragraph') this.#addBetween(() => this.#gap(), pieces);
    else if (shape === 'list') this.#addList(block);
    else if (shape === 'table') this.#addTable(block);
    else if (shape === 'code') this.#addCode(block);
    else if (shape === 'heading') {
      const level = Number(element.getAttribute('aria-level') ?? element.localName[1]) || 2;
      const text = this.#linesOf(pieces).join(' ');
      this.#gap();
      if (text) this.#lines.push(`${'#'.repeat(Math.min(Math.max(level, 1), 6))} ${text}`);
    } else if (shape === 'item') this.#addItem(block, '- ');
    else this.#addBetween(() => this.#endLine(), pieces);
  }

  #addBetween(divide: () => void, pieces: readonly Piece[]): void {
    divide();
    this.#addAll(pieces);
    divide();
  }

  #addList({ element, pieces }: Block): void {
    let number = element instanceof HTMLOListElement ? element.start : undefined;
    this.#endLine();
    for (const piece of pieces) {
      if (number === undefined || piece.kind !== 'block' || piece.shape !== 'item') this.#addAll([piece]);
      else this.#addItem(piece, `${number++}. `);
    }
    this.#endLine();
  }

  #addItem({ pieces }: Block, marker: string): void {
    this.#endLine();
    this.#addLines(this.#linesOf(pieces).map((line, index) => (index ? ' '.repeat(marker.length) : marker) + line));
  }

  #addCode({ pieces }: Block): void {
    const textOf = (piece: Piece): string => {
      if (piece.kind === 'words') return piece.text;
      if (piece.kind !== 'block') return this.#linesOf([piece]).join(' ');
      const text = piece.pieces.map(textOf).join('');
      return piece.shape === 'block' && !text.endsWith('\n') ? `${text}\n` : text;
    };
    const code = pieces.map(textOf).join('').trimEnd();
    const fence = code.includes('```') ? '~~~~' : '```';
    this.#gap();
    if (code) this.#addLines([fence, ...code.split('\n'), fence, '']);
  }

  #addTable({ pieces }: Block): void {
    const [rows, others] = partsOf(pieces, 'row');
    const cells = rows.map((row) => partsOf(row.pieces, 'cell'));
    const hasHeaders = cells.some(([own]) => own.some(({ element }) => element.matches('th, [role$=header]')));
    // Checked before anything is written, or tables in tables would be written twice for each level.
    if (!rows.length || cells.some(([own]) => own.some((cell) => isLayout(cell.pieces, hasHeaders)))) {
      this.#addBetween(() => this.#endLine(), pieces);
      return;
    }
    const table = cells.map(([own, loose]) =>
      own.flatMap(({ pieces: inCell, element }, column) => {
        const text = this.#linesOf(column ? inCell : [...loose, ...inCell]).join(' ');
        const span = Math.min((element as HTMLTableCellElement).colSpan ?? 1, MOST_COLUMNS);
        return [text.replaceAll('|', '\\|'), ...Array<string>(span - 1).fill('')];
      }),
    );
    const [head = [], ...body] = table.filter((row) => row.some(Boolean));
    const lineOf = (row: string[]): string => `| ${row.join(' | ')} |`;
    this.#gap();
    this.#addAll([...others, ...cells.flatMap(([own, loose]) => (own.length ? [] : loose))]);
    this.#gap();
    if (head.length) this.#addLines([lineOf(head), lineOf(head.map(() => '---')), ...body.map(lineOf), '']);
  }
}

/** The outermost blocks of one shape, and all that is not in one. */
function partsOf(
  pieces: readonly Piece[],
  shape: 'row' | 'cell',
  parts: [Block[], Piece[]] = [[], []],
): [Block[], Piece[]] {
  for (const piece of pieces) {
    if (piece.kind === 'block' && piece.shape === shape) parts[0].push(piece);
    else if (piece.kind === 'block' && has(piece.pieces, (inner) => inner.kind === 'block' && inner.shape === shape))
      partsOf(piece.pieces, shape, parts);
    else parts[1].push(piece);
  }
  return parts;
}

function has(pieces: readonly Piece[], isIt: (piece: Piece) => boolean): boolean {
  return pieces.some((piece) => isIt(piece) || (piece.kind === 'block' && has(piece.pieces, isIt)));
}

function isLayout(pieces: readonly Piece[], hasHeaders: boolean): boolean {
  let length = 0;
  return has(pieces, (piece) => {
    if (piece.kind === 'words') length += piece.text.trim().length;
    if (piece.kind === 'frame' || (!hasHeaders && length > LONGEST_CELL)) return true;
    return piece.kind === 'block' && (piece.shape === 'table' || (!hasHeaders && piece.shape === 'heading'));
  });
}
