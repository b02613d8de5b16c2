import type { Protocol } from 'devtools-protocol';
import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import type { CdpSession } from '../../drivers/cdp/connection.js';
import { ExceptionCollector } from '../../drivers/cdp/exception-collector.js';
import type { BrowserTabs } from '../../drivers/cdp/tab-handle.js';
import { errorMessage } from '../../util/error-message.js';
import { withTimeout } from '../../util/timeout.js';
import { withoutCredentials } from '../../util/url-credentials.js';
import { createWindowIdMapper } from '../window-ids.js';
import { saveDownloads } from './downloads.js';
import { PopUpLimiter } from './pop-ups.js';
import { BrowserTab, type BrowserTabOptions } from './tab.js';

export interface CdpBrowserOptions extends Omit<BrowserTabOptions, 'browser' | 'isIntercepted'> {
  /** Ends a browser that pagewire launched. One that it attached to has none. */
  quit?(): Promise<void>;
  /** Where a launched browser saves downloads. */
  downloads?: string;
  /** Where pagewire saves what it makes itself. */
  downloadFolder(): Promise<string>;
  watchExceptions?: boolean;
  /** The tabs that pagewire has opened and that are not known to be closed. They outlast a connection. */
  opened: Set<string>;
}

/** A frozen or discarded tab never answers, and the others must not wait for it. */
const FIRST_LISTING_MS = 1000;
const COMMAND_MS = 30_000;
const CLOSE_MS = 1000;
const RESUME_MS = 5000;

/** One launched or attached browser. It makes a page of the hub for each tab, and opens and closes tabs. */
export class CdpBrowser {
  readonly #options: CdpBrowserOptions;
  readonly #tabs = new Map<string, BrowserTab>();
  readonly #windowNumber: (windowId?: number) => number;
  readonly #popUps = new PopUpLimiter();
  /** The empty tab that a launched browser starts with, which the first page takes over. */
  #initialTab: Promise<string> | undefined;
  #onTab: ((targetId: string) => void) | undefined;
  #latestTargetId: string | undefined;
  #opening = 0;
  #isHeadless: boolean;
  readonly #browserTabs: BrowserTabs = {
    tabOf: (frameId) => this.#tabOf(frameId)?.cdp,
    openTab: async () => (await this.#openOwnedTab()).cdp.id,
    closeTab: (targetId) => this.#closeTab(targetId),
    downloadFolder: () => this.#options.downloadFolder(),
  };

  private constructor(options: CdpBrowserOptions) {
    this.#options = options;
    this.#isHeadless = options.unattended;
    this.#windowNumber = createWindowIdMapper(options.directory);
  }

