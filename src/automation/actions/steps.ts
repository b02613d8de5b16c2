// What each kind of step does.

import type { ActionabilityError } from '../../core/actionability.js';
import { parseReference, StepFailure, TargetNotFoundYet } from '../../core/automation.js';
import { MAX_TARGET_WAIT_MS, parseScrollDirection, type ScrollDirection, type Step } from '../../core/step.js';
import { type ElementHandle, locatorOfStep, TargetChangedFailure } from '../locators/locator.js';
import { snapshotPdf } from '../pdf.js';
import { pollUntil } from '../polling.js';
import type { StepAction } from './action-runner.js';
import { collectRows } from './collect.js';
import { FIELD_ACTIONS } from './field-steps.js';
import { isTargetAbsent } from './optional.js';
import { POINTER_ACTIONS } from './pointer-steps.js';

/** How long a `wait` step waits for its text. */
export const MAX_TEXT_WAIT_MS = 15_000;

const ACTIONS: Record<Step['do'], StepAction> = {
  ...POINTER_ACTIONS,
  ...FIELD_ACTIONS,
  collect: collectRows,

  async scroll(runner, step) {
    const { context } = runner;
    const { target: name, value } = step;
    // The step's syntax was checked before the first step ran.
    const direction = parseScrollDirection(value) as ScrollDirection;
    const action = ({ frame, id }: ElementHandle): Promise<boolean | ActionabilityError | undefined> =>
      value?.trim() ? context.call(frame, 'scroll', id, direction) : context.call(frame, 'scrollIntoView', id, 0);
    if (name === undefined && context.mainFrame().isPdf)
      throw new StepFailure("A step can't scroll a PDF. A reading has all of its text, and ArrowRight turns the page.");
    const hasMoved =
      name === undefined
        ? await context.call(context.mainFrame(), 'scroll', undefined, direction)
        : (await runner.whenActionable(locatorOfStep(step, 'any'), action)).result;
    // Intersection observers are notified after the next animation frame.
    await context.nextAnimationFrame();
    return hasMoved === false
      ? { notes: [`Nothing scrolled: there is no more to go ${direction.replace(/top|bottom/, 'to the $&')}.`] }
      : undefined;
  },

  async wait({ context }, { value: text = '' }) {
    const squeezed = (words: string): string => words.replace(/\s+/g, ' ').trim().toLowerCase();
    const isShown = async (): Promise<boolean> => {
      const found = await context.searchFrames((frame) => context.driver.callInjected(frame, 'isTextVisible', text));
      if (found.some(({ result }) => result)) return true;
      for (const { frame } of found)
        if (frame.isPdf && squeezed(await snapshotPdf(context, frame)).includes(squeezed(text))) return true;
      return false;
    };
    if (await pollUntil(context, MAX_TEXT_WAIT_MS, isShown)) return undefined;
    throw new TargetNotFoundYet(
      `That text did not show in ${MAX_TEXT_WAIT_MS / 1000} s. Wait again if the page is still at work.`,
    );
  },
};

/**
 * The action for a step. If the input guard blocked all of its input, nothing was done, so a target that is a name is
 * looked up again and the action repeated. A reference has no other element.
 */
export function actionFor({ do: kind }: Step): StepAction {
  return async (runner, step, next) => {
    if (step.optional && (await isTargetAbsent(runner.context, step))) return { isPassedOver: true };
    const isNamed = step.target !== undefined && parseReference(step.target) === undefined;
    for (const giveUpAt = performance.now() + MAX_TARGET_WAIT_MS; ; ) {
      try {
        return await ACTIONS[kind](runner, step, next);
      } catch (error) {
        if (!(error instanceof TargetChangedFailure) || !isNamed || performance.now() >= giveUpAt) throw error;
      }
    }
  };
}
