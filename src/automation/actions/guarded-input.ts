// Input that the page gets only while its element is still the step's target.
import { StepFailure } from '../../core/automation.js';
import type { InputKind } from '../../core/pointer-script.js';
import type { AutomationContext } from '../context.js';
import { type ElementHandle, TargetChangedFailure } from '../locators/locator.js';
import { askUnlessNavigated } from '../polling.js';

const FIX = 'Read the page before you go on';

/** Runs `send` under the document's input guard, and fails if that had to block the input. Returns notes for the step. */
export async function sendGuardedInput(
  context: AutomationContext,
  { frame, id }: ElementHandle,
  input: InputKind,
  send: () => Promise<unknown>,
): Promise<string[]> {
  await context.call(frame, 'guardInput', id, input);
  await send();
  const blocked = await askUnlessNavigated(context, () => context.driver.callInjected(frame, 'endInputGuard'));
  if (blocked === 'start')
    throw new TargetChangedFailure(
      `At the last moment the target became another item's, or the page moved it or the focus. The page got no input. ${FIX}.`,
    );
  if (blocked === 'middle') throw changedMidwayFailure();
  return blocked
    ? ["The target's row became another item's at the key press, so it did not get the key's release."]
    : [];
}

/** The failure of a step whose target changed after the page had got part of its input. It must not be retried. */
export function changedMidwayFailure(): StepFailure {
  const cause = "The target became another item's in the middle of the step, so the rest of the input was blocked";
  return new StepFailure(`${cause}. The page may have acted on its start. ${FIX}.`);
}
