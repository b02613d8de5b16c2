import { isObject } from '../util/json.js';

/** A password stays one when the page lets the person look at it. */
const passwordFields = new WeakSet<Element>();

/** Whether a field is for a password. It may be in another frame. */
export function isPasswordField(element: Element): boolean {
  if (!element.matches('input, textarea')) return false;
  const { type, readOnly } = element as HTMLInputElement;
  const isMasked =
    !readOnly && /disc|circle|square/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'));
  if (type === 'password' || isMasked || /-password/.test(element.getAttribute('autocomplete') ?? ''))
    passwordFields.add(element);
  return passwordFields.has(element);
}

/** A browser's schema of a form has a password as any other string. `writeOnly` keeps its value out of logs. */
export function withPasswordsMarked(schema: unknown, form: HTMLFormElement): unknown {
  // A field that is named "elements" would hide the form's own.
  const fields: Iterable<HTMLInputElement> = Reflect.get(HTMLFormElement.prototype, 'elements', form) as never;
  const names = [...fields].filter(isPasswordField).map(({ name }) => name.trim());
  if (!names.length) return schema;
  const copy = JSON.parse(typeof schema === 'string' ? schema : JSON.stringify(schema ?? {}));
  for (const [name, property] of Object.entries(copy.properties ?? {}))
    if (names.includes(name.trim()) && isObject(property)) property.writeOnly = true;
  return copy;
}
