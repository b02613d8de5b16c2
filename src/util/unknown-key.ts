import { diffChars } from 'diff';
import { truncate } from './text.js';

/** A longer key is cut short, both to compare it and to show it. */
const MAX_KEY_LENGTH = 64;
/** A required key that is missing is preferred to another unless that one is this much more alike. */
const MISSING_KEY_BONUS = 0.15;

/** What to say of the first of `keys` that is not among `known`. Nothing, if all are. `place` is what has the keys. */
export function describeUnknownKey(
  keys: readonly string[],
  known: readonly string[],
  place: string,
  required: readonly unknown[] = [],
): string | undefined {
  const unknown = keys.find((key) => !known.includes(key));
  if (unknown === undefined) return undefined;
  const key = truncate(unknown, MAX_KEY_LENGTH);
  const problem = `${JSON.stringify(key)} is not a key of ${place}`;
  const score = (each: string): number =>
    similarity(key, each) + (required.includes(each) && !keys.includes(each) ? MISSING_KEY_BONUS : 0);
  const [nearest] = known.toSorted((a, b) => score(b) - score(a));
  if (nearest === undefined) return `${problem}, which takes none.`;
  return `${problem}. The nearest is "${nearest}".${known.length > 1 ? ` The keys are ${known.join(', ')}.` : ''}`;
}

/** The share of their letters that two words have in common, in the same order. */
function similarity(a: string, b: string): number {
  const common = diffChars(a, b, { ignoreCase: true }).filter(({ added, removed }) => !added && !removed);
  return common.reduce((sum, { count }) => sum + count, 0) / (a.length + b.length);
}
