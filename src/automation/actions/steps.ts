// Each kind of step.
import { parseReference, type Step, TargetNotFoundYet } from '../../core/automation.js';
import type { ActionabilityError, Point } from '../../core/injected-script.js';
import { parseKeyChord } from '../../core/keys.js';
import { MAX_TARGET_WAIT_MS, parseScrollDirection, type ScrollDirection } from '../../core/step.js';
import { isActionabilityError } from '../locators/actionability.js';
import {
  actionabilityFailure,
  describeElement,
  type ElementHandle,
  findFocusedElement,
  locatorOfStep,
  TargetChangedFailure,
  type Wish,
} from '../locators/locator.js';
import { askUnlessNavigated, pollUntil } from '../polling.js';
import type { StepAction } from './action-runner.js';
import { fillField, pressKeyOn, selectOption, setChecked } from './form-controls.js';
import { dragAndDrop, findPointerPoint, moveMouseOnto, scrollIntoViewIfNeeded } from './mouse.js';
import { filesToUpload, uploadFiles } from './uploads.js';

/** In ms for a `wait` step. */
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
      return focused.world === target.world && (await target.world.call('hasFocus', target.id)) ? undefined : focused;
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
    const aimAt = (locator: Wish): Promise<{ target: ElementHandle; result: Point }> =>
      runner.whenActionable(locator, (each, round) => scrollIntoViewIfNeeded(context, each, 'point', round));
    const { target: destination } = await aimAt(locatorOfStep(step, 'any', 'value'));
    const { target: source, result: start } = await runner.whenActionable(locatorOfStep(step, 'any'), (each, round) =>
      moveMouseOnto(context, each, 'click', round),
    );
    // Once it is dragged, its own picture may be what lies over the end.
    const ahead = await findPointerPoint(context, destination, 'point');
    if (isActionabilityError(ahead) && ahead.obstacle === 'changed')
      throw await actionabilityFailure(context, destination, ahead);
    const findEnd = async (): Promise<Point> =>
      isActionabilityError(ahead) ? (await aimAt(destination)).result : ahead;
    await dragAndDrop(context, { source, start, destination }, findEnd);
    return undefined;
  },

  async scroll(runner, step) {
    const { context } = runner;
    const { target: name, value } = step;
    // The step's syntax was checked before the first step ran.
    const direction = parseScrollDirection(value) as ScrollDirection;
    const action = ({ world, id }: ElementHandle): Promise<boolean | ActionabilityError | undefined> =>
      value?.trim() ? context.call(world, 'scroll', id, direction) : context.call(world, 'scrollIntoView', id, 0);
    const hasMoved =
      name === undefined
        ? await context.call(await context.top(), 'scroll', undefined, direction)
        : (await runner.whenActionable(locatorOfStep(step, 'any'), action)).result;
    // What watches for things to come into view is told after the next frame.
    await context.nextFrame();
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
    const isShown = async (): Promise<boolean> =>
      (await context.searchFrames((world) => world.call('isTextVisible', text))).some(({ result }) => result);
    if (await pollUntil(context, MAX_TEXT_WAIT_MS, isShown)) return undefined;
    throw new TargetNotFoundYet(
      `That text did not show in ${MAX_TEXT_WAIT_MS / 1000} s. Wait again if the page is still at work.`,
    );
  },
};

export const STEP_ACTIONS = Object.fromEntries(
  Object.entries(ACTIONS).map(([kind, action]) => [kind, withRetry(action)]),
) as typeof ACTIONS;

/** A step whose input was blocked whole has done nothing, so a name is looked up again. A reference has no other element. */
function withRetry(action: StepAction): StepAction {
  return async (runner, step, next) => {
    const isNamed = step.target !== undefined && parseReference(step.target) === undefined;
    for (const giveUpAt = performance.now() + MAX_TARGET_WAIT_MS; ; ) {
      try {
        return await action(runner, step, next);
      } catch (error) {
        if (!(error instanceof TargetChangedFailure) || !isNamed || performance.now() >= giveUpAt) throw error;
      }
    }
  };
}
