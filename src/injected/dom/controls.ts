// Computes and formats a control's role, name, value and state. Roles and names come from dom-accessibility-api.
import { computeAccessibleName } from 'dom-accessibility-api';
import { ELEMENT_MARK } from '../../core/injected-script.js';
import { markClippedText } from '../../core/snapshot.js';
import { isPasswordField } from '../password-field.js';
import { ariaOf, roleOf } from './aria.js';
import { matchesSelector } from './dom-text.js';
import { selfAndAncestors } from './elements.js';
import { looksCurrent, looksDisabled, toggleIconOf } from './guess-state.js';
import { referenceIdFor } from './handles.js';
import { normalizeWhitespace, quoteAndClip, quoteForSnapshot, stripInvisible } from './text.js';

/** An interactive element in a DOM snapshot, with its ARIA role and accessible name. */
export interface SnapshotControl {
  kind: 'control';
  element: Element;
  role: string;
  name: string;
  /** The control's visible text. Empty if that text appears as separate nodes of the snapshot. */
  text: string;
  /** The name with marks and with what CSS draws, where it has any. `name` stays as it is, since saved targets have it. */
  shownName?: string;
  /** The same for `text`, where the name does not contain that. */
  shownText?: string;
  /** It is an editor whose content follows it in the snapshot, being long or having links. */
  isFollowedByValue?: boolean;
  /** What a control with no name is probably for. */
  guess?: string;
  /** The value of a field whose element does not hold it, such as a code editor. */
  value?: string;
  /** The control is invisible until it is hovered over, focused or expanded. */
  isUnseen?: boolean;
}

const WIDGET_ROLE =
  /^(button|link|checkbox|radio|switch|tab|menuitem(checkbox|radio)?|option|combobox|listbox|(text|search)box|spinbutton|slider|treeitem)$/;
const PLAIN_LINK = '[href]:not([aria-label], [aria-labelledby], [aria-owns], [aria-hidden], [role])';
/** Input types that a snapshot reports, because the role alone does not say what format they accept. */
const REPORTED_INPUT_TYPE = /^(date|time|datetime-local|month|week|color|file)$/;
/** How many characters of a control's name a snapshot shows. */
export const NAME_CLIP_LENGTH = 200;
/** How many characters of a field's value a snapshot shows. */
export const VALUE_CLIP_LENGTH = 2000;
const MAX_LISTED_OPTIONS = 30;

/** Whether the element is a password field that currently displays its value as plain text. */
export function isRevealedPassword(element: Element): boolean {
  const { type, value } = element as HTMLInputElement;
  if (!isPasswordField(element) || !value || type === 'password') return false;
  return getComputedStyle(element).getPropertyValue('-webkit-text-security') === 'none';
}

/** Whether the element is the root of a rich-text editor: a `contenteditable` element, or a body in design mode. */
export function isContentEditableRoot(element: Element): element is HTMLElement {
  if (!element.hasAttribute('contenteditable') && element !== document.body) return false;
  return (element as HTMLElement).isContentEditable === true;
}

/**
 * The ARIA role of an interactive element, or undefined for any other. Inputs that have no role get the closest one.
 */
export function widgetRoleOf(element: Element, role: string | null = roleOf(element)): string | undefined {
  if (role && WIDGET_ROLE.test(role)) return role;
  if (element instanceof HTMLInputElement) return /^(file|color)$/.test(element.type) ? 'button' : 'textbox';
  if (isContentEditableRoot(element)) return 'textbox';
  return element.matches('button, select, textarea, a[href]') ? (role ?? 'generic') : undefined;
}

/** The element's accessible name, falling back to its placeholder or to `shownText`. It never contains a password. */
export function accessibleNameOf(element: Element, shownText = ''): string {
  // Most controls of a large page are links with nothing but a text, for which the full computation gives the same.
  const { firstChild } = element;
  if (
    element.localName === 'a' &&
    firstChild instanceof Text &&
    !firstChild.nextSibling &&
    element.matches(PLAIN_LINK)
  ) {
    const text = normalizeWhitespace(firstChild.data);
    if (text) return text;
  }
  // A <select> that is hidden behind a custom widget keeps the name from its label.
  const hidden = element.matches('select[aria-hidden=true]');
  const name =
    normalizeWhitespace(computeAccessibleName(element, { hidden })) ||
    normalizeWhitespace(placeholderOf(element) || shownText) ||
    normalizeWhitespace(computeAccessibleName(element, { computedStyleSupportsPseudoElements: true }));
  // A field whose aria-labelledby includes itself has its value in its name, so a password must be removed from it.
  const secret =
    element.hasAttribute('aria-labelledby') && isPasswordField(element) && (element as HTMLInputElement).value;
  return secret ? normalizeWhitespace(name.replaceAll(normalizeWhitespace(secret), '')) : name;
}

export function placeholderOf(element: Element): string {
  return element.getAttribute('placeholder') ?? ariaOf(element, 'placeholder') ?? '';
}

