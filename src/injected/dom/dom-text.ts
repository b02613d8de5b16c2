// The texts in a part of the DOM. Unlike a snapshot this needs no style or layout, so it is quick enough for an event listener.
import { MAX_READ_DEPTH } from '../../core/reading.js';
import { drawnChildren, labelsOf } from './elements.js';
import { oneLine } from './text.js';

export interface DomText {
  text: string;
  /** `action` is a button's label, and `value` is what a field holds. */
  kind: 'words' | 'heading' | 'action' | 'value';
  /** The element that directly holds the text. */
  holder: Element;
}

export const HEADING = 'h1, h2, h3, h4, h5, h6, legend, [role=heading]';
export const FIELD = 'input, select, textarea, [contenteditable], [role=combobox], [role=textbox]';
/** With these, a search marks what it found in the middle of a name. */
export const EMPHASIS = /^(mark|em|strong|b)$/;

const ACTION = 'button, [role=button], [role=menu], [role=tooltip], [role=status], [role=alert], [role=timer]';
/** One test rules most elements out. */
const MARKED = `${FIELD}, ${ACTION}, ${HEADING}, [aria-label], [alt]`;
const NOT_SHOWN = /^(script|style|template|noscript)$/;
/** Most texts need no cleaning. */
const PLAIN = /^[!-~£€]+( [!-~£€]+)*$/;
const MOST_LABEL_TEXTS = 10;

/** The first `most` texts of some nodes, in document order. `skips` leaves out an element with all that is in it. */
export function textsIn(nodes: Iterable<Node>, most: number, skips?: (element: Element) => boolean): DomText[] {
  const texts: DomText[] = [];
  const add = (raw: string | null, kind: DomText['kind'], holder: Element): void => {
    const text = raw && (PLAIN.test(raw) ? raw : oneLine(raw));
    if (text && texts.length < most) texts.push({ text, kind, holder });
  };

  function addNodes(children: Iterable<Node>, kind: DomText['kind'], parent: Element | undefined, depth: number): void {
    // A framework splits one sentence into several nodes.
    let sentence = '';
    let holder = parent;
    for (const node of children) {
      if (texts.length >= most) return;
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
    if (depth > MAX_READ_DEPTH || NOT_SHOWN.test(element.localName) || skips?.(element)) return;
    const isPlain = !matchesSelector(element, MARKED);
    const kind = isPlain ? outerKind : kindOf(element, outerKind);
    const label = isPlain ? null : (attributeOf(element, 'aria-label') ?? attributeOf(element, 'alt'));
    add(label, kind === 'value' ? 'action' : kind, element);
    if (element instanceof HTMLInputElement && /^(button|submit|reset)$/.test(element.type))
      add(element.value, 'action', element);
    else if (hasValue(element)) add(shownValueOf(element), 'value', element);
    else addNodes(drawnChildren(element), kind, element, depth + 1);
  }

  addNodes(nodes, 'words', undefined, 0);
  return texts;
}

/** The texts that an element's accessible name is made of. */
export function labelTextsOf(element: Element): string[] {
  const ids = attributeOf(element, 'aria-labelledby')?.split(/\s+/) ?? [];
  const named = ids.flatMap((id) => (element.getRootNode() as Document).getElementById(id) ?? []);
  const own = textsIn([element, ...labelsOf(element), ...named], MOST_LABEL_TEXTS).filter(
    ({ kind }) => kind !== 'value',
  );
  if (own.length) return own.map(({ text }) => text);
  const hint = oneLine(attributeOf(element, 'placeholder') ?? attributeOf(element, 'title') ?? '');
  return hint ? [hint] : [];
}

/** A form's fields hide its members of the same name, so the method is taken from the prototype. */
export function attributeOf(element: Element, name: string): string | null {
  return Element.prototype.getAttribute.call(element, name);
}

/** As `element.matches`, which a form's field of that name would hide. */
export function matchesSelector(element: Element, selector: string): boolean {
  return Element.prototype.matches.call(element, selector);
}

/** A number in bold is usually a count beside the name, and no part of it. */
function isEmphasis(element: Element): boolean {
  return EMPHASIS.test(element.localName) && !element.childElementCount && /\p{L}/u.test(element.textContent ?? '');
}

function kindOf(element: Element, outer: DomText['kind']): DomText['kind'] {
  if (outer === 'value' || outer === 'heading') return outer;
  if (matchesSelector(element, FIELD)) return 'value';
  if (matchesSelector(element, ACTION)) return 'action';
  return matchesSelector(element, HEADING) ? 'heading' : outer;
}

function hasValue(element: Element): element is HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement {
  return /^(input|select|textarea)$/.test(element.localName);
}

function shownValueOf({ type, value }: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement): string {
  return /^(password|hidden|checkbox|radio|file)$/.test(type) ? '' : value.slice(0, 200);
}
