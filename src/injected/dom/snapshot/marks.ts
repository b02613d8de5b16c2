// The notation for meaning that lies in how text looks: `~~struck~~`, `++inserted++`, `^{superscript}` and `_{subscript}`.
// Until a line is complete, each sign is a private-use character. No page's text keeps those, so neighboring marks can
// be joined without touching what the page wrote.
import { normalizeWhitespace } from '../text.js';
import { isInline, type Mark, type SnapshotBlock, type SnapshotNode, type SnapshotText } from './nodes.js';

/** The characters that open and close each mark. */
const MARKS = {
  struck: ['\ue000', '\ue001'],
  inserted: ['\ue002', '\ue003'],
  superscript: ['\ue004', '\ue006'],
  subscript: ['\ue005', '\ue006'],
  onScroll: ['\ue007', '\ue008'],
} as const;

/** At the start of a text, this says that it touches the text before it, although the two are in separate boxes. */
export const TOUCHES_PREVIOUS = '\ue009';

const NOTATION: Record<string, string> = {
  '\ue000': '~~',
  '\ue001': '~~',
  '\ue002': '++',
  '\ue003': '++',
  '\ue004': '^{',
  '\ue005': '_{',
  '\ue006': '}',
};
/** A superscript that reads the same without its mark: the ending of an ordinal, or a sign that is raised anyway. */
const PLAIN_SUPERSCRIPT = /(?<=\d)\ue004(st|nd|rd|th)\ue006|\ue004([®™©℠*†‡°]*)\ue006|\ue005\ue006/g;

/** Encloses text in a mark. White space at its ends stays outside. */
export function markText(text: string, mark: Mark): string {
  const [open, close] = MARKS[mark];
  return text.replace(/\S(?:.*\S)?/g, (line) => open + line + close);
}

/** A marked block without its mark, between the texts that open and close that. */
export function expandMark({ mark, ...block }: SnapshotBlock): SnapshotNode[] {
  if (!mark) return [block];
  // A superscript that is a flex item is a block, and still belongs in one line with its mark.
  const inner: SnapshotBlock = mark === 'onScroll' ? block : { ...block, shape: 'inline' };
  return [drawnText(MARKS[mark][0]), inner, drawnText(MARKS[mark][1])];
}

/** A text that a reading shows and the DOM does not have. */
export function drawnText(shown: string): SnapshotText {
  return { kind: 'words', text: '', shown, keepsLines: false };
}

/** Shows `suffix` after the last text in a block. Returns false if the block has no text. */
export function appendToLastText({ nodes }: SnapshotBlock, suffix: string): boolean {
  for (const node of nodes.toReversed()) {
    if (node.kind === 'block' && appendToLastText(node, suffix)) return true;
    if (node.kind !== 'words' || !/\S/.test(node.text)) continue;
    // A badge may have the color of the row around it.
    if (!node.shown?.includes(suffix))
      node.shown = (node.shown ?? node.text).replace(/\S(?=\s*$)/, (last) => last + suffix);
    return true;
  }
  return false;
}

/** Writes the marks of a complete line in their notation. */
export function resolveMarks(line: string): string {
  if (!/[\ue000-\ue009]/.test(line)) return line;
  return line
    .replace(/\s*\ue009/g, '')
    .replace(/\ue001( *)\ue000|\ue003( *)\ue002/g, '$1$2')
    .replace(/([\ue004\ue005]) +/g, '$1')
    .replace(/ +\ue006/g, '\ue006 ')
    .replace(PLAIN_SUPERSCRIPT, '$1$2')
    .replace(/[\ue000-\ue006]/g, (sign) => NOTATION[sign] ?? '');
}

/** Writes the `onScroll` marks of a whole document, once for parts that follow each other. */
export function resolveScrollMarks(markdown: string): string {
  if (!/[\ue007\ue008]/.test(markdown)) return markdown;
  return markdown
    .replace(/(\n*)\ue008([\s|#-]*)\ue007(\n*)/g, (_, ...gaps) =>
      gaps
        .slice(0, 3)
        .join('')
        .replace(/\n\s*\n/g, '\n'),
    )
    .replace(
      /\ue007( ?)(?=(\n)?)/g,
      (_, _space, lineEnd) => `(Not shown yet, and may appear on scrolling:)${lineEnd ? '' : ' '}`,
    )
    .replace(/(^|\n)? ?\ue008/g, (_, lineStart) => `${lineStart ?? ' '}(End of that part.)`);
}

/** Whether a reading shows this node otherwise than the DOM has it. */
export function isShownOtherwise(node: SnapshotNode): boolean {
  return node.kind === 'words' ? node.shown !== undefined : node.kind === 'block' && node.mark !== undefined;
}

/** The text of some nodes as a reading shows it, with marks and with what CSS draws. Blocks are on lines of their own. */
export function shownTextOf(nodes: readonly SnapshotNode[]): string {
  const textOf = (node: SnapshotNode): string => {
    if (node.kind === 'words') return (node.shown ?? node.text).replace(node.keepsLines ? /[^\S\n]+/g : /\s+/g, ' ');
    if (node.kind !== 'block') return '';
    if (node.mark) return expandMark(node).map(textOf).join('');
    const gap = node.shape === 'spaced' ? ' ' : isInline(node) ? '' : '\n';
    return gap + node.nodes.map(textOf).join('') + gap;
  };
  return resolveMarks(nodes.map(textOf).join('')).split('\n').map(normalizeWhitespace).filter(Boolean).join('\n');
}

/** Replaces `plain` in a name with `shown`, whatever white space either has. Undefined if the name does not contain it. */
export function replaceInName(name: string, plain: string, shown: string): string | undefined {
  const wanted = plain.replace(/\s/g, '');
  const start = wanted ? name.replaceAll(' ', '').indexOf(wanted) : -1;
  if (start < 0) return undefined;
  const offsets = Array.from(name.matchAll(/[^ ]/g), ({ index }) => index);
  return name.slice(0, offsets[start]) + shown + name.slice((offsets[start + wanted.length - 1] ?? 0) + 1);
}
