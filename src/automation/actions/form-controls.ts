// Presses keys in a form control, and sets a toggle.

import { StepFailure, StoredPasswordFailure } from '../../core/automation.js';
import { type KeyChord, parseKeyChord } from '../../core/keys.js';
import type { InjectedResult } from '../../core/page-driver.js';
import { MAX_TARGET_WAIT_MS, type Step } from '../../core/step.js';
import { describeElement, type ElementHandle, type Locator, locatorOfStep } from '../locators/locator.js';
import { askUnlessNavigated, pollUntil } from '../polling.js';
import type { ActionRunner } from './action-runner.js';
import { sendGuardedInput } from './guarded-input.js';
import { assertNoClipboard, pressKeyChord, typeKeys, usesClipboard } from './keyboard.js';
import { awaitFocus, whenReadyForKeys } from './text-entry.js';

/** Fills a field for a custom tool: one key press for each character, Enter for a line end, and no check of the result. */
export async function fillByKeys(runner: ActionRunner, locator: Locator, text: string, clears: boolean): Promise<void> {
  const { context } = runner;
  const { target, result: field } = await runner.whenActionable(locator, ({ frame, id }) =>
    context.call(frame, 'prepareField', id),
  );
  const { frame } = target;
  if (clears) await context.call(frame, 'selectText', field.id);
  await awaitFocus(context, frame, field);
  if (clears) await pressKeyChord(context, parseKeyChord('Backspace'));
  await typeKeys(context, text, () => context.isCurrent(frame));
  await askUnlessNavigated(context, () => context.call(frame, 'commitTyping'));
}

/** Focuses an element and presses keys. `isStored` marks a character from a saved tool's file, as for `fillField`. */
export async function pressKeyOn(
  runner: ActionRunner,
  locator: Locator,
  chord: KeyChord,
  isStored = false,
): Promise<{ target: ElementHandle; notes: string[] }> {
  const { context } = runner;
  assertNoClipboard(context, usesClipboard(chord));
  const { target } = await whenReadyForKeys(runner, locator, ({ frame, id }) =>
    context.call(frame, 'focusForKey', id, chord.key.key ?? ''),
  );
  if (target.frame.parentId) await context.nextAnimationFrame(target.frame);
  if (isStored && (await context.call(target.frame, 'isFocusSecret'))) throw new StoredPasswordFailure();
  return { target, notes: await sendGuardedInput(context, target, 'keys', () => pressKeyChord(context, chord)) };
}

/** The `check` and `uncheck` steps. It clicks only if the state has to change, and fails if the click does not change it. */
export async function setChecked(runner: ActionRunner, step: Step): Promise<undefined> {
  const { context } = runner;
  const wanted = step.do === 'check';
  const stateOf = ({ frame, id }: ElementHandle): InjectedResult<'isChecked'> => context.call(frame, 'isChecked', id);
  const { target, result } = await runner.whenActionable(locatorOfStep(step, 'toggle'), stateOf);
  if (result === wanted) return;
  await runner.click(target);
  // A control that has gone or was rendered anew took the click, and the answer shows the page's state.
  const hasChanged = async (): Promise<boolean> =>
    (await askUnlessNavigated(context, () => stateOf(target))) !== !wanted;
  if (await pollUntil(context, MAX_TARGET_WAIT_MS, hasChanged)) return;
  const hint = wanted ? '' : ' A radio button is unchecked by checking another.';
  throw new StepFailure(
    `${await describeElement(context, target)} was clicked, and is still ${wanted ? 'unchecked' : 'checked'}.${hint}`,
  );
}
