// The steps that give a form control a value, and check that the control kept it.

import { StepFailure, type StepReport, StoredPasswordFailure } from '../../core/automation.js';
import { type KeyChord, parseKeyChord } from '../../core/keys.js';
import type { InjectedResult } from '../../core/page-driver.js';
import { MAX_TARGET_WAIT_MS, type Step } from '../../core/step.js';
import { formatTarget } from '../../core/target.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { AutomationContext } from '../context.js';
import { isActionabilityError } from '../locators/actionability.js';
import {
  describeElement,
  type ElementHandle,
  type Locator,
  locatorOfStep,
  OptionNotShown,
  waitUntilActionable,
} from '../locators/locator.js';
import { askUnlessNavigated, POLL_INTERVAL_MS, pollUntil } from '../polling.js';
import type { ActionRunner } from './action-runner.js';
import { sendGuardedInput } from './guarded-input.js';
import { assertNoClipboard, pressKeyChord, typeKeys, typeText, usesClipboard } from './keyboard.js';
import { scrollIntoViewIfNeeded } from './mouse.js';

/** How many of a value's last characters are typed key by key into a field that reacts to keys. Any other gets one. */
const MAX_TYPED_KEYS = 60;
/** Autocompletes wait about 300 ms for more keys, with no sign that they will answer. */
const SUGGESTION_MS = 700;

/** Replaces a field's text. `isStored` marks a value from a saved tool's file, which no password field may get. */
export async function fillField(
  runner: ActionRunner,
  locator: Locator,
  value: string,
  { awaitsSuggestions, isStored }: { awaitsSuggestions: boolean; isStored?: boolean },
): Promise<StepReport> {
  const { context } = runner;
  const { target, result: field } = await runner.whenActionable(locator, async (each, round) => {
    const point = meansFocusedElement(locator) ? undefined : await scrollIntoViewIfNeeded(context, each, 'type', round);
    return isActionabilityError(point) ? point : context.call(each.frame, 'prepareField', each.id, value);
  });
  const { frame } = target;
  if (isStored && field.isSecret) throw new StoredPasswordFailure();
  if (!field.isSet) {
    await context.call(frame, 'selectText', field.id);
    // An editor learns of the focus and the selection a moment later, and so does the browser for a child frame.
    if (field.isEditor || frame.parentId) await context.nextAnimationFrame(frame);
    // Editors lose their place when a key follows lines that were put in at once, and close a bracket that is typed.
    const keys = field.isEditor && /[\r\n]|[([{<'"`]$/.test(value) ? 0 : field.wantsKeys ? MAX_TYPED_KEYS : 1;
    await sendGuardedInput(context, target, 'keys', async () => {
      if (value) await typeText(context, value.replace(/\r\n?/g, '\n'), keys, () => context.isCurrent(frame));
      else if (!field.isEmpty) await pressKeyChord(context, parseKeyChord('Backspace'));
    });
  }
  const suggested =
    field.suggests &&
    awaitsSuggestions &&
    withTimeout(SUGGESTION_MS, context.driver.callInjected(frame, 'nextDomChange', SUGGESTION_MS)).catch(ignore());
  const notes = await verifyValue(context, { frame, id: field.id }, value);
  await suggested;
  return { typedNoSecret: !field.isSecret, notes };
}

/** Fills a field for a custom tool: one key press for each character, Enter for a line end, and no check of the result. */
export async function fillByKeys(runner: ActionRunner, locator: Locator, text: string, clears: boolean): Promise<void> {
  const { context } = runner;
  const { target, result: field } = await runner.whenActionable(locator, ({ frame, id }) =>
    context.call(frame, 'prepareField', id),
  );
  const { frame } = target;
  if (clears) await context.call(frame, 'selectText', field.id);
  if (field.isEditor || frame.parentId) await context.nextAnimationFrame(frame);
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
  const { target } = await runner.whenActionable(locator, async (each, round) => {
    const point = meansFocusedElement(locator) ? undefined : await scrollIntoViewIfNeeded(context, each, 'type', round);
    return isActionabilityError(point) ? point : context.call(each.frame, 'focusForKey', each.id, chord.key.key ?? '');
  });
  if (target.frame.parentId) await context.nextAnimationFrame(target.frame);
  if (isStored && (await context.call(target.frame, 'isFocusSecret'))) throw new StoredPasswordFailure();
  return { target, notes: await sendGuardedInput(context, target, 'keys', () => pressKeyChord(context, chord)) };
}

function meansFocusedElement(locator: Locator): boolean {
  return 'purpose' in locator && locator.name === undefined;
}

/** Fails if the field is as it was, and gives a note if the page has changed the value. */
async function verifyValue(context: AutomationContext, field: ElementHandle, value: string): Promise<string[]> {
  const check = async (): Promise<string> =>
    (await askUnlessNavigated(context, () =>
      context.driver.callInjected(field.frame, 'verifyFieldValue', field.id, value),
    )) ?? 'taken';
  if (await pollUntil(context, 2 * POLL_INTERVAL_MS, async () => (await check()) === 'taken')) return [];
  const subject = await describeElement(context, field);
  if ((await check()) === 'refused') throw new StepFailure(`${subject} did not keep the value.`);
  return [`${subject} holds another value than it was given: the page has changed or cut it.`];
}

/** The `select` step, for a `<select>` or for an ARIA listbox or combobox. */
export async function selectOption(runner: ActionRunner, step: Step): Promise<StepReport> {
  const { context } = runner;
  const { value = '' } = step;
  const { target: list, result: choice } = await runner.whenActionable(
    locatorOfStep(step, 'choice'),
    async (each, round) => {
      const point = await scrollIntoViewIfNeeded(context, each, 'type', round);
      return isActionabilityError(point) ? point : context.call(each.frame, 'selectOption', each.id, value);
    },
  );
  const { frame } = list;
  if (choice.way !== 'aria') {
    if (frame.parentId) await context.nextAnimationFrame(frame);
    if (choice.way === 'key')
      await sendGuardedInput(context, list, 'keys', () => pressKeyChord(context, parseKeyChord(choice.key)));
    return { notes: await verifyValue(context, list, value) };
  }
  const option = { name: formatTarget({ name: value }), purpose: 'option', list } as const;
  const isShown = (waitMs: number): Promise<boolean> =>
    waitUntilActionable(context, { ...option, waitMs }, async () => true).then(Boolean, (error) => {
      if (error instanceof OptionNotShown) return false;
      throw error;
    });
  if (!choice.isOpen && !choice.isField) await runner.click(list);
  if (choice.isField && !(choice.isOpen && (await isShown(0)))) {
    await fillField(runner, list, value, { awaitsSuggestions: false });
    // Some comboboxes open only at this key.
    if (!(await isShown(SUGGESTION_MS))) await pressKeyChord(context, parseKeyChord('ArrowDown'));
  }
  await runner.click(option);
  return {};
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
