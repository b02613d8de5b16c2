import { diffChars } from 'diff';
import { truncate } from './text.js';

/** A longer key is cut short, both to compare it and to show it. */
const MAX_KEY_LENGTH = 64;
/** Added to the similarity of a required key that is missing, since the unknown key is probably a typo of that one. */
const MISSING_KEY_BONUS = 0.15;

/**
 * An error message for the first of `keys` that is not in `known`, which suggests the most similar known key. Undefined
 * if all are known. `place` names the object that has the keys.
 */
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
