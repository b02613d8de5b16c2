// Collects the texts of a DOM subtree. Unlike a snapshot it reads no style or layout, so it is fast enough to run in an
// event listener.
import { MAX_SNAPSHOT_DEPTH } from '../../core/snapshot.js';
import { labelsOf, renderedChildren } from './elements.js';
import { normalizeWhitespace } from './text.js';

/** One run of text in the DOM, classified by the kind of element that contains it. */
export interface DomText {
  text: string;
  /** `words` is ordinary text, `action` is a button's label, and `value` is a field's value. */
  kind: 'words' | 'heading' | 'action' | 'value';
  /** The element that directly contains the text. */
  container: Element;
}

/** Matches headings, including a fieldset's legend. */
export const HEADING_SELECTOR = 'h1, h2, h3, h4, h5, h6, legend, [role=heading]';
/** Matches the elements that the user can type into or choose a value in. */
export const FIELD_SELECTOR = 'input, select, textarea, [contenteditable], [role=combobox], [role=textbox]';
/** Tags with which search results highlight a match in the middle of a name. */
export const EMPHASIS_TAG = /^(mark|em|strong|b)$/;

const ACTION_SELECTOR = 'button, [role=button], [role=menu], [role=tooltip], [role=status], [role=alert], [role=timer]';
/** All the special cases in one selector, so that a single `matches()` call rules out most elements. */
const SPECIAL_ELEMENT = `${FIELD_SELECTOR}, ${ACTION_SELECTOR}, ${HEADING_SELECTOR}, [aria-label], [alt]`;
const NOT_SHOWN = /^(script|style|template|noscript)$/;
const MAX_LABEL_TEXTS = 10;

/** The first `limit` texts under some nodes, in document order. `skips` excludes an element with its descendants. */
export function collectTexts(nodes: Iterable<Node>, limit: number, skips?: (element: Element) => boolean): DomText[] {
  const texts: DomText[] = [];
  const add = (raw: string | null, kind: DomText['kind'], container: Element): void => {
    const text = raw && normalizeWhitespace(raw);
    if (text && texts.length < limit) texts.push({ text, kind, container });
  };

  function addNodes(children: Iterable<Node>, kind: DomText['kind'], parent: Element | undefined, depth: number): void {
    // Adjacent text nodes are joined, because frameworks split one sentence into several.
    let sentence = '';
    let container = parent;
    for (const node of children) {
      if (texts.length >= limit) return;
      container ??= node.parentElement ?? undefined;
      if (node instanceof Text) sentence += node.data;
      else if (node instanceof Element && isEmphasis(node)) sentence += node.textContent;
      else if (node instanceof Element) {
        if (container) add(sentence, kind, container);
        sentence = '';
        addElement(node, kind, depth);
      }
    }
    if (container) add(sentence, kind, container);
  }

  function addElement(element: Element, outerKind: DomText['kind'], depth: number): void {
    if (depth > MAX_SNAPSHOT_DEPTH || NOT_SHOWN.test(element.localName) || skips?.(element)) return;
    const isPlain = !matchesSelector(element, SPECIAL_ELEMENT);
    const kind = isPlain ? outerKind : kindOf(element, outerKind);
    const label = isPlain ? null : (getAttribute(element, 'aria-label') ?? getAttribute(element, 'alt'));
    add(label, kind === 'value' ? 'action' : kind, element);
    if (element instanceof HTMLInputElement && /^(button|submit|reset)$/.test(element.type))
      add(element.value, 'action', element);
    else if (hasValue(element)) add(shownValueOf(element), 'value', element);
    else addNodes(renderedChildren(element), kind, element, depth + 1);
  }

  addNodes(nodes, 'words', undefined, 0);
  return texts;
}

/** The texts that an element's accessible name is made of. */
export function labelTextsOf(element: Element): string[] {
  const ids = getAttribute(element, 'aria-labelledby')?.split(/\s+/) ?? [];
  const named = ids.flatMap((id) => (element.getRootNode() as Document).getElementById(id) ?? []);
  const own = collectTexts([element, ...labelsOf(element), ...named], MAX_LABEL_TEXTS).filter(
    ({ kind }) => kind !== 'value',
  );
  if (own.length) return own.map(({ text }) => text);
  const hint = normalizeWhitespace(getAttribute(element, 'placeholder') ?? getAttribute(element, 'title') ?? '');
  return hint ? [hint] : [];
}

/** `element.getAttribute`, called through the prototype because a form field with that name would shadow the method. */
export function getAttribute(element: Element, name: string): string | null {
  return Element.prototype.getAttribute.call(element, name);
}

/** `element.matches`, called through the prototype because a form field with that name would shadow the method. */
export function matchesSelector(element: Element, selector: string): boolean {
  return Element.prototype.matches.call(element, selector);
}

/** `element.getBoundingClientRect`, called through the prototype for the same reason. */
export function boundingBoxOf(element: Element): DOMRect {
  return Element.prototype.getBoundingClientRect.call(element);
}

/**
 * Whether the element highlights part of a name. A bold number is usually a count beside the name, so it does not
 * qualify.
 */
function isEmphasis(element: Element): boolean {
  return EMPHASIS_TAG.test(element.localName) && !element.childElementCount && /\p{L}/u.test(element.textContent ?? '');
}

function kindOf(element: Element, outer: DomText['kind']): DomText['kind'] {
  if (outer === 'value' || outer === 'heading') return outer;
  if (matchesSelector(element, FIELD_SELECTOR)) return 'value';
  if (matchesSelector(element, ACTION_SELECTOR)) return 'action';
  return matchesSelector(element, HEADING_SELECTOR) ? 'heading' : outer;
}

function hasValue(element: Element): element is HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement {
  return /^(input|select|textarea)$/.test(element.localName);
}

function shownValueOf({ type, value }: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement): string {
  return /^(password|hidden|checkbox|radio|file)$/.test(type) ? '' : value.slice(0, 200);
}
