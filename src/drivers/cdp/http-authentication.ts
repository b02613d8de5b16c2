import { unescape as decodePercent } from 'node:querystring';
import { MAX_SETTLING_MS } from '../../core/activity.js';
import { evictOldest } from '../../util/evict-oldest.js';
import { ignore } from '../../util/ignore.js';
import { webOriginOf } from '../../util/origin.js';
import type { CdpSession } from './connection.js';
import { SIGN_IN_ADVICE } from './navigation-errors.js';
import type { NetworkManager } from './network-manager.js';
import { RequestInterceptor, type Route, type RouteHandler } from './request-interceptor.js';

const MAX_TRACKED_REQUESTS = 500;

/** The browser reports a challenge only to a request that was paused. */
const letPass: RouteHandler = async () => undefined;

/**
 * HTTP authentication in one tab. For a page, the browser reports the server's challenge. For a frame or a request it
 * opens its sign-in dialog, also when headless, and reports nothing. Only pausing every request would reveal that, which
 * slows pages and uploads. So a request without a response is named as a possible cause when input fails.
 */
export class HttpAuthentication {
  readonly #session: CdpSession;
  readonly #unanswered = new Map<string, { origin: string; sentAt: number }>();

  /** `onRefusedPage` gets the note for a page whose server wants a password. */
  constructor(session: CdpSession, network: NetworkManager, onRefusedPage: (note: string) => void) {
    this.#session = session;
    const forget = (requestId: string): void => void this.#unanswered.delete(requestId);
    network.listen({
      onRequest: ({ requestId, kind, url }) => {
        if (kind === 'other') return;
        this.#unanswered.set(requestId, { origin: webOriginOf(url), sentAt: performance.now() });
        evictOldest(this.#unanswered, MAX_TRACKED_REQUESTS);
      },
      onResponse: forget,
      onRequestFailed(requestId, { errorText }) {
        forget(requestId);
        if (errorText === 'net::ERR_INVALID_AUTH_CREDENTIALS')
          onRefusedPage(`The page did not open. ${SIGN_IN_ADVICE}`);
      },
    });
    session.on('Page.frameNavigated', ({ frame }) => frame.parentId || this.#unanswered.clear());
  }

  /** A note on the sign-in dialog that may be open, if a request has long been without a response. */
  describePossibleDialog(): string | undefined {
    const sentBefore = performance.now() - MAX_SETTLING_MS;
    const origin = [...this.#unanswered.values()].find((each) => each.origin && each.sentAt < sentBefore)?.origin;
    return (
      origin &&
      `A request to ${origin} has no response. If that server wants a name and a password, the browser's sign-in dialog is open, and keeps all input from the page. A person can answer it in a window, and a reload closes it. To sign in with a name and a password that the user gave you, navigate to an address of that server with name:password@ before its host.`
    );
  }

  /**
   * Gives the name and password in `url` to the first challenge of its origin, and the browser remembers them from there.
   * In the page's own address they would show in answers and in the console, and make its relative `fetch` calls throw.
   */
  offerCredentials({ origin, username, password }: URL): void {
    const interceptor = RequestInterceptor.of(this.#session);
    const credentials = { username: decodePercent(username), password: decodePercent(password) };
    const authenticate: Route['authenticate'] = (challenge) => {
      if (challenge.source === 'Proxy' || webOriginOf(challenge.origin) !== origin) return undefined;
      interceptor.remove(letPass);
      return credentials;
    };
    interceptor.add(letPass, { urlPatterns: [`${origin}/*`], authenticate }).catch(ignore());
  }
}
