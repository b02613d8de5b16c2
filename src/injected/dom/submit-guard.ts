// Keeps automation from doing what only the user may: submitting a tool's form that lacks `toolautosubmit`, or
// operating pagewire's inspector or the browser's error page.

import type { ActionabilityError } from '../../core/actionability.js';
import { selfAndAncestors } from './elements.js';
import { GUARD_LIFETIME_MS } from './guard-lifetime.js';
import { normalizeWhitespace } from './text.js';

const MANUAL_SUBMIT_FORM = 'form[toolname]:not([toolautosubmit])';
const SUBMITTER = 'button, input:is([type=submit], [type=image])';

let activeGuard: { lifetime: AbortController; timer: ReturnType<typeof setTimeout> } | undefined;
let blockedFormName: string | undefined;

/**
 * Blocks the submission of forms that are left to the user, until `stopSubmitGuard`. `submits` means that the user
 * approved it.
 */
export function startSubmitGuard(submits: boolean): void {
  stopSubmitGuard();
  if (submits) return;
  activeGuard = { lifetime: new AbortController(), timer: setTimeout(stopSubmitGuard, GUARD_LIFETIME_MS) };
  watchForms(window);
  // `form.submit()` fires no submit event, so its navigation is blocked instead.
  (window as Window & { navigation?: EventTarget }).navigation?.addEventListener(
    'navigate',
    (event) => blockSubmission(event, (event as Event & { sourceElement?: Element }).sourceElement),
    { signal: activeGuard.lifetime.signal },
  );
}

/** Stops blocking the form submissions that `startSubmitGuard` blocks. */
export function stopSubmitGuard(): void {
  activeGuard?.lifetime.abort();
  clearTimeout(activeGuard?.timer);
  activeGuard = undefined;
}

/** The tool name of the form whose submission was blocked since the last call, if there was one. */
export function takeBlockedFormName(): string | undefined {
  const name = blockedFormName;
  blockedFormName = undefined;
  return name;
}

/**
 * Why automation may not use an element with a click or this key, if it may not. Checked before any input is sent, so
 * that the page's handlers never see it.
 */
export function userOnlyRestriction(element: Element, use?: 'click' | 'Enter' | ' '): ActionabilityError | undefined {
  const ancestors = selfAndAncestors(element);
  // The inspector asks the user for approvals, and the error page may show a certificate warning.
  if (ancestors.some(({ localName }) => localName === 'pagewire-inspector') || location.protocol === 'chrome-error:')
    return { notActionable: 'person-only' };
  if (!activeGuard) return undefined;
  // A submit event does not cross a shadow boundary, so listen on the element's own root.
  watchForms(element.getRootNode());
  const controls = ancestors.map((each) => (each instanceof HTMLLabelElement && each.control) || each);
  const button = controls.find((each) => each.matches(SUBMITTER)) as HTMLButtonElement | undefined;
  const isImplicit = use === 'Enter' && element.matches('input:not([type=button], [type=reset], [type=file])');
  const sender = isImplicit ? (element as HTMLInputElement) : use && /submit|image/.test(button?.type ?? '') && button;
  const name = sender && manualFormName(sender.form);
  return typeof name === 'string' && sender ? { notActionable: 'waiting-form', detail: name } : undefined;
}

function watchForms(root: EventTarget): void {
  root.addEventListener('submit', onSubmit, { capture: true, signal: activeGuard?.lifetime.signal });
}

function onSubmit(event: Event): void {
  // A call of the form's own tool has been through its own permission check.
  if (!(event as Event & { agentInvoked?: boolean }).agentInvoked) blockSubmission(event, event.target as Element);
}

function blockSubmission(event: Event, source: Element | undefined): void {
  const name = manualFormName(source instanceof HTMLFormElement ? source : (source as HTMLButtonElement)?.form);
  if (name === undefined) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  blockedFormName = name;
}

/**
 * The form's tool name, if only the user may submit it. Methods come from the prototype, because form fields can shadow
 * them.
 */
function manualFormName(form: HTMLFormElement | null | undefined): string | undefined {
  const { matches, getAttribute } = Element.prototype;
  return form && matches.call(form, MANUAL_SUBMIT_FORM)
    ? normalizeWhitespace(getAttribute.call(form, 'toolname') ?? '')
    : undefined;
}
