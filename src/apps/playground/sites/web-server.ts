import { DOCUMENT_ROOT, REMOTE_ASSET_LIST, siteScopeOf } from '../../../protocol/playground/paths.js';
import type { SiteFiles } from '../../../protocol/playground/site-files.js';
import { attempt } from '../../../util/ignore.js';
import type { HttpRequest, HttpResponse } from '../worker/protocol.js';
import { applySetCookie, type CookieJar, cookieHeader } from './cookies.js';
import type { SiteMounts } from './mounts.js';
import type { PhpWorker } from './php-worker.js';

export interface WebServerOptions {
  siteId: string;
  runtimeUrl: string;
  worker: PhpWorker;
  files: SiteFiles;
  mounts: SiteMounts;
  cookies(): CookieJar;
  setCookies(cookies: CookieJar): Promise<void>;
}

/** The request header by which php/login.php is told to log the person in, or to treat a request as the admin's. */
export const AUTH_MODE_HEADER = 'x-pagewire-errand';

/** What a web server and a browser would do around PHP: static files, cookies, and logging in. */
export class SiteWebServer {
  readonly #options: WebServerOptions;
  readonly #assets: Set<string>;
  #login: Promise<unknown> | undefined;

  constructor(options: WebServerOptions) {
    this.#options = options;
    const list = options.files.get(REMOTE_ASSET_LIST)?.content;
    this.#assets = new Set(list instanceof Uint8Array ? new TextDecoder().decode(list).split('\n') : []);
  }

  async request(given: HttpRequest, signal?: AbortSignal): Promise<HttpResponse> {
    const { siteId, files, mounts, runtimeUrl, worker } = this.#options;
    const encoded = new URL(given.url).pathname.slice(siteScopeOf(siteId).length + 1);
    const path = decoded(encoded);
    if (path === undefined) return { status: 400, headers: {}, body: new TextEncoder().encode('Malformed URL') };
    const file = `${DOCUMENT_ROOT}/${path}`;
    const isMounted = Boolean(mounts.findContaining(file));
    if (path && this.#assets.has(path) && !files.has(file) && !isMounted)
      return fetchAsset(`${runtimeUrl}/wp-6.5/${encoded}`);
    const isStatic = files.get(file)?.content instanceof Uint8Array && !path.endsWith('.php');
    if (isMounted || !isStatic) await mounts.sync();

    const { [AUTH_MODE_HEADER]: _, ...headers } = given.headers;
    if ('cookie' in headers) return worker.runJob('request', { ...given, headers }, signal);
    await this.#logIn(signal);
    if (given.isAgents) headers[AUTH_MODE_HEADER] = 'as-admin';
    return this.#withCookies({ ...given, headers }, signal);
  }

  /** Logs the person in, once for each start. While a broken plugin makes that fail, every request tries again. */
  async #logIn(signal?: AbortSignal): Promise<void> {
    const url = `${location.origin}${siteScopeOf(this.#options.siteId)}/index.php`;
    this.#login ??= this.#withCookies({ url, method: 'GET', headers: { [AUTH_MODE_HEADER]: 'log-in' } }, signal).then(
      ({ headers }) => headers[AUTH_MODE_HEADER],
    );
    let isDone: unknown;
    try {
      isDone = await this.#login;
    } finally {
      if (!isDone) this.#login = undefined;
    }
  }

  async #withCookies(request: HttpRequest, signal?: AbortSignal): Promise<HttpResponse> {
    const { worker, cookies, setCookies } = this.#options;
    const url = new URL(request.url);
    const headers = { ...request.headers, cookie: cookieHeader(cookies(), url) };
    const response = await worker.runJob('request', { ...request, headers }, signal);
    const given = response.headers['set-cookie'];
    if (given) await setCookies(applySetCookie(cookies(), given, url));
    return response;
  }
}

function decoded(path: string): string | undefined {
  return attempt(() => decodeURIComponent(path));
}

async function fetchAsset(url: string): Promise<HttpResponse> {
  const response = await fetch(url);
  const headers = { 'content-type': [response.headers.get('content-type') ?? 'application/octet-stream'] };
  return { status: response.status, headers, body: new Uint8Array(await response.arrayBuffer()) };
}
