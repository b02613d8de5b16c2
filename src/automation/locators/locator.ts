// Resolves a step's target to one element, and waits a short while until that is actionable.

import type { ActionabilityError, Point } from '../../core/actionability.js';
import { type ElementIdentity, parseReference, StepFailure, TargetNotFoundYet } from '../../core/automation.js';
import type { DriverFrame } from '../../core/driver-frame.js';
import {
  ELEMENT_MARK,
  type LocateOptions,
  type TargetCandidate,
  type TargetPurpose,
} from '../../core/injected-script.js';
import { DriverError } from '../../core/page-driver.js';
import { MAX_TARGET_WAIT_MS, type Step } from '../../core/step.js';
import { isPointOrSelector, parsePoint, parseSelector, parseTarget } from '../../core/target.js';
import { ignore } from '../../util/ignore.js';
import { truncate } from '../../util/text.js';
import { sleep } from '../../util/waiting.js';
import type { AutomationContext } from '../context.js';
import { POLL_INTERVAL_MS } from '../polling.js';
import { elementIdOfReference, wasReferenceGiven, withReferences } from '../references.js';
import { describeActionabilityError, isActionabilityError, isTransient } from './actionability.js';
import { findByPoint } from './points.js';

/** An element that has been found: its document, and the id that the injected script gave it there. */
export interface ElementHandle {
  frame: DriverFrame;
  id: number;
  /** Where the mouse has to point, in that document's viewport, for a target that is a point. */
  point?: Point;
  /** The element's description when it was found, with element marks. */
  line?: string;
  /** What the agent is told about how the target was understood, once a step uses the element. */
  note?: string;
}

/** A locator with a search of its own, such as a CSS selector. `find` runs at each attempt, and may throw `TargetNotFoundYet`. */
export interface CustomLocator {
  find(): Promise<ElementHandle>;
  waitMs?: number;
}

/** Says which element an action is for. */
export type Locator = NamedLocator | CustomLocator | ElementHandle;

/** A step's target: a reference, a name, a point or a selector. Without one, it is the focused element. */
interface NamedLocator {
  name?: string;
  purpose: TargetPurpose;
  /** The list whose option is sought. */
  list?: ElementHandle;
  waitMs?: number;
  /** A match in one of several similar rows is refused, unless the name says which row. */
  needsRow?: boolean;
  /** Where nothing has the name, the one link or tab that has it with a count after it is taken. */
  allowsCount?: boolean;
  identifies?: LocateOptions['identifies'];
}

/** The locator for a step's `target`, or for the `value` of a drag, which names its destination. */
export function locatorOfStep(step: Step, purpose: TargetPurpose, field: 'target' | 'value' = 'target'): NamedLocator {
  return { name: step[field], purpose, needsRow: step.isSaved, allowsCount: purpose === 'any' && !step.isSaved };
}

/** The element was no longer the target when the input came, and the page got none of it. So it is safe to try again. */
export class TargetChangedFailure extends StepFailure {}

/** A `select` step's list does not show the option, or not yet. */
export class OptionNotShown extends StepFailure {}

const MAX_LISTED_CANDIDATES = 10;
/** How many notes a call may have before those on its targets are left out. A drawing takes two points a stroke. */
const MAX_TARGET_NOTES = 15;

function addTargetNote({ progress: { notes } }: AutomationContext, note: string): void {
  const text = notes.length < MAX_TARGET_NOTES ? note : 'What later targets stood for is left out.';
  if (!notes.includes(text)) notes.push(text);
}

/**
 * Finds the target and runs `attempt` on it, again and again until that returns no `ActionabilityError` or the time is
 * up. So an attempt may do nothing that can't be done twice.
 */
export async function waitUntilActionable<Result>(
  context: AutomationContext,
  locator: Locator,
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
      if (isLast || ![TargetNotFoundYet, OptionNotShown, DriverError].some((kind) => error instanceof kind))
        throw error;
    });
    if (target) {
      const result = await attempt(target, round).catch((error): ActionabilityError => {
        if (error instanceof DriverError) return { notActionable: 'gone' };
        throw error;
      });
      if (!isActionabilityError(result)) {
        if (target.note) addTargetNote(context, target.note);
        return { target, result };
      }
      if (
        isLast ||
        !(isTransient(result) || (isNamed && (result.notActionable === 'gone' || result.notActionable === 'changed')))
      )
        throw await actionabilityFailure(context, target, result, waitMs);
      // The item is in another row now, and may move again soon.
      if (result.notActionable === 'changed') continue;
    }
    // A large page gets as much time for its own work as an attempt takes.
    await sleep(Math.max(POLL_INTERVAL_MS, Math.min(performance.now() - began, giveUpAt - performance.now())));
  }
}

