import type { JsonObject } from '../../core/tool.js';
import { registerTool } from '../../page/entries/library.js';
import { validateInput } from '../../schema/validate.js';
import type { CallList } from '../shell/call-list.js';
import type { Tab } from '../shell/tab.js';
import { tabUrl } from '../shell/url-options.js';
import { openTabs } from '../sites/presence.js';
import { type Command, commandOf, type SiteList, TOOLS } from './definitions.js';
import type { Input } from './input.js';
import { SAVED, siteTools } from './site-tools.js';

/** `opened` resolves once the tab has its first site, to what went wrong on the way. */
export async function registerTools(tab: Tab, calls: CallList, opened: Promise<string | undefined>): Promise<void> {
  async function listSites(): Promise<SiteList> {
    const problem = await opened;
    const { showing } = tab.store.state;
    const sites = (await tab.sites.list())
      .sort((a, b) => Number(b.id === showing) - Number(a.id === showing))
      .map(({ id, name, isSaved, isShown }) => ({
        siteId: id,
        name,
        storage: isSaved ? SAVED : 'temporary',
        isActive: isShown,
        url: tabUrl(id),
      }));
    const message = problem ?? (sites.length ? undefined : 'There is no site. Make one with playground_create_site.');
    return { connectedTabs: (await openTabs()).length, sites, message };
  }

  async function createSite(name?: string): Promise<object | undefined> {
    await opened;
    const { siteId, problem } = await tab.createSite({ name });
    return { ...(await listSites()).sites.find((site) => site.siteId === siteId), message: problem };
  }

  async function run(command: Command, input: Input, signal?: AbortSignal): Promise<unknown> {
    if (command === 'list_sites') return listSites();
    if (command === 'get_website_url') return { url: tabUrl() };
    if (command === 'create_site') return createSite(input.name);
    const siteId = input.siteId.trim().toLowerCase();
    return siteTools[command]({ tab, site: await tab.sites.open(siteId), signal }, { ...input, siteId });
  }

  await Promise.all(
    TOOLS.map((tool) =>
      registerTool({
        ...tool,
        execute(input: JsonObject = {}, options) {
          const result = (async () => {
            validateInput(tool.inputSchema, input);
            return run(commandOf(tool.name), input as unknown as Input, options?.signal);
          })();
          calls.add({ name: tool.name, input, outcome: result.then((output) => ({ status: 'completed', output })) });
          return result;
        },
      }),
    ),
  );
}
