// The steps that give a control a value, and see that it took.

import { type Step, StepFailure, type StepReport, StoredPasswordFailure } from '../../core/automation.js';
import { type KeyChord, parseKeyChord } from '../../core/keys.js';
import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import { formatTarget } from '../../core/target.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { AutomationContext } from '../context.js';
import { isActionabilityError } from '../locators/actionability.js';
import {
  describeElement,
  type ElementHandle,
  locatorOfStep,
  OptionNotShown,
  type Wish,
  waitUntilActionable,
} from '../locators/locator.js';
import { askUnlessNavigated, POLL_INTERVAL_MS, pollUntil } from '../polling.js';
import type { ActionRunner } from './action-runner.js';
import { assertNoClipboard, pressKeyChord, typeKeys, typeText, usesClipboard } from './keyboard.js';
import { scrollIntoViewIfNeeded } from './mouse.js';
import { sendWatchedInput } from './watched-input.js';

/** How much of a text's end is typed key by key in a field that wants that. Any other gets the last key. */
const MAX_TYPED_KEYS = 60;
/** Autocompletes wait about 300 ms for more keys, with no sign that they will answer. */
const SUGGESTION_MS = 700;

/** `isStored` is for a value that comes from a saved tool's file. */
export async function fillField(
  runner: ActionRunner,
  locator: Wish,
  value: string,
  { awaitsSuggestions, isStored }: { awaitsSuggestions: boolean; isStored?: boolean },
): Promise<StepReport> {
  const { context } = runner;
  const { target, result: field } = await runner.whenActionable(locator, async (each, round) => {
    const point = isFocus(locator) ? undefined : await scrollIntoViewIfNeeded(context, each, 'type', round);
    return isActionabilityError(point) ? point : context.call(each.world, 'prepareField', each.id, value);
  });
  const { world } = target;
  if (isStored && field.isSecret) throw new StoredPasswordFailure();
  if (!field.isSet) {
    await context.call(world, 'selectText', field.id);
    // An editor, and the browser for a frame, learn of the focus and the selection a moment later.
    if (field.isEditor || world.frame.parentId) await context.nextFrame(world);
    // Editors lose their place when a key follows lines that were put in at once, and close a bracket that is typed.
    const keys = field.isEditor && /[\r\n]|[([{<'"`]$/.test(value) ? 0 : field.wantsKeys ? MAX_TYPED_KEYS : 1;
    await sendWatchedInput(context, target, 'keys', async () => {
      if (value) await typeText(context, value.replace(/\r\n?/g, '\n'), keys, () => isStillThere(context, target));
      else if (!field.isEmpty) await pressKeyChord(context, parseKeyChord('Backspace'));
    });
  }
  const suggested =
    field.suggests &&
    awaitsSuggestions &&
    withTimeout(SUGGESTION_MS, world.call('nextDomChange', SUGGESTION_MS)).catch(ignore());
  const notes = await verifyValue(context, { world, id: field.id }, value);
  await suggested;
  return { typedNoSecret: !field.isSecret, notes };
}

/** As a script fills a field: a key for each character, of which a line end is Enter, and no look at what came of it. */
export async function fillByKeys(runner: ActionRunner, locator: Wish, text: string, clears: boolean): Promise<void> {
  const { context } = runner;
  const { target, result: field } = await runner.whenActionable(locator, ({ world, id }) =>
    context.call(world, 'prepareField', id),
  );
  const { world } = target;
  if (clears) await context.call(world, 'selectText', field.id);
  if (field.isEditor || world.frame.parentId) await context.nextFrame(world);
  if (clears) await pressKeyChord(context, parseKeyChord('Backspace'));
  await typeKeys(context, text, () => isStillThere(context, target));
  await askUnlessNavigated(context, () => context.call(world, 'commitTyping'));
}

/** `isStored` is for a character that comes from a saved tool's file. */
export async function pressKeyOn(
  runner: ActionRunner,
  locator: Wish,
  chord: KeyChord,
  isStored = false,
): Promise<{ target: ElementHandle; notes: string[] }> {
  const { context } = runner;
  assertNoClipboard(context, usesClipboard(chord));
  const { target } = await runner.whenActionable(locator, async (each, round) => {
    const point = isFocus(locator) ? undefined : await scrollIntoViewIfNeeded(context, each, 'type', round);
    return isActionabilityError(point) ? point : context.call(each.world, 'focusForKey', each.id, chord.key.key ?? '');
  });
  if (target.world.frame.parentId) await context.nextFrame(target.world);
  if (isStored && (await context.call(target.world, 'isFocusSecret'))) throw new StoredPasswordFailure();
  return { target, notes: await sendWatchedInput(context, target, 'keys', () => pressKeyChord(context, chord)) };
}

function isFocus(locator: Wish): boolean {
  return 'purpose' in locator && locator.name === undefined;
}

function isStillThere({ tab }: AutomationContext, { world: { frame } }: ElementHandle): boolean {
  return tab.frames.get(frame.frameId) === frame;
}

/** Fails if the field is as it was, and gives a note if the page has made something else of the value. */
async function verifyValue(context: AutomationContext, field: ElementHandle, value: string): Promise<string[]> {
  const check = async (): Promise<string> =>
    (await askUnlessNavigated(context, () => field.world.call('verifyFieldValue', field.id, value))) ?? 'taken';
  if (await pollUntil(context, 2 * POLL_INTERVAL_MS, async () => (await check()) === 'taken')) return [];
  const subject = await describeElement(context, field);
  if ((await check()) === 'refused') throw new StepFailure(`${subject} did not keep the value.`);
  return [`${subject} holds another value than it was given: the page has changed or cut it.`];
}

export async function selectOption(runner: ActionRunner, step: Step): Promise<StepReport> {
  const { context } = runner;
  const { value = '' } = step;
  const { target: list, result: choice } = await runner.whenActionable(
    locatorOfStep(step, 'choice'),
    async (each, round) => {
      const point = await scrollIntoViewIfNeeded(context, each, 'type', round);
      return isActionabilityError(point) ? point : context.call(each.world, 'selectOption', each.id, value);
    },
  );
  const { world } = list;
  if (choice.way !== 'aria') {
    if (world.frame.parentId) await context.nextFrame(world);
    if (choice.way === 'key')
      await sendWatchedInput(context, list, 'keys', () => pressKeyChord(context, parseKeyChord(choice.key)));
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
    // Some lists open at no key but this.
    if (!(await isShown(SUGGESTION_MS))) await pressKeyChord(context, parseKeyChord('ArrowDown'));
  }
  await runner.click(option);
  return {};
}

export async function setChecked(runner: ActionRunner, step: Step): Promise<undefined> {
  const { context } = runner;
  const wanted = step.do === 'check';
  const stateOf = ({ world, id }: ElementHandle): ReturnType<typeof world.call<'isChecked'>> =>
    context.call(world, 'isChecked', id);
  const { target, result } = await runner.whenActionable(locatorOfStep(step, 'toggle'), stateOf);
  if (result === wanted) return;
  await runner.click(target);
  // One that has gone, or has been drawn anew, took the click, and the answer shows how things stand.
  if (
    await pollUntil(
      context,
      MAX_TARGET_WAIT_MS,
      async () => (await askUnlessNavigated(context, () => stateOf(target))) !== !wanted,
    )
  )
    return;
  const hint = wanted ? '' : ' A radio button is unchecked by checking another.';
  throw new StepFailure(
    `${await describeElement(context, target)} was clicked, and is still ${wanted ? 'unchecked' : 'checked'}.${hint}`,
  );
}
