// Prepares form fields for keyboard input, and sets the value of those that can't be typed into.

import type { ActionabilityError } from '../../core/actionability.js';
import type { FocusedField, SelectMethod } from '../../core/field-script.js';
import type { InjectedScript } from '../../core/injected-script.js';
import { MAX_PAGE_BUSY_MS } from '../../core/page.js';
import { isPasswordField } from '../password-field.js';
import { ariaOf } from './aria.js';
import { checkedStateOf, formatOptions, isContentEditableRoot, isDisabled, widgetRoleOf } from './controls.js';
import { contentOfEditor } from './editor-content.js';
import { editorOfInput } from './editor-parts.js';
import { elementIdOf, focusedElement, selfAndAncestors } from './elements.js';
import { userOnlyRestriction } from './submit-guard.js';
import { normalizeName, normalizeWhitespace } from './text.js';

const TEXT_FIELD =
  'textarea, input:not([type=checkbox], [type=radio], [type=button], [type=submit], [type=reset], [type=image], [type=file], [type=hidden])';
const AUTOCOMPLETE_FIELD = '[role=combobox], [role=searchbox], [type=search], [aria-autocomplete], [autocomplete=off]';
const ONE_CHARACTER = '[maxlength="1"]';
const NEEDS_KEY_EVENTS = `${ONE_CHARACTER}, [type=tel], [inputmode]`;
/**
 * Input types whose value is assigned directly, because their keyboard format depends on the browser's language. Each
 * has an example for error messages.
 */
const FORMAT_EXAMPLES = new Map([
  ['date', '2026-03-31'],
  ['time', '14:30'],
  ['datetime-local', '2026-03-31T14:30'],
  ['month', '2026-03'],
  ['week', '2026-W14'],
  ['color', '#336699'],
  ['range', 'a number within its range and steps'],
]);

/** The current step's field's value before the step changed it. */
let valueBefore = '';
const filled = new WeakSet<Element>();
let secretGuard: AbortController | undefined;
const selection: { wanted: string; wasMade: boolean; undo?: () => void } = { wanted: '', wasMade: false };
const markSelectionMade = (): void => {
  selection.wasMade = true;
};

function labeledControlOf(element: Element): Element {
  return (element instanceof HTMLLabelElement && element.control) || element;
}

/** The text field that a target stands for. A combobox may be a wrapper around its input. */
function textFieldOf(target: Element): HTMLElement | undefined {
  const element = labeledControlOf(target);
  if (element.matches(TEXT_FIELD)) return element as HTMLElement;
  if ((element as HTMLElement).isContentEditable) return selfAndAncestors(element).find(isContentEditableRoot);
  const inner = widgetRoleOf(element) === 'combobox' ? element.querySelectorAll<HTMLElement>(TEXT_FIELD) : [];
  return inner.length === 1 ? inner[0] : undefined;
}

/** The value that the page itself put into a text field, such as an editable row's name. Never a password. */
export function presetValueOf(element: Element): string {
  const isText = element instanceof HTMLInputElement && /^(text|email|tel|url)$/.test(element.type);
  return isText && element.value === element.defaultValue && !filled.has(element) && !isPasswordField(element)
    ? element.value
    : '';
}

/** The element that receives the keyboard events meant for a target: its inner text field, or a label's control. */
export function keyReceiverOf(target: Element): Element {
  return textFieldOf(target) ?? labeledControlOf(target);
}

function contentOf(field: HTMLElement): string {
  const editor = editorOfInput(field);
  const code = editor && contentOfEditor(editor);
  if (code) return code.text;
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's lines are elements
  return field.matches(TEXT_FIELD) ? (field as HTMLInputElement).value : field.innerText.replace(/\ufeff/g, '').trim();
}

function focus(element: Element): ActionabilityError | undefined {
  const isFocused = (): boolean => {
    const focused = focusedElement();
    return selfAndAncestors(focused).includes(element) || (isContentEditableRoot(focused) && focused.contains(element));
  };
  if (!isFocused() || !document.hasFocus()) (element as HTMLElement).focus();
  return isFocused() ? undefined : { notActionable: 'unfocused' };
}

/** Fires the events that the browser fires when the user changes a value. */
function dispatchInputAndChange(element: Element): void {
  for (const type of ['input', 'change'])
    element.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
}

/**
 * Focuses the target before a key press. Fails if the key would do something that only the user may, such as submit a
 * form.
 */
