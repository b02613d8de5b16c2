import { isObject } from '../util/json.js';

/** Fields that were once seen as password fields. One stays secret after a "show password" button changes its type. */
const passwordFields = new WeakSet<Element>();

/** Whether an element is, or has been, a password field. The element may belong to another frame. */
export function isPasswordField(element: Element): boolean {
  if (!element.matches('input, textarea')) return false;
  const { type, readOnly } = element as HTMLInputElement;
  const isMasked =
    !readOnly && /disc|circle|square/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'));
  if (type === 'password' || isMasked || /-password/.test(element.getAttribute('autocomplete') ?? ''))
    passwordFields.add(element);
  return passwordFields.has(element);
}

/** Makes a field count as a password field that nothing in its markup shows to be one. */
export function markAsPasswordField(element: Element): void {
  passwordFields.add(element);
}

/**
 * Marks the password fields in a form's input schema as `writeOnly`, which keeps their values out of logs. The browser
 * describes them as ordinary strings.
 */
export function withPasswordsMarked(schema: unknown, form: HTMLFormElement): unknown {
  // Read through the prototype, because a field named "elements" would shadow the property.
  const fields: Iterable<HTMLInputElement> = Reflect.get(HTMLFormElement.prototype, 'elements', form) as never;
  const names = [...fields].filter(isPasswordField).map(({ name }) => name.trim());
  if (!names.length) return schema;
  const copy = JSON.parse(typeof schema === 'string' ? schema : JSON.stringify(schema ?? {}));
  for (const [name, property] of Object.entries(copy.properties ?? {}))
    if (names.includes(name.trim()) && isObject(property)) property.writeOnly = true;
  return copy;
}
