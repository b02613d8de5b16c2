import { PagewireError } from '../../core/errors.js';
import type { Page, PageOpener, PageRegistrar } from '../../core/page.js';
import { errorMessage } from '../../util/error-message.js';
import { allIgnoringErrors, ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import { runUnlessAborted } from '../../util/waiting.js';
import { CdpBrowser } from './browser.js';
import { resolveDownloadFolder } from './download-folder.js';
import { type LaunchOptions, launchBrowser } from './launch.js';
import { buildPageScripts, type PageScriptOptions, type PageScripts } from './page-scripts.js';
import { parseCdpEndpoint, parseTypedUrl } from './url.js';

export interface BrowserSourceOptions extends LaunchOptions, PageScriptOptions {
  /** Running browsers to attach to. With any, none is launched. */
  cdp?: readonly string[];
  cdpHeaders?: Record<string, string>;
  watchExceptions?: boolean;
  navigationTimeoutMs?: number;
  recordsConsole?: boolean;
  allowsDebugging?(url: string): boolean;
  warn?(message: string): void;
}

/** Holds one browser, which is launched or attached at first need, and again after it has gone. */
interface Slot {
  endpoint?: URL;
  starting?: Promise<CdpBrowser>;
  browser?: CdpBrowser;
  /** The ids of pagewire's own tabs in an attached one. */
  opened: Set<string>;
}

/** How long a listing waits for a browser that is slow to let pagewire in. */
const RECONNECT_MS = 5000;
/** How long `close` may take to connect once more, where the last connection broke before pagewire's tabs were closed. */
const CLEANUP_CONNECTION_MS = 2000;

/** The browser source: the one browser that pagewire launches, or all that it attaches to. */
export class BrowserSource implements PageOpener {
  readonly #directory: PageRegistrar;
  readonly #options: BrowserSourceOptions;
  readonly #slots: Slot[];
  #scripts: PageScripts | undefined;
  readonly #closing = new AbortController();

  readonly readUrl = parseTypedUrl;

  constructor(directory: PageRegistrar, options: BrowserSourceOptions = {}) {
    this.#directory = directory;
    this.#options = options;
    const endpoints = new Set(options.cdp?.map((typed) => parseCdpEndpoint(typed).href));
    if (endpoints.size && options.ignoreHttpsErrors)
      throw new PagewireError(
        'invalid_input',
        '--ignore-https-errors is for a browser that pagewire launches. With --cdp, leave it out, and have that browser trust the certificate or start it with --ignore-certificate-errors.',
      );
    this.#slots = (endpoints.size ? [...endpoints].map((href) => new URL(href)) : [undefined]).map((endpoint) => ({
      endpoint,
      opened: new Set(),
    }));
  }

  /** Opens the URL in the browser with the fewest tabs. */
  async open(url: URL, signal?: AbortSignal): Promise<Page> {
    this.#directory.assertRoomForPage();
    const first = await Promise.any(this.#slots.map((slot) => this.#ensureBrowser(slot))).catch(
      (all: AggregateError) => {
        throw all.errors[0];
      },
    );
    const alive = this.#slots.flatMap(({ browser }) => (browser?.isAlive ? [browser] : []));
    return alive
      .reduce((best, browser) => (browser.tabCount < best.tabCount ? browser : best), first)
      .open(url, signal);
  }

  async reconnect(): Promise<void> {
    const warn = (error: unknown): unknown => this.#closing.signal.aborted || this.#options.warn?.(errorMessage(error));
    const attempts = this.#slots.map((slot) => slot.endpoint && this.#ensureBrowser(slot).catch(warn));
    await withTimeout(RECONNECT_MS, Promise.all(attempts));
  }

  async close(): Promise<void> {
    // The abort ends an attachment that is under way. A launch has to finish for its browser to be closed.
    this.#closing.abort();
    await allIgnoringErrors(this.#slots.map((slot) => this.#closeSlot(slot)));
  }

  async #closeSlot(slot: Slot): Promise<void> {
    const { endpoint, opened } = slot;
    await (slot.browser ?? (await slot.starting?.catch(ignore())))?.close();
    if (!endpoint || !opened.size) return;
    const { attachBrowser } = await import('./attach.js');
    const timeout = AbortSignal.timeout(CLEANUP_CONNECTION_MS);
    const connection = await attachBrowser(endpoint, this.#options.cdpHeaders, timeout);
    const close = (targetId: string): unknown => connection.root.sendMayFail('Target.closeTarget', { targetId });
    await runUnlessAborted(timeout, () => Promise.all([...opened].map(close)));
    connection.close();
  }

  async #ensureBrowser(slot: Slot): Promise<CdpBrowser> {
    if (this.#closing.signal.aborted) throw shuttingDown();
    if (slot.browser?.isAlive) return slot.browser;
    slot.starting ??= this.#start(slot).finally(() => {
      slot.starting = undefined;
    });
    return slot.starting;
  }

  async #start(slot: Slot): Promise<CdpBrowser> {
    // The last browser has to let go of the profile first.
    await slot.browser?.close();
    slot.browser = undefined;
    this.#scripts ??= buildPageScripts({ ...this.#options, intercepts: this.#options.intercepts || !slot.endpoint });
    const shared = {
      directory: this.#directory,
      scripts: this.#scripts,
      watchExceptions: this.#options.watchExceptions,
      recordsConsole: this.#options.recordsConsole,
      allowsDebugging: this.#options.allowsDebugging,
      navigationTimeoutMs: this.#options.navigationTimeoutMs,
    };
    if (slot.endpoint) {
      const { attachBrowser } = await import('./attach.js');
      const { signal } = this.#closing;
      const connection = await attachBrowser(slot.endpoint, this.#options.cdpHeaders, signal);
      try {
        slot.browser = await runUnlessAborted(signal, () =>
          CdpBrowser.start({
            ...shared,
            connection,
            opened: slot.opened,
            unattended: false,
            downloadFolder: () => resolveDownloadFolder(this.#options.downloads),
          }),
        );
      } finally {
        if (!slot.browser) connection.close();
      }
      if (!slot.browser) throw shuttingDown();
    } else {
      const { connection, headless, downloads, close } = await launchBrowser(this.#options);
      slot.browser = await CdpBrowser.start({
        ...shared,
        connection,
        opened: new Set(),
        unattended: headless,
        quit: close,
        downloads,
        downloadFolder: async () => downloads,
      });
    }
    return slot.browser;
  }
}

function shuttingDown(): PagewireError {
  return new PagewireError('unavailable', 'pagewire is shutting down.');
}
