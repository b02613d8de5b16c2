// What only the person may do.
import type { ActionabilityError } from '../../core/injected-script.js';
import { selfAndAncestors } from './elements.js';
import { normalizeWhitespace } from './text.js';

const MANUAL_SUBMIT_FORM = 'form[toolname]:not([toolautosubmit])';
const SUBMITTER = 'button, input:is([type=submit], [type=image])';
/** In case pagewire has gone without a word. */
const MAX_GUARD_MS = 60_000;

let activeGuard: { lifetime: AbortController; timer: ReturnType<typeof setTimeout> } | undefined;
let blockedFormName: string | undefined;

export function startSubmitGuard(submits: boolean): void {
  stopSubmitGuard();
  if (submits) return;
  activeGuard = { lifetime: new AbortController(), timer: setTimeout(stopSubmitGuard, MAX_GUARD_MS) };
  watchForms(window);
  // A script's submit() fires no submit event.
  (window as Window & { navigation?: EventTarget }).navigation?.addEventListener(
    'navigate',
    (event) => blockSubmission(event, (event as Event & { sourceElement?: Element }).sourceElement),
    { signal: activeGuard.lifetime.signal },
  );
}

export function stopSubmitGuard(): void {
  activeGuard?.lifetime.abort();
  clearTimeout(activeGuard?.timer);
  activeGuard = undefined;
}

export function takeBlockedFormName(): string | undefined {
  const name = blockedFormName;
  blockedFormName = undefined;
  return name;
}

/** Why an element may not be used, with a click or with this key. A page's own handler must not even hear of it. */
export function userOnlyRestriction(element: Element, use?: 'click' | 'Enter' | ' '): ActionabilityError | undefined {
  const ancestors = selfAndAncestors(element);
  // The one asks the person for their yes, and the other may warn them of a certificate.
  if (ancestors.some(({ localName }) => localName === 'pagewire-inspector') || location.protocol === 'chrome-error:')
    return { obstacle: 'person-only' };
  if (!activeGuard) return undefined;
  // A submit event does not leave its shadow root.
  watchForms(element.getRootNode());
  const controls = ancestors.map((each) => (each instanceof HTMLLabelElement && each.control) || each);
  const button = controls.find((each) => each.matches(SUBMITTER)) as HTMLButtonElement | undefined;
  const isImplicit = use === 'Enter' && element.matches('input:not([type=button], [type=reset], [type=file])');
  const sender = isImplicit ? (element as HTMLInputElement) : use && /submit|image/.test(button?.type ?? '') && button;
  const name = sender && manualFormName(sender.form);
  return typeof name === 'string' && sender ? { obstacle: 'waiting-form', detail: name } : undefined;
}

function watchForms(root: EventTarget): void {
  root.addEventListener('submit', onSubmit, { capture: true, signal: activeGuard?.lifetime.signal });
}

function onSubmit(event: Event): void {
  // A call of the form's own tool has its own leave.
  if (!(event as Event & { agentInvoked?: boolean }).agentInvoked) blockSubmission(event, event.target as Element);
}

function blockSubmission(event: Event, source: Element | undefined): void {
  const name = manualFormName(source instanceof HTMLFormElement ? source : (source as HTMLButtonElement)?.form);
  if (name === undefined) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  blockedFormName = name;
}

/** A form's fields hide its members, so these are not asked of the form itself. */
function manualFormName(form: HTMLFormElement | null | undefined): string | undefined {
  const { matches, getAttribute } = Element.prototype;
  return form && matches.call(form, MANUAL_SUBMIT_FORM)
    ? normalizeWhitespace(getAttribute.call(form, 'toolname') ?? '')
    : undefined;
}
