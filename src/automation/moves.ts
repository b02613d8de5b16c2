// Each kind of step.
import { NotThereYet, referenceIn, type Step } from '../core/access.js';
import { readChord } from '../core/keys.js';
import { type Direction, directionOf, MAX_TARGET_WAIT_MS } from '../core/step.js';
import type { Obstacle, Point } from '../protocol/access.js';
import { fill, pressOn, select, toggle } from './entering.js';
import type { Move } from './hands.js';
import { isObstacle } from './obstacles.js';
import { eventually, unlessLeft } from './patience.js';
import { bringIntoView, drag, moveOnto, pointOf } from './pointer.js';
import { describe, failureOf, focusedTarget, locatorOf, type Target, TargetChanged, type Wish } from './targets.js';
import { filesToUpload, upload } from './uploads.js';

/** In ms for a `wait` step. */
export const MAX_TEXT_WAIT_MS = 15_000;

const MOVES: Record<Step['do'], Move> = {
  click: async (hands, step) => void (await hands.click(locatorOf(step, 'any'))),

  fill: (hands, step, next) =>
    fill(hands, locatorOf(step, 'field'), step.value ?? '', {
      awaitsSuggestions: !next || (next.do === 'press' && !/^(enter|tab)$/i.test(next.value ?? '')),
      isStored: step.typesStoredText,
    }),

  select,
  check: toggle,
  uncheck: toggle,

  async press(hands, step, next) {
    const { view } = hands;
    const chord = readChord(step.value ?? '');
    const { target, notes } = await pressOn(hands, locatorOf(step, 'field'), chord, step.typesStoredText);
    const focusElsewhere = async (): Promise<Target | undefined> => {
      const focused = await focusedTarget(view);
      return focused.world === target.world && (await target.world.call('hasFocus', target.id)) ? undefined : focused;
    };
    const focused = !next && (await unlessLeft(view, focusElsewhere));
    return { notes: focused ? [...notes, `The focus is now on ${await describe(view, focused)}.`] : notes };
  },

  hover: async (hands, step) =>
    void (await hands.take(locatorOf(step, 'any'), (each, round) => moveOnto(hands.view, each, 'point', round))),

  async drag(hands, step) {
    const { view } = hands;
    const aimAt = (wish: Wish): Promise<{ target: Target; result: Point }> =>
      hands.take(wish, (each, round) => bringIntoView(view, each, 'point', round));
    const { target: destination } = await aimAt(locatorOf(step, 'any', 'value'));
    const { target: source, result: start } = await hands.take(locatorOf(step, 'any'), (each, round) =>
      moveOnto(view, each, 'click', round),
    );
    // Once it is dragged, its own picture may be what lies over the end.
    const ahead = await pointOf(view, destination, 'point');
    if (isObstacle(ahead) && ahead.obstacle === 'changed') throw await failureOf(view, destination, ahead);
    const findEnd = async (): Promise<Point> => (isObstacle(ahead) ? (await aimAt(destination)).result : ahead);
    await drag(view, { source, start, destination }, findEnd);
    return undefined;
  },

  async scroll(hands, step) {
    const { view } = hands;
    const { target: name, value } = step;
    // The step's syntax was checked before the first step ran.
    const direction = directionOf(value) as Direction;
    const move = ({ world, id }: Target): Promise<boolean | Obstacle | undefined> =>
      value?.trim() ? view.ask(world, 'scroll', id, direction) : view.ask(world, 'reveal', id, 0);
    const hasMoved =
      name === undefined
        ? await view.ask(await view.top(), 'scroll', undefined, direction)
        : (await hands.take(locatorOf(step, 'any'), move)).result;
    // What watches for things to come into view is told after the next frame.
    await view.nextFrame();
    return hasMoved === false
      ? { notes: [`Nothing scrolled: there is no more to go ${direction.replace(/top|bottom/, 'to the $&')}.`] }
      : undefined;
  },

  async upload(hands, step) {
    const names = (step.value ?? '').split(/\r?\n/).map((line) => line.trim().replace(/^"(.*)"$/, '$1'));
    const files = await filesToUpload(names.filter(Boolean), hands.view.progress.permissions.uploadFolders);
    await upload(hands, locatorOf(step, 'file'), files);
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

export const MOVE_OF = Object.fromEntries(
  Object.entries(MOVES).map(([kind, move]) => [kind, withRetry(move)]),
) as typeof MOVES;

/** A step whose input was blocked whole has done nothing, so a name is looked up again. A reference has no other element. */
function withRetry(move: Move): Move {
  return async (hands, step, next) => {
    const isNamed = step.target !== undefined && referenceIn(step.target) === undefined;
    for (const giveUpAt = performance.now() + MAX_TARGET_WAIT_MS; ; ) {
      try {
        return await move(hands, step, next);
      } catch (error) {
        if (!(error instanceof TargetChanged) || !isNamed || performance.now() >= giveUpAt) throw error;
      }
    }
  };
}
