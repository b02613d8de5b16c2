import type { CdpEvents, FilteredCdpEvents } from '../../../protocol/cdp-events.js';
import { ignore } from '../../../util/ignore.js';
import { webOriginOf } from '../../../util/origin.js';
import type { CdpParams } from './allowed-frames.js';
import { redactUrl } from './cdp-filter-parts.js';
import type { RequestFilterOptions } from './request-filter.js';

/** What a mock needs of a request's headers, to choose a content type and to answer across origins. */
const NEEDED_HEADER = /^(Accept|Origin|Access-Control-Request-[\w-]+)$/;
/** Other headers could set a cookie, or lead the tab to another site. */
const MOCK_HEADER = /^(content-type|cache-control|cross-origin-resource-policy|access-control-[\w-]+)$/;

/**
 * Filters the `Fetch` domain. An agent is shown the requests for documents, so that it can stop a navigation. With the
 * switch for debugging it is also shown those of allowed frames to allowed sites, and may answer these.
 */
export class PausedRequests {
  readonly #options: Omit<RequestFilterOptions, 'isAllowedWorker'>;
  readonly #mockable = new Set<string>();

  constructor(options: Omit<RequestFilterOptions, 'isAllowedWorker'>) {
    this.#options = options;
  }

  /** Whether a command of the domain may be sent. One that names a request ends its pause. */
  admit(
    method: string,
    { requestId, patterns, handleAuthRequests, responseHeaders = [], ...rest }: CdpParams,
  ): boolean {
    if (method === 'Fetch.enable') {
      const isForDocuments = patterns?.every(({ resourceType }: CdpParams) => resourceType === 'Document');
      return !handleAuthRequests && (this.#options.mayDebug || Boolean(isForDocuments));
    }
    const isMockable = this.#mockable.delete(requestId);
    if (method !== 'Fetch.fulfillRequest') return true;
    const hasOnlyMockHeaders = responseHeaders.every(({ name }: CdpParams) => MOCK_HEADER.test(name));
    return isMockable && hasOnlyMockHeaders && !rest.binaryResponseHeaders;
  }

  /** A request that the agent is not shown goes on at once, since nobody else would release it. */
  filterEvent(
    event: CdpEvents['Fetch.requestPaused'],
    sessionId: string | undefined,
    isSessionAllowed: boolean,
  ): FilteredCdpEvents['Fetch.requestPaused'] | undefined {
    const { requestId, frameId, networkId, resourceType, responseStatusCode, responseErrorReason } = event;
    const { method, url, headers } = event.request;
    const { allows, frames, mayDebug, send } = this.#options;
    const isDocument = resourceType === 'Document';
    const isMockable = mayDebug && allows(url) && (isDocument || frames.isAllowed(frameId));
    if (!isSessionAllowed || !(isDocument || isMockable)) {
      send(sessionId, 'Fetch.continueRequest', { requestId }).catch(ignore());
      return undefined;
    }
    const request = { method, url: redactUrl(url, allows) };
    const paused = { requestId, frameId, request, responseStatusCode, responseErrorReason };
    if (!isMockable) return paused;
    this.#mockable.add(requestId);
    const needed = Object.fromEntries(Object.entries(headers).filter(([name]) => NEEDED_HEADER.test(name)));
    const more = {
      networkId,
      resourceType,
      request: { ...request, headers: { ...needed, Referer: webOriginOf(headers.Referer) } },
    };
    return { ...paused, ...more };
  }
}
