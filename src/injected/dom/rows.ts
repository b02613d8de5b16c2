// The rows and cards that an element is in, found in the DOM alone.
import { attributeOf, type DomText, FIELD, HEADING, labelTextsOf, matchesSelector, textsIn } from './dom-text.js';
import { drawnChildren, lineageOf } from './elements.js';
import { withoutCounts } from './numbers.js';

export interface Row {
  element: Element;
  /**
   * - `row`: a table row or a list item, or one of several elements that each hold a control of one name.
   * - `card`: it only looks like its neighbours, or is marked as a card or a dialog, and may be a part of the layout.
   * - `unwrapped`: the list has no element for each item. `element` is the control, and the row is the text beside it.
   */
  kind: 'row' | 'card' | 'unwrapped';
  /** The tag names from `element` down to the control. */
  path: readonly string[];
}

export const ROW = 'tr, li, [role=row], [role=listitem], [role=option], [role=treeitem]';
/** A row's title and its state are among its first texts. */
export const MOST_ROW_TEXTS = 40;

const CARD = 'article, dialog, [role=dialog], [role=alertdialog], .card, [class$="-card"], [class*="-card "]';
const NO_CARD = 'p, td, th, label, form, header, footer, nav, main, aside, tbody, thead, ul, ol, table';
const MOST_LEVELS = 25;
const MOST_SIBLINGS = 12;

let caches = new Map<string, Map<Element, unknown>>();

/** Remembers a result until the running script ends, or until `forgetRows`. A reading asks about each row many times. */
export function cached<Value>(name: string, element: Element, compute: () => Value): Value {
  if (!caches.size) queueMicrotask(forgetRows);
  const cache = caches.get(name) ?? new Map<Element, unknown>();
  caches.set(name, cache);
  if (!cache.has(element)) cache.set(element, compute());
  return cache.get(element) as Value;
}

/** Call it where the page's own code may have run since the last look. */
export function forgetRows(): void {
  caches = new Map();
}

/** Innermost first. A row counts only if it has words besides the control's own. */
export function rowsAround(control: Element): Row[] {
  const lineage = lineageOf(control).slice(0, MOST_LEVELS);
  const rows: Row[] = [];
  let path: string[] = [];
  for (const [index, element] of lineage.entries()) {
    const parent = lineage[index + 1];
    if (!parent || element === document.body) break;
    path = [element.localName, ...path];
    const hasSiblings = element.previousElementSibling ?? element.nextElementSibling;
    const isRepeated = hasSiblings !== null && hasNamesakes(parent, path);
    const kind = matchesSelector(element, ROW)
      ? 'row'
      : isRepeated
        ? index
          ? 'row'
          : 'unwrapped'
        : isCard(element) && 'card';
    if (kind && wordsOf({ element, kind, path }, control).length) rows.push({ element, kind, path });
  }
  return rows;
}

export function textsOf({ element, kind }: Row): DomText[] {
  if (kind === 'unwrapped') return cached('beside', element, () => textsIn(nodesBeside(element), MOST_ROW_TEXTS));
  return cached('texts', element, () => {
    // A comment's replies, or a folder's files, are items of their own.
    const own = textsIn([element], MOST_ROW_TEXTS, (inner) => inner !== element && matchesSelector(inner, ROW));
    return own.some(isWords) ? own : textsIn([element], MOST_ROW_TEXTS);
  });
}

/** The texts that say what a row is about: not its buttons' labels, its fields' values or the control's own text. */
export function wordsOf(row: Row, control: Element): DomText[] {
  const hasChildren = control.firstElementChild !== null;
  const isOwn = (holder: Element): boolean => holder === control || (hasChildren && control.contains(holder));
  const others = textsOf(row).filter(({ holder }) => !isOwn(holder));
  const words = others.filter(isWords);
  if (words.length) return words;
  // A row may be named by a button or a field at its start, as a tag is.
  const [first] = textsOf(row);
  return first && first === others[0] && row.kind === 'row' ? [first] : [];
}

/** The rows of the same list, with this one. */
export function siblingsOf(row: Row): Row[] {
  const parent = lineageOf(row.element)[1];
  const alike = parent ? childrenOf(parent, row.element.localName) : [];
  return alike.map((element) => ({ ...row, element }));
}

/** Whether the list has another row. A table's header is none. */
export function isOneOfSeveral(row: Row): boolean {
  if (row.kind === 'card') return hasLikeNeighbour(row.element);
  const isHeader = ({ element }: Row): boolean => element.localName === 'tr' && !element.querySelector('td');
  return siblingsOf(row).some((each) => each.element !== row.element && !isHeader(each));
}

