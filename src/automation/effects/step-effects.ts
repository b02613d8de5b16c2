import {
  type Step,
  type StepErrors,
  StepFailure,
  StepNotRun,
  type StepReport,
  TargetNotFoundYet,
} from '../../core/automation.js';
import { withNotes } from '../../core/outcome.js';
import { MAX_SAVED_TARGET_WAIT_MS } from '../../core/step.js';
import type { TaskCauseKind, TaskTrackerMessage } from '../../core/task-tracker.js';
import type { CdpSession } from '../../drivers/cdp/connection.js';
import type { CdpFrame } from '../../drivers/cdp/frame.js';
import { truncate } from '../../util/text.js';
import { runUnlessAborted, sleep, waitForValue } from '../../util/waiting.js';
import type { AutomationContext } from '../context.js';
import { SelfNavigations } from './self-navigations.js';
import { StepRequests } from './step-requests.js';
import { TaskTrackers } from './task-trackers.js';

/** How long a navigation counts as a step's after work that the task tracker can't follow, and after a response. */
const UNFOLLOWED_WORK_MS = 1000;
const UNFOLLOWED_RESPONSE_MS = 300;
/** The longest timer that the last step is waited for, as that of a debounced save. */
const MAX_AWAITED_TIMER_MS = 1000;
/** The request of a timer's callback is told of a moment after the timer is due. */
const AFTER_TIMER_MS = 50;
const MAX_UNFOLLOWED_REQUESTS = 500;
const MAX_REPORTED_ERRORS = 5;
const MAX_ERROR_LENGTH = 300;

const NAVIGATED =
  'The page navigated by itself: no step caused that or waited for it. Check the page before you go on. If the navigation is expected, put a wait step for text of the new page before this step.';

const DIALOG_CANCELED = 'The page asked a question in a dialog, which was answered Cancel.';

/** What one call's steps cause in their tab, as opposed to what the page does by itself meanwhile. */
export class StepEffects {
  readonly #view: AutomationContext;
  readonly #trackers: TaskTrackers;
  readonly #requests: StepRequests;
  /** Absent until the first step begins. */
  #navigations: SelfNavigations | undefined;
  readonly #watched = new Map<CdpSession, (() => void)[]>();
  readonly #errors: string[] = [];
  /** Why the running step may have had no effect: its form was invalid, or its dialog was canceled. */
  readonly #refusals = new Set<string>();
  #sentBeforeStep = 0;
  /** Requests of steps whose responses the task tracker does not follow, such as those for scripts. */
  readonly #unfollowed = new Map<string, TaskCauseKind>();
  #latestRequest = '';
  #relatedUntil = 0;
  /** When the latest of those responses came for a step's handler. */
  #respondedAt = -Infinity;
  #timerDueAt = 0;
  /** The step that last gave input, and the document that got it. */
  #input: { step: Step; frame: CdpFrame } | undefined;
  #step: Step | undefined;

