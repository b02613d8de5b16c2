import type { DriverFrame } from '../../core/driver-frame.js';
import type { EventsDriver, TaskTrackerHandle } from '../../core/events-driver.js';
import { strongestCause, type TaskCauseKind, type TaskTrackerMessage } from '../../core/task-tracker.js';
import { isObject } from '../../util/json.js';
import { createListeners } from '../../util/listeners.js';
import type { AutomationContext } from '../context.js';

interface Tracker {
  handle: TaskTrackerHandle;
  /** The cause of the document's current task. Absent until it has seen any input, which it never does where scripts are off. */
  cause?: TaskCauseKind;
  /** The step's tasks are so far from its input that they may be a loop. */
  isLoop?: boolean;
  hasStopped?: boolean;
}

/** Runs the task tracker (injected/dom/task-tracker.ts) in the documents that steps work in, and keeps what it reports. */
export class TaskTrackers {
  /** The page can forge a message, so none of its fields can be trusted. */
  readonly messages = createListeners<{ frame: DriverFrame; message: TaskTrackerMessage }>();
  readonly #context: AutomationContext;
  readonly #events: EventsDriver;
  readonly #trackers = new Map<DriverFrame, Tracker>();

  constructor(context: AutomationContext, events: EventsDriver) {
    this.#context = context;
    this.#events = events;
  }

  /** Starts a document's tracker, unless one is running there. */
  async start(frame: DriverFrame): Promise<void> {
    const known = this.#trackers.get(frame);
    if (known && !known.hasStopped) return void (await known.handle.started);
    known?.handle.stop();
    const tracker: Tracker = {
      handle: this.#events.trackTasks(frame, (message) => {
        if (isObject(message)) this.#onMessage(frame, tracker, message as TaskTrackerMessage);
      }),
    };
    this.#trackers.set(frame, tracker);
    // Without a tracker, whatever this document does may have been caused by a step.
    if (!(await tracker.handle.started)) tracker.cause = 'related';
  }

  /** The cause of the task that this frame's process is running, as of its latest event. */
  causeInProcessOf(frame: DriverFrame): TaskCauseKind {
    return strongestCause(this.#inProcessOf(frame).map(({ cause = 'page' }) => cause));
  }

  /** Whether the step's task that this frame's process is running may be part of a loop. */
  isLoopInProcessOf(frame: DriverFrame): boolean {
    return this.#inProcessOf(frame).every(({ cause, isLoop }) => cause !== 'step' || isLoop);
  }

  hasSeenInput(frame: DriverFrame): boolean {
    return this.#trackers.get(frame)?.cause !== undefined;
  }

  stop(): void {
    for (const { handle } of this.#trackers.values()) handle.stop();
  }

  #inProcessOf(frame: DriverFrame): Tracker[] {
    const { processOf } = this.#events;
    return [...this.#trackers].flatMap(([each, tracker]) =>
      processOf(each) === processOf(frame) && this.#context.isCurrent(each) ? tracker : [],
    );
  }

  #onMessage(frame: DriverFrame, tracker: Tracker, message: TaskTrackerMessage): void {
    if (message.type === 'task') tracker.cause = message.cause;
    else if (message.type === 'loop') tracker.isLoop = message.isLoop;
    else if (message.type === 'stopped') Object.assign(tracker, { cause: 'related', hasStopped: true });
    else this.messages.emit({ frame, message });
  }
}
