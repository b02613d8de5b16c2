// Finds the form control that a target stands for, focuses it, and sets a `<select>`.

import type { ActionabilityError } from '../../core/actionability.js';
import type { FieldScript, SelectMethod, ValueCheck } from '../../core/field-script.js';
import { isPasswordField } from '../password-field.js';
import { checkedStateOf, formatOptions, isContentEditableRoot, isDisabled, widgetRoleOf } from './controls.js';
import { editorAround } from './editor-parts.js';
import { elementIdOf, focusedElement, selfAndAncestors } from './elements.js';
import { userOnlyRestriction } from './submit-guard.js';
import { normalizeName, normalizeWhitespace } from './text.js';

/** Matches the native fields that take text. */
export const TEXT_FIELD =
  'textarea, input:not([type=checkbox], [type=radio], [type=button], [type=submit], [type=reset], [type=image], [type=file], [type=hidden])';

const filled = new WeakSet<Element>();
const selection: { wanted: string; wasMade: boolean; undo?: () => void } = { wanted: '', wasMade: false };
const markSelectionMade = (): void => {
  selection.wasMade = true;
};

/** A label's control, or else the element itself. */
export function labeledControlOf(element: Element): Element {
  return (element instanceof HTMLLabelElement && element.control) || element;
}

/** The text field that a target stands for. A combobox or a spin button may be a wrapper around its input. */
export function textFieldOf(target: Element): HTMLElement | undefined {
  const element = labeledControlOf(target);
  if (element.matches(TEXT_FIELD)) return element as HTMLElement;
  const editor = editorAround(element);
  if (editor) return editor.input as HTMLElement;
  if ((element as HTMLElement).isContentEditable) return selfAndAncestors(element).find(isContentEditableRoot);
  const isWrapper = /^(combobox|spinbutton)$/.test(widgetRoleOf(element) ?? '');
  const inner = isWrapper ? element.querySelectorAll<HTMLElement>(TEXT_FIELD) : [];
  return inner.length === 1 ? inner[0] : undefined;
}

/** Records that a field's value comes from a step, and so does not identify its row. */
export function markFilled(field: Element): void {
  filled.add(field);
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

/** Whether the keys of this document go to the element. */
export function isFocused(element: Element): boolean {
  const focused = focusedElement();
  return selfAndAncestors(focused).includes(element) || (isContentEditableRoot(focused) && focused.contains(element));
}

/** Focuses an element, and fails if the focus is then elsewhere. */
export function focus(element: Element): ActionabilityError | undefined {
  if (!isFocused(element) || !document.hasFocus()) (element as HTMLElement).focus();
  return isFocused(element) ? undefined : { notActionable: 'unfocused' };
}

/** Fires the events that the browser fires when the user changes a value. */
export function dispatchInputAndChange(element: Element): void {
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
  noteKeysIn(element);
  const use = key === 'Enter' || key === ' ' ? key : undefined;
  return (
    userOnlyRestriction(element, use) ??
    (isPage ? undefined : (focus(element) ?? userOnlyRestriction(focusedElement(), use)))
  );
}

const keyedElements = new WeakSet<Element>();

/** Records that a step sends keys to an element, so that its caret is where the agent left it. */
export function noteKeysIn(element: Element): void {
  keyedElements.add(element);
}

export function hasGotKeys(element: Element): boolean {
  return keyedElements.has(element);
}

/** Whether a `<select>` has the options that `selectOption` chose. */
export function judgeSelection(select: HTMLSelectElement): ValueCheck['verdict'] {
  // A list that adds what is chosen to the page, as "Add filter" does, disables that option and goes back to its prompt.
  const isUsedUp = selection.wasMade && !select.value && select.options[Number(selection.wanted)]?.disabled === true;
  if (isUsedUp || selectedIndexesOf(select) === selection.wanted) return 'taken';
  return selection.wasMade ? 'changed' : 'refused';
}

function selectedIndexesOf(select: HTMLSelectElement): string {
  return [...select.selectedOptions].map(({ index }) => index).join();
}

/**
 * Chooses an option of a `<select>`, or tells the caller how to: with a key press, or through a menu that the page draws.
 * `isStillTarget` is checked after focusing, because a focus handler may have changed the row.
 */
export function selectOption(
  target: Element,
  value: string,
  isStillTarget: () => boolean,
): SelectMethod | ActionabilityError {
  const select = labeledControlOf(target);
  if (!(select instanceof HTMLSelectElement)) return { way: 'menu' };
  const offered = [...select.options].filter((option) => !option.hidden && !option.matches(':disabled'));
  const wanted: HTMLOptionElement[] = [];
  for (const name of select.multiple ? value.split(/\r?\n/).filter((line) => line.trim()) : [value]) {
    const [option, duplicate] = optionsNamed(offered, name);
    if (duplicate)
      return {
        notActionable: 'twin-options',
        detail: JSON.stringify(optionsNamed(offered, name).map((each) => each.value)),
      };
    // A widget that loads its options puts only the chosen ones into its hidden `<select>`.
    const widget = option ? undefined : searchableWidgetOf(select);
    if (widget) return { way: 'menu', id: elementIdOf(widget) };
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

/** The menu that a page draws in place of a hidden `<select>`: after it, as Select2 does, or around it, as Fomantic UI does. */
function searchableWidgetOf(select: HTMLSelectElement): Element | undefined {
  if (select.offsetWidth > 1 && select.checkVisibility({ opacityProperty: true })) return undefined;
  const next = select.nextElementSibling;
  const field = `[role=combobox], ${TEXT_FIELD}`;
  return next?.querySelector(field) ?? select.parentElement?.querySelector(':scope > input.search') ?? undefined;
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
export function resolveFileInput(target: Element): ReturnType<FieldScript['resolveFileInput']> {
  const input = labeledControlOf(target);
  if (!(input instanceof HTMLInputElement) || input.type !== 'file') return undefined;
  if (isDisabled(input)) return { notActionable: 'disabled' };
  return userOnlyRestriction(input) ?? { id: elementIdOf(input), isMultiple: input.multiple };
}
