// Words what happened while steps ran, and what is still under way after them.
import { insertReferences } from '../../core/injected-script.js';
import type { PassedMessage, UnfinishedWork } from '../../core/step-effects.js';

/** How many alerts, toasts and status messages that came and went one answer quotes. */
export const MAX_PASSED_MESSAGES = 8;

const MAX_LISTED_REQUESTS = 3;
const ADVICE = 'Do not repeat a step for that: use a wait step, or read the page later.';

/** The section of an answer on messages that came and went. Empty where there were none. */
export function describePassedMessages(messages: readonly PassedMessage[]): string {
  const counts = new Map<string, number>();
  for (const { text, origin } of messages) {
    // A message has no elements, so this only escapes text that looks like a reference.
    const line = `${insertReferences(JSON.stringify(text), () => 0)}${origin ? ` (in a frame from ${origin})` : ''}`;
    counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  const lines = [...counts].map(([line, count]) => (count > 1 ? `${line} (${count} times)` : line));
  const excess = lines.length - MAX_PASSED_MESSAGES;
  // The first messages tend to have the cause of a failure, and the last its outcome.
  if (excess > 0) lines.splice(MAX_PASSED_MESSAGES >> 1, excess, `(${excess} more are left out.)`);
  return lines.length ? `Shown meanwhile, and gone again:\n${lines.join('\n')}` : '';
}

/** The notes on requests that have not ended. `unanswered` adds writes whose page has gone. */
export function describeUnfinishedWork(work: UnfinishedWork | undefined, unanswered: readonly string[]): string[] {
  const { requests = [], bodies = [], polls = [] } = work ?? {};
  const list = (labels: readonly string[], describe: (label: string) => string): string[] => [
    ...labels.slice(0, MAX_LISTED_REQUESTS).map(describe),
    ...(labels.length > MAX_LISTED_REQUESTS ? [`The same holds for ${labels.length - MAX_LISTED_REQUESTS} more.`] : []),
  ];
  const withoutResponse = [...new Set([...unanswered, ...requests])];
  return [
    ...list(withoutResponse, (label) => `The request ${label} has no answer, so its effect is not known.`),
    ...list(bodies, (label) => `The response to ${label} is still coming in.`),
    ...list(polls, (label) => `The page is still repeating the request ${label}.`),
    ...(hasOpenRequests(work) ? [ADVICE] : []),
  ];
}

/** Whether any request of the steps has not ended. */
export function hasOpenRequests(work: UnfinishedWork | undefined): boolean {
  return Boolean(work?.requests.length || work?.bodies.length || work?.polls.length);
}

/** What to say in place of "Nothing has changed" while work is under way. Nothing where none is. */
export function describeNoChangeYet(work: UnfinishedWork | undefined): string | undefined {
  if (!work) return undefined;
  const { timerMs, hasUsedSocket } = work;
  const lead = 'The page shows no change so far, but';
  if (hasOpenRequests(work)) return `${lead} it is still at work.`;
  if (timerMs !== undefined)
    return `${lead} a timer that a step set is due within ${Math.ceil(timerMs / 1000) || 1} s. ${ADVICE}`;
  return hasUsedSocket ? `${lead} a step sent a WebSocket message, whose reply may still come. ${ADVICE}` : undefined;
}
