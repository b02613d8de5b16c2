import type { RequestedNavigation } from '../../core/events-driver.js';
import type { InterceptionDriver, PageDriver, PausedNavigation } from '../../core/page-driver.js';
import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import { createListeners } from '../../util/listeners.js';
import { withTimeout } from '../../util/timeout.js';
import { waitForValue } from '../../util/waiting.js';
import { ProcessObserver } from '../process-observer.js';

/** Decides on a navigation's request. Returns the message for the agent if it may not be sent. */
export type NavigationCheck = (request: PausedNavigation) => string | undefined | Promise<string | undefined>;

/** A frame or a new tab that a call has sent somewhere. A tab is closed if its navigation is refused. */
interface FollowedFrame {
  close?(): Promise<void>;
}

/** How long a busy page may hold up a request that is perhaps not its own. */
const MAX_FLUSH_MS = 1000;

/**
 * Stops the navigations of one call before they request a document that is not allowed: those of its tab, of the frame
 * that it works in, and of the tabs and frames that its links lead into. What a page embeds by itself passes.
 */
export class NavigationGuard {
  /** Resolves once navigations are intercepted. */
  readonly ready: Promise<unknown>;
  readonly #driver: PageDriver;
  readonly #interception: InterceptionDriver;
  readonly #check: NavigationCheck;
  readonly #observer: ProcessObserver;
  readonly #stopIntercepting: () => void;
  /** The addresses of clicked links that open in another tab or frame, until they are requested. */
  readonly #links = new Map<string, { opensTab: boolean }>();
  readonly #followed = new Map<string, FollowedFrame>();
  /** The followed frames that have no response yet. */
  readonly #pending = new Set<string>();
  readonly #changes = createListeners();
  #refusal: string | undefined;
  #undecided = 0;

  constructor(driver: PageDriver, interception: InterceptionDriver, check: NavigationCheck) {
    this.#driver = driver;
    this.#interception = interception;
    this.#check = check;
    this.#observer = new ProcessObserver(driver, () => ({ onNavigationRequested: (each) => this.#noteLink(each) }));
    const { ready, stop } = interception.interceptNavigations({
      onRequest: (request) => this.#onRequest(request),
      onResponse: (frameId) => this.#settle(frameId),
      onPopUp: (popUp) => this.#follow(popUp.id, popUp),
    });
    this.ready = ready;
    this.#stopIntercepting = stop;
  }

  /** Whether a request waits for its verdict, which may be a person's. */
  get isDeciding(): boolean {
    return this.#undecided > 0;
  }

  /** The message for the first navigation that was stopped since the last call of this. */
  takeRefusal(): string | undefined {
    const refusal = this.#refusal;
    this.#refusal = undefined;
    return refusal;
  }

  /** Runs a step, and waits until what it has opened in other tabs and frames is stopped or has a response. */
  async runGuarded<Result>(step: () => Promise<Result>): Promise<Result> {
    this.#observer.includeNewProcesses();
    const result = await step();
    await waitForValue(this.#changes.add, () => !this.#links.size && !this.#pending.size, MAX_TARGET_WAIT_MS);
    // A tab that stays empty holds up no further step.
    this.#links.clear();
    this.#pending.clear();
    return result;
  }

  dispose(): void {
    this.#stopIntercepting();
    this.#observer.stop();
  }

  async #onRequest(request: PausedNavigation): Promise<'abort' | 'follow' | undefined> {
    const { frameId, url } = request;
    const isOwn = this.#isOwnFrame(frameId);
    if (!isOwn) await this.#followLink(frameId, url);
    const followed = this.#followed.get(frameId);
    if (!isOwn && !followed) return undefined;

    this.#undecided++;
    const refusal = await Promise.resolve(this.#check(request)).finally(() => this.#undecided--);
    if (!refusal) return followed && 'follow';
    this.#refusal ??= refusal;
    await followed?.close?.();
    this.#settle(frameId);
    return 'abort';
  }

  /** Whether this is the top frame, the frame that the call works in, or one between them. */
  #isOwnFrame(frameId: string): boolean {
    const { topFrameId, lifecycle } = this.#driver;
    return frameId === topFrameId || Boolean(lifecycle?.containsActiveFrame(frameId));
  }

  #noteLink({ frameId, url, trigger, opensIn }: RequestedNavigation): void {
    const opensTab = opensIn === 'new-tab';
    const leadsIntoFrame = opensIn === 'frame' && trigger === 'link' && !this.#isOwnFrame(frameId);
    if ((opensTab || leadsIntoFrame) && /^https?:/.test(url)) this.#links.set(url.replace(/#.*/s, ''), { opensTab });
  }

  /** Follows a frame whose request is for a clicked link. A tab that a key opens has no opener, so only the address tells. */
  async #followLink(frameId: string, url: string): Promise<void> {
    // The page may report the link after the browser has reported its request.
    if (!this.#followed.has(frameId)) await withTimeout(MAX_FLUSH_MS, this.#interception.flushEvents());
    const link = this.#links.get(url);
    if (!link) return;
    this.#links.delete(url);
    this.#follow(frameId, link.opensTab ? { close: () => this.#interception.closeTab(frameId) } : {});
  }

  #follow(frameId: string, followed: FollowedFrame): void {
    if (!this.#followed.has(frameId)) this.#followed.set(frameId, followed);
    this.#pending.add(frameId);
  }

  #settle(frameId: string): void {
    this.#pending.delete(frameId);
    this.#changes.emit();
  }
}
