import { PagewireError } from '../core/errors.js';
import type { Page, PageOpener } from '../core/page.js';
import type { SiteTool, SiteToolSource } from '../core/site-tools.js';
import type { Outcome } from '../core/tool.js';
import { allowsSite } from '../core/url-policy.js';
import type { TimeLimitedRunner } from '../schema/validate.js';
import type { JsonObject } from '../util/json.js';
import { ApprovalQueue } from './approvals.js';
import type { BuiltInRule } from './built-in-rule.js';
import type { Caller, CallLog } from './call-log.js';
import { type CallOptions, CallRunner, type CallSettings } from './call-runner.js';
import type { ClientCallOptions, ClientSession } from './clients/client-session.js';
import type { SessionHub } from './hub-view.js';
import type { ListedTool } from './listing.js';
import { PageRegistry, type RegisteredTool } from './page-registry.js';
import { findBlockingFlag, isHiddenDebuggingTool, type Policy, policyHidesTools } from './policy.js';
import { type PreparedCall, prepareSourceCall } from './prepared-call.js';

/** The ways in which clients reach a hub. `command` is `pagewire call`, and `model` is the model of `pagewire ask`. */
export type Front = 'mcp' | 'rest' | 'node' | 'command' | 'model';

/** A tool that pagewire runs itself: a built-in, a saved or a custom one. `defineTool` in tools/ makes these. */
export interface ToolDefinition extends ListedTool, BuiltInRule {
  inputSchema: JsonObject & { type: 'object'; properties?: JsonObject };
  /** Whether it works in one tab, or in none. */
  scope: 'tab' | 'hub';
  /** The fronts that have it. By default all do. */
  fronts?: readonly Front[];
  /** The operation id and the last part of the path of its REST route. By default both are made from its name. */
  route?: { id: string; path: string };
  /** Why this host can't run it, in words that follow "The tool was not called:". It is then left out of lists. */
  whyUnavailable?(hub: Hub): string | undefined;
  /** Reads a client's arguments, and finds the tab. It throws where the call can't be made. */
  prepare(request: ToolRequest): PreparedCall;
}

/** A client's request to call a `ToolDefinition`. */
export interface ToolRequest {
  hub: Hub;
  session: ClientSession;
  /** The arguments as the client gave them. */
  input: unknown;
  /** The tab, where the front names it apart from the arguments. */
  page?: number;
  options?: ClientCallOptions;
}

/** How a hub is set up. A hub in a page needs none of these. */
export interface HubOptions extends CallSettings {
  registry?: PageRegistry;
  opener?: PageOpener;
  /** The host hands in pagewire's own tools, so that a hub in a page carries none of their code. */
  builtIns?: readonly ToolDefinition[];
  /** Makes the definition of a saved or a custom tool, for one call of it. */
  defineSiteTool?(registered: RegisteredTool, siteTool: SiteTool): ToolDefinition;
}

/**
 * The one place that every list and every call passes through. Sources add pages to its registry, and fronts see them
 * only through it, as the policy allows.
 */
export class Hub implements SessionHub {
  readonly registry: PageRegistry;
  readonly policy: Policy;
  /** All built-in tools, also those that the policy withholds. */
  readonly builtIns: readonly ToolDefinition[];
  /** Set by `ensureCallLog`, so that a hub whose calls nobody looks at, such as the chat's, carries no log. */
  log: CallLog | undefined;
  /**
   * Holds the approval requests of callers that can't ask a person themselves, for an inspector or the extension to
   * answer.
   */
  readonly consents = new ApprovalQueue();
  /** Puts a time limit on validation against a page's schema. Only a hub in Node has one. */
  readonly interrupt: TimeLimitedRunner | undefined;
  /** Opens tabs. A hub in a page has none. */
  readonly opener: PageOpener | undefined;
  readonly #defineSiteTool: HubOptions['defineSiteTool'];
  readonly #calls: CallRunner;
  readonly #hidesAnything: boolean;

  constructor({ registry = new PageRegistry(), opener, builtIns = [], defineSiteTool, ...settings }: HubOptions = {}) {
    this.registry = registry;
    this.policy = settings.policy ?? {};
    this.interrupt = settings.interrupt;
    this.builtIns = builtIns;
    this.opener = opener;
    this.#defineSiteTool = defineSiteTool;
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

  /**
   * Reattaches to browsers whose connection has dropped, and refreshes the site tools. A front does this before it
   * lists.
   */
  async reconnect(): Promise<void> {
    await this.opener?.reconnect();
    await this.refreshSiteTools();
  }

  /** Sentences on why there may be no pages, such as an extension that is not connected. */
  hints(): string[] {
    return this.opener?.hints?.() ?? [];
  }

  /** Reads the folder of saved and custom tools again, so that a list or a call has what was written a moment ago. */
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

  /** The tab with this number. Throws `unknown_page` if there is none that agents may see. */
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

  /** One tool for each listed name: that of the most recently active tab. */
  listedTools(): readonly RegisteredTool[] {
    const listed = this.registry.listedTools();
    if (listed.every(this.#isListed)) return listed;
    // Where the policy hides the most recent tab's tool, another tab's may still stand for the name.
    const allowed = [...this.tools(), ...listed.filter(this.#isListed)];
    return [...new Map(allowed.map((registered) => [registered.listedName, registered])).values()];
  }

  /** Prepares a call of a tool that the registry lists, in the tab that it is listed for. */
  prepareCall(registered: RegisteredTool, input: unknown, session: ClientSession): PreparedCall {
    const definition = registered.siteTool && this.#defineSiteTool?.(registered, registered.siteTool);
    return definition?.prepare({ hub: this, session, input }) ?? prepareSourceCall(registered, input);
  }

  /** Takes a call through the call path, and logs it. A front gets here through its client's `ClientSession.call`. */
  call(call: PreparedCall, options: Omit<CallOptions, 'onEnd'> = {}): Promise<Outcome> {
    if (!this.log) return this.#calls.call(call, options);
    let runMs: number | undefined;
    const onEnd = (ms: number): void => {
      runMs = ms;
    };
    const run = (): Promise<Outcome> => this.#calls.call(call, { ...options, onEnd });
    return this.log.track(call, call.input, options, run, () => runMs);
  }

  /** Resolves once the calls whose results are ready in their pages have been answered. */
  waitForFinishedCalls(): Promise<void> {
    return this.#calls.waitForFinishedCalls();
  }

  /** Logs a call that never reached the call path. `wanted` is the name or the reference that it came with. */
  logUnresolvedCall(wanted: string, input: unknown, caller: Caller, cause: unknown): void {
    this.log?.logUnknownTool(wanted, this.registry.formerTool(wanted), input, caller, cause);
  }

  /** Whether the policy lets agents call this tool. */
  mayCall(registered: RegisteredTool): boolean {
    return !this.#hidesAnything || !findBlockingFlag(this.policy, registered);
  }

  readonly #isListed = (registered: RegisteredTool): boolean =>
    this.mayCall(registered) && !isHiddenDebuggingTool(this.policy, registered);
}
