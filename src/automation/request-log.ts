// Decides which of a tab's requests an agent may learn of.
import { MAX_FRAME_BUSY_MS } from '../core/page.js';
import type { LoggedRequest, RequestBodies, RequestLogAutomation, RequestLogDriver } from '../core/request-log.js';
import { allowsDebugging, allowsSite, type UrlPolicy } from '../core/url-policy.js';
import { webOriginOf } from '../util/origin.js';
import { withTimeout } from '../util/timeout.js';
import type { AutomationContext } from './context.js';

export function createRequestLogAutomation(context: AutomationContext): RequestLogAutomation {
  const { driver, progress } = context;
  const { requestLog } = driver;
  if (!requestLog) return {};
  const { urls } = progress.permissions;
  const callBeganAt = performance.now();
  return {
    async listRequests() {
      const list = requestLog.list();
      const requests = list.requests.filter(({ documents }) => documents.every((url) => allowsDebugging(urls, url)));
      return { ...list, requests, omitsOtherSites: list.omitsOtherSites || requests.length < list.requests.length };
    },
    failedRequests: async () => ({ requests: allowedFailures(requestLog, urls), callBeganAt }),
    requestBodies: (request) => readAllowedBodies(requestLog, urls, request),
    async requestInitiator({ initiator }) {
      const { stack = '', frame } = initiator ?? {};
      if (!stack || !frame || !context.isCurrent(frame)) return stack;
      return (await driver.withOriginalPositions?.(frame, [stack]))?.[0] ?? stack;
    },
  };
}

/** The failed requests of the web pages and files that the site rules allow. */
export function allowedFailures(log: RequestLogDriver, urls: UrlPolicy): LoggedRequest[] {
  const isAllowed = (url: string): boolean => /^(https?|file):/.test(url) && allowsSite(urls, url);
  return log.failures().filter(({ documents }) => documents.every(isAllowed));
}

/** A page can make the browser fetch, with the person's cookies, from a site that agents may not read, or from the inspector. */
export async function readAllowedBodies(
  log: RequestLogDriver,
  urls: UrlPolicy,
  request: LoggedRequest,
): Promise<RequestBodies> {
  const bodies = await withTimeout(MAX_FRAME_BUSY_MS, log.bodies(request));
  if (!bodies) return { lack: 'busy' };
  const url = request.url.replace(/^blob:/, '');
  const isAllowed = allowsSite(urls, url) && !urls.ownServers?.some((server) => server.hasOrigin(webOriginOf(url)));
  return isAllowed ? bodies : { request: bodies.request, lack: 'site' };
}
