// Calls the tool of a form without `toolautosubmit`. The registry keeps such a call pending until the user submits the
// form.

import { errorOutcome } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';
import { sleep } from '../../util/waiting.js';
import { POLYFILL_TOOLS, type Untyped } from './dialects.js';

/** The submit buttons are enabled again after this long, in case the registry never fires `toolactivated`. */
const MAX_FILL_MS = 1000;

const pendingOutcomes = new WeakMap<HTMLFormElement, Promise<Outcome>>();

/**
 * The eventual outcome of the last call that filled this form. It has the page's response if the user submits the form.
 */
export function pendingFormOutcome(form: HTMLFormElement): Promise<Outcome> | undefined {
  return pendingOutcomes.get(form);
}

/**
 * Fills the form and returns `awaiting_submission`, because an agent can't wait for the user. With `submits` it also
 * submits it.
 */
export async function callManualSubmitForm(
  form: HTMLFormElement,
  name: string,
  start: () => Promise<Outcome>,
  submits: boolean,
): Promise<Outcome> {
  const owner: Untyped = form.ownerDocument;
  const waiting = new AbortController();
  const filled = new Promise<void>((resolve) => {
    const onActivated = (event: Untyped): void => {
      // Chromium fires this also when it has refused the input.
      const isRefused = attempt(() => !form.matches(':tool-form-active'));
      if (event.toolName === name && !(isRefused && !owner.modelContext?.[POLYFILL_TOOLS])) resolve();
    };
    // Earlier browsers and their polyfills fire this on the window.
    for (const target of [owner.modelContext, owner.defaultView])
      target?.addEventListener?.('toolactivated', onActivated, { signal: waiting.signal });
  });
  const release = mayBeTyping() ? makeSubmitButtonsInert(form) : undefined;
  const answer = start();
  const early = await Promise.race([filled, answer]).finally(() => {
    waiting.abort();
    release?.();
  });
  if (!early) pendingOutcomes.set(form, answer);
  if (early || !submits) return early ?? { status: 'awaiting_submission' };
  // Give the page one task to process the values. The call may end during it.
  return (await Promise.race([answer, sleep(0)])) ?? submit(form) ?? answer;
}

/** Whether the user may be typing. If the focused element can't be seen, as in a cross-origin frame, assume so. */
function mayBeTyping(): boolean {
  let inner: Untyped = attempt(() => top?.document) ?? (document.hasFocus() && document);
  let focused: Untyped;
  while (inner?.activeElement) {
    focused = inner.activeElement;
    inner = focused.shadowRoot ?? focused.contentDocument;
  }
  return !focused || focused.matches(':read-write, iframe');
}

/** Keeps the registry from focusing the submit button, where the user's next space or Enter would submit the form. */
function makeSubmitButtonsInert(form: HTMLFormElement): () => void {
  const buttons = ([...form.elements] as HTMLInputElement[]).filter(({ type, inert }) => type === 'submit' && !inert);
  function release(): void {
    for (const button of buttons.splice(0)) button.inert = false;
  }
  for (const button of buttons) button.inert = true;
  setTimeout(release, MAX_FILL_MS);
  return release;
}

/** Submits the form. Returns a failure if it could not be submitted, and otherwise undefined. */
function submit(form: HTMLFormElement): Outcome | undefined {
  const controls = [...form.elements] as HTMLInputElement[];
  const buttons = controls.filter(({ type }) => type === 'submit');
  const button = buttons.find((each) => !each.matches(':disabled'));
  if (buttons.length && !button) return errorOutcome('The form was not submitted: its submit button is disabled.');
  if (form.noValidate || button?.formNoValidate || form.checkValidity()) return void form.requestSubmit(button);
  return errorOutcome(describeInvalidForm(controls));
}

/** The error message for a form that failed validation, with each invalid field's own message. */
export function describeInvalidForm(controls: readonly { name: string; validationMessage: string }[]): string {
  const faults = controls.filter((each) => each.validationMessage);
  return `The form was not submitted. ${faults.map((each) => `${each.name}: ${each.validationMessage}`).join(' ')}`;
}
