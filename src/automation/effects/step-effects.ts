import { type StepErrors, StepFailure, StepNotRun, type StepReport, TargetNotFoundYet } from '../../core/automation.js';
import type { DriverFrame } from '../../core/driver-frame.js';
import type {
  EventsDriver,
  NetworkRequest,
  PageEventListeners,
  RequestedNavigation,
} from '../../core/events-driver.js';
import { withNotes } from '../../core/outcome.js';
import { MAX_SAVED_TARGET_WAIT_MS, type Step } from '../../core/step.js';
import type { TaskCauseKind, TaskTrackerMessage } from '../../core/task-tracker.js';
import { truncate } from '../../util/text.js';
import { runUnlessAborted, sleep, waitForValue } from '../../util/waiting.js';
import type { AutomationContext } from '../context.js';
import { ProcessObserver } from '../process-observer.js';
import { SelfNavigations } from './self-navigations.js';
import { StepRequests } from './step-requests.js';
import { TaskTrackers } from './task-trackers.js';

/** How long a navigation counts as a step's after work whose callbacks the task tracker can't follow. */
const UNFOLLOWED_WORK_MS = 1000;
/** The same after a response or a message that it can't follow. */
const UNFOLLOWED_RESPONSE_MS = 300;
/** The longest timer of the last step that is waited for, such as that of a debounced save. */
const MAX_AWAITED_TIMER_MS = 1000;
/** The request of a timer's callback is reported a moment after the timer is due. */
const AFTER_TIMER_MS = 50;
const MAX_UNFOLLOWED_REQUESTS = 500;
const MAX_REPORTED_ERRORS = 5;
const MAX_ERROR_LENGTH = 300;

const NAVIGATED =
  'The page navigated by itself: no step caused that or waited for it. Check the page before you go on. If the navigation is expected, put a wait step for text of the new page before this step.';

const DIALOG_CANCELED = 'The page asked a question in a dialog, which was answered Cancel.';

/**
 * Tells the navigations, requests and errors that one call's steps cause from those that the page has by itself, and
 * stops the steps once the page has navigated by itself.
 */
export class StepEffects {
  readonly #context: AutomationContext;
  readonly #trackers: TaskTrackers;
  readonly #requests: StepRequests;
  /** Absent until the first step begins. */
  #navigations: SelfNavigations | undefined;
  readonly #observer: ProcessObserver;
  readonly #errors: string[] = [];
  /** Why the running step may have had no effect: its form was invalid, or its dialog was canceled. */
  readonly #refusals = new Set<string>();
  #sentBeforeStep = 0;
  /** Requests of steps whose responses the task tracker does not follow, such as those for scripts. */
  readonly #unfollowed = new Map<string, TaskCauseKind>();
  #latestRequest = '';
  /** Until then, whatever the page does may follow from a step. */
  #relatedUntil = 0;
  /** When the latest unfollowed response came for a step's handler. */
  #respondedAt = -Infinity;
  #timerDueAt = 0;
  /** The step that last gave input, and the document that got it. */
  #input: { step: Step; frame: DriverFrame } | undefined;
  #step: Step | undefined;

  constructor(context: AutomationContext, events: EventsDriver) {
    this.#context = context;
    this.#observer = new ProcessObserver(context.driver, (frame) => this.#listenersFor(frame));
    this.#trackers = new TaskTrackers(context, events);
    this.#trackers.messages.add(({ frame, message }) => this.#onMessage(frame, message));
    this.#requests = new StepRequests(context, {
      isStepRunning: (frame) => {
        const cause = this.#trackers.causeInProcessOf(frame);
        return cause === 'step' || (cause === 'related' && this.#input?.step.do === 'hover');
      },
      isStepResuming: () => performance.now() - this.#respondedAt < UNFOLLOWED_RESPONSE_MS,
      isStepNavigating: (frameId) => Boolean(this.#navigations?.isExpectedIn(frameId)),
    });
  }

