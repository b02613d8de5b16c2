import type { Protocol } from 'devtools-protocol';
import type { CdpEvents, FilteredCdpEvents } from '../../protocol/cdp-events.js';
import { ignore } from '../../util/ignore.js';
import type { CdpSession } from './connection.js';

/** A request, or its response, that the browser holds until it is told how to go on. */
export type PausedRequest = FilteredCdpEvents['Fetch.requestPaused'] &
  Partial<Pick<CdpEvents['Fetch.requestPaused'], 'networkId' | 'resourceType'>> & {
    request: Partial<Pick<Protocol.Network.Request, 'headers'>>;
  };

/** A response that is given in place of the server's. */
export type Fulfillment = Omit<Protocol.Fetch.FulfillRequestRequest, 'requestId'>;

/**
 * - `abort`: it is not sent, and the frame keeps its document.
 * - `fail`: it fails as if the server could not be reached.
 * - `follow`: it is sent, and its response is paused too.
 */
export type Verdict = 'abort' | 'fail' | 'follow' | Fulfillment;

/** Decides on a paused request. Nothing lets it pass. */
export type RouteHandler = (paused: PausedRequest) => Promise<Verdict | undefined>;

/** Which requests a handler is for. */
export interface Route {
  /**
   * The requests of any type whose addresses fit one of these, in which `*` is any text. The handler also gets those
   * that are paused for other handlers. Without patterns, it gets the requests for documents, and only those.
   */
  urlPatterns?: readonly string[];
  /** Answers a server's challenge to a paused request. Nothing leaves it to the browser. */
  authenticate?(challenge: Protocol.Fetch.AuthChallenge): { username: string; password: string } | undefined;
}

const interceptors = new WeakMap<CdpSession, RequestInterceptor>();

/**
 * Pauses requests until all handlers have decided on them. There is one for each session, since a session has only one
 * set of patterns. Only the browser's also sees out-of-process frames and new tabs. `Fetch` is enabled only while it has
 * a handler.
 */
export class RequestInterceptor {
  readonly #session: CdpSession;
  readonly #routes = new Map<RouteHandler, Route>();
  #held = 0;
  /** The latest `Fetch.enable`, with its parameters as JSON. */
  #enabled: { settings: string; reply: Promise<unknown> } | undefined;

  static of(session: CdpSession): RequestInterceptor {
    const interceptor = interceptors.get(session) ?? new RequestInterceptor(session);
    interceptors.set(session, interceptor);
    return interceptor;
  }

  private constructor(session: CdpSession) {
    this.#session = session;
    session.on('Fetch.requestPaused', (paused) => void this.#hold(paused));
    session.onUnfiltered('Fetch.authRequired', (event) => void this.#answerChallenge(event));
  }

  /** Adds a handler, or gives it another route. Resolves once the browser pauses its requests. */
  add(handler: RouteHandler, route: Route = {}): Promise<unknown> {
    this.#routes.set(handler, route);
    return this.#enable();
  }

  remove(handler: RouteHandler): void {
    this.#routes.delete(handler);
    if (this.#routes.size) this.#enable().catch(ignore());
    else this.#disableIfIdle();
  }

  #enable(): Promise<unknown> {
    const routes = [...this.#routes.values()];
    const patterns: Protocol.Fetch.RequestPattern[] = routes
      .flatMap(({ urlPatterns = [] }) => urlPatterns)
      // To the browser, `?` stands for any one character.
      .map((pattern) => ({ urlPattern: pattern.replace(/[?\\]/g, '\\$&') }));
    if (routes.some(({ urlPatterns }) => !urlPatterns)) patterns.push({ resourceType: 'Document' });
    const params = { patterns, handleAuthRequests: routes.some(({ authenticate }) => authenticate) || undefined };
    const settings = JSON.stringify(params);
    if (this.#enabled?.settings !== settings)
      this.#enabled = { settings, reply: this.#session.send('Fetch.enable', params) };
    return this.#enabled.reply;
  }

  async #hold(paused: PausedRequest): Promise<void> {
    const { requestId, resourceType = 'Document' } = paused;
    this.#held++;
    const verdicts = await Promise.all(
      [...this.#routes]
        .filter(([, { urlPatterns }]) => urlPatterns || resourceType === 'Document')
        .map(([handler]) => handler(paused).catch(ignore('abort' as const))),
    );
    await this.#release(requestId, verdicts);
    this.#held--;
    this.#disableIfIdle();
  }

  async #release(requestId: string, verdicts: (Verdict | undefined)[]): Promise<unknown> {
    const session = this.#session;
    const fail = (errorReason: Protocol.Network.ErrorReason): Promise<unknown> =>
      session.sendMayFail('Fetch.failRequest', { requestId, errorReason });
    // Any reason but `Aborted` would show an error page.
    if (verdicts.includes('abort')) return fail('Aborted');
    if (verdicts.includes('fail')) return fail('ConnectionFailed');
    const fulfillment = verdicts.find((verdict) => typeof verdict === 'object');
    // A request whose response the browser refuses would stay paused.
    if (fulfillment)
      return (await session.sendMayFail('Fetch.fulfillRequest', { requestId, ...fulfillment })) ?? fail('Failed');
    const interceptResponse = verdicts.includes('follow') || undefined;
    return session.sendMayFail('Fetch.continueRequest', { requestId, interceptResponse });
  }

  async #answerChallenge({ requestId, authChallenge }: CdpEvents['Fetch.authRequired']): Promise<void> {
    this.#held++;
    const credentials = [...this.#routes.values()].map((route) => route.authenticate?.(authChallenge)).find(Boolean);
    await this.#session.sendMayFail('Fetch.continueWithAuth', {
      requestId,
      authChallengeResponse: credentials ? { response: 'ProvideCredentials', ...credentials } : { response: 'Default' },
    });
    this.#held--;
    this.#disableIfIdle();
  }

  /** Disabling lets every held request go, so it waits for their verdicts. */
  #disableIfIdle(): void {
    if (this.#routes.size || this.#held || !this.#enabled) return;
    this.#enabled = undefined;
    void this.#session.sendMayFail('Fetch.disable');
  }
}
