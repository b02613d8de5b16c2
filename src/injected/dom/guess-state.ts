// Guesses the states that a page shows only by a class and its style, with nothing for assistive technology.
import { iconNameOf } from './guess-name.js';

const CURRENT_CLASS = /(^|[\s_-])(active|selected|current)(\s|$)/;
const DISABLED_CLASS = /(^|\s)(is-)?disabled(\s|$)/;
/** An icon that draws a checkbox, a radio button or a switch. */
const TOGGLE_ICON = /^((un)?check(ed|box|mark)?|square|toggle|radio)\b/;
const LOOK = ['color', 'background-color', 'font-weight', 'border-bottom-color', 'border-bottom-width', 'box-shadow'];

/** Whether a class calls the control current, and it looks different from the one beside it. */
export function looksCurrent(control: Element): boolean {
  const item = itemAround(control);
  if (![control, item].some((each) => hasClass(each, CURRENT_CLASS))) return false;
  const sibling = item.previousElementSibling ?? item.nextElementSibling;
  const peer = item === control ? sibling : sibling?.querySelector(CSS.escape(control.localName));
  if (!sibling || peer?.localName !== control.localName) return false;
  if ([sibling, peer].some((each) => hasClass(each, CURRENT_CLASS))) return false;
  return lookOf(control) !== lookOf(peer) || lookOf(item) !== lookOf(sibling);
}

/** Whether a class calls the control disabled, as pages do for links, which have no such state. */
export function looksDisabled(control: Element): boolean {
  return hasClass(control, DISABLED_CLASS) || hasClass(itemAround(control), DISABLED_CLASS);
}

/** The name of an icon in the control that shows it as on or off. Empty if it has none. */
export function toggleIconOf(control: Element): string {
  const icon = control.firstElementChild && control.querySelector('[class*=check], [class*=toggle-o], [class*=square]');
  const name = (icon?.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && iconNameOf(icon)) || '';
  return TOGGLE_ICON.test(name) ? name : '';
}

/** The list item that stands for a control in a menu, or else the control itself. */
function itemAround(control: Element): Element {
  const { parentElement } = control;
  return parentElement?.localName === 'li' && parentElement.firstElementChild === control ? parentElement : control;
}

function hasClass(element: Element, pattern: RegExp): boolean {
  return pattern.test(element.getAttribute('class') ?? '');
}

function lookOf(element: Element): string {
  const style = getComputedStyle(element);
  return LOOK.map((name) => style.getPropertyValue(name)).join();
}
