// The steps that use the keyboard, or give a field a value.

import { parseKeyChord } from '../../core/keys.js';
import type { Step } from '../../core/step.js';
import type { AutomationContext } from '../context.js';
import { type ElementHandle, findFocusedElement, locatorOfStep } from '../locators/locator.js';
import { askUnlessNavigated } from '../polling.js';
import { withReferences } from '../references.js';
import type { StepAction } from './action-runner.js';
import { pressKeyOn, setChecked } from './form-controls.js';
import { selectOption } from './select-option.js';
import { fillField, typeIntoField } from './text-entry.js';

function textStep(enter: typeof fillField): StepAction {
  return (runner, step, next) =>
    enter(runner, locatorOfStep(step, 'field'), step.value ?? '', {
      awaitsSuggestions: !next || (next.do === 'press' && !/^(enter|tab)$/i.test(next.value ?? '')),
      isStored: step.typesStoredText,
    });
}

export const FIELD_ACTIONS = {
  fill: textStep(fillField),
  type: textStep(typeIntoField),
  select: selectOption,
  check: setChecked,
  uncheck: setChecked,

  async press(runner, step, next) {
    const { context } = runner;
    const chord = parseKeyChord(step.value ?? '');
    const { target, notes } = await pressKeyOn(runner, locatorOfStep(step, 'field'), chord, step.typesStoredText);
    const focused = !next && (await askUnlessNavigated(context, () => describeNewFocus(context, target)));
    return { notes: focused ? [...notes, `The focus is now on ${focused}.`] : notes };
  },
} satisfies Partial<Record<Step['do'], StepAction>>;

/** The element that has the focus, unless that is still the target, or only the document, or has gone meanwhile. */
async function describeNewFocus(context: AutomationContext, target: ElementHandle): Promise<string | undefined> {
  const { frame, id } = await findFocusedElement(context);
  const { driver } = context;
  if (!(await driver.callInjected(frame, 'hasFocusMoved', frame === target.frame ? target.id : undefined)))
    return undefined;
  return withReferences(frame, await driver.callInjected(frame, 'describeElement', id));
}
