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
import { MAX_STEP_WORK_MS, type StepObservations } from '../../core/step-effects.js';
import type { TaskCauseKind, TaskTrackerMessage } from '../../core/task-tracker.js';
import { debug } from '../../util/debug.js';
import { truncate } from '../../util/text.js';
import { runUnlessAborted, sleep, waitForValue } from '../../util/waiting.js';
import type { AutomationContext } from '../context.js';
import { ProcessObserver } from '../process-observer.js';
import { PageMessages } from './page-messages.js';
import { PendingWork, type RequestCause } from './pending-work.js';
import { SelfNavigations } from './self-navigations.js';
import { finishNavigation } from './step-navigation.js';
import { StepRequests } from './step-requests.js';
import { TaskTrackers } from './task-trackers.js';

/** How long a navigation counts as a step's after work whose callbacks the task tracker can't follow. */
const UNFOLLOWED_WORK_MS = 1000;
/** The same after a response or a message that it can't follow. */
const UNFOLLOWED_RESPONSE_MS = 300;
/** How often a wait looks at what is pending. That is known without asking the page. */
const POLL_MS = 10;
/** The most of a call's time that is kept from waiting, so that the answer can still show the page. */
const ANSWER_RESERVE_MS = 3000;
const ANSWER_RESERVE_SHARE = 0.25;
const MAX_UNFOLLOWED_REQUESTS = 500;
const MAX_REPORTED_ERRORS = 5;
const MAX_ERROR_LENGTH = 300;

const NAVIGATED =
  'The page navigated by itself: no step caused that or waited for it. Check the page before you go on. If the navigation is expected, put a wait step for text of the new page before this step.';

const DIALOG_CANCELED = 'The page asked a question in a dialog, which was answered Cancel.';

/**
 * Tells the navigations, requests and errors that one call's steps cause from those that the page has by itself. It
 * waits for the work that a step has started, and stops the steps once the page has navigated by itself.
 */
export class StepEffects {
  readonly #context: AutomationContext;
  readonly #trackers: TaskTrackers;
  readonly #requests: StepRequests;
  readonly #work: PendingWork;
  readonly #messages: PageMessages;
  readonly #timeForWaitingMs: () => number;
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
  /** When the wait for the latest step's work ends. Absent until that wait has begun. */
  #giveUpAt: number | undefined;
  /** The step that last gave input, and the document that got it. */
  #input: { step: Step; frame: DriverFrame } | undefined;
  #step: Step | undefined;
  /** The documents that the tab had when the latest step began, or gave input. */
  #documentsAtStep = new Set<DriverFrame | undefined>();

