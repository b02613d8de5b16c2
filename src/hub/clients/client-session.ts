import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import { MAX_NAME_LENGTH } from '../../core/tool.js';
import { evictOldest } from '../../util/evict-oldest.js';
import type { Hub } from '../hub.js';
import type { RegisteredTool } from '../page-registry.js';
import { MAX_PAGES } from '../page-registry.js';
import { CallHistory } from './call-history.js';
import { type AnswerSubject, ChangeTracker, limitChangeNotes } from './change-tracker.js';

/** Clients without a session, each of which is told of changes once. */
export const MAX_NAMED_CLIENTS = 1000;

/** With this HTTP header a client gives itself a name, by which it is told apart from others. */
export const CLIENT_HEADER = 'pagewire-client';

/**
 * - `local`: the client on stdio, or the Node program. It follows the active tab, unless that is another client's.
 * - `identified`: one of a server's clients, known by its MCP session or its header.
 * - `anonymous`: any number of a server's clients that can't be told apart.
 */
export type ClientKind = 'local' | 'identified' | 'anonymous';

/** The most tabs that an error lists. */
const MAX_LISTED_TABS = 10;

/** A token stands for each client, so that a tab does not keep an ended session in memory. */
const openers = new WeakMap<Page, symbol>();
const namedSessions = new WeakMap<Hub, Map<string, ClientSession>>();

/** All that belongs to one client of a hub: what it has been told, its tabs, and the calls that it gave up on. */
export class ClientSession extends ChangeTracker {
  readonly kind: ClientKind;
  readonly history: CallHistory;
  readonly #hub: Hub;
  readonly #token = Symbol();
  /** The origins that its own tabs have shown. */
  readonly #origins = new Map<string, true>();

  constructor(hub: Hub, kind: ClientKind, calls = new CallHistory()) {
    super(hub);
    this.#hub = hub;
    this.kind = kind;
    this.history = calls;
  }

  /** The session of a client that is known by a name alone. */
  static named(hub: Hub, name: string, kind: ClientKind): ClientSession {
    const sessions = namedSessions.get(hub) ?? new Map<string, ClientSession>();
    const key = `${kind} ${name.slice(0, MAX_NAME_LENGTH)}`;
    const session = sessions.get(key) ?? new ClientSession(hub, kind);
    sessions.delete(key);
    evictOldest(sessions.set(key, session), MAX_NAMED_CLIENTS);
    namedSessions.set(hub, sessions);
    return session;
  }

