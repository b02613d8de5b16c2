import type { TabFacts } from '../../../protocol/link.js';
import { ignore } from '../../../util/ignore.js';
import { createListeners } from '../../../util/listeners.js';
import type { Sites } from './sites.js';

/** The tabs that show an allowed site. Of any other, nothing is kept. */
export class Tabs {
  /** A tab's facts are replaced on a change, never altered. */
  readonly all = new Map<number, TabFacts>();
  readonly ready: Promise<void>;
  readonly #sites: Sites;
  readonly #changes = createListeners();

  readonly onChange = this.#changes.add;

  constructor(sites: Sites) {
    this.#sites = sites;
    this.ready = sites.ready.then(() => this.#survey());
    sites.onChange(() => {
      for (const { tabId, url } of this.all.values()) if (!sites.allows(url)) this.#drop(tabId);
      void this.#survey();
    });
    const lookAgain = (tabId: number): void => void this.look(tabId).catch(ignore());
    chrome.tabs.onUpdated.addListener((_, __, tab) => this.note(tab));
    chrome.tabs.onRemoved.addListener((tabId) => this.#drop(tabId));
    chrome.tabs.onReplaced.addListener((_, former) => this.#drop(former));
    chrome.tabs.onAttached.addListener(lookAgain);
    chrome.tabs.onActivated.addListener(({ tabId, windowId }) => {
      for (const each of this.all.values()) if (each.isActive && each.windowId === windowId) lookAgain(each.tabId);
      lookAgain(tabId);
    });
    chrome.windows.onFocusChanged.addListener(async (windowId) => {
      if (windowId === chrome.windows.WINDOW_ID_NONE) return;
      for (const tab of await chrome.tabs.query({ windowId, active: true }))
        this.note({ ...tab, lastAccessed: Date.now() });
    });
  }

  /** Nothing for a tab that has closed. */
  async look(tabId: number): Promise<chrome.tabs.Tab | undefined> {
    // A worker that is being stopped has every request refused, so only a list without the tab proves it closed.
    const tab =
      (await chrome.tabs.get(tabId).catch(ignore())) ?? (await chrome.tabs.query({})).find(({ id }) => id === tabId);
    if (tab) this.note(tab);
    else this.#drop(tabId);
    return tab;
  }

  note(tab: chrome.tabs.Tab): void {
    const { id: tabId = chrome.tabs.TAB_ID_NONE, windowId, url = '', title = '', groupId, openerTabId } = tab;
    const hasPage = tabId !== chrome.tabs.TAB_ID_NONE && !tab.discarded && tab.status !== 'unloaded';
    if (!hasPage || !this.#sites.allows(url)) {
      this.#drop(tabId);
      return;
    }
    const last = this.all.get(tabId);
    const facts: TabFacts = {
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
    if (JSON.stringify(facts) === JSON.stringify(last)) return;
    this.all.set(tabId, facts);
    this.#changes.emit();
  }

  async #survey(): Promise<void> {
    for (const tab of await chrome.tabs.query({})) this.note(tab);
  }

  #drop(tabId: number): void {
    if (this.all.delete(tabId)) this.#changes.emit();
  }
}
