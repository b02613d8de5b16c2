// Drops files on an element, as a person does from a file manager.
import { StepFailure, type StepReport } from '../../core/automation.js';
import type { DropHandler } from '../../core/pointer-script.js';
import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import { ignore } from '../../util/ignore.js';
import { describeElement, type ElementHandle } from '../locators/locator.js';
import { askUnlessNavigated, pollUntil } from '../polling.js';
import type { ActionRunner } from './action-runner.js';
import { changedMidwayFailure } from './guarded-input.js';
import { scrollIntoViewIfNeeded } from './mouse.js';

/**
 * Drags files over the target, and drops them if one of `acceptors` accepts the drag. Gives nothing where the page got
 * no drop, and so has seen no more of the files than their types.
 */
export async function dropFiles(
  runner: ActionRunner,
  target: ElementHandle,
  files: string[],
  acceptors: readonly DropHandler[],
): Promise<StepReport | undefined> {
  const { context } = runner;
  const { driver } = context;
  const { frame, id } = target;
  const drag = context.input.dragFiles?.(files);
  if (!drag) return undefined;
  const { result: point } = await runner.whenActionable(target, (each, round) =>
    scrollIntoViewIfNeeded(context, each, 'point', round),
  );
  const subject = await describeElement(context, target);
  // The question has to be waiting in the document before the drop, at which the page may navigate.
  const dropResult = driver.callInjected(frame, 'guardFileDrop', id).catch(ignore());
  const acceptorOfMove = async (): Promise<DropHandler | undefined> => {
    await context.call(frame, 'takeDragAcceptor');
    await context.waitForAnswer(() => drag.moveTo(point));
    await context.nextAnimationFrame(frame);
    return context.call(frame, 'takeDragAcceptor');
  };
  let isDropped = false;
  try {
    // The first move may make the page show its real zone, over the target.
    await acceptorOfMove();
    const acceptor = await acceptorOfMove();
    if (!acceptor || !acceptors.includes(acceptor)) return undefined;
    await context.waitForAnswer(() => drag.drop(point));
    isDropped = true;
    await context.nextAnimationFrame(frame);
  } finally {
    if (!isDropped) drag.cancel();
    void driver.callInjected(frame, 'endFileDrop').catch(ignore());
  }
  const result = await context.waitForAnswer(() => dropResult);
  if (result === 'changed') throw changedMidwayFailure();
  if (result === 'refused') throw new StepFailure(`The files were dropped on ${subject}, which did not take them.`);
  if (result !== 'page') return {};
  // Pages also listen for drops everywhere in order to discard stray files, so only an effect shows that this took them.
  const hasChanged = async (): Promise<boolean> =>
    (await askUnlessNavigated(context, () => driver.callInjected(frame, 'hasChangedSinceDrop'))) ?? true;
  const lead = `The files were dropped on ${subject}, and went to a listener for the whole page`;
  if (await pollUntil(context, MAX_TARGET_WAIT_MS, hasChanged))
    return { notes: [`${lead}. Check below that they have arrived.`] };
  throw new StepFailure(`${lead}. Nothing has changed since, so it has probably discarded them.`);
}
