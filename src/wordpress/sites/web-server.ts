import { ASSET_LIST, DOCUMENT_ROOT, scopeOf } from '../paths.js';
import type { Files, HttpRequest, HttpResponse } from '../worker/protocol.js';
import { type Cookies, cookieHeader, withCookies } from './cookies.js';
import type { Engine } from './engine.js';

export interface WebServerOptions {
  siteId: string;
  runtimeUrl: string;
  engine: Engine;
  files: Files;
  cookies(): Cookies;
  setCookies(cookies: Cookies): Promise<void>;
}

/** What a web server and a browser would do around PHP: static files, cookies, and logging in. */
export class WebServer {
  readonly #options: WebServerOptions;
  readonly #assets: Set<string>;
  #login: Promise<unknown> | undefined;

  constructor(options: WebServerOptions) {
    this.#options = options;
    const list = options.files.get(ASSET_LIST);
    this.#assets = new Set(list instanceof Uint8Array ? new TextDecoder().decode(list).split('\n') : []);
  }

  async request(request: HttpRequest, signal?: AbortSignal): Promise<HttpResponse> {
    const { siteId, files, runtimeUrl } = this.#options;
    const encoded = new URL(request.url).pathname.slice(scopeOf(siteId).length + 1);
    const path = decoded(encoded);
    if (path === undefined) return { status: 400, headers: {}, body: new TextEncoder().encode('Malformed URL') };
    if (path && this.#assets.has(path) && !files.has(`${DOCUMENT_ROOT}/${path}`))
      return fetchAsset(`${runtimeUrl}/wp-6.5/${encoded}`);
    if ('cookie' in request.headers) return this.#options.engine.do('request', request, signal);
    await this.#logIn(signal);
    return this.#withCookies(request, signal);
  }

  async restNonce(signal?: AbortSignal): Promise<string | undefined> {
    await this.#logIn(signal);
    return this.#errand('nonce', signal);
  }

  /** Once a start. While a broken plugin keeps it from working, it is tried again with every request. */
  async #logIn(signal?: AbortSignal): Promise<void> {
    this.#login ??= this.#errand('log-in', signal);
    let nonce: unknown;
    try {
      nonce = await this.#login;
    } finally {
      if (!nonce) this.#login = undefined;
    }
  }

  /** See plugin/playground-settings.php. */
  async #errand(errand: string, signal?: AbortSignal): Promise<string | undefined> {
    const url = `${location.origin}${scopeOf(this.#options.siteId)}/index.php`;
    const { headers } = await this.#withCookies(
      { url, method: 'GET', headers: { 'x-pagewire-errand': errand } },
      signal,
    );
    return headers['x-pagewire-nonce']?.[0];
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
  try {
    return decodeURIComponent(path);
  } catch {
    return undefined;
  }
}

async function fetchAsset(url: string): Promise<HttpResponse> {
  const response = await fetch(url);
  const headers = { 'content-type': [response.headers.get('content-type') ?? 'application/octet-stream'] };
  return { status: response.status, headers, body: new Uint8Array(await response.arrayBuffer()) };
}
