// Finds the rows and cards that enclose an element, from the DOM alone (no style or layout).
import {
  collectTexts,
  type DomText,
  FIELD_SELECTOR,
  getAttribute,
  HEADING_SELECTOR,
  labelTextsOf,
  matchesSelector,
} from './dom-text.js';
import { renderedChildren, selfAndAncestors } from './elements.js';
import { normalizeRowText } from './numbers.js';

/** One item of a list or table: a row or a card that contains a control. */
export interface Row {
  element: Element;
  /**
   * - `row`: a table row, a list item, or one of several siblings that each contain a control with the same name.
   * - `card`: it only resembles its siblings, or is marked up as a card or dialog, and may be part of the layout.
   * - `unwrapped`: the list has no element for each item. `element` is the control, and the row is the text beside it.
   */
  kind: 'row' | 'card' | 'unwrapped';
  /** The tag names from `element` down to the control. */
  path: readonly string[];
}

/** Matches the elements whose markup makes them a row of a table or an item of a list. */
export const ROW_SELECTOR = 'tr, li, [role=row], [role=listitem], [role=option], [role=treeitem]';
/** How many of a row's texts are read. Its title and its state are among the first. */
export const ROW_TEXT_LIMIT = 40;

const CARD_SELECTOR = 'article, dialog, [role=dialog], [role=alertdialog], .card, [class$="-card"], [class*="-card "]';
const NEVER_A_CARD = 'p, td, th, label, form, header, footer, nav, main, aside, tbody, thead, ul, ol, table';
const MAX_ANCESTORS = 25;
const MAX_SIBLINGS = 12;

let caches = new Map<string, Map<Element, unknown>>();

/**
 * Caches a result for an element until the next microtask or `clearRowCache`. A snapshot asks about each row many
 * times.
 */
export function memoizeForElement<Value>(name: string, element: Element, compute: () => Value): Value {
  if (!caches.size) queueMicrotask(clearRowCache);
  const cache = caches.get(name) ?? new Map<Element, unknown>();
  caches.set(name, cache);
  if (!cache.has(element)) cache.set(element, compute());
  return cache.get(element) as Value;
}

/** Discards the cached row texts. Call this whenever the page's own code may have changed the DOM. */
export function clearRowCache(): void {
  caches = new Map();
}

/** The rows and cards around a control, innermost first. One counts only if it has text besides the control's own. */
export function enclosingRows(control: Element): Row[] {
  const ancestors = selfAndAncestors(control).slice(0, MAX_ANCESTORS);
  const rows: Row[] = [];
  let path: string[] = [];
  for (const [index, element] of ancestors.entries()) {
    const parent = ancestors[index + 1];
    if (!parent || element === document.body) break;
    path = [element.localName, ...path];
    const hasSiblings = element.previousElementSibling ?? element.nextElementSibling;
    const isRepeated = hasSiblings !== null && hasRepeatedLabels(parent, path);
    const kind = matchesSelector(element, ROW_SELECTOR)
      ? 'row'
      : isRepeated
        ? index
          ? 'row'
          : 'unwrapped'
        : isCard(element) && 'card';
    if (kind && identifyingTextsOf({ element, kind, path }, control).length) rows.push({ element, kind, path });
  }
  return rows;
}

/** The first texts of a row, without those of rows nested in it, unless it has no others. */
export function rowTextsOf({ element, kind }: Row): DomText[] {
  if (kind === 'unwrapped')
    return memoizeForElement('beside', element, () => collectTexts(nodesBeside(element), ROW_TEXT_LIMIT));
  return memoizeForElement('texts', element, () => {
    // A comment's replies, or a folder's files, are items of their own.
    const own = collectTexts(
      [element],
      ROW_TEXT_LIMIT,
      (inner) => inner !== element && matchesSelector(inner, ROW_SELECTOR),
    );
    return own.some(isContentText) ? own : collectTexts([element], ROW_TEXT_LIMIT);
  });
}

/** The texts that identify a row's item: not its buttons' labels, its fields' values or the control's own text. */
export function identifyingTextsOf(row: Row, control: Element): DomText[] {
  const hasChildren = control.firstElementChild !== null;
  const isOwn = (container: Element): boolean => container === control || (hasChildren && control.contains(container));
  const others = rowTextsOf(row).filter(({ container }) => !isOwn(container));
  const words = others.filter(isContentText);
  if (words.length) return words;
  // A row without ordinary text, such as a tag, may be named by the button or field that it starts with.
  const [first] = rowTextsOf(row);
  return first && first === others[0] && row.kind === 'row' ? [first] : [];
}

/** All rows of the list that this row belongs to, including itself. */
export function rowsOfSameList(row: Row): Row[] {
  const parent = selfAndAncestors(row.element)[1];
  const alike = parent ? childrenOf(parent, row.element.localName) : [];
  return alike.map((element) => ({ ...row, element }));
}

/** Whether the list has another row. A table's header row does not count. */
export function hasSiblingRows(row: Row): boolean {
  if (row.kind === 'card') return hasSimilarSibling(row.element);
  const isHeader = (element: Element): boolean => element.localName === 'tr' && !element.querySelector('td');
  const parent = selfAndAncestors(row.element)[1];
  const alike = parent ? childrenOf(parent, row.element.localName) : [];
  return alike.some((each) => each !== row.element && !isHeader(each));
}

