// Measures where two texts meet with no white space between them. The DOM does not say whether they form one word, stand
// apart, or are a number and its exponent.
import { markText, TOUCHES_PREVIOUS } from './marks.js';

/** Fractions of a line's height. */
const GAP = { apart: 0.15, touching: 0.06 };
const SHIFT = { raised: 0.15, lowered: 0.1 };
const DESCENT = 0.2;
/** Texts in separate boxes are measured only if they are this short, as the pieces of a price or a word are. */
const MAX_PIECE_LENGTH = 12;
/** A line can't break between two of these, so a line break there is the page's own. */
const UNBREAKABLE_PAIR = /^[\p{Script=Latin}\p{N}]{2}$/u;

/** Follows the text nodes of a document in order, and says how each relates to the one before. */
export class TextFlow {
  readonly #range = new Range();
  #previous: Text | undefined;
  #isInOtherBox = false;
  #endsInDrawnDigit = false;

  /** Call this where a reading separates texts in any case, as at the edge of a block. */
  endLine(): void {
    this.#previous = undefined;
    this.#endsInDrawnDigit = false;
  }

  /** Call this at the edge of an inline block or a flex item, whose text may touch its neighbor's. */
  endBox(): void {
    this.#isInOtherBox = true;
  }

  /** Takes text that has no node to measure. Its digits are kept apart from those beside it. */
  addDrawn(shown: string): string {
    const followsDigit = this.#endsInDrawnDigit || /\d$/.test(this.#previous?.data.slice(-1) ?? '');
    this.#previous = undefined;
    this.#endsInDrawnDigit = /\d$/.test(shown);
    return followsDigit && /^\d/.test(shown) ? ` ${shown}` : shown;
  }

  /** Takes the next text node, and returns `shown` with a space or a mark if its place calls for one. */
  add(node: Text, shown: string): string {
    const previous = this.#previous;
    const isInOtherBox = this.#isInOtherBox;
    if (isInOtherBox && !/\S/.test(shown)) return shown;
    this.#previous = node;
    this.#isInOtherBox = false;
    const followsDrawnDigit = this.#endsInDrawnDigit;
    this.#endsInDrawnDigit = false;
    if (followsDrawnDigit && /^\d/.test(shown)) return ` ${shown}`;
    if (!previous || (!isInOtherBox && previous.parentNode === node.parentNode && previous.nextSibling === node))
      return shown;
    const [before, after] = [previous.data, node.data];
    const [end, start] = [before.trimEnd().length - 1, after.search(/\S/)];
    const isMeasured = isInOtherBox
      ? before.trim().length <= MAX_PIECE_LENGTH && after.trim().length <= MAX_PIECE_LENGTH
      : end === before.length - 1 && start === 0;
    if (end < 0 || start < 0 || !isMeasured) return shown;

    const [left, right] = [this.#boxOf(previous, end), this.#boxOf(node, start)];
    if (!left || !right) return shown;
    const pair = `${before[end]}${after[start]}`;
    const apart = /^\s/.test(shown) || /\s$/.test(before) ? shown : ` ${shown}`;
    if (right.top >= left.bottom - 1 || right.bottom <= left.top + 1)
      return UNBREAKABLE_PAIR.test(pair) ? apart : shown;
    const gap = Math.max(right.left - left.right, left.left - right.right) / left.height;
    const isNumber = /^\d\d$/.test(pair);
    const script = gap < 2 * GAP.apart && scriptOf(left, right, isNumber);
    if (script && after.trim().length <= MAX_PIECE_LENGTH)
      return TOUCHES_PREVIOUS + markText(shown.trimStart(), script);
    if (isNumber && Math.abs(left.height - right.height) > 1) return apart;
    if (isInOtherBox)
      return Math.abs(gap) < GAP.touching && right.left > left.left ? TOUCHES_PREVIOUS + shown.trimStart() : apart;
    // A highlighted match has padding, also in the middle of a word.
    const isHighlight = [previous, node].some(({ parentElement }) => parentElement?.localName === 'mark');
    return gap > (isNumber ? GAP.touching : GAP.apart) && !isHighlight ? apart : shown;
  }

  #boxOf(node: Text, offset: number): DOMRect | undefined {
    this.#range.setStart(node, offset);
    this.#range.setEnd(node, offset + 1);
    const box = this.#range.getBoundingClientRect();
    return box.height ? box : undefined;
  }
}

function scriptOf(left: DOMRect, right: DOMRect, isNumber: boolean): 'superscript' | 'subscript' | undefined {
  if (right.height > left.height * (isNumber ? 1.05 : 0.95)) return undefined;
  const baselineOf = ({ bottom, height }: DOMRect): number => bottom - DESCENT * height;
  const rise = (baselineOf(left) - baselineOf(right)) / left.height;
  // A small label that is centered beside large text is above its baseline too.
  const isAboveMiddle = right.top + right.bottom < left.top + left.bottom - 2;
  if (rise > SHIFT.raised && isAboveMiddle) return 'superscript';
  return rise < -SHIFT.lowered ? 'subscript' : undefined;
}
