import pTimeout from 'p-timeout';
import { followFrame, settledTools } from '../../../page/entries/library.js';
import { MAX_NAVIGATION_MS } from '../../../protocol/playground/host-channel.js';
import { PLAYGROUND_TOOL_PREFIX } from '../../../protocol/playground/tools.js';
import { ignore } from '../../../util/ignore.js';
import { NEW_DOCUMENT_EVENT, SITE_FRAME_NAME } from '../in-site/shared.js';
import { confirmUnload, UnloadCanceledError } from './before-unload.js';

/**
 * The frame's sandbox flags. Top navigation is not allowed: a link that replaced the shell would end its temporary
 * sites.
 */
const SANDBOX = ['scripts', 'same-origin', 'forms', 'downloads', 'popups', 'popups-to-escape-sandbox'];
/** How long to wait for a page's tools. The quiet time is longer than the gap between two batches of tool changes. */
const TOOL_SETTLING = { quietMs: 150, timeoutMs: 1500 };
/**
 * How long emptying the frame may take. Only a cross-origin page, whose `beforeunload` prompt can't be seen from here,
 * takes longer.
 */
const CLEAR_TIMEOUT_MS = 10_000;
const BLANK = 'about:blank';

export interface SiteFrameOptions {
  /** False in a headless browser, where an alert() would block the tab for good. */
  allowDialogs: boolean;
  /** The frame has another URL, or another document. */
  onNavigated(): void;
  onLoad(): void;
  onActivity(): void;
}

interface History extends EventTarget {
  canGoBack: boolean;
  canGoForward: boolean;
  back(): { finished: Promise<unknown> };
  forward(): { finished: Promise<unknown> };
}

/**
 * The <iframe> that shows a WordPress site. It navigates the frame, and passes the tools of plugins up to the shell.
 */
export class SiteFrame {
  readonly element: HTMLIFrameElement = document.createElement('iframe');
  readonly #allowDialogs: boolean;

  constructor({ allowDialogs, onNavigated, onLoad, onActivity }: SiteFrameOptions) {
    const { element } = this;
    this.#allowDialogs = allowDialogs;
    element.title = 'WordPress';
    element.name = SITE_FRAME_NAME;
    element.allow = 'tools; clipboard-write';
    element.sandbox.add(...[...SANDBOX, ...(allowDialogs ? ['modals'] : [])].map((name) => `allow-${name}`));
    followFrame(element, { from: [location.origin], reserve: [PLAYGROUND_TOOL_PREFIX] });
    const follow = (): void => {
      for (const type of ['focus', 'pointerdown']) this.view()?.addEventListener(type, onActivity, true);
      this.#history()?.addEventListener('currententrychange', onNavigated);
      for (const type of ['hashchange', 'popstate']) this.view()?.addEventListener(type, onNavigated);
      onNavigated();
    };
    element.addEventListener(NEW_DOCUMENT_EVENT, follow);
    element.addEventListener('load', () => {
      follow();
      onLoad();
    });
  }

  /** The frame's window. Absent once a link has led to another origin. */
  view(): (Window & typeof globalThis) | undefined {
    return this.element.contentDocument?.defaultView ?? undefined;
  }

  /** The frame's URL. Empty at another origin. */
  url(): string {
    return this.element.contentDocument?.URL ?? '';
  }

  get isBlank(): boolean {
    return this.url() === BLANK;
  }

  /** The HTTP status of its page, where the browser tells it. */
  status(): number | undefined {
    return this.#navigation()?.responseStatus;
  }

  get cameFromHistory(): boolean {
    return this.#navigation()?.type === 'back_forward';
  }

  /**
   * Navigates to about:blank, from which Back returns. Rejects with `UnloadCanceledError` if the person wants to stay.
   */
  async clear(): Promise<void> {
    // A blank frame may have a navigation pending.
    if (this.isBlank) return this.view()?.stop();
    this.#confirmUnload();
    const isBlank = (): boolean => this.isBlank;
    await this.#waitForLoad(() => this.#assign(BLANK), isBlank, {
      milliseconds: CLEAR_TIMEOUT_MS,
      message: new UnloadCanceledError(),
    });
  }

  /** Replaces the page with about:blank, without a question and without a history entry to go back to. */
  discard(): void {
    if (!this.isBlank) this.element.contentWindow?.location.replace(BLANK);
  }

  /** Resolves once the page has loaded and its tools are listed. */
  async load(url: URL, signal?: AbortSignal): Promise<void> {
    const { location } = this.element.contentWindow as Window;
    const isSameDocument = url.href.includes('#') && url.href.split('#')[0] === this.url().split('#')[0];
    if (isSameDocument && url.href !== this.url()) return this.#assign(url.href);
    await this.#navigate(() => {
      if (isSameDocument) location.reload();
      else if (this.isBlank) location.replace(url);
      else this.#assign(url.href);
    }, signal);
  }

  /** Goes back or forward in the frame's own history, which never leads out of the playground. */
  async traverse(way: 'back' | 'forward', signal?: AbortSignal): Promise<void> {
    const history = this.#history();
    if (!history?.[way === 'back' ? 'canGoBack' : 'canGoForward'])
      throw new Error(`The site's frame has no page to go ${way} to. Use playground_navigate.`);
    await this.#navigate(() => history[way]().finished, signal);
  }

  async #navigate(start: () => unknown, signal?: AbortSignal): Promise<void> {
    this.#confirmUnload();
    const before = this.element.contentDocument;
    const isNew = (): boolean => (!before || this.element.contentDocument !== before) && !this.isBlank;
    const message = `The page did not load within ${MAX_NAVIGATION_MS / 1000} s. If it is a download, request it instead.`;
    await this.#waitForLoad(start, isNew, { milliseconds: MAX_NAVIGATION_MS, message, signal });
    await settledTools(TOOL_SETTLING);
  }

  /**
   * Calls `start` and waits for the expected document. For a same-document navigation, `start` returns a promise that
   * ends the wait.
   */
  async #waitForLoad(
    start: () => unknown,
    isExpected: () => boolean,
    limit: { milliseconds: number; message: string | Error; signal?: AbortSignal },
  ): Promise<void> {
    const done = new AbortController();
    const loaded = new Promise((resolve) => {
      this.element.addEventListener('load', () => isExpected() && resolve(undefined), { signal: done.signal });
      const move = start();
      if (move) Promise.resolve(move).then(resolve, ignore());
    });
    await pTimeout(loaded, limit).finally(() => done.abort());
  }

  #confirmUnload(): void {
    const view = this.view();
    if (view && this.#allowDialogs) confirmUnload(view);
  }

  /** Sets `location.href`, which unlike `location.assign` is allowed on a cross-origin window. */
  #assign(url: string): void {
    (this.element.contentWindow as Window).location.href = url;
  }

  #navigation(): PerformanceNavigationTiming | undefined {
    return this.view()?.performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming | undefined;
  }

  #history(): History | undefined {
    return (this.view() as { navigation?: History } | undefined)?.navigation;
  }
}
