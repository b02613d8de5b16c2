import { strongestCause, type TaskCauseKind } from '../../core/task-tracker.js';

type PostTask = (task: () => void, options: { priority: string }) => unknown;

/**
 * The native `scheduler.postTask`, read before the tracker wraps it. Undefined if a library has taken the name
 * `scheduler`.
 */
function nativePostTask(): PostTask | undefined {
  const { scheduler } = globalThis as { scheduler?: { postTask?: PostTask } };
  return scheduler?.postTask?.bind(scheduler);
}

/**
 * Tracks whether the running event-loop task was caused by a step or by the page. A cause covers the task's microtasks
 * too.
 */
export class CurrentTaskCause {
  current: TaskCauseKind = 'page';
  readonly #onChange: (cause: TaskCauseKind) => void;
  readonly #held = new Set<{ cause: TaskCauseKind }>();
  readonly #channel = new MessageChannel();
  readonly #queued: (() => void)[] = [];
  readonly #post = this.#channel.port2.postMessage.bind(this.#channel.port2);
  readonly #postTask = nativePostTask();
  #isEndQueued = false;
  #isStopped = false;
  #wasQueuedByStep = false;

  constructor(onChange: (cause: TaskCauseKind) => void) {
    this.#onChange = onChange;
    this.#channel.port1.onmessage = () => this.#queued.shift()?.();
  }

  /** Whether a step's task queued the running one, as it does the task that reports its unhandled rejections. */
  get wasQueuedByStep(): boolean {
    return this.#wasQueuedByStep;
  }

  /** Sets the cause. For a callback that starts a task of its own. */
  enter(cause: TaskCauseKind): void {
    if (cause === this.current || this.#isStopped) return;
    this.#set(cause);
    this.#queueEnd();
  }

  /**
   * Sets the cause unless the current one is stronger. For an event or a promise, which can run in the middle of a
   * task.
   */
  raise(cause: TaskCauseKind): void {
    this.enter(strongestCause([cause, this.current]));
  }

  /** Extends the current cause to the next tasks, for a queued task whose callback can't be wrapped. */
  hold(): void {
    const hold = { cause: this.current };
    this.#held.add(hold);
    this.#afterQueuedTasks(() =>
      this.#afterQueuedTasks(() => {
        this.#held.delete(hold);
        this.#end();
      }),
    );
  }

  stop(): void {
    this.#isStopped = true;
    this.current = 'page';
    this.#channel.port1.close();
  }

  #set(cause: TaskCauseKind): void {
    if (cause === this.current || this.#isStopped) return;
    if (cause === 'step' || this.current === 'step')
      this.#queue('user-visible', () => {
        this.#wasQueuedByStep = cause === 'step';
      });
    this.current = cause;
    this.#onChange(cause);
  }

  #end(): void {
    this.#set(strongestCause([...this.#held].map(({ cause }) => cause)));
  }

  #queueEnd(): void {
    if (this.#isEndQueued) return;
    this.#isEndQueued = true;
    this.#queue('user-blocking', () => {
      this.#isEndQueued = false;
      this.#end();
    });
  }

  /** A `user-visible` task keeps its place among the page's tasks. A `user-blocking` one goes ahead of them. */
  #queue(priority: 'user-visible' | 'user-blocking', task: () => void): void {
    if (this.#postTask) this.#postTask(task, { priority });
    else this.#afterQueuedTasks(task);
  }

  #afterQueuedTasks(task: () => void): void {
    this.#queued.push(task);
    this.#post(undefined);
  }
}
