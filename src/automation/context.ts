import { StepFailure } from '../core/automation.js';
import type { DriverFrame } from '../core/driver-frame.js';
import { PagewireError } from '../core/errors.js';
import { frameAddress } from '../core/frame.js';
import type { DocumentSearchResult, InjectedScript } from '../core/injected-script.js';
import type { InputDriver } from '../core/input-driver.js';
import { MAX_FRAME_BUSY_MS, MAX_PAGE_BUSY_MS } from '../core/page.js';
import { DriverError, type InjectedResult, type PageDriver } from '../core/page-driver.js';
import type { Progress } from '../core/progress.js';
import { allowsSite, siteRulesName } from '../core/url-policy.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import { runUnlessAborted, sleep } from '../util/waiting.js';

/** How long an animation frame is waited for. A document that is navigating away draws no more. */
const MAX_ANIMATION_FRAME_MS = 500;
/** How many documents `inMainFrame` tries, since a page may redirect a few times while it is read. */
const MAX_DOCUMENTS = 5;
/** The pause before the next document is tried, in which the browser reports the navigation. */
const RETRY_DELAY_MS = 50;

/** A driver as the engine uses it in one call: only the frames that the site rules allow, and no wait without a bound. */
export class AutomationContext {
  readonly driver: PageDriver;
  readonly progress: Progress;

  constructor(driver: PageDriver) {
    this.driver = driver;
    this.progress = driver.progress;
  }

  /** What messages cite as the source of the site rules. */
  get allowedBy(): string {
    return siteRulesName(this.progress.permissions.urls);
  }

  /** What the agent is told when the driver has no input or no capture. */
  get readOnlyReason(): string {
    return this.driver.readOnlyReason ?? 'This page is connected in a way that can only read it.';
  }

  /** The driver's input. Fails the step where it has none. */
  get input(): InputDriver {
    if (!this.driver.input) throw new StepFailure(this.readOnlyReason);
    return this.driver.input;
  }

  allowsFrame({ facts }: DriverFrame): boolean {
    return allowsSite(this.progress.permissions.urls, frameAddress(facts));
  }

  /** Whether the site rules allow this frame and every frame around it. */
  canReach(frame: DriverFrame | undefined): boolean {
    if (!frame || !this.allowsFrame(frame)) return false;
    return !frame.parentId || this.canReach(this.driver.frame(frame.parentId));
  }

  /** Whether the frame still shows this document. */
  isCurrent(frame: DriverFrame): boolean {
    return this.driver.frame(frame.frameId) === frame;
  }

  /**
   * Waits for work in the page, but not past the call's end, nor for a page that is stuck. The wait goes on while a
   * dialog is open, since that time is the person's, and during a navigation, which has its own timeout.
   */
  async waitForAnswer<Value>(work: () => Promise<Value>): Promise<Value> {
    const { signal } = this.progress;
    const answer = runUnlessAborted(signal, work).then((value) => ({ value }));
    const { topFrameId, lifecycle } = this.driver;
    for (let mayWait: boolean | undefined = true; mayWait; ) {
      const wasNavigating = lifecycle?.hasPendingNavigation();
      const answered = await withTimeout(MAX_PAGE_BUSY_MS, answer);
      signal.throwIfAborted();
      if (answered) return answered.value as Value;
      mayWait = lifecycle?.isDialogOpen() || wasNavigating || lifecycle?.hasPendingNavigation();
    }
    const state = this.describeServerWait(topFrameId) ?? 'is busy, frozen or still loading';
    const cause = `The page gave no answer in ${MAX_PAGE_BUSY_MS / 1000} s: it ${state}`;
    throw new PagewireError('unavailable', `${cause}. Try again, or close it.`);
  }

  /** Says which server a frame waits for, if any. One that is not allowed, where the person may have gone, is not named. */
  describeServerWait(frameId: string): string | undefined {
    const origin = this.driver.lifecycle?.awaitedServer(frameId);
    if (origin === undefined) return undefined;
    const mayBeNamed = origin && allowsSite(this.progress.permissions.urls, `${origin}/`);
    return `waits for an answer from ${mayBeNamed ? `the server at ${origin}` : 'a server'}`;
  }

  /** Calls the injected script within the bounds of `waitForAnswer`. */
  call<Method extends keyof InjectedScript>(
    frame: DriverFrame,
    method: Method,
    ...args: Parameters<InjectedScript[Method]>
  ): InjectedResult<Method> {
    return this.waitForAnswer(() => this.driver.callInjected(frame, method, ...args));
  }

  /** Throws if the tab is lost, or has left the allowed sites. */
  mainFrame(): DriverFrame {
    const frame = this.driver.mainFrame();
    if (!frame) {
      const crashed = 'The tab has crashed or closed. Reload it, or open the page again.';
      throw new PagewireError('unavailable', this.driver.lostTabMessages?.call ?? crashed);
    }
    if (this.allowsFrame(frame)) return frame;
    throw new PagewireError('denied', `The tab has left the sites that the user allowed with ${this.allowedBy}.`);
  }

  /** The document that an `<iframe>` of `parent` shows. */
  async contentFrame(parent: DriverFrame, elementId: number): Promise<DriverFrame | undefined> {
    return this.driver.frame((await this.driver.contentFrameId(parent, elementId)) ?? '');
  }

  /** Lets a document, by default the main one, draw what it has been given. It never fails. */
  nextAnimationFrame(frame?: DriverFrame): Promise<void> {
    return this.waitForDrawing(async () => this.driver.callInjected(frame ?? this.mainFrame(), 'nextAnimationFrame'));
  }

  /** Waits for work that needs animation frames, for as long as those can be expected. It never fails. */
  async waitForDrawing(work: () => Promise<unknown>): Promise<void> {
    if (!this.progress.signal.aborted) await withTimeout(MAX_ANIMATION_FRAME_MS, work()).catch(ignore());
  }

  /** Runs `look` in the main frame, and again in its next document if it navigates meanwhile. So `look` may change nothing. */
  async inMainFrame<Result>(look: (frame: DriverFrame) => Promise<Result>): Promise<Result> {
    for (let count = 1; ; count++) {
      const frame = this.mainFrame();
      try {
        const result = await this.waitForAnswer(() => look(frame));
        if (frame === this.mainFrame()) return result;
      } catch (error) {
        if (!(error instanceof DriverError)) throw error;
        if (count >= MAX_DOCUMENTS) throw new PagewireError('unavailable', `${error.message}. Try again.`);
        await sleep(RETRY_DELAY_MS);
      }
      await this.driver.lifecycle?.waitForLoad(frame.frameId);
    }
  }

  /** Runs a search in each document that is visible and allowed. A frame that does not answer is passed over. */
  searchFrames<Result>(
    search: (frame: DriverFrame) => Promise<DocumentSearchResult<Result>>,
  ): Promise<{ frame: DriverFrame; result: Result }[]> {
    const searchTree = async (frame: DriverFrame): Promise<{ frame: DriverFrame; result: Result }[]> => {
      const { result, frames } = await search(frame);
      const inChildren = frames.map(async (id) => {
        const child = await this.contentFrame(frame, id);
        return child && this.allowsFrame(child) ? searchTree(child) : [];
      });
      const found = await Promise.all(inChildren.map((each) => withTimeout(MAX_FRAME_BUSY_MS, each).catch(ignore())));
      return [{ frame, result }, ...found.flatMap((each) => each ?? [])];
    };
    return this.inMainFrame(searchTree);
  }
}
