// A browser holds only typed text to `maxlength` and `minlength`, so a draft would get past them, and be submitted.

import type { FormControl, FormField } from '../../page/forms/fields.js';
import { formSchema } from '../../page/forms/schema.js';
import type { JsonObject } from '../../util/json.js';

/** A draft may leave any field to the person, so none is required. */
export function draftFormSchema(form: HTMLFormElement, fields: FormField[]): JsonObject {
  const schema = formSchema(form, fields);
  for (const { name, control } of fields)
    Object.assign((schema.properties as JsonObject)[name] as JsonObject, lengthsOf(control));
  return { ...schema, required: [] };
}

/** An agent that calls through the page's registry has been checked against no schema. */
export function assertValidDraft(input: JsonObject, fields: FormField[]): void {
  for (const { name, control, choices } of fields) {
    const isFree = Object.hasOwn(input, name) && !choices && control.type !== 'checkbox';
    const fault = isFree && validationErrorOf(`${input[name]}`, control);
    if (fault) throw new Error(`Nothing was filled in. Correct "${name}": ${fault}`);
  }
}

function validationErrorOf(text: string, control: FormControl): string {
  const { minLength = 0, maxLength = Infinity } = lengthsOf(control);
  // Any field may be emptied.
  if (!text) return '';
  if (text.length > maxLength) return `Use at most ${maxLength} characters.`;
  if (text.length < minLength) return `Use at least ${minLength} characters.`;
  if (control.type !== 'textarea' && /[\r\n]/.test(text)) return 'Use one line.';
  const trial = control.cloneNode() as FormControl;
  trial.value = text;
  // A slider moves to the nearest value that it has.
  if (control.type === 'range' && Number(trial.value) !== Number(text)) return `The nearest value is ${trial.value}.`;
  return trial.validationMessage;
}

function lengthsOf({ type, minLength, maxLength }: FormControl): { minLength?: number; maxLength?: number } {
  const hasLength = /text|search|url|tel|email/.test(type);
  return hasLength ? { ...(minLength > 0 && { minLength }), ...(maxLength >= 0 && { maxLength }) } : {};
}
