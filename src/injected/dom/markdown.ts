// Renders a DOM snapshot as the Markdown that `webmcp_read_page` returns.

import { FRAME_MARK } from '../../core/injected-script.js';
import {
  limitClippedText,
  MAX_SNAPSHOT_DEPTH,
  MAX_SNAPSHOT_ELEMENTS,
  MAX_SNAPSHOT_SIZE,
  markClippedText,
  markGap,
  parseSnapshot,
} from '../../core/snapshot.js';
import { formatControl, NAME_CLIP_LENGTH } from './controls.js';
import { elementIdOf } from './elements.js';
import type { DomSnapshot, SnapshotLayer } from './snapshot.js';
import type { SnapshotBlock, SnapshotNode, SnapshotText } from './snapshot-nodes.js';
import { clipForSnapshot, normalizeWhitespace, quoteForSnapshot } from './text.js';

/**
 * How many characters of clipped text are kept for each document. Clipped text is not shown, but is searched and
 * compared.
 */
export const MAX_CLIPPED_SIZE = 4_194_304;

const LIMITS = `${MAX_SNAPSHOT_ELEMENTS} elements, ${MAX_SNAPSHOT_SIZE} characters`;
const TRUNCATION_NOTE = markGap(`The page is over the limits of a reading, and the rest is left out: ${LIMITS}.`);
const DEPTH_NOTE = `(What is nested more than ${MAX_SNAPSHOT_DEPTH} levels deep is left out here. A query searches it too.)`;
/** A table with no headers and a cell longer than this is treated as a layout table. */
const MAX_DATA_CELL_LENGTH = 400;
const MAX_COLSPAN = 50;

/** Renders a snapshot as Markdown, dialogs first. The text contains the markers for clipped and omitted parts. */
export function snapshotToMarkdown({ page, layers, names, deepParts, isTruncated }: DomSnapshot): string {
  const write = (block: SnapshotBlock): string => new MarkdownWriter(names).write([block]).join('\n');
  const behind = write(page);
  const inFront = layers.map((layer) => [
    behind || layer.name !== undefined ? headingOf(layer) : '',
    write(layer.block),
  ]);
  const parts = [...inFront, [layers.length && behind ? 'Behind it:' : '', behind]];
  const text = parts.map((lines) => lines.filter(Boolean).join('\n')).join('\n\n');
  const deep = parseSnapshot(new MarkdownWriter(names).write(deepParts).join('\n')).whole;
  const marked = limitClippedText(deep ? `${text}\n\n${markClippedText(DEPTH_NOTE, deep)}` : text, MAX_CLIPPED_SIZE);
  // Strip the markers before truncating, because a cut could split one.
  const short = marked.length > MAX_SNAPSHOT_SIZE ? parseSnapshot(marked).text : '';
  const isTooLong = short.length > MAX_SNAPSHOT_SIZE;
  const kept = isTooLong ? short.slice(0, MAX_SNAPSHOT_SIZE) : marked;
  return `${kept.toWellFormed()}\n\n${isTruncated || isTooLong ? TRUNCATION_NOTE : ''}`.trim();
}

function headingOf({ name }: SnapshotLayer): string {
  if (name === undefined) return 'In front of the page:';
  return `A dialog${name && ` ${quoteForSnapshot(name, NAME_CLIP_LENGTH)}`} is in front of the page:`;
}

class MarkdownWriter {
  readonly #names: DomSnapshot['names'];
  readonly #lines: string[] = [];
  #line = '';
  /** Tracked separately, because `endsWith` on the line would flatten the string at every append. */
  #endsInSpace = false;

  constructor(names: DomSnapshot['names']) {
    this.#names = names;
  }

