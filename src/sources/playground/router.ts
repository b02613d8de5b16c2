import pLimit from 'p-limit';
import pTimeout from 'p-timeout';
import { PagewireError } from '../../core/errors.js';
import { runUnlessCanceled } from '../../core/outcome.js';
import { type Progress, progressFromSignal, whileQueued } from '../../core/progress.js';
import type { Outcome, Tool } from '../../core/tool.js';
import type { ToolSource } from '../../core/tool-source.js';
import { siteIdOfUrl } from '../../protocol/playground/paths.js';
import {
  commandOf,
  type ListedSite,
  PLAYGROUND_TOOLS,
  requireSingleSite,
  type SiteList,
} from '../../protocol/playground/tools.js';
import { ignore } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import type { ExportsFolder } from './exports-folder.js';
import { createHostChannelClient } from './host-channel.js';
import type { ConnectedTab, ConnectedTabs } from './tabs.js';
import { type ExportRequest, type ExportResult, exportToFolder, type ImportResult, importZip } from './transfers.js';

/** How long a call waits for a playground tab that has just been opened to connect. */
export const MAX_TAB_WAIT_MS = 30_000;

export interface PlaygroundRouterOptions {
  tabs: ConnectedTabs;
  /** The URL of a tab that connects to this server. */
  url(siteId?: string): string;
  /** The same with a one-time code, for a browser that has not been authorized yet. */
  oneTimeUrl(): string;
  /** Called when no tab is connected. Resolves when one is, or when none is to be expected. */
  expectTab(): Promise<void>;
  /** Opens a tab that shows the site, from this process. Resolves to whether it did. */
  openTab(siteId: string): Promise<boolean>;
  /** The folder of `--exports`, if the user has named one. */
  exports?: ExportsFolder;
}

const LIST_SITES = 'playground_list_sites';
const done = (output: unknown): Outcome => ({ status: 'completed', output });

function takesSite(name: string): boolean {
  return PLAYGROUND_TOOLS.some((tool) => tool.name === name && 'siteId' in Object(tool.inputSchema.properties));
}

/** The site that a call names, by its id or by a whole URL within it. */
function namedSite({ siteId, url, path }: { siteId?: unknown; url?: unknown; path?: unknown }): string | undefined {
  return `${siteId ?? ''}`.trim().toLowerCase() || siteIdOfUrl(`${url ?? path}`.trim());
}

/**
 * The source of the `playground_*` tools, which are listed with or without a tab. It passes each call to a tab. A tab
 * reaches every site of its own browser, so it chooses a tab of the right browser, and if possible one that shows the
 * site.
 */
export class PlaygroundRouter implements ToolSource {
  readonly #options: PlaygroundRouterOptions;
  readonly #siteIds = new WeakMap<ConnectedTab, Set<string>>();
  /** Exports and imports run one at a time, since each holds a whole site in memory. */
  readonly #transfers = pLimit(1);

  constructor(options: PlaygroundRouterOptions) {
    this.#options = options;
  }

  tools(): readonly Tool[] {
    return PLAYGROUND_TOOLS;
  }

  onChange(): () => void {
    return () => {};
  }

  call(name: string, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
    return this.callWithProgress(progressFromSignal(signal), name, input);
  }

