// Whether a target still means the element that it was found as.
import { type NamedTarget, surroundingTextsOf } from '../../core/target.js';
import { attributeOf, labelTextsOf, textsIn } from './dom-text.js';
import { lineageOf } from './elements.js';
import { comparable } from './text.js';

/**
 * A search of a large page takes too long to repeat at every event. So `searchAgain` runs only when something that the
 * target depends on has changed: the element's role, name or place, or its surrounding texts within `scope`.
 */
export function recheckOf(
  element: Element,
  target: NamedTarget,
  scope: Element | undefined,
  searchAgain: () => boolean,
): () => boolean {
  const stateNow = (): unknown[] => [
    attributeOf(element, 'role'),
    attributeOf(element, 'type'),
    attributeOf(element, 'title'),
    ...labelTextsOf(element),
    ...lineageOf(element),
    ...(scope ? surroundingsIn(scope, element, target) : []),
    ...(target.place ? placeOf(element, target) : []),
  ];
  let state = stateNow();
  let holds = true;
  return () => {
    const now = stateNow();
    if (now.length !== state.length || now.some((part, index) => part !== state[index])) holds = searchAgain();
    state = now;
    return holds;
  };
}

/** Texts that the target does not mention are left out, so that a ticking price causes no search. */
function surroundingsIn(scope: Element, element: Element, target: NamedTarget): unknown[] {
  const wanted = surroundingTextsOf(target).map(comparable);
  const texts = textsIn([scope], Infinity).map(({ text, kind, holder }) => ({ text: comparable(text), kind, holder }));
  const isWanted = (text: string): boolean => wanted.some((each) => each.includes(text) || text.includes(each));
  // A phrase may come from where this walk does not look, such as an attribute.
  const isAllFound = wanted.every((each) => texts.some(({ text }) => text.includes(each)));
  return texts.flatMap(({ text, kind, holder }) => {
    if (isAllFound && kind !== 'heading' && !isWanted(text)) return [];
    return [text, holder, holder.checkVisibility(), holder.compareDocumentPosition(element)];
  });
}

/** A namesake may come or go anywhere in the document. */
function placeOf(element: Element, { name }: NamedTarget): unknown[] {
  const wanted = comparable(name);
  const alike = [...(element.getRootNode() as ParentNode).querySelectorAll(CSS.escape(element.localName))];
  const namesakes = alike.filter((each) => comparable(labelTextsOf(each).join(' ')).includes(wanted));
  return (namesakes.includes(element) ? namesakes : alike).filter((each) => each.checkVisibility());
}
