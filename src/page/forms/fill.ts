import type { JsonObject } from '../../util/json.js';
import { type FormControl, type FormField, formFields } from './fields.js';

/**
 * Fills a form and fires the events that user input would, so that frameworks notice. Invalid input throws before
 * anything changes.
 */
export function fillForm(form: HTMLFormElement, input: JsonObject, fields: FormField[] = formFields(form)): void {
  const steps = Object.entries(input).map(([name, value]) => {
    const field = fields.find((each) => each.name === name);
    const step = field && prepareFill(field, value);
    if (!step) throw new Error(`The form has no field "${name}" that takes ${JSON.stringify(value)}.`);
    return step;
  });
  for (const step of steps) step();
}

/** Returns the function that sets a field's value, or undefined if the field does not accept the value. */
function prepareFill({ control, choices, isList }: FormField, value: unknown): (() => void) | undefined {
  const values = [value].flat();
  if (isList !== Array.isArray(value) || values.some((each) => typeof each === 'object')) return;
  const texts = values.map(String);
  const [text = ''] = texts;

  if (choices) {
    if (!texts.every((each) => choices.some((choice) => choice.value === each))) return;
    return () => {
      let hasChanged = false;
      for (const choice of choices) {
        const isChosen = texts.includes(choice.value);
        if (!('selected' in choice)) check(choice, isChosen);
        else if (choice.selected !== isChosen) {
          choice.selected = isChosen;
          hasChanged = true;
        }
      }
      if (hasChanged) dispatchInputAndChange(control);
    };
  }
  if (control.type === 'checkbox')
    return /^(true|false|1|0)$/.test(text) ? () => check(control, /true|1/.test(text)) : undefined;

  // Try the value on a clone: a number or date input clears a value that it can't hold.
  const trial = control.cloneNode() as FormControl;
  trial.value = text;
  if (text.trim() && !trial.value) return;
  return () => {
    if (control.value === text) return;
    // Use the prototype's setter. React ignores a value that is set through its own setter on the element.
    Reflect.set(Object.getPrototypeOf(control), 'value', text, control);
    dispatchInputAndChange(control);
  };
}

/**
 * Toggles by clicking, which is the event that React listens for. A radio button is cleared by the click on another.
 */
function check(box: FormControl, isChecked: boolean): void {
  if (box.checked !== isChecked && (isChecked || box.type !== 'radio')) box.click();
}

function dispatchInputAndChange(control: FormControl): void {
  for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true }));
}
