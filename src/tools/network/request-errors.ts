// Words why a request has no response.
import type { LoggedRequest } from '../../core/request-log.js';
import { truncate } from '../../util/text.js';

/** By the browser's name for each rule, without the `Preflight` that says which response broke it. */
const CORS_CAUSES: Record<string, (value: string) => string> = {
  MissingAllowOriginHeader: () => 'has no Access-Control-Allow-Origin header',
  AllowOriginMismatch: (value) => `has Access-Control-Allow-Origin ${value}, which is not the page's origin`,
  InvalidAllowOriginValue: (value) => `has the invalid Access-Control-Allow-Origin ${value}`,
  MultipleAllowOriginValues: (value) => `has several values in Access-Control-Allow-Origin: ${value}`,
  WildcardOriginNotAllowed: () =>
    'has Access-Control-Allow-Origin "*", which does not cover a request with credentials',
  InvalidAllowCredentials: () => 'lacks Access-Control-Allow-Credentials: true, which a request with credentials needs',
  InvalidStatus: () => 'has a status other than 2xx',
  DisallowedRedirect: () => 'is a redirect',
  MethodDisallowedByPreflightResponse: (value) => `lacks ${value} in Access-Control-Allow-Methods`,
  HeaderDisallowedByPreflightResponse: (value) => `lacks ${value} in Access-Control-Allow-Headers`,
};
const BLOCKING_POLICIES: Record<string, string> = {
  csp: "blocked by the page's Content Security Policy",
  'mixed-content': 'blocked as mixed content: an https page may not load it over http',
  integrity: 'blocked by its integrity check',
  'corp-not-same-origin': 'blocked by its Cross-Origin-Resource-Policy header',
  'corp-not-same-site': 'blocked by its Cross-Origin-Resource-Policy header',
};
const NETWORK_CAUSES: Record<string, string> = {
  'net::ERR_CONNECTION_REFUSED': 'the connection was refused',
  'net::ERR_NAME_NOT_RESOLVED': 'no host has that name',
  'net::ERR_INTERNET_DISCONNECTED': 'the browser is offline',
  'net::ERR_EMPTY_RESPONSE': 'the server closed the connection without an answer',
};

const LOCAL_NETWORK_CAUSE =
  'blocked by the browser: the page has no permission to reach this machine or its network. One that a mock gave, or that is on a public site, needs that';

/**
 * Words that follow a request's address. Nothing for a request without an error. A status comes after the verdict,
 * since a 200 before it would read as a success.
 */
export function describeRequestError({ error, status, preflightStatus }: LoggedRequest): string | undefined {
  const after = status ? `, after status ${status}` : '';
  switch (error?.kind) {
    case 'cors': {
      if (error.reason.includes('LocalNetwork')) return LOCAL_NETWORK_CAUSE;
      const value = JSON.stringify(truncate(error.value, 200));
      const preflight = `the response to its OPTIONS preflight${preflightStatus ? ` (${preflightStatus})` : ''}`;
      const subject = error.reason.includes('Preflight') ? preflight : `the response${status ? ` (${status})` : ''}`;
      const cause = CORS_CAUSES[error.reason.replace(/^Preflight/, '')]?.(value);
      return `blocked by CORS: ${cause ? `${subject} ${cause}` : `${error.reason}${error.value && ` ${value}`}${after}`}`;
    }
    case 'blocked':
      return (BLOCKING_POLICIES[error.reason] ?? `blocked by the browser (${error.reason})`) + after;
    case 'network': {
      const cause = NETWORK_CAUSES[error.text];
      return `failed: ${cause ? `${cause} (${error.text})` : truncate(error.text.replace(/\s+/g, ' '), 300) || 'no cause is known'}${after}`;
    }
    // The browser also cancels the body of a response that it has no use for, such as that of a script's 404.
    case 'canceled':
      return status ? undefined : 'canceled';
    case 'abandoned':
      return 'had no response when its page or worker went away';
    default:
      return undefined;
  }
}
