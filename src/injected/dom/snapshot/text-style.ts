// Finds the styles that change what text means: strikethrough, superscript and the like.
import type { Mark } from './nodes.js';
import { signalColorOf } from './text-color.js';

/** Classes of a change in a comparison of two texts, and of a status. The background's color says which. */
const DIFF_CLASS = /diff|\b(ins|del|inserted|deleted|addition|deletion)\b/;
const STATUS_CLASS = /(^|[\s_-])(danger|error|warning|success)(\s|$)/;

export type ScriptMark = Extract<Mark, 'superscript' | 'subscript'>;

/** That text is struck or inserted. `isLine` says that only a line of CSS makes it so. */
export interface Edit {
  mark: Extract<Mark, 'struck' | 'inserted'>;
  isLine?: boolean;
}

/** Whether an element's text is struck or inserted. `outer` says the same of its parent's text. */
export function editMarkOf(
  role: string | null,
  tag: string,
  className: string,
  style: CSSStyleDeclaration,
  outer?: Edit,
): Edit | undefined {
  if (tag === 'del' || role === 'deletion') return { mark: 'struck' };
  if (style.getPropertyValue('text-decoration-line').includes('line-through')) return { mark: 'struck', isLine: true };
  const color = className && DIFF_CLASS.test(className) && signalColorOf(style.backgroundColor);
  if (color && color !== 'yellow') return { mark: color === 'red' ? 'struck' : 'inserted' };
  // A line through a parent's text does not go on in a box that is laid out by itself.
  const isOutOfLine =
    outer?.isLine &&
    (style.display.startsWith('inline-') || style.float !== 'none' || /absolute|fixed/.test(style.position));
  if (outer?.mark === 'struck' && !isOutOfLine) return outer;
  if (tag === 'ins' || role === 'insertion') return { mark: 'inserted' };
  return isOutOfLine ? undefined : outer;
}

/** The color of a message, a badge or a row whose class says that the color stands for a status. */
export function statusColorOf(className: string, style: CSSStyleDeclaration): string | undefined {
  return className && STATUS_CLASS.test(className) ? signalColorOf(style.backgroundColor) : undefined;
}

/** Whether an element is a superscript or a subscript by its tag or style. `TextFlow` finds those that are only moved. */
export function scriptMarkOf(tag: string, style: CSSStyleDeclaration, display: string): ScriptMark | undefined {
  if (tag !== 'sup' && tag !== 'sub' && !display.startsWith('inline')) return undefined;
  const position =
    tag === 'sup'
      ? 'super'
      : tag === 'sub'
        ? tag
        : style.getPropertyValue('vertical-align') + style.getPropertyValue('font-variant-position');
  return position.includes('super') ? 'superscript' : position.includes('sub') ? 'subscript' : undefined;
}

/** The characters that a style draws in place of a text: bullets for a masked one, or its own in reverse. */
export function drawnCharactersOf(style: CSSStyleDeclaration, display: string): ((text: string) => string) | undefined {
  if (/disc|circle|square/.test(style.getPropertyValue('-webkit-text-security')))
    return (text) => text.replace(/\S/gu, '•');
  if (display !== 'inline' || !style.getPropertyValue('unicode-bidi').includes('override') || style.direction !== 'rtl')
    return undefined;
  // Scripts that are written from right to left are read in the order in which they are stored.
  return (text) => (/[\u0590-\u08ff]/.test(text) ? text : [...text].reverse().join(''));
}
