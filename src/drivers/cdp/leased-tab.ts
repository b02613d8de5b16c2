import type { PageActivity } from '../../core/activity.js';
import { PagewireError } from '../../core/errors.js';
import type { Page, PageRegistrar } from '../../core/page.js';
import { MAX_PAGE_BUSY_MS } from '../../core/page.js';
import type { PageDriver } from '../../core/page-driver.js';
import type { Progress } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import type { Channel } from '../../protocol/session.js';
import { createListeners } from '../../util/listeners.js';
import { withTimeout } from '../../util/timeout.js';
import { runUnlessAborted } from '../../util/waiting.js';
import { CdpConnection, type CdpSession } from './connection.js';
import { CdpTab } from './tab.js';

export interface LeasedTabOptions {
  targetId: string;
  page: Page;
  directory: PageRegistrar;
  navigationTimeoutMs?: number;
}

/** A tab that is reached over CDP for page access alone: its page and its tools are another source's. */
export class BorrowedTab {
  isAlive = true;
  /** Tells of the address of a new tab, which the debugger can neither follow nor stop. */
  readonly windowOpens = createListeners<string>();
  readonly #tab: CdpTab;

  constructor(connection: CdpConnection, session: CdpSession, options: LeasedTabOptions) {
    const { targetId, page, directory, navigationTimeoutMs } = options;
    session.onEnd(() => {
      this.isAlive = false;
    });
    session.on('Page.windowOpen', ({ url }) => this.windowOpens.emit(url));
    const refuse = (): Promise<never> => Promise.reject(new Error('The extension lends one tab at a time.'));
    const nothing = (): void => {};
    this.#tab = new CdpTab(targetId, session, page, {
      connection,
      unattended: false,
      navigationTimeoutMs,
      directory: {
        report: (...report) => directory.report(...report),
        attach: () => nothing,
        activate: nothing,
        updatePage: nothing,
        removePage: nothing,
      },
      surroundings: {
        tabOf: (frameId) => (this.#tab.hasFrame(frameId) ? this.#tab : undefined),
        openTab: refuse,
        closeTab: refuse,
        downloadFolder: refuse,
      },
    });
  }

  /** The connection's root is then the tab's own session, so there is no browser around it. */
  static overChannel(channel: Channel, options: LeasedTabOptions): BorrowedTab {
    const connection = new CdpConnection({
      send: (message) => channel.send(message),
      close: () => channel.close(),
      listen(onMessage, onClose) {
        channel.addEventListener('message', ({ data }) => onMessage(data as string));
        channel.addEventListener('close', onClose);
      },
    });
    return new BorrowedTab(connection, connection.root, options);
  }

  activity(since: number): Pick<PageActivity, 'traffic'> | undefined {
    const activity = this.#tab.activity(since);
    return activity && { traffic: activity.traffic };
  }

  readonly trackExternalCall: CdpTab['trackExternalCall'] = (...call) => this.#tab.trackExternalCall(...call);

  async withDriver(progress: Progress, work: (driver: PageDriver) => Promise<Outcome>): Promise<Outcome> {
    const isReady = await runUnlessAborted(progress.signal, () => withTimeout(MAX_PAGE_BUSY_MS, this.#tab.ready));
    if (progress.signal.aborted) return { status: 'canceled' };
    if (isReady !== undefined) return this.#tab.withDriver(progress, work);
    const cause = `The page gave no answer in ${MAX_PAGE_BUSY_MS / 1000} s: it is busy or frozen, or shows a dialog`;
    throw new PagewireError('unavailable', `${cause}. Ask the person to look at its tab.`);
  }
}
