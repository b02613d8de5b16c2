// The steps that give a control a value, and see that it took.

import { type Step, StepFailure, type StepReport, StoredPassword } from '../core/access.js';
import { type Chord, readChord } from '../core/keys.js';
import { MAX_TARGET_WAIT_MS } from '../core/step.js';
import { writeTarget } from '../core/target.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import type { Hands } from './hands.js';
import { assertNoClipboard, press, type, typeKeys, usesClipboard } from './keyboard.js';
import { isObstacle } from './obstacles.js';
import { eventually, LOOK_MS, unlessLeft } from './patience.js';
import { bringIntoView } from './pointer.js';
import { describe, locatorOf, NoOption, type Target, type Wish, whenReady } from './targets.js';
import type { View } from './view.js';
import { sendWatched } from './watched-input.js';

/** How much of a text's end is typed key by key in a field that wants that. Any other gets the last key. */
const MOST_KEYS = 60;
/** Autocompletes wait about 300 ms for more keys, with no sign that they will answer. */
const SUGGESTION_MS = 700;

/** `isStored` is for a value that comes from a saved tool's file. */
export async function fill(
  hands: Hands,
  wish: Wish,
  value: string,
  { awaitsSuggestions, isStored }: { awaitsSuggestions: boolean; isStored?: boolean },
): Promise<StepReport> {
  const { view } = hands;
  const { target, result: field } = await hands.take(wish, async (each, round) => {
    const point = isFocus(wish) ? undefined : await bringIntoView(view, each, 'type', round);
    return isObstacle(point) ? point : view.ask(each.world, 'takeField', each.id, value);
  });
  const { world } = target;
  if (isStored && field.isSecret) throw new StoredPassword();
  if (!field.isSet) {
    await view.ask(world, 'selectText', field.id);
    // An editor, and the browser for a frame, learn of the focus and the selection a moment later.
    if (field.isEditor || world.frame.parentId) await view.nextFrame(world);
    // Editors lose their place when a key follows lines that were put in at once, and close a bracket that is typed.
    const keys = field.isEditor && /[\r\n]|[([{<'"`]$/.test(value) ? 0 : field.wantsKeys ? MOST_KEYS : 1;
    await sendWatched(view, target, 'keys', async () => {
      if (value) await type(view, value.replace(/\r\n?/g, '\n'), keys, () => isStillThere(view, target));
      else if (!field.isEmpty) await press(view, readChord('Backspace'));
    });
  }
  const suggested =
    field.suggests &&
    awaitsSuggestions &&
    withTimeout(SUGGESTION_MS, world.call('nextChange', SUGGESTION_MS)).catch(ignore());
  const notes = await verify(view, { world, id: field.id }, value);
  await suggested;
  return { isPublic: !field.isSecret, notes };
}

/** As a script fills a field: a key for each character, of which a line end is Enter, and no look at what came of it. */
export async function fillByKeys(hands: Hands, wish: Wish, text: string, clears: boolean): Promise<void> {
  const { view } = hands;
  const { target, result: field } = await hands.take(wish, ({ world, id }) => view.ask(world, 'takeField', id));
  const { world } = target;
  if (clears) await view.ask(world, 'selectText', field.id);
  if (field.isEditor || world.frame.parentId) await view.nextFrame(world);
  if (clears) await press(view, readChord('Backspace'));
  await typeKeys(view, text, () => isStillThere(view, target));
  await unlessLeft(view, () => view.ask(world, 'endTyping'));
}

/** `isStored` is for a character that comes from a saved tool's file. */
export async function pressOn(
  hands: Hands,
  wish: Wish,
  chord: Chord,
  isStored = false,
): Promise<{ target: Target; notes: string[] }> {
  const { view } = hands;
  assertNoClipboard(view, usesClipboard(chord));
  const { target } = await hands.take(wish, async (each, round) => {
    const point = isFocus(wish) ? undefined : await bringIntoView(view, each, 'type', round);
    return isObstacle(point) ? point : view.ask(each.world, 'takeKey', each.id, chord.key.key ?? '');
  });
  if (target.world.frame.parentId) await view.nextFrame(target.world);
  if (isStored && (await view.ask(target.world, 'isFocusSecret'))) throw new StoredPassword();
  return { target, notes: await sendWatched(view, target, 'keys', () => press(view, chord)) };
}

function isFocus(wish: Wish): boolean {
  return 'purpose' in wish && wish.name === undefined;
}

function isStillThere({ tab }: View, { world: { frame } }: Target): boolean {
  return tab.frames.get(frame.frameId) === frame;
}

/** Fails if the field is as it was, and gives a note if the page has made something else of the value. */
async function verify(view: View, field: Target, value: string): Promise<string[]> {
  const check = async (): Promise<string> =>
    (await unlessLeft(view, () => field.world.call('checkField', field.id, value))) ?? 'taken';
  if (await eventually(view, 2 * LOOK_MS, async () => (await check()) === 'taken')) return [];
  const subject = await describe(view, field);
  if ((await check()) === 'refused') throw new StepFailure(`${subject} did not keep the value.`);
  return [`${subject} holds another value than it was given: the page has changed or cut it.`];
}

export async function select(hands: Hands, step: Step): Promise<StepReport> {
  const { view } = hands;
  const { value = '' } = step;
  const { target: list, result: choice } = await hands.take(locatorOf(step, 'choice'), async (each, round) => {
    const point = await bringIntoView(view, each, 'type', round);
    return isObstacle(point) ? point : view.ask(each.world, 'choose', each.id, value);
  });
  const { world } = list;
  if (choice.way !== 'aria') {
    if (world.frame.parentId) await view.nextFrame(world);
    if (choice.way === 'key') await sendWatched(view, list, 'keys', () => press(view, readChord(choice.key)));
    return { notes: await verify(view, list, value) };
  }
  const option = { name: writeTarget({ name: value }), purpose: 'option', list } as const;
  const isShown = (waitMs: number): Promise<boolean> =>
    whenReady(view, { ...option, waitMs }, async () => true).then(Boolean, (error) => {
      if (error instanceof NoOption) return false;
      throw error;
    });
  if (!choice.isOpen && !choice.isField) await hands.click(list);
  if (choice.isField && !(choice.isOpen && (await isShown(0)))) {
    await fill(hands, list, value, { awaitsSuggestions: false });
    // Some lists open at no key but this.
    if (!(await isShown(SUGGESTION_MS))) await press(view, readChord('ArrowDown'));
  }
  await hands.click(option);
  return {};
}

export async function toggle(hands: Hands, step: Step): Promise<undefined> {
  const { view } = hands;
  const wanted = step.do === 'check';
  const stateOf = ({ world, id }: Target): ReturnType<typeof world.call<'isChecked'>> =>
    view.ask(world, 'isChecked', id);
  const { target, result } = await hands.take(locatorOf(step, 'toggle'), stateOf);
  if (result === wanted) return;
  await hands.click(target);
  // One that has gone, or has been drawn anew, took the click, and the answer shows how things stand.
  if (
    await eventually(view, MAX_TARGET_WAIT_MS, async () => (await unlessLeft(view, () => stateOf(target))) !== !wanted)
  )
    return;
  const hint = wanted ? '' : ' A radio button is unchecked by checking another.';
  throw new StepFailure(
    `${await describe(view, target)} was clicked, and is still ${wanted ? 'unchecked' : 'checked'}.${hint}`,
  );
}