/** An element as a snapshot shows it, with its reference, for any place in a message. It never fails. */
export async function describeElement(context: AutomationContext, { frame, id, line }: ElementHandle): Promise<string> {
  const text = (await context.call(frame, 'describeElement', id).catch(ignore())) || line;
  return text ? withReferences(frame, text) : '[an element that has left the page]';
}

/**
 * Describes the one element that a target means now, so that a saved tool can find it again. With `onlyInRow`, it
 * gives nothing for an element that is in no row. A point or a selector is saved as it stands.
 */
export async function identifyTarget(
  context: AutomationContext,
  name: string,
  onlyInRow = false,
): Promise<ElementIdentity | undefined> {
  try {
    const locator = { name, purpose: 'field', identifies: onlyInRow ? 'in-row' : 'any' } as const;
    const isReference = parseReference(name) !== undefined;
    if (!isReference && !isPointOrSelector(name)) return (await findByName(context, name, locator)).identity;
    if (!isReference && onlyInRow) return undefined;
    const { frame, id } = await locate(context, locator);
    if (isReference) return await context.call(frame, 'identify', id);
    return { target: name, isSecret: await context.call(frame, 'isSecretField', id) };
  } catch (error) {
    if (error instanceof StepFailure || error instanceof DriverError) return undefined;
    throw error;
  }
}

/** Finds the part of a page that is to be read alone. */
export async function findPart(context: AutomationContext, name: string): Promise<ElementHandle> {
  const part = await locate(context, { name, purpose: 'part' });
  if (parseReference(name) === undefined || part.frame === context.mainFrame()) return part;
  // A document can't tell that its frame is hidden. A search reaches only the frames that are shown.
  const shown = await context.searchFrames((frame) => context.driver.callInjected(frame, 'isTextVisible', ''));
  if (shown.some(({ frame }) => frame === part.frame)) return part;
  throw new StepFailure(`${await describeElement(context, part)} is in a frame that is not shown now.`);
}

/** The step's failure for an element that did not become actionable, with a message that says why. */
export async function actionabilityFailure(
  context: AutomationContext,
  target: ElementHandle,
  error: ActionabilityError,
  waitedMs = 0,
): Promise<StepFailure> {
  // A covering element in an outer frame already has that frame's reference, which must not be escaped.
  const { detail: text = '' } = error;
  const detail =
    /^(covered|error-overlay)$/.test(error.notActionable) && !text.includes(ELEMENT_MARK)
      ? text
      : withReferences(target.frame, text);
  const message = describeActionabilityError({ ...error, detail }, await describeElement(context, target), waitedMs);
  return error.notActionable === 'changed' ? new TargetChangedFailure(message) : new StepFailure(message);
}

async function locate(context: AutomationContext, locator: Locator): Promise<ElementHandle> {
  if ('frame' in locator) return locator;
  if ('find' in locator) return locator.find();
  if (locator.name === undefined) return findFocusedElement(context);
  const point = parsePoint(locator.name);
  if (point) return findByPoint(context, point);
  const reference = parseReference(locator.name);
  return reference === undefined ? findByName(context, locator.name, locator) : findByReference(context, reference);
}

/** The focused element, however deep in frames it is. */
export async function findFocusedElement(context: AutomationContext): Promise<ElementHandle> {
  for (let frame = context.mainFrame(); ; ) {
    const { id, isFrame } = await context.call(frame, 'focusedElement');
    if (!isFrame) return { frame, id };
    const child = await context.waitForAnswer(() => context.contentFrame(frame, id));
    if (!child || !context.allowsFrame(child))
      throw new StepFailure(
        `The focus is in a frame that is empty, or that ${context.allowedBy} leaves out. Give a target.`,
      );
    frame = child;
  }
}