  /** Records that this client opened the tab. */
  claimPage(page: Page): void {
    openers.set(page, this.#token);
    this.selectPage(page);
  }

  override selectPage(page: Page): void {
    super.selectPage(page);
    if (this.#openerOf(page) === this.#token) evictOldest(this.#origins.set(originOf(page), true), MAX_PAGES);
  }

  override takeNotes(subject?: AnswerSubject): string[] {
    const abandoned = this.history.takeNotes(this.kind === 'anonymous' ? 'You, or a client of the same name,' : 'You');
    return abandoned.length ? limitChangeNotes([...abandoned, ...super.takeNotes(subject)]) : super.takeNotes(subject);
  }

  /** Throws where the client has to name its page. */
  override takeDefaultPage(): Page | undefined {
    const last = super.takeDefaultPage();
    const open = new Set(this.#hub.pages());
    if (last && (this.kind !== 'anonymous' || !open.has(last))) return last;
    const tabs = this.#hub.registry.pagesByActivity().filter((page) => open.has(page));
    if (!tabs.length) return undefined;
    const chosen = this.#choosePage(tabs, () => this.#origins.size > 0);
    // Of clients that can't be told apart, one may be working in a tab that the person has since left.
    if (chosen && this.usedPages().every((page) => page === chosen || !open.has(page))) return chosen;
    throw this.#ambiguousPageError('No open tab is known to be yours. Name one as page', tabs);
  }

  /** The tool that a call by `found`'s name means for this client. Throws where the client has to name its page. */
  routeTool(found: RegisteredTool): RegisteredTool {
    const hub = this.#hub;
    const candidates = hub.registry
      .pagesByActivity()
      .flatMap((page) => hub.registry.tools(page).find(({ listedName }) => listedName === found.listedName) ?? [])
      .filter((registered) => hub.mayCall(registered));
    const chosen = candidates.length ? this.#chooseTool(candidates) : found;
    if (chosen) return chosen;
    throw this.#ambiguousPageError(
      `No tab that offers ${found.listedName} is known to be yours. Use webmcp_call_tool, and name one as page`,
      candidates.map(({ page }) => page),
    );
  }

  /** One tool for each listed name: the one that this client's call would reach, where it would reach any. */
  listedTools(): readonly RegisteredTool[] {
    const hub = this.#hub;
    const listed = hub.listedTools();
    if (listed.length === hub.tools().length) return listed;
    const byName = new Map(listed.map(({ listedName }): [string, RegisteredTool[]] => [listedName, []]));
    for (const page of hub.registry.pagesByActivity())
      for (const registered of hub.tools(page)) byName.get(registered.listedName)?.push(registered);
    return listed.map((registered) => this.#chooseTool(byName.get(registered.listedName) ?? []) ?? registered);
  }

  #chooseTool(candidates: RegisteredTool[]): RegisteredTool | undefined {
    const tabs = candidates.map(({ page }) => page);
    const chosen = this.#choosePage(tabs, (page) => this.#origins.has(originOf(page)));
    return candidates.find(({ page }) => page === chosen);
  }

  /**
   * Picks from `tabs`, which go from the least to the most recently active. Another client's tab never takes the place
   * of one that this client has had: `hadOwnLike` says whether it would.
   */
  #choosePage(tabs: Page[], hadOwnLike: (page: Page) => boolean): Page | undefined {
    const isAnothers = (page: Page): boolean => (this.#openerOf(page) ?? this.#token) !== this.#token;
    if (tabs.every(isPersonsTab) || (this.kind === 'local' && !tabs.some(isAnothers))) return tabs.at(-1);
    const eligible = new Set(tabs.filter((page) => !isAnothers(page) || !hadOwnLike(page)));
    if (tabs.length === 1) return [...eligible][0];
    if (this.kind === 'anonymous') return undefined;
    const used = this.usedPages().filter((page) => eligible.has(page));
    const chosen =
      used.findLast((page) => !isAnothers(page)) ??
      tabs.findLast((page) => this.#openerOf(page) === this.#token) ??
      used.at(-1);
    return chosen && isPersonsTab(chosen) ? tabs.findLast(isPersonsTab) : chosen;
  }

  /** A pop-up belongs to the client whose tab opened it. */
  #openerOf(page: Page): symbol | undefined {
    if (openers.has(page) || !page.openerId) return openers.get(page);
    const parent = this.#hub.registry.pagesByActivity().find(({ id }) => id === page.openerId && id < page.id);
    const opener = parent && this.#openerOf(parent);
    if (opener) openers.set(page, opener);
    return opener;
  }

  #ambiguousPageError(problem: string, tabs: Page[]): PagewireError {
    const entries = tabs.slice(-MAX_LISTED_TABS).map((page) => {
      const isAnothers = (this.#openerOf(page) ?? this.#token) !== this.#token;
      return `page ${page.id} (${this.displayUrl(page.url)}${isAnothers ? ', opened by another client' : ''})`;
    });
    const rest = tabs.length > entries.length ? ` and ${tabs.length - entries.length} more` : '';
    const header =
      this.kind === 'anonymous'
        ? ' This server can tell its clients apart only if each sends a Pagewire-Client header with a name of its own.'
        : '';
    return new PagewireError(
      'invalid_input',
      `The tool was not called. ${problem}: ${entries.join(', ')}${rest}. Or open a tab with webmcp_open_page.${header}`,
    );
  }
}

/** The person's own tab, which comes through the relay or the extension. Of those, the active one is meant. */
function isPersonsTab({ kind, owned }: Page): boolean {
  return (kind === 'relay' || kind === 'extension') && !owned;
}

function originOf({ url }: Page): string {
  return URL.canParse(url) ? new URL(url).origin : '';
}
