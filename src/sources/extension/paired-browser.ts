import type { WebSocket } from 'ws';
import { PagewireError } from '../../core/errors.js';
import type { Page, PageRegistrar } from '../../core/page.js';
import { DEFAULT_NAVIGATION_TIMEOUT_MS } from '../../core/page.js';
import { navigationFailedError } from '../../drivers/cdp/navigation-errors.js';
import {
  type ExtensionSettings,
  type ExtensionTabInfo,
  extensionPausedError,
  MAX_EXTENSION_WAIT_MS,
  type MessageFromExtension,
} from '../../protocol/extension-link.js';
import { MAX_RECONNECT_MS } from '../../protocol/navigated-call.js';
import { createListeners } from '../../util/listeners.js';
import { withoutCredentials } from '../../util/url-credentials.js';
import { waitForValue } from '../../util/waiting.js';
import { createWindowIdMapper } from '../window-ids.js';
import { connectionLostError, ExtensionConnection } from './connection.js';
import { ExtensionTab } from './tab.js';

export interface PairedBrowserEvents {
  onAnswer(id: string, allow: boolean): void;
  /** The browser has not connected again in time, and is forgotten. */
  onGone(): void;
}

const NO_GROUP = -1;
/** A sign-in may send a tab to and fro a few times. */
const MAX_RETURNS = 5;

/** One running browser profile that has the extension, with its shared tabs. Its pages outlast a restart of the extension's worker. */
export class PairedBrowser {
  readonly directory: PageRegistrar;
  readonly navigationTimeoutMs: number | undefined;
  /** The connection, once the extension has announced all of its tabs and documents, and until it breaks. */
  ready: ExtensionConnection | undefined;
  readonly #events: PairedBrowserEvents;
  readonly #tabs = new Map<number, ExtensionTab>();
  readonly #windowNumber: (windowId?: number) => number;
  /** The pages of tabs that have just gone, and may be back. */
  readonly #formerIds = new Map<number, number>();
  readonly #arrivals = createListeners();
  readonly #changes = createListeners();
  #choices: ExtensionSettings = { sites: [], isPaused: false, pageAccess: 'none', mayDebug: false };
  #link: ExtensionConnection | undefined;
  /** The known tabs that a new connection has not announced yet. */
  #unconfirmed = new Set<number>();
  #timer: NodeJS.Timeout | undefined;

  readonly onChange = this.#changes.add;

  constructor(directory: PageRegistrar, events: PairedBrowserEvents, navigationTimeoutMs?: number) {
    this.navigationTimeoutMs = navigationTimeoutMs;
    this.directory = directory;
    this.#events = events;
    this.#windowNumber = createWindowIdMapper(directory);
  }

  readonly choices = (): ExtensionSettings => this.#choices;

  async link(): Promise<ExtensionConnection> {
    const link = this.ready ?? (await waitForValue(this.onChange, () => this.ready, MAX_EXTENSION_WAIT_MS));
    if (link) return link;
    throw connectionLostError();
  }