export function focusForKey(target: Element, key: string): ActionabilityError | undefined {
  const element = labeledControlOf(target);
  const isPage = element === document.body || element === document.documentElement;
  const use = key === 'Enter' || key === ' ' ? key : undefined;
  return (
    userOnlyRestriction(element, use) ??
    (isPage ? undefined : (focus(element) ?? userOnlyRestriction(focusedElement(), use)))
  );
}

/**
 * Focuses a text field and reports how to type into it. A date, color or range input is given `value` directly.
 * `isStillTarget` is checked after focusing, because a focus handler may have changed the row.
 */
export function prepareField(
  target: Element,
  value: string | undefined,
  isStillTarget: () => boolean,
): FocusedField | ActionabilityError {
  secretGuard?.abort();
  const field = textFieldOf(target);
  if (!field) return { notActionable: 'no-field' };
  const error =
    userOnlyRestriction(field) ?? (isDisabled(field) ? ({ notActionable: 'disabled' } as const) : focus(field));
  if (error) return error;
  if (field.matches('[readonly], [aria-readonly=true]')) return { notActionable: 'read-only' };
  valueBefore = contentOf(field);
  filled.add(field);
  const suggests = !isPasswordField(field) && (field.matches(AUTOCOMPLETE_FIELD) || target.matches(AUTOCOMPLETE_FIELD));
  const info = {
    id: elementIdOf(field),
    isEmpty: !valueBefore,
    isSecret: isPasswordField(field),
    isEditor: isContentEditableRoot(field),
    suggests,
    wantsKeys: suggests || field.matches(isPasswordField(field) ? ONE_CHARACTER : NEEDS_KEY_EVENTS),
  };
  if (
    value !== undefined &&
    field instanceof HTMLInputElement &&
    (FORMAT_EXAMPLES.has(field.type) || field.type === 'number')
  ) {
    const meant = field.type === 'datetime-local' ? value.trim().replace(' ', 'T') : value.trim();
    const trial = Object.assign(field.cloneNode() as HTMLInputElement, { value: meant });
    const isSame =
      trial.value === meant.toLowerCase() || trial.value === meant || Number(trial.value || NaN) === Number(meant);
    if (!isSame && !(field.type === 'datetime-local' && trial.value))
      return { notActionable: 'format', detail: FORMAT_EXAMPLES.get(field.type) ?? '12.5' };
    if (field.type !== 'number') {
      if (!isStillTarget()) return { notActionable: 'changed' };
      // The isolated world bypasses React's `value` setter, so React sees a changed value when the event arrives.
      field.value = meant;
      dispatchInputAndChange(field);
      return { ...info, isSet: true, suggests: false };
    }
  }
  return info;
}

/**
 * Blocks text input to any other element. The page may move the focus at any time, and a password must not end up in a
 * field that displays it.
 */
function restrictInputTo(field: Element): void {
  secretGuard = new AbortController();
  const signal = AbortSignal.any([secretGuard.signal, AbortSignal.timeout(MAX_PAGE_BUSY_MS)]);
  const listen = (event: Event): unknown => event.composedPath().includes(field) || event.preventDefault();
  addEventListener('beforeinput', listen, { capture: true, signal });
}

/** Selects a field's content, so that typing replaces it. */
export function selectText(field: Element): void {
  if (isPasswordField(field) && !field.matches(ONE_CHARACTER)) restrictInputTo(field);
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else if (valueBefore || !field.contains(getSelection()?.anchorNode ?? null)) getSelection()?.selectAllChildren(field);
}

/** Reports whether a field now has the typed value, has another because the page reformatted it, or is unchanged. */
export function verifyFieldValue(field: Element, value: string): ReturnType<InjectedScript['verifyFieldValue']> {
  secretGuard?.abort();
  if (field instanceof HTMLSelectElement)
    return selectedIndexesOf(field) === selection.wanted ? 'taken' : selection.wasMade ? 'changed' : 'refused';
  const now = contentOf(field as HTMLElement);
  return normalizeWhitespace(now) === normalizeWhitespace(value)
    ? 'taken'
    : now === valueBefore
      ? 'refused'
      : 'changed';
}

/** Fires `input` and `change` on the focused field, as leaving the field would. */
export function commitTyping(): void {
  secretGuard?.abort();
  dispatchInputAndChange(focusedElement());
}

