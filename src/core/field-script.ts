// The part of the injected script that works with fields and forms.
import type { ActionabilityError } from './actionability.js';

/**
 * How a field takes text. `line` and `lines` are `<input>` and `<textarea>`. `set` takes no typed text, as a date input,
 * so the script has set its value. `range` is a slider or spin button that only arrow keys change. `keys` is no field,
 * but listens for keys, as a grid's cell does.
 */
export type FieldKind = 'line' | 'lines' | 'rich-text' | 'code' | 'set' | 'range' | 'keys';

/** A form field or editor that has been focused for a step, and what decides how to type into it. */
export interface FocusedField {
  /** The field's own id. The target may be its label or a wrapper. */
  id: number;
  kind: FieldKind;
  /** It had the focus before the step, so its caret is where earlier input left it. */
  hadFocus: boolean;
  /** It may react to each key, as input masks and one-digit boxes do. */
  wantsKeys: boolean;
  isEmpty: boolean;
  /** It is a password field. */
  isSecret: boolean;
  /** It may show suggestions in answer to typing. */
  suggests: boolean;
}

/** What a step does with its text: `replace` what is there, `add` to it, or `search` a menu, which leaves no value to keep. */
export type TextUse = 'replace' | 'add' | 'search';

/** Whether a field holds what a step gave it (`taken`), another new value (`changed`), or its old one (`refused`). */
export interface ValueCheck {
  /** `unknown`: the field's text can't be read. */
  verdict: 'taken' | 'changed' | 'refused' | 'unknown';
  /** The start of what it holds, in quotes. Empty for an empty field, and absent for a password. */
  shown?: string;
}

/** The state of a slider or a spin button. */
export interface RangeState {
  now?: number;
  min?: number;
  max?: number;
  /** Its value in words, where it has any. */
  text?: string;
}

/** How an option gets selected: the script has done it, a key press does it, or the list is a menu that the page draws. */
export type SelectMethod = { way: 'done' } | { way: 'key'; key: string } | { way: 'menu'; id?: number };

/** The state of a menu that the page draws. */
export interface MenuState {
  isOpen: boolean;
  /** It is a list that is always shown. */
  isListbox: boolean;
  /** It says that it is open, and so should close at Escape. */
  isExpanded: boolean;
  isLoading: boolean;
  takesSeveral: boolean;
  /** What to click in order to open it. Absent where it opens at a key. */
  openerId?: number;
  /** Its own text field, which may be invisible and take only keys. */
  fieldId?: number;
  /** The field in which its options can be searched for. */
  searchId?: number;
  /** What it shows as chosen, in quotes. */
  shown: string;
}

/** A field that no longer holds what an earlier step gave it. */
export interface ValueChange {
  /** The field as a snapshot shows it, with its element mark. */
  field: string;
  /** As in `ValueCheck`. */
  shown?: string;
  /** The field is empty, or has its old value again. */
  isLost: boolean;
  /** The step's input was blocked because of it. */
  hasBlocked: boolean;
}

/** What a step may do to filled fields: `edit` another field, `send` the form, or neither. */
export type StepIntent = 'edit' | 'send' | 'other';

/** The injected script's methods for fields and forms. */
export interface FieldScript {
  /** Focuses the element, unless pressing `key` there would do what only the person may. */
  focusForKey(id: number, key: string): ActionabilityError | undefined;
  /** Whether an element has the focus, as opposed to the document itself, and is not the one that takes this target's keys. */
  hasFocusMoved(targetId?: number): boolean;
  /** Focuses a field. Without a value, the field is left to key presses whatever its type. */
  prepareField(id: number, value?: string, use?: TextUse): FocusedField | ActionabilityError;
  /** Selects the field's text. It is a separate call so that it comes after what the page does on focus. */
  selectText(id: number): void;
  /** Prepares to add text at the caret, or at the end. Returns false if only a key can move the caret there. */
  placeCaret(id: number, atEnd: boolean): boolean;
  /** Replaces a code editor's text through its library. Returns false if that can't be reached. `id` is the target's. */
  replaceCode(id: number, text: string): boolean | ActionabilityError;
  /** Puts text in place of the selection as a paste does, in linear time. Returns false if a code editor ignores that. */
  pasteText(id: number, text: string): boolean | ActionabilityError;
  /** Checks the value that the running step gave to a field, and remembers it for `watchFilledFields`. */
  verifyFieldValue(id: number, value: string): ValueCheck;
  /** Tells the page that the typing is done, as leaving the field would. */
  commitTyping(): void;
  /** Nothing once the widget has gone or has lost the focus, since keys would then go elsewhere. */
  readRange(id: number): RangeState | undefined;
  selectOption(id: number, value: string): SelectMethod | ActionabilityError;
  /** What a person sees of the menu that a target stands for. The target may be an invisible or a covered part of it. */
  findMenuBox(id: number): number | undefined;
  /** Begins to observe a menu that the page draws, until `endMenuUse`. */
  beginMenuUse(id: number): void;
  /** The state of the menu in use. Nothing once it has gone. */
  menuState(): MenuState | undefined;
  /** The line of the menu in use that has this text, for a menu whose lines are not controls. */
  findMenuLine(name: string): number | undefined;
  /** Whether the menu in use shows this option as chosen. `optionId` is the option's element, if it is shown. */
  isOptionChosen(name: string, optionId?: number): boolean;
  /** Call this before an option is clicked. */
  expectChoice(optionId: number, name: string): void;
  /** What the click on the option has done to the menu in use. */
  verifyChoice(): ValueCheck;
  /** Remembers the options that the menu shows as chosen, for `watchFilledFields`. With `blurs`, it takes the focus away. */
  endMenuUse(chosen: string[], blurs: boolean): void;
  isChecked(id: number): boolean | ActionabilityError;
  /** The file input that the element is, or is the label of. */
  resolveFileInput(id: number): { id: number; isMultiple: boolean } | ActionabilityError | undefined;

  /**
   * Until `endFieldWatch`, input that would send a form is blocked if one of its filled fields has lost its value.
   * Resolves with the changes so far just before the page may navigate, or at `endFieldWatch`.
   */
  watchFilledFields(intent: StepIntent, beginsCall: boolean): Promise<ValueChange[]>;
  /** Gives the changes that have not been reported, and whether any field is left to watch. */
  endFieldWatch(): { changes: ValueChange[]; hasFields: boolean };

  /** Until `endGuards`, a form that awaits the person is kept from being submitted, unless `maySubmit`. */
  startSubmitGuard(maySubmit: boolean): void;
  /** The tool name of a form whose submission was blocked since the last call of this. */
  takeBlockedFormName(): string | undefined;
}
