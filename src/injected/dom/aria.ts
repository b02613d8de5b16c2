// An element's ARIA role and states.
import { getRole } from 'dom-accessibility-api';

/** The element's explicit or implicit ARIA role. */
export function roleOf(element: Element): string | null {
  return getRole(element);
}

/** The value of an ARIA state or property, named without `aria-`, such as `checked`. */
export function ariaOf(element: Element, name: string): string | null {
  return element.getAttribute(`aria-${name}`);
}
