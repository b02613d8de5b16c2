// Prepares a field for a step's text, puts in what keys can't, and checks the result.

import type { ActionabilityError } from '../../core/actionability.js';
import type { FieldKind, FocusedField, TextUse, ValueCheck } from '../../core/field-script.js';
import { MAX_PAGE_BUSY_MS } from '../../core/page.js';
import { isPasswordField } from '../password-field.js';
import { isContentEditableRoot, isDisabled, widgetRoleOf } from './controls.js';
import { runEditorCommand } from './editor-content.js';
import { editorOfInput } from './editor-parts.js';
import { elementIdOf, focusedElement } from './elements.js';
import { contentOf, holdsAddedText, holdsValue, quoteValue } from './field-values.js';
import {
  dispatchInputAndChange,
  focus,
  hasGotKeys,
  isFocused,
  labeledControlOf,
  markFilled,
  noteKeysIn,
  textFieldOf,
} from './fields.js';
import { forgetValueOf, rememberValue, type ValueReader } from './filled-values.js';
import { isHandleValid, itemIdentityOf } from './handles.js';
import type { ItemIdentity } from './item-identity.js';
import { rangeReader, rangeValueOf, rangeWidgetOf } from './range-widgets.js';
import { isBlank } from './same-value.js';
import { userOnlyRestriction } from './submit-guard.js';

const AUTOCOMPLETE_FIELD = '[role=combobox], [role=searchbox], [type=search], [aria-autocomplete], [autocomplete=off]';
const ONE_CHARACTER = '[maxlength="1"]';
const NEEDS_KEY_EVENTS = `${ONE_CHARACTER}, [type=tel], [inputmode], [autocomplete=one-time-code]`;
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
  ['range', 'a number'],
]);

/** The running step's field, as it was before the step changed it. */
interface TextEntry {
  kind: FieldKind;
  use: TextUse;
  before: string;
  /** The value that the page's markup gave it. */
  preset?: string;
  /** The value in the form that the browser gave it, for a field that the script has set. */
  setTo?: string;
  hadSelection?: boolean;
  item?: ItemIdentity;
}

let entry: TextEntry = { kind: 'line', use: 'replace', before: '' };
let secretGuard: AbortController | undefined;

/** Focuses a field and reports how to type into it. A date, color or range input is given `value` directly. */
export function prepareField(
  target: Element,
  targetId: number,
  value?: string,
  use: TextUse = 'replace',
): FocusedField | ActionabilityError {
  secretGuard?.abort();
  const found = findField(target, value !== undefined, use);
  if (!found) return { notActionable: 'no-field' };
  const { field, kind } = found;
  const hadFocus = isFocused(field) && document.hasFocus() && isCaretPlaced(field);
  noteKeysIn(field);
  const editor = editorOfInput(field);
  if (editor && runEditorCommand(editor, { do: 'check' }) === false) return { notActionable: 'read-only' };
  const error =
    userOnlyRestriction(field) ?? (isDisabled(field) ? ({ notActionable: 'disabled' } as const) : focus(field));
  if (error) return error;
  if (field.matches('[readonly], [aria-readonly=true]')) return { notActionable: 'read-only' };
  const before = kind === 'range' ? rangeValueOf(field) : kind === 'keys' ? '' : (contentOf(field) ?? '');
  entry = { kind, use, before, preset: (field as HTMLInputElement).defaultValue, item: itemIdentityOf(targetId) };
  markFilled(field);
  forgetValueOf(field);
  const isSecret = isPasswordField(field);
  const suggests = !isSecret && !editor && (field.matches(AUTOCOMPLETE_FIELD) || target.matches(AUTOCOMPLETE_FIELD));
  const wantsKeys = suggests || field.matches(isSecret ? ONE_CHARACTER : NEEDS_KEY_EVENTS);
  const info = { id: elementIdOf(field), kind, hadFocus, isEmpty: !before, isSecret, suggests, wantsKeys };
  if (value === undefined || !(field instanceof HTMLInputElement)) return info;
  if (!FORMAT_EXAMPLES.has(field.type) && field.type !== 'number') return info;
  const meant = parseForInput(field, value);
  if (meant === undefined) return { notActionable: 'format', detail: describeFormat(field) };
  if (field.type === 'number') return info;
  // A focus handler may have changed the row.
  if (!isHandleValid(targetId)) return { notActionable: 'changed' };
  entry.setTo = meant;
  // The isolated world bypasses React's `value` setter, so React sees a changed value when the event arrives.
  field.value = meant;
  dispatchInputAndChange(field);
  return { ...info, kind: 'set', suggests: false };
}

function findField(target: Element, hasValue: boolean, use: TextUse): { field: Element; kind: FieldKind } | undefined {
  const field = textFieldOf(target);
  if (field instanceof HTMLInputElement) return { field, kind: 'line' };
  if (field && editorOfInput(field)) return { field, kind: 'code' };
  if (field) return { field, kind: isContentEditableRoot(field) ? 'rich-text' : 'lines' };
  const element = labeledControlOf(target);
  const range = hasValue && rangeWidgetOf(element);
  if (range) return { field: range, kind: 'range' };
  // The space bar would press a button or a checkbox.
  const takesKeys = /^(spinbutton|combobox|listbox|)$/.test(widgetRoleOf(element) ?? '');
  return use === 'add' && takesKeys && element.matches('[tabindex]:not(summary)')
    ? { field: element, kind: 'keys' }
    : undefined;
}

