// Writes MathML as one line of text, such as `x = (−b ± √(b^{2} − 4ac))/(2a)`.
import { normalizeWhitespace } from '../text.js';

/** Containers in which KaTeX and MathJax draw a formula from positioned pieces, and keep its MathML hidden. */
const TYPESET_FORMULA = /(^| )(katex|MathJax(_CHTML|_SVG)?)( |$)/;
const SPACED_OPERATOR = /^[=<>≤≥≠≈≡+−±×÷→⇒⇔∈-]$/;
const MAX_FORMULA_DEPTH = 100;

/** The formula that this element draws, if it is a `<math>` or a typesetting library's container. */
export function formulaOf(element: Element, className: string): string | undefined {
  const isTypeset = className !== '' && TYPESET_FORMULA.test(className);
  const math = element.localName === 'math' ? element : isTypeset && element.querySelector('math');
  return math ? normalizeWhitespace(linearize(math, 0)) : undefined;
}

function linearize(element: Element, depth: number): string {
  const { localName: tag, children } = element;
  if (/^(annotation(-xml)?|mphantom|none)$/.test(tag) || element.hasAttribute('hidden')) return '';
  if (tag === 'mspace') return ' ';
  if (!children.length || /^m([ion]|text|s)$/.test(tag) || depth > MAX_FORMULA_DEPTH) return tokenOf(element);
  const parts = [...children].map((child) => linearize(child, depth + 1));
  const [first = '', second = '', third = ''] = parts.map((part) => part.trim());
  switch (tag) {
    case 'mfrac':
      // Without a line it is a binomial coefficient or a stack, and no division.
      return /^0\D*$/.test(element.getAttribute('linethickness') ?? '')
        ? `${first}; ${second}`
        : ` ${grouped(first)}/${grouped(second)} `;
    case 'msqrt':
      return `√(${joinRow(parts).trim()})`;
    case 'mroot':
      return `(${first})^{1/${grouped(second)}}`;
    case 'msup':
    case 'mover':
      return `${grouped(first)}^{${second}}`;
    case 'msub':
    case 'munder':
      return `${grouped(first)}_{${second}}`;
    case 'msubsup':
    case 'munderover':
      return `${grouped(first)}_{${second}}^{${third}}`;
    case 'mmultiscripts':
      return multiscriptsOf(element, parts);
    case 'mtable':
      return `[${parts.join('; ')}]`;
    case 'mtr':
      return parts.map((part) => part.trim()).join(', ');
    case 'mfenced':
      return `${element.getAttribute('open') ?? '('}${parts.join(', ')}${element.getAttribute('close') ?? ')'}`;
    case 'semantics':
    case 'maction':
      return first;
    default:
      return joinRow(parts);
  }
}

function tokenOf({ localName, textContent }: Element): string {
  // Invisible operators, such as the one for applying a function, separate their operands.
  const text = (textContent ?? '')
    .trim()
    .replace(/[\u2061\u2063]/g, ' ')
    .replace(/[\u2062\u2064]/g, '');
  return localName === 'mtext' || (localName === 'mo' && SPACED_OPERATOR.test(text)) ? ` ${text} ` : text;
}

function joinRow(parts: readonly string[]): string {
  return parts.reduce((row, part) => row + (/\d$/.test(row) && /^\d/.test(part) ? ' ' : '') + part, '');
}

/** Scripts come in pairs of a subscript and a superscript. Those after `<mprescripts>` stand before the base. */
function multiscriptsOf({ children }: Element, [base = '', ...scripts]: readonly string[]): string {
  const divider = [...children].findIndex(({ localName }) => localName === 'mprescripts');
  const written = (some: readonly string[]): string =>
    some.map((script, index) => script && `${index % 2 ? '^' : '_'}{${script}}`).join('');
  if (divider < 0) return grouped(base) + written(scripts);
  return ` ${written(scripts.slice(divider))}${grouped(base)}${written(scripts.slice(0, divider - 1))}`;
}

/** Puts parentheses around anything but one number, one word, one sign or one pair of brackets. */
function grouped(text: string): string {
  return /^([\d.,]+|\p{L}+|.?|\([^()]*\))$/u.test(text) ? text : `(${text})`;
}
