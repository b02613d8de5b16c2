import { describeInvalidForm } from '../../injected/registry/manual-form.js';
import type { JsonObject } from '../../util/json.js';
import type { FormControl } from './fields.js';
import { fillForm } from './fill.js';

/** For each form, the functions that end its latest tool call. */
const calls = new WeakMap<HTMLFormElement, { abandon(): void; onSent(): void }>();

/** Fails the tool call that is waiting for this form to be submitted, if there is one. */
export function abandonFormCall(form: HTMLFormElement): void {
  calls.get(form)?.abandon();
}

function throwInvalidRespondWith(): never {
  throw new DOMException('respondWith() needs agentInvoked, and preventDefault() first.', 'InvalidStateError');
}

/** Adds `agentInvoked` and `respondWith` to submit events, and wraps `form.submit()`, which fires no event. */
export function polyfillFormSubmission(): void {
  // Chromium with WebMCP has these as read-only members even on a plain-http page, where it has no registry.
  for (const [key, value] of Object.entries({ agentInvoked: false, respondWith: throwInvalidRespondWith }))
    Object.defineProperty(SubmitEvent.prototype, key, { value, writable: true, configurable: true });
  const { submit } = HTMLFormElement.prototype;
  HTMLFormElement.prototype.submit = function () {
    submit.call(this);
    calls.get(this)?.onSent();
  };
}

/**
 * Runs a declarative form's tool: fills the form, and resolves once it is submitted. Throws synchronously if it can't
 * be filled.
 */
export function callFormTool(form: HTMLFormElement, input: JsonObject, signal: AbortSignal): Promise<unknown> {
  const isAutomatic = form.hasAttribute('toolautosubmit');
  const controls = (): FormControl[] => [...form.elements] as FormControl[];
  abandonFormCall(form);
  fillForm(form, input);
  const button = controls().find((each) => each.type === 'submit' && !each.disabled);
  if (!isAutomatic && !button) throw new Error('The form has no submit button.');

  return new Promise((resolve, reject) => {
    const listening = new AbortController();
    const options = { signal: listening.signal };
    let submission: Event | undefined;
    let answer: Promise<unknown> | undefined;
    let isTooLate = false;

    function fail(message: string): void {
      listening.abort();
      reject(new Error(message));
    }

    function abandon(): void {
      if (!submission) fail('The form was reset or replaced.');
    }

    function onSent(): void {
      listening.abort();
      resolve(null);
    }

    function respondWith(given: unknown): void {
      if (isTooLate || !submission?.defaultPrevented) throwInvalidRespondWith();
      const promise = Promise.resolve(given);
      answer = promise;
      // If `respondWith` is called more than once, the last response wins.
      function settle(): void {
        if (answer !== promise) return;
        isTooLate = true;
        resolve(promise);
      }
      promise.then(settle, settle);
    }

    function afterSubmit(): void {
      isTooLate = true;
      if (!submission?.defaultPrevented) onSent();
      else if (!answer) fail('The page called neither respondWith() nor submit().');
    }

    function onSubmit(event: Event): void {
      if (event.target !== form || !event.isTrusted) return;
      listening.abort();
      submission = Object.assign(event, { agentInvoked: true, respondWith });
      // Wait for a task, because browsers allow `respondWith` in a listener's microtasks.
      setTimeout(afterSubmit);
    }

    calls.set(form, { abandon, onSent });
    addEventListener('submit', onSubmit, { ...options, capture: true });
    form.addEventListener('reset', (event) => event.defaultPrevented || abandon(), options);
    signal.addEventListener('abort', abandon, options);
    if (!isAutomatic) return button?.focus();

    form.requestSubmit(button);
    if (submission) return submission.defaultPrevented ? undefined : onSent();
    fail(describeInvalidForm(controls()));
  });
}
