// Renders a DOM snapshot as the Markdown that `webmcp_read_page` returns.

import { FRAME_MARK } from '../../../core/injected-script.js';
import {
  BEHIND_LAYERS,
  limitClippedText,
  MAX_SNAPSHOT_DEPTH,
  MAX_SNAPSHOT_ELEMENTS,
  MAX_SNAPSHOT_SIZE,
  markClippedText,
  markGap,
  markRegion,
  parseSnapshot,
} from '../../../core/snapshot.js';
import { formatControl, hasState, NAME_CLIP_LENGTH, type SnapshotControl } from '../controls.js';
import { elementIdOf } from '../elements.js';
import { clipForSnapshot, normalizeWhitespace, quoteForSnapshot } from '../text.js';
import { hasContent } from './blocks.js';
import type { SnapshotLayer } from './layers.js';
import { clipLikeControls } from './like-controls.js';
import { expandMark, resolveMarks, resolveScrollMarks, TOUCHES_PREVIOUS } from './marks.js';
import { isInline, type SnapshotBlock, type SnapshotImage, type SnapshotNode, type SnapshotText } from './nodes.js';
import { formatPicture, isLivePicture } from './pictures.js';
import { codeTextOf } from './preformatted.js';
import { regionNameOf } from './regions.js';
import { formatTable } from './tables.js';
import type { DomSnapshot } from './take-snapshot.js';

/**
 * How many characters of clipped text are kept for each document. Clipped text is not shown, but is searched and
 * compared.
 */
export const MAX_CLIPPED_SIZE = 4_194_304;

const LIMITS = `${MAX_SNAPSHOT_ELEMENTS} elements, ${MAX_SNAPSHOT_SIZE} characters`;
const TRUNCATION_NOTE = markGap(`The page is over the limits of a reading, and the rest is left out: ${LIMITS}.`);
const DEPTH_NOTE = `(What is nested more than ${MAX_SNAPSHOT_DEPTH} levels deep is left out here. A query searches it too.)`;

/** Renders a snapshot as Markdown, dialogs first. The text contains the markers for clipped and omitted parts. */
export function snapshotToMarkdown(
  { page, layers, names, deepParts, isTruncated }: DomSnapshot,
  links = false,
): string {
  const options: WriterOptions = { names, links, pictures: [] };
  const write = (block: SnapshotBlock): string =>
    new MarkdownWriter(options, block === page).write(block === page ? page.nodes : [block]).join('\n');
  const behind = write(page);
  const inFront = layers.map((layer) => [
    behind || layer.name !== undefined ? headingOf(layer) : '',
    write(layer.block),
  ]);
  const parts = [[picturesNote(options.pictures)], ...inFront, [layers.length && behind ? BEHIND_LAYERS : '', behind]];
  const joined = parts.map((lines) => lines.filter(Boolean).join('\n')).join('\n\n');
  const text = clipLikeControls(resolveScrollMarks(joined));
  const deep = parseSnapshot(resolveScrollMarks(new MarkdownWriter(options).write(deepParts).join('\n'))).whole;
  const marked = limitClippedText(deep ? `${text}\n\n${markClippedText(DEPTH_NOTE, deep)}` : text, MAX_CLIPPED_SIZE);
  // Strip the markers before truncating, because a cut could split one.
  const short = marked.length > MAX_SNAPSHOT_SIZE ? parseSnapshot(marked).text : '';
  const isTooLong = short.length > MAX_SNAPSHOT_SIZE;
  const kept = isTooLong ? short.slice(0, MAX_SNAPSHOT_SIZE) : marked;
  return `${kept.toWellFormed()}\n\n${isTruncated || isTooLong ? TRUNCATION_NOTE : ''}`.trim();
}

/** A live picture is a gap, because a step may change it and leave the rest of the page as it is. */
function picturesNote(pictures: readonly SnapshotImage[]): string {
  if (pictures.some(isLivePicture))
    return markGap('What a canvas, graphic or video shows is not read: see webmcp_screenshot.');
  return pictures.length ? '(To see the images, use webmcp_screenshot.)' : '';
}

