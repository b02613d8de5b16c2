import { PagewireError, unknownToolError } from '../core/errors.js';
import type { Page, PageOpener } from '../core/page.js';
import type { SiteTool, SiteToolSource } from '../core/site-tools.js';
import type { Outcome } from '../core/tool.js';
import { allowsSite, assertSchemeAllowed, siteNotAllowedError } from '../core/url-policy.js';
import type { TimeLimitedRunner } from '../schema/validate.js';
import { sleep } from '../util/waiting.js';
import { ApprovalQueue } from './approvals.js';
import { brokenToolFileError } from './broken-tool-file.js';
import type { Caller, CallLog } from './call-log.js';
import { type CallOptions, CallRunner, type CallSettings } from './call-runner.js';
import type { ChangeTracker } from './clients/change-tracker.js';
import type { HubView } from './hub-view.js';
import { PageRegistry, type RegisteredTool } from './page-registry.js';
import {
  assertBuiltInAllowed,
  findBlockingFlag,
  isHiddenDebuggingTool,
  type Policy,
  policyHidesTools,
} from './policy.js';
import { baselineBeforeOpen, waitUntilSettled } from './settling.js';

export interface HubOptions extends CallSettings {
  registry?: PageRegistry;
  opener?: PageOpener;
  /** Readies one call of a saved or a custom tool. Given from outside, so that a hub in a page carries none of that. */
  placeSiteTool?(
    hub: Hub,
    listed: RegisteredTool & { siteTool: SiteTool },
    input: unknown,
    news?: ChangeTracker,
  ): RegisteredTool;
}

/**
 * The one room that every list and every call passes through. Sources put pages into its directory, and fronts see
 * them only from here, as the policy allows.
 */
export class Hub implements HubView {
  readonly registry: PageRegistry;
  readonly policy: Policy;
  /** Set by `ensureCallLog`, so that a hub whose calls nobody looks at, such as the chat's, carries no log. */
  log: CallLog | undefined;
  /** Where a person who watches an inspector is asked, when the caller can't ask. */
  readonly consents = new ApprovalQueue();
  readonly interrupt: TimeLimitedRunner | undefined;
  readonly #opener: PageOpener | undefined;
  readonly #placeSiteTool: HubOptions['placeSiteTool'];
  readonly #calls: CallRunner;
  readonly #hidesAnything: boolean;

