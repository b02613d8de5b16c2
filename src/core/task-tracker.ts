// What a document's task tracker (injected/dom/task-tracker.ts) reports while steps run in it.

/**
 * What a task of the page descends from, weakest first. `step` is a step's click, key or input. `related` is the rest of
 * what a step sets off, such as a mouse move or an interval: a navigation from there is the step's, but an error is not.
 */
export const TASK_CAUSES = ['page', 'related', 'step'] as const;
export type TaskCauseKind = (typeof TASK_CAUSES)[number];

/** The tracker's name in stack traces. */
export const TRACKER_SOURCE_URL = 'pagewire-task-tracker';

export function strongestCause(causes: Iterable<TaskCauseKind>): TaskCauseKind {
  const given = new Set(causes);
  return TASK_CAUSES.findLast((cause) => given.has(cause)) ?? 'page';
}

export type TaskTrackerMessage =
  /** Whatever the document does from here on has this cause. */
  | { type: 'task'; cause: TaskCauseKind }
  /** The tracker has stopped by itself: another has started, or its time is up. */
  | { type: 'stopped' }
  /** The tracker follows the response of the request that was just sent. */
  | { type: 'followed' }
  /** A step has started work whose callbacks the tracker can't follow. */
  | { type: 'unfollowed' }
  | { type: 'timer'; delayMs: number }
  /** Another window has posted a message to this one, which may have set out for `url` at that. */
  | { type: 'message'; url?: string }
  /** A navigation to this address is the step's, in whichever task it happens. */
  | { type: 'destination'; url: string }
  /** The document has changed its route. */
  | { type: 'route'; url: string }
  /** The browser has not submitted a step's form, because of this field and with this message. */
  | { type: 'invalid'; field: string; text: string }
  /** A `confirm()` or `prompt()` of a step's handler was answered Cancel. */
  | { type: 'canceled' }
  /** A step's handler has thrown. */
  | { type: 'error'; text: string };