  constructor(context: AutomationContext) {
    const { frames } = context.tab;
    this.#view = context;
    this.#trackers = new TaskTrackers(frames);
    this.#trackers.messages.add(({ frame, message }) => this.#onMessage(frame, message));
    this.#requests = new StepRequests(frames, {
      isStepRunning: (session) => {
        const cause = this.#trackers.causeIn(session);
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
    this.#watchSessions();
    if (step.do === 'wait') {
      const report = await doStep();
      this.#navigations?.acceptAll();
      return report;
    }
    const top = await this.#view.inMainFrame(async ({ frame }) => {
      await this.#trackers.start(frame);
      return frame;
    });
    this.#navigations ??= new SelfNavigations(this.#view.tab);
    await this.#assertNotNavigated(top);
    // The observers that load more at a scroll run in tasks of their own.
    if (step.do === 'scroll') this.#expectUnfollowed(UNFOLLOWED_WORK_MS);
    try {
      const report = await doStep();
      // A saved tool fails for these instead, through `errors`.
      return step.isSaved ? report : withNotes(report, [...this.#refusals]);
    } catch (error) {
      // That the page has gone explains a missing target better than the step's own failure does.
      if (error instanceof TargetNotFoundYet || (error instanceof StepFailure && this.#input?.step !== step))
        await this.#assertNotNavigated(top);
      throw error;
    }
  }

  /** Called each time that a step has found its target, before it gives that document any input. */
  async beforeInput(frame: CdpFrame): Promise<void> {
    this.#watchSessions();
    await this.#view.waitForAnswer(() => this.#trackers.start(frame));
    await this.#assertNotNavigated(frame);
    this.#navigations?.noteInput();
    if (this.#step) this.#input = { step: this.#step, frame };
  }

  /** After the last step, its short timers and the answers to its requests are waited for first. */
  async errors(isLast: boolean): Promise<StepErrors> {
    const { progress, tab } = this.#view;
    const requests = this.#requests;
    if (isLast && !this.#errors.length && !this.#refusals.size && !requests.hasFailures) {
      const timerMs = this.#timerDueAt - performance.now();
      if (timerMs > 0) await runUnlessAborted(progress.signal, () => sleep(timerMs).then(() => tab.frames.refresh()));
      const isOver = (): boolean => !requests.isWaiting || progress.signal.aborted || tab.session.hasEnded;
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
    for (const stopListening of [...this.#watched.values()].flat()) stopListening();
    this.#trackers.stop();
  }

  async #assertNotNavigated({ frameId }: CdpFrame): Promise<void> {
    if (!(await this.#navigations?.hasNavigatedByItself(frameId, this.#view.progress.signal))) return;
    throw this.#input?.step === this.#step ? new StepFailure(NAVIGATED) : new StepNotRun(NAVIGATED);
  }

  /** Whether what this session's process does now follows from a step, or may. */
  #isRelated(session: CdpSession): boolean {
    return this.#trackers.causeIn(session) !== 'page' || performance.now() < this.#relatedUntil;
  }

  #expectUnfollowed(ms: number): void {
    this.#relatedUntil = Math.max(this.#relatedUntil, performance.now() + ms);
  }

  #watchSessions(): void {
    for (const { target } of this.#view.tab.frames.all()) {
      const { session } = target;
      if (this.#watched.has(session)) continue;
      this.#watched.set(session, [
        this.#trackers.watch(session),
        ...this.#requests.watch(session),
        ...this.#watchNavigations(session),
        ...this.#watchResponses(session),
      ]);
    }
  }

  #watchNavigations(session: CdpSession): (() => void)[] {
    return [
      session.on('Page.frameRequestedNavigation', ({ frameId, url, reason, disposition }) => {
        if (disposition !== 'currentTab') return;
        const isForm = reason === 'formSubmissionGet' || reason === 'formSubmissionPost';
        // The browser tells of a form's navigation again in a later task.
        if (isForm && this.#navigations?.isExpectedIn(frameId, url)) return;
        const isRefresh = reason === 'metaTagRefresh' || reason === 'httpHeaderRefresh';
        const isUntracked = this.#input !== undefined && !this.#trackers.hasSeenInput(this.#input.frame);
        const isByStep =
          (!isRefresh && this.#isRelated(session)) || (isUntracked && (isForm || reason === 'anchorClick'));
        this.#navigations?.noteStart(frameId, url, isByStep);
      }),
      session.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
        if (/^(historyDifferentDocument|restore)/.test(navigationType))
          this.#navigations?.noteStart(frameId, url, this.#isRelated(session));
      }),
      session.on('Page.documentOpened', ({ frame }) =>
        this.#navigations?.noteRewrite(frame.id, this.#isRelated(session)),
      ),
    ];
  }

  #watchResponses(session: CdpSession): (() => void)[] {
    const onResponse = ({ requestId }: { requestId: string }): void => {
      const cause = this.#unfollowed.get(requestId);
      if (cause) this.#expectUnfollowed(UNFOLLOWED_RESPONSE_MS);
      if (cause === 'step') this.#respondedAt = performance.now();
    };
    return [
      session.on('Network.requestWillBeSent', ({ requestId, type }) => {
        // A script loads further scripts. Data does not count there, or a page's polling would never stop counting.
        const cause = this.#trackers.causeIn(session);
        const isData = (type === 'Fetch' || type === 'XHR') && cause !== 'page';
        const isCode = (type === 'Script' || type === 'Stylesheet') && this.#isRelated(session);
        if ((isData || isCode) && this.#unfollowed.size < MAX_UNFOLLOWED_REQUESTS)
          this.#unfollowed.set(requestId, cause);
        if (isData) this.#latestRequest = requestId;
      }),
      session.on('Network.responseReceived', onResponse),
      session.on('Network.loadingFinished', onResponse),
      session.on('Network.loadingFailed', onResponse),
    ];
  }

  #onMessage(frame: CdpFrame, message: TaskTrackerMessage): void {
    switch (message.type) {
      case 'followed':
        this.#unfollowed.delete(this.#latestRequest);
        break;
      case 'unfollowed':
        this.#expectUnfollowed(UNFOLLOWED_WORK_MS);
        break;
      case 'message':
        // A widget in which a step has worked asks the page around it to go on.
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
        this.#navigations?.noteRoute(frame.frameId, message.url, this.#isRelated(frame.target.session));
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
