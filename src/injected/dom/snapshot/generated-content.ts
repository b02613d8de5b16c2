// Reads the text that CSS draws: `::before`, `::after` and list markers.
import { stripInvisible } from '../text.js';
import { Counters, formatCounter, type Pseudo } from './counters.js';
import { markText } from './marks.js';
import { findElementsWithGeneratedText } from './pseudo-index.js';
import { scriptMarkOf } from './text-style.js';
import { isPseudoElementPainted } from './visibility.js';

/** Up to this many elements, asking the browser about each is quicker than reading the style sheets. */
const ELEMENTS_WITHOUT_INDEX = 1500;
const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const CONTENT_TOKEN = new RegExp(
  String.raw`(${STRING})|([\w-]+)\(((?:${STRING}|[^"()]|\([^()]*\))*)\)|([\w-]+|/)`,
  'gs',
);
/** Some icon fonts draw their pictures for ordinary letters, or for whole words. */
const ICON_FONT = /^[^,]*(icon|awesome|glyph|symbols|dings|etmodules|fontello|icomoon|slick|revicons)/i;
const BULLET = /^[•◦▪·–-]$/;
const BULLET_STYLE = /^(none|disc|circle|square|disclosure-.*)$/;

/** The generated text of one state of the document. */
export class GeneratedContent {
  readonly #counters = new Counters();
  readonly #index: Set<Element> | undefined;

  /** `root` is the element that is about to be walked. */
  constructor(root: Element | undefined) {
    const isLarge = root && Element.prototype.getElementsByTagName.call(root, '*').length > ELEMENTS_WITHOUT_INDEX;
    this.#index = isLarge ? findElementsWithGeneratedText() : undefined;
  }

  /** Whether the element may have a pseudo-element with text. The rules of shadow trees are not indexed. */
  mayHaveText(element: Element, hasShadowStyles: boolean): boolean {
    return !this.#index || hasShadowStyles || this.#index.has(element);
  }

  /** The visible text of a pseudo-element, with white space on the sides where it stands apart. */
  textOf(element: Element, pseudo: '::before' | '::after'): string {
    const style = getComputedStyle(element, pseudo);
    const text = this.#contentOf(element, pseudo, style);
    if (!text || !isPseudoElementPainted(style)) return '';
    const { display } = style;
    const script = scriptMarkOf('', style, display);
    const struck = style.textDecorationLine.includes('line-through') ? markText(text, 'struck') : text;
    const marked = script ? markText(struck, script) : struck;
    if (!display.startsWith('inline') || /^(pre|break)/.test(style.whiteSpace)) return ` ${marked} `;
    const gapAt = (side: string): string =>
      display !== 'inline' ||
      ['margin', 'padding'].some((part) => Number.parseFloat(style.getPropertyValue(`${part}-inline-${side}`)) > 1)
        ? ' '
        : '';
    return gapAt('start') + marked + gapAt('end');
  }

  /** The marker of a list item, such as `iv.` or `✓`. Empty for a plain bullet, and where there is none. */
  markerOf(item: Element, style: CSSStyleDeclaration): string {
    const type = style.listStyleType;
    const markerStyle = getComputedStyle(item, '::marker');
    if (!/^(normal)?$/.test(markerStyle.content))
      return this.#contentOf(item, '::marker', markerStyle).trim().replace(BULLET, '');
    if (BULLET_STYLE.test(type) || style.listStyleImage !== 'none') return '';
    if (type.startsWith('"')) return stripInvisible(parseCssString(type)).trim().replace(BULLET, '');
    return `${formatCounter(this.#counters.ordinalOf(item), type)}.`;
  }

  #contentOf(element: Element, pseudo: Pseudo, style: CSSStyleDeclaration): string {
    const { content } = style;
    if (content === 'none' || content === 'normal' || content === '""') return '';
    // What follows a slash is the alternative text, which stands for a picture.
    const texts = [''];
    for (const [, string, name, parameters = '', word] of content.matchAll(CONTENT_TOKEN)) {
      if (word === '/') texts.push('');
      else if (string) texts[texts.length - 1] += parseCssString(string);
      else if (name) texts[texts.length - 1] += this.#functionValue(element, pseudo, name, parameters);
      else if (word === 'open-quote' || word === 'close-quote') texts[texts.length - 1] += quoteOf(style, word);
    }
    const [drawn = '', alternative = ''] = texts.map(stripInvisible);
    return drawn && !ICON_FONT.test(style.fontFamily) ? drawn : alternative;
  }

  #functionValue(element: Element, pseudo: Pseudo, name: string, parameters: string): string {
    const [first = '', ...rest] = parameters.match(new RegExp(`${STRING}|[^\\s,]+`, 'g')) ?? [];
    if (name === 'attr') return element.getAttribute(first) ?? '';
    if (name !== 'counter' && name !== 'counters') return '';
    const values = this.#counters.valuesAt(element, pseudo, first);
    const separator = name === 'counters' ? parseCssString(rest.shift() ?? '""') : '';
    return (name === 'counters' ? values : values.slice(-1))
      .map((value) => formatCounter(value, rest[0] ?? 'decimal'))
      .join(separator);
  }
}

function quoteOf({ quotes }: CSSStyleDeclaration, keyword: 'open-quote' | 'close-quote'): string {
  const pair = quotes === 'auto' ? ['“', '”'] : (quotes.match(new RegExp(STRING, 'g')) ?? []).map(parseCssString);
  return pair[keyword === 'open-quote' ? 0 : 1] ?? '';
}

/** Takes a string as the browser serializes it, in which only control characters have a hexadecimal escape. */
function parseCssString(quoted: string): string {
  return quoted
    .slice(1, -1)
    .replace(/\\(?:([\da-f]{1,2}) ?|(.))/gs, (_, hex, plain) => plain ?? String.fromCharCode(Number.parseInt(hex, 16)));
}
