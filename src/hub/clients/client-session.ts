import type { Page } from '../../core/page.js';
import { progressFromSignal } from '../../core/progress.js';
import type { ImageType } from '../../core/screenshot.js';
import type { PageSnapshot } from '../../core/snapshot.js';
import type { Outcome } from '../../core/tool.js';
import { truncate } from '../../util/text.js';
import type { CallOptions } from '../call-runner.js';
import type { SessionHub } from '../hub-view.js';
import type { ApprovalHandler } from '../permissions.js';
import type { PreparedCall } from '../prepared-call.js';
import type { CallHistory, CallRequest } from './call-history.js';
import { type AnswerSubject, ChangeTracker, limitChangeNotes } from './change-tracker.js';
import type { OwnTabs } from './own-tabs.js';
import { ShownPages } from './shown-pages.js';

/**
 * - `local`: the client on stdio, a Node program or a command. It follows the active tab, unless that is another client's.
 * - `identified`: one of a server's clients, known by its MCP session or its header.
 * - `anonymous`: any number of a server's clients that can't be told apart.
 * - `transient`: one request, of which nothing is remembered. It is not told of the calls that others abandoned.
 */
export type ClientKind = 'local' | 'identified' | 'anonymous' | 'transient';

/** How a command or a program wants its answers, where a model would want them otherwise. */
export interface AnswerPreferences {
  /** A snapshot comes whole, and not in parts. */
  isWhole?: boolean;
  /** Collected rows come whole, and also as data in the outcome. */
  wantsRows?: boolean;
  imageType?: ImageType;
}

/** What a client has been shown of the tab that it last read or acted in. Later answers give only what differs. */
export interface PageMemory {
  readonly page: Page;
  /** The latest snapshot of the whole page, with which a step's result is compared, and where it was taken. */
  snapshot?: PageSnapshot & { document: unknown; url: string };
  /** The latest reading, which may be of one part, and which call may go on in it until when. */
  reading?: { snapshot: PageSnapshot; document: unknown; nextKey: string; expiresAt: number };
  /** The time of the latest console entry that the client has seen, by the browser's clock. */
  consolePosition?: number;
}

/** What a front says about its client when it creates the session. */
export interface ClientSessionOptions {
  kind: ClientKind;
  /** Names the client in the call log, and to the person who is asked. */
  caller?: string;
  /** Asks this client's person. Without it, the hub's own way of asking is used. */
  approve?: ApprovalHandler;
  /** For a client that can give up on a call and send it again. */
  history?: CallHistory;
  /** For a client that shares its hub's tabs with other clients. */
  ownTabs?: OwnTabs;
  /** False where answers have no room for change notes, which saves taking stock of every tab. */
  tracksChanges?: boolean;
  /** Takes out of an address what this client must not see. */
  redactUrl?(url: string): string;
  preferences?: AnswerPreferences;
}

/** The options of one call by a client. `caller` and `approve` override those of its session. */
export interface ClientCallOptions extends Omit<CallOptions, 'onEnd'>, CallRequest {
  /** Leaves the change notes out of the outcome, for a caller that takes them by itself. */
  omitChangeNotes?: boolean;
  /** The call is a reading that becomes part of the answer which opens its page, and that the client did not ask for. */
  isForOpening?: boolean;
}

const MAX_URL_LENGTH = 500;

/**
 * All that belongs to one client of a hub: its current tab, what it has been told and shown, the calls that it gave up
 * on, and its way to ask the person. Every front makes its calls through one.
 */
export class ClientSession {
  readonly kind: ClientKind;
  readonly caller: string | undefined;
  readonly history: CallHistory | undefined;
  readonly ownTabs: OwnTabs | undefined;
  readonly changes: ChangeTracker | undefined;
  readonly preferences: AnswerPreferences;
  /** An address as this client may see it. */
  readonly displayUrl: (url: string) => string;
  /** The collected rows of the latest call whose answer had no room for them, by the number that it gave. */
  collected: ReadonlyMap<number, string> | undefined;
  readonly #hub: SessionHub;
  readonly #approve: ApprovalHandler | undefined;
  /** The tabs that it has opened or used, with the current one last. */
  readonly #usedPages = new Set<Page>();
  readonly #shown = new ShownPages();
  #memory: PageMemory | undefined;

