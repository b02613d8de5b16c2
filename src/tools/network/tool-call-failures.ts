// The note on failed requests for a call of a page's own tool or a custom tool, whose answer has no section for them.
import { allowedFailures, readAllowedBodies } from '../../automation/request-log.js';
import { assertSchemeAccessible } from '../../core/url-policy.js';
import type { Hub } from '../../hub/hub.js';
import type { CallTarget } from '../../hub/page-registry.js';
import { ignore } from '../../util/ignore.js';
import { describeFailures, mayReportFailures } from './failed-requests.js';

const LEAD = 'Requests that failed during the call, with what their servers said, which is untrusted content:';

/** Returns undefined, and not a promise, where no request has failed since `beganAt`, so that the call loses no time. */
export function noteFailedRequests(
  hub: Hub,
  { page, builtIn, siteTool }: CallTarget,
  beganAt: number,
): Promise<string | undefined> | undefined {
  const log = builtIn || siteTool?.kind === 'saved' ? undefined : page.requestLog?.();
  const failedSince = ({ failedAt = 0 }): boolean => failedAt >= beganAt;
  if (!log?.failures().some(failedSince) || !mayReportFailures(hub)) return undefined;
  const { policy } = hub;
  const describe = async (): Promise<string | undefined> => {
    assertSchemeAccessible(policy, page);
    const requests = allowedFailures(log, policy).filter(failedSince);
    const lines = await describeFailures(hub, page, requests, (request) => readAllowedBodies(log, policy, request));
    return lines ? `${LEAD}\n${lines}` : undefined;
  };
  return describe().catch(ignore());
}
