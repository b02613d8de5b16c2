import { messageOf, PagewireError } from '../../../core/errors.js';
import type { ConsentRequest } from '../../../hub/consents.js';
import { Channels } from '../../../protocol/channels.js';
import {
  type FromExtension,
  type FromPagewire,
  openControl,
  pausedInExtension,
  type Services,
  type TabFacts,
} from '../../../protocol/link.js';
import type { Channel } from '../../../protocol/session.js';
import { webOriginOf } from '../../../util/origin.js';
import type { Calls } from './calls.js';
import type { Debuggers } from './debuggers.js';
import type { Bridged, Documents } from './documents.js';
import type { Peer } from './greet.js';
import { OwnTabs } from './own-tabs.js';
import type { Questions } from './questions.js';
import { probe } from './scripts.js';
import type { Sites } from './sites.js';
import type { Tabs } from './tabs.js';

/** The parts of the worker, which all agents share. */
export interface Parts {
  sites: Sites;
  tabs: Tabs;
  documents: Documents;
  debuggers: Debuggers;
  calls: Calls;
  questions: Questions;
}

/** One pagewire's link. It is told of what the person shares, and has a session of its own with each document. */
export class Agent {
  readonly #parts: Parts;
  readonly #channels: Channels;
  readonly #send: (message: FromExtension) => void;
  readonly #ownTabs: OwnTabs;
  readonly #toldTabs = new Map<number, TabFacts>();
  readonly #toldDocuments = new Map<Bridged, Channel>();
  readonly #questions = new Set<string>();
  readonly #cleanUps: (() => void)[] = [];
  #toldChoices: unknown;
  #isOpen = true;

  constructor({ socket, id }: Peer, parts: Parts, onEnd: () => void) {
    this.#parts = parts;
    this.#ownTabs = new OwnTabs(id, parts.sites, parts.tabs);
    this.#channels = new Channels((packet) => socket.readyState === WebSocket.OPEN && socket.send(packet));
    socket.addEventListener('message', ({ data }) => this.#channels.receive(data));
    socket.addEventListener('close', () => {
      this.#end();
      onEnd();
    });
    const receive = (message: FromPagewire): void => this.#receive(message);
    this.#send = openControl<FromExtension, FromPagewire>(this.#channels, receive, () => socket.close()).send;
    void this.#start();
  }

  closeTabs(): Promise<void> {
    return this.#ownTabs.closeAll();
  }

  async #start(): Promise<void> {
    const { sites, tabs, documents } = this.#parts;
    await Promise.all([tabs.ready, this.#ownTabs.ready]);
    if (!this.#isOpen) return;
    this.#cleanUps.push(...[sites, tabs, documents].map(({ onChange }) => onChange(() => this.#tellChanges())));
    this.#tellChanges();
    this.#send({ type: 'ready' });
  }

  #tellChanges(): void {
    const { sites, tabs, documents } = this.#parts;
    const { choices } = sites;
    if (choices !== this.#toldChoices) this.#send({ type: 'choices', ...choices });
    this.#toldChoices = choices;
    const isShared = (tabId: number): boolean => !choices.isPaused && sites.allows(tabs.all.get(tabId)?.url);

    for (const [document, channel] of this.#toldDocuments) {
      const { tabId, documentId } = document.facts;
      if (documents.all.has(document) && isShared(tabId)) continue;
      this.#toldDocuments.delete(document);
      this.#send({ type: 'document-gone', tabId, documentId, isFrozen: Boolean(document.isFrozen) });
      channel.close();
    }
    for (const tabId of this.#toldTabs.keys())
      if (!isShared(tabId) && this.#toldTabs.delete(tabId)) this.#send({ type: 'tab-gone', tabId });
    for (const [tabId, facts] of tabs.all) {
      if (!isShared(tabId) || this.#toldTabs.get(tabId) === facts) continue;
      this.#toldTabs.set(tabId, facts);
      this.#send({ type: 'tab', ...facts, isOwn: this.#ownTabs.has(tabId) });
    }
    for (const document of documents.all)
      if (isShared(document.facts.tabId) && !this.#toldDocuments.has(document)) this.#share(document);
  }

  #share(document: Bridged): void {
    const outer = this.#channels.open();
    this.#toldDocuments.set(document, outer);
    this.#send({ type: 'document', ...document.facts, channel: outer.number });
    if (document.facts.isBlocked) return;
    const inner = document.channels.open();
    const log = this.#parts.calls.follow(document.facts.origin);
    for (const [from, to, overhear] of [
      [outer, inner, log.fromAgent],
      [inner, outer, log.fromPage],
    ] as const) {
      from.addEventListener('message', ({ data }) => {
        to.send(data as string);
        overhear(data as string);
      });
      from.addEventListener('close', () => to.close());
    }
    outer.addEventListener('close', log.end);
  }

  #receive(message: FromPagewire): void {
    const { questions } = this.#parts;
    if (message.type === 'request') return void this.#serve(message);
    const { id } = message;
    if (message.type === 'question') {
      this.#questions.add(id);
      questions.ask(message.request as ConsentRequest, (allow) => this.#send({ type: 'answer', id, allow }));
    } else if (this.#questions.delete(id)) questions.withdraw(id);
  }

  async #serve({ id, service, given }: FromPagewire & { type: 'request' }): Promise<void> {
    try {
      if (this.#parts.sites.choices.isPaused && service !== 'leave') throw pausedInExtension();
      const value = await (this.#services[service] as (...given: unknown[]) => unknown)(...given);
      this.#send({ type: 'result', id, value });
    } catch (cause) {
      const code = cause instanceof PagewireError ? cause.code : 'unavailable';
      this.#send({ type: 'result', id, code, message: messageOf(cause) });
    }
  }

  readonly #services: Services = {
    open: (url, timeoutMs) => {
      const finish = this.#parts.calls.begin({ deed: 'open' }, webOriginOf(url));
      const opening = this.#ownTabs.open(url, timeoutMs);
      opening.then(
        () => finish('completed'),
        () => finish('error'),
      );
      return opening;
    },
    close: (tabId) => this.#ownTabs.close(tabId),
    leave: () => this.closeTabs(),
    look: async (tabId) => void (await this.#parts.tabs.look(tabId)),
    probe: async (tabId) => (this.#parts.tabs.all.has(tabId) ? probe(tabId) : 'error-page'),
    borrow: (tabId, acts) => this.#parts.debuggers.lend(tabId, this.#channels, acts),
    giveBack: async (tabId, status) => this.#parts.debuggers.takeBack(tabId, this.#channels, status),
  };

  #end(): void {
    this.#isOpen = false;
    for (const cleanUp of this.#cleanUps) cleanUp();
    for (const id of this.#questions) this.#parts.questions.withdraw(id);
    this.#channels.endAll();
  }
}
