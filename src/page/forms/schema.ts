import type { JsonObject } from '../../util/json.js';
import { type FormControl, type FormField, formFields } from './fields.js';

const MONTH = '[0-9]{4}-(0[1-9]|1[0-2])';
const TIME = '([01][0-9]|2[0-3]):[0-5][0-9]';
const DATE_NOTE = "Dates MUST be provided in 'YYYY-MM-DD' format.";

/** Builds a form's input schema, the same JSON Schema that Chromium generates. */
export function formSchema(form: HTMLFormElement, fields: FormField[] = formFields(form)): JsonObject {
  const schema = {
    type: 'object',
    properties: Object.fromEntries(fields.map((field) => [field.name, fieldSchema(field)])),
    required: fields.filter(({ controls }) => controls.some(({ required }) => required)).map(({ name }) => name),
  };
  // The round trip drops the keywords that are undefined.
  return JSON.parse(JSON.stringify(schema));
}

function fieldSchema({ control, controls, choices, isList }: FormField): JsonObject {
  const { type } = control;
  const description = descriptionOf(control, controls.length > 1) || undefined;
  if (choices) {
    const items = {
      type: 'string',
      anyOf: choices.map((choice) => ({
        type: 'string',
        const: choice.value,
        title: choice.textContent || labelOf(choice as FormControl) || undefined,
      })),
      enum: choices.map(({ value }) => value),
    };
    return isList ? { type: 'array', items, uniqueItems: true, description } : { ...items, description };
  }
  if (type === 'checkbox') return { type: 'boolean', description };
  if (type === 'number' || type === 'range') return { type: 'number', ...boundsOf(control), description };
  if (type === 'date')
    return { type: 'string', format: type, description: description ? `${description} (${DATE_NOTE})` : DATE_NOTE };
  return { type: 'string', pattern: control.pattern || undefined, format: formatOf(control), description };
}

function descriptionOf(control: FormControl, isGroup: boolean): string | null | undefined {
  if (isGroup) return control.closest('fieldset')?.getAttribute('toolparamdescription');
  return control.getAttribute('toolparamdescription') || labelOf(control) || control.getAttribute('aria-description');
}

function boundsOf({ type, min, max, step }: FormControl): JsonObject {
  const isRange = type === 'range';
  const multipleOf = Number(step) || 1;
  // HTML steps count from `min`, but `multipleOf` counts from zero, so it applies only if `min` is a multiple of the
  // step.
  const isMultiple = step !== 'any' && Number.isInteger(Number((Number(min) / multipleOf).toFixed(9)));
  return {
    minimum: min || isRange ? Number(min) : undefined,
    maximum: max ? Number(max) : isRange ? 100 : undefined,
    multipleOf: isMultiple ? multipleOf : undefined,
  };
}

function formatOf({ type, step }: FormControl): string | undefined {
  const time = (Number(step) || 60) < 60 ? `${TIME}(:[0-5][0-9])?` : TIME;
  const format = {
    time,
    'datetime-local': `${MONTH}-[0-9]{2}T${time}`,
    month: MONTH,
    week: '[0-9]{4}-W(0[1-9]|[1-4][0-9]|5[0-3])',
    color: '#[0-9a-zA-Z]{6}',
  }[type];
  return format && `^${format}$`;
}

function labelOf({ labels }: FormControl): string {
  return [...(labels ?? [])].map((label) => textOf(label).trim()).join('; ');
}

/** A label's text, without that of the controls inside it. */
function textOf(node: Node): string {
  if ('labels' in node) return '';
  return node instanceof Text ? node.data : [...node.childNodes].map(textOf).join('');
}
