// A form without `toolautosubmit`, whose registry keeps a call open until the person submits it.

import { errorOutcome } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';
import { sleep } from '../../util/waiting.js';
import { POLYFILL_TOOLS, type Untyped } from './dialects.js';

/** A registry that never says that it has filled a form must not leave the form's buttons dead. */
const MAX_FILL_MS = 1000;

const pendingOutcomes = new WeakMap<HTMLFormElement, Promise<Outcome>>();

/** How the latest call that filled this form ends: with the page's answer, if the person submits it. */
export function pendingFormOutcome(form: HTMLFormElement): Promise<Outcome> | undefined {
  return pendingOutcomes.get(form);
}

/** Answers once the form is filled, since a person takes too long for an agent. With `submits` it goes on for them. */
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
  // The page gets a task to take the values in, and the call may end in it.
  return (await Promise.race([answer, sleep(0)])) ?? submit(form) ?? answer;
}

/** Where the focus can't be seen, as in a frame of another origin, it may be in a text box too. */
function mayBeTyping(): boolean {
  let inner: Untyped = attempt(() => top?.document) ?? (document.hasFocus() && document);
  let focused: Untyped;
  while (inner?.activeElement) {
    focused = inner.activeElement;
    inner = focused.shadowRoot ?? focused.contentDocument;
  }
  return !focused || focused.matches(':read-write, iframe');
}

/** A registry moves the focus to the submit button, where the next space or Enter would send the form. */
function makeSubmitButtonsInert(form: HTMLFormElement): () => void {
  const buttons = ([...form.elements] as HTMLInputElement[]).filter(({ type, inert }) => type === 'submit' && !inert);
  function release(): void {
    for (const button of buttons.splice(0)) button.inert = false;
  }
  for (const button of buttons) button.inert = true;
  setTimeout(release, MAX_FILL_MS);
  return release;
}

/** Gives an outcome only if the form did not go. */
function submit(form: HTMLFormElement): Outcome | undefined {
  const controls = [...form.elements] as HTMLInputElement[];
  const buttons = controls.filter(({ type }) => type === 'submit');
  const button = buttons.find((each) => !each.matches(':disabled'));
  if (buttons.length && !button) return errorOutcome('The form was not submitted: its submit button is disabled.');
  if (form.noValidate || button?.formNoValidate || form.checkValidity()) return void form.requestSubmit(button);
  return errorOutcome(describeInvalidForm(controls));
}

export function describeInvalidForm(controls: readonly { name: string; validationMessage: string }[]): string {
  const faults = controls.filter((each) => each.validationMessage);
  return `The form was not submitted. ${faults.map((each) => `${each.name}: ${each.validationMessage}`).join(' ')}`;
}
