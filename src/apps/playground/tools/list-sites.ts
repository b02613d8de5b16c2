import type { SiteList } from '../../../protocol/playground/tools.js';
import type { PlaygroundTab } from '../shell/tab.js';
import { tabUrl } from '../shell/url-options.js';
import { listOpenTabs } from '../sites/presence.js';
import { summarizePhpErrors } from './php-error-summary.js';

/** What @wp-playground/mcp calls the browser's storage, whichever kind it is. */
export const SAVED_STORAGE_NAME = 'opfs';

/** The result of playground_list_sites. The site that this tab shows comes first. */
export async function listSites(tab: PlaygroundTab): Promise<SiteList> {
  const { showing } = tab.store.state;
  const sites = (await tab.sites.list())
    .sort((a, b) => Number(b.id === showing) - Number(a.id === showing))
    .map(({ id, name, isSaved, isShown }) => ({
      siteId: id,
      name,
      storage: isSaved ? SAVED_STORAGE_NAME : 'temporary',
      isActive: isShown,
      url: tabUrl(id),
    }));
  const message =
    tab.notices.forAgent() ?? (sites.length ? undefined : 'There is no site. Make one with playground_create_site.');
  return { connectedTabs: (await listOpenTabs()).length, sites, message };
}

/** The result for a site that has just been created or imported, with what went wrong on the way. */
export async function describeNewSite(tab: PlaygroundTab, siteId: string): Promise<object> {
  const listed = (await listSites(tab)).sites.find((site) => site.siteId === siteId);
  const { phpErrors } = summarizePhpErrors(
    (await (await tab.sites.open(siteId)).log({})).filter(({ isPages }) => !isPages),
  );
  if (listed?.isActive) tab.switchGuard.acknowledge();
  const unshown = listed?.isActive ? undefined : 'It is not shown, since the person has stayed on another page.';
  return {
    ...listed,
    phpErrors,
    message: [tab.notices.forAgent(siteId), unshown].filter(Boolean).join('\n') || undefined,
  };
}
