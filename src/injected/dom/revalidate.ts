import { type NamedTarget, surroundingTextsOf } from '../../core/target.js';
import { collectTexts, getAttribute, labelTextsOf } from './dom-text.js';
import { selfAndAncestors } from './elements.js';
import { normalizeName } from './text.js';

/**
 * Returns a function that says whether a target still resolves to the same element. Searching a large page is too slow
 * to repeat at every event, so `searchAgain` runs only when something that the target depends on has changed: the
 * element's role, name or position, or its surrounding texts within `scope`.
 */
export function createMatchValidator(
  element: Element,
  target: NamedTarget,
  scope: Element | undefined,
  searchAgain: () => boolean,
): () => boolean {
  const stateNow = (): unknown[] => [
    getAttribute(element, 'role'),
    getAttribute(element, 'type'),
    getAttribute(element, 'title'),
    ...labelTextsOf(element),
    ...selfAndAncestors(element),
    ...(scope ? contextStateIn(scope, element, target) : []),
    ...(target.place ? sameNamedElements(element, target) : []),
  ];
  let state = stateNow();
  let isValid = true;
  return () => {
    const now = stateNow();
    if (now.length !== state.length || now.some((part, index) => part !== state[index])) isValid = searchAgain();
    state = now;
    return isValid;
  };
}

/** The surrounding texts that matter to the target. Others are left out, so that a ticking price triggers no search. */
function contextStateIn(scope: Element, element: Element, target: NamedTarget): unknown[] {
  const wanted = surroundingTextsOf(target).map(normalizeName);
  const texts = collectTexts([scope], Infinity).map(({ text, kind, container }) => ({
    text: normalizeName(text),
    kind,
    container,
  }));
  const isWanted = (text: string): boolean => wanted.some((each) => each.includes(text) || text.includes(each));
  // If a wanted text was not found here, it may come from an attribute, so every text has to be compared.
  const isAllFound = wanted.every((each) => texts.some(({ text }) => text.includes(each)));
  return texts.flatMap(({ text, kind, container }) => {
    if (isAllFound && kind !== 'heading' && !isWanted(text)) return [];
    return [text, container, container.checkVisibility(), container.compareDocumentPosition(element)];
  });
}

/** The visible elements with the same name. One that appears anywhere in the document changes the target's position. */
function sameNamedElements(element: Element, { name }: NamedTarget): unknown[] {
  const wanted = normalizeName(name);
  const alike = [...(element.getRootNode() as ParentNode).querySelectorAll(CSS.escape(element.localName))];
  const sameNamed = alike.filter((each) => normalizeName(labelTextsOf(each).join(' ')).includes(wanted));
  return (sameNamed.includes(element) ? sameNamed : alike).filter((each) => each.checkVisibility());
}
