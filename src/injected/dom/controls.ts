// A control's role, name, value and state. Roles and names are the library's.
import { computeAccessibleName, getRole } from 'dom-accessibility-api';
import { markClip } from '../../core/reading.js';
import { ELEMENT_MARK } from '../../protocol/access.js';
import { isSecret } from '../password-field.js';
import { lineageOf } from './elements.js';
import { referenceTo } from './handles.js';
import { cleaned, oneLine, quoted, quotedInReading } from './text.js';

export interface Control {
  kind: 'control';
  element: Element;
  role: string;
  name: string;
  /** The text that it shows, where that is not in the reading beside it. */
  text: string;
  /** It is out of sight until it is hovered over, focused or unfolded. */
  isUnseen?: boolean;
}

const WIDGET_ROLE =
  /^(button|link|checkbox|radio|switch|tab|menuitem(checkbox|radio)?|option|combobox|listbox|(text|search)box|spinbutton|slider|treeitem)$/;
/** Types whose role does not say what they take. */
const TOLD_TYPE = /^(date|time|datetime-local|month|week|color|file)$/;
export const LONGEST_NAME = 200;
export const LONGEST_VALUE = 2000;
const MOST_OPTIONS = 30;

/** Whether it is a password's field that draws its text in the clear. */
export function revealsSecret(element: Element): boolean {
  const { type, value } = element as HTMLInputElement;
  if (!isSecret(element) || !value || type === 'password') return false;
  return getComputedStyle(element).getPropertyValue('-webkit-text-security') === 'none';
}

export function isEditor(element: Element): element is HTMLElement {
  if (!element.hasAttribute('contenteditable') && element !== document.body) return false;
  return (element as HTMLElement).isContentEditable === true;
}

/** The role of what is a control by its markup. ARIA has none for some inputs, which go by the nearest. */
export function widgetRoleOf(element: Element, role: string | null = getRole(element)): string | undefined {
  if (role && WIDGET_ROLE.test(role)) return role;
  if (element instanceof HTMLInputElement) return /^(file|color)$/.test(element.type) ? 'button' : 'textbox';
  if (isEditor(element)) return 'textbox';
  return element.matches('button, select, textarea, a[href]') ? (role ?? 'generic') : undefined;
}

export function nameOf(element: Element, shownText = ''): string {
  // A list that a widget has taken the place of keeps its label.
  const hidden = element.matches('select[aria-hidden=true]');
  const name =
    oneLine(computeAccessibleName(element, { hidden })) ||
    oneLine(placeholderOf(element) || shownText) ||
    oneLine(computeAccessibleName(element, { computedStyleSupportsPseudoElements: true }));
  // A field that is its own label has its value in its name.
  const secret = element.hasAttribute('aria-labelledby') && isSecret(element) && (element as HTMLInputElement).value;
  return secret ? oneLine(name.replaceAll(oneLine(secret), '')) : name;
}

export function placeholderOf(element: Element): string {
  return element.getAttribute('placeholder') ?? element.getAttribute('aria-placeholder') ?? '';
}

/** Whether the text that it shows is its value, and so no name. */
export function showsValue({ role }: Pick<Control, 'role'>): boolean {
  return /^(combobox|listbox|(text|search)box|spinbutton)$/.test(role);
}

export function checkedOf(element: Element): boolean | 'mixed' | undefined {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type))
    return element.indeterminate && element.type === 'checkbox' ? 'mixed' : element.checked;
  const state = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed');
  return state === null ? undefined : state === 'mixed' ? state : state === 'true';
}

export function isDisabled(element: Element): boolean {
  return lineageOf(element).some((each) => each.matches(':disabled:not(fieldset), [aria-disabled=true]'));
}

/** As in `[e7 checkbox "Gift wrap" checked]`. With its state it is for a reading, and has that one's marks. */
export function tokenOf(control: Control, withState = true): string {
  const { element, role, name } = control;
  const quote = withState ? quotedInReading : quoted;
  const parts = [ELEMENT_MARK + referenceTo(element), role.replace(/[^\w-]/g, ''), name && quote(name, LONGEST_NAME)];
  return `[${[...parts, ...(withState ? [...contentOf(control), ...stateOf(control)] : [])].filter(Boolean).join(' ')}]`;
}

