import { ActionRunner } from '../../../automation/actions/action-runner.js';
import { AutomationContext } from '../../../automation/context.js';
import { NavigationGuard } from '../../../automation/navigation/navigation-guard.js';
import { PagewireError } from '../../../core/errors.js';
import type { Progress } from '../../../core/progress.js';
import { restrictsSites } from '../../../core/url-policy.js';
import type { CdpSession } from '../../../drivers/cdp/connection.js';
import type { OpenDialog } from '../../../drivers/cdp/dialog-manager.js';
import { createCdpDriver } from '../../../drivers/cdp/page-driver/create-driver.js';
import { createInterception, readHistory } from '../../../drivers/cdp/page-driver/navigation.js';
import { endRunawayScript } from '../../../drivers/cdp/page-driver/runaway-scripts.js';
import type { CdpTabHandle } from '../../../drivers/cdp/tab-handle.js';
import { createListeners } from '../../../util/listeners.js';
import { frameDenial, isForbiddenBrowserPage, urlDenial } from './allowed-urls.js';

/** How long a tool's script may go on without a pause once nobody waits for it. */
const HUNG_SCRIPT_MS = 1000;
/** What was queued behind a script that has been ended may run away too. */
const MAX_TERMINATIONS = 3;

/** One tab, for as long as a custom tool works in it. */
export class TabLease {
  readonly tab: CdpTabHandle;
  readonly view: AutomationContext;
  readonly actions: ActionRunner;
  /** Hears that the tab is going where the tool may not follow. */
  readonly onLeavesAllowedSites = createListeners();
  readonly ready: Promise<void>;
  /** The latest of this call, and its answer once it has one. */
  dialog: (OpenDialog & { wasAccepted?: boolean }) | undefined;
  readonly #progress: Progress;
  readonly #cleanUps: (() => void)[];
  /** The tool's scripts that have not answered, with the session of pagewire's that reaches each one's process. */
  readonly #scripts = new Map<Promise<unknown>, CdpSession>();
  #guard: NavigationGuard | undefined;
  /** Against where the history is taking the tab. */
  #historyDenial: PagewireError | undefined;
  /** A page of the browser's own in the tab's history. */
  #forbiddenHistoryUrl: string | undefined;
  #hasEnded = false;

  constructor(tab: CdpTabHandle, progress: Progress) {
    const { id, session, frames, activeCall } = tab;
    this.tab = tab;
    this.#progress = progress;
    this.view = new AutomationContext(createCdpDriver(tab, progress));
    this.actions = new ActionRunner(this.view);
    const followTop = (): void => {
      const frame = frames.get(id);
      if (frame) Object.assign(activeCall, { frame, origin: frame.facts.origin });
    };
    this.#cleanUps = [
      // A page can't link to a file or to the browser's own pages, but it can go back to them.
      session.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
        if (frameId !== id) return;
        this.#historyDenial = navigationType === 'historyDifferentDocument' ? urlDenial(progress, url) : undefined;
        if (!this.#historyDenial) return;
        void session.sendMayFail('Page.stopLoading');
        this.onLeavesAllowedSites.emit();
      }),
      session.on('Page.frameStoppedLoading', ({ frameId }) => {
        if (frameId === id) this.#historyDenial = undefined;
      }),
      session.on('Page.frameNavigated', ({ frame }) => {
        if (frame.id !== id) return;
        followTop();
        if (this.denial()) this.onLeavesAllowedSites.emit();
      }),
      session.onUnfiltered('Page.javascriptDialogOpening', (dialog) => {
        this.dialog = { ...dialog };
      }),
      session.on('Page.javascriptDialogClosed', ({ result }) => {
        if (this.dialog) this.dialog.wasAccepted = result;
      }),
    ];
    followTop();
    tab.focus.keep();
    this.ready = this.#prepare();
  }

  /** Why the tool may not work in the tab, or in that frame of it, at this moment. */
  denial(frameId = this.tab.id): PagewireError | undefined {
    return this.#historyDenial ?? frameDenial(this.#progress, (each) => this.tab.frames.get(each), frameId);
  }

  assertAllowed(frameId?: string): void {
    const refusal = this.denial(frameId);
    if (refusal) throw refusal;
  }

  /** No request is made for such a page, so nothing could stop a command in time that was sent on the way back to it. */
  assertNoForbiddenHistory(): void {
    if (!this.#forbiddenHistoryUrl) return;
    const cause = `This tab can go back to a ${this.#forbiddenHistoryUrl.split(':', 1)}: page, so a custom tool may not drive it`;
    throw new PagewireError('denied', `${cause}. Open the site in a new tab.`);
  }

  /** Fails if `work` led somewhere that the fence kept it from. */
  async guardNavigation<Value>(work: () => Promise<Value>): Promise<Value> {
    const value = await (this.#guard?.runGuarded(work) ?? work());
    const refusal = this.#guard?.takeRefusal();
    if (refusal) throw new PagewireError('denied', refusal);
    return value;
  }

  /** Has a script ended if it still keeps its page busy when the call ends. */
  trackScript<Value>(frameId: string, answer: Promise<Value>): Promise<Value> {
    this.#scripts.set(answer, this.tab.frames.get(frameId)?.target.session ?? this.tab.session);
    return answer.finally(() => this.#scripts.delete(answer));
  }

  /** To be called before the tool's own sessions go, which fails their commands. */
  async terminateHungScripts(): Promise<void> {
    for (const session of new Set(this.#scripts.values()))
      for (let count = 0; count < MAX_TERMINATIONS && (await endRunawayScript(this.tab, HUNG_SCRIPT_MS, session)); )
        count++;
  }

  async end(): Promise<void> {
    this.#hasEnded = true;
    await this.actions.end();
    await this.guardNavigation(async () => {}).catch((refusal: Error) =>
      this.tab.activeCall.progress.notes.push(refusal.message),
    );
    this.#guard?.dispose();
    for (const cleanUp of this.#cleanUps) cleanUp();
  }

  async #prepare(): Promise<void> {
    const { entries } = await this.view.waitForAnswer(() => readHistory(this.tab, this.#progress.signal));
    this.#forbiddenHistoryUrl = entries.find(({ url, userTypedURL }) =>
      isForbiddenBrowserPage(this.#progress, url, userTypedURL),
    )?.url;
    const remembersFile = entries.some(({ url }) => /^(view-source:)?file:/.test(url));
    if (this.#hasEnded || !(restrictsSites(this.#progress.permissions.urls) || remembersFile)) return;
    this.#guard = new NavigationGuard(this.view.driver, createInterception(this.tab), ({ url }) => {
      const refusal = urlDenial(this.#progress, url);
      return refusal && `${refusal.message} The tab stayed where it was.`;
    });
    await this.#guard.ready;
  }
}