  constructor(hub: SessionHub, options: ClientSessionOptions) {
    const { redactUrl = (url) => url, tracksChanges = true } = options;
    this.kind = options.kind;
    this.caller = options.caller;
    this.history = options.history;
    this.ownTabs = options.ownTabs;
    this.preferences = options.preferences ?? {};
    this.displayUrl = (url) => truncate(redactUrl(url), MAX_URL_LENGTH);
    this.#hub = hub;
    this.#approve = options.approve;
    if (tracksChanges) this.changes = new ChangeTracker(hub, this.displayUrl, (page) => this.deselectPage(page));
  }

  /** Runs a call for this client. The outcome's notes end with what has changed since the client's last answer. */
  async call(call: PreparedCall, given: ClientCallOptions = {}): Promise<Outcome> {
    const hub = this.#hub;
    const { caller = this.caller, approve = this.#approve, signal = new AbortController().signal, ...rest } = given;
    const run = async (observer?: CallOptions): Promise<Outcome> => {
      const options = { caller, approve, signal, ...rest, ...observer };
      let lastPageId: number | undefined;
      const onStart = (): void => {
        // A tab that opens while a call only reads is not that call's doing.
        if (call.builtIn?.needs !== 'read') lastPageId = hub.registry.lastPageId;
        options.onStart?.();
      };
      const outcome = await (call.isDirect
        ? call.run(progressFromSignal(signal))
        : hub.call(call, { ...options, onStart }));
      // Notes are given once, so none go into an answer that nobody waits for.
      if (signal.aborted || given.omitChangeNotes) return outcome;
      const subject = { page: call.page, frame: call.frame, navigatedTo: outcome.navigatedTo, lastPageId };
      const notes = [...(outcome.notes ?? []), ...this.takeNotes(call.isDirect ? undefined : subject)];
      return notes.length ? { ...outcome, notes } : outcome;
    };
    return this.history && !call.isDirect ? this.history.track(hub, call, { ...given, caller }, run) : run();
  }

  /** Makes a tab the current one, which this client means when it names none. */
  selectPage(page: Page): void {
    if (page.kind === 'built-in') return;
    // A call can end after its tab's loss was reported, and the tab would then be kept for good.
    for (const each of this.#usedPages) if (each === page || !this.#hub.registry.has(each)) this.deselectPage(each);
    this.#usedPages.add(page);
    this.ownTabs?.recordOrigin(page);
  }

  /** Forgets that this client has used a tab. If that was the current one, the one before it takes its place. */
  deselectPage(page: Page): void {
    this.#usedPages.delete(page);
  }

  /** The tabs that this client has opened or used, with the current one last. */
  usedPages(): Page[] {
    return [...this.#usedPages];
  }

  /** What this client has been shown. Undefined where several clients share the session. */
  get shown(): ShownPages | undefined {
    // It is not known what an answer that the client gave up on would have shown it.
    if (this.history?.hasUnreportedCalls()) this.#shown.clear();
    return this.kind === 'anonymous' ? undefined : this.#shown;
  }

  /** Only one tab is remembered, so what was shown of another is dropped. */
  memoryOf(page: Page): PageMemory {
    if (this.#memory?.page !== page) this.#memory = { page };
    return this.#memory;
  }

  /**
   * The sentences for the next answer, each given once: how abandoned calls ended, and what has changed in the tabs.
   * The tab that the answer is about becomes the current one, or else a tab that its call has opened.
   */
  takeNotes(subject?: AnswerSubject): string[] {
    if (subject) this.#follow(subject);
    const abandoned = (this.kind !== 'transient' && this.history?.takeNotes(this.kind === 'anonymous')) || [];
    if (abandoned.length) this.#shown.clear();
    const changes = this.changes?.takeNotes(subject) ?? [];
    return abandoned.length ? limitChangeNotes([...abandoned, ...changes]) : changes;
  }

  #follow({ page, lastPageId = Infinity }: AnswerSubject): void {
    this.selectPage(page);
    if (this.#hub.registry.lastPageId <= lastPageId) return;
    for (const each of this.#hub.pages())
      if (each.id > lastPageId && (each.openerId ?? each.formerId) === page.id) this.selectPage(each);
  }
}
