// Each kind of step.
import { type Step, StepFailure, type StepReport } from '../../../core/access.js';
import { MAX_TARGET_WAIT_MS, MAX_TEXT_WAIT_MS } from '../../../core/limits.js';
import { pause } from '../../../core/waiting.js';
import { DIRECTIONS } from '../../../wire/access.js';
import { atMost } from '../deadline.js';
import type { Hands, Move } from './hands.js';
import { press, readChord, type, usesClipboard } from './keyboard.js';
import { isObstacle } from './obstacles.js';
import { bringIntoView, drag, moveOnto, pointOf } from './pointer.js';
import { describe, focusedTarget, NotFound, type Target, type Wish, whenReady } from './targets.js';
import { filesToUpload } from './uploads.js';
import type { View } from './view.js';

/** How much of a text's end is typed key by key in a field that wants that. Any other gets the last key. */
const MOST_KEYS = 60;
/** Autocompletes wait about 300 ms for more keys, with no sign that they will answer. */
const SUGGESTION_MS = 700;
const LOOK_MS = 50;

async function eventually(view: View, ms: number, holds: () => Promise<boolean>): Promise<boolean> {
  for (const giveUpAt = performance.now() + ms; ; ) {
    const began = performance.now();
    if (await holds()) return true;
    if (began >= giveUpAt) return false;
    await view.answerTo(() => pause(Math.max(LOOK_MS, performance.now() - began)));
  }
}

/** A page that has left on a step's input has taken it. */
function unlessLeft<Value>({ tab }: View, ask: () => Promise<Value>): Promise<Value | undefined> {
  return tab.errand.sentAway ? Promise.resolve(undefined) : atMost(MAX_TARGET_WAIT_MS, ask()).catch(() => undefined);
}