function selectedIndexesOf(select: HTMLSelectElement): string {
  return [...select.selectedOptions].map(({ index }) => index).join();
}

/**
 * Chooses an option of a `<select>`, or tells the caller how to: with a key press, or through a custom ARIA list.
 * `isStillTarget` is checked after focusing, because a focus handler may have changed the row.
 */
export function selectOption(
  target: Element,
  value: string,
  isStillTarget: () => boolean,
): SelectMethod | ActionabilityError {
  const select = labeledControlOf(target);
  if (!(select instanceof HTMLSelectElement)) {
    const isOpen = widgetRoleOf(select) === 'listbox' || ariaOf(select, 'expanded') === 'true';
    return { way: 'aria', isOpen, isField: textFieldOf(select)?.matches(':read-write') ?? false };
  }
  const offered = [...select.options].filter((option) => !option.hidden && !option.matches(':disabled'));
  const wanted: HTMLOptionElement[] = [];
  for (const name of select.multiple ? value.split(/\r?\n/).filter((line) => line.trim()) : [value]) {
    const [option, duplicate] = optionsNamed(offered, name);
    if (duplicate)
      return {
        notActionable: 'twin-options',
        detail: JSON.stringify(optionsNamed(offered, name).map((each) => each.value)),
      };
    const near = offered.filter(({ label }) => normalizeName(label).includes(normalizeName(name)));
    if (!option) return { notActionable: 'no-option', detail: formatOptions(near.length ? near : offered) };
    wanted.push(option);
  }
  selection.wasMade = false;
  selection.wanted = [...new Set(wanted.map(({ index }) => index))].sort((a, b) => a - b).join();
  if (selectedIndexesOf(select) === selection.wanted) return { way: 'done' };
  select.addEventListener('change', markSelectionMade, { once: true });
  // Blurring resets the select's type-ahead buffer, which may still hold letters from an earlier step.
  select.blur();
  select.focus();
  if (!isStillTarget()) return { notActionable: 'changed' };
  const [{ label = '', index = 0 } = {}] = wanted;
  const key = /^[a-z\d]/i.exec(label.trim())?.[0];
  if (key && widgetRoleOf(select) === 'combobox' && focusedElement() === select && select.length > 1) {
    // Typing a letter moves to the next option that starts with it. Selecting the previous option first lets one real
    // key press make the change, so its events are trusted.
    const [before, previous] = [select.selectedIndex, (index || select.length) - 1];
    select.selectedIndex = previous;
    selection.undo = (): void => {
      if (select.selectedIndex === previous) select.selectedIndex = before;
    };
    return { way: 'key', key };
  }
  for (const option of select.options) option.selected = wanted.includes(option);
  dispatchInputAndChange(select);
  return { way: 'done' };
}

/** Returns the function that undoes the last `selectOption`, for use if its key press is blocked. */
export function takeSelectionUndo(): () => void {
  const { undo = (): void => {} } = selection;
  selection.undo = undefined;
  return undo;
}

function optionsNamed(options: HTMLOptionElement[], name: string): HTMLOptionElement[] {
  const ways = [
    options.filter(({ label }) => normalizeWhitespace(label) === normalizeWhitespace(name)),
    options.filter(({ label }) => normalizeName(label) === normalizeName(name)),
    options.filter(({ value }) => value === name.trim()),
  ];
  const found = ways.find((some) => some.length) ?? [];
  // Drop repeats of the same value: a country may be listed among the common ones and again alphabetically.
  return found.filter(({ value }, index) => !index || value !== found[0]?.value);
}

/** Whether a checkbox, radio button or switch is on. Fails if the target is not a toggle. */
export function isChecked(target: Element): boolean | ActionabilityError {
  const state = selfAndAncestors(labeledControlOf(target))
    .map(checkedStateOf)
    .find((each) => each !== undefined);
  return state === undefined ? { notActionable: 'no-toggle' } : state === true;
}

/** The file input that the target is or labels. Undefined for any other element. */
export function resolveFileInput(target: Element): ReturnType<InjectedScript['resolveFileInput']> {
  const input = labeledControlOf(target);
  if (!(input instanceof HTMLInputElement) || input.type !== 'file') return undefined;
  if (isDisabled(input)) return { notActionable: 'disabled' };
  return userOnlyRestriction(input) ?? { id: elementIdOf(input), isMultiple: input.multiple };
}
