// Page access in a tab of the playground. It is about the site in the tab's frame, and never the shell around it.

import type { NetworkActivity, PageActivity } from '../../core/activity.js';
import type { ConsoleEntry } from '../../core/automation.js';
import { MAX_CONSOLE_TEXT } from '../../core/console-buffer.js';
import { PagewireError } from '../../core/errors.js';
import { ELEMENT_MARK } from '../../core/injected-script.js';
import { runUnlessCanceled } from '../../core/outcome.js';
import type { DriverFrame, PageDriver } from '../../core/page-driver.js';
import type { Progress } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import type { ToolSource } from '../../core/tool-source.js';
import { narrowSites } from '../../core/url-policy.js';
import { webOriginOf } from '../../util/origin.js';
import { truncate } from '../../util/text.js';
import { createHostChannelClient, type HostChannelClient } from './host-channel.js';

/** A tab, through its browser's debugger. */
export interface DebuggedTab {
  readonly isAlive: boolean;
  withDriver(progress: Progress, work: (driver: PageDriver) => Promise<Outcome>): Promise<Outcome>;
  activity(since: number): Pick<PageActivity, 'traffic'> | undefined;
}

const NO_DEBUGGER =
  'The playground is in a browser that this pagewire did not start, where it can read the site but neither act nor take pictures. The user can start it with --headless or --browser. Meanwhile, send forms with playground_request.';
/** The tab has waited for its page by the time that it answers. */
const IDLE: NetworkActivity = { isLoading: false, isFetching: false };
const LEVELS: readonly ConsoleEntry['level'][] = ['error', 'warning', 'log', 'notice'];

export class SiteAutomation {
  readonly #tab: ToolSource & { origin: string };
  readonly #debug: (tabId: string) => Promise<DebuggedTab | undefined>;
  #debugged: DebuggedTab | undefined;
  #isRunning = false;
  /** Stands for the site where there is no debugger. The tab joins the site's frames itself. */
  readonly #site: DriverFrame;

  constructor(tab: ToolSource & { origin: string }, debug: (tabId: string) => Promise<DebuggedTab | undefined>) {
    this.#tab = tab;
    this.#debug = debug;
    this.#site = { frameId: 'site', facts: { origin: tab.origin, url: `${tab.origin}/` } };
  }

  /** Only during a call of page access. */
  traffic(since: number): NetworkActivity | undefined {
    return this.#isRunning ? (this.#debugged?.activity(since)?.traffic ?? IDLE) : undefined;
  }

  run(progress: Progress, work: (driver: PageDriver) => Promise<Outcome>): Promise<Outcome> {
    const { origin } = this.#tab;
    const ask = createHostChannelClient(this.#tab, progress.signal);
    return runUnlessCanceled(progress.signal, async () => {
      const tabId = `${await ask('enter', { acts: progress.permissions.mayAct })}`;
      if (!this.#debugged?.isAlive) this.#debugged = await this.#debug(tabId);
      const run = (driver: PageDriver): Promise<Outcome> =>
        this.#atWork(() => work({ ...driver, ...partsOfTab(ask, origin, driver) }));
      if (!this.#debugged) return run(readOnlyDriver(ask, progress, this.#site));
      const rulesName = 'the playground, which keeps to its own sites';
      const urls = narrowSites(progress.permissions.urls, (url) => webOriginOf(url) === origin, rulesName);
      return this.#debugged.withDriver({ ...progress, permissions: { ...progress.permissions, urls } }, (driver) =>
        run({ ...driver, waitUntilReady: () => ask('arrived'), raw: undefined }),
      );
    });
  }

  async #atWork(work: () => Promise<Outcome>): Promise<Outcome> {
    this.#isRunning = true;
    return work().finally(() => {
      this.#isRunning = false;
    });
  }
}

/** What the tab does itself, with or without a debugger. Its console also has what PHP has logged. */
function partsOfTab(ask: HostChannelClient, origin: string, { frames }: PageDriver): Partial<PageDriver> {
  return {
    consoles: () => [
      {
        frames: frames(),
        read: async ({ isWanted }) => ({ entries: readEntries(await ask('console')).filter(isWanted) }),
      },
    ],
    async navigateByHost(to) {
      if (to instanceof URL && to.origin !== origin)
        throw new PagewireError('invalid_input', 'This tab shows only its own sites. Use webmcp_open_page for others.');
      await ask('go', { to: `${to}` });
    },
  };
}

function readOnlyDriver(ask: HostChannelClient, progress: Progress, site: DriverFrame): PageDriver {
  // The tab's text has references already. They are turned back into the marks that the engine expects.
  const snapshot = async (): Promise<string> =>
    `${await ask('read')}`.replace(/(\\?)\[e(?=\d)/g, (_, isEscaped) => (isEscaped ? '[e' : `[${ELEMENT_MARK}`));
  return {
    progress,
    topFrameId: site.frameId,
    mainFrame: () => site,
    frame: (frameId) => (frameId === site.frameId ? site : undefined),
    frames: () => [site],
    callInjected: async (_, method, ..._args) => (method === 'snapshot' ? await snapshot() : undefined) as never,
    contentFrameId: async () => undefined,
    readOnlyReason: NO_DEBUGGER,
  };
}

function readEntries(claimed: unknown): ConsoleEntry[] {
  return (Array.isArray(claimed) ? claimed : []).map(Object).map(({ level, time, text }) => ({
    level: LEVELS.includes(level) ? level : 'log',
    time: Number(time) || 0,
    text: truncate(`${text}`, MAX_CONSOLE_TEXT),
  }));
}
