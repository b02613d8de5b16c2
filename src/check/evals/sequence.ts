import { type Expectation, type ExpectedCall, requiredCalls } from './format.js';

/**
 * Where a model's calls stop matching an eval case: the first call that no allowed order explains, and what was
 * expected there.
 */
export interface SequenceMismatch {
  /** The index of that call. It is past the last one if calls are missing. */
  index: number;
  candidates: ExpectedCall[];
}

/**
 * Matches `count` calls against the expected ones, in any order that the groups allow, and returns undefined if they
 * match. A group's calls stay together. `fits` says whether the call at an index matches an expected call.
 */
export function findSequenceMismatch(
  expectations: Expectation[],
  count: number,
  fits: (expected: ExpectedCall, index: number) => boolean,
): SequenceMismatch | undefined {
  let furthest = { index: 0, candidates: new Set<ExpectedCall>() };

  /** Each index at which the expectation can end, when it begins at `start`. */
  function* ends(expectation: Expectation, start: number): Generator<number> {
    if ('ordered' in expectation) yield* endsInOrder(expectation.ordered, start);
    else if ('unordered' in expectation) yield* endsInAnyOrder(expectation.unordered, start);
    else {
      if (start === furthest.index) furthest.candidates.add(expectation);
      if (start < count && fits(expectation, start)) {
        if (start === furthest.index) furthest = { index: start + 1, candidates: new Set() };
        yield start + 1;
      }
      if (expectation.optional) yield start;
    }
  }

  function endsInOrder(members: Expectation[], start: number): Generator<number> {
    return walk({ left: 0, index: start }, function* ({ left: next, index }) {
      const member = members[next];
      if (!member) yield index;
      else for (const end of ends(member, index)) yield { left: next + 1, index: end };
    });
  }

  function endsInAnyOrder(members: Expectation[], start: number): Generator<number> {
    // Identical members are counted instead of being told apart: twenty of them have too many permutations.
    const kinds = new Map<string, Expectation[]>();
    for (const member of members)
      kinds.set(JSON.stringify(member), [...(kinds.get(JSON.stringify(member)) ?? []), member]);
    const firsts = [...kinds.values()].map(([first]) => first as Expectation);
    const isRequired = firsts.map((member) => requiredCalls([member]).length > 0);
    return walk({ left: [...kinds.values()].map(({ length }) => length), index: start }, function* ({ left, index }) {
      for (const [kind, member] of firsts.entries())
        for (const end of left[kind] ? ends(member, index) : [])
          if (end > index) yield { left: left.with(kind, (left[kind] as number) - 1), index: end };
      if (left.every((number, kind) => !number || !isRequired[kind])) yield index;
    });
  }

  for (const end of endsInOrder(expectations, 0)) if (end === count) return undefined;
  return { index: furthest.index, candidates: [...furthest.candidates] };
}

interface State<Left> {
  left: Left;
  index: number;
}

/**
 * A depth-first search that visits each state once. `step` yields the next states, and an index where the group can
 * end.
 */
function* walk<Left>(
  first: State<Left>,
  step: (state: State<Left>) => Iterator<State<Left> | number>,
): Generator<number> {
  const seen = new Set<string>();
  const stack = [step(first)];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const { done, value } = top.next();
    if (done) stack.pop();
    else if (seen.size === seen.add(JSON.stringify(value)).size) continue;
    else if (typeof value === 'number') yield value;
    else stack.push(step(value));
  }
}
