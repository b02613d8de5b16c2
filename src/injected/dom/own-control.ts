// Recognizes the inner control through which a wrapper works, such as the link in a tab or in a menu item.
import { accessibleNameOf, widgetRoleOf } from './controls.js';
import { matchesSelector } from './dom-text.js';
import { normalizeName } from './text.js';

const ITEM_ROLE = /^(tab|menuitem.*|treeitem|option)$/;
const WRAPPER_ROLE = /^(link|button)$/;
const LINK = 'a[href], [role=link]';
/** An item's own control comes before those of the items that are nested in it. */
const MAX_INNER_CONTROLS = 3;

/** The link or button in a control that a person takes for the control itself, if it has one. */
export function ownControlOf(wrapper: Element): Element | undefined {
  const role = wrapper.firstElementChild && !(wrapper instanceof HTMLFormElement) && widgetRoleOf(wrapper);
  if (!role || !(ITEM_ROLE.test(role) || WRAPPER_ROLE.test(role))) return undefined;
  const textOf = (element: Element): string => normalizeName(element.textContent ?? '');
  const isOwn = (inner: Element, index: number): boolean => {
    // A tree's node and a closable tab have more text after their link.
    const isLeadingLink = !index && matchesSelector(inner, LINK) && textOf(wrapper).startsWith(textOf(inner));
    if (isLeadingLink && ITEM_ROLE.test(role) && (textOf(inner) || !textOf(wrapper))) return true;
    const name = normalizeName(accessibleNameOf(inner));
    return name !== '' && name === normalizeName(accessibleNameOf(wrapper));
  };
  return [...wrapper.querySelectorAll(`${LINK}, button, [role=button]`)]
    .slice(0, MAX_INNER_CONTROLS)
    .filter((inner) => {
      const owner = inner.parentElement?.closest('[role=group], [role=menu], [role=treeitem], [role^=menuitem]');
      return !owner || owner.contains(wrapper);
    })
    .find(isOwn);
}
