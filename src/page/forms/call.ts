import type { JsonObject } from '../../core/tool.js';
import type { Control } from './fields.js';
import { fillForm } from './fill.js';

/** Ends the call that waits for a form. */
const waiting = new WeakMap<HTMLFormElement, () => void>();

export function abandonFormCall(form: HTMLFormElement): void {
  waiting.get(form)?.();
}

/** Fills a form, and answers once it is submitted. It throws at once when the form can't be filled. */
export function callForm(form: HTMLFormElement, input: JsonObject, signal: AbortSignal): Promise<unknown> {
  const isAutomatic = form.hasAttribute('toolautosubmit');
  const controls = (): Control[] => [...form.elements] as Control[];
  abandonFormCall(form);
  fillForm(form, input);
  const button = controls().find((each) => each.type === 'submit' && !each.disabled);
  if (!isAutomatic && !button) throw new Error('The form has no submit button.');

  return new Promise((resolve, reject) => {
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    let submission: Event | undefined;

    function fail(message = 'The form was reset or replaced.'): void {
      listening.abort();
      reject(new Error(message));
    }

    /** Does nothing after `respondWith`, which has settled the call. */
    function afterSubmit(): void {
      if (submission?.defaultPrevented) fail('The page did not call respondWith().');
      else resolve(null);
    }

    function onSubmit(event: Event): void {
      if (event.target !== form) return;
      listening.abort();
      submission = Object.assign(event, {
        agentInvoked: true,
        respondWith(answer: unknown) {
          if (!event.defaultPrevented || !event.eventPhase)
            throw new DOMException('Call preventDefault() first.', 'InvalidStateError');
          resolve(answer);
        },
      });
      setTimeout(afterSubmit);
    }

    waiting.set(form, fail);
    addEventListener('submit', onSubmit, options);
    form.addEventListener('reset', () => fail(), options);
    signal.addEventListener('abort', () => fail(), options);
    if (!isAutomatic) return button?.focus();

    form.requestSubmit(button);
    if (submission) return afterSubmit();
    const faults = controls().filter((each) => each.validationMessage);
    fail(`The form was not submitted. ${faults.map((each) => `${each.name}: ${each.validationMessage}`).join(' ')}`);
  });
}
