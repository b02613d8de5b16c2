// The `fill` and `type` steps: they put text into a field, and check that the field has it.

import type { ActionabilityError } from '../../core/actionability.js';
import { StepFailure, type StepReport, StoredPasswordFailure } from '../../core/automation.js';
import type { DriverFrame } from '../../core/driver-frame.js';
import type { FocusedField, TextUse, ValueCheck } from '../../core/field-script.js';
import { parseKeyChord } from '../../core/keys.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { AutomationContext } from '../context.js';
import { isActionabilityError } from '../locators/actionability.js';
import {
  actionabilityFailure,
  describeElement,
  type ElementHandle,
  type Locator,
  TargetChangedFailure,
} from '../locators/locator.js';
import { askUnlessNavigated, POLL_INTERVAL_MS, pollUntil } from '../polling.js';
import type { ActionRunner } from './action-runner.js';
import { describeHeldValue } from './filled-fields.js';
import { changedMidwayFailure, sendGuardedInput } from './guarded-input.js';
import { pressKeyChord, typeEachCharacter, typeText } from './keyboard.js';
import { scrollIntoViewIfNeeded } from './mouse.js';
import { setRange } from './range-widgets.js';

/** How many of the last characters of a `type` step's text are typed key by key. The others are inserted at once. */
export const MAX_TYPED_CHARACTERS = 500;
/** The same for a `fill` of a field that reacts to keys. Any other gets one key. */
const MAX_FILL_KEYS = 60;
/** A text with more lines is pasted, since the browser takes quadratic time to insert them. */
const MAX_INSERTED_LINES = 50;
/** Autocompletes wait about 300 ms for more keys, with no sign that they will answer. */
export const SUGGESTION_MS = 700;

/** How long a field gets to show the value that it was given. */
const SETTLE_MS = 2 * POLL_INTERVAL_MS;

interface TextOptions {
  awaitsSuggestions: boolean;
  /** The text is from a saved tool's file, so no password field may get it. */
  isStored?: boolean;
}

/** A step's target, and the field that it stands for. */
interface Entry {
  context: AutomationContext;
  target: ElementHandle;
  field: FocusedField;
}

/** Replaces a field's text, or sets a slider. */
export async function fillField(
  runner: ActionRunner,
  locator: Locator,
  value: string,
  options: TextOptions,
): Promise<StepReport> {
  const text = value.replace(/\r\n?/g, '\n');
  const entry = await focusField(runner, locator, text, 'replace', options.isStored);
  const { context, target, field } = entry;
  if (field.kind === 'range') await setRange(context, target, field.id, text);
  else if (field.kind === 'code') await replaceCode(entry, text);
  else if (field.kind !== 'set') await replaceText(entry, text);
  return checkEntry(entry, text, options);
}

/** Replaces the text of a menu's search field. The options that then show are its check. */
export async function searchInField(runner: ActionRunner, locator: Locator, text: string): Promise<void> {
  const entry = await focusField(runner, locator, text, 'search');
  // With a key for each character, the answer to a part of the text could show the option and then be replaced.
  await replaceText({ ...entry, field: { ...entry.field, wantsKeys: false } }, text);
}

