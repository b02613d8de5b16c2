import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import type { CdpSession } from '../../drivers/cdp/connection.js';
import { RequestInterceptor, type RouteHandler } from '../../drivers/cdp/page-driver/request-interceptor.js';
import type { CdpTabHandle, PopUp } from '../../drivers/cdp/tab-handle.js';
import type { FilteredRequest } from '../../protocol/cdp-events.js';
import { createListeners } from '../../util/listeners.js';
import { withTimeout } from '../../util/timeout.js';
import { waitForValue } from '../../util/waiting.js';

/** Gives the note for a request that may not be sent. */
export type NavigationCheck = (request: FilteredRequest) => string | undefined | Promise<string | undefined>;

type FollowedFrame = Partial<Pick<PopUp, 'close'>>;

export const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
/** How long a busy page may hold up a request that is perhaps not its own. */
const CATCH_UP_MS = 1000;

/**
 * Stops the navigations of one call before they ask for a document that they may not have: those of its tab, of the
 * frame that it works in, and of the tabs and frames that its links lead into. What a page embeds by itself passes.
 */
export class NavigationGuard {
  /** Why navigations were stopped, until somebody takes these. */
  readonly refusals: string[] = [];
  readonly ready: Promise<unknown>;
  readonly #tab: CdpTabHandle;
  readonly #objection: NavigationCheck;
  readonly #cleanUps: (() => unknown)[];
  readonly #watched = new Set<CdpSession>();
  /** The addresses of links that open elsewhere, until they are asked for. */
  readonly #links = new Map<string, { opensTab: boolean }>();
  /** The frames and new tabs that the call has sent somewhere, and those of them that have no answer yet. */
  readonly #followed = new Map<string, FollowedFrame>();
  readonly #underWay = new Set<string>();
  readonly #changes = createListeners();
  #undecided = 0;

  constructor(tab: CdpTabHandle, objection: NavigationCheck) {
    this.#tab = tab;
    this.#objection = objection;
    const gate = RequestInterceptor.of(tab.connection.root);
    this.#cleanUps = [() => gate.remove(this.#keeper), tab.onPopUp((popUp) => this.#follow(popUp.id, popUp))];
    this.ready = gate.add(this.#keeper);
  }

  /** Whether a request waits for its verdict, which may be a person's. */
  get isDeciding(): boolean {
    return this.#undecided > 0;
  }

  /** Runs a step, and waits until what it has opened elsewhere is stopped or answered. */
  async runGuarded<Result>(step: () => Promise<Result>): Promise<Result> {
    for (const { target } of this.#tab.frames.all()) this.#watchLinks(target.session);
    const result = await step();
    await waitForValue(this.#changes.add, () => !this.#links.size && !this.#underWay.size, MAX_TARGET_WAIT_MS);
    // A tab that stays empty holds up no further step.
    this.#links.clear();
    this.#underWay.clear();
    return result;
  }

  dispose(): void {
    for (const cleanUp of this.#cleanUps) cleanUp();
  }

  readonly #keeper: RouteHandler = async ({ frameId, request, responseStatusCode: status, responseErrorReason }) => {
    if (status || responseErrorReason) {
      if (!REDIRECT_STATUSES.includes(status ?? 0)) this.#arrive(frameId);
      return undefined;
    }
    const isOwn = this.#isAtWorkIn(frameId);
    if (!isOwn) await this.#followLink(frameId, request.url);
    const followed = this.#followed.get(frameId);
    if (!isOwn && !followed) return undefined;

    this.#undecided++;
    const refusal = await Promise.resolve(this.#objection(request)).finally(() => this.#undecided--);
    if (!refusal) return followed && 'follow';
    this.refusals.push(refusal);
    await followed?.close?.();
    this.#arrive(frameId);
    return 'stop';
  };

  #isAtWorkIn(frameId: string): boolean {
    const { id, frames, errand } = this.#tab;
    return frameId === id || frames.isWithin(errand.frame, frameId);
  }

  #watchLinks(session: CdpSession): void {
    if (this.#watched.has(session)) return;
    this.#watched.add(session);
    const stopListening = session.on('Page.frameRequestedNavigation', ({ frameId, url, reason, disposition }) => {
      const opensTab = disposition === 'newTab' || disposition === 'newWindow';
      const leadsIntoFrame = disposition === 'currentTab' && reason === 'anchorClick' && !this.#isAtWorkIn(frameId);
      if ((opensTab || leadsIntoFrame) && /^https?:/.test(url)) this.#links.set(url.replace(/#.*/s, ''), { opensTab });
    });
    this.#cleanUps.push(stopListening);
  }

  /** A tab that a key opens has no opener, so only its address tells whose it is. */
  async #followLink(frameId: string, url: string): Promise<void> {
    const session = this.#tab.errand.frame?.target.session;
    // The page's word of a link can come later than the browser's of its request, but not later than a reply.
    if (session && !this.#followed.has(frameId))
      await withTimeout(CATCH_UP_MS, session.sendMayFail('Page.getFrameTree'));
    const link = this.#links.get(url);
    if (!link) return;
    this.#links.delete(url);
    this.#follow(frameId, link.opensTab ? { close: () => this.#close(frameId) } : {});
  }

  #follow(frameId: string, followed: FollowedFrame): void {
    if (!this.#followed.has(frameId)) this.#followed.set(frameId, followed);
    this.#underWay.add(frameId);
  }

  /** A frame in another process is a target too, and is never closed. */
  async #close(targetId: string): Promise<void> {
    const { root } = this.#tab.connection;
    const type = (await root.sendMayFail('Target.getTargetInfo', { targetId }))?.targetInfo.type;
    if (type === 'page') await root.sendMayFail('Target.closeTarget', { targetId });
  }

  #arrive(frameId: string): void {
    this.#underWay.delete(frameId);
    this.#changes.emit();
  }
}
