// The responses that mocks give. They pass the browser's checks of origins, and no cache keeps them.
import { STATUS_CODES } from 'node:http';
import type { MockEffect } from '../../../../core/mocks.js';
import { attempt } from '../../../../util/ignore.js';
import type { Fulfillment, PausedRequest } from '../../request-interceptor.js';

/** The browser refuses these with any other content type. */
const TYPES_OF_RESOURCES: Partial<Record<string, string>> = {
  Script: 'text/javascript',
  Stylesheet: 'text/css',
};

/** If the request is a CORS preflight, the method of the request that it announces. */
export function preflightMethod({ request }: PausedRequest): string | undefined {
  return request.method === 'OPTIONS' ? request.headers?.['Access-Control-Request-Method'] : undefined;
}

/** Allows the request that a preflight announces, and no later one. */
export function preflightResponse(paused: PausedRequest): Fulfillment {
  const { headers = {} } = paused.request;
  return fulfillment(paused, 204, '', {
    'access-control-allow-methods': preflightMethod(paused),
    'access-control-allow-headers': headers['Access-Control-Request-Headers'],
    'access-control-max-age': '0',
  });
}

export function mockResponse(
  paused: PausedRequest,
  { status, body, contentType }: MockEffect & { kind: 'answered' },
): Fulfillment {
  const type = contentType ?? inferContentType(paused, body);
  return fulfillment(paused, status, body, { 'content-type': type.includes(';') ? type : `${type}; charset=utf-8` });
}

function inferContentType({ resourceType = 'Document', request }: PausedRequest, body: string): string {
  if (request.headers?.Accept === 'text/event-stream') return 'text/event-stream';
  // A worker's script has no resource type of its own.
  const required =
    TYPES_OF_RESOURCES[resourceType === 'Other' && /\.m?js(\?|$)/.test(request.url) ? 'Script' : resourceType];
  if (required) return required;
  if (attempt(() => JSON.parse(body)) !== undefined) return 'application/json';
  if (/^\s*<svg\b/.test(body)) return 'image/svg+xml';
  return resourceType === 'Document' || /^\s*</.test(body) ? 'text/html' : 'text/plain';
}

function fulfillment(
  { request }: PausedRequest,
  status: number,
  body: string,
  own: Record<string, string | undefined>,
): Fulfillment {
  const headers = {
    ...own,
    'cache-control': 'no-store',
    'access-control-allow-origin': request.headers?.Origin ?? '*',
    'access-control-allow-credentials': 'true',
    'cross-origin-resource-policy': 'cross-origin',
  };
  return {
    responseCode: status,
    // The browser refuses a status for which it is given no phrase and knows none.
    responsePhrase: STATUS_CODES[status] ?? 'Unknown',
    responseHeaders: Object.entries(headers).flatMap(([name, value]) => (value ? { name, value } : [])),
    body: Buffer.from(body).toString('base64'),
  };
}
