import type { ActivitySignals } from '../../core/activity.js';

/**
 * Marks the document as not ready while it is being parsed, and names the script that blocks the parser. For a peer
 * without a debugger, which can't see the pending requests.
 */
export function withParserSignals(signals: ActivitySignals): ActivitySignals {
  if (document.readyState !== 'loading') return signals;
  // A blocked parser stops right after the script that it is waiting for.
  const last = [...document.scripts].findLast(({ async, defer }) => !async && !defer)?.src;
  return { ...signals, isHeld: true, awaits: last && !performance.getEntriesByName(last).length ? last : undefined };
}
