import { PagewireError } from '../../core/errors.js';
import { withoutCredentials } from '../../util/url-credentials.js';

const ACCEPT_CERTIFICATE =
  'If it is your own development server, add --ignore-https-errors. With --cdp, have that browser trust the certificate.';
const CHECK_ADDRESS = 'Check the address, and that the server is running.';
/** What to do about a page behind HTTP authentication. */
export const SIGN_IN_ADVICE =
  'The server wants a name and a password. If the user gave you those, put name:password@ before the host in the address. Otherwise ask the person to sign in: in a browser with a window, webmcp_navigate to the address shows them the dialog.';

/** The error for a URL that did not load, with advice. `errorText` is the browser's `net::ERR_…`, or pagewire's own words. */
export function navigationFailedError(url: URL, errorText: string): PagewireError {
  const code = /^net::ERR_(\w+)$/.exec(errorText)?.[1] ?? '';
  const shown = new URL(withoutCredentials(url.href));
  return new PagewireError('unavailable', `Can't open ${shown.href}: ${errorText}. ${adviceForNetError(code, shown)}`);
}

/** What is known of a navigation that was stopped at the timeout. */
export interface NavigationTimeoutDetails {
  /** Empty where it is not known. */
  origin: string;
  timeoutMs: number;
  hasPosted?: boolean;
  hasResponse?: boolean;
}

/** The error for a navigation that timed out. It names only the origin, since a redirect's URL may hold a key. */
export function navigationTimeoutError({
  origin,
  timeoutMs,
  hasPosted,
  hasResponse,
}: NavigationTimeoutDetails): PagewireError {
  const [server, limit] = [`The server${origin && ` at ${origin}`}`, `${timeoutMs / 1000} s`];
  const cause = hasResponse
    ? `${server} began to answer, but no page came in ${limit}`
    : `${server} gave no answer in ${limit}`;
  const posted = 'The request sent a form, which the server may have acted on. Check before sending it again.';
  const fix = 'For a slow server, the user can raise --navigation-timeout.';
  const message = `${cause}, so pagewire stopped loading. ${hasPosted ? posted : CHECK_ADDRESS} ${fix}`;
  return new PagewireError(hasPosted ? 'outcome_unknown' : 'unavailable', message);
}

function adviceForNetError(code: string, url: URL): string {
  if (code.startsWith('CERT_')) return `The browser does not trust the site's certificate. ${ACCEPT_CERTIFICATE}`;
  switch (code) {
    case 'SSL_PROTOCOL_ERROR':
      return url.protocol === 'https:'
        ? `The server may speak plain http on this port: try ${url.href.replace('https', 'http')}`
        : 'The browser was sent on to https, which the server does not speak there. Check its redirects.';
    // A TLS server hangs up on a plain request.
    case 'EMPTY_RESPONSE':
    case 'CONNECTION_RESET':
    case 'INVALID_HTTP_RESPONSE':
      return url.protocol === 'http:' && url.port
        ? `${CHECK_ADDRESS} If it speaks https on this port, try ${url.href.replace('http', 'https')}`
        : CHECK_ADDRESS;
    case 'SSL_VERSION_OR_CIPHER_MISMATCH':
      return 'The server has no certificate for this name, or only a TLS older than 1.2. Check its TLS settings.';
    case 'BAD_SSL_CLIENT_AUTH_CERT':
    case 'SSL_CLIENT_AUTH_CERT_NEEDED':
      return 'The server wants a client certificate. Use a browser that has it, with --cdp or --relay.';
    case 'INVALID_AUTH_CREDENTIALS':
      return SIGN_IN_ADVICE;
    case 'UNSAFE_PORT':
      return `Browsers refuse this port. Serve on another, or add --browser-arg=--explicitly-allowed-ports=${url.port || '<port>'}`;
    case 'INTERNET_DISCONNECTED':
      return 'The browser is offline. If webmcp_emulate made it so, give that the network "online".';
    case 'NAME_NOT_RESOLVED':
      return 'No host of that name was found. Check the address, and the network.';
    case 'PROXY_CONNECTION_FAILED':
    case 'TUNNEL_CONNECTION_FAILED':
      return 'The proxy did not connect. Check its settings, or add --browser-arg=--no-proxy-server';
    case 'TOO_MANY_REDIRECTS':
      return "The site redirects in a circle. Check the server's redirects, and its cookies in a kept profile.";
    case 'ABORTED':
      return 'The tab stayed where it was: its page asked to stay, or the server answered with no content.';
    case 'FILE_NOT_FOUND':
      return 'Check the path.';
    default:
      return CHECK_ADDRESS;
  }
}
