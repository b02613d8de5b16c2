import { ActionRunner } from '../../../automation/actions/action-runner.js';
import { AutomationContext } from '../../../automation/context.js';
import { NavigationGuard } from '../../../automation/navigation/navigation-guard.js';
import { PagewireError } from '../../../core/errors.js';
import type { HistoryEntry, PageDriver } from '../../../core/page-driver.js';
import type { Progress } from '../../../core/progress.js';
import type { RawCdpDriver } from '../../../core/raw-cdp-driver.js';
import { restrictsSites } from '../../../core/url-policy.js';
import { ignore } from '../../../util/ignore.js';
import { createListeners } from '../../../util/listeners.js';
import { BROWSER_PAGE_URL, frameDenial, urlDenial } from './allowed-urls.js';

const NEW_TAB_URL = /^\w+:\/\/(newtab|new-tab-page)\b/;

/** One tab for as long as a custom tool works in it: the automation engine on its driver, and the watch on where it goes. */
export class TabLease {
  readonly id: string;
  readonly driver: PageDriver;
  readonly raw: RawCdpDriver<PageDriver>;
  readonly context: AutomationContext;
  readonly actions: ActionRunner;
  /** Emits when the tab is going to a URL at which the tool may not work. */
  readonly onLeavesAllowedSites = createListeners();
  /** Resolves once the tab's history has been checked, and its navigations are guarded if they have to be. */
  readonly ready: Promise<void>;
  /** The latest dialog of this call, with its answer once it has one. */
  dialog: { type: string; message: string; wasAccepted?: boolean } | undefined;
  readonly #stopObserving: () => void;
  #guard: NavigationGuard | undefined;
  /** Set while the tab is going back or forward to a URL that is not allowed. */
  #historyDenial: PagewireError | undefined;
  /** A page of the browser's own, such as its settings, in the tab's history. */
  #forbiddenHistoryUrl: string | undefined;
  #hasEnded = false;

  constructor(driver: PageDriver, progress: Progress) {
    if (!driver.raw) throw new PagewireError('unavailable', 'A custom tool needs a tab that is reached over CDP.');
    this.id = driver.topFrameId;
    this.driver = { ...driver, progress };
    this.raw = driver.raw;
    this.context = new AutomationContext(this.driver);
    this.actions = new ActionRunner(this.context);
    this.#stopObserving = this.raw.observeTab({
      // A page can't link to a file or to the browser's own pages, but it can go back to them.
      onNavigationStarted: (url, isHistoryTraversal) => {
        this.#historyDenial = isHistoryTraversal ? urlDenial(progress, url) : undefined;
        if (!this.#historyDenial) return;
        driver.navigation?.stopLoading();
        this.onLeavesAllowedSites.emit();
      },
      onNavigationCommitted: () => {
        this.#activateTopFrame();
        if (this.denial()) this.onLeavesAllowedSites.emit();
      },
      onStoppedLoading: () => {
        this.#historyDenial = undefined;
      },
      onDialogOpened: (dialog) => {
        this.dialog = dialog;
      },
      onDialogClosed: (wasAccepted) => {
        if (this.dialog) this.dialog.wasAccepted = wasAccepted;
      },
    });
    this.#activateTopFrame();
    this.ready = this.#prepare();
    // The first helper that needs the tab reports the failure.
    this.ready.catch(ignore());
  }

  isDialogOpen(): boolean {
    return Boolean(this.driver.lifecycle?.isDialogOpen());
  }

  /** The error if the tool may not work in the tab, or in that frame of it, at this moment. */
  denial(frameId = this.id): PagewireError | undefined {
    return this.#historyDenial ?? frameDenial(this.driver, frameId);
  }

  assertAllowed(frameId?: string): void {
    const denial = this.denial(frameId);
    if (denial) throw denial;
  }

  /** Going back to a browser page makes no request that could be stopped, so a command sent meanwhile would reach that page. */
  assertNoForbiddenHistory(): void {
    if (!this.#forbiddenHistoryUrl) return;
    const [scheme] = this.#forbiddenHistoryUrl.split(':', 1);
    const cause = `This tab can go back to a ${scheme}: page, so a custom tool may not drive it`;
    throw new PagewireError('denied', `${cause}. Open the site in a new tab.`);
  }

  /** Runs `work`, and throws if the navigation guard has stopped a navigation. */
  async guardNavigation<Value>(work: () => Promise<Value>): Promise<Value> {
    const value = await (this.#guard?.runGuarded(work) ?? work());
    const refusal = this.#guard?.takeRefusal();
    if (refusal) throw new PagewireError('denied', refusal);
    return value;
  }

  async end(): Promise<void> {
    this.#hasEnded = true;
    await this.actions.end();
    await this.guardNavigation(async () => {}).catch(({ message }: Error) => this.driver.progress.notes.push(message));
    this.#guard?.dispose();
    this.#stopObserving();
  }

  /** A tool outlives navigations, and the dialogs of each new document are still its call's. */
  #activateTopFrame(): void {
    const frame = this.driver.frame(this.id);
    if (frame) this.driver.lifecycle?.setActiveFrame(frame);
  }

  async #prepare(): Promise<void> {
    const { progress, navigation, interception } = this.driver;
    const { entries = [] } = (await this.context.waitForAnswer(async () => navigation?.history())) ?? {};
    this.#forbiddenHistoryUrl = entries.find((entry) => isForbiddenBrowserPage(progress, entry))?.url;
    const hasFileInHistory = entries.some(({ url }) => /^(view-source:)?file:/.test(url));
    if (this.#hasEnded || !interception || !(restrictsSites(progress.permissions.urls) || hasFileInHistory)) return;
    this.#guard = new NavigationGuard(this.driver, interception, ({ url }) => {
      const denial = urlDenial(progress, url);
      return denial && `${denial.message} The tab stayed where it was.`;
    });
    await this.#guard.ready;
  }
}

/** The browser's settings and extensions count, but not the page that every new tab begins with. */
function isForbiddenBrowserPage(progress: Progress, { url, userTypedURL = '' }: HistoryEntry): boolean {
  const isNewTab = NEW_TAB_URL.test(url) || NEW_TAB_URL.test(userTypedURL);
  return BROWSER_PAGE_URL.test(url) && !isNewTab && Boolean(urlDenial(progress, url));
}