/** Whether a control with this role displays its value, so that its visible text must not be used as its name. */
export function isValueRole({ role }: Pick<SnapshotControl, 'role'>): boolean {
  return /^(combobox|listbox|(text|search)box|spinbutton)$/.test(role);
}

/** The names by which a target can mean this control. */
export function targetNamesOf(control: SnapshotControl): string[] {
  const shown = isValueRole(control) && control.role !== 'combobox' ? '' : control.text;
  return [control.name, control.shownName ?? '', shown, placeholderOf(control.element), control.guess ?? ''];
}

/** The checked or pressed state of a toggle. Undefined for an element that is not a toggle. */
export function checkedStateOf(element: Element): boolean | 'mixed' | undefined {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type))
    return element.indeterminate && element.type === 'checkbox' ? 'mixed' : element.checked;
  const state = ariaOf(element, 'checked') ?? ariaOf(element, 'pressed');
  return state === null ? undefined : state === 'mixed' ? state : state === 'true';
}

/** Whether an element or one of its ancestors is disabled, natively or with `aria-disabled`. */
export function isDisabled(element: Element): boolean {
  return selfAndAncestors(element).some((each) =>
    !(each instanceof HTMLFormElement)
      ? each.matches(':disabled:not(fieldset)') || ariaOf(each, 'disabled') === 'true'
      : matchesSelector(each, '[aria-disabled=true]'),
  );
}

/**
 * Formats a control as `[e7 checkbox "Gift wrap" checked]`. With `withState` the text is for a snapshot: it includes
 * the value and state, and long strings carry the snapshot's clip markers.
 */
export function formatControl(control: SnapshotControl, withState = true, withLinks = false): string {
  const { element, role, guess } = control;
  const name = control.shownName ?? control.name;
  const quote = withState ? quoteForSnapshot : quoteAndClip;
  const needsAddress = withLinks || (!name && !guess);
  const parts = [
    ELEMENT_MARK + referenceIdFor(element),
    role.replace(/[^\w-]/g, ''),
    name ? quote(name, NAME_CLIP_LENGTH) : guess && `guess=${quote(guess, NAME_CLIP_LENGTH)}`,
  ];
  return `[${[...parts, ...(withState ? [...formatContent(control), ...formatRange(control), needsAddress && formatAddress(element, withLinks ? VALUE_CLIP_LENGTH : NAME_CLIP_LENGTH), ...formatState(control)] : [])].filter(Boolean).join(' ')}]`;
}

/** Whether a snapshot shows any value or state for the control. */
export function hasState(control: SnapshotControl): boolean {
  return [...formatContent(control), ...formatState(control)].some(Boolean);
}

/** Lists the quoted labels of a `<select>`'s options for an error message, up to a limit. */
export function formatOptions(options: readonly HTMLOptionElement[]): string {
  const shown = options
    .slice(0, MAX_LISTED_OPTIONS)
    .map(({ label }) => quoteAndClip(normalizeWhitespace(label), NAME_CLIP_LENGTH));
  return shown.join(', ') + (options.length > shown.length ? ` and ${options.length - shown.length} more` : '');
}

/**
 * Lists the options of a `<select>` or a `<datalist>`. Those over the limit, disabled options and group labels go into the clipped part, which
 * is not shown but can be searched.
 */
function formatOptionsForSnapshot(select: HTMLSelectElement | HTMLDataListElement): string {
  const listOf = (some: readonly { label: string }[]): string =>
    some.map(({ label }) => JSON.stringify(normalizeWhitespace(label))).join(', ');
  const listed = [...select.options].filter(({ hidden }) => !hidden);
  // A suggestion puts its value into the field, whatever its label.
  const offered = listed
    .filter((option) => !option.matches(':disabled'))
    .map(({ label, value }) => ({ label: select instanceof HTMLSelectElement ? label : value }));
  const disabled = listed.filter((option) => option.matches(':disabled'));
  const groups = [...select.querySelectorAll<HTMLOptGroupElement>('optgroup[label]:not([hidden])')];
  const shown = offered
    .slice(0, MAX_LISTED_OPTIONS)
    .map(({ label }) => quoteForSnapshot(normalizeWhitespace(label), NAME_CLIP_LENGTH));
  const more = offered.slice(MAX_LISTED_OPTIONS);
  const rest = [
    more.length ? `, ${listOf(more)}` : '',
    disabled.length ? ` disabled options: ${listOf(disabled)}` : '',
    groups.length ? ` groups: ${listOf(groups)}` : '',
  ].join('');
  return shown.join(', ') + (rest && markClippedText(more.length ? ` and ${more.length} more` : '', rest));
}

