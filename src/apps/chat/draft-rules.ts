// Validates a draft's values. Browsers enforce `maxlength` and `minlength` only for typed text, so a draft could
// otherwise be submitted in spite of them.

import type { FormControl, FormField } from '../../page/forms/fields.js';
import { formSchema } from '../../page/forms/schema.js';
import type { JsonObject } from '../../util/json.js';

/** The input schema of a draft form's tool. No field is required, because a draft may leave any to the user. */
export function draftFormSchema(form: HTMLFormElement, fields: FormField[]): JsonObject {
  const schema = formSchema(form, fields);
  for (const { name, control } of fields)
    Object.assign((schema.properties as JsonObject)[name] as JsonObject, lengthsOf(control));
  return { ...schema, required: [] };
}

/**
 * Throws if a value breaks its field's constraints. A call through the page's registry has not been validated against
 * the schema.
 */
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
  // A range input silently snaps to its nearest valid value.
  if (control.type === 'range' && Number(trial.value) !== Number(text)) return `The nearest value is ${trial.value}.`;
  return trial.validationMessage;
}

function lengthsOf({ type, minLength, maxLength }: FormControl): { minLength?: number; maxLength?: number } {
  const hasLength = /text|search|url|tel|email/.test(type);
  return hasLength ? { ...(minLength > 0 && { minLength }), ...(maxLength >= 0 && { maxLength }) } : {};
}