/** A menu item and the one link in it are one control to a person. Keeps the inner, unless only the outer has a state. */
function withoutRepeatedControl(nodes: readonly SnapshotNode[]): readonly SnapshotNode[] {
  const [outer] = nodes;
  if (outer?.kind !== 'control' || nodes.length === 1 || !outer.name) return nodes;
  const content = nodes.slice(1).filter(hasContent);
  const inner = content.length === 1 && content[0]?.kind === 'block' ? content[0].nodes : [];
  if (inner.length !== 1 || inner[0]?.kind !== 'control' || inner[0].name !== outer.name) return nodes;
  // A field is never left out for its wrapper.
  if (!hasState(outer)) return content;
  return hasState(inner[0]) || !/^(link|button|presentation|none)$/.test(inner[0].role) ? nodes : [outer];
}

function headingOf({ name }: SnapshotLayer): string {
  if (name === undefined) return 'In front of the page:';
  return `A dialog${name && ` ${quoteForSnapshot(name, NAME_CLIP_LENGTH)}`} is in front of the page:`;
}

interface WriterOptions {
  names: DomSnapshot['names'];
  /** Every link gets its address. */
  links: boolean;
  /** Collects the pictures that have been written. */
  pictures: SnapshotImage[];
}

class MarkdownWriter {
  readonly #options: WriterOptions;
  /** Regions are marked only where their lines are the document's own, and not inside a list, a cell or another region. */
  #marksRegions: boolean;
  readonly #lines: string[] = [];
  #line = '';
  /** Where its lines go: into the document, into an item or a quotation, or into the one line of a heading or a cell. */
  #context: 'document' | 'item' | 'line' = 'document';
  /** Tracked separately, because `endsWith` on the line would flatten the string at every append. */
  #endsInSpace = false;

  constructor(options: WriterOptions, marksRegions = false) {
    this.#options = options;
    this.#marksRegions = marksRegions;
  }

  write(nodes: readonly SnapshotNode[]): string[] {
    this.#addAll(nodes);
    this.#endLine();
    if (this.#lines.at(-1) === '') this.#lines.pop();
    return this.#lines;
  }

  #linesOf(nodes: readonly SnapshotNode[], context: 'item' | 'line' = 'line'): string[] {
    const writer = new MarkdownWriter(this.#options);
    writer.#context = this.#context === 'line' ? 'line' : context;
    return writer.write(nodes).filter(Boolean);
  }

  #endLine(): void {
    const line = resolveMarks(this.#line).trim();
    this.#line = '';
    // A page's text must not pass for a heading or a table row.
    if (line) this.#lines.push(this.#context === 'line' ? line : line.replace(/^(?=#{1,6} |\| )/, '\\'));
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
    for (const [index, node] of nodes.entries()) {
      if (node.kind === 'block') this.#addBlock(node);
      else if (node.kind === 'words') this.#addWords(node);
      else if (node.kind === 'control') this.#addControl(node, nodes[index + 1]);
      else if (node.kind === 'image') this.#addImage(node);
      else {
        this.#endLine();
        if (node.kind === 'frame') this.#lines.push(FRAME_MARK + elementIdOf(node.element));
        else this.#lines.push(node.isGap ? markGap(node.text) : `(${node.text})`);
      }
    }
  }

  #addControl(control: SnapshotControl, next: SnapshotNode | undefined): void {
    // A canvas that takes clicks is written once, as a picture with the same reference.
    const isPicture = control.role === 'generic' && next?.kind === 'image' && next.picture?.element === control.element;
    // A grid listens on every cell. A step finds a cell by its text, so a reference for each would only double the table.
    const isPlainCell = control.role === 'gridcell' && control.text !== '' && !hasState(control);
    if (isPlainCell) this.#append(` ${control.shownName ?? control.text} `);
    else if (!isPicture) this.#append(` ${formatControl(control, true, this.#options.links)}${next ? ' ' : ''}`);
  }