/** Adds text key by key: at the caret of a field that has the focus, and at the end of any other. */
export async function typeIntoField(
  runner: ActionRunner,
  locator: Locator,
  value: string,
  options: TextOptions,
): Promise<StepReport> {
  const entry = await focusField(runner, locator, undefined, 'add', options.isStored);
  const { context, target, field } = entry;
  const { frame } = target;
  const text = withLineEndsFor(field, value.replace(/\r\n?/g, '\n'));
  // An editor restores its own selection a moment after it gets the focus.
  if (!field.hadFocus) await awaitFocus(context, frame, field);
  const isPlaced = await context.call(frame, 'placeCaret', field.id, !field.hadFocus);
  await awaitFocus(context, frame, field);
  // A rich-text editor loses its place after a line end that comes by itself, so keys begin in the last line.
  const lastLineEnd = field.kind === 'rich-text' ? text.lastIndexOf('\n') : -1;
  const start = Math.max(text.length - MAX_TYPED_CHARACTERS, lastLineEnd < 0 ? 0 : lastLineEnd + 2);
  const typed = hasManyLines(text) ? '' : text.slice(start).replace(/^[\udc00-\udfff]/, '');
  await sendGuardedInput(context, target, 'keys', async () => {
    if (!isPlaced) await pressKeyChord(context, parseKeyChord('ControlOrMeta+End'));
    if (typed !== text) {
      await insertText(entry, text.slice(0, text.length - typed.length), 0);
      await awaitFocus(context, frame, field);
    }
    await typeEachCharacter(context, typed, () => context.isCurrent(frame));
  });
  return checkEntry(entry, text, options);
}

/** As `ActionRunner.whenActionable`, for keys. A target that the step names has to be in view, as it would for a person. */
export function whenReadyForKeys<Result>(
  runner: ActionRunner,
  locator: Locator,
  attempt: (target: ElementHandle) => Promise<Result | ActionabilityError>,
): Promise<{ target: ElementHandle; result: Result }> {
  const meansFocus = 'purpose' in locator && locator.name === undefined;
  return runner.whenActionable(locator, async (target, round) => {
    const point = meansFocus ? undefined : await scrollIntoViewIfNeeded(runner.context, target, 'type', round);
    return isActionabilityError(point) ? point : attempt(target);
  });
}

/** An editor learns of the focus and the selection a moment later, and so does the browser for a child frame. */
export async function awaitFocus(
  context: AutomationContext,
  frame: DriverFrame,
  { kind }: FocusedField,
): Promise<void> {
  if (kind === 'rich-text' || kind === 'code' || frame.parentId) await context.nextAnimationFrame(frame);
}

/** Waits up to `waitMs` for a field to have a new value. Fails if it is as it was, and gives a note if it has another. */
export async function verifyValue(
  context: AutomationContext,
  field: ElementHandle,
  check: () => Promise<ValueCheck>,
  waitMs = SETTLE_MS,
): Promise<string[]> {
  let latest = { verdict: 'taken' } as ValueCheck;
  const settledAt = performance.now() + SETTLE_MS;
  const isSettled = async (): Promise<boolean> => {
    latest = (await askUnlessNavigated(context, check)) ?? { verdict: 'taken' };
    return latest.verdict === 'changed' ? performance.now() >= settledAt : latest.verdict !== 'refused';
  };
  await pollUntil(context, waitMs, isSettled);
  if (latest.verdict === 'taken') return [];
  const subject = await describeElement(context, field);
  if (latest.verdict === 'unknown') return [`${subject} got the input, but its text can't be read back.`];
  const held = describeHeldValue(field.frame, latest.shown);
  if (latest.verdict === 'refused') throw new StepFailure(`${subject} did not keep the value.${held}`);
  return [`${subject} holds another value than it was given: the page has changed or cut it.${held}`];
}

async function focusField(
  runner: ActionRunner,
  locator: Locator,
  value: string | undefined,
  use: TextUse,
  isStored = false,
): Promise<Entry> {
  const { context } = runner;
  const { target, result: field } = await whenReadyForKeys<FocusedField>(runner, locator, ({ frame, id }) =>
    context.call(frame, 'prepareField', id, value, use),
  );
  if (isStored && field.isSecret) throw new StoredPasswordFailure();
  if (use !== 'search') runner.filledFields.include(target.frame);
  return { context, target, field };
}

