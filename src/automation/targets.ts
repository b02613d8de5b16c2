// From a step's target to one element, and the short wait until that can be used.
import { type Identity, NotThereYet, referenceIn, type Step, StepFailure } from '../core/access.js';
import { MAX_TARGET_WAIT_MS } from '../core/step.js';
import { readTarget } from '../core/target.js';
import { CdpError } from '../drivers/cdp/connection.js';
import { type Candidate, ELEMENT_MARK, type Obstacle, type Purpose } from '../protocol/access.js';
import { sleep } from '../util/waiting.js';
import { isObstacle, mayPass, wordsFor } from './obstacles.js';
import { LOOK_MS } from './patience.js';
import type { View } from './view.js';
import { World, wasEverGiven } from './world.js';

export interface Target {
  world: World;
  id: number;
}

/** A target that has its own way to be found. That is taken anew at each look, and may throw `NotThereYet`. */
export interface Search {
  find(): Promise<Target>;
  waitMs?: number;
}

/** What a step names. Without a name, it is what has the focus. */
export type Wish = Locator | Search | Target;

interface Locator {
  name?: string;
  purpose: Purpose;
  list?: Target;
  waitMs?: number;
  /** A match in one of several like rows is refused, unless the name says which row. */
  needsRow?: boolean;
}

export function locatorOf(step: Step, purpose: Purpose, field: 'target' | 'value' = 'target'): Locator {
  return { name: step[field], purpose, needsRow: step.isSaved };
}

/** The element was no longer the target when the input came, and the page got none of it. So it is safe to try again. */
export class TargetChanged extends StepFailure {}

/** A list that a step may have opened shows no such option, so far. */
export class NoOption extends StepFailure {}

const MOST_LINES = 10;

/**
 * Finds the target, and tries `attempt` until no obstacle is left or the time is up. So an attempt may do nothing that
 * can't be done twice.
 */
export async function whenReady<Result>(
  view: View,
  wish: Wish,
  attempt: (target: Target, round: number) => Promise<Result | Obstacle>,
): Promise<{ target: Target; result: Result }> {
  const waitMs = ('waitMs' in wish ? wish.waitMs : undefined) ?? MAX_TARGET_WAIT_MS;
  const giveUpAt = performance.now() + waitMs;
  const isNamed = 'find' in wish || ('name' in wish && wish.name !== undefined && referenceIn(wish.name) === undefined);
  for (let round = 0; ; round++) {
    const began = performance.now();
    const isLast = began >= giveUpAt;
    const target = await locate(view, wish).catch((error) => {
      if (isLast || ![NotThereYet, NoOption, CdpError].some((kind) => error instanceof kind)) throw error;
    });
    if (target) {
      const result = await attempt(target, round).catch((error): Obstacle => {
        if (error instanceof CdpError) return { obstacle: 'gone' };
        throw error;
      });
      if (!isObstacle(result)) return { target, result };
      if (isLast || !(mayPass(result) || (isNamed && (result.obstacle === 'gone' || result.obstacle === 'changed'))))
        throw await failureOf(view, target, result, waitMs);
      // The item is in another row now, and may move again soon.
      if (result.obstacle === 'changed') continue;
    }
    // A large page gets as much time for itself as a look takes.
    await sleep(Math.max(LOOK_MS, Math.min(performance.now() - began, giveUpAt - performance.now())));
  }
}

export function describe(view: View, { world, id }: Target): Promise<string> {
  return view.ask(world, 'describe', id).then(
    (text) => world.withReferences(text) || 'The element',
    () => 'The element',
  );
}

/** With `onlyInRow`, nothing for an element that is in no row, which spares two searches of the page. */
export async function identify(view: View, name: string, onlyInRow = false): Promise<Identity | undefined> {
  try {
    const { world, id } = await locate(view, { name, purpose: 'field' });
    if (onlyInRow && !(await view.ask(world, 'isInRow', id))) return undefined;
    return await view.ask(world, 'identify', id);
  } catch (error) {
    if (error instanceof StepFailure || error instanceof CdpError) return undefined;
    throw error;
  }
}

