import type { FilteredCdpEvents } from '../../protocol/cdp-events.js';
import { ignore } from '../../util/ignore.js';
import type { CdpSession } from './connection.js';

/** A request for a document, or its response, that the browser holds until it is told how to go on. */
export type PausedRequest = FilteredCdpEvents['Fetch.requestPaused'];
/** Decides on a paused request. Nothing lets it pass. So does `follow`, which also has its response paused. */
export type RouteHandler = (paused: PausedRequest) => Promise<'abort' | 'follow' | undefined>;

const interceptors = new WeakMap<CdpSession, RequestInterceptor>();

/**
 * Pauses each request for a document until all handlers have decided on it. There is one for each session, and only
 * the browser's also sees out-of-process frames and new tabs. `Fetch` is enabled only while it has a handler.
 */
export class RequestInterceptor {
  readonly #session: CdpSession;
  readonly #handlers = new Set<RouteHandler>();
  #held = 0;
  #enabled: Promise<unknown> | undefined;

  static of(session: CdpSession): RequestInterceptor {
    const interceptor = interceptors.get(session) ?? new RequestInterceptor(session);
    interceptors.set(session, interceptor);
    return interceptor;
  }

  private constructor(session: CdpSession) {
    this.#session = session;
    session.on('Fetch.requestPaused', (paused) => void this.#hold(paused));
  }

  add(handler: RouteHandler): Promise<unknown> {
    this.#handlers.add(handler);
    this.#enabled ??= this.#session.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
    return this.#enabled;
  }

  remove(handler: RouteHandler): void {
    this.#handlers.delete(handler);
    this.#disableIfIdle();
  }

  async #hold(paused: PausedRequest): Promise<void> {
    const { requestId } = paused;
    this.#held++;
    const verdicts = await Promise.all([...this.#handlers].map((handler) => handler(paused).catch(ignore('abort'))));
    const interceptResponse = verdicts.includes('follow') || undefined;
    // Any reason but `Aborted` would show an error page.
    await (verdicts.includes('abort')
      ? this.#session.sendMayFail('Fetch.failRequest', { requestId, errorReason: 'Aborted' })
      : this.#session.sendMayFail('Fetch.continueRequest', { requestId, interceptResponse }));
    this.#held--;
    this.#disableIfIdle();
  }

  /** Disabling lets every held request go, so it waits for their verdicts. */
  #disableIfIdle(): void {
    if (this.#handlers.size || this.#held || !this.#enabled) return;
    this.#enabled = undefined;
    void this.#session.sendMayFail('Fetch.disable');
  }
}