  constructor(context: AutomationContext, events: EventsDriver) {
    this.#context = context;
    this.#observer = new ProcessObserver(context.driver, (frame) => this.#listenersFor(frame));
    this.#trackers = new TaskTrackers(context, events);
    this.#trackers.messages.add(({ frame, message }) => this.#onMessage(frame, message));
    const { frame, lifecycle, progress } = context.driver;
    const began = performance.now();
    const reserveMs = Math.min(ANSWER_RESERVE_MS, ANSWER_RESERVE_SHARE * progress.timeLeftMs());
    this.#timeForWaitingMs = () => progress.timeLeftMs() - reserveMs;
    this.#messages = new PageMessages(context, events);
    this.#work = new PendingWork({
      frame,
      awaitsServer: (frameId) => lifecycle?.awaitedServer(frameId) !== undefined,
      excludeRequest: (requestId) => events.excludeRequest(requestId, began),
    });
    this.#requests = new StepRequests(context, {
      isStepRunning: (source) => {
        const cause = this.#trackers.causeInProcessOf(source);
        return cause === 'step' || (cause === 'related' && this.#input?.step.do === 'hover');
      },
      isStepResuming: () => this.#isStepResuming(),
      isStepNavigating: (frameId) => Boolean(this.#navigations?.isExpectedIn(frameId)),
    });
  }

  /** Runs a step and waits for the work that it starts, unless the page has navigated by itself since the first began. */
  async run(step: Step, doStep: () => Promise<StepReport>): Promise<StepReport> {
    this.#step = step;
    this.#giveUpAt = undefined;
    this.#work.noteStep(step);
    this.#documentsAtStep = new Set(this.#context.driver.frames());
    this.#sentBeforeStep = this.#requests.sentCount;
    if (!step.isSaved) this.#refusals.clear();
    this.#observer.includeNewProcesses();
    this.#messages.includeNewDocuments();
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
    if (step.do === 'scroll' || step.do === 'collect') this.#expectUnfollowed(UNFOLLOWED_WORK_MS);
    try {
      const report = await this.#finishStep(await doStep());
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
    this.#messages.markShown(frame);
    this.#documentsAtStep.add(frame);
    await this.#context.waitForAnswer(() => this.#trackers.start(frame));
    await this.#assertNotNavigated(frame);
    this.#navigations?.noteInput();
    if (this.#step) this.#input = { step: this.#step, frame };
  }

  /** Whether the running task of the document that last got input follows from a step, or may. */
  isInputsTask(): boolean {
    return this.#input !== undefined && this.#isRelated(this.#input.frame);
  }

  /** What has gone wrong because of the steps so far. After the last step, the responses to their writes are waited for first. */
  async errors(isLast: boolean): Promise<StepErrors> {
    const { progress, lifecycle } = this.#context.driver;
    const requests = this.#requests;
    if (isLast && !this.#errors.length && !this.#refusals.size && !requests.hasFailures) {
      const isOver = (): boolean => !requests.isWaiting || progress.signal.aborted || Boolean(lifecycle?.isClosed());
      await runUnlessAborted(progress.signal, () =>
        waitForValue(requests.changes.add, isOver, Math.min(MAX_SAVED_TARGET_WAIT_MS, this.#timeForWaitingMs())),
      );
      progress.signal.throwIfAborted();
    }
    return {
      failures: [...requests.failures(), ...this.#errors, ...this.#refusals].slice(0, MAX_REPORTED_ERRORS),
      unanswered: requests.unanswered().slice(0, MAX_REPORTED_ERRORS),
      observations: this.#observations(),
    };
  }

  end(): void {
    this.#observer.stop();
    this.#trackers.stop();
    this.#messages.stop();
  }

  #observations(): StepObservations {
    return {
      waitForWork: () => this.#waitForWork(),
      unfinishedWork: () => this.#work.unfinished(),
      isOutOfTime: () => this.#timeForWaitingMs() <= 0,
      passedMessages: () => this.#messages.passed(),
    };
  }

  /** Waits for the work of a step whose input has been given, and for the navigation that follows from that work. */
  async #finishStep(report: StepReport): Promise<StepReport> {
    if (report.sharesWait && !this.#work.isPending({ includesTimers: false })) return report;
    if (!report.isStatic) this.#messages.includeNewDocuments();
    if (!(await this.#waitForWork())) return { ...report, sharesWait: false };
    const arrival = await finishNavigation(this.#context);
    this.#messages.includeNewDocuments();
    return { ...report, ...arrival, sharesWait: false };
  }

  /** Resolves to whether there was any work to wait for. */
  async #waitForWork(): Promise<boolean> {
    const { progress, lifecycle } = this.#context.driver;
    const { signal } = progress;
    const began = performance.now();
    this.#giveUpAt ??= began + MAX_STEP_WORK_MS;
    const giveUpAt = this.#giveUpAt;
    const mayWait = (): boolean => performance.now() < giveUpAt && this.#timeForWaitingMs() > 0 && !signal.aborted;
    const hasWork = this.#work.isPending() && mayWait();
    while (this.#work.isPending() && mayWait()) {
      await sleep(POLL_MS);
      // The task that got the latest result may still be running, and may start more.
      if (!this.#work.isPending() && !lifecycle?.navigatingFrameId())
        await runUnlessAborted(signal, () => lifecycle?.refresh());
    }
    signal.throwIfAborted();
    if (this.#work.isPending()) this.#work.giveUp();
    if (hasWork) debug('wait', () => `a step's work was waited for ${Math.round(performance.now() - began)} ms`);
    return hasWork;
  }

  #isStepResuming(): boolean {
    return performance.now() - this.#respondedAt < UNFOLLOWED_RESPONSE_MS;
  }

  #causeOfRequest(source: DriverFrame, { frameId }: NetworkRequest): RequestCause {
    if (!this.#documentsAtStep.has(this.#context.driver.frame(frameId))) return 'load';
    const cause = this.#trackers.causeInProcessOf(source);
    if (cause === 'related' && this.#input?.step.do === 'hover') return 'loop';
    if (cause === 'step') return this.#trackers.isLoopInProcessOf(source) ? 'loop' : 'step';
    if (this.#isStepResuming()) return 'loop';
    if (performance.now() < this.#relatedUntil) return 'unknown';
    return cause === 'related' ? 'interval' : 'page';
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
        this.#work.noteRequest(request, this.#causeOfRequest(source, request));
        this.#noteUnfollowedRequest(source, request);
      },
      onResponse: (requestId, status) => {
        this.#requests.noteResponse(requestId, status);
        this.#work.noteResponse(requestId);
        this.#noteUnfollowedResponse(requestId);
      },
      onRequestFinished: (requestId) => {
        this.#work.noteEnd(requestId);
        this.#noteUnfollowedResponse(requestId);
      },
      onRequestFailed: (requestId, failure) => {
        this.#requests.noteFailure(requestId, failure);
        this.#work.noteEnd(requestId);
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
    // A frame that has had no input, such as the target of a form, is not among those that `finishNavigation` waits for.
    const isElsewhere = !this.#context.driver.lifecycle?.containsActiveFrame(frameId);
    if (isByStep && isElsewhere && (trigger === 'form' || trigger === 'link')) this.#work.noteNavigation(frameId);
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
    this.#work.noteMessage(frame, message);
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