function formatContent(control: SnapshotControl): (string | false)[] {
  const { element, name, text, shownText } = control;
  const placeholder = (hint: string): string =>
    hint && hint !== name ? `placeholder=${quoteForSnapshot(hint, NAME_CLIP_LENGTH)}` : '';
  const value = (shown: string): string =>
    shown && `value=${quoteForSnapshot(stripInvisible(shown), VALUE_CLIP_LENGTH)}`;
  if (control.value !== undefined) return [value(control.value)];
  if (element instanceof HTMLSelectElement) {
    const chosen = [...element.selectedOptions].map(({ label }) => normalizeWhitespace(label));
    return [value(chosen.join('\n')), element.multiple && 'multiple', `options: ${formatOptionsForSnapshot(element)}`];
  }
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    const { type } = element;
    if (isPasswordField(element)) return ['password', Boolean(element.value) && 'filled'];
    if (/^(checkbox|radio|button|submit|reset|image)$/.test(type)) return [];
    const files = element instanceof HTMLInputElement && element.files;
    const shown = files ? [...files].map((file) => file.name).join('\n') : element.value;
    const list = element instanceof HTMLInputElement && element.list;
    return [
      REPORTED_INPUT_TYPE.test(type) && `type=${type}`,
      Boolean(files) && (element as HTMLInputElement).multiple && 'multiple',
      value(shown) || placeholder(normalizeWhitespace(placeholderOf(element))),
      list ? `suggestions: ${formatOptionsForSnapshot(list)}` : '',
    ];
  }
  const ariaValue = ariaOf(element, 'valuetext') ?? ariaOf(element, 'valuenow');
  if (ariaValue !== null) return [value(ariaValue)];
  if (control.isFollowedByValue) return ['value follows'];
  // What CSS draws in an empty editor is its placeholder.
  if (isValueRole(control)) return [text ? value(shownText ?? text) : placeholder(shownText ?? '')];
  const squeezed = (words: string): string => words.replace(/[^\p{L}\p{N}~^_+]/gu, '').toLowerCase();
  const shown = shownText ?? text;
  const isInName = shown === name || squeezed(name).includes(squeezed(shown));
  return [!isInName && `text=${quoteForSnapshot(shown, NAME_CLIP_LENGTH)}`];
}

/** The bounds of a slider or a number field. A native slider has them also where the page sets none. */
function formatRange({ element, role }: SnapshotControl): string[] {
  if (role !== 'slider' && role !== 'spinbutton') return [];
  const defaults = element.matches('input[type=range]') ? ['0', '100'] : [];
  return ['min', 'max'].map((bound, index) => {
    const value = element.getAttribute(bound) ?? ariaOf(element, `value${bound}`) ?? defaults[index];
    // Widget libraries give the largest safe integer to a field with no bound.
    return value && Math.abs(Number(value)) < 1e15 ? `${bound}=${Number(value)}` : '';
  });
}

/** A link's address, relative to the site's root where it stays on the site. */
function formatAddress(element: Element, length: number): string {
  const href = element.matches('a[href], area[href]') ? element.getAttribute('href') : null;
  if (href === null) return '';
  const address =
    !href.startsWith('#') && URL.canParse(href, element.baseURI) ? new URL(href, element.baseURI).href : href;
  const short = address.startsWith(`${location.origin}/`) ? address.slice(location.origin.length) : address;
  return `url=${quoteForSnapshot(normalizeWhitespace(short), length)}`;
}

function formatState({ element, isUnseen, guess }: SnapshotControl): (string | false)[] {
  const aria = (state: string): string | null => ariaOf(element, state);
  const checked = checkedStateOf(element);
  const details = element.localName === 'summary' ? element.parentElement : element;
  const popover = (element as HTMLButtonElement).popoverTargetElement;
  const isOpen = details instanceof HTMLDetailsElement ? details.open : popover?.matches(':popover-open');
  const expanded = isOpen === undefined ? aria('expanded') : `${isOpen}`;
  const { required, readOnly, validationMessage } = element as HTMLInputElement;
  const isOff = element.matches(':disabled') || aria('disabled') === 'true';
  // A page may draw a checkbox in a label, and leave the real one as it is.
  const label = checked === false ? element.closest('label') : undefined;
  const icon = guess || (checked !== undefined && !label) ? '' : toggleIconOf(label ?? element);
  const isRefused = Boolean(validationMessage) && element.matches(':user-invalid');
  return [
    checked === 'mixed' ? checked : Boolean(checked) && (aria('pressed') ? 'pressed' : 'checked'),
    aria('selected') === 'true' && 'selected',
    (aria('current') ?? 'false') !== 'false' && 'current',
    expanded !== null && (expanded === 'true' ? 'expanded' : 'collapsed'),
    (required === true || aria('required') === 'true') && 'required',
    (readOnly === true || aria('readonly') === 'true') && 'readonly',
    isOff && 'disabled',
    isRefused
      ? `invalid=${quoteForSnapshot(normalizeWhitespace(validationMessage), NAME_CLIP_LENGTH)}`
      : aria('invalid') === 'true' && 'invalid',
    checked === undefined &&
      (aria('selected') ?? aria('current')) === null &&
      expanded !== 'true' &&
      looksCurrent(element) &&
      'looks-current',
    !isOff && looksDisabled(element) && 'looks-disabled',
    Boolean(icon) && `icon=${quoteForSnapshot(normalizeWhitespace(icon), NAME_CLIP_LENGTH)}`,
    Boolean(isUnseen) && 'unseen',
  ];
}