  #addImage(image: SnapshotImage): void {
    const text = formatPicture(image) ?? clipForSnapshot(normalizeWhitespace(image.text), NAME_CLIP_LENGTH);
    if (image.picture) this.#options.pictures.push(image);
    this.#append(` ![${text}] `);
  }

  #addWords({ text, shown = text, keepsLines, labelled }: SnapshotText): void {
    const name = labelled && this.#options.names.get(labelled);
    // Skip a label's text if its control's name already contains it.
    if (name && name.length <= NAME_CLIP_LENGTH && name.includes(normalizeWhitespace(text))) return;
    // The text touches that of the box before it, whose line has been ended.
    if (shown.startsWith(TOUCHES_PREVIOUS) && !this.#line.trim() && /^[^#|(\p{Cc}]/u.test(this.#lines.at(-1) ?? ''))
      this.#line = this.#lines.pop() ?? '';
    for (const [index, line] of (keepsLines ? shown.split('\n') : [shown]).entries()) {
      if (index) this.#endLine();
      this.#append(line.replace(/\s+/g, ' '));
    }
  }

  #addBlock(block: SnapshotBlock): void {
    const { shape, element } = block;
    const nodes = withoutRepeatedControl(block.nodes);
    const region = this.#marksRegions && !isInline(block) && regionNameOf(block);
    if (region) this.#addRegion(block, region);
    else if (block.mark) this.#addAll(expandMark(block));
    else if (shape === 'inline') this.#addAll(nodes);
    else if (shape === 'spaced' || shape === 'cell') this.#addBetween(() => this.#append(' '), nodes);
    else if (shape === 'paragraph') this.#addBetween(() => this.#gap(), nodes);
    else if (shape === 'table') this.#addTable(block);
    else if (shape === 'code') this.#addCode(block);
    else if (shape === 'quote') this.#addPrefixed(nodes, '> ', '> ');
    else if (shape === 'heading' && this.#context !== 'line') {
      const level = Number(element.getAttribute('aria-level') ?? element.localName[1]) || 2;
      const text = this.#linesOf(nodes).join(' ');
      this.#gap();
      if (text) this.#lines.push(`${'#'.repeat(Math.min(Math.max(level, 1), 6))} ${text}`);
    } else if (shape === 'item' || block.marker) this.#addItem(block);
    else if (nodes[0]?.kind === 'control' && nodes[0].role === 'treeitem') this.#addPrefixed(nodes, '', '  ');
    else this.#addBetween(() => this.#endLine(), nodes);
  }

  #addRegion(block: SnapshotBlock, name: string): void {
    this.#endLine();
    const start = this.#lines.length;
    this.#marksRegions = false;
    this.#addBlock(block);
    this.#endLine();
    this.#marksRegions = true;
    const lines = this.#lines.splice(start);
    const [from, to] = [lines.findIndex(Boolean), lines.findLastIndex(Boolean) + 1];
    if (to) lines.splice(from, to - from, markRegion(name, lines.slice(from, to).join('\n')));
    this.#addLines(lines);
  }

  #addBetween(divide: () => void, nodes: readonly SnapshotNode[]): void {
    divide();
    this.#addAll(nodes);
    divide();
  }

  #addItem({ nodes, marker = '' }: SnapshotBlock): void {
    const lead = /^[\p{L}\p{N}.-]+[.)]$/u.test(marker) ? `${marker} ` : `- ${marker && `${marker} `}`;
    this.#addPrefixed(nodes, lead, ' '.repeat(lead.startsWith('- ') ? 2 : lead.length));
  }

  #addPrefixed(nodes: readonly SnapshotNode[], lead: string, indent: string): void {
    this.#endLine();
    this.#addLines(this.#linesOf(nodes, 'item').map((line, index) => (index ? indent : lead) + line));
  }

  #addCode({ nodes }: SnapshotBlock): void {
    const code = codeTextOf(nodes, (node) => this.#linesOf([node]).join(' '));
    const fence = code.includes('```') ? '~~~~' : '```';
    if (this.#context === 'line' && /^[^`]+$/.test(code))
      this.#append(` \`${code.trim().replace(/\s*\n\s*/g, ' ')}\` `);
    else {
      this.#gap();
      if (code) this.#addLines([fence, ...code.split('\n'), fence, '']);
    }
  }

  #addTable(block: SnapshotBlock): void {
    const table = formatTable(block, (nodes) => this.#linesOf(nodes));
    if (!table) {
      this.#addBetween(() => this.#endLine(), block.nodes);
      return;
    }
    this.#addBetween(() => this.#gap(), table.before);
    this.#addLines(table.lines);
    this.#addBetween(() => this.#gap(), table.after);
  }
}
