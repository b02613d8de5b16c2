// Names an element as a developer finds it in the source: by its tag, id and classes.
import { getAttribute } from '../dom-text.js';
import { selfAndAncestors } from '../elements.js';
import { normalizeWhitespace } from '../text.js';

const MAX_NAMED_CLASSES = 4;
const MAX_NAME_LENGTH = 40;

/** An element without an id or a class is found in the source by the nearest around it that has one. */
export function selectorWithPlace(element: Element): string {
  const named = selfAndAncestors(element).find(isNamed);
  return named && named !== element ? `${selectorOf(element)} in ${selectorOf(named)}` : selectorOf(element);
}

function isNamed(element: Element): boolean {
  return Boolean(attributeOf(element, 'id') || attributeOf(element, 'class'));
}

/** Names are written as in the source, without CSS escapes, so that a search for `w-[600px]` finds them. */
export function selectorOf(element: Element): string {
  const id = attributeOf(element, 'id');
  const classes = attributeOf(element, 'class').split(' ').filter(Boolean).slice(0, MAX_NAMED_CLASSES);
  const tag = element instanceof HTMLFormElement ? 'form' : element.localName;
  const names = [tag, id && `#${id}`, ...classes.map((name) => `.${name}`)];
  return names.map((name) => normalizeWhitespace(name.slice(0, MAX_NAME_LENGTH)).replaceAll(' ', '')).join('');
}

function attributeOf(element: Element, name: string): string {
  return normalizeWhitespace(getAttribute(element, name) ?? '');
}
