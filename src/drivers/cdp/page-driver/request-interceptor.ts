import type { FilteredCdpEvents } from '../../../protocol/cdp-events.js';
import { ignore } from '../../../util/ignore.js';
import type { CdpSession } from '../connection.js';

export type PausedRequest = FilteredCdpEvents['Fetch.requestPaused'];
/** `follow` lets a request pass, and has its answer come by too. */
export type RouteHandler = (paused: PausedRequest) => Promise<'stop' | 'follow' | undefined>;

const gates = new WeakMap<CdpSession, RequestInterceptor>();

/**
 * Holds each request for a document until its keepers have seen it. It is the browser's, and not a tab's, whose session
 * sees neither the frames of other processes nor new tabs. It is there only while somebody keeps it.
 */
export class RequestInterceptor {
  readonly #root: CdpSession;
  readonly #handlers = new Set<RouteHandler>();
  #held = 0;
  #enabled: Promise<unknown> | undefined;

  static of(root: CdpSession): RequestInterceptor {
    const gate = gates.get(root) ?? new RequestInterceptor(root);
    gates.set(root, gate);
    return gate;
  }

  private constructor(root: CdpSession) {
    this.#root = root;
    root.on('Fetch.requestPaused', (paused) => void this.#hold(paused));
  }

  add(handler: RouteHandler): Promise<unknown> {
    this.#handlers.add(handler);
    this.#enabled ??= this.#root.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
    return this.#enabled;
  }

  remove(handler: RouteHandler): void {
    this.#handlers.delete(handler);
    this.#disableIfIdle();
  }

  async #hold(paused: PausedRequest): Promise<void> {
    const { requestId } = paused;
    this.#held++;
    const verdicts = await Promise.all([...this.#handlers].map((handler) => handler(paused).catch(ignore('stop'))));
    const interceptResponse = verdicts.includes('follow') || undefined;
    // Any other reason would show an error page.
    await (verdicts.includes('stop')
      ? this.#root.sendMayFail('Fetch.failRequest', { requestId, errorReason: 'Aborted' })
      : this.#root.sendMayFail('Fetch.continueRequest', { requestId, interceptResponse }));
    this.#held--;
    this.#disableIfIdle();
  }

  /** Disabling lets every held request go, so it waits for their verdicts. */
  #disableIfIdle(): void {
    if (this.#handlers.size || this.#held || !this.#enabled) return;
    this.#enabled = undefined;
    void this.#root.sendMayFail('Fetch.disable');
  }
}
