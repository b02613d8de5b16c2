import { PagewireError } from '../../core/errors.js';
import type { Page, PageRegistrar } from '../../core/page.js';
import type { HttpServer } from '../../http/server.js';
import { extensionPausedError, MAX_EXTENSION_WAIT_MS } from '../../protocol/extension-link.js';
import { EXTENSION_LINK_PATH } from '../../protocol/pairing.js';
import { allIgnoringErrors } from '../../util/ignore.js';
import { createListeners } from '../../util/listeners.js';
import { webOriginOf } from '../../util/origin.js';
import { withTimeout } from '../../util/timeout.js';
import { waitForValue } from '../../util/waiting.js';
import { acceptExtensionSockets } from '../relay/extension-endpoint.js';
import type { ExtensionConnection } from './connection.js';
import { PairedBrowser } from './paired-browser.js';

/** What the extension source reports to its host: warnings, and the person's answers to questions. */
export interface ExtensionEvents {
  warn(message: string): void;
  onAnswer(id: string, allow: boolean): void;
}

const CLOSE_MS = 1000;
const MAX_SITES_NAMED = 50;

/** The extension source: the allowed tabs of each browser that has the paired extension. */
export class ExtensionSource {
  readonly #directory: PageRegistrar;
  readonly #events: ExtensionEvents;
  readonly #navigationTimeoutMs: number | undefined;
  readonly #browsers = new Map<string, PairedBrowser>();
  readonly #changes = createListeners();
  /** The port that the extension has to be paired with. */
  #port = 0;
  #waitsUntil = Infinity;
  #refusal: string | undefined;
  #stopAccepting: (() => void) | undefined;

  /** Fires when a browser connects or disconnects, or the person's choices in it change. */
  readonly onChange = this.#changes.add;

  constructor(directory: PageRegistrar, events: ExtensionEvents, navigationTimeoutMs?: number) {
    this.#navigationTimeoutMs = navigationTimeoutMs;
    this.#directory = directory;
    this.#events = events;
  }

  listenOn(server: HttpServer): void {
    this.#waitsUntil = performance.now() + MAX_EXTENSION_WAIT_MS;
    this.#stopAccepting = acceptExtensionSockets(server, EXTENSION_LINK_PATH, {
      onRefused: (message) => this.noteRefusal(message),
      onPaired: (socket, id) => {
        this.#refusal = undefined;
        (this.#browsers.get(id) ?? this.#add(id)).acceptSocket(socket);
      },
    });
  }

  announce(port: number): void {
    this.#port = port;
    this.#events.warn(`Waiting for the extension on http://127.0.0.1:${port}. ${this.#setupAdvice()}`);
  }

  /** Warns that an extension was refused, once for each reason, although it keeps retrying. */
  noteRefusal(message: string): void {
    if (message !== this.#refusal) this.#events.warn(message);
    this.#refusal = message;
  }

  /** Stays true while a browser's connection is broken for a moment. */
  get hasBrowser(): boolean {
    return this.#browsers.size > 0;
  }

  links(): ExtensionConnection[] {
    return [...this.#browsers.values()].flatMap(({ ready }) => ready ?? []);
  }

  /** Whether this browser may answer a question about the page: the one that has it, or any for another source's. None that is paused. */
  mayAnswer(link: ExtensionConnection, page: Page | undefined): boolean {
    const browser = [...this.#browsers.values()].find(({ ready }) => ready === link);
    if (!browser || browser.choices().isPaused) return false;
    return page?.kind !== 'extension' || browser.has(page);
  }

  async open(url: URL, signal: AbortSignal = new AbortController().signal): Promise<Page> {
    await waitForValue(this.onChange, () => this.links().length, MAX_EXTENSION_WAIT_MS);
    const ready = [...this.#browsers.values()].filter((browser) => browser.ready);
    const allows = ({ choices }: PairedBrowser): boolean =>
      !choices().isPaused && choices().sites.includes(webOriginOf(url.href));
    // A browser that does not allow the site gives the refusal itself.
    const browser = ready.find(allows) ?? ready[0];
    if (!browser) throw new PagewireError('unavailable', this.#notConnectedMessage());
    return browser.open(url, signal);
  }

  /** Gives the extension time to find a pagewire that has just started, or whose connection has just broken. */
  async reconnect(): Promise<void> {
    const isSettled = (): boolean => [...this.#browsers.values()].every(({ ready }) => ready);
    const timeoutMs = Math.min(this.#waitsUntil - performance.now(), MAX_EXTENSION_WAIT_MS);
    if (!this.#browsers.size && timeoutMs > 0) await waitForValue(this.onChange, () => this.#browsers.size, timeoutMs);
    if (!isSettled()) await waitForValue(this.onChange, isSettled, MAX_EXTENSION_WAIT_MS);
  }

  /** Why there may be no pages. */
  hints(): string[] {
    const choices = [...this.#browsers.values()].flatMap((browser) => (browser.ready ? browser.choices() : []));
    if (!choices.length) return [this.#notConnectedMessage()];
    if (choices.every(({ isPaused }) => isPaused)) return [extensionPausedError().message];
    const sites = [...new Set(choices.flatMap(({ sites, isPaused }) => (isPaused ? [] : sites)))];
    const more = sites.length > MAX_SITES_NAMED ? ` and ${sites.length - MAX_SITES_NAMED} more` : '';
    const allowed = sites.length ? sites.slice(0, MAX_SITES_NAMED).join(', ') + more : 'none yet';
    return [`Only tabs of the sites that the person has allowed in the extension's popup are shared: ${allowed}.`];
  }

  async close(): Promise<void> {
    await withTimeout(CLOSE_MS, allIgnoringErrors(this.links().map((link) => link.request('leave', []))));
    this.#stopAccepting?.();
    for (const browser of this.#browsers.values()) browser.close();
  }

  #notConnectedMessage(): string {
    const fix =
      'If its browser is running, try again in 30 s. Or ask the person to start that, and to look at the popup';
    return this.#refusal ?? `The pagewire extension is not connected. ${fix}. ${this.#setupAdvice()}`;
  }

  #setupAdvice(): string {
    return `"pagewire extension --port ${this.#port}" sets it up.`;
  }

  #add(id: string): PairedBrowser {
    const events = {
      onAnswer: this.#events.onAnswer,
      onGone: () => this.#browsers.delete(id) && this.#changes.emit(),
    };
    const browser = new PairedBrowser(this.#directory, events, this.#navigationTimeoutMs);
    browser.onChange(this.#changes.emit);
    this.#browsers.set(id, browser);
    this.#changes.emit();
    return browser;
  }
}
