import { parseReference, StepFailure, TargetNotFoundYet } from '../../core/automation.js';
import { MAX_OPTIONAL_WAIT_MS, type Step } from '../../core/step.js';
import type { AutomationContext } from '../context.js';
import { locatorOfStep, waitUntilActionable } from '../locators/locator.js';
import { pollUntil } from '../polling.js';
import { wasReferenceGiven } from '../references.js';

/** Whether an optional step's target stays absent for a short while. Any other fault is left for the step to report. */
export async function isTargetAbsent(context: AutomationContext, step: Step): Promise<boolean> {
  const reference = parseReference(step.target ?? '');
  const locator = { ...locatorOfStep(step, step.do === 'collect' ? 'part' : 'any'), waitMs: 0 };
  const isPresent = (): Promise<boolean> =>
    waitUntilActionable(context, locator, async ({ frame, id }) =>
      // A name is found only where it is shown, but a reference also stands for what the page has closed since.
      reference === undefined || step.do === 'upload' ? 'enabled' : context.call(frame, 'controlState', id),
    ).then(
      ({ result }) => result !== 'absent',
      (error) => {
        if (!(error instanceof StepFailure)) throw error;
        return reference === undefined ? !(error instanceof TargetNotFoundYet) : !wasReferenceGiven(reference);
      },
    );
  return !(await pollUntil(context, MAX_OPTIONAL_WAIT_MS, isPresent));
}
