// Guesses what a control with no accessible name is for, from what its page's authors wrote for other purposes.
import { renderedChildren } from './elements.js';
import { normalizeWhitespace } from './text.js';

const TOOLTIP_ATTRIBUTE =
  /^(title|aria-label|aria-description|alt|(data-)?([\w-]+-)?(tooltip(-content|-text)?|title|tip|hint|tippy-content|balloon)|mattooltip)$/;
const TEST_ID_ATTRIBUTE = /^data-(test(-?id)?|cy|qa|e2e|automation-?id)$/;
const ICON_ATTRIBUTE = /^(data-(icon|lucide|feather)|icon|svgicon|fonticon)$/;
const ICON_CLASS =
  /^(?:fa|bi|mdi|ti|ri|bx|pi|ph|la|ion|icon|ico|i|glyphicon|lucide|feather|octicon|codicon|anticon|dashicons|(?:el|ui|ag|k|icon-tabler)-icon|icon-tabler)[-_]+(.+)$|^(.+?)[-_]+icon$/;
/** Class names that say how an icon is drawn, and not which it is. */
const ICON_MODIFIER =
  /^(solid|regular|light|thin|duotone|brands|sharp|fill|outlined?|fw|spin|pulse|inverse|stack|border|only|button|btn|wrapper|container|tabler|left|right|white|black|small|medium|large|svg|has|with|no|\d*x[sl]?|sm|md|lg|w-\d+|\d+|(pull|flip|rotate|modifier)-.*)$/;
/** Words that say what a control does, in a class or an id that otherwise is only for styling. */
const ACTION_WORD =
  /(?<![a-z])(close|dismiss|delete|remove|edit|add|search|clear|menu|toggler?|expand(er)?|collapse|next|prev(ious)?|back|play|pause|copy|share|refresh|reload|settings|filter|sort|upload|download|more|help|star|flag|drag|resiz(e|er)|splitter|minimize|maximize|zoom)(?![a-z])/i;
/** An id or a name that a framework made up, such as `:r1:` or `mui-12`. */
const GENERATED =
  /[:«»]|\d{3}|[\da-f]{8}|^(mui|mat|rc|react|radix|headlessui|ember|ext|el|input|v|_r)[-_]?([a-z]+[-_])?\w?\d/i;
/** How many elements inside a control are searched for its icon. */
const MAX_PARTS = 12;
const MAX_GUESS_LENGTH = 80;

/** A tooltip, an icon's name, a test id or a field's own name, in that order. Empty if the control has none. */
export function guessNameOf(control: Element): string {
  const parts = [control];
  for (const part of parts)
    for (const child of renderedChildren(part)) {
      if (parts.length >= MAX_PARTS) break;
      if (child instanceof Element && child.localName !== 'option') parts.push(child);
    }
  const first = (read: (element: Element) => string | null | undefined, among = parts): string => {
    for (const element of among) {
      const text = normalizeWhitespace(read(element) ?? '');
      if (text) return text;
    }
    return '';
  };
  // Tooltip libraries wrap a control, because a disabled one gets no mouse events.
  const { parentElement } = control;
  const wrapper = parentElement?.childElementCount === 1 && !parentElement.textContent?.trim() ? [parentElement] : [];
  const guess =
    first(tooltipOf, [...parts, ...wrapper]) ||
    first(iconNameOf) ||
    first((element) => attributeOf(element, TEST_ID_ATTRIBUTE)) ||
    first(fieldNameOf, [control]) ||
    first(actionWordOf, parts.slice(0, 2));
  return guess.slice(0, MAX_GUESS_LENGTH).toWellFormed();
}

/** The tooltip of an element that is no control, and the name of the icon that it draws. Either may be empty. */
export function describeIcon(element: Element): { tooltip: string; icon: string } {
  const use = element.localName === 'svg' && element.querySelector('use');
  const icon = iconNameOf(use || element) || (element.localName === 'svg' && attributeOf(element, TEST_ID_ATTRIBUTE));
  return { tooltip: normalizeWhitespace(tooltipOf(element) ?? ''), icon: normalizeWhitespace(icon || '') };
}

function attributeOf(element: Element, pattern: RegExp): string | undefined {
  return [...element.attributes].find(({ name, value }) => pattern.test(name) && !/^(true|false|)$/.test(value))?.value;
}

function tooltipOf(element: Element): string | null | undefined {
  if (element instanceof SVGTitleElement) return element.textContent;
  const [id] = element.getAttribute('aria-describedby')?.split(/\s+/) ?? [];
  const description = id ? (element.getRootNode() as Document).getElementById(id) : undefined;
  return (
    attributeOf(element, TOOLTIP_ATTRIBUTE) ?? (description?.matches('[role=tooltip]') ? description.textContent : '')
  );
}

/** The name of the icon that an element draws, by its class, its attributes or the file or symbol that it shows. */
export function iconNameOf(element: Element): string | undefined {
  if (element instanceof SVGUseElement) return /#(?:icon[-_]*)?(.+)/.exec(element.href.baseVal)?.[1];
  if (element instanceof HTMLImageElement) return /^https?:[^?#]*\/([^/?#.]+)/.exec(element.currentSrc)?.[1];
  const named =
    attributeOf(element, ICON_ATTRIBUTE) ?? (element.localName.endsWith('-icon') && element.getAttribute('name'));
  if (named) return named;
  const classes = [...element.classList];
  const names = classes.flatMap((name) => ICON_CLASS.exec(name)?.slice(1).filter(Boolean) ?? []);
  // Semantic UI names an icon in words, as in `<i class="trash alternate icon">`.
  const words = element.localName === 'i' && classes.includes('icon') ? classes.filter((name) => name !== 'icon') : [];
  const isName = (name: string): boolean => !ICON_MODIFIER.test(name);
  return names.findLast(isName) ?? words.filter(isName).join(' ');
}

/** The checkboxes of a list share one name, so it would not tell them apart. */
function fieldNameOf(element: Element): string | undefined {
  if (!element.matches('input:not([type=checkbox], [type=radio]), select, textarea, button')) return undefined;
  return [element.getAttribute('name'), element.id].find((name) => name && !GENERATED.test(name)) ?? undefined;
}

function actionWordOf(element: Element): string | undefined {
  return [element.id, ...element.classList].find((name) => ACTION_WORD.test(name) && name.length < 40);
}
