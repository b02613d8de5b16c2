// The sentences that say which steps ran. A step that is absent was skipped, and keeps its number.
import type { Step } from '../../core/step.js';
import { truncate } from '../../util/text.js';

/** A list of steps with a gap for each that is skipped, so that the others keep their numbers in messages. */
export type SparseSteps = readonly ((Step & { isPassedOver?: boolean }) | undefined)[];

/** The first line of an answer whose steps have all succeeded or been passed over. */
export function describeStepsDone(steps: SparseSteps): string {
  if (steps.some((step) => step?.isPassedOver)) return stepSummary(steps, steps.length, steps.length);
  const count = steps.filter(Boolean).length;
  return count > 1 ? `All ${count} steps are done.` : 'Done.';
}

/** Names a step in a message, as in `2 of 3 (click "Send")`. Its value is left out, because that may be a password. */
export function stepLabel(steps: SparseSteps, index: number): string {
  const { do: kind, target } = steps[index] as Step;
  return `${index + 1} of ${steps.length} (${kind}${target ? ` ${JSON.stringify(truncate(target, 100))}` : ''})`;
}

/** Says that the steps before `ranUntil` ran, and that those from `notRunFrom` on did not. */
export function stepSummary(steps: SparseSteps, ranUntil: number, notRunFrom: number): string {
  const numbers = steps.flatMap((step, index) => (step ? index + 1 : []));
  const passed = numbers.filter((number) => steps[number - 1]?.isPassedOver);
  const ran = numbers.filter((number) => number <= ranUntil && !passed.includes(number));
  const notRun = numbers.filter((number) => number > notRunFrom);
  return [
    ran.length && `${formatStepNumbers(ran)} ran.`,
    passed.length &&
      `${formatStepNumbers(passed)} ${passed.length > 1 ? 'were' : 'was'} passed over: optional, and the target is absent.`,
    notRun.length && `${formatStepNumbers(notRun)} did not run.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** As in "Steps 1 to 4, 6". */
function formatStepNumbers(numbers: readonly number[]): string {
  const starts = numbers.filter((number) => !numbers.includes(number - 1));
  const ends = numbers.filter((number) => !numbers.includes(number + 1));
  const ranges = starts.map((start, index) => (start === ends[index] ? start : `${start} to ${ends[index]}`));
  return `Step${numbers.length > 1 ? 's' : ''} ${ranges.join(', ')}`;
}
