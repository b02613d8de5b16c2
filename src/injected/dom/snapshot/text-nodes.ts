// Makes the text nodes of a snapshot, each as it is drawn.
import { contentBoxesOf } from '../elements.js';
import { stripInvisible } from '../text.js';
import { GeneratedContent } from './generated-content.js';
import { markText } from './marks.js';
import { type BlockShape, type SnapshotBlock, type SnapshotNode, summarizeNodes } from './nodes.js';
import { type StyledElement, TextColorCheck } from './text-color.js';
import { TextFlow } from './text-flow.js';
import { drawnCharactersOf, type Edit } from './text-style.js';
import { isFarOff, isTextPainted } from './visibility.js';

/** An element of the walk that may have text in it. */
export interface TextContainer extends StyledElement {
  display: string;
  position: string;
  edit?: Edit;
  /** It is a shadow host, or is rendered inside one. */
  hasShadowStyles: boolean;
  /** The control whose `<label>` encloses this element. */
  labelled?: Element;
  /** How its own text is drawn, or false if that is invisible. It is computed on first use. */
  textStyle?: TextStyle | false;
  /** It is a flex row with no gap. This is computed on first use too. */
  hasTouchingItems?: boolean;
}

interface TextStyle {
  draw?: (text: string) => string;
  /** Set where the style may hide a line of the text, depending on where that line is. */
  hidesLine?: (line: DOMRect) => boolean;
  hasBackgroundColor?: boolean;
}

const PLAIN: TextStyle = {};
/** A longer text that is raised or lowered is only aligned that way. */
const MAX_SCRIPT_LENGTH = 60;

/** The texts of one snapshot. */
export class TextNodes {
  readonly flow = new TextFlow();
  readonly generated: GeneratedContent;
  /** How many texts so far are shown otherwise than the DOM has them. */
  markCount = 0;
  /** The elements whose text is left out because it has the color of its background. */
  readonly unreadable = new Set<Element>();
  readonly #colors = new TextColorCheck();

  constructor(root: Element | undefined) {
    this.generated = new GeneratedContent(root);
  }

  add(node: Text, container: TextContainer, into: SnapshotNode[]): void {
    const { data } = node;
    // White space shows nothing, so its color does not matter.
    const style = /\S/.test(data) ? this.#styleOf(container) : PLAIN;
    if (!style) return;
    if (style.hidesLine && contentBoxesOf(node).every(style.hidesLine)) {
      if (style.hasBackgroundColor) this.unreadable.add(container.element);
      return;
    }
    const plain = stripInvisible(data);
    const text = style.draw?.(plain) ?? plain;
    const shown = this.flow.add(node, container.edit ? markText(text, container.edit.mark) : text);
    const keepsLines = text.includes('\n') && /^(pre|break)/.test(container.style.whiteSpace);
    if (shown === text) into.push({ kind: 'words', text, keepsLines, labelled: container.labelled });
    else this.#addMarked(text, shown, keepsLines, container, into);
  }

  addGenerated(pseudo: '::before' | '::after', container: TextContainer, into: SnapshotNode[]): void {
    const text = this.generated.textOf(container.element, pseudo);
    if (!text || this.#hasBackgroundColor(container, getComputedStyle(container.element, pseudo))) return;
    this.#addDrawn(text, container, into);
  }

  addFormula(formula: string, container: TextContainer, into: SnapshotNode[]): void {
    const { style } = container;
    if (isTextPainted(style) && !this.#hasBackgroundColor(container, style)) this.#addDrawn(formula, container, into);
  }

  #addDrawn(text: string, container: TextContainer, into: SnapshotNode[]): void {
    const { element, style, display, edit } = container;
    if (isFarOff(style.textIndent) && element.getBoundingClientRect().right < leftEdgeOf(container)) return;
    const marked = edit ? markText(text, edit.mark) : text;
    const shown = this.flow.addDrawn(display === 'inline' && isSetApart(container) ? ` ${marked} ` : marked);
    this.#addMarked('', shown, false, container, into);
  }

  /** The visible marker of a list item. Empty for a plain bullet. */
  markerOf(item: TextContainer): string {
    const marker = this.generated.markerOf(item.element, item.style);
    const style = marker && getComputedStyle(item.element, '::marker');
    if (!style || !isTextPainted(style)) return '';
    const size = Number.parseFloat(style.fontSize);
    const boxOfMarker = ({ left, top }: DOMRect): DOMRect => new DOMRect(left - size, top, size, size);
    return this.#hasBackgroundColor(item, style, boxOfMarker) ? '' : marker;
  }

  /** For text that has no box to measure, so that of its element stands in. `style` is the text's own. */
  #hasBackgroundColor(
    container: TextContainer,
    style: CSSStyleDeclaration,
    place = (box: DOMRect): DOMRect => box,
  ): boolean {
    if (!this.#colors.matchesBackground(container, style.webkitTextFillColor)) return false;
    const hasOwnBackground = style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.backgroundImage !== 'none';
    if (style !== container.style && (style.position !== 'static' || hasOwnBackground || style.textShadow !== 'none'))
      return false;
    return this.#colors.hasPlainBackground(container, place(container.element.getBoundingClientRect()));
  }

  /** Call this at the start and at the end of each element. `outer` is its parent. */
  endAt(shape: BlockShape, isScript: boolean, outer: TextContainer | undefined): void {
    if (shape === 'inline' && !isScript) return;
    const isBesideOthers = shape === 'spaced' || (shape === 'block' && outer && hasTouchingItems(outer));
    if (isBesideOthers && !isScript) this.flow.endBox();
    else this.flow.endLine();
  }

  /** Whether a raised or lowered block is to be marked as such. An icon or a checkbox that is aligned that way is not. */
  isScript({ nodes }: SnapshotBlock): boolean {
    const { text } = summarizeNodes(nodes, MAX_SCRIPT_LENGTH, true);
    if (!text || text.length > MAX_SCRIPT_LENGTH) return false;
    this.markCount++;
    return true;
  }

  #addMarked(
    text: string,
    shown: string,
    keepsLines: boolean,
    { labelled }: TextContainer,
    into: SnapshotNode[],
  ): void {
    this.markCount++;
    into.push({ kind: 'words', text, shown, keepsLines, labelled });
  }

