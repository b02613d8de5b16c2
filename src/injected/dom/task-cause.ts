import { strongestCause, type TaskCauseKind } from '../../core/task-tracker.js';

type PostTask = (task: () => void, options: { priority: string }) => unknown;

/** Taken before the tracker wraps it. Absent where a library's own global is named `scheduler`. */
function nativePostTask(): PostTask | undefined {
  const { scheduler } = globalThis as { scheduler?: { postTask?: PostTask } };
  return scheduler?.postTask?.bind(scheduler);
}

/** The cause of the task that a document is running. It lasts to the task's end, and so covers its microtasks. */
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

  /** Whether the running task was queued by a step's, as the one is that reports its unhandled rejections. */
  get wasQueuedByStep(): boolean {
    return this.#wasQueuedByStep;
  }

  /** For a callback, which is a task of its own. */
  enter(cause: TaskCauseKind): void {
    if (cause === this.current || this.#isStopped) return;
    this.#set(cause);
    this.#queueEnd();
  }

  /** For an event or a promise, which may come in the middle of a task that has a stronger cause. */
  raise(cause: TaskCauseKind): void {
    this.enter(strongestCause([cause, this.current]));
  }

  /** Keeps the current cause for a task that the running one queues, and whose callback can't be wrapped. */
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