async function replaceText(entry: Entry, text: string): Promise<void> {
  const { context, target, field } = entry;
  // Calls to a document run in order, so the reply is not needed until the input is sent.
  const selecting = context.call(target.frame, 'selectText', field.id);
  selecting.catch(ignore());
  // Editors lose their place when a key follows lines that were put in at once, and close a bracket that is typed.
  const takesNoKey = field.kind === 'rich-text' && /\n|[([{<'"`]$/.test(text);
  const keys = takesNoKey ? 0 : field.wantsKeys ? MAX_FILL_KEYS : 1;
  await awaitFocus(context, target.frame, field);
  await sendGuardedInput(context, target, 'keys', async () => {
    await selecting;
    if (text) await insertText(entry, withLineEndsFor(field, text), keys);
    else if (!field.isEmpty) await pressKeyChord(context, parseKeyChord('Backspace'));
  });
}

/** An editor indents what is typed and closes its brackets, so its library makes the edit, or else the text is pasted. */
async function replaceCode(entry: Entry, text: string): Promise<void> {
  const { context, target, field } = entry;
  if (await orFail(entry, context.call(target.frame, 'replaceCode', target.id, text))) return;
  await awaitFocus(context, target.frame, field);
  await sendGuardedInput(context, target, 'keys', async () => {
    await pressKeyChord(context, parseKeyChord('ControlOrMeta+A'));
    if (!text) return pressKeyChord(context, parseKeyChord('Backspace'));
    if (!(await paste(entry, text))) await typeText(context, text, 0, () => context.isCurrent(target.frame));
  });
}

/** Puts text in place of the selection, with a key press for each of its last `keys` characters unless it is pasted. */
async function insertText(entry: Entry, text: string, keys: number): Promise<void> {
  const { context, target, field } = entry;
  const isStillThere = (): boolean => context.isCurrent(target.frame);
  if (!hasManyLines(text)) return typeText(context, text, keys, isStillThere);
  // The browser fires `change` only for a field that it has edited itself, which is quick while the field is short.
  const [first = ''] = field.kind === 'lines' ? text : '';
  await typeText(context, first, 0, isStillThere);
  const isPasted = await paste(entry, text.slice(first.length)).catch((error) => {
    throw first && error instanceof TargetChangedFailure ? changedMidwayFailure() : error;
  });
  if (!isPasted) await typeText(context, text, 0, isStillThere);
  // Some pages count characters when a key is released.
  if (first) await pressKeyChord(context, parseKeyChord('Shift'));
}

function paste(entry: Entry, text: string): Promise<boolean> {
  return orFail(entry, entry.context.call(entry.target.frame, 'pasteText', entry.target.id, text));
}

function hasManyLines(text: string): boolean {
  return text.split('\n', MAX_INSERTED_LINES + 1).length > MAX_INSERTED_LINES;
}

/** A field for one line shows a line end as a space, and takes one that comes by itself for Enter. */
function withLineEndsFor({ kind }: FocusedField, text: string): string {
  return kind === 'line' || kind === 'keys' ? text.replaceAll('\n', ' ') : text;
}

async function checkEntry(
  { context, target: { frame }, field }: Entry,
  text: string,
  { awaitsSuggestions }: TextOptions,
): Promise<StepReport> {
  const { driver } = context;
  const suggested =
    field.suggests &&
    awaitsSuggestions &&
    withTimeout(SUGGESTION_MS, driver.callInjected(frame, 'nextDomChange', SUGGESTION_MS)).catch(ignore());
  const check = (): Promise<ValueCheck> => driver.callInjected(frame, 'verifyFieldValue', field.id, text);
  const notes = await verifyValue(context, { frame, id: field.id }, check);
  await suggested;
  // Keys that go to no field may open one for a password.
  return { typedNoSecret: !field.isSecret && field.kind !== 'keys', notes };
}

async function orFail<Result>(
  { context, target }: Entry,
  answer: Promise<Result | ActionabilityError>,
): Promise<Result> {
  const result = await answer;
  if (isActionabilityError(result)) throw await actionabilityFailure(context, target, result);
  return result;
}
