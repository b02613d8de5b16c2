import type { ActionabilityError } from '../../core/actionability.js';
import { StepFailure, StepNotRun, type StepReport } from '../../core/automation.js';
import type { DriverFrame } from '../../core/driver-frame.js';
import type { FileChooser, FileChooserInterception } from '../../core/input-driver.js';
import { withNotes } from '../../core/outcome.js';
import type { Step } from '../../core/step.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { AutomationContext } from '../context.js';
import { finishNavigation } from '../effects/step-navigation.js';
import { describeWaitingForm } from '../locators/actionability.js';
import { type ElementHandle, type Locator, waitUntilActionable } from '../locators/locator.js';
import { LEAVING_DOCUMENT_MS } from '../polling.js';
import { FilledFields } from './filled-fields.js';
import { type ClickOptions, clickElement, moveMouseOnto } from './mouse.js';

/** Sends the input of one kind of step. `next` is the step that follows it in the call. */
export type StepAction = (runner: ActionRunner, step: Step, next?: Step) => Promise<StepReport | undefined>;
/** May throw, in order to keep a step from giving that document any input. */
type BeforeInput = (frame: DriverFrame) => Promise<void>;

/** The steps that only set a field. A `select` is none of them, since its options often depend on an earlier field. */
const FIELD_STEPS = new Set<Step['do']>(['fill', 'type', 'check', 'uncheck']);
/** How long a submit guard is known to be on after it has started. It ends by itself after a minute. */
const GUARD_TRUST_MS = 5000;

/** Runs the steps of one call. In each document that they touch, it guards forms and intercepts file choosers until `end`. */
export class ActionRunner {
  readonly context: AutomationContext;
  /** The file chooser that the running step has opened. None is ever shown. */
  fileChooser: FileChooser | undefined;
  readonly filledFields: FilledFields;
  /** When the submit guard of each document was last seen to start. */
  readonly #guarded = new Map<DriverFrame, number>();
  readonly #beforeInput: BeforeInput | undefined;
  #fileChoosers: FileChooserInterception | undefined;

  constructor(context: AutomationContext, beforeInput?: BeforeInput) {
    this.context = context;
    this.filledFields = new FilledFields(context);
    this.#beforeInput = beforeInput;
  }

  /** As `waitUntilActionable`, and prepares the target's document for input before each attempt. */
  whenActionable<Result>(
    locator: Locator,
    attempt: (target: ElementHandle, round: number) => Promise<Result | ActionabilityError>,
  ): Promise<{ target: ElementHandle; result: Result }> {
    return waitUntilActionable(this.context, locator, async (target, round) => {
      await this.prepareForInput(target.frame);
      return attempt(target, round);
    });
  }

  async click(locator: Locator, options?: ClickOptions): Promise<ElementHandle> {
    const use = options ? 'middle' : 'click';
    const { target, result } = await this.whenActionable(locator, (each, round) =>
      moveMouseOnto(this.context, each, use, round),
    );
    // Moving the mouse takes a few animation frames, in which the page can change its route and keep the element.
    await this.#beforeInput?.(target.frame);
    await clickElement(this.context, target, result, options);
    return target;
  }

  /** Resolves once the page has handled the step, and has loaded any document that the step navigated to. */
  async runStep(action: StepAction, step: Step, next?: Step): Promise<StepReport> {
    const { lifecycle } = this.context.driver;
    this.fileChooser = undefined;
    await this.#waitForPendingNavigation();
    const report = await this.filledFields.around(step, next, async () => (await action(this, step, next)) ?? {});
    // Frameworks handle typing at once, so the next step need not wait for an animation frame.
    if (!lifecycle?.navigatingFrameId() && !(next && step.do === 'fill')) await this.context.nextAnimationFrame();
    const sharesWait =
      !lifecycle?.navigatingFrameId() && [step, next].every((each) => each && FIELD_STEPS.has(each.do));
    const arrival = await finishNavigation(this.context);
    const blockedForm = await this.#takeBlockedFormName();
    if (blockedForm !== undefined) throw new StepFailure(describeWaitingForm(blockedForm));
    if (arrival) return { ...report, ...arrival };
    if (!this.fileChooser || step.do === 'upload') return { ...report, sharesWait };
    return withNotes(report, [
      'That opens a file chooser. To give it a file, use an upload step with the same target.',
    ]);
  }

  /** Removes the guards. A form that was blocked after the last step goes into the call's notes. */
  async end(): Promise<void> {
    const { driver, progress } = this.context;
    const blockedForm = await this.#takeBlockedFormName();
    if (blockedForm !== undefined) progress.notes.push(describeWaitingForm(blockedForm));
    for (const frame of this.#guarded.keys()) void driver.callInjected(frame, 'endGuards').catch(ignore());
    this.#fileChoosers?.stop();
  }

  /** Makes a document the call's active one, guards its forms, and keeps its file choosers from being shown. */
  async prepareForInput(frame: DriverFrame): Promise<void> {
    const { context } = this;
    await this.#beforeInput?.(frame);
    context.driver.lifecycle?.setActiveFrame(frame);
    this.#fileChoosers ??= context.input.interceptFileChoosers?.((chooser) => {
      this.fileChooser = chooser;
    });
    this.#fileChoosers?.include(frame);
    const now = performance.now();
    const isGuarded = now - (this.#guarded.get(frame) ?? -Infinity) < GUARD_TRUST_MS;
    // The document is listed first, so that its guard is ended even if the reply does not come.
    if (!isGuarded) this.#guarded.set(frame, -Infinity);
    const starting = context.call(frame, 'startSubmitGuard', Boolean(context.progress.permissions.maySubmitForm));
    // Calls to a document run in order, so only a guard that is not known to be on needs its reply awaited.
    if (isGuarded) return void starting.catch(ignore());
    await starting;
    this.#guarded.set(frame, now);
  }

  /** A step that was meant for the next page must not run in the old one, if that stays after a timeout. */
  async #waitForPendingNavigation(): Promise<void> {
    const { lifecycle } = this.context.driver;
    while (lifecycle?.hasPendingNavigation()) await this.context.waitForAnswer(lifecycle.waitForPendingNavigation);
    const timeout = lifecycle?.takeNavigationTimeout();
    if (timeout) throw new StepNotRun(`The page that the tab had set out for did not come. ${timeout.message}`);
  }

  async #takeBlockedFormName(): Promise<string | undefined> {
    const { context } = this;
    const names = [...this.#guarded.keys()]
      .filter((frame) => context.isCurrent(frame))
      .map((frame) =>
        withTimeout(LEAVING_DOCUMENT_MS, context.driver.callInjected(frame, 'takeBlockedFormName')).catch(ignore()),
      );
    return (await Promise.all(names)).find((name) => name !== undefined);
  }
}
