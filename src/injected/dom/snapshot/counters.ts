// CSS counters and the numbers of list items. No API gives their values, so they are counted as CSS Lists 3 describes.
import { renderedChildren, selfAndAncestors } from '../elements.js';

export type Pseudo = '::before' | '::after' | '::marker';

/** A counter, linked to the others that are in scope, innermost first. */
interface Counter {
  name: string;
  value: number;
  /** The parent of the element that created it. A sibling's reset replaces it, and a descendant's nests inside it. */
  scope: Element | undefined;
  outer: Counter | undefined;
}

const ALPHABETS = [
  [/latin|alpha/, 'abcdefghijklmnopqrstuvwxyz'],
  [/greek/, 'αβγδεζηθικλμνξοπρστυφχψω'],
] as const;
const ROMAN_DIGITS = {
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
};
const MAX_COUNTED_DEPTH = 1000;

/** Writes a number in a counter style. A style that is not known here gives decimal digits, which mean the same. */
export function formatCounter(value: number, style: string): string {
  if (style === 'none') return '';
  if (/^(disc|circle|square)$/.test(style)) return '•';
  if (style === 'decimal-leading-zero') return `${value}`.padStart(2, '0');
  const letters = ALPHABETS.find(([pattern]) => pattern.test(style))?.[1];
  let text = '';
  let rest = value;
  if (letters)
    for (; rest > 0; rest = Math.floor((rest - 1) / letters.length)) text = letters[(rest - 1) % letters.length] + text;
  else if (style.endsWith('roman') && value < 4000)
    for (const [digit, worth] of Object.entries(ROMAN_DIGITS)) for (; rest >= worth; rest -= worth) text += digit;
  return (style.startsWith('upper') ? text.toUpperCase() : text) || `${value}`;
}

/** The counters of one state of the document. Nothing is counted until a value is asked for. */
export class Counters {
  readonly #ordinals = new Map<Element, number>();
  #values: Map<Element, Partial<Record<Pseudo, Map<string, number[]>>>> | undefined;

  /** The number of a list item in its list. */
  ordinalOf(item: Element): number {
    if (!this.#ordinals.has(item)) this.#numberItems(selfAndAncestors(item).slice(1));
    return this.#ordinals.get(item) ?? 1;
  }

  /** The values of the nested counters with this name at a pseudo-element, outermost first. */
  valuesAt(element: Element, pseudo: Pseudo, name: string): number[] {
    if (!this.#values) {
      this.#values = new Map();
      this.#count(document.documentElement, undefined, undefined, 0);
    }
    const values = this.#values.get(element)?.[pseudo]?.get(name);
    if (values || name !== 'list-item') return values ?? [0];
    return selfAndAncestors(element)
      .filter(isListItem)
      .map((item) => this.ordinalOf(item))
      .reverse();
  }

  #numberItems(ancestors: readonly Element[]): void {
    const list = ancestors.find(isList) ?? ancestors[0];
    const itemsIn = (parent: Element): Element[] =>
      [...renderedChildren(parent)].flatMap((child) => {
        if (!(child instanceof Element) || isList(child) || getComputedStyle(child).display === 'none') return [];
        return isListItem(child) ? [child] : itemsIn(child);
      });
    const items = list ? itemsIn(list) : [];
    const ordered = list instanceof HTMLOListElement ? list : undefined;
    const step = ordered?.reversed ? -1 : 1;
    let next = ordered?.reversed && !ordered.hasAttribute('start') ? items.length : (ordered?.start ?? 1);
    for (const item of items) {
      if (item instanceof HTMLLIElement && item.hasAttribute('value')) next = item.value;
      this.#ordinals.set(item, next);
      next += step;
    }
  }

  /** Counts an element with its descendants, and returns the counters that are in scope for its next sibling. */
  #count(
    element: Element,
    parent: Element | undefined,
    before: Counter | undefined,
    depth: number,
  ): Counter | undefined {
    const style = getComputedStyle(element);
    if (style.display === 'none' || depth > MAX_COUNTED_DEPTH) return before;
    const own = applyCounterProperties(style, parent, before);
    let inner = own;
    const countPseudo = (pseudo: Pseudo): void => {
      const { content, display } = getComputedStyle(element, pseudo);
      if (/^(none|normal)$/.test(content) || display === 'none') return;
      if (pseudo !== '::marker') inner = applyCounterProperties(getComputedStyle(element, pseudo), element, inner);
      if (!content.includes('counter')) return;
      const values = new Map<string, number[]>();
      for (let each = inner; each; each = each.outer)
        values.set(each.name, [each.value, ...(values.get(each.name) ?? [])]);
      this.#values?.set(element, { ...this.#values.get(element), [pseudo]: values });
    };
    if (style.display.includes('list-item')) countPseudo('::marker');
    countPseudo('::before');
    for (const child of renderedChildren(element))
      if (child instanceof Element) inner = this.#count(child, element, inner, depth + 1);
    countPseudo('::after');
    // A counter that nests inside an ancestor's ends with its element.
    const isNested = (counter: Counter): boolean => find(counter.outer, counter.name) !== undefined;
    const created: Counter[] = [];
    let kept = own;
    for (; kept && kept !== before && kept.scope === parent; kept = kept.outer) if (!isNested(kept)) created.push(kept);
    for (const counter of created.reverse()) kept = Object.assign(counter, { outer: kept });
    return kept;
  }
}

function applyCounterProperties(
  { counterReset, counterIncrement, counterSet }: CSSStyleDeclaration,
  scope: Element | undefined,
  before: Counter | undefined,
): Counter | undefined {
  let counters = before;
  const create = (name: string): Counter => (counters = { name, value: 0, scope, outer: counters });
  for (const [name, value] of parseCounterList(counterReset)) {
    const known = find(counters, name);
    (known && known.scope === scope ? known : create(name)).value = value;
  }
  for (const [name, value] of parseCounterList(counterIncrement)) (find(counters, name) ?? create(name)).value += value;
  for (const [name, value] of parseCounterList(counterSet)) (find(counters, name) ?? create(name)).value = value;
  return counters;
}

/** A computed value always has the number, as in `chapter 1 figure 0`. */
function parseCounterList(computed: string): [string, number][] {
  if (computed === 'none') return [];
  return Array.from(computed.matchAll(/(\S+) (-?\d+)/g), ([, name = '', value]) => [name, Number(value)]);
}

function find(innermost: Counter | undefined, name: string): Counter | undefined {
  let counter = innermost;
  while (counter && counter.name !== name) counter = counter.outer;
  return counter;
}

function isList({ localName }: Element): boolean {
  return localName === 'ol' || localName === 'ul' || localName === 'menu';
}

function isListItem(element: Element): boolean {
  return element.localName !== 'summary' && getComputedStyle(element).display.includes('list-item');
}
