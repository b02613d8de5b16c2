import { registerTool } from '../../../page/entries/library.js';
import { commandOf, isDiskCommand, PLAYGROUND_TOOLS, requireSingleSite } from '../../../protocol/playground/tools.js';
import { validateInput } from '../../../schema/validate.js';
import type { JsonObject } from '../../../util/json.js';
import type { AgentCallList } from '../shell/call-list.js';
import type { PlaygroundTab } from '../shell/tab.js';
import { tabUrl } from '../shell/url-options.js';
import type { PlaygroundToolInput, TabCommand } from './input.js';
import { describeNewSite, listSites } from './list-sites.js';
import { siteTools } from './site-tools.js';

/**
 * Registers the `playground_*` tools as WebMCP tools of this tab. `opened` resolves once the tab has its first site.
 */
export async function registerPlaygroundTools(
  tab: PlaygroundTab,
  calls: AgentCallList,
  opened: Promise<unknown>,
): Promise<void> {
  async function shownSite(): Promise<string> {
    await opened;
    return tab.store.state.showing ?? requireSingleSite(await listSites(tab));
  }

  async function run(command: TabCommand, input: PlaygroundToolInput, signal?: AbortSignal): Promise<unknown> {
    if (command === 'get_website_url') return { url: tabUrl() };
    if (command === 'list_sites') return opened.then(() => listSites(tab));
    if (command === 'create_site')
      return describeNewSite(tab, await opened.then(() => tab.createSite({ name: input.name })));
    const siteId = input.siteId?.trim().toLowerCase() || (await shownSite());
    return siteTools[command]({ tab, site: await tab.sites.open(siteId), signal }, { ...input, siteId });
  }

  const registrations = PLAYGROUND_TOOLS.flatMap((tool) => {
    const command = commandOf(tool.name);
    if (isDiskCommand(command)) return [];
    return registerTool({
      ...tool,
      execute(input: JsonObject = {}, options) {
        const result = (async () => {
          validateInput(tool.inputSchema, input);
          return run(command, input as unknown as PlaygroundToolInput, options?.signal);
        })();
        calls.add({ name: tool.name, input, outcome: result.then((output) => ({ status: 'completed', output })) });
        return result;
      },
    });
  });
  await Promise.all(registrations);
}