async function fill(hands: Hands, wish: Wish, value: string, awaitsSuggestions: boolean): Promise<StepReport> {
  const { view } = hands;
  const { target, result: field } = await hands.take(wish, async (each, round) => {
    const point =
      'world' in wish || wish.name !== undefined ? await bringIntoView(view, each, 'type', round) : undefined;
    return isObstacle(point) ? point : view.ask(each.world, 'takeField', each.id, value);
  });
  const { world } = target;
  if (!field.isSet) {
    await view.ask(world, 'selectText', field.id);
    // An editor, and the browser for a frame, learn of the focus and the selection a moment later.
    if (field.isEditor || world.frame.parentId) await view.nextFrame(world);
    // Editors lose their place when a key follows lines that were put in at once, and close a bracket that is typed.
    const keys = field.isEditor && /[\r\n]|[([{<'"`]$/.test(value) ? 0 : field.wantsKeys ? MOST_KEYS : 1;
    const isStillThere = (): boolean => view.tab.frames.get(world.frame.frameId) === world.frame;
    if (value) await type(view, value.replace(/\r\n?/g, '\n'), keys, isStillThere);
    else if (!field.isEmpty) await press(view, readChord('Backspace'));
  }
  const suggested =
    field.suggests &&
    awaitsSuggestions &&
    atMost(SUGGESTION_MS, world.call('nextChange', SUGGESTION_MS)).catch(() => {});
  const check = (): Promise<string | undefined> => unlessLeft(view, () => world.call('checkField', field.id, value));
  const isTaken = await eventually(view, 2 * LOOK_MS, async () => ((await check()) ?? 'taken') === 'taken');
  await suggested;
  const isPublic = !field.isSecret;
  if (isTaken) return { isPublic };
  const subject = await describe(view, { world, id: field.id });
  if ((await check()) === 'refused')
    throw new StepFailure(`${subject} did not keep the text: it holds what it held before.`);
  return { isPublic, notes: [`${subject} holds other text than was typed: the page has changed or cut it.`] };
}

async function select(hands: Hands, { target: name, value = '' }: Step): Promise<undefined> {
  const { view } = hands;
  const { target: list, result: choice } = await hands.take({ name, purpose: 'choice' }, async (each, round) => {
    const point = await bringIntoView(view, each, 'type', round);
    return isObstacle(point) ? point : view.ask(each.world, 'choose', each.id, value);
  });
  const { world, id } = list;
  if (choice.way !== 'aria') {
    if (world.frame.parentId) await view.nextFrame(world);
    if (choice.way === 'key') await press(view, readChord(choice.key));
    const isTaken = async (): Promise<boolean> =>
      ((await unlessLeft(view, () => world.call('checkField', id, value))) ?? 'taken') === 'taken';
    if (await eventually(view, 2 * LOOK_MS, isTaken)) return;
    view.tab.errand.notes.push(
      `${await describe(view, list)} was given that option, and the page has since put another in its place.`,
    );
    return;
  }
  const option = { name: `"${value}"`, purpose: 'option', list } as const;
  const isShown = (waitMs: number): Promise<boolean> =>
    whenReady(view, { ...option, waitMs }, async () => true).then(Boolean, (error) => {
      if (error instanceof NotFound) return false;
      throw error;
    });
  if (!choice.isOpen && !choice.isField) await hands.click(list);
  if (choice.isField && !(choice.isOpen && (await isShown(0)))) {
    await fill(hands, list, value, false);
    // Some lists open at no key but this.
    if (!(await isShown(SUGGESTION_MS))) await press(view, readChord('ArrowDown'));
  }
  await hands.click(option);
}

async function toggle(hands: Hands, { do: kind, target: name }: Step): Promise<undefined> {
  const { view } = hands;
  const wanted = kind === 'check';
  const stateOf = ({ world, id }: Target): ReturnType<typeof world.call<'isChecked'>> =>
    view.ask(world, 'isChecked', id);
  const { target, result } = await hands.take({ name, purpose: 'toggle' }, stateOf);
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

export const MOVE_OF: Record<Step['do'], Move> = {
  click: async (hands, { target: name }) => void (await hands.click({ name, purpose: 'any' })),

  fill: (hands, { target: name, value = '' }, next) =>
    fill(
      hands,
      { name, purpose: 'field' },
      value,
      !next || (next.do === 'press' && !/^(enter|tab)$/i.test(next.value ?? '')),
    ),

  select,
  check: toggle,
  uncheck: toggle,

  async press(hands, { target: name, value = '' }, next) {
    const { view } = hands;
    const chord = readChord(value);
    if (usesClipboard(chord) && !view.tab.isHeadless)
      throw new StepFailure("The clipboard is the person's own. Use fill to put text in.");
    const { target } = await hands.take({ name, purpose: 'field' }, async (each, round) => {
      const point = name === undefined ? undefined : await bringIntoView(view, each, 'type', round);
      return isObstacle(point) ? point : view.ask(each.world, 'takeKey', each.id, chord.key.key ?? '');
    });
    if (target.world.frame.parentId) await view.nextFrame(target.world);
    await press(view, chord);
    const focused = !next && (await unlessLeft(view, () => focusedTarget(view)));
    const hasMoved = focused && (focused.world !== target.world || focused.id !== target.id);
    return hasMoved ? { notes: [`The focus is now on ${await describe(view, focused)}.`] } : undefined;
  },

  hover: async (hands, { target: name }) =>
    void (await hands.take({ name, purpose: 'any' }, (each, round) => moveOnto(hands.view, each, 'point', round))),

  async drag(hands, { target: name, value }) {
    const { view } = hands;
    const aimAt = (wish: Wish, round?: number) =>
      hands.take(wish, (each, count) => bringIntoView(view, each, 'point', round ?? count));
    const end = await aimAt({ name: value, purpose: 'any' });
    const start = await hands.take({ name, purpose: 'any' }, (each, round) => moveOnto(view, each, 'click', round));
    // Once it is dragged, its own picture may be what lies over the end.
    const ahead = await pointOf(view, end.target, 'point');
    await drag(view, start.result, async () => (isObstacle(ahead) ? (await aimAt(end.target)).result : ahead));
    return undefined;
  },

  async scroll(hands, { target: name, value }) {
    const { view } = hands;
    const direction = DIRECTIONS.find((each) => each === (value?.trim().toLowerCase() || 'down'));
    if (!direction)
      throw new StepFailure(`Scroll ${DIRECTIONS.join(', ')}. Or give only a target, to bring that into view.`);
    const move = ({ world, id }: Target) =>
      value?.trim() ? view.ask(world, 'scroll', id, direction) : view.ask(world, 'reveal', id, 0);
    const hasMoved =
      name === undefined
        ? await view.ask(await view.top(), 'scroll', undefined, direction)
        : (await hands.take({ name, purpose: 'any' }, move)).result;
    // What watches for things to come into view is told after the next frame.
    await view.nextFrame();
    return hasMoved === false
      ? { notes: [`Nothing scrolled: there is no more to go ${direction.replace(/top|bottom/, 'to the $&')}.`] }
      : undefined;
  },

  async upload(hands, { target: name, value = '' }) {
    const { view } = hands;
    const files = await filesToUpload(value, view.reach.uploadFolders);
    const { target, result: input } = await hands.take({ name, purpose: 'file' }, ({ world, id }) =>
      view.ask(world, 'fileInput', id),
    );
    if (!input) await hands.click(target);
    if (!input && !(await eventually(view, MAX_TARGET_WAIT_MS, async () => Boolean(hands.chooser))))
      throw new StepFailure(`${await describe(view, target)} was clicked, and opened no file chooser.`);
    const { chooser } = hands;
    if (!input && !view.reaches(view.tab.frames.get(chooser?.frameId ?? '')))
      throw new StepFailure('The file chooser is that of a frame which --allow-site leaves out.');
    if (files.length > 1 && !(input ? input.isMultiple : chooser?.mode === 'selectMultiple'))
      throw new StepFailure(`${await describe(view, target)} takes one file.`);
    await view.answerTo(async () => {
      const { backendNodeId } = input ? await target.world.nodeOf(input.id) : (chooser ?? {});
      await (input ? target.world : chooser)?.session.send('DOM.setFileInputFiles', { files, backendNodeId });
    });
    return undefined;
  },

  async wait({ view }, { target, value }) {
    const text = value?.trim() || target?.trim() || '';
    const isShown = async (): Promise<boolean> =>
      (await view.search((world) => world.call('shows', text))).some(({ result }) => result);
    if (await eventually(view, MAX_TEXT_WAIT_MS, isShown)) return undefined;
    throw new StepFailure(
      `That text did not show in ${MAX_TEXT_WAIT_MS / 1000} s. Wait again if the page is still at work.`,
    );
  },
};
