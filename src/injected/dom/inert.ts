import { matchesSelector } from './dom-text.js';
import { selfAndAncestors } from './elements.js';

/** Whether the page has made an element inert, so that it takes no input. A modal dialog escapes an inert ancestor. */
export function isInert(element: Element): boolean {
  const nearest = selfAndAncestors(element).find((each) => matchesSelector(each, '[inert], dialog:modal'));
  return nearest !== undefined && matchesSelector(nearest, '[inert]');
}
