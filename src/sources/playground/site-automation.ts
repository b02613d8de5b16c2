// Page access in a tab of the playground. It is about the site in the tab's frame, and never the shell around it.

import type { NetworkActivity, PageActivity } from '../../core/activity.js';
import { type Automation, type ConsoleEntry, StepFailure } from '../../core/automation.js';
import { MAX_CONSOLE_TEXT } from '../../core/console-buffer.js';
import { PagewireError } from '../../core/errors.js';
import { runUnlessCanceled } from '../../core/outcome.js';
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
  access(progress: Progress, work: (access: Automation) => Promise<Outcome>): Promise<Outcome>;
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

  constructor(tab: ToolSource & { origin: string }, debug: (tabId: string) => Promise<DebuggedTab | undefined>) {
    this.#tab = tab;
    this.#debug = debug;
  }

  /** Only during a call of page access. */
  traffic(since: number): NetworkActivity | undefined {
    return this.#isRunning ? (this.#debugged?.activity(since)?.traffic ?? IDLE) : undefined;
  }

  run(progress: Progress, work: (access: Automation) => Promise<Outcome>): Promise<Outcome> {
    const { origin } = this.#tab;
    const ask = createHostChannelClient(this.#tab, progress.signal);
    return runUnlessCanceled(progress.signal, async () => {
      const tabId = `${await ask('enter', { acts: progress.permissions.mayAct })}`;
      if (!this.#debugged?.isAlive) this.#debugged = await this.#debug(tabId);
      const own = partsOfTab(ask, origin);
      if (!this.#debugged) return this.#atWork(() => work(own));
      const rulesName = 'the playground, which keeps to its own sites';
      const urls = narrowSites(progress.permissions.urls, (url) => webOriginOf(url) === origin, rulesName);
      const inFrame = { ...progress, permissions: { ...progress.permissions, urls, isFramed: true } };
      return this.#debugged.access(inFrame, (debugged) =>
        this.#atWork(() => work({ ...own, ...partsOfDebugger(ask, debugged) })),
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

function partsOfTab(ask: HostChannelClient, origin: string): Automation {
  return {
    read: async () => `${await ask('read')}`,
    console: async (isWanted) => readEntries(await ask('console')).filter(isWanted),
    async navigate(to) {
      if (to instanceof URL && to.origin !== origin)
        throw new PagewireError('invalid_input', 'This tab shows only its own sites. Use webmcp_open_page for others.');
      await ask('go', { to: `${to}` });
    },
    act: () => Promise.reject(new StepFailure(NO_DEBUGGER)),
    screenshot: () => Promise.reject(new PagewireError('unavailable', NO_DEBUGGER)),
  };
}

function partsOfDebugger(ask: HostChannelClient, { read, act, screenshot, identify }: Automation): Automation {
  const onceArrived = <Given extends unknown[], Result>(part?: (...given: Given) => Promise<Result>): typeof part =>
    part && ((...given) => ask('arrived').then(() => part(...given)));
  return { read: onceArrived(read), screenshot: onceArrived(screenshot), act, identify };
}

function readEntries(claimed: unknown): ConsoleEntry[] {
  return (Array.isArray(claimed) ? claimed : []).map(Object).map(({ level, time, text }) => ({
    level: LEVELS.includes(level) ? level : 'log',
    time: Number(time) || 0,
    text: truncate(`${text}`, MAX_CONSOLE_TEXT),
  }));
}
