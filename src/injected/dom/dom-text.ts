// The texts in a part of the DOM. Unlike a snapshot this needs no style or layout, so it is quick enough for an event listener.
import { MAX_SNAPSHOT_DEPTH } from '../../core/snapshot.js';
import { labelsOf, renderedChildren } from './elements.js';
import { normalizeWhitespace } from './text.js';

export interface DomText {
  text: string;
  /** `action` is a button's label, and `value` is what a field holds. */
  kind: 'words' | 'heading' | 'action' | 'value';
  /** The element that directly holds the text. */
  container: Element;
}

export const HEADING_SELECTOR = 'h1, h2, h3, h4, h5, h6, legend, [role=heading]';
export const FIELD_SELECTOR = 'input, select, textarea, [contenteditable], [role=combobox], [role=textbox]';
/** With these, a search marks what it found in the middle of a name. */
export const EMPHASIS_TAG = /^(mark|em|strong|b)$/;

const ACTION_SELECTOR = 'button, [role=button], [role=menu], [role=tooltip], [role=status], [role=alert], [role=timer]';
/** One test rules most elements out. */
const SPECIAL_ELEMENT = `${FIELD_SELECTOR}, ${ACTION_SELECTOR}, ${HEADING_SELECTOR}, [aria-label], [alt]`;
const NOT_SHOWN = /^(script|style|template|noscript)$/;
/** Most texts need no cleaning. */
const CLEAN_TEXT = /^[!-~£€]+( [!-~£€]+)*$/;
const MAX_LABEL_TEXTS = 10;

/** The first `most` texts of some nodes, in document order. `skips` leaves out an element with all that is in it. */
export function collectTexts(nodes: Iterable<Node>, limit: number, skips?: (element: Element) => boolean): DomText[] {
  const texts: DomText[] = [];
  const add = (raw: string | null, kind: DomText['kind'], container: Element): void => {
    const text = raw && (CLEAN_TEXT.test(raw) ? raw : normalizeWhitespace(raw));
    if (text && texts.length < limit) texts.push({ text, kind, container });
  };

  function addNodes(children: Iterable<Node>, kind: DomText['kind'], parent: Element | undefined, depth: number): void {
    // A framework splits one sentence into several nodes.
    let sentence = '';
    let holder = parent;
    for (const node of children) {
      if (texts.length >= limit) return;
      holder ??= node.parentElement ?? undefined;
      if (node instanceof Text) sentence += node.data;
      else if (node instanceof Element && isEmphasis(node)) sentence += node.textContent;
      else if (node instanceof Element) {
        if (holder) add(sentence, kind, holder);
        sentence = '';
        addElement(node, kind, depth);
      }
    }
    if (holder) add(sentence, kind, holder);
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

/** A form's fields hide its members of the same name, so the method is taken from the prototype. */
export function getAttribute(element: Element, name: string): string | null {
  return Element.prototype.getAttribute.call(element, name);
}

/** As `element.matches`, which a form's field of that name would hide. */
export function matchesSelector(element: Element, selector: string): boolean {
  return Element.prototype.matches.call(element, selector);
}

/** A number in bold is usually a count beside the name, and no part of it. */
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
