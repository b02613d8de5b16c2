import { messageOf, PagewireError } from '../../core/errors.js';
import type { Merge, Page, PageOpener } from '../../hub/directory.js';
import { Browser } from './browser.js';
import { atMost } from './deadline.js';
import { type LaunchOptions, launchBrowser } from './launch.js';
import { type PageScripts, pageScripts, type ScriptOptions } from './page-scripts.js';
import { readEndpoint, readUrl } from './url.js';

export interface BrowsersOptions extends LaunchOptions, ScriptOptions {
  /** Running browsers to attach to. With any, none is launched. */
  cdp?: readonly string[];
  cdpHeaders?: Record<string, string>;
  /** Schemes that an agent may open besides http and https. */
  allowSchemes?: readonly string[];
  warn?(message: string): void;
}

/** The place of one browser, which is filled on first need and again after it has gone. */
interface Slot {
  endpoint?: URL;
  starting?: Promise<Browser>;
  browser?: Browser;
}

/** How long a listing waits for a browser that is slow to let pagewire in. */
const RECONNECT_MS = 5000;

/** The browser source: the one browser that pagewire launches, or all that it attaches to. */
export class Browsers implements PageOpener {
  readonly #merge: Merge;
  readonly #options: BrowsersOptions;
  readonly #slots: Slot[];
  #scripts: PageScripts | undefined;
  #isClosed = false;

  constructor(merge: Merge, options: BrowsersOptions = {}) {
    this.#merge = merge;
    this.#options = options;
    const endpoints = new Set(options.cdp?.map((typed) => readEndpoint(typed).href));
    this.#slots = endpoints.size ? [...endpoints].map((href) => ({ endpoint: new URL(href) })) : [{}];
  }

  /** Opens a URL for an agent, who may name only the allowed schemes. */
  async open(typed: string, signal?: AbortSignal): Promise<Page> {
    const url = readUrl(typed);
    const scheme = url.protocol.slice(0, -1);
    if (['http', 'https', ...(this.#options.allowSchemes ?? [])].includes(scheme)) return this.openTrusted(url, signal);
    throw new PagewireError(
      'denied',
      `Only http and https URLs may be opened. The user can allow this one with --allow-scheme ${scheme}.`,
    );
  }

  /** Opens a URL that the user gave, in the browser with the fewest tabs. */
  async openTrusted(url: URL, signal?: AbortSignal): Promise<Page> {
    this.#merge.assertRoomForPage();
    const first = await Promise.any(this.#slots.map((slot) => this.#fill(slot))).catch((all: AggregateError) => {
      throw all.errors[0];
    });
    const alive = this.#slots.flatMap(({ browser }) => (browser?.isAlive ? [browser] : []));
    return alive.reduce((best, browser) => (browser.load < best.load ? browser : best), first).open(url, signal);
  }

  async reconnect(): Promise<void> {
    const warn = (error: unknown): void => this.#options.warn?.(messageOf(error));
    const attempts = this.#slots.map((slot) => slot.endpoint && this.#fill(slot).catch(warn));
    await atMost(RECONNECT_MS, Promise.all(attempts));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    // A launch has to finish for its browser to be closed; a pending attachment leaves nothing behind.
    await Promise.allSettled(
      this.#slots.map(async (slot) => (slot.browser ?? (slot.endpoint ? undefined : await slot.starting))?.close()),
    );
  }

  async #fill(slot: Slot): Promise<Browser> {
    if (this.#isClosed) throw new PagewireError('unavailable', 'pagewire is shutting down.');
    if (slot.browser?.isAlive) return slot.browser;
    slot.starting ??= this.#start(slot).finally(() => {
      slot.starting = undefined;
    });
    return slot.starting;
  }

  async #start(slot: Slot): Promise<Browser> {
    // The last browser has to let go of the profile first.
    await slot.browser?.close();
    slot.browser = undefined;
    this.#scripts ??= pageScripts(this.#options);
    const shared = { merge: this.#merge, scripts: this.#scripts };
    if (slot.endpoint) {
      const { attachBrowser } = await import('./attach.js');
      const connection = await attachBrowser(slot.endpoint, this.#options.cdpHeaders);
      slot.browser = await Browser.start({ ...shared, connection, unattended: false });
    } else {
      const { connection, headless, close } = await launchBrowser(this.#options);
      slot.browser = await Browser.start({ ...shared, connection, unattended: headless, quit: close });
    }
    return slot.browser;
  }
}
