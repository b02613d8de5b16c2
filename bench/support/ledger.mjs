/** Checks calls against what the pages say that they ran. */
export function audit(calls, runs) {
  const runsOf = new Map();
  for (const { id, tab } of runs) runsOf.set(id, [...(runsOf.get(id) ?? []), tab]);
  const count = (isFault) => calls.filter((call) => isFault(call, runsOf.get(call.id) ?? [])).length;
  return {
    // A call may go unanswered only where it is `excused`, and then has to say so.
    lost: count(({ answer, excused }, tabs) => (answer ? !tabs.length : !excused)),
    crossed: count(
      ({ id, tab, answer }, tabs) =>
        tabs.some((each) => each !== tab) || (answer && (answer.id !== id || answer.tab !== tab)),
    ),
    repeated: count((_, tabs) => tabs.length > 1),
  };
}

export function assertClean({ lost, crossed, repeated }) {
  console.log(`lost ${lost}, crossed ${crossed}, repeated ${repeated}`);
  if (lost || crossed || repeated) throw new Error('Calls were lost, crossed or repeated.');
}
