import pTimeout from 'p-timeout';
import { MAX_NAVIGATION_MS } from '../../core/limits.js';
import { followFrame, settledTools } from '../../page/entries/library.js';
import { TOOL_PREFIX } from '../tools/definitions.js';

/** No top navigation: a link that replaced the shell would end its temporary sites. */
const SANDBOX = ['scripts', 'same-origin', 'forms', 'downloads', 'popups', 'popups-to-escape-sandbox'];
/** Longer than the gap between two batches of tool changes. */
const SETTLING = { quietMs: 150, timeoutMs: 1500 };

export interface FrameOptions {
  /** Where nobody watches, an alert() would stop the tab for good. */
  allowDialogs: boolean;
  onUrl(url: string): void;
  onActivity(): void;
}

/** The frame that shows WordPress, and passes its plugins' tools up to this document. */
export class Frame {
  readonly element: HTMLIFrameElement = document.createElement('iframe');

  constructor({ allowDialogs, onUrl, onActivity }: FrameOptions) {
    const { element } = this;
    element.title = 'WordPress';
    element.allow = 'tools; clipboard-write';
    element.sandbox.add(...[...SANDBOX, ...(allowDialogs ? ['modals'] : [])].map((name) => `allow-${name}`));
    followFrame(element, { from: [location.origin], reserve: [TOOL_PREFIX] });
    element.addEventListener('load', () => {
      const inner = element.contentDocument?.defaultView;
      const tell = (): void => onUrl(this.url());
      for (const type of ['focus', 'pointerdown']) inner?.addEventListener(type, onActivity, true);
      (inner as { navigation?: EventTarget } | undefined)?.navigation?.addEventListener('currententrychange', tell);
      tell();
    });
  }

  /** Empty once a link has led to another origin. */
  url(): string {
    return this.element.contentDocument?.URL ?? '';
  }

  clear(): void {
    if (this.url() !== 'about:blank') this.element.contentWindow?.location.replace('about:blank');
  }

  /** Resolves once the page has loaded and its tools are listed. */
  async load(url: URL, signal?: AbortSignal): Promise<void> {
    const { element } = this;
    const { location } = element.contentWindow as Window;
    const before = element.contentDocument;
    const isSameDocument = url.href.includes('#') && url.href.split('#')[0] === this.url().split('#')[0];
    if (isSameDocument && url.href !== this.url()) return location.replace(url);

    const done = new AbortController();
    const loaded = new Promise<void>((resolve) => {
      const isNew = (): boolean => (!before || element.contentDocument !== before) && this.url() !== 'about:blank';
      element.addEventListener('load', () => isNew() && resolve(), { signal: done.signal });
    });
    if (isSameDocument) location.reload();
    else location.replace(url);
    const message = `The page did not load within ${MAX_NAVIGATION_MS / 1000} s. If it is a download, request it instead.`;
    await pTimeout(loaded, { milliseconds: MAX_NAVIGATION_MS, message, signal }).finally(() => done.abort());
    await settledTools(SETTLING);
  }
}
