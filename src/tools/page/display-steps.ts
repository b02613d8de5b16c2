// A call's steps as others than its caller see it.

import { parseReference, type Step } from '../../core/automation.js';
import type { DisplayInput } from '../../hub/prepared-call.js';
import type { JsonObject } from '../../util/json.js';
import { MASK_TEXT } from '../../util/secret-mask.js';
import { stepTypesText } from '../saved/recipe/steps.js';

/** A reference means nothing to a person, and a log keeps no text that may be a password. */
export function displaySteps(
  input: JsonObject & { steps: readonly Step[] },
  snapshotText: string,
  publicSteps: ReadonlySet<number>,
): DisplayInput {
  // A caller's own words never stand where the description of an element does.
  const steps = input.steps.map((step) => ({
    ...step,
    element: describeReference(step.target, snapshotText),
    destination: step.do === 'drag' ? describeReference(step.value, snapshotText) : undefined,
  }));
  const logged = ({ do: kind, target, element, value, destination }: (typeof steps)[number], index: number): object => {
    const mayBeSecret = stepTypesText({ do: kind, value }) && !publicSteps.has(index);
    return { do: kind, target, element, value: mayBeSecret ? MASK_TEXT : value, destination };
  };
  return (to) => (to === 'log' ? { page: input.page, steps: steps.map(logged) } : { ...input, steps });
}

/** The role and the name that a reading gives a reference. */
function describeReference(target: string | undefined, snapshotText: string): string | undefined {
  const reference = parseReference(target ?? '');
  if (reference === undefined) return undefined;
  return new RegExp(`(?<!\\\\)\\[e${reference} ([\\w-]+(?: "(?:[^"\\\\]|\\\\.)*")?)`).exec(snapshotText)?.[1];
}
