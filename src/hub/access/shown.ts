// A call's steps as others than its caller see it.
import { referenceIn, type Step } from '../../core/access.js';
import type { JsonObject } from '../../core/tool.js';

const HIDDEN = '(not logged)';
/** A key that prints, with which a password can be typed one step at a time. */
const CHARACTER = /^\s*(shift\s*\+\s*)?(.|key[a-z]|digit\d|numpad\d)\s*$/isu;

/** A reference means nothing to a person, and a log keeps no text that may be a password. */
export function shownSteps(
  input: JsonObject & { steps: Step[] },
  reading: string,
  publicSteps: ReadonlySet<number>,
): (to: 'person' | 'log') => JsonObject {
  // Only what will be used is shown, so that a caller can't add a description of its own.
  const steps = input.steps.map((step) => ({
    do: step.do,
    target: step.target,
    element: elementOf(step.target, reading),
    value: step.value,
    destination: step.do === 'drag' ? elementOf(step.value, reading) : undefined,
  }));
  const mayBeSecret = ({ do: kind, value = '' }: Step, index: number): boolean =>
    kind === 'fill' ? !publicSteps.has(index) : kind === 'press' && CHARACTER.test(value);
  return (to) => ({
    page: input.page,
    steps: steps.map((step, index) => (to === 'log' && mayBeSecret(step, index) ? { ...step, value: HIDDEN } : step)),
  });
}

/** The role and the name that a reading gives a reference. */
function elementOf(target: string | undefined, reading: string): string | undefined {
  const reference = referenceIn(target ?? '');
  if (reference === undefined) return undefined;
  return new RegExp(`(?<!\\\\)\\[e${reference} ([\\w-]+(?: "(?:[^"\\\\]|\\\\.)*")?)`).exec(reading)?.[1];
}
