// Words one request whole, with its credentials masked.
import type { HttpHeaders, LoggedRequest, Payload, RequestBodies } from '../../core/request-log.js';
import type { Hub } from '../../hub/hub.js';
import { createHttpMask, maskHeader } from '../../schema/http-secrets.js';
import { REDIRECT_STATUSES } from '../../util/redirects.js';
import type { SecretMask } from '../../util/secret-mask.js';
import { addressOf, describeTransfer, formatSize, maskFor, summarizeRequest, textOf } from './request-lines.js';

/** The browser sends these with every request, and they say nothing of the page. */
const ROUTINE_HEADERS = /^(:|sec-ch-ua|accept-encoding$|connection$|keep-alive$|priority$)/;
const LACKS: Record<NonNullable<RequestBodies['lack']>, string> = {
  busy: 'not available, because the page is too busy to give it. Try again.',
  site: 'not shown, because its site is not among those that the user allowed.',
};
const NOT_KEPT = 'not available. The browser keeps none that is too large, or whose page has gone.';

interface Details {
  bodies: RequestBodies;
  /** A stack trace, or nothing. */
  initiator: string;
  pageUrl: string;
}

/** The request's line, and then the code that sent it, and its headers, bodies and messages. */
export function formatRequestDetails(
  hub: Hub,
  request: LoggedRequest,
  { bodies, initiator, pageUrl }: Details,
): string {
  const { id, requestHeaders, responseHeaders, hasRequestBody } = request;
  const mask = maskFor(hub, request, bodies);
  const sections = [
    `r${id} ${summarizeRequest(request, mask, pageUrl)} [${describeTransfer(request)}]\n${addressOf(request, mask)}`,
    initiator && formatInitiator(initiator, mask),
    formatHeaders('Request headers', requestHeaders, mask),
    hasRequestBody && formatBody('Request body', bodies.request, mask, bodies.lack === 'busy' ? LACKS.busy : NOT_KEPT),
    formatHeaders('Response headers', responseHeaders, mask),
    formatMessages(request, mask) || formatResponseBody(request, bodies, mask),
  ];
  return sections.filter(Boolean).join('\n\n');
}

/** The address of a script or a document may have credentials that the request does not. */
function formatInitiator(stack: string, mask: SecretMask): string {
  const maskLine = (line: string): string =>
    createHttpMask({ url: line.replace(/(:\d+:\d+)?\)?$/, ''), headers: [], texts: [] }, mask).maskText(line);
  return ['Sent from:', ...stack.split('\n').map(maskLine)].join('\n');
}

function formatHeaders(title: string, headers: HttpHeaders | undefined, mask: SecretMask): string {
  const lines = Object.entries(headers ?? {})
    .map(([name, value]) => [name.toLowerCase(), value] as const)
    .filter(([name]) => !ROUTINE_HEADERS.test(name))
    .flatMap(([name, values]) =>
      maskHeader(name, values)
        .split('\n')
        .map((value) => `${name}: ${mask.maskText(value)}`),
    );
  return lines.length ? `${title}:\n${lines.join('\n')}` : '';
}

function formatResponseBody(request: LoggedRequest, { response, lack }: RequestBodies, mask: SecretMask): string {
  const { status, error, size, type } = request;
  if (!status || type === 'websocket') return '';
  if (error?.kind === 'cors') return 'Response body: not available, because the browser withheld it.';
  if (lack) return `Response body: ${LACKS[lack]}`;
  if (response && (textOf(response) || 'binarySize' in response)) return formatBody('Response body', response, mask);
  if (hasNoBody(request)) return 'Response body: none.';
  if (size || !response) return `Response body: ${NOT_KEPT}`;
  if (request.durationMs === undefined) return 'Response body: none so far.';
  return 'Response body: empty, or read by the page as a blob, of which the browser keeps nothing.';
}

function hasNoBody({ method, status = 0, responseHeaders = {} }: LoggedRequest): boolean {
  const length = Object.entries(responseHeaders).find(([name]) => name.toLowerCase() === 'content-length')?.[1];
  return method === 'HEAD' || status === 204 || length === '0' || REDIRECT_STATUSES.includes(status);
}

function formatBody(title: string, body: Payload | undefined, mask: SecretMask, ifAbsent = NOT_KEPT): string {
  if (!body) return `${title}: ${ifAbsent}`;
  if ('binarySize' in body) return `${title}: binary, ${formatSize(body.binarySize)}.`;
  const cut = body.isCut ? `, of which only the first ${body.text.length} characters were kept` : '';
  return `${title}${cut}:\n${mask.maskText(textOf(body))}`;
}

function formatMessages({ messages, droppedMessages }: LoggedRequest, mask: SecretMask): string {
  if (!messages.length && !droppedMessages) return '';
  const lines = messages.map(({ isSent, event, afterMs, payload }) => {
    const text =
      'binarySize' in payload ? `(binary, ${formatSize(payload.binarySize)})` : mask.maskText(textOf(payload));
    const name = event && event !== 'message' ? ` ${JSON.stringify(event)}` : '';
    // Further lines are indented, so that a message can't pose as another.
    return `${Math.round(afterMs)} ms, ${isSent ? 'sent' : 'received'}${name}: ${text.replace(/\r\n?|\n/g, '\n  ')}`;
  });
  const dropped = droppedMessages ? `, after ${droppedMessages} that are no longer kept` : '';
  return [`Messages${dropped}:`, ...lines].join('\n');
}
