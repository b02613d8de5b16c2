// Automation in a playground tab. It works on the site in the tab's frame, and never on the shell around it.

import type { NetworkActivity, PageActivity } from '../../core/activity.js';
import type { ConsoleEntry } from '../../core/automation.js';
import { MAX_CONSOLE_TEXT } from '../../core/console-buffer.js';
import { PagewireError } from '../../core/errors.js';
import { runUnlessCanceled } from '../../core/outcome.js';
import type { PageDriver } from '../../core/page-driver.js';
import type { Progress } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import type { ToolSource } from '../../core/tool-source.js';
import { narrowSites } from '../../core/url-policy.js';
import { DomPage } from '../../drivers/dom/dom-page.js';
import { webOriginOf } from '../../util/origin.js';
import { truncate } from '../../util/text.js';
import { createHostChannelClient, type HostChannelClient } from './host-channel.js';

/** A playground tab as its browser's debugger reaches it. */
export interface DebuggedTab {
  readonly isAlive: boolean;
  withDriver(progress: Progress, work: (driver: PageDriver) => Promise<Outcome>): Promise<Outcome>;
  activity(since: number): Pick<PageActivity, 'traffic'> | undefined;
}

const NO_DEBUGGER =
  'The playground is in a browser that this pagewire did not start, where it can read the site but neither act nor take pictures. The user can start it with --headless or --browser. Meanwhile, send forms with playground_request.';
const NO_NETWORK_EMULATION =
  "A playground tab can't emulate a network: its sites run in the tab itself, which has to stay connected to pagewire. Leave out network.";
const SITE_RULES_NAME = 'the playground, which keeps to its own sites';
/** Without a debugger no request is seen. The tab answers only once its page has loaded, so none is waited for. */
const IDLE: NetworkActivity = { isLoading: false, isFetching: false };
const LEVELS: readonly ConsoleEntry['level'][] = ['error', 'warning', 'log', 'notice'];

/**
 * Makes the `PageDriver` of a playground tab: the CDP driver rooted at the site's frame if there is a debugger, and the
 * DOM driver if not. With either, the tab itself navigates the frame and gives the console.
 */
export class SiteAutomation {
  readonly #tab: ToolSource & { origin: string };
  readonly #attachDebugger: (tabId: string) => Promise<DebuggedTab | undefined>;
  readonly #domPage: DomPage;
  #debugged: DebuggedTab | undefined;
  #isRunning = false;

  /** `attachDebugger` resolves to undefined where the tab is in a browser that pagewire did not start. */
  constructor(
    tab: ToolSource & { origin: string },
    attachDebugger: (tabId: string) => Promise<DebuggedTab | undefined>,
  ) {
    this.#tab = tab;
    this.#attachDebugger = attachDebugger;
    this.#domPage = new DomPage(tab.origin);
  }

  /** The tab's network activity. It is known only during an automation call. */
  traffic(since: number): NetworkActivity | undefined {
    return this.#isRunning ? (this.#debugged?.activity(since)?.traffic ?? IDLE) : undefined;
  }

  /** Runs one call's `work` with the driver. */
  withDriver(progress: Progress, work: (driver: PageDriver) => Promise<Outcome>): Promise<Outcome> {
    const { origin } = this.#tab;
    const ask = createHostChannelClient(this.#tab, progress.signal);
    const run = async (driver: PageDriver): Promise<Outcome> => {
      this.#isRunning = true;
      try {
        return await work(withTabParts(driver, ask, origin));
      } finally {
        this.#isRunning = false;
      }
    };
    return runUnlessCanceled(progress.signal, async () => {
      const tabId = `${await ask('enter', { acts: progress.permissions.mayAct })}`;
      if (!this.#debugged?.isAlive) this.#debugged = await this.#attachDebugger(tabId);
      if (!this.#debugged) return run(this.#createDomDriver(progress, ask));
      // The sites are at pagewire's own origin. Nothing there is debugged, but the reasons of their failures may be read.
      const rules = { ...progress.permissions.urls, debugSites: undefined, ownServers: undefined };
      const urls = narrowSites(rules, (url) => webOriginOf(url) === origin, SITE_RULES_NAME);
      return this.#debugged.withDriver({ ...progress, permissions: { ...progress.permissions, urls } }, (driver) =>
        run(rootedAtSite(driver, ask)),
      );
    });
  }

  #createDomDriver(progress: Progress, ask: HostChannelClient): PageDriver {
    const { refreshFrames, ...driver } = this.#domPage.createDriver(progress, (request) => ask('dom', request));
    return { ...driver, waitUntilReady: () => ask('arrived').then(refreshFrames), readOnlyReason: NO_DEBUGGER };
  }
}

/** The site is in the shell's only frame. Custom tools get no raw protocol, which would reach the shell too. */
function rootedAtSite(driver: PageDriver, ask: HostChannelClient): PageDriver {
  const { emulation } = driver;
  return {
    ...driver,
    emulation: emulation && {
      ...emulation,
      apply: (settings, mayLocate) =>
        settings.network
          ? Promise.reject(new PagewireError('unavailable', NO_NETWORK_EMULATION))
          : emulation.apply(settings, mayLocate),
    },
    mainFrame: () => driver.frames().find(({ parentId }) => parentId === driver.topFrameId),
    waitUntilReady: () => ask('arrived'),
    raw: undefined,
  };
}

/** Adds what the tab does itself: navigating within its sites, and a console that also has what PHP has logged. */
function withTabParts(driver: PageDriver, ask: HostChannelClient, origin: string): PageDriver {
  return {
    ...driver,
    consoles: () => [
      {
        frames: driver.frames(),
        read: async ({ isWanted }) => ({ entries: parseConsoleEntries(await ask('console')).filter(isWanted) }),
      },
    ],
    async navigateByHost(to) {
      if (to instanceof URL && to.origin !== origin)
        throw new PagewireError('invalid_input', 'This tab shows only its own sites. Use webmcp_open_page for others.');
      await ask('go', { to: `${to}` });
    },
  };
}

function parseConsoleEntries(claimed: unknown): ConsoleEntry[] {
  return (Array.isArray(claimed) ? claimed : []).map(Object).map(({ level, time, text }) => ({
    level: LEVELS.includes(level) ? level : 'log',
    time: Number(time) || 0,
    text: truncate(`${text}`, MAX_CONSOLE_TEXT),
  }));
}
