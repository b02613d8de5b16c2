import { MAX_FRAMES_PER_PAGE } from '../../../core/page.js';
import { Channels } from '../../../protocol/channels.js';
import { connect, type RemoteSource } from '../../../protocol/connect.js';
import type { DocumentFacts } from '../../../protocol/link.js';
import { ignore } from '../../../util/ignore.js';
import { createListeners } from '../../../util/listeners.js';
import type { FromBridge, ToBridge } from '../bridge/messages.js';
import { runInTab } from './scripts.js';
import type { Sites } from './sites.js';
import type { Tabs } from './tabs.js';

/** One connection of a document's bridge. */
export interface Bridged {
  facts: DocumentFacts;
  channels: Channels;
  /** The extension's own view of its tools, for the badge and the popup. */
  source?: RemoteSource;
  isLate?: boolean;
  /** Why it has gone. */
  isFrozen?: boolean;
  tell(message: ToBridge): void;
}

/** The documents of allowed sites in allowed tabs. Who each one is comes from the browser alone. */
export class Documents {
  readonly all = new Set<Bridged>();
  readonly #sites: Sites;
  readonly #tabs: Tabs;
  readonly #changes = createListeners();
  readonly #toolChanges = createListeners();
  #hasAgents = false;

  readonly onChange = this.#changes.add;
  readonly onToolsChange = this.#toolChanges.add;

  constructor(sites: Sites, tabs: Tabs) {
    this.#sites = sites;
    this.#tabs = tabs;
    const sendAway = (): void => {
      for (const document of this.all) if (!this.#isAllowed(document.facts)) this.#stop(document);
    };
    sites.onChange(sendAway);
    tabs.onChange(sendAway);
    // A page that comes back from the cache may be from before its site was allowed.
    chrome.tabs.onUpdated.addListener((tabId, { status }) => {
      if (status !== 'complete' || !tabs.all.has(tabId) || this.of(tabId).some(({ facts }) => !facts.frameId)) return;
      runInTab(tabId, sites.choices.sites).catch(ignore());
    });
  }

  of(tabId: number | undefined): Bridged[] {
    return [...this.all].filter(({ facts }) => facts.tabId === tabId);
  }

  /** A tab is kept from freezing only while somebody may call it. */
  setHasAgents(areThere: boolean): void {
    if (areThere !== this.#hasAgents) for (const { tell } of this.all) tell({ type: 'agents', areThere });
    this.#hasAgents = areThere;
  }

  async take(port: chrome.runtime.Port): Promise<void> {
    const { tab, frameId = -1, documentId = '', origin = '', url = '', documentLifecycle } = port.sender ?? {};
    let isOpen = true;
    const tell = (message: ToBridge): void => void (isOpen && port.postMessage(message));
    const facts = { documentId, tabId: tab?.id ?? -1, frameId, origin, url, isBlocked: true };
    const document: Bridged = { facts, channels: new Channels(tell), tell };
    const end = (): void => {
      // Reading it keeps a page that went into the back/forward cache off the list of errors.
      void chrome.runtime.lastError;
      isOpen = false;
      this.#remove(document);
    };
    port.onDisconnect.addListener(end);
    port.onMessage.addListener((message: FromBridge) => {
      if (typeof message === 'string') document.channels.receive(message);
      else if (message.type === 'frozen') document.isFrozen = true;
      else this.#admit(document, message.isBlocked);
    });

    await this.#tabs.ready;
    if (!isOpen) return;
    const isShown = documentLifecycle === 'active';
    if (tab?.id && isShown && !this.#tabs.all.has(tab.id)) await this.#tabs.look(tab.id);
    tell({ type: isShown && this.#isAllowed(facts) ? 'welcome' : 'stop' });
  }

  #isAllowed({ tabId, origin }: DocumentFacts): boolean {
    return this.#tabs.all.has(tabId) && this.#sites.allows(origin);
  }

  #admit(document: Bridged, isBlocked: boolean): void {
    const { facts } = document;
    if (this.all.has(document)) return;
    const hasRoom = !facts.frameId || this.of(facts.tabId).length < MAX_FRAMES_PER_PAGE;
    if (!this.#isAllowed(facts) || !hasRoom) {
      this.#stop(document);
      return;
    }
    for (const other of this.of(facts.tabId)) if (other.facts.frameId === facts.frameId) this.#stop(other);
    facts.isBlocked = isBlocked;
    if (!isBlocked) {
      document.source = connect(document.channels.open(), {
        onMessage: ({ type, isLate }) => {
          if (type !== 'page' || isLate !== true || document.isLate) return;
          document.isLate = true;
          this.#toolChanges.emit();
        },
      });
      document.source.onChange(this.#toolChanges.emit);
    }
    if (this.#hasAgents) document.tell({ type: 'agents', areThere: true });
    this.all.add(document);
    this.#changes.emit();
  }

  #stop(document: Bridged): void {
    document.tell({ type: 'stop' });
    this.#remove(document);
  }

  /** Agents hear that it has gone, and why, before its channels end. */
  #remove(document: Bridged): void {
    if (this.all.delete(document)) this.#changes.emit();
    document.channels.endAll();
  }
}
