import { setTimeout as sleep } from 'node:timers/promises';
import { mergeSignalsSince, type PageActivity } from '../../core/activity.js';
import type { Page, PageRegistrar } from '../../core/page.js';
import type { ToolSource } from '../../core/tool-source.js';
import { MAX_RECONNECT_MS } from '../../protocol/navigated-call.js';
import type { RelayTab } from './tab.js';
import { RelayNavigationTracker } from './tab-navigations.js';

interface RegisteredTab {
  tab: RelayTab;
  page: Page;
  /** When the tab was last used. Once its connection has broken, this is lower than any connected tab's. */
  activeAt: number;
}

const DROPPED = -1;
const tabsByRegistry = new WeakMap<PageRegistrar, { all: Set<RegisteredTab>; navigations: RelayNavigationTracker }>();

/**
 * Registers a relay tab as a page that agents can see, until it closes. `source` replaces the tab's own tools. Returns
 * undefined if there is no room for another page.
 */
export function registerRelayTab(directory: PageRegistrar, tab: RelayTab, source?: ToolSource): Page | undefined {
  if (!directory.hasRoomForPage()) return undefined;
  const { all, navigations } = tabsByRegistry.get(directory) ?? {
    all: new Set(),
    navigations: new RelayNavigationTracker(),
  };
  tabsByRegistry.set(directory, { all, navigations });
  const { origin } = tab;
  const { id, url, title, activeAt } = tab.page();
  const page = directory.addPage({
    kind: 'relay',
    windowId: directory.newWindowId(),
    url,
    title,
    formerId: navigations.claimNavigation(tab),
    activity,
    refresh: tab.refresh,
  });
  const frame = { origin, url };
  const registered = { tab, page, activeAt };
  const ofOrigin = (): RegisteredTab[] => [...all].filter((each) => each.tab.origin === origin);

  function activity(since: number): PageActivity | undefined {
    const signals = registered.activeAt === DROPPED ? undefined : tab.activitySignals();
    return signals && mergeSignalsSince(since, [signals]);
  }

  /**
   * Orders an origin's tabs by last use. The order in which they connected says nothing about which one the user is
   * using.
   */
  function rank(at: number): void {
    registered.activeAt = at;
    const later = ofOrigin().filter((each) => each.activeAt > at);
    for (const each of [registered, ...later.sort((a, b) => a.activeAt - b.activeAt)]) directory.activate(each.page);
  }

  function remove(gone: RegisteredTab): void {
    all.delete(gone);
    directory.removePage(gone.page);
  }

  directory.attach(page, frame, source ?? { ...tab, call: navigations.wrapCalls(tab, page) });
  for (const each of ofOrigin()) if (each.activeAt === DROPPED && each.tab.page().id === id) remove(each);
  all.add(registered);
  rank(activeAt);

  tab.onPage(() => {
    const { url, title, activeAt } = tab.page();
    frame.url = url;
    directory.updatePage(page, { url, title });
    if (activeAt !== registered.activeAt) rank(activeAt);
  });
  void tab.closed.then(async ({ dropped }) => {
    if (dropped) {
      rank(DROPPED);
      await sleep(MAX_RECONNECT_MS, undefined, { ref: false });
    }
    remove(registered);
  });
  return page;
}
