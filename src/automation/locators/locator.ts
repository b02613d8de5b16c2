// From a step's target to one element, and the short wait until that can be used.
import {
  type ElementIdentity,
  parseReference,
  type Step,
  StepFailure,
  TargetNotFoundYet,
} from '../../core/automation.js';
import {
  type ActionabilityError,
  ELEMENT_MARK,
  type TargetCandidate,
  type TargetPurpose,
} from '../../core/injected-script.js';
import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import { parseTarget } from '../../core/target.js';
import { CdpError } from '../../drivers/cdp/connection.js';
import { IsolatedWorld, wasEverGiven } from '../../drivers/cdp/page-driver/isolated-world.js';
import { sleep } from '../../util/waiting.js';
import type { AutomationContext } from '../context.js';
import { POLL_INTERVAL_MS } from '../polling.js';
import { describeActionabilityError, isActionabilityError, isTransient } from './actionability.js';

export interface ElementHandle {
  world: IsolatedWorld;
  id: number;
}

/** A target that has its own way to be found. That is taken anew at each look, and may throw `TargetNotFoundYet`. */
export interface CustomLocator {
  find(): Promise<ElementHandle>;
  waitMs?: number;
}

/** What a step names. Without a name, it is what has the focus. */
export type Wish = NamedLocator | CustomLocator | ElementHandle;

interface NamedLocator {
  name?: string;
  purpose: TargetPurpose;
  list?: ElementHandle;
  waitMs?: number;
  /** A match in one of several like rows is refused, unless the name says which row. */
  needsRow?: boolean;
}

export function locatorOfStep(step: Step, purpose: TargetPurpose, field: 'target' | 'value' = 'target'): NamedLocator {
  return { name: step[field], purpose, needsRow: step.isSaved };
}

/** The element was no longer the target when the input came, and the page got none of it. So it is safe to try again. */
export class TargetChangedFailure extends StepFailure {}

/** A list that a step may have opened shows no such option, so far. */
export class OptionNotShown extends StepFailure {}

const MAX_LISTED_CANDIDATES = 10;

/**
 * Finds the target, and tries `attempt` until no obstacle is left or the time is up. So an attempt may do nothing that
 * can't be done twice.
 */
export async function waitUntilActionable<Result>(
  context: AutomationContext,
  locator: Wish,
  attempt: (target: ElementHandle, round: number) => Promise<Result | ActionabilityError>,
): Promise<{ target: ElementHandle; result: Result }> {
  const waitMs = ('waitMs' in locator ? locator.waitMs : undefined) ?? MAX_TARGET_WAIT_MS;
  const giveUpAt = performance.now() + waitMs;
  const isNamed =
    'find' in locator ||
    ('name' in locator && locator.name !== undefined && parseReference(locator.name) === undefined);
  for (let round = 0; ; round++) {
    const began = performance.now();
    const isLast = began >= giveUpAt;
    const target = await locate(context, locator).catch((error) => {
      if (isLast || ![TargetNotFoundYet, OptionNotShown, CdpError].some((kind) => error instanceof kind)) throw error;
    });
    if (target) {
      const result = await attempt(target, round).catch((error): ActionabilityError => {
        if (error instanceof CdpError) return { obstacle: 'gone' };
        throw error;
      });
      if (!isActionabilityError(result)) return { target, result };
      if (
        isLast ||
        !(isTransient(result) || (isNamed && (result.obstacle === 'gone' || result.obstacle === 'changed')))
      )
        throw await actionabilityFailure(context, target, result, waitMs);
      // The item is in another row now, and may move again soon.
      if (result.obstacle === 'changed') continue;
    }
    // A large page gets as much time for itself as a look takes.
    await sleep(Math.max(POLL_INTERVAL_MS, Math.min(performance.now() - began, giveUpAt - performance.now())));
  }
}

export function describeElement(context: AutomationContext, { world, id }: ElementHandle): Promise<string> {
  return context.call(world, 'describeElement', id).then(
    (text) => world.withReferences(text) || 'The element',
    () => 'The element',
  );
}

/** With `onlyInRow`, nothing for an element that is in no row, which spares two searches of the page. */
export async function identifyTarget(
  context: AutomationContext,
  name: string,
  onlyInRow = false,
): Promise<ElementIdentity | undefined> {
  try {
    const { world, id } = await locate(context, { name, purpose: 'field' });
    if (onlyInRow && !(await context.call(world, 'isInRow', id))) return undefined;
    return await context.call(world, 'identify', id);
  } catch (error) {
    if (error instanceof StepFailure || error instanceof CdpError) return undefined;
    throw error;
  }
}

