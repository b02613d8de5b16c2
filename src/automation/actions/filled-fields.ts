// Checks the values that earlier steps gave to fields, and fails a step that would have sent a form without one.
import { StepFailure, type StepReport } from '../../core/automation.js';
import type { DriverFrame } from '../../core/driver-frame.js';
import type { StepIntent, ValueChange } from '../../core/field-script.js';
import { withNotes } from '../../core/outcome.js';
import type { Step } from '../../core/step.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { AutomationContext } from '../context.js';
import { askUnlessNavigated, LEAVING_DOCUMENT_MS } from '../polling.js';
import { withReferences } from '../references.js';

const INTENTS: Partial<Record<Step['do'], StepIntent>> = {
  fill: 'edit',
  type: 'edit',
  select: 'edit',
  check: 'edit',
  uncheck: 'edit',
  click: 'send',
  double_click: 'send',
  press: 'send',
};

/** The documents that have filled fields. It outlasts a call, since the next call's click may be what blurs a field. */
const framesWithFields = new WeakSet<DriverFrame>();

type FrameChange = ValueChange & { frame: DriverFrame };

/** Watches the filled fields during the steps of one call. A document that has none is not asked. */
export class FilledFields {
  readonly #context: AutomationContext;
  readonly #framesOfCall = new Set<DriverFrame>();

  constructor(context: AutomationContext) {
    this.#context = context;
  }

  /** Call this when a step gives a value to a field of this document. */
  include(frame: DriverFrame): void {
    framesWithFields.add(frame);
    this.#framesOfCall.add(frame);
  }

  /** Runs the input of one step, and adds a note for each value that the page has changed. */
  async around(step: Step, _next: Step | undefined, run: () => Promise<StepReport>): Promise<StepReport> {
    const context = this.#context;
    const frames = context.driver.frames().filter((frame) => framesWithFields.has(frame) && context.canReach(frame));
    if (!frames.length) return run();
    const watches = frames.map((frame) => this.#watch(frame, INTENTS[step.do] ?? 'other'));
    const outcome = await run().then(
      (report) => ({ report }),
      (error: unknown) => ({ error }),
    );
    const changes = (await Promise.all(watches.map((end) => end()))).flat();
    const blockers = changes.filter(({ hasBlocked }) => hasBlocked);
    const notes = changes.filter(({ hasBlocked }) => !hasBlocked).map(describeChange);
    if ('report' in outcome && !blockers.length) return withNotes(outcome.report, notes);
    context.progress.notes.push(...notes);
    // Blocked input makes the step fail in its own way, which says less.
    if ('error' in outcome && !(blockers.length && outcome.error instanceof StepFailure)) throw outcome.error;
    const fix = 'Give a value that the page keeps, or try again to send the form as it is';
    throw new StepFailure(
      `${blockers.map(describeChange).join(' ')} So the step was stopped before it could send the form. ${fix}.`,
    );
  }

  /** Starts a document's watch, and returns the function that ends it. Commands keep their order, so nothing is awaited. */
  #watch(frame: DriverFrame, intent: StepIntent): () => Promise<FrameChange[]> {
    const context = this.#context;
    const { driver } = context;
    const early = driver
      .callInjected(frame, 'watchFilledFields', intent, !this.#framesOfCall.has(frame))
      .catch(ignore());
    this.#framesOfCall.add(frame);
    return async () => {
      // A document that stays after all must not keep its watch, so this is sent in any case.
      const ending = driver.callInjected(frame, 'endFieldWatch').catch(ignore());
      const late = context.progress.signal.aborted ? undefined : await askUnlessNavigated(context, () => ending);
      if (late && !late.hasFields) framesWithFields.delete(frame);
      const changes = [...((await withTimeout(LEAVING_DOCUMENT_MS, early)) ?? []), ...(late?.changes ?? [])];
      return changes.map((change) => ({ ...change, frame }));
    };
  }
}

/** The sentence that follows one about a field, and says what it holds. Empty for a password. */
export function describeHeldValue(frame: DriverFrame, shown: string | undefined): string {
  if (shown === undefined) return '';
  return shown ? ` It has ${withReferences(frame, shown)}.` : ' It is empty.';
}

function describeChange({ frame, field, shown, isLost }: FrameChange): string {
  const what = isLost ? 'has lost the value that it was given' : 'holds another value than it was given';
  return `${withReferences(frame, field)} ${what}: the page has ${isLost ? 'taken it back' : 'changed it'}.${describeHeldValue(frame, shown)}`;
}
