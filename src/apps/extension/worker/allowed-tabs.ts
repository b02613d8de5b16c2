import type { ExtensionTabInfo } from '../../../protocol/extension-link.js';
import { ignore } from '../../../util/ignore.js';
import { createListeners } from '../../../util/listeners.js';
import type { AllowedSites } from './allowed-sites.js';

/** Tracks the browser's tabs that show an allowed site. Nothing is kept about any other tab. */
export class AllowedTabs {
  /** A tab's info is replaced on a change, never mutated, so it can be compared by identity. */
  readonly all = new Map<number, ExtensionTabInfo>();
  readonly ready: Promise<void>;
  readonly #sites: AllowedSites;
  readonly #changes = createListeners();

  readonly onChange = this.#changes.add;

  constructor(sites: AllowedSites) {
    this.#sites = sites;
    this.ready = sites.ready.then(() => this.#queryAll());
    sites.onChange(() => {
      for (const { tabId, url } of this.all.values()) if (!sites.allows(url)) this.#drop(tabId);
      void this.#queryAll();
    });
    const refreshLater = (tabId: number): void => void this.refresh(tabId).catch(ignore());
    chrome.tabs.onUpdated.addListener((_, __, tab) => this.update(tab));
    chrome.tabs.onRemoved.addListener((tabId) => this.#drop(tabId));
    chrome.tabs.onReplaced.addListener((_, former) => this.#drop(former));
    chrome.tabs.onAttached.addListener(refreshLater);
    chrome.tabs.onActivated.addListener(({ tabId, windowId }) => {
      for (const each of this.all.values()) if (each.isActive && each.windowId === windowId) refreshLater(each.tabId);
      refreshLater(tabId);
    });
    chrome.windows.onFocusChanged.addListener(async (windowId) => {
      if (windowId === chrome.windows.WINDOW_ID_NONE) return;
      for (const tab of await chrome.tabs.query({ windowId, active: true }))
        this.update({ ...tab, lastAccessed: Date.now() });
    });
  }

  /** Queries the browser for a tab's current state. Resolves to undefined if the tab has closed. */
  async refresh(tabId: number): Promise<chrome.tabs.Tab | undefined> {
    // Every request fails while the service worker is stopping, so only a list without the tab proves that it has
    // closed.
    const tab =
      (await chrome.tabs.get(tabId).catch(ignore())) ?? (await chrome.tabs.query({})).find(({ id }) => id === tabId);
    if (tab) this.update(tab);
    else this.#drop(tabId);
    return tab;
  }

  update(tab: chrome.tabs.Tab): void {
    const { id: tabId = chrome.tabs.TAB_ID_NONE, windowId, url = '', title = '', groupId, openerTabId } = tab;
    const hasPage = tabId !== chrome.tabs.TAB_ID_NONE && !tab.discarded && tab.status !== 'unloaded';
    if (!hasPage || !this.#sites.allows(url)) {
      this.#drop(tabId);
      return;
    }
    const last = this.all.get(tabId);
    const info: ExtensionTabInfo = {
      tabId,
      windowId,
      url,
      title,
      isLoading: tab.status === 'loading',
      isFrozen: Boolean(tab.frozen),
      isActive: tab.active,
      activeAt: Math.max(tab.lastAccessed ?? 0, last?.activeAt ?? 0),
      groupId,
      openerTabId: this.all.has(openerTabId ?? tabId) ? openerTabId : undefined,
    };
    if (JSON.stringify(info) === JSON.stringify(last)) return;
    this.all.set(tabId, info);
    this.#changes.emit();
  }

  async #queryAll(): Promise<void> {
    for (const tab of await chrome.tabs.query({})) this.update(tab);
  }

  #drop(tabId: number): void {
    if (this.all.delete(tabId)) this.#changes.emit();
  }
}
