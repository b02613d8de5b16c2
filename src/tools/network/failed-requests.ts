// Tells an agent, unasked, of the requests that failed during its call.
import type { ConsoleEntry } from '../../core/automation.js';
import type { Page } from '../../core/page.js';
import { type LoggedRequest, MAX_KEPT_FAILURES, type RequestBodies } from '../../core/request-log.js';
import { findBuiltInByRole } from '../../hub/built-in-rule.js';
import type { Hub } from '../../hub/hub.js';
import { findFlagBlockingBuiltIn } from '../../hub/policy.js';
import type { TabContext } from '../context.js';
import { describeReason, hasReason, maskFor, summarizeRequest } from './request-lines.js';

/** How many different failed requests one answer describes. */
export const MAX_REPORTED_FAILURES = 5;

/** The requests that an answer has covered, whose console entries would only repeat it. */
const reported = new WeakSet<LoggedRequest>();

/** Requests and their bodies are a page's content, so they go only to agents that may read pages. */
export function mayReportFailures({ builtIns, policy }: Hub): boolean {
  const readPage = findBuiltInByRole(builtIns, 'readsPages');
  return readPage !== undefined && !findFlagBlockingBuiltIn(policy, readPage);
}

/**
 * The section of an action's answer on the requests that failed during the call, or for which `errors` has an entry,
 * and the entries that are left to tell besides it.
 */
export async function takeFailedRequests(
  { hub, page, automation }: TabContext,
  errors: readonly ConsoleEntry[],
): Promise<{ section: string; otherErrors: readonly ConsoleEntry[] }> {
  const { failedRequests, requestBodies } = automation;
  if (!failedRequests || !requestBodies || !mayReportFailures(hub)) return { section: '', otherErrors: errors };
  const { requests, callBeganAt } = await failedRequests();
  const errorTimes = new Set(errors.map(({ time }) => time));
  const isNew = (request: LoggedRequest): boolean =>
    (request.failedAt ?? 0) >= callBeganAt ||
    (!reported.has(request) && request.consoleTimes.some((time) => errorTimes.has(time)));
  const covered = requests.filter((request) => !isExplainedInConsole(request));
  const lines = await describeFailures(hub, page, covered.filter(isNew), requestBodies);
  const coveredTimes = new Set(covered.flatMap(({ consoleTimes }) => consoleTimes));
  return {
    section: lines && `Failed requests:\n${lines}`,
    otherErrors: errors.filter(({ time }) => !coveredTimes.has(time)),
  };
}

/** The browser's own message names no request for these, and says more: the directive that blocked it, for example. */
function isExplainedInConsole({ type, error }: LoggedRequest): boolean {
  return type === 'websocket' || (error?.kind === 'blocked' && ['csp', 'mixed-content'].includes(error.reason));
}

/** A line for each, with repeats counted. Where they are too many, data and documents come before static files. */
export async function describeFailures(
  hub: Hub,
  page: Page,
  requests: readonly LoggedRequest[],
  readBodies: (request: LoggedRequest) => Promise<RequestBodies>,
): Promise<string> {
  const repeats = new Map<string, { latest: LoggedRequest; count: number }>();
  for (const request of requests) {
    reported.add(request);
    const key = JSON.stringify([request.method, request.url, request.status, request.error, request.mockEffect]);
    repeats.set(key, { latest: request, count: (repeats.get(key)?.count ?? 0) + 1 });
  }
  const rankOf = ({ isStatic, method, type }: LoggedRequest): number =>
    isStatic ? (type === 'script' ? 2 : 3) : Number(method === 'GET' || type === 'ping');
  const shown = new Set(
    [...repeats.values()].sort((a, b) => rankOf(a.latest) - rankOf(b.latest)).slice(0, MAX_REPORTED_FAILURES),
  );
  const lines = [...repeats.values()]
    .filter((each) => shown.has(each))
    .map(async ({ latest, count }) => {
      const bodies = hasReason(latest) ? await readBodies(latest) : undefined;
      const mask = maskFor(hub, latest, bodies);
      const summary = `${latest.id ? `r${latest.id} ` : ''}${summarizeRequest(latest, mask, page.url)}`;
      const times = count > 1 ? ` (the last of ${count})` : '';
      return `${summary}${times}${bodies ? describeReason(latest, bodies, mask) : ''}`;
    });
  const rest = repeats.size - shown.size;
  const notes = [
    rest && `(${rest} more are left out.)`,
    requests.length >= MAX_KEPT_FAILURES && `(Only the latest ${MAX_KEPT_FAILURES} failures are counted.)`,
  ];
  return [...(await Promise.all(lines)), ...notes].filter(Boolean).join('\n');
}
