import { PAGE_VIEW_TOOLS, type PageAccessState } from '../../../check/inspection.js';
import { type CallRecord, REFUSED_STATES } from '../../../hub/call-log.js';
import { PANES } from './use-panes.js';

const READING_TOOLS: string[] = [...PANES.map((pane) => PAGE_VIEW_TOOLS[pane]), 'webmcp_read_network'];

/**
 * A sentence on why the Page view's content from `askedAt` may be out of date, if it may be. `calls` are those of the
 * same tab.
 */
export function describeChangeSince(
  askedAt: number,
  { arrivedAt }: PageAccessState,
  calls: CallRecord[],
): string | undefined {
  if (arrivedAt > askedAt) return 'The page has navigated or reloaded since.';
  const last = calls.findLast((call) => mayHaveChangedPage(call) && endOf(call) > askedAt);
  return last && `${last.caller} has called ${last.tool} in the page since.`;
}

function mayHaveChangedPage({ tool, outcome }: CallRecord): boolean {
  return !['running', ...REFUSED_STATES].includes(outcome) && !READING_TOOLS.includes(tool);
}

function endOf({ started_at, duration_ms = 0 }: CallRecord): number {
  return Date.parse(started_at) + Math.floor(duration_ms);
}
