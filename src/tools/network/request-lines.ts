// Words a request in one line, with its credentials masked.
import type { LoggedRequest, Payload, RequestBodies } from '../../core/request-log.js';
import type { Hub } from '../../hub/hub.js';
import { createHttpMask } from '../../schema/http-secrets.js';
import { attempt } from '../../util/ignore.js';
import { webOriginOf } from '../../util/origin.js';
import { SecretMask } from '../../util/secret-mask.js';
import { truncate } from '../../util/text.js';
import { withoutCredentials } from '../../util/url-credentials.js';
import { describeRequestError } from './request-errors.js';
import { typedSecretsOf } from './typed-secrets.js';

/** How many characters of a failed response's body a line quotes. */
export const MAX_REASON_LENGTH = 300;

const MAX_ADDRESS_LENGTH = 200;
/** How much of a request's body a list quotes, and the longest body of which it does. */
const MAX_SENT_START_LENGTH = 60;
const MAX_QUOTED_BODY_LENGTH = 10_000;
/** How much of an error page is searched for its text. */
const MAX_HTML_LENGTH = 100_000;

export function textOf(payload: Payload | undefined): string {
  return payload && 'text' in payload ? `${payload.text}${payload.isCut ? '…' : ''}` : '';
}

/** The mask for all that is shown of one request. */
export function maskFor(hub: Hub, request: LoggedRequest, bodies: RequestBodies = {}): SecretMask {
  const { url, requestHeaders, responseHeaders, messages, status = 0 } = request;
  const texts = [bodies.request, ...messages.map(({ payload }) => payload)].map(textOf);
  const response = textOf(bodies.response);
  const inBodies = status >= 400 ? { texts, reason: response } : { texts: [...texts, response] };
  const passwords = new SecretMask(typedSecretsOf(hub), request.passwords);
  return createHttpMask({ url, headers: [requestHeaders, responseHeaders], ...inBodies }, passwords);
}

/** A request's masked address, without its origin where that is the one of `pageUrl`. */
export function addressOf({ url }: LoggedRequest, mask: SecretMask, pageUrl = ''): string {
  const [address, origin] = [withoutCredentials(url), webOriginOf(pageUrl)];
  return mask.maskText(origin && address.startsWith(`${origin}/`) ? address.slice(origin.length) : address);
}

/** As `PUT /save 422`, with the cause of a failure, and what a mock did with it. */
export function summarizeRequest(request: LoggedRequest, mask: SecretMask, pageUrl: string): string {
  const { method, status, mockEffect, durationMs } = request;
  const error = describeRequestError(request);
  const parts = [
    method,
    truncate(addressOf(request, mask, pageUrl), MAX_ADDRESS_LENGTH),
    !error && (status ?? (durationMs === undefined ? 'pending' : 'closed')),
    mockEffect && `(${mockEffect} by a mock)`,
    error && mask.maskText(error),
  ];
  return parts.filter(Boolean).join(' ');
}

/** Whether a request's line has the server's reason. That of a document is on the screen, and an image's says nothing. */
export function hasReason({ type, status = 0, error }: LoggedRequest): boolean {
  return status >= 400 && error?.kind !== 'cors' && (type === 'fetch' || type === 'xhr');
}

/** The start of a failed response's body, in one line. It begins with a colon or a bracket, and follows the request's summary. */
export function describeReason(request: LoggedRequest, { response, lack }: RequestBodies, mask: SecretMask): string {
  if (lack === 'site') return ' (its body is from a site that is not allowed)';
  if (!response) return request.size ? ' (its body is not available)' : '';
  if ('binarySize' in response) return ` (its body is binary, ${formatSize(response.binarySize)})`;
  const masked = mask.maskText(textOf(response)).trim();
  const isJson = /^[[{]/.test(masked) && attempt(() => JSON.parse(masked)) !== undefined;
  const isHtml = /^<(!doctype html|html|head|body|h1|title)/i.test(masked);
  const start = truncate((isHtml ? textOfHtml(masked) : masked).replace(/\s+/g, ' ').trim(), MAX_REASON_LENGTH);
  // Quotes keep a server's sentence from being taken for pagewire's. JSON has its own.
  return start && `: ${isJson ? start : JSON.stringify(start)}`;
}

/** The start of a short body, which tells apart the requests to one address, such as those of GraphQL. Empty for others. */
export function describeSentBody(hub: Hub, request: LoggedRequest): string {
  const body = request.keptBodies.request;
  const text = textOf(body);
  // A multipart body begins with its boundary.
  if (!text || text.length > MAX_QUOTED_BODY_LENGTH || text.startsWith('--')) return '';
  const masked = maskFor(hub, request, { request: body }).maskText(text);
  return `sent ${JSON.stringify(truncate(masked.replace(/\s+/g, ' ').trim(), MAX_SENT_START_LENGTH))}`;
}

/** The words of an error page, roughly. A tag or a script that is not closed runs to the end, so the time is linear. */
function textOfHtml(html: string): string {
  return html.slice(0, MAX_HTML_LENGTH).replace(/<(script|style|svg)\b.*?(<\/\1>|$)|<[^>]*>?/gis, ' ');
}

export function formatSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1_000_000 ? `${(bytes / 1000).toFixed(1)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

/** As `fetch, 31 B, 12 ms`, with who sent it and what served it. */
export function describeTransfer(request: LoggedRequest): string {
  const { type, sender, size, durationMs, servedBy, redirectedTo, status, messages, droppedMessages } = request;
  const messageCount = messages.length + droppedMessages;
  const parts = [
    sender === 'page' ? type : `${type} of a ${sender}`,
    size && formatSize(size),
    messageCount && `${messageCount} ${messageCount === 1 ? 'message' : 'messages'}`,
    durationMs === undefined ? status && describeOpenBody(type) : `${Math.round(durationMs)} ms`,
    servedBy && `from the ${servedBy}`,
    redirectedTo && `redirects to r${redirectedTo}`,
  ];
  return parts.filter(Boolean).join(', ');
}

/** The browser reports no end for a `fetch` whose body the page does not read. */
function describeOpenBody(type: string): string {
  return type === 'fetch' ? 'body still open or unread' : 'still open';
}
