import { notAmongSites, PagewireError, unknownTool } from '../core/errors.js';
import type { Page, PageOpener } from '../core/page.js';
import type { SiteTool, SiteToolSource } from '../core/site-tools.js';
import type { Outcome } from '../core/tool.js';
import type { Interrupter } from '../schema/validate.js';
import { brokenFileError } from '../tools/folder/broken-file.js';
import { pause } from '../util/waiting.js';
import type { Caller, CallLog } from './call-log.js';
import { type CallOptions, type CallSettings, Calls } from './calls.js';
import { Consents } from './consents.js';
import { Directory, type PlacedTool } from './directory.js';
import type { News } from './news.js';
import {
  allowsSite,
  assertBuiltInAllowed,
  assertSchemeAllowed,
  hidesAnything,
  isUnlisted,
  type Policy,
  ruleAgainst,
} from './policy.js';
import { beforeArrival, settle } from './settling.js';
import type { View } from './view.js';

export interface HubOptions extends CallSettings {
  directory?: Directory;
  opener?: PageOpener;
  /** Readies one call of a saved or a custom tool. Given from outside, so that a hub in a page carries none of that. */
  placeSiteTool?(hub: Hub, listed: PlacedTool & { siteTool: SiteTool }, input: unknown, news?: News): PlacedTool;
}

/**
 * The one room that every list and every call passes through. Sources put pages into its directory, and fronts see
 * them only from here, as the policy allows.
 */
export class Hub implements View {
  readonly directory: Directory;
  readonly policy: Policy;
  /** Set by `callLogOf`, so that a hub whose calls nobody looks at, such as the chat's, carries no log. */
  log: CallLog | undefined;
  /** Where a person who watches an inspector is asked, when the caller can't ask. */
  readonly consents = new Consents();
  readonly interrupt: Interrupter | undefined;
  readonly #opener: PageOpener | undefined;
  readonly #placeSiteTool: HubOptions['placeSiteTool'];
  readonly #calls: Calls;
  readonly #hidesAnything: boolean;

