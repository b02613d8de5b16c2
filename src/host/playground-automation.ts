import { PagewireError } from '../core/errors.js';
import type { Page, PageCapabilities, PageRegistrar } from '../core/page.js';
import { MAX_FRAME_BUSY_MS } from '../core/page.js';
import type { CdpConnection, CdpSession } from '../drivers/cdp/connection.js';
import { MAX_NAVIGATION_MS } from '../protocol/playground/host-channel.js';
import { SiteAutomation } from '../sources/playground/site-automation.js';
import type { RelayTab } from '../sources/relay/tab.js';
import { withTimeout } from '../util/timeout.js';
import type { PlaygroundBrowser } from './playground-browser.js';

const NO_DEBUGGING =
  "Scripts, mocks and the list of requests don't work in a playground tab, whose sites share an origin with pagewire's own page. Send a request with playground_request, and read errors with webmcp_read_console.";

/** Lets agents read and act in a playground tab: over CDP if pagewire launched its browser, and else only read. */
export function addSiteAutomation(
  registrar: PageRegistrar,
  page: Page,
  tab: RelayTab,
  browser: PlaygroundBrowser,
): void {
  const automation = new SiteAutomation(tab, async (tabId) => {
    const connection = await browser.connection();
    const found = connection && (await findTab(connection, tab.origin, tabId));
    if (!found) return undefined;
    void tab.closed.then(found.detach);
    const { LeasedTab } = await import('../drivers/cdp/leased-tab.js');
    const { session, targetId } = found;
    // PHP's own time limit is shorter than this, so a page that runs too long shows PHP's error and not a timeout.
    return new LeasedTab(connection, session, {
      targetId,
      page,
      report: (note) => registrar.report(page, note),
      navigationTimeoutMs: MAX_NAVIGATION_MS,
    });
  });
  const { activity } = page;
  Object.assign(page, {
    withDriver: (progress, work) => automation.withDriver(progress, work),
    debuggingDenial: () => new PagewireError('unavailable', NO_DEBUGGING),
    activity(since) {
      const [signals, traffic] = [activity?.(since), automation.traffic(since)];
      return signals && { ...signals, traffic };
    },
    // The shell's own document stays, while its URL names the site and the page in its frame.
    documentKey: () => page.url,
    reportsOwnNavigations: true,
  } satisfies PageCapabilities);
}

/** Attaches to the CDP target whose document has this `data-tab`. */
async function findTab(
  connection: CdpConnection,
  origin: string,
  tabId: string,
): Promise<{ session: CdpSession; targetId: string; detach(): unknown } | undefined> {
  const { root } = connection;
  for (const { type, url, targetId } of (await root.sendMayFail('Target.getTargets'))?.targetInfos ?? []) {
    if (type !== 'page' || !url.startsWith(`${origin}/?`)) continue;
    const { sessionId } = (await root.sendMayFail('Target.attachToTarget', { targetId, flatten: true })) ?? {};
    if (!sessionId) continue;
    const session = connection.createSession(sessionId, root);
    const detach = (): unknown => root.sendMayFail('Target.detachFromTarget', { sessionId });
    const asked = session.sendMayFail('Runtime.evaluate', { expression: 'document.documentElement.dataset.tab' });
    if ((await withTimeout(MAX_FRAME_BUSY_MS, asked))?.result.value === tabId) return { session, targetId, detach };
    detach();
  }
  return undefined;
}