/** The value as an input of this type writes it. Nothing if the input can't have it. */
function parseForInput(field: HTMLInputElement, value: string): string | undefined {
  const meant = field.type === 'datetime-local' ? value.trim().replace(' ', 'T') : value.trim();
  const { value: parsed } = Object.assign(field.cloneNode() as HTMLInputElement, { value: meant });
  const isSame = parsed === meant.toLowerCase() || parsed === meant || Number(parsed || NaN) === Number(meant);
  return isSame || (field.type === 'datetime-local' && parsed) ? parsed : undefined;
}

function describeFormat({ type, min, max, step, value }: HTMLInputElement): string {
  if (type !== 'range') return FORMAT_EXAMPLES.get(type) ?? '12.5';
  const steps = step === 'any' ? '' : `, in steps of ${Number(step) || 1}`;
  return `a number from ${Number(min)} to ${Number(max || 100)}${steps}. It is at ${value}`;
}

/**
 * Blocks text input to any other element. The page may move the focus at any time, and a password must not end up in a
 * field that displays it.
 */
function guardSecret(field: Element): void {
  if (!isPasswordField(field) || field.matches(ONE_CHARACTER)) return;
  secretGuard = new AbortController();
  const signal = AbortSignal.any([secretGuard.signal, AbortSignal.timeout(MAX_PAGE_BUSY_MS)]);
  const listen = (event: Event): unknown => event.composedPath().includes(field) || event.preventDefault();
  addEventListener('beforeinput', listen, { capture: true, signal });
}

/** Selects a field's content, so that typing replaces it. */
export function selectText(field: Element): void {
  guardSecret(field);
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else if (entry.before || field.childElementCount > 1 || !field.contains(getSelection()?.anchorNode ?? null))
    getSelection()?.selectAllChildren(field);
}

/** A field that the page has focused by itself has its caret at the start, where nobody has put it. */
function isCaretPlaced(field: Element): boolean {
  const isUnderMouse = (editorOfInput(field)?.root ?? field).matches(':hover');
  const hasSelection = getSelection()?.type === 'Range' || Boolean((field as HTMLInputElement).selectionEnd);
  return hasGotKeys(field) || isUnderMouse || (hasSelection && !editorOfInput(field));
}

/** See `FieldScript`. */
export function placeCaret(field: Element, atEnd: boolean): boolean {
  guardSecret(field);
  const editor = editorOfInput(field);
  if (editor) return !atEnd || runEditorCommand(editor, { do: 'move-to-end' }) === true;
  if (entry.kind === 'keys') return true;
  // Unlike `setSelectionRange`, this also works in e-mail and number fields.
  if (atEnd) getSelection()?.modify('move', 'forward', 'documentboundary');
  entry.hadSelection = getSelection()?.type === 'Range';
  return true;
}

/** See `FieldScript`. */
export function replaceCode(target: Element, text: string): boolean | ActionabilityError {
  const editor = editorOfInput(textFieldOf(target) ?? target);
  if (!editor || runEditorCommand(editor, { do: 'check' }) === undefined) return false;
  let hasRun: boolean | undefined;
  const replace = (): void => {
    hasRun ??= runEditorCommand(editor, { do: 'replace', text }) === true;
  };
  // The edit is made while an input event is on its way. So the page's listeners hear of it, and the task tracker
  // attributes what follows from it to the step.
  editor.root.addEventListener('input', replace, { capture: true });
  editor.root.dispatchEvent(new InputEvent('input', { bubbles: true, composed: true, inputType: 'insertFromPaste' }));
  editor.root.removeEventListener('input', replace, { capture: true });
  replace();
  return hasRun || { notActionable: 'read-only' };
}

/** See `FieldScript`. */
export function verifyText(field: Element, value: string): ValueCheck {
  secretGuard?.abort();
  const { kind, use, before, item } = entry;
  if (kind === 'range') {
    rememberValue(field, rangeReader(field, before), item);
    return { verdict: 'taken' };
  }
  const now = kind === 'keys' ? undefined : contentOf(field);
  if (now === undefined) return { verdict: 'unknown' };
  const given = entry.setTo ?? value;
  const isNew = now !== before || entry.hadSelection || !now;
  const isTaken = use === 'add' ? isNew && holdsAddedText(field, given, now) : holdsValue(field, given, now);
  if (!isTaken && now === before) {
    // A terminal takes its keys in an invisible field, which stays empty.
    const isHidden = !field.checkVisibility({ opacityProperty: true });
    return {
      verdict: use === 'add' && isHidden && kind !== 'code' ? 'unknown' : 'refused',
      shown: quoteValue(field, now),
    };
  }
  if (use !== 'search') rememberValue(field, textReader(entry, use === 'add' ? now : given, now), item);
  return isTaken ? { verdict: 'taken' } : { verdict: 'changed', shown: quoteValue(field, now) };
}

/** `accepted` is what the field made of the `given` text at once, which the step itself reports. */
function textReader({ before, preset }: TextEntry, given: string, accepted: string): ValueReader {
  return {
    read: (field) => contentOf(field) ?? accepted,
    judge(field, now) {
      if (now === accepted || holdsValue(field, given, now) || holdsValue(field, accepted, now)) return 'kept';
      return isBlank(now) || now === before || now === preset ? 'lost' : 'changed';
    },
  };
}

/** Fires `input` and `change` on the focused field, as leaving the field would. */
export function commitTyping(): void {
  secretGuard?.abort();
  dispatchInputAndChange(focusedElement());
}
