import { MAX_REDIRECTS } from '../../../core/page.js';
import { attempt, logIgnored } from '../../../util/ignore.js';
import { REDIRECT_STATUSES } from '../../../util/redirects.js';
import { pathInSite, resolveSiteUrl } from '../sites/address.js';
import type { PhpError } from '../worker/php-errors.js';
import type { HttpResponse } from '../worker/protocol.js';
import type { PlaygroundToolInput, SiteToolContext } from './input.js';
import { htmlToMarkdown } from './markdown.js';
import { summarizePhpErrors } from './php-error-summary.js';

/**
 * The handler of playground_request: sends an HTTP request to a site as the admin, and follows redirects within the
 * site.
 */
export async function sendSiteRequest({ site, signal }: SiteToolContext, input: PlaygroundToolInput): Promise<object> {
  const { siteId } = input;
  const headers = readHeaders(input.headers);
  let method = input.method?.trim().toUpperCase() || 'GET';
  if (!/^[A-Z-]+$/.test(method)) throw new Error(`"${input.method}" is not an HTTP method, such as GET or POST.`);
  let url = resolveSiteUrl(siteId, input.url);
  const text = typeof input.body === 'object' ? JSON.stringify(input.body) : input.body;
  let body = text ? new TextEncoder().encode(text) : undefined;
  const isJson = typeof input.body === 'object' || (isRest(url) && /^\s*[[{]/.test(text ?? ''));
  if (body) headers['content-type'] ??= isJson ? 'application/json' : 'application/x-www-form-urlencoded';

  // WordPress then keeps PHP's warnings out of the JSON.
  if (isRest(url)) headers.accept ??= 'application/json';

  const errors: PhpError[] = [];
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await site.request({ url: url.href, method, headers, body, isAgents: true }, signal);
    errors.push(...(response.errors ?? []));
    const next = input.redirect === 'manual' ? undefined : redirectOf(siteId, url, response);
    if (!next) {
      // The errors come first, so that they survive a client that truncates a long answer.
      return {
        ...summarizePhpErrors(errors),
        text: textOf(response, url, input),
        httpStatusCode: response.status,
        headers: response.headers,
        url: redirects ? pathInSite(siteId, url.href) : undefined,
      };
    }
    url = next;
    if (response.status === 303 ? method !== 'HEAD' : response.status < 303 && method === 'POST') {
      [method, body] = ['GET', undefined];
      delete headers['content-type'];
    }
  }
  throw new Error(`The site redirected more than ${MAX_REDIRECTS} times. Set "redirect" to "manual" to see where to.`);
}

function readHeaders(given: PlaygroundToolInput['headers'] = {}): Record<string, string> {
  try {
    return Object.fromEntries(
      new Headers(Object.entries(given).map(([name, value]): [string, string] => [name.trim(), `${value}`])),
    );
  } catch (error) {
    logIgnored(error);
    throw new Error('A header has a name or a value that HTTP does not allow, such as one with a line break.');
  }
}

function isRest(url: URL): boolean {
  return /\/wp-json(\/|$)/.test(url.pathname) || url.searchParams.has('rest_route');
}

/** The URL to follow, if any. A redirect that leaves the site is not followed. */
function redirectOf(siteId: string, from: URL, { status, headers }: HttpResponse): URL | undefined {
  const [next] = headers.location ?? [];
  return attempt(() =>
    next && REDIRECT_STATUSES.includes(status) ? resolveSiteUrl(siteId, new URL(next, from).href) : undefined,
  );
}

function textOf({ body, headers }: HttpResponse, url: URL, { siteId, format }: PlaygroundToolInput): string {
  const text = new TextDecoder().decode(body);
  const isHtml = /html/i.test(headers['content-type']?.[0] ?? '');
  const shorten = (link: string): string =>
    (URL.canParse(link, url) && pathInSite(siteId, new URL(link, url).href)) || link;
  return format === 'markdown' && isHtml ? htmlToMarkdown(text, shorten) : text;
}
