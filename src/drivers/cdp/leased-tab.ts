import type { PageActivity } from '../../core/activity.js';
import { PagewireError } from '../../core/errors.js';
import { runUnlessCanceled } from '../../core/outcome.js';
import { MAX_PAGE_BUSY_MS } from '../../core/page.js';
import type { PageDriver } from '../../core/page-driver.js';
import type { Progress } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import type { Channel } from '../../protocol/session.js';
import { createListeners } from '../../util/listeners.js';
import { withTimeout } from '../../util/timeout.js';
import { runUnlessAborted } from '../../util/waiting.js';
import { CdpConnection, type CdpSession } from './connection.js';
import { CdpTab, type CdpTabOptions } from './tab.js';

export interface LeasedTabOptions
  extends Pick<CdpTabOptions, 'page' | 'report' | 'navigationTimeoutMs' | 'allowsDebugging'> {
  targetId: string;
}

/**
 * A tab that pagewire debugs only in order to read and act in it.
 * Another source has its page and its tools, and its handle has no `browser`.
 */
export class LeasedTab {
  isAlive = true;
  /** Fires with the URL of each tab that the page opens, which this session can neither follow nor stop. */
  readonly windowOpens = createListeners<string>();
  readonly #tab: CdpTab;

  constructor(connection: CdpConnection, session: CdpSession, options: LeasedTabOptions) {
    session.onEnd(() => {
      this.isAlive = false;
    });
    session.on('Page.windowOpen', ({ url }) => this.windowOpens.emit(url));
    this.#tab = new CdpTab(options.targetId, session, { ...options, connection, unattended: false });
  }

  /** Speaks CDP over a channel to the extension. The connection's root is then the tab's own session, not a browser's. */
  static overChannel(channel: Channel, options: LeasedTabOptions): LeasedTab {
    const connection = new CdpConnection({
      send: (message) => channel.send(message),
      close: () => channel.close(),
      listen(onMessage, onClose) {
        channel.addEventListener('message', ({ data }) => onMessage(data as string));
        channel.addEventListener('close', onClose);
      },
    });
    return new LeasedTab(connection, connection.root, options);
  }

  get requests(): CdpTab['requests'] {
    return this.#tab.requests;
  }

  activity(since: number): Pick<PageActivity, 'traffic'> | undefined {
    const activity = this.#tab.activity(since);
    return activity && { traffic: activity.traffic };
  }

  /** Tracks a tool call that bypasses CDP, so that dialogs opened while it runs are attributed to it. */
  trackExternalCall(origin: string, progress: Progress, call: () => Promise<Outcome>): Promise<Outcome> {
    return this.#tab.runToolCall({ origin, progress }, (active) => runUnlessCanceled(active.progress.signal, call));
  }

  async withDriver(progress: Progress, work: (driver: PageDriver) => Promise<Outcome>): Promise<Outcome> {
    const isReady = await runUnlessAborted(progress.signal, () => withTimeout(MAX_PAGE_BUSY_MS, this.#tab.ready));
    if (progress.signal.aborted) return { status: 'canceled' };
    if (isReady !== undefined) return this.#tab.withDriver(progress, work);
    const cause = `The page gave no answer in ${MAX_PAGE_BUSY_MS / 1000} s: it is busy or frozen, or shows a dialog`;
    throw new PagewireError('unavailable', `${cause}. Ask the person to look at its tab.`);
  }
}