  has(page: Page): boolean {
    return [...this.#tabs.values()].some((tab) => tab.page === page);
  }

  acceptSocket(socket: WebSocket): void {
    this.#link?.close();
    clearTimeout(this.#timer);
    this.#unconfirmed = new Set(this.#tabs.keys());
    const link: ExtensionConnection = new ExtensionConnection(
      socket,
      (message) => this.#receive(link, message),
      () => this.#onDisconnect(),
    );
    this.#link = link;
  }

  async open(url: URL, signal: AbortSignal): Promise<Page> {
    const link = await this.link();
    this.directory.assertRoomForPage();
    const tabId = await link.request(
      'open',
      [url.href, this.navigationTimeoutMs ?? DEFAULT_NAVIGATION_TIMEOUT_MS],
      signal,
    );
    await this.waitForTabReturn(tabId, signal);
    const tab = this.#tabs.get(tabId);
    if (this.#choices.isPaused) throw extensionPausedError();
    if (!tab) {
      const cause = `While ${withoutCredentials(url.href)} was loading, its tab closed or went to a site that the person has not allowed`;
      throw new PagewireError('unavailable', `${cause}. Ask them whether it wants them to sign in.`);
    }
    if (tab.shows === 'error-page') {
      await link.request('close', [tabId]);
      throw navigationFailedError(url, 'the browser shows its error page');
    }
    // A quick page is announced before its tab has joined the agent's tab group.
    Object.assign(tab.page, { owned: true });
    this.#rank(tab, Date.now());
    return tab.page;
  }

  async waitForTabReturn(tabId: number, signal: AbortSignal): Promise<Page | undefined> {
    for (let count = 0; count < MAX_RETURNS; count++) {
      const tab = await waitForValue(this.#arrivals.add, () => this.#tabs.get(tabId), MAX_RECONNECT_MS);
      await tab?.waitForLoad(signal);
      if (!tab || tab.isShared) return tab?.page;
    }
    return undefined;
  }

  close(): void {
    this.#link?.close();
    this.#forget();
  }

  #receive(link: ExtensionConnection, message: MessageFromExtension): void {
    const tab = 'tabId' in message ? this.#tabs.get(message.tabId) : undefined;
    if (message.type === 'choices') {
      this.#choices = message;
      for (const each of this.#tabs.values()) each.applyChoices();
      this.#changes.emit();
    } else if (message.type === 'tab') this.#upsertTab(message, message.isOwn);
    else if (message.type === 'tab-gone') this.#remove(message.tabId);
    else if (message.type === 'document') tab?.documents.add(message).link(link.channels.open(message.channel));
    else if (message.type === 'document-gone') tab?.documents.remove(message.documentId, message.isFrozen);
    else if (message.type === 'answer') this.#events.onAnswer(message.id, message.allow === true);
    else if (message.type === 'ready') void this.#becomeReady(link);
  }

  async #becomeReady(link: ExtensionConnection): Promise<void> {
    for (const tabId of this.#unconfirmed) this.#remove(tabId);
    // The documents find a new worker one by one.
    this.#timer = setTimeout(() => {
      for (const { documents } of this.#tabs.values())
        documents.removeWhere(({ document }) => document.state === 'away');
    }, MAX_RECONNECT_MS).unref();
    await Promise.all(
      [...this.#tabs.values()].flatMap(({ documents }) => documents.all().map((each) => each.waitForFirstList())),
    );
    if (!link.isOpen) return;
    this.ready = link;
    this.#changes.emit();
  }

  #upsertTab(facts: ExtensionTabInfo, owned: boolean): void {
    const { tabId, activeAt, isActive, groupId } = facts;
    const known = this.#tabs.get(tabId);
    const windowId = this.#windowNumber(facts.windowId);
    this.#unconfirmed.delete(tabId);
    if (!known && !this.directory.hasRoomForPage()) return;
    const place = (): object => ({ openerId: this.#openerOf(facts)?.page.id, formerId: this.#formerIds.get(tabId) });
    const tab = known ?? new ExtensionTab(this, facts, { windowId, ...place() });
    this.#tabs.set(tabId, tab);
    Object.assign(tab.page, { owned });
    tab.update(facts, windowId);
    if (isActive && activeAt > tab.usedAt) this.#rank(tab, activeAt);
    // A tab that opens in the background, as another agent's does, must not take the calls of the tabs in use.
    else if (!known) this.#rank(tab, this.ready || groupId !== NO_GROUP ? 0 : activeAt);
    if (!known) this.#arrivals.emit();
  }

  #rank(tab: ExtensionTab, usedAt: number): void {
    tab.usedAt = usedAt;
    const later = [...this.#tabs.values()].filter((each) => each.usedAt > usedAt).sort((a, b) => a.usedAt - b.usedAt);
    for (const { page } of [tab, ...later]) this.directory.activate(page);
  }

  #openerOf({ url, openerTabId = -1 }: ExtensionTabInfo): ExtensionTab | undefined {
    return (
      [...this.#tabs.values()].find(({ tabDebugger }) => tabDebugger.claimOpenedTab(url)) ?? this.#tabs.get(openerTabId)
    );
  }

  #remove(tabId: number): void {
    const tab = this.#tabs.get(tabId);
    if (!tab) return;
    this.#tabs.delete(tabId);
    this.#formerIds.set(tabId, tab.page.id);
    setTimeout(() => this.#formerIds.delete(tabId), MAX_RECONNECT_MS).unref();
    tab.end();
  }

  #onDisconnect(): void {
    this.ready = this.#link = undefined;
    for (const { documents } of this.#tabs.values())
      for (const document of documents.all()) if (document.state !== 'frozen') document.end('away');
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#forget(), MAX_EXTENSION_WAIT_MS).unref();
    this.#changes.emit();
  }

  #forget(): void {
    clearTimeout(this.#timer);
    for (const tabId of [...this.#tabs.keys()]) this.#remove(tabId);
    this.#events.onGone();
  }
}
