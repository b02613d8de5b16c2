import { MAX_FRAMES_PER_PAGE } from '../../../core/page.js';
import { connectToolSource, type RemoteSource } from '../../../protocol/connect.js';
import type { ExtensionDocumentInfo } from '../../../protocol/extension-link.js';
import { ChannelMultiplexer } from '../../../protocol/multiplexer.js';
import { ignore } from '../../../util/ignore.js';
import { createListeners } from '../../../util/listeners.js';
import type { MessageFromBridge, MessageToBridge } from '../bridge/messages.js';
import type { AllowedSites } from './allowed-sites.js';
import type { AllowedTabs } from './allowed-tabs.js';
import { injectIntoTab } from './content-scripts.js';

/** One connection of a document's bridge. */
export interface BridgedDocument {
  info: ExtensionDocumentInfo;
  channels: ChannelMultiplexer;
  /** The extension's own view of its tools, for the badge and the popup. */
  source?: RemoteSource;
  isLate?: boolean;
  /** Why it has gone. */
  isFrozen?: boolean;
  send(message: MessageToBridge): void;
}

/** The documents of allowed sites in allowed tabs. Who each one is comes from the browser alone. */
export class BridgedDocuments {
  readonly all = new Set<BridgedDocument>();
  readonly #sites: AllowedSites;
  readonly #tabs: AllowedTabs;
  readonly #changes = createListeners();
  readonly #toolChanges = createListeners();
  #hasAgents = false;

  readonly onChange = this.#changes.add;
  readonly onToolsChange = this.#toolChanges.add;

  constructor(sites: AllowedSites, tabs: AllowedTabs) {
    this.#sites = sites;
    this.#tabs = tabs;
    const stopDisallowed = (): void => {
      for (const document of this.all) if (!this.#isAllowed(document.info)) this.#stop(document);
    };
    sites.onChange(stopDisallowed);
    tabs.onChange(stopDisallowed);
    // A page that comes back from the cache may be from before its site was allowed.
    chrome.tabs.onUpdated.addListener((tabId, { status }) => {
      if (status !== 'complete' || !tabs.all.has(tabId) || this.inTab(tabId).some(({ info }) => !info.frameId)) return;
      injectIntoTab(tabId, sites.choices.sites).catch(ignore());
    });
  }

  inTab(tabId: number | undefined): BridgedDocument[] {
    return [...this.all].filter(({ info }) => info.tabId === tabId);
  }

  /** A tab is kept from freezing only while somebody may call it. */
  setHasAgents(areThere: boolean): void {
    if (areThere !== this.#hasAgents) for (const { send } of this.all) send({ type: 'agents', areThere });
    this.#hasAgents = areThere;
  }

  async accept(port: chrome.runtime.Port): Promise<void> {
    const { tab, frameId = -1, documentId = '', origin = '', url = '', documentLifecycle } = port.sender ?? {};
    let isOpen = true;
    const send = (message: MessageToBridge): void => void (isOpen && port.postMessage(message));
    const info = { documentId, tabId: tab?.id ?? -1, frameId, origin, url, isBlocked: true };
    const document: BridgedDocument = { info, channels: new ChannelMultiplexer(send), send };
    const end = (): void => {
      // Reading it keeps a page that went into the back/forward cache off the list of errors.
      void chrome.runtime.lastError;
      isOpen = false;
      this.#remove(document);
    };
    port.onDisconnect.addListener(end);
    port.onMessage.addListener((message: MessageFromBridge) => {
      if (typeof message === 'string') document.channels.receive(message);
      else if (message.type === 'frozen') document.isFrozen = true;
      else this.#admit(document, message.isBlocked);
    });

    await this.#tabs.ready;
    if (!isOpen) return;
    const isShown = documentLifecycle === 'active';
    if (tab?.id && isShown && !this.#tabs.all.has(tab.id)) await this.#tabs.refresh(tab.id);
    send({ type: isShown && this.#isAllowed(info) ? 'welcome' : 'stop' });
  }

  #isAllowed({ tabId, origin }: ExtensionDocumentInfo): boolean {
    return this.#tabs.all.has(tabId) && this.#sites.allows(origin);
  }

  #admit(document: BridgedDocument, isBlocked: boolean): void {
    const { info } = document;
    if (this.all.has(document)) return;
    const hasRoom = !info.frameId || this.inTab(info.tabId).length < MAX_FRAMES_PER_PAGE;
    if (!this.#isAllowed(info) || !hasRoom) {
      this.#stop(document);
      return;
    }
    for (const other of this.inTab(info.tabId)) if (other.info.frameId === info.frameId) this.#stop(other);
    info.isBlocked = isBlocked;
    if (!isBlocked) {
      document.source = connectToolSource(document.channels.open(), {
        onMessage: ({ type, isLate }) => {
          if (type !== 'page' || isLate !== true || document.isLate) return;
          document.isLate = true;
          this.#toolChanges.emit();
        },
      });
      document.source.onChange(this.#toolChanges.emit);
    }
    if (this.#hasAgents) document.send({ type: 'agents', areThere: true });
    this.all.add(document);
    this.#changes.emit();
  }

  #stop(document: BridgedDocument): void {
    document.send({ type: 'stop' });
    this.#remove(document);
  }

  /** Agents hear that it has gone, and why, before its channels end. */
  #remove(document: BridgedDocument): void {
    if (this.all.delete(document)) this.#changes.emit();
    document.channels.endAll();
  }
}
