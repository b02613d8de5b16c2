// Each kind of step.
import { NotThereYet, type Step } from '../../../core/access.js';
import { readChord } from '../../../core/keys.js';
import { MAX_TEXT_WAIT_MS } from '../../../core/limits.js';
import { type Direction, directionOf } from '../../../core/step.js';
import type { Obstacle, Point } from '../../../wire/access.js';
import { fill, pressOn, select, toggle } from './entering.js';
import type { Move } from './hands.js';
import { isObstacle } from './obstacles.js';
import { eventually, unlessLeft } from './patience.js';
import { bringIntoView, drag, moveOnto, pointOf } from './pointer.js';
import { describe, focusedTarget, type Target, type Wish } from './targets.js';
import { filesToUpload, upload } from './uploads.js';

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
    const target = await pressOn(hands, { name, purpose: 'field' }, readChord(value));
    const focused = !next && (await unlessLeft(view, () => focusedTarget(view)));
    const hasMoved = focused && (focused.world !== target.world || focused.id !== target.id);
    return hasMoved ? { notes: [`The focus is now on ${await describe(view, focused)}.`] } : undefined;
  },

  hover: async (hands, { target: name }) =>
    void (await hands.take({ name, purpose: 'any' }, (each, round) => moveOnto(hands.view, each, 'point', round))),

  async drag(hands, { target: name, value }) {
    const { view } = hands;
    const aimAt = (wish: Wish): Promise<{ target: Target; result: Point }> =>
      hands.take(wish, (each, round) => bringIntoView(view, each, 'point', round));
    const end = await aimAt({ name: value, purpose: 'any' });
    const start = await hands.take({ name, purpose: 'any' }, (each, round) => moveOnto(view, each, 'click', round));
    // Once it is dragged, its own picture may be what lies over the end.
    const ahead = await pointOf(view, end.target, 'point');
    await drag(view, start.result, async () => (isObstacle(ahead) ? (await aimAt(end.target)).result : ahead));
    return undefined;
  },

  async scroll(hands, { target: name, value }) {
    const { view } = hands;
    // The step's syntax was checked before the first step ran.
    const direction = directionOf(value) as Direction;
    const move = ({ world, id }: Target): Promise<boolean | Obstacle | undefined> =>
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
    const names = value.split(/\r?\n/).map((line) => line.trim().replace(/^"(.*)"$/, '$1'));
    const files = await filesToUpload(names.filter(Boolean), hands.view.reach.uploadFolders);
    await upload(hands, { name, purpose: 'file' }, files);
    return undefined;
  },

  async wait({ view }, { value: text = '' }) {
    const isShown = async (): Promise<boolean> =>
      (await view.search((world) => world.call('shows', text))).some(({ result }) => result);
    if (await eventually(view, MAX_TEXT_WAIT_MS, isShown)) return undefined;
    throw new NotThereYet(
      `That text did not show in ${MAX_TEXT_WAIT_MS / 1000} s. Wait again if the page is still at work.`,
    );
  },
};
