import { PagewireError } from '../../../core/errors.js';
import { siteNotSharedError } from '../../../protocol/extension-link.js';
import { MAX_RECONNECT_MS } from '../../../protocol/navigated-call.js';
import { ignore } from '../../../util/ignore.js';
import { webOriginOf } from '../../../util/origin.js';
import { withoutCredentials } from '../../../util/url-credentials.js';
import { sleep } from '../../../util/waiting.js';
import type { AllowedSites } from './allowed-sites.js';
import type { AllowedTabs } from './allowed-tabs.js';
import { readSessionValue, writeSessionValue } from './storage.js';

const POLL_MS = 25;

/**
 * The browser tab group that holds the tabs that one agent has opened. The agent owns a tab for as long as it stays in
 * the group.
 */
export class AgentTabGroup {
  readonly ready: Promise<void>;
  readonly #key: string;
  readonly #sites: AllowedSites;
  readonly #tabs: AllowedTabs;
  readonly #group: { id?: number; opened: number[] } = { opened: [] };
  #queue: Promise<unknown>;

  constructor(agentId: string, sites: AllowedSites, tabs: AllowedTabs) {
    this.#key = `group of ${agentId}`;
    this.#sites = sites;
    this.#tabs = tabs;
    this.ready = readSessionValue(this.#key).then((group) => void Object.assign(this.#group, group));
    this.#queue = this.ready;
  }

  /**
   * Whether the agent owns a tab. Being in the group is not enough, because links that the user opens land there too.
   */
  has(tabId: number): boolean {
    return this.#group.opened.includes(tabId) && this.#tabs.all.get(tabId)?.groupId === this.#group.id;
  }

  async open(url: string, timeoutMs: number): Promise<number> {
    if (!/^https?:/.test(url)) throw new PagewireError('denied', 'The extension opens only http and https addresses.');
    if (!this.#sites.allows(url)) throw siteNotSharedError(webOriginOf(url));
    // Create tabs one at a time, or two concurrent first tabs would create two groups.
    const creation = this.#queue.then(() => this.#create(url));
    this.#queue = creation.catch(ignore());
    // The browser reports `loading` only once the server has responded with a page.
    const answered = new Set<number>();
    const onUpdated = (id: number, { status }: chrome.tabs.OnUpdatedInfo): unknown =>
      status === 'loading' && answered.add(id);
    chrome.tabs.onUpdated.addListener(onUpdated);
    try {
      const tabId = await creation;
      await this.#waitForAllowedSite(tabId, withoutCredentials(url), timeoutMs, () => answered.has(tabId));
      return tabId;
    } finally {
      chrome.tabs.onUpdated.removeListener(onUpdated);
    }
  }

  async close(tabId: number): Promise<void> {
    const tab = this.#tabs.all.get(tabId);
    if (tab && !this.has(tabId)) throw new PagewireError('denied', "That is the user's own tab. Ask them to close it.");
    if (tab) await Promise.race([removeTab(tabId), sleep(MAX_RECONNECT_MS)]);
    if ((await this.#tabs.refresh(tabId)) && tab)
      throw new PagewireError('unavailable', 'The tab is still open: its page asks the person whether to leave.');
  }

  /**
   * Closes the agent's tabs. One that the user is looking at, or that waits for them on another site, is only
   * ungrouped.
   */
  async closeAll(): Promise<void> {
    if (this.#group.id === undefined) return;
    for (const { id = -1, active } of await chrome.tabs.query({ groupId: this.#group.id }))
      await (this.has(id) && !active ? removeTab(id) : chrome.tabs.ungroup(id));
  }

  async #create(url: string): Promise<number> {
    const group = this.#group.id === undefined ? undefined : await chrome.tabGroups.get(this.#group.id).catch(ignore());
    const windowId =
      group?.windowId ?? (await chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(ignore()))?.id;
    const tab =
      windowId === undefined
        ? (await chrome.windows.create({ url, focused: false }))?.tabs?.[0]
        : await chrome.tabs.create({ url, windowId, active: false });
    const tabId = tab?.id as number;
    this.#group.opened.push(tabId);
    const place = group ? { groupId: group.id } : { createProperties: { windowId: tab?.windowId } };
    // A tab that started a download may have closed already.
    await this.#join(tabId, place).catch(ignore());
    return tabId;
  }

  async #join(tabId: number, place: Omit<chrome.tabs.GroupOptions, 'tabIds'>): Promise<void> {
    this.#group.id = await chrome.tabs.group({ tabIds: tabId, ...place });
    await Promise.all([
      writeSessionValue(this.#key, this.#group),
      place.createProperties && chrome.tabGroups.update(this.#group.id, { title: 'pagewire', color: 'blue' }),
      chrome.tabs.update(tabId, { autoDiscardable: false }),
    ]);
  }

  async #waitForAllowedSite(tabId: number, url: string, timeoutMs: number, hasPage: () => boolean): Promise<void> {
    const giveUpAt = Date.now() + timeoutMs;
    let busyAt = Date.now();
    for (; Date.now() < giveUpAt; await sleep(POLL_MS)) {
      const tab = await this.#tabs.refresh(tabId);
      if (this.#tabs.all.has(tabId)) return;
      if (!tab)
        throw new PagewireError(
          'unavailable',
          `The tab closed while ${url} was loading. It may be a download, which is then where the browser keeps downloads.`,
        );
      if (tab.status === 'loading') busyAt = Date.now();
      // Wait a little, because a sign-in on another site often redirects back by itself.
      if (Date.now() - busyAt >= MAX_RECONNECT_MS) break;
    }
    if (hasPage()) {
      const fix = 'Its tab is left open for the person: ask them to sign in there, or to allow that site';
      throw new PagewireError('denied', `${url} led to no site that the person has allowed in the extension. ${fix}.`);
    }
    await chrome.tabs.remove(tabId);
    const timeout = `no answer in ${timeoutMs / 1000} s. For a slow server, the user can raise --navigation-timeout`;
    const cause = Date.now() < giveUpAt ? 'the server gave no page' : timeout;
    throw new PagewireError('unavailable', `Can't open ${url}: ${cause}.`);
  }
}

/** Discards the tab before closing it. Otherwise a `beforeunload` prompt would bring it to the front. */
async function removeTab(tabId: number): Promise<void> {
  const { active } = await chrome.tabs.get(tabId);
  const discarded = active ? undefined : await chrome.tabs.discard(tabId).catch(ignore());
  await chrome.tabs.remove(discarded?.id ?? tabId);
}
