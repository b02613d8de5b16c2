import type { BrowserPrompt, BrowserPromptWatcher } from '../../core/browser-prompts.js';
import { attempt } from '../../util/ignore.js';
import { clearOwnTimeout, setOwnTimeout } from '../own-timers.js';
import type { Untyped } from '../registry/dialects.js';
import { proxyBrowserPrompts } from './proxies.js';

/** How long `take` waits, and how long the watcher then lasts without another, in case pagewire has lost the tab. */
const POLL_MS = 5000;
/** How long a request counts as the person's after their own click or key. Chromium's user activation lasts as long. */
const PERSONS_INPUT_MS = 5000;

/** Keeps the proxies in a document and in its same-origin frames and pop-ups, and collects what they report. */
export class PromptWatcher implements BrowserPromptWatcher {
  readonly #lifetime = new AbortController();
  readonly stopped = this.#lifetime.signal;
  readonly #isUnattended: boolean;
  /** A window object outlasts a navigation, so its `Object` stands for the functions that it has at present. */
  readonly #realms = new Map<unknown, { view: Untyped; restore(): void }>();
  readonly #prompts = new Set<BrowserPrompt>();
  #timer = setOwnTimeout(() => this.stop(), POLL_MS);
  #reply: ((prompts: string) => void) | undefined;
  /** The last reply, until the next `take` shows that it has arrived. */
  #unconfirmed: BrowserPrompt[] = [];
  #isAgentsInput = true;
  #personsInputAt = -Infinity;

  constructor(isUnattended: boolean) {
    this.#isUnattended = isUnattended;
    this.include(window);
    // The document may live on in the back/forward cache, where pagewire can't reach it.
    addEventListener('pagehide', () => this.stop(), { signal: this.stopped });
  }

  /** Adds a window and its frames. One of another origin throws at the first access, and has a watcher of its own. */
  include(view: Untyped): void {
    if (!view || this.stopped.aborted) return;
    attempt(() => {
      const options = { capture: true, passive: true, signal: this.stopped };
      // A new, empty frame fires `load` as it is inserted, and so before the page can call its `print`.
      view.document.addEventListener('load', this.#onLoad, options);
      for (const type of ['pointerdown', 'keydown']) view.addEventListener(type, this.#onInput, options);
      if (!this.#realms.has(view.Object)) this.#addProxies(view);
      for (let index = 0; index < view.length; index++) this.include(view[index]);
    });
  }

  /** A new tab's first page keeps the window, and so the watcher, of its empty document. The pending `take` is lost. */
  reconnect(): void {
    this.#reply = undefined;
    for (const prompt of this.#unconfirmed) this.#prompts.add(prompt);
  }

  setAgentsInput(isAgents: boolean): void {
    this.#isAgentsInput = isAgents;
    if (isAgents) this.#personsInputAt = -Infinity;
  }

  take(): Promise<string> {
    this.stopped.throwIfAborted();
    this.#unconfirmed = [];
    this.#flush();
    for (const [realm, { view }] of this.#realms)
      if (view.closed || attempt(() => view.Object) !== realm) this.#realms.delete(realm);
    return new Promise((resolve) => {
      this.#reply = resolve;
      clearOwnTimeout(this.#timer);
      if (this.#prompts.size) this.#flush();
      else this.#timer = setOwnTimeout(() => this.#flush(), POLL_MS);
    });
  }

  stop(): void {
    this.#flush();
    clearOwnTimeout(this.#timer);
    this.#lifetime.abort();
    for (const { restore } of this.#realms.values()) attempt(restore);
    this.#realms.clear();
  }

  readonly #onLoad = ({ target }: Untyped): void => this.include(target.contentWindow);

  readonly #onInput = ({ isTrusted }: Event): void => {
    if (isTrusted && !this.#isAgentsInput) this.#personsInputAt = performance.now();
  };

  #addProxies(view: Untyped): void {
    const restore = proxyBrowserPrompts(view, {
      isActive: () => !this.stopped.aborted && performance.now() - this.#personsInputAt > PERSONS_INPUT_MS,
      isUnattended: this.#isUnattended,
      report: (prompt) => {
        this.#prompts.add(prompt);
        this.#flush();
      },
      onPopUp: (opened) => this.include(opened),
    });
    this.#realms.set(view.Object, { view, restore });
  }

  #flush(): void {
    if (!this.#reply) return;
    this.#unconfirmed = [...this.#prompts];
    this.#reply(this.#unconfirmed.join());
    this.#reply = undefined;
    this.#prompts.clear();
    clearOwnTimeout(this.#timer);
    this.#timer = setOwnTimeout(() => this.stop(), POLL_MS);
  }
}
