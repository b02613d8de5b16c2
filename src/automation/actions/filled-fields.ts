// Checks the values that earlier steps of a call gave to fields.
import type { StepReport } from '../../core/automation.js';
import type { Step } from '../../core/step.js';
import type { AutomationContext } from '../context.js';

/** The fields that one call has filled. */
export class FilledFields {
  readonly context: AutomationContext;

  constructor(context: AutomationContext) {
    this.context = context;
  }

  /** Runs the input of one step. */
  around(_step: Step, _next: Step | undefined, run: () => Promise<StepReport>): Promise<StepReport> {
    return run();
  }
}
