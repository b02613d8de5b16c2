// What a document's task tracker (injected/dom/task-tracker.ts) reports while steps run in it.

/**
 * What can cause an event-loop task in the page, weakest first. `page` is the page's own work. `step` is a step's
 * click, key or input. `related` is anything else that a step triggers, such as a mouse move or an interval: a
 * navigation from such a task is attributed to the step, but an error is not.
 */
export const TASK_CAUSES = ['page', 'related', 'step'] as const;
/** Whether a task in the page was caused by the page itself, indirectly by a step, or directly by a step. */
export type TaskCauseKind = (typeof TASK_CAUSES)[number];

/** The `sourceURL` of the task tracker's bundle, by which it is recognized in stack traces. */
export const TRACKER_SOURCE_URL = 'pagewire-task-tracker';

/** The event by which an agent's script tells the task tracker that the running task is its own, and so counts as a step's. */
export const SCRIPT_START_EVENT = 'pagewire-script-start';

/** The cause that is most directly a step's, or `page` if there is none. */
export function strongestCause(causes: Iterable<TaskCauseKind>): TaskCauseKind {
  const given = new Set(causes);
  return TASK_CAUSES.findLast((cause) => given.has(cause)) ?? 'page';
}

/** What the task tracker in a page reports to the automation engine while steps run. */
export type TaskTrackerMessage =
  /** Whatever the document does from here on has this cause. */
  | { type: 'task'; cause: TaskCauseKind }
  /** The tracker has stopped by itself: another has started, or its time is up. */
  | { type: 'stopped' }
  /** Whether the step's tasks are from here on so far from its input that they may be a loop. */
  | { type: 'loop'; isLoop: boolean }
  /** The tracker follows the response of the request that was just sent. The page ignores that until `used` comes. */
  | { type: 'followed'; id: number; isKeptAlive?: boolean; readsBody?: boolean; stack?: string }
  | { type: 'used'; id: number }
  /** The page has begun to read the body of the response from this URL. */
  | { type: 'body'; url: string; isStream: boolean }
  /** A step has started work whose callbacks the tracker can't follow. */
  | { type: 'unfollowed'; isSocket?: boolean }
  /** A step has set a timer, and that timer has run or was cleared. */
  | { type: 'timer'; id: number; delayMs: number; isAwaited: boolean }
  | { type: 'timer-end'; id: number }
  /** Another window posted a message to this one. `url` is set if a navigation started in response. */
  | { type: 'message'; url?: string }
  /** A navigation to this URL is caused by the step, in whichever task it happens. */
  | { type: 'destination'; url: string }
  /** The document has changed its route. */
  | { type: 'route'; url: string }
  /** The browser refused to submit a step's form, because of this field and with this validation message. */
  | { type: 'invalid'; field: string; text: string }
  /** A `confirm()` or `prompt()` of a step's handler was answered Cancel. */
  | { type: 'canceled' }
  /** A step's handler has thrown. */
  | { type: 'error'; text: string };
