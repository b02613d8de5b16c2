// What each kind of step does.
import { parseReference, StepFailure, TargetNotFoundYet } from '../../core/automation.js';
import type { ActionabilityError, Point } from '../../core/injected-script.js';
import { parseKeyChord } from '../../core/keys.js';
import { MAX_TARGET_WAIT_MS, parseScrollDirection, type ScrollDirection, type Step } from '../../core/step.js';
import { isActionabilityError } from '../locators/actionability.js';
import {
  actionabilityFailure,
  describeElement,
  type ElementHandle,
  findFocusedElement,
  type Locator,
  locatorOfStep,
  TargetChangedFailure,
} from '../locators/locator.js';
import { snapshotPdf } from '../pdf.js';
import { askUnlessNavigated, pollUntil } from '../polling.js';
import type { StepAction } from './action-runner.js';
import { fillField, pressKeyOn, selectOption, setChecked } from './form-controls.js';
import { dragAndDrop, findPointerPoint, moveMouseOnto, scrollIntoViewIfNeeded } from './mouse.js';
import { filesToUpload, uploadFiles } from './uploads.js';

/** How long a `wait` step waits for its text. */
export const MAX_TEXT_WAIT_MS = 15_000;

const ACTIONS: Record<Step['do'], StepAction> = {
  click: async (runner, step) => void (await runner.click(locatorOfStep(step, 'any'))),

  fill: (runner, step, next) =>
    fillField(runner, locatorOfStep(step, 'field'), step.value ?? '', {
      awaitsSuggestions: !next || (next.do === 'press' && !/^(enter|tab)$/i.test(next.value ?? '')),
      isStored: step.typesStoredText,
    }),

  select: selectOption,
  check: setChecked,
  uncheck: setChecked,

  async press(runner, step, next) {
    const { context } = runner;
    const chord = parseKeyChord(step.value ?? '');
    const { target, notes } = await pressKeyOn(runner, locatorOfStep(step, 'field'), chord, step.typesStoredText);
    const focusElsewhere = async (): Promise<ElementHandle | undefined> => {
      const focused = await findFocusedElement(context);
      return focused.frame === target.frame && (await context.driver.callInjected(target.frame, 'hasFocus', target.id))
        ? undefined
        : focused;
    };
    const focused = !next && (await askUnlessNavigated(context, focusElsewhere));
    return { notes: focused ? [...notes, `The focus is now on ${await describeElement(context, focused)}.`] : notes };
  },

  hover: async (runner, step) =>
    void (await runner.whenActionable(locatorOfStep(step, 'any'), (each, round) =>
      moveMouseOnto(runner.context, each, 'point', round),
    )),

  async drag(runner, step) {
    const { context } = runner;
    const findPoint = (locator: Locator): Promise<{ target: ElementHandle; result: Point }> =>
      runner.whenActionable(locator, (each, round) => scrollIntoViewIfNeeded(context, each, 'point', round));
    const { target: destination } = await findPoint(locatorOfStep(step, 'any', 'value'));
    const { target: source, result: start } = await runner.whenActionable(locatorOfStep(step, 'any'), (each, round) =>
      moveMouseOnto(context, each, 'click', round),
    );
    // The end is found before the drag, since the dragged element's own image may cover it later.
    const ahead = await findPointerPoint(context, destination, 'point');
    if (isActionabilityError(ahead) && ahead.notActionable === 'changed')
      throw await actionabilityFailure(context, destination, ahead);
    const findEnd = async (): Promise<Point> =>
      isActionabilityError(ahead) ? (await findPoint(destination)).result : ahead;
    await dragAndDrop(context, { source, start, destination }, findEnd);
    return undefined;
  },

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

  async upload(runner, step) {
    const names = (step.value ?? '').split(/\r?\n/).map((line) => line.trim().replace(/^"(.*)"$/, '$1'));
    const files = await filesToUpload(names.filter(Boolean), runner.context.progress.permissions.uploadFolders);
    await uploadFiles(runner, locatorOfStep(step, 'file'), files);
    return undefined;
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