  callWithProgress(progress: Progress, name: string, input: JsonObject): Promise<Outcome> {
    const { signal } = progress;
    return runUnlessCanceled(signal, async () => {
      const command = commandOf(name);
      if (command === 'get_website_url') return done({ url: this.#options.oneTimeUrl() });
      if (command === 'export') {
        const folder = this.#exports();
        return this.#transfer(() => this.export(folder, input, signal), progress);
      }
      if (command === 'import') {
        const [folder, name] = [this.#exports(), `${input.name}`];
        return this.#transfer(
          async () => this.import(folder.pathOf(name), await folder.read(name), input, signal),
          progress,
        );
      }
      await whileQueued(progress, 'a tab of the playground', () => this.#expectTab());
      if (command === 'list_sites') return done(await this.listSites(signal, { isAgentCall: true }));
      if (!takesSite(name)) return (await this.#tabFor('', signal)).call(name, input, signal);
      const siteId = namedSite(input) ?? requireSingleSite(await this.listSites(signal));
      const tab = await this.#tabFor(siteId, signal);
      const call = (): Promise<Outcome> => tab.call(name, { ...input, siteId }, signal);
      return command === 'open_site_in_new_tab' ? this.#openInNewTab(siteId, call, signal) : call();
    });
  }

  async export(folder: ExportsFolder, request: ExportRequest, signal: AbortSignal): Promise<ExportResult> {
    await this.#expectTab();
    const siteId = namedSite(request) ?? requireSingleSite(await this.listSites(signal));
    return exportToFolder(folder, createHostChannelClient(await this.#tabFor(siteId, signal), signal), siteId, request);
  }

  /**
   * Imports a zip. Only a plugin or a theme needs a site to go into, so for a whole site `siteId` may always be left
   * out.
   */
  async import(
    path: string,
    zip: Uint8Array,
    request: { siteId?: string },
    signal: AbortSignal,
  ): Promise<ImportResult> {
    await this.#expectTab();
    const list = await this.listSites(signal);
    const siteId = namedSite(request) ?? (list.sites.length === 1 ? requireSingleSite(list) : undefined);
    const imported = await importZip(
      path,
      zip,
      createHostChannelClient(await this.#tabFor(siteId ?? '', signal), signal),
      siteId,
    );
    if (!imported) requireSingleSite(list);
    return imported as ImportResult;
  }

  /**
   * Merges the sites of all tabs. With `isAgentCall` the call is shown to the person, and its notices count as reported.
   */
  async listSites(signal: AbortSignal, { isAgentCall = false } = {}): Promise<SiteList> {
    const { tabs, url } = this.#options;
    // A tab in the background may be frozen, and must not hold up the others.
    const ask = (tab: ConnectedTab, index: number): Promise<SiteList | undefined> =>
      pTimeout(this.#ask(tab, signal, isAgentCall), {
        milliseconds: index ? MAX_TAB_WAIT_MS / 3 : Infinity,
        message: false,
      });
    const lists = await Promise.all(tabs.ready().map(ask));
    const sites = new Map<string, ListedSite>();
    for (const site of lists.flatMap((list) => list?.sites ?? []))
      if (!sites.has(site.siteId)) sites.set(site.siteId, { ...site, url: url(site.siteId) });
    const connectedTabs = tabs.ready().length;
    return { connectedTabs, sites: [...sites.values()], message: connectedTabs ? lists[0]?.message : this.#noTab() };
  }

  async #ask(tab: ConnectedTab, signal: AbortSignal, isAgentCall = false): Promise<SiteList | undefined> {
    const asked = isAgentCall
      ? tab.call(LIST_SITES, {}, signal).then(({ output }) => output)
      : createHostChannelClient(tab, signal)('sites');
    const list = (await asked.catch(ignore())) as SiteList | undefined;
    if (!Array.isArray(list?.sites)) return undefined;
    this.#siteIds.set(tab, new Set(list.sites.map(({ siteId }) => siteId)));
    return list;
  }

  #transfer(work: () => Promise<unknown>, progress: Progress): Promise<Outcome> {
    progress.setStatus({ waitsFor: 'an earlier export or import' });
    return this.#transfers(() => {
      progress.setStatus(undefined);
      return runUnlessCanceled(progress.signal, () => work().then(done));
    });
  }

  #exports(): ExportsFolder {
    if (this.#options.exports) return this.#options.exports;
    throw new PagewireError('denied', 'The tool was not called: the user has named no folder with --exports <folder>.');
  }

  async #expectTab(): Promise<void> {
    if (!this.#options.tabs.ready().length) await this.#options.expectTab();
  }

  async #tabFor(siteId: string, signal: AbortSignal): Promise<ConnectedTab> {
    const ready = (): ConnectedTab[] => this.#options.tabs.ready();
    const find = (): ConnectedTab | undefined =>
      ready().find((tab) => new URL(tab.page().url).searchParams.get('site') === siteId) ??
      ready().find((tab) => this.#siteIds.get(tab)?.has(siteId));
    const hasChoice = Boolean(siteId) && ready().length > 1;
    if (hasChoice && !find()) await this.listSites(signal);
    const tab = (hasChoice && find()) || ready()[0];
    if (tab) return tab;
    throw new PagewireError('unavailable', `The tool was not called. ${this.#noTab()}`);
  }

  /** Resolves once the new tab takes calls. If the page is refused a pop-up, this process opens the tab instead. */
  async #openInNewTab(siteId: string, askTab: () => Promise<Outcome>, signal: AbortSignal): Promise<Outcome> {
    const { tabs, openTab } = this.#options;
    const known = tabs.ready();
    const outcome = await askTab();
    const exists = async (): Promise<boolean> =>
      (await this.listSites(signal)).sites.some((site) => site.siteId === siteId);
    const isOpening =
      outcome.status === 'error' ? (await exists()) && (await openTab(siteId)) : outcome.status === 'completed';
    const tab = isOpening ? await tabs.waitForTab(MAX_TAB_WAIT_MS, known) : undefined;
    const site = tab && (await this.#ask(tab, signal))?.sites.find((each) => each.siteId === siteId);
    return site ? done({ siteId, name: site.name, isActive: true }) : outcome;
  }

  #noTab(): string {
    return `No tab of the playground is connected. Ask the person to open ${this.#options.oneTimeUrl()}`;
  }
}