export function optionList(options: readonly HTMLOptionElement[]): string {
  const shown = options.slice(0, MOST_OPTIONS).map(({ label }) => quoted(oneLine(label), LONGEST_NAME));
  return shown.join(', ') + (options.length > shown.length ? ` and ${options.length - shown.length} more` : '');
}

/** The whole form also has what a person sees in the open list and can't choose: disabled options, and groups' labels. */
function optionsInReading(select: HTMLSelectElement): string {
  const listOf = (some: readonly { label: string }[]): string =>
    some.map(({ label }) => JSON.stringify(oneLine(label))).join(', ');
  const listed = [...select.options].filter(({ hidden }) => !hidden);
  const offered = listed.filter((option) => !option.matches(':disabled'));
  const disabled = listed.filter((option) => option.matches(':disabled'));
  const groups = [...select.querySelectorAll<HTMLOptGroupElement>('optgroup[label]:not([hidden])')];
  const shown = offered.slice(0, MOST_OPTIONS).map(({ label }) => quotedInReading(oneLine(label), LONGEST_NAME));
  const more = offered.slice(MOST_OPTIONS);
  const rest = [
    more.length ? `, ${listOf(more)}` : '',
    disabled.length ? ` disabled options: ${listOf(disabled)}` : '',
    groups.length ? ` groups: ${listOf(groups)}` : '',
  ].join('');
  return shown.join(', ') + (rest && markClip(more.length ? ` and ${more.length} more` : '', rest));
}

function contentOf(control: Control): (string | false)[] {
  const { element, name, text } = control;
  const value = (shown: string): string => shown && `value=${quotedInReading(cleaned(shown), LONGEST_VALUE)}`;
  if (element instanceof HTMLSelectElement) {
    const chosen = [...element.selectedOptions].map(({ label }) => oneLine(label));
    return [value(chosen.join('\n')), element.multiple && 'multiple', `options: ${optionsInReading(element)}`];
  }
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    const { type } = element;
    if (isSecret(element)) return ['password', Boolean(element.value) && 'filled'];
    if (/^(checkbox|radio|button|submit|reset|image)$/.test(type)) return [];
    const files = element instanceof HTMLInputElement && element.files;
    const shown = files ? [...files].map((file) => file.name).join('\n') : element.value;
    const hint = oneLine(placeholderOf(element));
    return [
      TOLD_TYPE.test(type) && `type=${type}`,
      value(shown) || (Boolean(hint) && hint !== name && `placeholder=${quotedInReading(hint, LONGEST_NAME)}`),
    ];
  }
  const told = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
  if (told !== null || showsValue(control)) return [value(told ?? text)];
  const squeezed = (words: string): string => words.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();
  if (text !== name && !squeezed(name).includes(squeezed(text))) return [`text=${quotedInReading(text, LONGEST_NAME)}`];
  const address = !name && element.getAttribute('href');
  return [Boolean(address) && `url=${quotedInReading(oneLine(`${address}`), LONGEST_NAME)}`];
}

function stateOf({ element, isUnseen }: Control): (string | false)[] {
  const aria = (state: string): string | null => element.getAttribute(`aria-${state}`);
  const checked = checkedOf(element);
  const details = element.localName === 'summary' && element.parentElement;
  const expanded = details instanceof HTMLDetailsElement ? `${details.open}` : aria('expanded');
  const { required, readOnly, validationMessage } = element as HTMLInputElement;
  const isRefused = Boolean(validationMessage) && element.matches(':user-invalid');
  return [
    checked === 'mixed' ? checked : Boolean(checked) && (aria('pressed') ? 'pressed' : 'checked'),
    aria('selected') === 'true' && 'selected',
    (aria('current') ?? 'false') !== 'false' && 'current',
    expanded !== null && (expanded === 'true' ? 'expanded' : 'collapsed'),
    (required === true || aria('required') === 'true') && 'required',
    (readOnly === true || aria('readonly') === 'true') && 'readonly',
    element.matches(':disabled, [aria-disabled=true]') && 'disabled',
    isRefused
      ? `invalid=${quotedInReading(oneLine(validationMessage), LONGEST_NAME)}`
      : aria('invalid') === 'true' && 'invalid',
    Boolean(isUnseen) && 'unseen',
  ];
}
