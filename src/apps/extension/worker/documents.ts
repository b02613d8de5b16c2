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

/** A document whose content script (the bridge) is connected to the extension's service worker. */
export interface BridgedDocument {
  info: ExtensionDocumentInfo;
  channels: ChannelMultiplexer;
  /** The extension's own connection to the document's tools, for the badge and the popup. */
  source?: RemoteSource;
  isLate?: boolean;
  /** Set if the document disconnected because the browser froze it. */
  isFrozen?: boolean;
  send(message: MessageToBridge): void;
}

/**
 * The connected documents of allowed sites in allowed tabs. Each one's identity comes from the browser, never from its
 * messages.
 */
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
    // A page restored from the back/forward cache may have loaded before its site was allowed, and so lack the scripts.
    chrome.tabs.onUpdated.addListener((tabId, { status }) => {
      if (status !== 'complete' || !tabs.all.has(tabId) || this.inTab(tabId).some(({ info }) => !info.frameId)) return;
      injectIntoTab(tabId, sites.choices.sites).catch(ignore());
    });
  }

  inTab(tabId: number | undefined): BridgedDocument[] {
    return [...this.all].filter(({ info }) => info.tabId === tabId);
  }

  /** Tells the documents whether an agent is connected. They prevent freezing only while one is. */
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
      // Reading `lastError` keeps a page that entered the back/forward cache off the extension's error list.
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

  /** Agents are told that the document has gone, and why, before its channels close. */
  #remove(document: BridgedDocument): void {
    if (this.all.delete(document)) this.#changes.emit();
    document.channels.endAll();
  }
}
