// The part of the injected script that works with fields and forms.
import type { ActionabilityError } from './actionability.js';

/** A form field or editor that has been focused for a `fill` step, and what decides how to type into it. */
export interface FocusedField {
  /** The field's own id. The target may be its label or a wrapper. */
  id: number;
  /** It takes no typed text, as a date or a range input, so the script has set its value. */
  isSet?: boolean;
  isEditor: boolean;
  /** It may react to each key, as input masks and one-digit boxes do. */
  wantsKeys: boolean;
  isEmpty: boolean;
  /** It is a password field. */
  isSecret: boolean;
  /** It may show suggestions in answer to typing. */
  suggests: boolean;
}

/** How an option gets selected: the script has done it, a key press does it, or the list is an ARIA widget to click in. */
export type SelectMethod =
  { way: 'done' } | { way: 'key'; key: string } | { way: 'aria'; isOpen: boolean; isField: boolean };

/** The injected script's methods for fields and forms. */
export interface FieldScript {
  /** Focuses the element, unless pressing `key` there would do what only the person may. */
  focusForKey(id: number, key: string): ActionabilityError | undefined;
  /** Focuses a field. Without a value, the field is left to key presses whatever its type. */
  prepareField(id: number, value?: string): FocusedField | ActionabilityError;
  /** Selects the field's text. It is a separate call so that it comes after what the page does on focus. */
  selectText(id: number): void;
  /** Whether the field holds the value (`taken`), another new one (`changed`), or its old one (`refused`). */
  verifyFieldValue(id: number, value: string): 'taken' | 'changed' | 'refused';
  /** Tells the page that the typing is done, as leaving the field would. */
  commitTyping(): void;
  selectOption(id: number, value: string): SelectMethod | ActionabilityError;
  isChecked(id: number): boolean | ActionabilityError;
  /** The file input that the element is, or is the label of. */
  resolveFileInput(id: number): { id: number; isMultiple: boolean } | ActionabilityError | undefined;

  /** Until `endGuards`, a form that awaits the person is kept from being submitted, unless `maySubmit`. */
  startSubmitGuard(maySubmit: boolean): void;
  /** The tool name of a form whose submission was blocked since the last call of this. */
  takeBlockedFormName(): string | undefined;
}