  /** Runs a step, unless the page has navigated by itself since the first one began. */
  async run(step: Step, doStep: () => Promise<StepReport>): Promise<StepReport> {
    this.#step = step;
    this.#sentBeforeStep = this.#requests.sentCount;
    if (!step.isSaved) this.#refusals.clear();
    this.#observer.includeNewProcesses();
    if (step.do === 'wait') {
      const report = await doStep();
      this.#navigations?.acceptAll();
      return report;
    }
    const mainFrame = await this.#context.inMainFrame(async (frame) => {
      await this.#trackers.start(frame);
      return frame;
    });
    this.#navigations ??= new SelfNavigations(this.#context.driver);
    await this.#assertNotNavigated(mainFrame);
    // Intersection observers that load more content run in tasks of their own.
    if (step.do === 'scroll') this.#expectUnfollowed(UNFOLLOWED_WORK_MS);
    try {
      const report = await doStep();
      // A saved tool fails for these instead, through `errors`.
      return step.isSaved ? report : withNotes(report, [...this.#refusals]);
    } catch (error) {
      // That the page has gone explains a missing target better than the step's own failure does.
      if (error instanceof TargetNotFoundYet || (error instanceof StepFailure && this.#input?.step !== step))
        await this.#assertNotNavigated(mainFrame);
      throw error;
    }
  }

  /** Called each time that a step has found its target, before it gives that document any input. */
  async beforeInput(frame: DriverFrame): Promise<void> {
    this.#observer.includeNewProcesses();
    await this.#context.waitForAnswer(() => this.#trackers.start(frame));
    await this.#assertNotNavigated(frame);
    this.#navigations?.noteInput();
    if (this.#step) this.#input = { step: this.#step, frame };
  }

  /** What has gone wrong because of the steps so far. After the last step, its short timers and its responses are waited for first. */
  async errors(isLast: boolean): Promise<StepErrors> {
    const { progress, lifecycle } = this.#context.driver;
    const requests = this.#requests;
    if (isLast && !this.#errors.length && !this.#refusals.size && !requests.hasFailures) {
      const timerMs = this.#timerDueAt - performance.now();
      if (timerMs > 0) await runUnlessAborted(progress.signal, () => sleep(timerMs).then(() => lifecycle?.refresh()));
      const isOver = (): boolean => !requests.isWaiting || progress.signal.aborted || Boolean(lifecycle?.isClosed());
      await runUnlessAborted(progress.signal, () =>
        waitForValue(requests.changes.add, isOver, MAX_SAVED_TARGET_WAIT_MS),
      );
      progress.signal.throwIfAborted();
    }
    return {
      failures: [...requests.failures(), ...this.#errors, ...this.#refusals].slice(0, MAX_REPORTED_ERRORS),
      unanswered: requests.unanswered().slice(0, MAX_REPORTED_ERRORS),
    };
  }

  end(): void {
    this.#observer.stop();
    this.#trackers.stop();
  }

  async #assertNotNavigated({ frameId }: DriverFrame): Promise<void> {
    if (!(await this.#navigations?.hasNavigatedByItself(frameId))) return;
    throw this.#input?.step === this.#step ? new StepFailure(NAVIGATED) : new StepNotRun(NAVIGATED);
  }

  /** Whether what this frame's process does now follows from a step, or may. */
  #isRelated(frame: DriverFrame): boolean {
    return this.#trackers.causeInProcessOf(frame) !== 'page' || performance.now() < this.#relatedUntil;
  }

  #expectUnfollowed(ms: number): void {
    this.#relatedUntil = Math.max(this.#relatedUntil, performance.now() + ms);
  }

  /** `source` is any frame of the process that is listened to. */
  #listenersFor(source: DriverFrame): PageEventListeners {
    return {
      onNavigationRequested: (navigation) => this.#onNavigationRequested(source, navigation),
      onHistoryTraversal: (frameId, url) => this.#navigations?.noteStart(frameId, url, this.#isRelated(source)),
      onDocumentRewritten: (frameId) => this.#navigations?.noteRewrite(frameId, this.#isRelated(source)),
      // No response comes to a document that has gone.
      onNavigationCommitted: () => this.#requests.changes.emit(),
      onRequest: (request) => {
        this.#requests.noteRequest(source, request);
        this.#noteUnfollowedRequest(source, request);
      },
      onResponse: (requestId, status) => {
        this.#requests.noteResponse(requestId, status);
        this.#noteUnfollowedResponse(requestId);
      },
      onRequestFinished: (requestId) => this.#noteUnfollowedResponse(requestId),
      onRequestFailed: (requestId, failure) => {
        this.#requests.noteFailure(requestId, failure);
        this.#noteUnfollowedResponse(requestId);
      },
    };
  }

  #onNavigationRequested(source: DriverFrame, { frameId, url, trigger, opensIn }: RequestedNavigation): void {
    if (opensIn !== 'frame') return;
    // The browser reports a form's navigation again in a later task.
    if (trigger === 'form' && this.#navigations?.isExpectedIn(frameId, url)) return;
    const isUntracked = this.#input !== undefined && !this.#trackers.hasSeenInput(this.#input.frame);
    const isByStep =
      (trigger !== 'refresh' && this.#isRelated(source)) || (isUntracked && (trigger === 'form' || trigger === 'link'));
    this.#navigations?.noteStart(frameId, url, isByStep);
  }

  #noteUnfollowedRequest(source: DriverFrame, { requestId, kind }: NetworkRequest): void {
    const cause = this.#trackers.causeInProcessOf(source);
    // A script loads further scripts, so code counts for a while after a step. Data does not, or polling would count for ever.
    const isData = kind === 'data' && cause !== 'page';
    const isCode = kind === 'code' && this.#isRelated(source);
    if ((isData || isCode) && this.#unfollowed.size < MAX_UNFOLLOWED_REQUESTS) this.#unfollowed.set(requestId, cause);
    if (isData) this.#latestRequest = requestId;
  }

  #noteUnfollowedResponse(requestId: string): void {
    const cause = this.#unfollowed.get(requestId);
    if (cause) this.#expectUnfollowed(UNFOLLOWED_RESPONSE_MS);
    if (cause === 'step') this.#respondedAt = performance.now();
  }

  #onMessage(frame: DriverFrame, message: TaskTrackerMessage): void {
    switch (message.type) {
      case 'followed':
        this.#unfollowed.delete(this.#latestRequest);
        break;
      case 'unfollowed':
        this.#expectUnfollowed(UNFOLLOWED_WORK_MS);
        break;
      case 'message':
        // An embedded widget that got a step's input may ask the page around it to navigate.
        if (!this.#input || this.#input.frame === frame) break;
        this.#expectUnfollowed(UNFOLLOWED_RESPONSE_MS);
        if (message.url) this.#navigations?.noteDestination(message.url);
        break;
      case 'timer':
        if (typeof message.delayMs === 'number' && message.delayMs <= MAX_AWAITED_TIMER_MS)
          this.#timerDueAt = Math.max(this.#timerDueAt, performance.now() + message.delayMs + AFTER_TIMER_MS);
        break;
      case 'destination':
        this.#navigations?.noteDestination(message.url);
        break;
      case 'route':
        this.#navigations?.noteRoute(frame.frameId, message.url, this.#isRelated(frame));
        break;
      case 'invalid': {
        const field = message.field ? `the field ${quote(message.field)}` : 'a field';
        this.#noteRefusal(`The browser did not submit the form, because ${field} is invalid: ${quote(message.text)}`);
        break;
      }
      case 'canceled':
        this.#noteRefusal(DIALOG_CANCELED);
        break;
      case 'error':
        if (this.#errors.length < MAX_REPORTED_ERRORS)
          this.#errors.push(`The page's handler threw ${quote(message.text)}.`);
    }
  }

  /** A step that has sent its request has had its effect, as when a page saves and then asks whether to add another. */
  #noteRefusal(sentence: string): void {
    if (this.#requests.sentCount === this.#sentBeforeStep && this.#refusals.size < MAX_REPORTED_ERRORS)
      this.#refusals.add(sentence);
  }
}

/** The page can forge the tracker's messages, so their texts may be of any type. */
function quote(text: unknown): string {
  return JSON.stringify(typeof text === 'string' ? truncate(text, MAX_ERROR_LENGTH) : '');
}
