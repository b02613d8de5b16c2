// An element's ARIA role and states.
import { getRole } from 'dom-accessibility-api';

/** The browser looks an attribute up several times faster by a string that it has seen before. */
const attributeNames = new Map<string, string>();

/** The element's explicit or implicit ARIA role. */
export function roleOf(element: Element): string | null {
  return getRole(element);
}

/** The value of an ARIA state or property, named without `aria-`, such as `checked`. */
export function ariaOf(element: Element, name: string): string | null {
  let attribute = attributeNames.get(name);
  if (!attribute) {
    attribute = `aria-${name}`;
    attributeNames.set(name, attribute);
  }
  return element.getAttribute(attribute);
}
