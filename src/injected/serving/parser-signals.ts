import type { ActivitySignals } from '../../core/activity.js';

/** For a far end that sees no requests, and so can't know of the scripts that are still to come. */
export function withParserSignals(signs: ActivitySignals): ActivitySignals {
  if (document.readyState !== 'loading') return signs;
  // The parser stops right after the script that it waits for.
  const last = [...document.scripts].findLast(({ async, defer }) => !async && !defer)?.src;
  return { ...signs, isHeld: true, awaits: last && !performance.getEntriesByName(last).length ? last : undefined };
}
