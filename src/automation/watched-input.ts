// Input that the page gets only while its element is still the step's target.
import { StepFailure } from '../core/access.js';
import type { InputKind } from '../protocol/access.js';
import { unlessLeft } from './patience.js';
import { type Target, TargetChanged } from './targets.js';
import type { View } from './view.js';

const FIX = 'Read the page before you go on';

/** Runs `send`, and fails if the page had to be kept from getting its input. Gives notes for the step. */
export async function sendWatched(
  view: View,
  { world, id }: Target,
  input: InputKind,
  send: () => Promise<unknown>,
): Promise<string[]> {
  await view.ask(world, 'watchInput', id, input);
  await send();
  const blocked = await unlessLeft(view, () => world.call('endInputWatch'));
  if (blocked === 'start')
    throw new TargetChanged(
      `At the last moment the target became another item's, or the page moved it or the focus. The page got no input. ${FIX}.`,
    );
  if (blocked === 'middle') throw changedMidway();
  return blocked
    ? ["The target's row became another item's at the key press, so it did not get the key's release."]
    : [];
}

export function changedMidway(): StepFailure {
  const cause = "The target became another item's in the middle of the step, so the rest of the input was blocked";
  return new StepFailure(`${cause}. The page may have acted on its start. ${FIX}.`);
}
