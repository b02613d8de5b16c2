// The steps that use the keyboard, or give a field a value.

import { StepFailure } from '../../core/automation.js';
import { parseKeyChord } from '../../core/keys.js';
import type { Step } from '../../core/step.js';
import { describeElement, type ElementHandle, findFocusedElement, locatorOfStep } from '../locators/locator.js';
import { askUnlessNavigated } from '../polling.js';
import type { StepAction } from './action-runner.js';
import { fillField, pressKeyOn, selectOption, setChecked } from './form-controls.js';

export const FIELD_ACTIONS = {
  type: async () => {
    throw new StepFailure('Not built yet.');
  },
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
} satisfies Partial<Record<Step['do'], StepAction>>;