  write(nodes: readonly SnapshotNode[]): string[] {
    this.#addAll(nodes);
    this.#endLine();
    if (this.#lines.at(-1) === '') this.#lines.pop();
    return this.#lines;
  }

  #linesOf(nodes: readonly SnapshotNode[]): string[] {
    return new MarkdownWriter(this.#names).write(nodes).filter(Boolean);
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

  #addAll(nodes: readonly SnapshotNode[]): void {
    for (const node of nodes) {
      if (node.kind === 'block') this.#addBlock(node);
      else if (node.kind === 'words') this.#addWords(node);
      else if (node.kind === 'control') this.#append(` ${formatControl(node)}`);
      else if (node.kind === 'image')
        this.#append(` ![${clipForSnapshot(normalizeWhitespace(node.text), NAME_CLIP_LENGTH)}] `);
      else {
        this.#endLine();
        this.#lines.push(FRAME_MARK + elementIdOf(node.element));
      }
    }
  }

  #addWords({ text, keepsLines, labelled }: SnapshotText): void {
    const name = labelled && this.#names.get(labelled);
    // Skip a label's text if its control's name already contains it.
    if (name && name.length <= NAME_CLIP_LENGTH && name.includes(normalizeWhitespace(text))) return;
    for (const [index, line] of (keepsLines ? text.split('\n') : [text]).entries()) {
      if (index) this.#endLine();
      this.#append(line.replace(/\s+/g, ' '));
    }
  }

  #addBlock(block: SnapshotBlock): void {
    const { shape, nodes, element } = block;
    if (shape === 'inline') this.#addAll(nodes);
    else if (shape === 'struck') this.#append(this.#linesOf(nodes).join(' ').replace(/.+/, '~~$&~~'));
    else if (shape === 'spaced' || shape === 'cell') this.#addBetween(() => this.#append(' '), nodes);
    else if (shape === 'paragraph') this.#addBetween(() => this.#gap(), nodes);
    else if (shape === 'list') this.#addList(block);
    else if (shape === 'table') this.#addTable(block);
    else if (shape === 'code') this.#addCode(block);
    else if (shape === 'heading') {
      const level = Number(element.getAttribute('aria-level') ?? element.localName[1]) || 2;
      const text = this.#linesOf(nodes).join(' ');
      this.#gap();
      if (text) this.#lines.push(`${'#'.repeat(Math.min(Math.max(level, 1), 6))} ${text}`);
    } else if (shape === 'item') this.#addItem(block, '- ');
    else this.#addBetween(() => this.#endLine(), nodes);
  }

  #addBetween(divide: () => void, nodes: readonly SnapshotNode[]): void {
    divide();
    this.#addAll(nodes);
    divide();
  }

  #addList({ element, nodes }: SnapshotBlock): void {
    let number = element instanceof HTMLOListElement ? element.start : undefined;
    this.#endLine();
    for (const node of nodes) {
      if (number === undefined || node.kind !== 'block' || node.shape !== 'item') this.#addAll([node]);
      else this.#addItem(node, `${number++}. `);
    }
    this.#endLine();
  }

  #addItem({ nodes }: SnapshotBlock, marker: string): void {
    this.#endLine();
    this.#addLines(this.#linesOf(nodes).map((line, index) => (index ? ' '.repeat(marker.length) : marker) + line));
  }

  #addCode({ nodes }: SnapshotBlock): void {
    const textOf = (node: SnapshotNode): string => {
      if (node.kind === 'words') return node.text;
      if (node.kind !== 'block') return this.#linesOf([node]).join(' ');
      const text = node.nodes.map(textOf).join('');
      return node.shape === 'block' && !text.endsWith('\n') ? `${text}\n` : text;
    };
    const code = nodes.map(textOf).join('').trimEnd();
    const fence = code.includes('```') ? '~~~~' : '```';
    this.#gap();
    if (code) this.#addLines([fence, ...code.split('\n'), fence, '']);
  }

  #addTable({ nodes }: SnapshotBlock): void {
    const [rows, others] = partitionByShape(nodes, 'row');
    const cells = rows.map((row) => partitionByShape(row.nodes, 'cell'));
    const hasHeaders = cells.some(([own]) => own.some(({ element }) => element.matches('th, [role$=header]')));
    // Decide before rendering any cell, or nested tables would be rendered twice at each level.
    if (!rows.length || cells.some(([own]) => own.some((cell) => isLayoutCell(cell.nodes, hasHeaders)))) {
      this.#addBetween(() => this.#endLine(), nodes);
      return;
    }
    const table = cells.map(([own, loose]) =>
      own.flatMap(({ nodes: inCell, element }, column) => {
        const text = this.#linesOf(column ? inCell : [...loose, ...inCell]).join(' ');
        const span = Math.min((element as HTMLTableCellElement).colSpan ?? 1, MAX_COLSPAN);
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
