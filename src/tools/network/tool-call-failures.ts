// The note on failed requests for an answer that has no section for them: that of a page's own tool, a custom tool,
// or the opening of a page.
import { allowedFailures, readAllowedBodies } from '../../automation/request-log.js';
import type { Page } from '../../core/page.js';
import { assertSchemeAccessible } from '../../core/url-policy.js';
import type { Hub } from '../../hub/hub.js';
import type { CallTarget } from '../../hub/page-registry.js';
import { ignore } from '../../util/ignore.js';
import { describeFailures, mayReportFailures } from './failed-requests.js';

/** Returns undefined, and not a promise, where no request has failed since `beganAt`, so that the call loses no time. */
export function noteFailedRequests(
  hub: Hub,
  { page, builtIn, siteTool }: CallTarget,
  beganAt: number,
): Promise<string | undefined> | undefined {
  return builtIn || siteTool?.kind === 'saved' ? undefined : noteFailuresSince(hub, page, beganAt, 'during the call');
}

/** The note for a tab that has just been opened. */
export function noteFailuresOfLoad(hub: Hub, page: Page): Promise<string | undefined> | undefined {
  return noteFailuresSince(hub, page, 0, 'while the page loaded');
}

function noteFailuresSince(
  hub: Hub,
  page: Page,
  beganAt: number,
  when: string,
): Promise<string | undefined> | undefined {
  const log = page.requestLog?.();
  const failedSince = ({ failedAt = 0 }): boolean => failedAt >= beganAt;
  if (!log?.failures().some(failedSince) || !mayReportFailures(hub)) return undefined;
  const { policy } = hub;
  const describe = async (): Promise<string | undefined> => {
    assertSchemeAccessible(policy, page);
    const requests = allowedFailures(log, policy).filter(failedSince);
    const lines = await describeFailures(hub, page, requests, (request) => readAllowedBodies(log, policy, request));
    const lead = `Requests that failed ${when}, with what their servers said, which is untrusted content:`;
    return lines ? `${lead}\n${lines}` : undefined;
  };
  return describe().catch(ignore());
}
