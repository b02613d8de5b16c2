import { parseReference } from '../../core/automation.js';
import { type Step, targetFieldsOf } from '../../core/step.js';
import type { DisplayInput } from '../../hub/prepared-call.js';
import type { JsonObject } from '../../util/json.js';
import { MASK_TEXT } from '../../util/secret-mask.js';
import { stepTypesText } from '../saved/recipe/steps.js';

/**
 * Shows a call's steps to the person and to the log. Each reference gets its element's role and name from the snapshot,
 * and the log has no text that may be a password.
 */
export function displaySteps(
  input: JsonObject & { steps: readonly Step[] },
  snapshotText: string,
  publicSteps: ReadonlySet<number>,
): DisplayInput {
  // Both fields are always overwritten, so that a caller can't supply the description of an element.
  const steps = input.steps.map((step) => ({
    ...step,
    element: describeReference(step.target, snapshotText),
    destination: targetFieldsOf(step).includes('value') ? describeReference(step.value, snapshotText) : undefined,
  }));
  const logged = (step: (typeof steps)[number], index: number): object => {
    const { do: kind, target, element, value, destination, optional } = step;
    const mayBeSecret = stepTypesText({ do: kind, value }) && !publicSteps.has(index);
    // A prompt does not say whether it asks for a password.
    const answer = step.answer && MASK_TEXT;
    return { do: kind, target, element, value: mayBeSecret ? MASK_TEXT : value, destination, optional, answer };
  };
  return (to) => (to === 'log' ? { page: input.page, steps: steps.map(logged) } : { ...input, steps });
}

/** The role and the name that a snapshot gives a reference. */
function describeReference(target: string | undefined, snapshotText: string): string | undefined {
  const reference = parseReference(target ?? '');
  if (reference === undefined) return undefined;
  return new RegExp(`(?<!\\\\)\\[e${reference} ([\\w-]+(?: "(?:[^"\\\\]|\\\\.)*")?)`).exec(snapshotText)?.[1];
}
