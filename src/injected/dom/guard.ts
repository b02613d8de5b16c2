// What only the person may do.
import type { Obstacle } from '../../protocol/access.js';
import { lineageOf } from './elements.js';
import { oneLine } from './text.js';

const WAITING_FORM = 'form[toolname]:not([toolautosubmit])';
const SUBMITTER = 'button, input:is([type=submit], [type=image])';
/** In case pagewire has gone without a word. */
const LONGEST_GUARD_MS = 60_000;

let guarding: { life: AbortController; timer: ReturnType<typeof setTimeout> } | undefined;
let held: string | undefined;

export function guard(submits: boolean): void {
  endGuard();
  if (submits) return;
  guarding = { life: new AbortController(), timer: setTimeout(endGuard, LONGEST_GUARD_MS) };
  watchForms(window);
  // A script's submit() fires no submit event.
  (window as Window & { navigation?: EventTarget }).navigation?.addEventListener(
    'navigate',
    (event) => hold(event, (event as Event & { sourceElement?: Element }).sourceElement),
    { signal: guarding.life.signal },
  );
}

export function endGuard(): void {
  guarding?.life.abort();
  clearTimeout(guarding?.timer);
  guarding = undefined;
}

export function heldForm(): string | undefined {
  const name = held;
  held = undefined;
  return name;
}

/** Why an element may not be used, with a click or with this key. A page's own handler must not even hear of it. */
export function refusalOf(element: Element, use?: 'click' | 'Enter' | ' '): Obstacle | undefined {
  const lineage = lineageOf(element);
  // The one asks the person for their yes, and the other may warn them of a certificate.
  if (lineage.some(({ localName }) => localName === 'pagewire-inspector') || location.protocol === 'chrome-error:')
    return { obstacle: 'person-only' };
  if (!guarding) return undefined;
  // A submit event does not leave its shadow root.
  watchForms(element.getRootNode());
  const controls = lineage.map((each) => (each instanceof HTMLLabelElement && each.control) || each);
  const button = controls.find((each) => each.matches(SUBMITTER)) as HTMLButtonElement | undefined;
  const isImplicit = use === 'Enter' && element.matches('input:not([type=button], [type=reset], [type=file])');
  const sender = isImplicit ? (element as HTMLInputElement) : use && /submit|image/.test(button?.type ?? '') && button;
  const name = sender && waitingName(sender.form);
  return typeof name === 'string' && sender ? { obstacle: 'waiting-form', detail: name } : undefined;
}

function watchForms(root: EventTarget): void {
  root.addEventListener('submit', onSubmit, { capture: true, signal: guarding?.life.signal });
}

function onSubmit(event: Event): void {
  // A call of the form's own tool has its own leave.
  if (!(event as Event & { agentInvoked?: boolean }).agentInvoked) hold(event, event.target as Element);
}

function hold(event: Event, source: Element | undefined): void {
  const name = waitingName(source instanceof HTMLFormElement ? source : (source as HTMLButtonElement)?.form);
  if (name === undefined) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  held = name;
}

/** A form's fields hide its members, so these are not asked of the form itself. */
function waitingName(form: HTMLFormElement | null | undefined): string | undefined {
  const { matches, getAttribute } = Element.prototype;
  return form && matches.call(form, WAITING_FORM) ? oneLine(getAttribute.call(form, 'toolname') ?? '') : undefined;
}