export async function actionabilityFailure(
  context: AutomationContext,
  target: ElementHandle,
  obstacle: ActionabilityError,
  waitedMs = 0,
): Promise<StepFailure> {
  // A cover in an outer frame comes with that frame's references.
  const { detail: text = '' } = obstacle;
  const detail =
    obstacle.obstacle === 'covered' && !text.includes(ELEMENT_MARK) ? text : target.world.withReferences(text);
  const message = describeActionabilityError({ ...obstacle, detail }, await describeElement(context, target), waitedMs);
  return obstacle.obstacle === 'changed' ? new TargetChangedFailure(message) : new StepFailure(message);
}

async function locate(context: AutomationContext, locator: Wish): Promise<ElementHandle> {
  if ('world' in locator) return locator;
  if ('find' in locator) return locator.find();
  if (locator.name === undefined) return findFocusedElement(context);
  const reference = parseReference(locator.name);
  return reference === undefined ? findByName(context, locator.name, locator) : findByReference(context, reference);
}

export async function findFocusedElement(context: AutomationContext): Promise<ElementHandle> {
  for (let world = await context.top(); ; ) {
    const { id, isFrame } = await context.call(world, 'focusedElement');
    if (!isFrame) return { world, id };
    const frame = await context.waitForAnswer(() => context.frameIn(world, id));
    if (!frame || !context.allowsFrame(frame))
      throw new StepFailure(
        `The focus is in a frame that is empty, or that ${context.allowedBy} leaves out. Give a target.`,
      );
    world = await context.waitForAnswer(() => IsolatedWorld.of(frame));
  }
}

async function findByReference(context: AutomationContext, reference: number): Promise<ElementHandle> {
  context.mainFrame();
  for (const frame of context.tab.frames.all().filter((each) => context.canReach(each))) {
    const world = IsolatedWorld.known(frame);
    const id = world?.elementOf(reference);
    if (world && id !== undefined) return { world, id };
  }
  const cause = wasEverGiven(reference)
    ? 'is of a document that has gone, or of another tab. Use a reference from the latest reading of this page'
    : `was never given. Read the page for references, or put quotes round a name such as "e${reference}"`;
  throw new StepFailure(`The reference e${reference} ${cause}.`);
}

function missingRowFailure({ world, line }: ElementHandle & TargetCandidate): StepFailure {
  const cause = `The target does not say which row it means, and matches in one of several: ${world.withReferences(line)}`;
  const fix = 'Save the step with a reference, or with the texts of its row, as in button "Delete" in "Ana" and "Paid"';
  return new StepFailure(`${cause}. That may be another row than when the tool was saved. ${fix}.`);
}

async function findByName(
  context: AutomationContext,
  name: string,
  { purpose, list, needsRow }: NamedLocator,
): Promise<ElementHandle> {
  const found = await context.searchFrames((world) =>
    world.call('locate', name, purpose, world === list?.world ? list.id : undefined, needsRow),
  );
  const all = found.flatMap(({ world, result }) => result.exact.map((candidate) => ({ world, ...candidate })));
  const best = all.reduce((lowest, { rank }) => Math.min(lowest, rank), Infinity);
  const candidates = all.filter(({ rank }) => rank === best);
  const [only] = candidates;
  if (only?.lacksRow && candidates.length === 1) throw missingRowFailure(only);
  if (only && candidates.length === 1) return only;
  const listOf = (lines: { world: IsolatedWorld; line: string }[]): string =>
    lines
      .slice(0, MAX_LISTED_CANDIDATES)
      .map(({ world, line }) => `\n- ${world.withReferences(line)}`)
      .join('');
  if (only) {
    const rest =
      candidates.length > MAX_LISTED_CANDIDATES ? '\nFind the others with the query of webmcp_read_page.' : '';
    throw new StepFailure(
      `${candidates.length} elements have that name. Use the reference of one:${listOf(candidates)}${rest}`,
    );
  }
  const near = listOf(found.flatMap(({ world, result }) => result.near.map((line) => ({ world, line }))));
  if (purpose === 'option') throw new OptionNotShown(`No option of that name is shown.${near && ` These are:${near}`}`);
  const { in: within, place } = parseTarget(name);
  const [lack, others] =
    within === undefined && !place
      ? ['Nothing on the page has just that name or text', 'These contain it']
      : ['Nothing of that name is in that place', 'These are elsewhere'];
  throw new TargetNotFoundYet(`${lack}. ${near ? `${others}:${near}` : 'Read the page.'}`);
}