  #styleOf(container: TextContainer): TextStyle | false {
    if (container.textStyle !== undefined) return container.textStyle;
    const { style, display } = container;
    const color =
      container.element instanceof SVGElement
        ? svgTextColorOf(style)
        : style.getPropertyValue('-webkit-text-fill-color');
    const isColored = isTextPainted(style, color);
    const isPainted = isColored || (isTextPainted(style, 'gradient') && isFilledByBackground(container));
    const tests: ((line: DOMRect) => boolean)[] = [];
    if (isFarOff(style.getPropertyValue('text-indent'))) tests.push((line) => line.right < leftEdgeOf(container));
    // A box that is stretched from far off the page reaches into it, and its text does not.
    if (
      container.position === 'absolute' &&
      isFarOff(style.left) &&
      container.element.getBoundingClientRect().right > 0
    )
      tests.push((line) => line.right + scrollX < 0 && !hasScrolledAncestor(container));
    const hasBackgroundColor = isColored && this.#colors.matchesBackground(container, color);
    if (hasBackgroundColor) tests.push((line) => this.#colors.hasPlainBackground(container, line));
    const hidesLine = tests.length ? (line: DOMRect): boolean => tests.some((test) => test(line)) : undefined;
    container.textStyle = isPainted && {
      draw: drawnCharactersOf(style, display),
      hidesLine,
      hasBackgroundColor,
    };
    return container.textStyle;
  }
}

/** Whether an inline box with no text of its own, or one around it, has a margin or padding beside it. */
function isSetApart({ element, style, parent }: StyledElement): boolean {
  if (style.display !== 'inline' || element.textContent?.trim()) return false;
  const gaps = [style.marginLeft, style.marginRight, style.paddingLeft, style.paddingRight];
  return gaps.some((gap) => Number.parseFloat(gap) > 1) || (parent !== undefined && isSetApart(parent));
}

function hasTouchingItems(container: TextContainer): boolean {
  const { display, style } = container;
  container.hasTouchingItems ??=
    display.endsWith('flex') && style.flexDirection === 'row' && !(Number.parseFloat(style.columnGap) > 2);
  return container.hasTouchingItems;
}

function svgTextColorOf({ fill, stroke }: CSSStyleDeclaration): string {
  return stroke !== 'none' ? stroke : fill === 'none' ? 'rgba(0, 0, 0, 0)' : fill;
}

/** Where the lines of an element's text would begin without an indent. An inline box is moved along with its text. */
function leftEdgeOf({ element, style, parent }: StyledElement): number {
  const edge = element.getBoundingClientRect().left;
  return parent && isFarOff(parent.style.textIndent)
    ? Math.max(edge, leftEdgeOf(parent))
    : style.display === 'inline'
      ? Math.min(edge, 0)
      : edge;
}

function hasScrolledAncestor({ parent }: StyledElement): boolean {
  return parent !== undefined && (parent.element.scrollLeft !== 0 || hasScrolledAncestor(parent));
}

/** Transparent text shows the background of an element that is clipped to it. */
function isFilledByBackground(container: StyledElement | undefined): boolean {
  return (
    container !== undefined &&
    (container.style.backgroundClip.includes('text') || isFilledByBackground(container.parent))
  );
}