/** For each child of `parent`, the labels of the elements reached by following the tag names in `path`. */
export function labelsAtPath(parent: Element, path: readonly string[]): string[][] {
  return memoizeForElement(`labels ${path}`, parent, () => {
    const [tag = '', ...rest] = path;
    // A form's hidden fields all have the same empty label, which would make its button one of a list.
    const isShown = (element: Element): boolean => !(element instanceof HTMLInputElement && element.type === 'hidden');
    const children = childrenOf(parent, tag).filter(isShown);
    if (children.length < 2) return [];
    const descend = (level: Element[], inner: string): Element[] =>
      level.flatMap((each) => childrenOf(each, inner)).filter(isShown);
    return children
      .map((child) => rest.reduce(descend, [child]).map(normalizedLabelOf))
      .filter((labels) => labels.length);
  });
}

/** An element's label in lower case, without counts and prices, for comparing the controls of different rows. */
export function normalizedLabelOf(element: Element): string {
  return memoizeForElement('label', element, () => normalizeRowText(labelTextsOf(element).join(' ')));
}

/** The text of the nearest heading above an element. A heading nested in another part of the page does not count. */
export function headingAbove(element: Element): string {
  for (const each of selfAndAncestors(element).slice(0, MAX_ANCESTORS)) {
    const heading = memoizeForElement('heading', each, () => headingBeside(each));
    if (heading) return heading;
  }
  return '';
}

function headingBeside(element: Element): string {
  let sibling = element.previousElementSibling;
  for (let count = 0; sibling && count < MAX_SIBLINGS; count++, sibling = sibling.previousElementSibling) {
    const isWrapper = sibling.childElementCount < 3 && sibling.parentElement !== document.body;
    const heading = [sibling, isWrapper && sibling.firstElementChild].find(
      (each) => each && matchesSelector(each, HEADING_SELECTOR),
    );
    if (heading) return labelTextsOf(heading).join(' ');
  }
  return '';
}

/** Whether a text is ordinary text or a heading, rather than a button's label or a field's value. */
export function isContentText({ kind }: DomText): boolean {
  return kind === 'words' || kind === 'heading';
}

function childrenOf(parent: Element, tag: string): Element[] {
  return memoizeForElement(`children ${tag}`, parent, () =>
    [...renderedChildren(parent)].filter((node): node is Element => node instanceof Element && node.localName === tag),
  );
}

function hasRepeatedLabels(parent: Element, path: readonly string[]): boolean {
  return memoizeForElement(`namesakes ${path}`, parent, () => {
    const labels = labelsAtPath(parent, path).flatMap((ofChild) => [...new Set(ofChild)]);
    return new Set(labels).size < labels.length;
  });
}

function isCard(element: Element): boolean {
  return memoizeForElement(
    'card',
    element,
    () => matchesSelector(element, CARD_SELECTOR) || hasSimilarSibling(element),
  );
}

/** Cards of one list share a tag, a first class and the position of their title. So do the sections of a form. */
function hasSimilarSibling(element: Element): boolean {
  const neighbours = [element.previousElementSibling, element.nextElementSibling];
  const alike = neighbours.filter((each) => each && tagAndClassOf(each) === tagAndClassOf(element)) as Element[];
  if (!alike.length || matchesSelector(element, NEVER_A_CARD)) return false;
  if (element.localName === 'article') return true;
  const layout = titlePathOf(element);
  return layout !== undefined && alike.some((each) => titlePathOf(each) === layout);
}

function tagAndClassOf(element: Element): string {
  return `${element.localName}.${getAttribute(element, 'class')?.trim().split(/\s/, 1)[0] ?? ''}`;
}

/**
 * The tags and classes between an element and its first text. Undefined if it is too long for a card, or is a labeled
 * field.
 */
function titlePathOf(element: Element): string | undefined {
  const texts = rowTextsOf({ element, kind: 'card', path: [] });
  const title = texts.find(isContentText);
  if (!title || texts.length >= ROW_TEXT_LIMIT) return undefined;
  if (title.kind !== 'heading' && element.querySelector(FIELD_SELECTOR)) return undefined;
  const ancestors = selfAndAncestors(title.container);
  return ancestors.slice(0, ancestors.indexOf(element)).map(tagAndClassOf).join();
}

/**
 * The nodes between a control and the previous one with the same label, or the next one if the list starts with a
 * control.
 */
function nodesBeside(control: Element): Node[] {
  const hasSameLabel = (node: Node | null | undefined): boolean =>
    node instanceof Element &&
    node.localName === control.localName &&
    normalizedLabelOf(node) === normalizedLabelOf(control);
  const run = (side: 'previousSibling' | 'nextSibling'): Node[] => {
    const nodes: Node[] = [];
    for (let node = control[side]; node && nodes.length < MAX_SIBLINGS && !hasSameLabel(node); node = node[side])
      nodes.push(node);
    return nodes;
  };
  let first = control.parentNode?.firstChild;
  while (first && !(first instanceof Element) && !(first instanceof Text && /\S/.test(first.data)))
    first = first.nextSibling;
  return hasSameLabel(first) ? run('nextSibling') : run('previousSibling').reverse();
}