  constructor({ registry = new PageRegistry(), opener, placeSiteTool, ...settings }: HubOptions = {}) {
    this.registry = registry;
    this.policy = settings.policy ?? {};
    this.interrupt = settings.interrupt;
    this.#opener = opener;
    this.#placeSiteTool = placeSiteTool;
    this.#calls = new CallRunner(registry, {
      ...settings,
      approve: settings.approve ?? ((asked) => this.consents.ask(asked)),
    });
    this.#hidesAnything =
      policyHidesTools(this.policy) || Boolean(registry.siteTools && this.policy.pageAccess !== 'act');
  }

  get siteTools(): SiteToolSource | undefined {
    return this.registry.siteTools;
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
    const { registry, siteTools } = this;
    if (!siteTools || !registry.pages().length) return;
    siteTools.refresh();
    await Promise.all(registry.pages().map((page) => registry.prepareSiteTools(page)));
  }

  /** The tabs that agents may see. */
  pages(): Page[] {
    return this.registry.pages().filter((page) => allowsSite(this.policy, page.url) || this.tools(page).length);
  }

  page(id: number | string): Page {
    const page = this.pages().find((each) => `${each.id}` === `${id}`);
    if (page) return page;
    throw new PagewireError('unknown_page', `There is no page ${id}. List the pages again.`);
  }

  /** Every tool that agents may see, or those of one page. */
  tools(page?: Page): readonly RegisteredTool[] {
    const tools = this.registry.tools(page);
    return tools.every(this.#isListed) ? tools : tools.filter(this.#isListed);
  }

  /** One tool for each listed name. */
  listedTools(): readonly RegisteredTool[] {
    const listed = this.registry.listedTools();
    if (listed.every(this.#isListed)) return listed;
    // Where the policy hides the most recent tab's tool, another tab's may still stand for the name.
    const allowed = [...this.tools(), ...listed.filter(this.#isListed)];
    return [...new Map(allowed.map((registered) => [registered.listedName, registered])).values()];
  }

  /**
   * Finds a tool by its listed name, or by the page's own name for it where that is unambiguous.
   * It may be one that the policy hides, so that `call` can say why it is refused.
   */
  async findTool(name: string, pageId?: number): Promise<RegisteredTool> {
    const { registry } = this;
    if (!registry.toolByName(name)) await this.reconnect();
    else if (registry.toolByName(name)?.siteTool) await this.refreshSiteTools();
    const page = pageId === undefined ? undefined : this.page(pageId);
    const listed = page
      ? registry.tools(page).find(({ listedName }) => listedName === name)
      : registry.toolByName(name);
    if (listed && (page || this.mayCall(listed))) return listed;
    if (listed) return this.listedTools().find(({ listedName }) => listedName === name) ?? listed;
    const sameNamed = registry
      .tools(page)
      .filter((registered) => registered.tool.name === name && this.mayCall(registered));
    const [first, ...others] = new Set(sameNamed.map(({ listedName }) => listedName));
    if (!first || others.length || (!page && registry.names.has(name)))
      throw brokenToolFileError(this.siteTools, name) ?? unknownToolError(name);
    return this.findTool(first, pageId);
  }

  call(listed: RegisteredTool, input: unknown, options: Omit<CallOptions, 'onEnd'> = {}): Promise<Outcome> {
    const { siteTool } = listed;
    const registered =
      (siteTool && this.#placeSiteTool?.(this, { ...listed, siteTool }, input, options.news)) ?? listed;
    if (!this.log) return this.#calls.call(registered, input, options);
    let runMs: number | undefined;
    const onEnd = (ms: number): void => {
      runMs = ms;
    };
    const call = (): Promise<Outcome> => this.#calls.call(registered, input, { ...options, onEnd });
    return this.log.track(registered, input, options, call, () => runMs);
  }

  waitForFinishedCalls(): Promise<void> {
    return this.#calls.waitForFinishedCalls();
  }

  /** Logs a call that could not be given to `call`. `wanted` is the name or the reference that it came with. */
  logUnresolvedCall(wanted: string, input: unknown, caller: Caller, cause: unknown): void {
    this.log?.logUnknownTool(wanted, this.registry.formerTool(wanted), input, caller, cause);
  }

  /**
   * Opens a tab, and waits until it is ready. The policy has to allow its address, and also where redirects take it.
   * Text is an agent's wish, which may name only the allowed schemes.
   */
  async open(address: string | URL, signal?: AbortSignal): Promise<Page> {
    const url = this.checkAddress(address);
    const page = await this.openForUser(url, signal);
    if (this.pages().includes(page)) return page;
    await page.close?.();
    throw siteNotAllowedError(`${url.href} leads to ${new URL(page.url).origin}, which`);
  }

  /** Reads an address as people type it. */
  readUrl(typed: string): URL {
    return this.#browser.readUrl(typed);
  }

  /** Reads an address that an agent wants to go to, and refuses one that the policy rules out. */
  checkAddress(address: string | URL): URL {
    const url = typeof address === 'string' ? this.readUrl(address) : address;
    assertBuiltInAllowed(this.policy, 'webmcp_open_page');
    if (!allowsSite(this.policy, url.href)) throw siteNotAllowedError(url.href);
    if (typeof address === 'string') assertSchemeAllowed(this.policy, url);
    return url;
  }

  /** Opens an address that the user named, which the policy has no say in. */
  async openForUser(url: URL, signal: AbortSignal = new AbortController().signal): Promise<Page> {
    const before = baselineBeforeOpen(this.registry);
    const opening = this.#browser.open(url, signal);
    // Files are read while the browser is at work.
    if (this.siteTools) void sleep(0).then(() => this.#prepareSiteTools(url));
    const page = await opening;
    await waitUntilSettled(this.registry, page, before, signal);
    if (this.registry.has(page)) return page;
    throw new PagewireError('unavailable', `The tab closed while ${url.href} was loading.`);
  }

  async close(page: Page): Promise<void> {
    assertBuiltInAllowed(this.policy, 'webmcp_close_page');
    if (!page.close || (this.policy.readOnly && !page.owned))
      throw new PagewireError('denied', `Page ${page.id} is the user's own tab. Ask them to close it.`);
    await page.close();
  }

  mayCall(registered: RegisteredTool): boolean {
    return !this.#hidesAnything || !findBlockingFlag(this.policy, registered);
  }

  readonly #isListed = (registered: RegisteredTool): boolean =>
    this.mayCall(registered) && !isHiddenDebuggingTool(this.policy, registered);

  #prepareSiteTools({ href }: URL): Promise<void> | undefined {
    this.siteTools?.refresh();
    return this.siteTools?.prepare([href]);
  }

  get #browser(): PageOpener {
    if (!this.#opener) throw new PagewireError('unavailable', 'No page can be opened from here.');
    return this.#opener;
  }
}
