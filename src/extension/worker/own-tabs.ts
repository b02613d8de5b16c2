import { PagewireError } from '../../core/errors.js';
import { MAX_RECONNECT_MS } from '../../core/limits.js';
import { webOriginOf } from '../../core/origin.js';
import { pause } from '../../core/waiting.js';
import { notAllowedInExtension } from '../../wire/link.js';
import type { Sites } from './sites.js';
import { recall, remember } from './stored.js';
import type { Tabs } from './tabs.js';

const RESPONSE_MS = 30_000;
const LOOK_MS = 25;

/** One agent's tab group. A tab is the agent's own for as long as it is in there. */
export class OwnTabs {
  groupId: number | undefined;
  readonly ready: Promise<void>;
  readonly #key: string;
  readonly #sites: Sites;
  readonly #tabs: Tabs;
  #turn: Promise<unknown>;

  constructor(agentId: string, sites: Sites, tabs: Tabs) {
    this.#key = `group of ${agentId}`;
    this.#sites = sites;
    this.#tabs = tabs;
    this.ready = recall<number>(this.#key).then((groupId) => {
      this.groupId = groupId;
    });
    this.#turn = this.ready;
  }

  async open(url: string): Promise<number> {
    if (!/^https?:/.test(url)) throw new PagewireError('denied', 'The extension opens only http and https addresses.');
    if (!this.#sites.allows(url)) throw notAllowedInExtension(webOriginOf(url));
    // In turn, or two first tabs would make two groups.
    const creation = this.#turn.then(() => this.#create(url));
    this.#turn = creation.catch(() => {});
    const tabId = await creation;
    await this.#arrival(tabId, url);
    return tabId;
  }

  async close(tabId: number): Promise<void> {
    const tab = this.#tabs.all.get(tabId);
    if (tab && tab.groupId !== this.groupId)
      throw new PagewireError('denied', "That is the user's own tab. Ask them to close it.");
    if (tab) await chrome.tabs.remove(tabId);
    await this.#tabs.look(tabId);
  }

  /** Leaves a tab that the person is looking at, or that waits for them on another site. */
  async closeAll(): Promise<void> {
    if (this.groupId === undefined) return;
    const tabs = await chrome.tabs.query({ groupId: this.groupId, active: false });
    await chrome.tabs.remove(tabs.flatMap(({ id = -1 }) => (this.#tabs.all.has(id) ? id : [])));
  }

  async #create(url: string): Promise<number> {
    const group = this.groupId === undefined ? undefined : await chrome.tabGroups.get(this.groupId).catch(() => {});
    const windowId =
      group?.windowId ?? (await chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(() => {}))?.id;
    const tab =
      windowId === undefined
        ? (await chrome.windows.create({ url, focused: false }))?.tabs?.[0]
        : await chrome.tabs.create({ url, windowId, active: false });
    const tabId = tab?.id as number;
    const place = group ? { groupId: group.id } : { createProperties: { windowId: tab?.windowId } };
    // The tab of a download may have closed by now.
    await this.#join(tabId, place).catch(() => {});
    return tabId;
  }

  async #join(tabId: number, place: Omit<chrome.tabs.GroupOptions, 'tabIds'>): Promise<void> {
    this.groupId = await chrome.tabs.group({ tabIds: tabId, ...place });
    await Promise.all([
      remember(this.#key, this.groupId),
      place.createProperties && chrome.tabGroups.update(this.groupId, { title: 'pagewire', color: 'blue' }),
      chrome.tabs.update(tabId, { autoDiscardable: false }),
    ]);
  }

  async #arrival(tabId: number, url: string): Promise<void> {
    const giveUpAt = Date.now() + RESPONSE_MS;
    let busyAt = Date.now();
    for (; Date.now() < giveUpAt; await pause(LOOK_MS)) {
      const tab = await this.#tabs.look(tabId);
      if (this.#tabs.all.has(tabId)) return;
      if (!tab)
        throw new PagewireError('unavailable', `The tab closed while ${url} was loading. It may be a download.`);
      if (tab.status === 'loading') busyAt = Date.now();
      // A sign-in on another site often sends the tab back by itself.
      if (Date.now() - busyAt < MAX_RECONNECT_MS) continue;
      const fix = 'Its tab is left open for the person: ask them to sign in there, or to allow that site';
      throw new PagewireError('denied', `${url} led to no site that the person has allowed in the extension. ${fix}.`);
    }
    await chrome.tabs.remove(tabId);
    throw new PagewireError('unavailable', `Can't open ${url}: no answer in ${RESPONSE_MS / 1000} s.`);
  }
}
