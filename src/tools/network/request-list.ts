// Words a tab's requests, a line each.
import type { LoggedRequest, RequestBodies, RequestList } from '../../core/request-log.js';
import { MAX_SNAPSHOT_PART_SIZE } from '../../core/snapshot.js';
import type { Hub } from '../../hub/hub.js';
import { jsonByteSize, splitWords, truncate } from '../../util/text.js';
import {
  addressOf,
  describeReason,
  describeSentBody,
  describeTransfer,
  hasReason,
  maskFor,
  summarizeRequest,
} from './request-lines.js';

/** How many requests one answer lists. */
export const MAX_LISTED_REQUESTS = 50;

/** Only the latest failures get their reasons, since each may cost a round trip. */
const MAX_REASONS = 10;

export interface ListOptions {
  pageUrl: string;
  query: string;
  /** How many of the latest lines to pass over. */
  offset: number;
  readBodies(request: LoggedRequest): Promise<RequestBodies>;
}

/** The latest requests that match, oldest first, after sentences on all that is not listed. */
export async function formatRequestList(hub: Hub, list: RequestList, options: ListOptions): Promise<string> {
  const { pageUrl, query, offset, readBodies } = options;
  const matching = list.requests.filter(query ? (request) => matches(hub, request, query) : isWorthListing);
  const latest = matching.slice(0, Math.max(0, matching.length - offset)).slice(-MAX_LISTED_REQUESTS);
  const withReasons = new Set(latest.filter(hasReason).slice(-MAX_REASONS));
  const lines = await Promise.all(
    latest.map(async (request) => {
      const bodies = withReasons.has(request) ? await readBodies(request) : undefined;
      const mask = maskFor(hub, request, bodies);
      const reason = bodies ? describeReason(request, bodies, mask) : '';
      const transfer = [describeTransfer(request), describeSentBody(hub, request)].filter(Boolean).join(', ');
      return `r${request.id} ${summarizeRequest(request, mask, pageUrl)} [${transfer}]${reason}`;
    }),
  );
  while (jsonByteSize(lines) > MAX_SNAPSHOT_PART_SIZE) lines.shift();
  const earlier = matching.length - offset - lines.length;
  const staticFiles = list.requests.length - matching.length;
  const notes = [
    query && `Matches of ${JSON.stringify(truncate(query, 100))}: ${matching.length || 'none'}.`,
    !query && staticFiles && `Static files that loaded well, which only a query lists: ${staticFiles}.`,
    earlier > 0 &&
      `Earlier ones that are left out: ${earlier}. Give offset ${offset + lines.length}, or narrow it with query.`,
    offset && !lines.length && matching.length && `There are only ${matching.length}. Give an offset below that.`,
    ...describeGaps(list),
  ];
  const body = lines.join('\n') || (query || matching.length ? '' : '(There are none to list.)');
  return [...notes.filter(Boolean), '', body].join('\n').trimEnd();
}

function describeGaps({ requests, dropped, beganLate, omitsOtherSites, omitsWebSockets }: RequestList): string[] {
  const hasLoad = requests.some(({ type, sender }) => type === 'document' && sender === 'page');
  const gaps = [
    dropped.requests && `Older requests that are no longer kept: ${dropped.requests}.`,
    dropped.staticFiles && `Older static files that are no longer kept: ${dropped.staticFiles}.`,
    beganLate && !hasLoad && 'Recording began after this page had started to load. Reload it to see all its requests.',
    omitsOtherSites && 'The requests of pages and frames on sites where debugging is not allowed are left out.',
    omitsWebSockets &&
      'WebSockets are left out that were opened beside a frame where debugging is not allowed, because the browser does not say whose they are.',
  ];
  return gaps.filter((gap) => typeof gap === 'string');
}

function isWorthListing({ isStatic, failedAt, status, error, mockEffect }: LoggedRequest): boolean {
  return !isStatic || failedAt !== undefined || mockEffect !== undefined || (!status && !error);
}

/** Every word has to occur. The masked address and body are searched, so that a query can't test guesses of a credential. */
function matches(hub: Hub, request: LoggedRequest, query: string): boolean {
  const mask = maskFor(hub, request);
  const address = addressOf(request, mask);
  const state = summarizeRequest(request, mask, request.url);
  const text = `r${request.id} ${address} ${state} ${request.type} ${request.sender} ${describeSentBody(hub, request)} ${request.failedAt ? 'failed error' : ''}`;
  return splitWords(query.toLowerCase()).every((word) => {
    // A status must not be found in a port or an id.
    if (/^[1-5](\d\d|xx)$/.test(word))
      return `${request.status}`.startsWith(word.replace('xx', '')) || address.includes(`/${word}`);
    return word.split('*').every((part) => text.toLowerCase().includes(part));
  });
}
