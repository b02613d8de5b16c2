import type { PendingApproval } from '../../../core/approval.js';
import { PagewireError } from '../../../core/errors.js';
import {
  type ExtensionServices,
  type ExtensionTabInfo,
  extensionPausedError,
  type MessageFromExtension,
  type MessageToExtension,
  openControlSession,
} from '../../../protocol/extension-link.js';
import { ChannelMultiplexer } from '../../../protocol/multiplexer.js';
import type { Channel } from '../../../protocol/session.js';
import { errorMessage } from '../../../util/error-message.js';
import { webOriginOf } from '../../../util/origin.js';
import { AgentTabGroup } from './agent-tab-group.js';
import type { AllowedSites } from './allowed-sites.js';
import type { AllowedTabs } from './allowed-tabs.js';
import type { ConsentPrompts } from './consent-prompts.js';
import { probeTabContent } from './content-scripts.js';
import type { DebuggerLeases } from './debugger-leases.js';
import type { BridgedDocument, BridgedDocuments } from './documents.js';
import type { PairedAgent } from './handshake.js';
import type { RecentCalls } from './recent-calls.js';

/** The objects of the extension's service worker that all connected agents share. */
export interface WorkerState {
  sites: AllowedSites;
  tabs: AllowedTabs;
  documents: BridgedDocuments;
  debuggers: DebuggerLeases;
  calls: RecentCalls;
  questions: ConsentPrompts;
}

/**
 * The extension's end of the link to one pagewire process. It reports the tabs and documents that the user has allowed,
 * gives the process its own channel to each document, and serves its requests.
 */
export class AgentLink {
  readonly #state: WorkerState;
  readonly #channels: ChannelMultiplexer;
  readonly #send: (message: MessageFromExtension) => void;
  readonly #ownTabs: AgentTabGroup;
  readonly #reportedTabs = new Map<number, ExtensionTabInfo>();
  readonly #reportedDocuments = new Map<BridgedDocument, Channel>();
  readonly #questions = new Set<string>();
  readonly #cleanUps: (() => void)[] = [];
  #reportedSettings: unknown;
  #isOpen = true;

  constructor({ socket, id }: PairedAgent, state: WorkerState, onEnd: () => void) {
    this.#state = state;
    this.#ownTabs = new AgentTabGroup(id, state.sites, state.tabs);
    this.#channels = new ChannelMultiplexer((packet) => socket.readyState === WebSocket.OPEN && socket.send(packet));
    socket.addEventListener('message', ({ data }) => this.#channels.receive(data));
    socket.addEventListener('close', () => {
      this.#end();
      onEnd();
    });
    const receive = (message: MessageToExtension): void => this.#receive(message);
    this.#send = openControlSession<MessageFromExtension, MessageToExtension>(this.#channels, receive, () =>
      socket.close(),
    ).send;
    void this.#start();
  }

  closeTabs(): Promise<void> {
    return this.#ownTabs.closeAll();
  }

  async #start(): Promise<void> {
    const { sites, tabs, documents } = this.#state;
    await Promise.all([tabs.ready, this.#ownTabs.ready]);
    if (!this.#isOpen) return;
    this.#cleanUps.push(...[sites, tabs, documents].map(({ onChange }) => onChange(() => this.#reportChanges())));
    this.#reportChanges();
    this.#send({ type: 'ready' });
  }

  #reportChanges(): void {
    const { sites, tabs, documents } = this.#state;
    const { choices } = sites;
    if (choices !== this.#reportedSettings) this.#send({ type: 'choices', ...choices });
    this.#reportedSettings = choices;
    const isShared = (tabId: number): boolean => !choices.isPaused && sites.allows(tabs.all.get(tabId)?.url);

    for (const [document, channel] of this.#reportedDocuments) {
      const { tabId, documentId } = document.info;
      if (documents.all.has(document) && isShared(tabId)) continue;
      this.#reportedDocuments.delete(document);
      this.#send({ type: 'document-gone', tabId, documentId, isFrozen: Boolean(document.isFrozen) });
      channel.close();
    }
    for (const tabId of this.#reportedTabs.keys())
      if (!isShared(tabId) && this.#reportedTabs.delete(tabId)) this.#send({ type: 'tab-gone', tabId });
    for (const [tabId, info] of tabs.all) {
      if (!isShared(tabId) || this.#reportedTabs.get(tabId) === info) continue;
      this.#reportedTabs.set(tabId, info);
      this.#send({ type: 'tab', ...info, isOwn: this.#ownTabs.has(tabId) });
    }
    for (const document of documents.all)
      if (isShared(document.info.tabId) && !this.#reportedDocuments.has(document)) this.#share(document);
  }

  #share(document: BridgedDocument): void {
    const outer = this.#channels.open();
    this.#reportedDocuments.set(document, outer);
    this.#send({ type: 'document', ...document.info, channel: outer.number });
    if (document.info.isBlocked) return;
    const inner = document.channels.open();
    const log = this.#state.calls.observeWire(document.info.origin);
    for (const [from, to, observe] of [
      [outer, inner, log.fromAgent],
      [inner, outer, log.fromPage],
    ] as const) {
      from.addEventListener('message', ({ data }) => {
        to.send(data as string);
        observe(data as string);
      });
      from.addEventListener('close', () => to.close());
    }
    outer.addEventListener('close', log.end);
  }

  #receive(message: MessageToExtension): void {
    const { questions } = this.#state;
    if (message.type === 'request') return void this.#serve(message);
    const { id } = message;
    if (message.type === 'question') {
      this.#questions.add(id);
      questions.ask(message.request as PendingApproval, (allow) => this.#send({ type: 'answer', id, allow }));
    } else if (this.#questions.delete(id)) questions.withdraw(id);
  }

  async #serve({ id, service, given }: MessageToExtension & { type: 'request' }): Promise<void> {
    try {
      if (this.#state.sites.choices.isPaused && service !== 'leave') throw extensionPausedError();
      const value = await (this.#services[service] as (...given: unknown[]) => unknown)(...given);
      this.#send({ type: 'result', id, value });
    } catch (cause) {
      const code = cause instanceof PagewireError ? cause.code : 'unavailable';
      this.#send({ type: 'result', id, code, message: errorMessage(cause) });
    }
  }

  readonly #services: ExtensionServices = {
    open: (url, timeoutMs) => {
      const finish = this.#state.calls.begin({ action: 'open' }, webOriginOf(url));
      const opening = this.#ownTabs.open(url, timeoutMs);
      opening.then(
        () => finish('completed'),
        () => finish('error'),
      );
      return opening;
    },
    close: (tabId) => this.#ownTabs.close(tabId),
    leave: () => this.closeTabs(),
    look: async (tabId) => void (await this.#state.tabs.refresh(tabId)),
    probe: async (tabId) => (this.#state.tabs.all.has(tabId) ? probeTabContent(tabId) : 'error-page'),
    borrow: (tabId, use) => this.#state.debuggers.acquire(tabId, this.#channels, use),
    giveBack: async (tabId, status) => this.#state.debuggers.release(tabId, this.#channels, status),
  };

  #end(): void {
    this.#isOpen = false;
    for (const cleanUp of this.#cleanUps) cleanUp();
    for (const id of this.#questions) this.#state.questions.withdraw(id);
    this.#channels.endAll();
  }
}