async function findByReference(context: AutomationContext, reference: number): Promise<ElementHandle> {
  // A tab that is lost or has left the allowed sites is reported as that, and not as a stale reference.
  context.mainFrame();
  for (const frame of context.driver.frames().filter((each) => context.canReach(each))) {
    const id = elementIdOfReference(frame, reference);
    if (id !== undefined) return { frame, id };
  }
  const cause = wasReferenceGiven(reference)
    ? 'is of a document that has gone, or of another tab. Use a reference from the latest reading of this page'
    : `was never given. Read the page for references, or put quotes round a name such as "e${reference}"`;
  throw new StepFailure(`The reference e${reference} ${cause}.`);
}

function missingRowFailure({ frame, line }: ElementHandle & TargetCandidate): StepFailure {
  const cause = `The target does not say which row it means, and matches in one of several: ${withReferences(frame, line)}`;
  const fix = 'Save the step with a reference, or with the texts of its row, as in button "Delete" in "Ana" and "Paid"';
  return new StepFailure(`${cause}. That may be another row than when the tool was saved. ${fix}.`);
}

function countNote(name: string, { frame, line }: ElementHandle & TargetCandidate): string {
  const wanted = JSON.stringify(truncate(parseTarget(name).name, 100));
  return `Nothing is named just ${wanted}, so ${withReferences(frame, line)} was taken. A saved tool needs the whole name.`;
}

/** Finds the one element for a name or a selector, in any frame that is shown. */
async function findByName(
  context: AutomationContext,
  name: string,
  { purpose, list, needsRow, allowsCount, identifies }: NamedLocator,
): Promise<ElementHandle & TargetCandidate> {
  const { in: within, place } = parseTarget(name);
  const selector = parseSelector(name);
  const options = { purpose, needsRow, identifies, allowsCount: allowsCount && !place };
  const { callInjected } = context.driver;
  const found = await context.searchFrames(async (frame) => {
    const inFrame = { ...options, list: frame === list?.frame ? list.id : undefined };
    const known = await callInjected(frame, 'locateInKeptSnapshot', name, inFrame);
    return known ?? callInjected(frame, 'locate', name, inFrame);
  });
  if (found.some(({ result }) => result.isInvalid)) {
    const fix = "Write it like css=.row > a. If it is the page's own text, put quotes round all of it";
    throw new StepFailure(`${JSON.stringify(truncate(selector ?? '', 200))} is not a valid CSS selector. ${fix}.`);
  }
  const all = found.flatMap(({ frame, result }) => result.exact.map((candidate) => ({ frame, ...candidate })));
  const best = all.reduce((lowest, { rank }) => Math.min(lowest, rank), Infinity);
  const candidates = all.filter(({ rank }) => rank === best);
  const [only] = candidates;
  if (only?.lacksRow && candidates.length === 1) throw missingRowFailure(only);
  if (only?.hasCount && candidates.length === 1) return { ...only, note: countNote(name, only) };
  if (only && candidates.length === 1) return only;
  const listOf = (lines: { frame: DriverFrame; line: string }[]): string =>
    lines
      .slice(0, MAX_LISTED_CANDIDATES)
      .map(({ frame, line }) => `\n- ${withReferences(frame, line)}`)
      .join('');
  if (only && !only.hasCount) {
    const rest =
      candidates.length > MAX_LISTED_CANDIDATES ? '\nFind the others with the query of webmcp_read_page.' : '';
    const fit = selector ? 'match that selector' : `have that name${purpose === 'part' ? ' or role' : ''}`;
    throw new StepFailure(
      `${candidates.length} elements ${fit}. Use the reference of one:${listOf(candidates)}${rest}`,
    );
  }
  if (selector) throw new TargetNotFoundYet('No element matches that selector.');
  const near = listOf(found.flatMap(({ frame, result }) => result.near.map((line) => ({ frame, line }))));
  if (purpose === 'option') throw new OptionNotShown(`No option of that name is shown.${near && ` These are:${near}`}`);
  if (purpose === 'part' && !within && !place)
    throw new TargetNotFoundYet(`The page shows no part with that name or role.${near && ` It has:${near}`}`);
  const [lack, others] =
    within === undefined && !place
      ? ['Nothing on the page has just that name or text', 'These are close']
      : ['Nothing of that name is in that place', 'These are elsewhere'];
  throw new TargetNotFoundYet(`${lack}. ${near ? `${others}:${near}` : 'Read the page.'}`);
}