export async function failureOf(view: View, target: Target, obstacle: Obstacle, waitedMs = 0): Promise<StepFailure> {
  // A cover in an outer frame comes with that frame's references.
  const { detail: text = '' } = obstacle;
  const detail =
    obstacle.obstacle === 'covered' && !text.includes(ELEMENT_MARK) ? text : target.world.withReferences(text);
  const message = wordsFor({ ...obstacle, detail }, await describe(view, target), waitedMs);
  return obstacle.obstacle === 'changed' ? new TargetChanged(message) : new StepFailure(message);
}

async function locate(view: View, wish: Wish): Promise<Target> {
  if ('world' in wish) return wish;
  if ('find' in wish) return wish.find();
  if (wish.name === undefined) return focusedTarget(view);
  const reference = referenceIn(wish.name);
  return reference === undefined ? byName(view, wish.name, wish) : byReference(view, reference);
}

export async function focusedTarget(view: View): Promise<Target> {
  for (let world = await view.top(); ; ) {
    const { id, isFrame } = await view.ask(world, 'focused');
    if (!isFrame) return { world, id };
    const frame = await view.answerTo(() => view.frameIn(world, id));
    if (!frame || !view.allows(frame))
      throw new StepFailure(
        `The focus is in a frame that is empty, or that ${view.allowedBy} leaves out. Give a target.`,
      );
    world = await view.answerTo(() => World.of(frame));
  }
}

async function byReference(view: View, reference: number): Promise<Target> {
  view.topFrame();
  for (const frame of view.tab.frames.all().filter((each) => view.reaches(each))) {
    const world = World.known(frame);
    const id = world?.elementOf(reference);
    if (world && id !== undefined) return { world, id };
  }
  const cause = wasEverGiven(reference)
    ? 'is of a document that has gone, or of another tab. Use a reference from the latest reading of this page'
    : `was never given. Read the page for references, or put quotes round a name such as "e${reference}"`;
  throw new StepFailure(`The reference e${reference} ${cause}.`);
}

function rowIsMissing({ world, line }: Target & Candidate): StepFailure {
  const cause = `The target does not say which row it means, and matches in one of several: ${world.withReferences(line)}`;
  const fix = 'Save the step with a reference, or with the texts of its row, as in button "Delete" in "Ana" and "Paid"';
  return new StepFailure(`${cause}. That may be another row than when the tool was saved. ${fix}.`);
}

async function byName(view: View, name: string, { purpose, list, needsRow }: Locator): Promise<Target> {
  const found = await view.search((world) =>
    world.call('find', name, purpose, world === list?.world ? list.id : undefined, needsRow),
  );
  const all = found.flatMap(({ world, result }) => result.exact.map((candidate) => ({ world, ...candidate })));
  const best = all.reduce((lowest, { rank }) => Math.min(lowest, rank), Infinity);
  const candidates = all.filter(({ rank }) => rank === best);
  const [only] = candidates;
  if (only?.lacksRow && candidates.length === 1) throw rowIsMissing(only);
  if (only && candidates.length === 1) return only;
  const listOf = (lines: { world: World; line: string }[]): string =>
    lines
      .slice(0, MOST_LINES)
      .map(({ world, line }) => `\n- ${world.withReferences(line)}`)
      .join('');
  if (only) {
    const rest = candidates.length > MOST_LINES ? '\nFind the others with the query of webmcp_read_page.' : '';
    throw new StepFailure(
      `${candidates.length} elements have that name. Use the reference of one:${listOf(candidates)}${rest}`,
    );
  }
  const near = listOf(found.flatMap(({ world, result }) => result.near.map((line) => ({ world, line }))));
  if (purpose === 'option') throw new NoOption(`No option of that name is shown.${near && ` These are:${near}`}`);
  const { in: within, place } = readTarget(name);
  const [lack, others] =
    within === undefined && !place
      ? ['Nothing on the page has just that name or text', 'These contain it']
      : ['Nothing of that name is in that place', 'These are elsewhere'];
  throw new NotThereYet(`${lack}. ${near ? `${others}:${near}` : 'Read the page.'}`);
}
