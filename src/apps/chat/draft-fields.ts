// Decides which fields of a form an agent may fill in as a draft. In doubt, a field is left to the user.
import { type FormControl, type FormField, formFields } from '../../page/forms/fields.js';

/**
 * Matches the labels of secret fields, and `autocomplete` tokens such as `cc-number`, `new-password` and
 * `one-time-code`.
 */
const SECRET =
  /\b(cc ?(no\b|num|name|\w+ name|exp|type)|card ?(n[or]\b|num|holder|exp|code)|(credit|debit) ?card|name on card|cv[cv]|csc\b|iban\b|exp(ir\w*)? (month|year)|mm yy|pass(word|code|phrase|wd)|pin\b(?! code)|t?otp\b|[2m]fa\b|(one time|security|verification|sms|auth\w*) code)/;
const CONSENT = /\b(terms|tos\b|consent|privacy|gdpr|i (agree|accept|confirm|certify|am|have read)\b)/;
/** Applies only to checkboxes. On radio buttons these words are as likely to be a survey's answers. */
const ASSENT = /\b(agree|accept|acknowledge)/;
/** Honeypot fields for bots are positioned at least this far outside the page. */
const OFFSCREEN_PX = -999;

/**
 * The fields of a form that an agent may fill: the visible ones, except for secrets, payment details and consent boxes.
 */
export function draftableFields(form: HTMLFormElement): FormField[] {
  // Fall back to the id, because a framework's controlled input often has no name.
  return formFields(form, (control) => (isVisibleInForm(control, form) ? control.name || control.id : ''))
    .filter((field) => !field.controls.some((control) => isUserOnly(control, field)))
    .map((field) => ({
      ...field,
      choices: field.choices?.filter((each) => !each.matches(':disabled,option[hidden]')),
    }));
}

function isUserOnly(control: FormControl, { isList }: FormField): boolean {
  const labels = [...(control.labels ?? [])];
  const attributes = ['type', 'autocomplete', 'name', 'id', 'aria-label', 'placeholder'];
  const root = control.getRootNode() as Document;
  const labelIds = control.getAttribute('aria-labelledby')?.split(' ') ?? [];
  const words = [
    ...attributes.map((name) => control.getAttribute(name)),
    // A label that wraps a select contains the options' text, which does not describe the field.
    ...[...labels, ...labelIds.map((id) => root.getElementById?.(id))].map((label) =>
      label?.textContent.replace(control.textContent, ''),
    ),
  ]
    .join(' ')
    .replace(/([a-z])([A-Z])|[\W_]+/g, '$1 $2')
    .toLowerCase();
  if (control.type === 'radio') return CONSENT.test(words);
  if (control.type !== 'checkbox') return SECRET.test(words);
  // In any language, a checkbox that is required or whose label has a link is a declaration of consent.
  const isDeclaration = !isList && (control.required || labels.some((label) => label.querySelector('a[href]')));
  return isDeclaration || CONSENT.test(words) || ASSENT.test(words);
}

/** Sites hide a checkbox or select in order to draw their own, so a visible label counts too. */
function isVisibleInForm(control: FormControl, form: HTMLFormElement): boolean {
  const labels = (/checkbox|radio|select/.test(control.type) && control.labels) || [];
  return control.type !== 'hidden' && [control, ...labels].some((each) => !isHiddenIn(form, each));
}

/** Only styles inside the form count, so that a form in a closed dialog can still be drafted. */
function isHiddenIn(form: HTMLFormElement, element: Element | null): boolean {
  if (!element || element.contains(form)) return false;
  const { display, visibility, opacity, overflow, width, height, left, top } = getComputedStyle(element);
  const isBelow = (limit: number, ...lengths: string[]): boolean =>
    lengths.some((length) => Number.parseFloat(length) < limit);
  return (
    element.matches('[inert],[aria-hidden=true]') ||
    display === 'none' ||
    opacity === '0' ||
    (visibility !== 'visible' && getComputedStyle(form).visibility === 'visible') ||
    (overflow !== 'visible' && isBelow(2, width, height)) ||
    isBelow(OFFSCREEN_PX, left, top) ||
    isHiddenIn(form, element.parentElement)
  );
}