/** For each child of `parent` that has elements at the end of `path`, their labels. */
export function labelsAlong(parent: Element, path: readonly string[]): string[][] {
  return cached(`labels ${path}`, parent, () => {
    const [tag = '', ...rest] = path;
    const children = childrenOf(parent, tag);
    if (children.length < 2) return [];
    const descend = (level: Element[], inner: string): Element[] => level.flatMap((each) => childrenOf(each, inner));
    return children.map((child) => rest.reduce(descend, [child]).map(labelOf)).filter((labels) => labels.length);
  });
}

export function labelOf(element: Element): string {
  return cached('label', element, () => withoutCounts(labelTextsOf(element).join(' ')));
}

/** The nearest heading above an element that is in no row. One inside another part of the page is not its own. */
export function headingAbove(element: Element): string {
  for (const each of lineageOf(element).slice(0, MOST_LEVELS)) {
    const heading = cached('heading', each, () => headingBeside(each));
    if (heading) return heading;
  }
  return '';
}

function headingBeside(element: Element): string {
  let sibling = element.previousElementSibling;
  for (let count = 0; sibling && count < MOST_SIBLINGS; count++, sibling = sibling.previousElementSibling) {
    const isWrapper = sibling.childElementCount < 3 && sibling.parentElement !== document.body;
    const heading = [sibling, isWrapper && sibling.firstElementChild].find(
      (each) => each && matchesSelector(each, HEADING),
    );
    if (heading) return labelTextsOf(heading).join(' ');
  }
  return '';
}

export function isWords({ kind }: DomText): boolean {
  return kind === 'words' || kind === 'heading';
}

function childrenOf(parent: Element, tag: string): Element[] {
  const children = cached('children', parent, () =>
    [...drawnChildren(parent)].filter((node) => node instanceof Element),
  );
  return children.filter(({ localName }) => localName === tag);
}

function hasNamesakes(parent: Element, path: readonly string[]): boolean {
  return cached(`namesakes ${path}`, parent, () => {
    const labels = labelsAlong(parent, path).flatMap((ofChild) => [...new Set(ofChild)]);
    return new Set(labels).size < labels.length;
  });
}

function isCard(element: Element): boolean {
  return cached('card', element, () => matchesSelector(element, CARD) || hasLikeNeighbour(element));
}

/** Cards of one list have one tag and one first class, and their titles in the same place. So do a form's parts. */
function hasLikeNeighbour(element: Element): boolean {
  const neighbours = [element.previousElementSibling, element.nextElementSibling];
  const alike = neighbours.filter((each) => each && styleOf(each) === styleOf(element)) as Element[];
  if (!alike.length || matchesSelector(element, NO_CARD)) return false;
  if (element.localName === 'article') return true;
  const layout = layoutOf(element);
  return layout !== undefined && alike.some((each) => layoutOf(each) === layout);
}

function styleOf(element: Element): string {
  return `${element.localName}.${attributeOf(element, 'class')?.trim().split(/\s/, 1)[0] ?? ''}`;
}

/** The way to its first words. Nothing for what is too long for a card, or is a form's field with its label. */
function layoutOf(element: Element): string | undefined {
  const texts = textsOf({ element, kind: 'card', path: [] });
  const title = texts.find(isWords);
  if (!title || texts.length >= MOST_ROW_TEXTS) return undefined;
  if (title.kind !== 'heading' && element.querySelector(FIELD)) return undefined;
  const lineage = lineageOf(title.holder);
  return lineage.slice(0, lineage.indexOf(element)).map(styleOf).join();
}

/** The nodes between a control and its namesake: those before it, unless the list begins with a control. */
function nodesBeside(control: Element): Node[] {
  const isNamesake = (node: Node | null | undefined): boolean =>
    node instanceof Element && node.localName === control.localName && labelOf(node) === labelOf(control);
  const run = (side: 'previousSibling' | 'nextSibling'): Node[] => {
    const nodes: Node[] = [];
    for (let node = control[side]; node && nodes.length < MOST_SIBLINGS && !isNamesake(node); node = node[side])
      nodes.push(node);
    return nodes;
  };
  let first = control.parentNode?.firstChild;
  while (first && !(first instanceof Element) && !(first instanceof Text && /\S/.test(first.data)))
    first = first.nextSibling;
  return isNamesake(first) ? run('nextSibling') : run('previousSibling').reverse();
}
