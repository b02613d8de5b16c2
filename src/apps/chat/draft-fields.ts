// Which fields of a form an agent may draft. Where in doubt, a field is the person's.
import { type FormControl, type FormField, formFields } from '../../page/forms/fields.js';

/** Covers the tokens of `autocomplete` too: `cc-number`, `new-password`, `one-time-code`. */
const SECRET =
  /\b(cc ?(no\b|num|name|\w+ name|exp|type)|card ?(n[or]\b|num|holder|exp|code)|(credit|debit) ?card|name on card|cv[cv]|csc\b|iban\b|exp(ir\w*)? (month|year)|mm yy|pass(word|code|phrase|wd)|pin\b(?! code)|t?otp\b|[2m]fa\b|(one time|security|verification|sms|auth\w*) code)/;
const CONSENT = /\b(terms|tos\b|consent|privacy|gdpr|i (agree|accept|confirm|certify|am|have read)\b)/;
/** Among radio buttons these are as likely to be a survey's answers. */
const ASSENT = /\b(agree|accept|acknowledge)/;
/** In pixels. Traps for bots are put this far outside the page. */
const OFFSCREEN_PX = -999;

export function draftableFields(form: HTMLFormElement): FormField[] {
  // A controlled input often has only an id.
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
    // A label around a select has the options' words in it, which are not about the field.
    ...[...labels, ...labelIds.map((id) => root.getElementById?.(id))].map((label) =>
      label?.textContent.replace(control.textContent, ''),
    ),
  ]
    .join(' ')
    .replace(/([a-z])([A-Z])|[\W_]+/g, '$1 $2')
    .toLowerCase();
  if (control.type === 'radio') return CONSENT.test(words);
  if (control.type !== 'checkbox') return SECRET.test(words);
  // In any language, a box that must be ticked, or that links to a text, is a declaration.
  const isDeclaration = !isList && (control.required || labels.some((label) => label.querySelector('a[href]')));
  return isDeclaration || CONSENT.test(words) || ASSENT.test(words);
}

/** Sites hide a box or a select in order to draw their own, and its label then stands for it. */
function isVisibleInForm(control: FormControl, form: HTMLFormElement): boolean {
  const labels = (/checkbox|radio|select/.test(control.type) && control.labels) || [];
  return control.type !== 'hidden' && [control, ...labels].some((each) => !isHiddenIn(form, each));
}

/** Only what hides it within the form counts, so that a form in a closed dialog can still be drafted. */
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
