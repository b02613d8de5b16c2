import { ASSET_LIST, DOCUMENT_ROOT, scopeOf } from '../../../protocol/playground/paths.js';
import { attempt } from '../../../util/ignore.js';
import type { Files, HttpRequest, HttpResponse } from '../worker/protocol.js';
import { type Cookies, cookieHeader, withCookies } from './cookies.js';
import type { Engine } from './engine.js';
import type { Mounts } from './mounts.js';

export interface WebServerOptions {
  siteId: string;
  runtimeUrl: string;
  engine: Engine;
  files: Files;
  mounts: Mounts;
  cookies(): Cookies;
  setCookies(cookies: Cookies): Promise<void>;
}

/** The header that php/visitors.php reads. */
export const ERRAND = 'x-pagewire-errand';

/** What a web server and a browser would do around PHP: static files, cookies, and logging in. */
export class WebServer {
  readonly #options: WebServerOptions;
  readonly #assets: Set<string>;
  #login: Promise<unknown> | undefined;

  constructor(options: WebServerOptions) {
    this.#options = options;
    const list = options.files.get(ASSET_LIST)?.content;
    this.#assets = new Set(list instanceof Uint8Array ? new TextDecoder().decode(list).split('\n') : []);
  }

  async request(given: HttpRequest, signal?: AbortSignal): Promise<HttpResponse> {
    const { siteId, files, mounts, runtimeUrl, engine } = this.#options;
    const encoded = new URL(given.url).pathname.slice(scopeOf(siteId).length + 1);
    const path = decoded(encoded);
    if (path === undefined) return { status: 400, headers: {}, body: new TextEncoder().encode('Malformed URL') };
    const file = `${DOCUMENT_ROOT}/${path}`;
    const isMounted = Boolean(mounts.holding(file));
    if (path && this.#assets.has(path) && !files.has(file) && !isMounted)
      return fetchAsset(`${runtimeUrl}/wp-6.5/${encoded}`);
    const isStatic = files.get(file)?.content instanceof Uint8Array && !path.endsWith('.php');
    if (isMounted || !isStatic) await mounts.catchUp();

    const { [ERRAND]: _, ...headers } = given.headers;
    if ('cookie' in headers) return engine.do('request', { ...given, headers }, signal);
    await this.#logIn(signal);
    if (given.isAgents) headers[ERRAND] = 'as-admin';
    return this.#withCookies({ ...given, headers }, signal);
  }

  /** Once a start. While a broken plugin keeps it from working, it is tried again with every request. */
  async #logIn(signal?: AbortSignal): Promise<void> {
    const url = `${location.origin}${scopeOf(this.#options.siteId)}/index.php`;
    this.#login ??= this.#withCookies({ url, method: 'GET', headers: { [ERRAND]: 'log-in' } }, signal).then(
      ({ headers }) => headers[ERRAND],
    );
    let isDone: unknown;
    try {
      isDone = await this.#login;
    } finally {
      if (!isDone) this.#login = undefined;
    }
  }

  async #withCookies(request: HttpRequest, signal?: AbortSignal): Promise<HttpResponse> {
    const { engine, cookies, setCookies } = this.#options;
    const url = new URL(request.url);
    const headers = { ...request.headers, cookie: cookieHeader(cookies(), url) };
    const response = await engine.do('request', { ...request, headers }, signal);
    const given = response.headers['set-cookie'];
    if (given) await setCookies(withCookies(cookies(), given, url));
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