  constructor({ directory = new Directory(), opener, placeSiteTool, ...settings }: HubOptions = {}) {
    this.directory = directory;
    this.policy = settings.policy ?? {};
    this.interrupt = settings.interrupt;
    this.#opener = opener;
    this.#placeSiteTool = placeSiteTool;
    this.#calls = new Calls(directory, {
      ...settings,
      approve: settings.approve ?? ((asked) => this.consents.ask(asked)),
    });
    this.#hidesAnything =
      hidesAnything(this.policy) || Boolean(directory.siteTools && this.policy.pageAccess !== 'act');
  }

  get siteTools(): SiteToolSource | undefined {
    return this.directory.siteTools;
  }

  /** Brings back the pages of browsers whose connection has dropped, and their site tools. A front does so before it lists. */
  async reconnect(): Promise<void> {
    await this.#opener?.reconnect();
    await this.refreshSiteTools();
  }

  /** Why there may be no pages. */
  hints(): string[] {
    return this.#opener?.hints?.() ?? [];
  }

  /** So that a list or a call has what was saved on disk a moment ago. */
  async refreshSiteTools(): Promise<void> {
    const { directory, siteTools } = this;
    if (!siteTools || !directory.pages().length) return;
    siteTools.refresh();
    await Promise.all(directory.pages().map((page) => directory.prepareSiteTools(page)));
  }

  /** The tabs that agents may see. */
  pages(): Page[] {
    return this.directory.pages().filter((page) => allowsSite(this.policy, page.url) || this.tools(page).length);
  }

  page(id: number | string): Page {
    const page = this.pages().find((each) => `${each.id}` === `${id}`);
    if (page) return page;
    throw new PagewireError('unknown_page', `There is no page ${id}. List the pages again.`);
  }

  /** Every tool that agents may see, or those of one page. */
  tools(page?: Page): readonly PlacedTool[] {
    const tools = this.directory.tools(page);
    return tools.every(this.#shows) ? tools : tools.filter(this.#shows);
  }

  /** One tool for each listed name. */
  listed(): readonly PlacedTool[] {
    const listed = this.directory.listed();
    if (listed.every(this.#shows)) return listed;
    // Where the policy hides the most recent tab's tool, another tab's may still stand for the name.
    const allowed = [...this.tools(), ...listed.filter(this.#shows)];
    return [...new Map(allowed.map((placed) => [placed.listedName, placed])).values()];
  }

  /**
   * Finds a tool by its listed name, or by the page's own name for it where that is unambiguous.
   * It may be one that the policy hides, so that `call` can say why it is refused.
   */
  async find(name: string, pageId?: number): Promise<PlacedTool> {
    const { directory } = this;
    if (!directory.byName(name)) await this.reconnect();
    else if (directory.byName(name)?.siteTool) await this.refreshSiteTools();
    const page = pageId === undefined ? undefined : this.page(pageId);
    const listed = page ? directory.tools(page).find(({ listedName }) => listedName === name) : directory.byName(name);
    if (listed && (page || this.mayCall(listed))) return listed;
    if (listed) return this.listed().find(({ listedName }) => listedName === name) ?? listed;
    const namesakes = directory.tools(page).filter((placed) => placed.tool.name === name && this.mayCall(placed));
    const [first, ...others] = new Set(namesakes.map(({ listedName }) => listedName));
    if (!first || others.length || (!page && directory.names.has(name)))
      throw brokenFileError(this.siteTools, name) ?? unknownTool(name);
    return this.find(first, pageId);
  }

  call(listed: PlacedTool, input: unknown, options: Omit<CallOptions, 'onEnd'> = {}): Promise<Outcome> {
    const { siteTool } = listed;
    const placed = (siteTool && this.#placeSiteTool?.(this, { ...listed, siteTool }, input, options.news)) ?? listed;
    if (!this.log) return this.#calls.call(placed, input, options);
    let runMs: number | undefined;
    const onEnd = (ms: number): void => {
      runMs = ms;
    };
    const call = (): Promise<Outcome> => this.#calls.call(placed, input, { ...options, onEnd });
    return this.log.track(placed, input, options, call, () => runMs);
  }

  catchUp(): Promise<void> {
    return this.#calls.catchUp();
  }

  /** Logs a call that could not be given to `call`. `wanted` is the name or the reference that it came with. */
  logMiss(wanted: string, input: unknown, caller: Caller, cause: unknown): void {
    this.log?.miss(wanted, this.directory.onceOffered(wanted), input, caller, cause);
  }

  /**
   * Opens a tab, and waits until it is ready. The policy has to allow its address, and also where redirects take it.
   * Text is an agent's wish, which may name only the allowed schemes.
   */
  async open(address: string | URL, signal?: AbortSignal): Promise<Page> {
    const url = this.admitAddress(address);
    const page = await this.openForUser(url, signal);
    if (this.pages().includes(page)) return page;
    await page.close?.();
    throw notAmongSites(`${url.href} leads to ${new URL(page.url).origin}, which`);
  }

  /** Reads an address as people type it. */
  readUrl(typed: string): URL {
    return this.#browser.readUrl(typed);
  }

  /** Reads an address that an agent wants to go to, and refuses one that the policy rules out. */
  admitAddress(address: string | URL): URL {
    const url = typeof address === 'string' ? this.readUrl(address) : address;
    assertBuiltInAllowed(this.policy, 'webmcp_open_page');
    if (!allowsSite(this.policy, url.href)) throw notAmongSites(url.href);
    if (typeof address === 'string') assertSchemeAllowed(this.policy, url);
    return url;
  }

  /** Opens an address that the user named, which the policy has no say in. */
  async openForUser(url: URL, signal: AbortSignal = new AbortController().signal): Promise<Page> {
    const before = beforeArrival(this.directory);
    const opening = this.#browser.open(url, signal);
    // Files are read while the browser is at work.
    if (this.siteTools) void pause(0).then(() => this.#prepareSiteTools(url));
    const page = await opening;
    await settle(this.directory, page, before, signal);
    if (this.directory.has(page)) return page;
    throw new PagewireError('unavailable', `The tab closed while ${url.href} was loading.`);
  }

  async close(page: Page): Promise<void> {
    assertBuiltInAllowed(this.policy, 'webmcp_close_page');
    if (!page.close || (this.policy.readOnly && !page.owned))
      throw new PagewireError('denied', `Page ${page.id} is the user's own tab. Ask them to close it.`);
    await page.close();
  }

  mayCall(placed: PlacedTool): boolean {
    return !this.#hidesAnything || !ruleAgainst(this.policy, placed);
  }

  readonly #shows = (placed: PlacedTool): boolean => this.mayCall(placed) && !isUnlisted(this.policy, placed);

  #prepareSiteTools({ href }: URL): Promise<void> | undefined {
    this.siteTools?.refresh();
    return this.siteTools?.prepare([href]);
  }

  get #browser(): PageOpener {
    if (!this.#opener) throw new PagewireError('unavailable', 'No page can be opened from here.');
    return this.#opener;
  }
}