  static async start(options: CdpBrowserOptions): Promise<CdpBrowser> {
    const browser = new CdpBrowser(options);
    const { root } = options.connection;
    if (options.quit) {
      browser.#initialTab = new Promise((resolve) => {
        browser.#onTab = resolve;
      });
    }
    root.onUnfiltered('Target.attachedToTarget', (event) => browser.#onAttached(event));
    root.onEnd(() => void options.quit?.());
    const { downloads: folder, unattended } = options;
    if (folder) saveDownloads(root, { folder, unattended, tabOf: (frameId) => browser.#downloaderOf(frameId) });
    if (!options.quit) {
      void root.sendMayFail('Browser.getVersion', undefined, ({ userAgent }) => {
        browser.#isHeadless = userAgent.includes('HeadlessChrome');
      });
    }
    await browser.#command(
      root.send('Target.setAutoAttach', {
        autoAttach: true,
        waitForDebuggerOnStart: true,
        flatten: true,
        filter: [{ type: 'page' }],
      }),
    );
    if (!options.quit)
      await withTimeout(
        FIRST_LISTING_MS,
        Promise.all([...browser.#tabs.values()].map(({ cdp }) => cdp.ready.then(() => cdp.frames.refresh()))),
      );
    return browser;
  }

  get isAlive(): boolean {
    return !this.#options.connection.root.hasEnded;
  }

  /** The number of tabs, with those that are being opened. */
  get tabCount(): number {
    return this.#tabs.size + this.#opening;
  }

  async open(url: URL, signal?: AbortSignal): Promise<Page> {
    const { directory } = this.#options;
    const tab = await this.#openOwnedTab();
    const targetId = tab.cdp.id;
    try {
      await tab.cdp.navigate(url, signal);
      if (!this.#tabs.has(targetId))
        throw new PagewireError('unavailable', `The tab closed while ${withoutCredentials(url.href)} was loading.`);
      directory.activate(tab.page);
      return tab.page;
    } catch (error) {
      // A browser ends with its last tab, and the download with it.
      if (!this.#tabs.get(targetId)?.downloading.size) await this.#closeTab(targetId);
      throw error;
    }
  }

  /** Ends a launched browser. In any other, closes the tabs that pagewire opened and leaves the rest as they are. */
  async close(): Promise<void> {
    const { quit, connection, opened } = this.#options;
    if (quit) return quit();
    for (const tab of this.#tabs.values()) tab.release();
    const closings = [...opened].map((targetId) => this.#closeTab(targetId));
    await withTimeout(CLOSE_MS, Promise.all([...closings, connection.root.sendMayFail('Browser.getVersion')]));
    connection.close();
  }

  async #openOwnedTab(): Promise<BrowserTab> {
    this.#opening++;
    const targetId = await this.#readyTab().finally(() => this.#opening--);
    const tab = this.#tabs.get(targetId);
    if (tab) {
      Object.assign(tab.page, { owned: true });
      // Where no person can switch tabs, the one that pagewire has opened last is in front.
      if (this.#options.unattended && this.#latestTargetId === targetId) tab.cdp.focus.setInFront(true);
      return tab;
    }
    await this.#closeTab(targetId);
    this.#options.directory.assertRoomForPage();
    throw new PagewireError('unavailable', 'The new tab closed at once. Try again.');
  }

  /** A new tab can be given a process that is just dying. Nothing has run in it, so another takes its place. */
  async #readyTab(tries = 3): Promise<string> {
    const targetId = await this.#emptyTab();
    this.#options.opened.add(targetId);
    const tab = this.#tabs.get(targetId);
    const isReady = tab && (await withTimeout(COMMAND_MS, tab.cdp.prepareToNavigate()));
    if (isReady !== false || tries === 1) return targetId;
    // The replacement opens first, because a browser ends with its last tab.
    return this.#readyTab(tries - 1).finally(() => this.#closeTab(targetId));
  }

  async #emptyTab(): Promise<string> {
    const spare = this.#initialTab;
    this.#initialTab = undefined;
    const targetId = spare && (await withTimeout(COMMAND_MS, spare));
    if (targetId && this.#tabs.get(targetId)?.page.url === 'about:blank') return targetId;
    // A tab that opens in front raises its window, and takes the person's keys.
    const background = !this.#isHeadless;
    const creation = this.#options.connection.root.send('Target.createTarget', { url: 'about:blank', background });
    return (await this.#command(creation)).targetId;
  }

  async #command<Reply>(sent: Promise<Reply>): Promise<Reply> {
    const reply = await withTimeout(COMMAND_MS, sent).catch((error) => {
      throw new PagewireError('unavailable', `${errorMessage(error)}. Try again.`);
    });
    if (reply) return reply;
    throw new PagewireError(
      'unavailable',
      `The browser gave no answer in ${COMMAND_MS / 1000} s. Try again, or restart it.`,
    );
  }

  #onAttached({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent): void {
    const { directory, connection, quit, downloads, opened } = this.#options;
    const { targetId, url, title, subtype } = targetInfo;
    // The sessions that the console and custom tools have for themselves are announced here too.
    if (this.#tabs.has(targetId) || targetInfo.type !== 'page') return;
    this.#latestTargetId = targetId;
    this.#forgetFrontTab();
    const session = connection.createSession(sessionId, connection.root);
    if (!subtype && this.#refusesPopUp(targetInfo, session)) return;
    // Prerendered pages and the browser's own windows are not tabs.
    if (subtype || url.startsWith('devtools:') || !directory.hasRoomForPage()) {
      void session.sendMayFail('Runtime.runIfWaitingForDebugger');
      void connection.root.sendMayFail('Target.detachFromTarget', { sessionId });
      return;
    }
    const opener = this.#tabs.get(targetInfo.openerId ?? '');
    opener?.cdp.popUps.emit({ session, id: targetId, close: () => this.#closeTab(targetId) });
    const exceptions = this.#options.watchExceptions ? (opener?.exceptions ?? new ExceptionCollector()) : undefined;
    const page = directory.addPage({
      kind: 'browser',
      targetId,
      windowId: this.#windowNumber(),
      url: url || 'about:blank',
      title,
      owned: Boolean(quit) || opened.has(targetId),
      withDriver: (progress, work) => tab.cdp.withDriver(progress, work),
      isHeadless: this.#isHeadless,
      openerId: opener?.page.id,
      canSubmit: true,
      activity: (since) => tab.activity(since),
      takeCallErrors: (since) => tab.takeCallErrors(since),
      requestLog: () => tab.cdp.requests,
      refresh: () => tab.poll(),
      exceptions: exceptions && (() => exceptions.texts()),
      close: () => this.#closeTab(targetId),
    });
    // A pop-up's empty document can have tools, which only the WebMCP domain reports.
    const isIntercepted = Boolean(quit) && !targetInfo.openerId;
    const tab: BrowserTab = new BrowserTab(targetId, session, page, {
      ...this.#options,
      browser: this.#browserTabs,
      isIntercepted,
      isOpenedByAction: opener?.cdp.isActing,
      savesDownloads: Boolean(downloads),
      exceptions,
    });
    this.#tabs.set(targetId, tab);
    // An action can bring its tab, or a tab that this has opened before, to the front.
    tab.cdp.actionStarts.add(() => this.#forgetFrontTab(tab));
    session.onEnd(() => {
      this.#tabs.delete(targetId);
      if (this.isAlive) opened.delete(targetId);
    });
    void connection.root.sendMayFail('Browser.getWindowForTarget', { targetId }, ({ windowId }) => {
      directory.updatePage(page, { windowId: this.#windowNumber(windowId) });
    });
    this.#onTab?.(targetId);
  }

  #forgetFrontTab(except?: BrowserTab): void {
    for (const tab of this.#tabs.values()) if (tab !== except) tab.cdp.focus.setInFront(false);
  }

  #tabOf(frameId: string): BrowserTab | undefined {
    return [...this.#tabs.values()].find(({ cdp }) => cdp.hasFrame(frameId));
  }

  /** A tab that is opened for a download alone closes at once, so the download is attributed to its opener. */
  #downloaderOf(frameId: string): BrowserTab | undefined {
    const tabs = [...this.#tabs.values()];
    const tab = this.#tabOf(frameId);
    return (tab && !tab.hasDocument && tabs.find(({ page }) => page.id === tab.page.openerId)) || tab;
  }

  /** Where no pop-up blocker runs, a pop-up past the limit is closed before it has sent a request. No other tab ever is. */
  #refusesPopUp({ targetId, openerId }: Protocol.Target.TargetInfo, session: CdpSession): boolean {
    const { unattended, directory } = this.#options;
    if (!unattended || !openerId) return false;
    const isWithinLimit = this.#popUps.add(targetId, openerId);
    session.onEnd(() => this.#popUps.remove(targetId));
    if (isWithinLimit && directory.hasRoomForPage()) return false;
    this.#popUps.noteClosing(targetId);
    // Its opener is paused with it, and would stay so if it were closed at once. Its requests are held meanwhile.
    void session.sendMayFail('Fetch.enable');
    const resumed = new Promise((resolve) => {
      // No reply comes while its navigation is held.
      session.on('Fetch.requestPaused', resolve);
      void session.sendMayFail('Runtime.runIfWaitingForDebugger').then(resolve);
    });
    void withTimeout(RESUME_MS, resumed).then(() => this.#closeTab(targetId));
    this.#tabs.get(openerId)?.reportRefusedPopUp();
    return true;
  }

  async #closeTab(targetId: string): Promise<void> {
    const { directory, connection, opened } = this.#options;
    const tab = this.#tabs.get(targetId);
    this.#popUps.noteClosing(targetId);
    await withTimeout(COMMAND_MS, connection.root.sendMayFail('Target.closeTarget', { targetId }));
    // It is forgotten also where the browser says that it has no such tab.
    if (this.isAlive) opened.delete(targetId);
    if (tab) directory.removePage(tab.page);
  }
}
